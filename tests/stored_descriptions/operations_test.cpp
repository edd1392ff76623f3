// Descriptions through merges, edits, outputs that cannot hold them, and the tools.
#include "sprof/merge.h"
#include "sprof/slice.h"
#include "sprof/transform.h"
#include "sprof/versions.h"
#include "stored_descriptions/described.h"

#include <algorithm>
#include <random>

namespace sprof::test {
namespace {

constexpr std::string_view kOldBuild = R"(main:300:3
 1: 100 brew:60 steep:40
 2: pour:200
  1: 200
  !CFGChecksum: 5
 !CFGChecksum: 7
brew:60:60
 1: 60
 !CFGChecksum: 3
)";
constexpr std::string_view kNewBrew = "brew:20:20\n 2: 20\n !CFGChecksum: 4\n";

std::string both_builds() { return std::string(kOldBuild) + std::string(kNewBrew); }

std::string merged(const std::vector<std::string> &files, const MergeOptions &options = {},
                   Weight weight = {}) {
  Merger merger(options);
  for (const std::string &file : files)
    require_ok(merger.add(*Opened(file), weight));
  return to_bytes(std::move(merger).finish().profile, {.threads = options.threads});
}

SamplesByBody written(const Source &source) { return samples_by_body(*Opened(to_bytes(source))); }

Result<WriteReport> try_write(const Source &source, const WriteOptions &options) {
  return write_to(source, [](std::string_view) { return Result<void>(); }, options);
}

} // namespace

TEST_CASE("order, tree shape and shards never change a merge of described profiles",
          "[descriptions][property]") {
  Traits traits = GENERATE(Traits{}, Traits{.context_sensitive = true}, Traits{.md5_names = true},
                           Traits{.split_layout = true, .compression = Compression::Zstd});
  traits.probe_based = GENERATE(false, true);
  uint64_t seed = GENERATE(range(0, 4));
  CAPTURE(seed, traits.probe_based);
  std::vector<std::string> files;
  SamplesByBody recorded;
  for (uint32_t host = 0; host < 6; host++) {
    files.push_back(to_bytes(random_described((seed * 6) + host, traits, 1 + (host % 3))));
    for (const auto &[body, samples] : samples_by_body(*Opened(files.back())))
      recorded[body] += samples;
  }
  const std::string flat = merged(files);
  require_ok(Opened(flat)->check());
  CHECK(samples_by_body(*Opened(flat)) == recorded);

  std::vector<std::string> shards(3);
  for (uint32_t shard = 0; shard < 3; shard++)
    shards[shard] = merged(files, {.shard = shard, .shard_count = 3});
  CHECK((merged(shards, {.threads = 2}) == flat));

  std::mt19937_64 random(seed);
  while (files.size() > 1) {
    std::ranges::shuffle(files, random);
    std::string sum = merged({files.end() - 2, files.end()});
    files.pop_back();
    files.back() = sum;
  }
  CHECK((files[0] == flat));
}

TEST_CASE("compilers see the sum of a described and an undescribed recording", "[descriptions]") {
  Profile profile = described(kOldBuild, false);
  std::string plain = to_bytes(*without_descriptions(profile));
  Opened total(merged({to_bytes(profile), plain}));
  CHECK(to_text(*total) == to_text(*Opened(merged({plain, plain}))));
  CHECK(require_ok(hidden_versions(*total)).functions == 0);
  SamplesByBody samples = samples_by_body(*total);
  CHECK(samples["pour: body 5"] == 200);
  CHECK(samples["pour: "] == 200);
  CHECK(written(require_ok(flatten(*total)))["pour: "] == 200);
}

TEST_CASE("of two descriptions of one checksum, the one that sorts first stays", "[descriptions]") {
  Profile profile = described(kNewBrew, true);
  std::string first = to_bytes(profile);
  profile.set_description(profile[FunctionIndex{0}].name(), 4, "other");
  std::string second = to_bytes(profile);
  CHECK((merged({first, second}) == merged({second, first})));
  CHECK(samples_by_body(*Opened(merged({second, first}))) == SamplesByBody{{"brew: body 4", 40}});
}

TEST_CASE("every edit keeps the descriptions of what it keeps", "[descriptions]") {
  bool probes = GENERATE(false, true);
  bool has_versions = GENERATE(false, true);
  CAPTURE(probes, has_versions);
  std::string bytes = to_bytes(described(has_versions ? both_builds() : kOldBuild, probes));
  Opened file(bytes);
  REQUIRE(file->has_versions() == has_versions);
  const SamplesByBody seen = {{"main: body 7", 100}, {"pour: body 5", 200}, {"brew: body 3", 60}};
  SamplesByBody all = seen;
  if (has_versions)
    all["brew: body 4"] = 20;
  auto without = [](SamplesByBody samples, std::string_view name) {
    std::erase_if(samples, [&](const auto &body) { return body.first.starts_with(name); });
    return samples;
  };

  CHECK(written(*cap_targets(*file, 1)) == all);
  CHECK(written(*with_symbols(*file, {"cold"})) == all);
  CHECK(written(*require_ok(limit_size(*file, bytes.size(), {}))) == all);
  CHECK(written(require_ok(nest(*file))) == all);
  CHECK(written(*heaviest_versions(*file)) == seen);
  CHECK(written(*require_ok(filter_functions(*file, {.drop = "brew"}))) == without(all, "brew"));
  CHECK(written(require_ok(reduce_cold_contexts(*file, {.threshold = 99, .trim = true}))) ==
        without(all, "brew"));
  NameId pour[] = {require_some(require_ok(file->find_name("pour")))};
  CHECK(written(*require_ok(remove_functions(*file, pour))) == without(all, "pour"));
  CHECK(written(require_ok(flatten(*file)))["pour: body 5"] == 200);
  CHECK(samples_by_body(*Opened(merged({bytes}, {}, {1, 2})))["pour: body 5"] == 100);

  NamePair renames[] = {{"main", "pour"}, {"pour", "main"}};
  SamplesByBody swapped = written(require_ok(rename(*file, renames)));
  CHECK(swapped["pour: body 7"] == 100);
  CHECK(swapped["main: body 5"] == 200);

  Opened hashed(to_bytes(*file, {.md5_names = true}));
  NameTable known;
  known.intern_all(file->names());
  CHECK(written(*require_ok(with_names(*hashed, known))) == all);

  Profile by_function = require_ok(Profile::like(*file));
  require_ok(for_each_version(*file, 1, [&](Function version, FunctionIndex, unsigned) {
    require_ok(by_function.add_from(*file, version));
    return Result<void>();
  }));
  CHECK((to_bytes(by_function) == bytes));
}

TEST_CASE("leaving descriptions out is no loss, but leaving versions out is", "[descriptions]") {
  WriteOptions options =
      GENERATE(WriteOptions{.format = Format::Text}, WriteOptions{.format = Format::Binary},
               WriteOptions{.format = Format::Gcov}, WriteOptions{.index = false},
               WriteOptions{.descriptions = false});
  Profile profile = described(kOldBuild, false);
  Profile plain = parse(to_text(profile));
  CHECK_FALSE(plain.traits().probe_based);
  CHECK((to_bytes(profile, options) == to_bytes(plain, options)));
  CHECK(require_ok(try_write(profile, options)).losses.empty());
  CHECK(require_ok(try_write(*Opened(to_bytes(profile)), options)).losses.empty());

  Profile versions = described(both_builds(), false);
  CHECK((to_bytes(versions, options) == to_bytes(plain, options)));
  std::vector<std::string> losses = require_ok(try_write(versions, options)).losses;
  REQUIRE(losses.size() == 1);
  CHECK(contains(losses[0], "20 samples recorded from other code, in 1 function"));
}

TEST_CASE("a line checksum with no description is still a loss", "[descriptions]") {
  Profile profile = described(kOldBuild, false);
  FunctionBuilder builder;
  builder.start(profile.names().intern("steep"));
  builder.set_checksum(NodeId::Root, 9);
  profile.add(builder.finish());
  std::vector<std::string> losses = require_ok(try_write(profile, {})).losses;
  REQUIRE(losses.size() == 1);
  CHECK(contains(losses[0], "the checksums of a profile without probes"));
}

TEST_CASE("stripping a probe-based profile keeps its versions", "[descriptions]") {
  Profile profile = described(both_builds(), true);
  std::string plain = to_bytes(parse(both_builds()));
  CHECK((to_bytes(profile, {.descriptions = false}) == plain));
  CHECK((to_bytes(*without_descriptions(profile)) == plain));
}

TEST_CASE("a slice has no descriptions and no line checksums", "[descriptions]") {
  Profile profile = described(both_builds(), GENERATE(false, true));
  Opened file(to_bytes(profile));
  Opened plain(to_bytes(profile, {.index = false}));
  Program module;
  module.names.intern("main");
  module.names.intern("brew");
  SliceOptions options = {.rename_candidates = false};
  Profile expected = require_ok(slice(*plain, module, options));
  for (const Profile &part : {require_ok(slice(*file, module, options)),
                              require_ok(repaired_slice(*file, module, {}, options))}) {
    CHECK_FALSE(part.has_descriptions());
    CHECK(contents_of(part) == contents_of(expected));
    CHECK((to_bytes(part, slice_write_options()) == to_bytes(expected, slice_write_options())));
  }
}

TEST_CASE("the tools keep, show and strip descriptions", "[descriptions]") {
  TempDir dir;
  std::string total = dir.write("total.prof", to_bytes(described(kOldBuild, false)));
  std::string plain = dir / "plain.prof";
  Run strip = run({"sprof-merge", total, "--strip-description", "-o", plain});
  CHECK(strip.status == 0);
  CHECK(strip.err.empty());
  CHECK_FALSE(contains(run_ok({"sprof-dump", plain}), "described"));
  CHECK(run_ok({"sprof-dump", total, "--function", "main", "--json"}) ==
        run_ok({"sprof-dump", plain, "--function", "main", "--json"}));
  CHECK(run({"sprof-diff", total, plain, "--flatten", "--min-similarity", "100"}).status == 0);

  std::string day = dir.write("day.prof", to_bytes(described(kNewBrew, false)));
  run_ok({"sprof-merge", total, day, dir.write("text", "steep:1:1\n 1: 1\n"), "-o", total});
  std::string overview = run_ok({"sprof-dump", total});
  CHECK(contains(overview, "3 of 4 functions"));
  CHECK(contains(overview, "20 samples recorded from other code, in 1 function"));
  CHECK(contains(run_ok({"sprof-dump", total, "--json"}), "\"described_functions\": 3"));
  CHECK(contains(run_ok({"sprof-dump", total, "--check", "--sections"}), kDescriptionsSection));

  std::string before = read_file(total);
  Run refused = run({"sprof-merge", total, "--strip-description", "-o", total});
  CHECK(refused.status == 1);
  CHECK(contains(refused.err, "without descriptions holds only the heaviest version"));
  CHECK((read_file(total) == before));
}

} // namespace sprof::test
