#include "common/samples.h"

#include "common/verify.h"
#include "profile/line_checksum.h"
#include "sprof/reader.h"
#include "sprof/writer.h"

#include <fstream>
#include <set>

namespace sprof::fuzz {

namespace fs = std::filesystem;

namespace {

void copy_described(Profile &profile, FunctionBuilder &builder, NodeId to, Node from) {
  builder.add_body(to, from);
  if (from.checksum() != 0) {
    // So short that deflate stores it as it is, where mutations can reach it.
    std::string description(1, static_cast<char>(from.checksum()));
    uint64_t checksum =
        profile.traits().probe_based ? from.checksum() : line_checksum_of(description);
    builder.set_checksum(to, checksum);
    profile.set_description(from.name(), checksum, description);
  }
  for (Node inlinee : from.inlinees())
    copy_described(profile, builder, builder.add_inlinee(to, inlinee.site(), inlinee.name()),
                   inlinee);
}

// With a description for each checksum of `source`.
Profile described(const Profile &source, bool probes) {
  Profile profile(source.traits());
  profile.traits().probe_based = probes;
  profile.names().intern_all(source.names());
  FunctionBuilder builder;
  must(for_each_version(source, 1, [&](Function version, FunctionIndex, unsigned) {
    builder.start(version.name(), version.callers());
    builder.add_head(version.head());
    copy_described(profile, builder, NodeId::Root, version.root());
    profile.add(builder.finish());
    return Result<void>();
  }));
  return profile;
}

std::string text_of(const std::vector<std::byte> &bytes) {
  return {reinterpret_cast<const char *>(bytes.data()), bytes.size()};
}

} // namespace

std::vector<Sample> text_samples() {
  return {{"lines", "main:5300:1\n"
                    " 1: 100 _Z5parsei:90 scan.__uniq.12:10\n"
                    " 2.4: 0\n"
                    " 3: _ZN2v14nextEv:5200\n"
                    "  1: 200 scan.__uniq.12:200\n"
                    "  2: peek:5000\n"
                    "   0: 5000\n"
                    "_Z5parsei:900:90\n"
                    " 1: 90 _ZN2v14nextEv:90\n"
                    " 2: 810\n"
                    "scan.__uniq.12:210:210\n"
                    " 300: 210\n"
                    " !Flat\n"},
          {"vtables", "draw:70:7\n"
                      " 1: 70 circle:60 square:10\n"
                      " 1: vtables _ZTV6Circle:60 _ZTV6Square:10\n"},
          {"probes", "main:300:1\n"
                     " 1: 100\n"
                     " 2: 50 leaf:50\n"
                     " 3: leaf:150\n"
                     "  1: 150\n"
                     "  !CFGChecksum: 4294967295\n"
                     "  !Attributes: 2\n"
                     " !CFGChecksum: 563088904013236\n"
                     "leaf:50:50\n"
                     " 1: 50\n"
                     " !CFGChecksum: 4294967295\n"},
          {"contexts", "[main:3 @ parse:1.2 @ next]:400:40\n"
                       " 1: 400\n"
                       " !CFGChecksum: 7\n"
                       " !Attributes: 1\n"
                       "[main:3 @ parse]:90:9\n"
                       " 1.2: 90 next:40\n"
                       " !CFGChecksum: 8\n"
                       "[main]:10:1\n"
                       " 3: 10 parse:9\n"
                       " 4: [peek]:0\n"
                       " !CFGChecksum: 9\n"},
          {"versions", "main:300:1\n"
                       " 3: leaf:150\n"
                       "  1: 150\n"
                       "  !CFGChecksum: 5\n"
                       " 3: leaf:50\n"
                       "  1: 50 hidden:50\n"
                       "  1: vtables _ZTV6Hidden:50\n"
                       "  !CFGChecksum: 6\n"
                       " !CFGChecksum: 7\n"
                       "main:40:1\n"
                       " 1: 40 parse:40\n"
                       " !CFGChecksum: 9\n"
                       "main:2:1\n"},
          {"context versions", "[main:3 @ parse]:90:9\n"
                               " !CFGChecksum: 8\n"
                               "[main:3 @ parse]:9:9\n"
                               " 1: 9 hidden:9\n"
                               " !CFGChecksum: 4\n"
                               "[main]:10:1\n"
                               " 3: 10 parse:9\n"
                               " !CFGChecksum: 9\n"},
          {"escapes", "# sprof: escapes\r\n"
                      "a\\x20b:18446744073709551615:1\r\n"
                      " 1: 18446744073709551615 \\x0A:1\r\n"}};
}

std::vector<Sample> profile_samples() {
  const std::pair<const char *, WriteOptions> layouts[] = {
      {"indexed", {}},
      {"plain", {.index = false}},
      {"md5", {.md5_names = true}},
      {"split", {.split_layout = true, .index = false}},
      {"zlib", {.compression = Compression::Zlib, .index = false}},
      {"seekable zlib", {.compression = Compression::Zlib}},
      {"zstd", {.compression = Compression::Zstd}},
      {"md5 text", {.format = Format::Text, .md5_names = true}},
      {"raw", {.format = Format::Binary}},
      {"gcov", {.format = Format::Gcov}}};

  std::vector<Sample> samples = read_samples(SPROF_FUZZ_SEEDS);
  for (const Sample &text : text_samples()) {
    samples.push_back({text.name + ", text", text.bytes});
    Profile profile = must(Profile::copy_of(must(Reader::borrow(bytes_of(text.bytes)))));
    profile.add_symbol("main");
    profile.add_symbol("never_sampled");
    for (const auto &[layout, options] : layouts)
      if (Result<std::vector<std::byte>> bytes = encode(profile, options))
        samples.push_back({text.name + ", " + layout, text_of(*bytes)});
    if (profile.traits().probe_based)
      for (bool probes : {false, true})
        samples.push_back({text.name + (probes ? ", described" : ", described as lines"),
                           text_of(must(encode(described(profile, probes))))});
  }
  // The version that several dialects of gcov share.
  Sample legacy = *std::ranges::find(samples, "lines, gcov", &Sample::name);
  samples.push_back({"lines, legacy gcov", legacy.bytes.replace(4, 4, "*704")});
  return samples;
}

std::vector<Sample> read_samples(const fs::path &path) {
  std::set<fs::path> files;
  if (fs::is_directory(path))
    files.insert(fs::directory_iterator(path), {});
  else if (fs::exists(path))
    files.insert(path);
  std::vector<Sample> samples;
  for (const fs::path &file : files) {
    std::ifstream stream(file, std::ios::binary);
    samples.push_back({file.filename(), {std::istreambuf_iterator<char>(stream), {}}});
  }
  return samples;
}

} // namespace sprof::fuzz
