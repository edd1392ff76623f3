// A merge that passes through partial sums gives the bytes of one that does not.
#include "core/random_profile.h"
#include "sprof/merge.h"
#include "stored_descriptions/described.h"

#include <algorithm>
#include <random>
#include <span>

namespace sprof::test {
namespace {

struct Term {
  Profile profile;
  Weight weight = {};
};

Merged merge_at_once(std::span<const Term> terms) {
  Merger merger;
  for (const Term &term : terms)
    require_ok(merger.add(term.profile, term.weight));
  return std::move(merger).finish();
}

/// A tree of a random shape, with a random number of parts at each step.
Merger merge_as_tree(std::span<const Term> terms, std::mt19937_64 &random) {
  Merger merger;
  if (terms.size() <= 1 + random() % 2) {
    for (const Term &term : terms)
      require_ok(merger.add(term.profile, term.weight));
    return merger;
  }
  size_t middle = random() % terms.size();
  for (std::span half : {terms.subspan(middle), terms.first(middle)}) {
    std::vector<std::string> parts = require_ok(
        merge_as_tree(half, random).partial_sums(static_cast<uint32_t>(1 + random() % 3)));
    std::ranges::shuffle(parts, random);
    for (const std::string &part : parts)
      require_ok(merger.add_partial_sum(part));
  }
  return merger;
}

void check_trees(std::span<const Term> terms, uint64_t seed, const WriteOptions &options = {}) {
  std::mt19937_64 random(seed);
  Merged expected = merge_at_once(terms);
  Merged merged = merge_as_tree(terms, random).finish();
  CHECK(merged.saturated == expected.saturated);
  CHECK(merged.profile.traits().derived_totals == expected.profile.traits().derived_totals);
  CHECK(contents_of(merged.profile) == contents_of(expected.profile));
  CHECK((to_bytes(merged.profile, options) == to_bytes(expected.profile, options)));
}

Profile through_file(const Source &source, const WriteOptions &options) {
  std::string bytes = to_bytes(source, options);
  return require_ok(Profile::copy_of(require_ok(Reader::borrow(bytes_of(bytes)))));
}

std::string partial_sum_of(std::string_view text) {
  Merger merger;
  require_ok(merger.add(parse(text), {1, 3}));
  return require_ok(std::move(merger).partial_sums()).front();
}

TEST_CASE("any tree of partial sums gives the bytes of a single merge", "[partial]") {
  constexpr Weight kWeights[] = {{1, 1}, {3, 1}, {9, 10}, {1, 17}, {5, 3}};
  for (unsigned mix = 0; mix < kTraitMixes; mix += 13) {
    std::optional<Traits> traits = trait_mix(mix);
    if (!traits)
      continue;
    CAPTURE(mix);
    std::mt19937_64 random(mix);
    std::vector<Term> terms;
    for (int i = 0; i < 5; i++) {
      Profile profile = mix % 2 == 0 ? random_described(random(), *traits, 3)
                                     : random_profile(random(), *traits, 6);
      // Some inputs have only GUIDs for names that others spell out.
      if (random() % 4 == 0)
        profile = through_file(profile, {.md5_names = true});
      terms.push_back({std::move(profile), kWeights[random() % std::size(kWeights)]});
    }
    check_trees(terms, mix);
  }
}

TEST_CASE("a total of a few faint counts fades the same through partial sums", "[partial]") {
  for (uint64_t seed = 0; seed < 20; seed++) {
    std::string count = std::to_string(1 + seed % 7);
    const Term terms[] = {{parse("f:" + count + ":0\n 1: " + count + "\ng:1:0\n 1: 1\n"), {9, 10}},
                          {Profile()},
                          {Profile()}};
    check_trees(terms, seed);
  }
}

TEST_CASE("partial sums keep the files of gcov's functions apart", "[partial]") {
  const WriteOptions gcov = {.format = Format::Gcov, .gcov_version = 3};
  std::vector<Term> terms;
  for (const char *file : {"a.c", "b.c", "a.c", "lib/b.c"}) {
    Profile profile = parse("step:5:1\n 1: 5\nmain:7:1\n 1: 7 step:1\n");
    profile.traits().gcov_symbols = std::make_shared<GcovSymbols>(
        GcovSymbols{{"step", {"step", file, 9 - terms.size()}}, {"main", {"main", "main.c"}}});
    terms.push_back({through_file(profile, gcov)});
  }
  REQUIRE(merge_at_once(terms).profile.function_count() == 3);
  for (uint64_t seed = 0; seed < 5; seed++)
    check_trees(terms, seed, gcov);
}

TEST_CASE("a partial sum that is damaged or of another kind changes nothing", "[partial]") {
  const std::string text = "f:9:3\n 1: 9 g:3\n";
  const std::string good = partial_sum_of(text);
  Merger merger;
  require_ok(merger.add(parse(text)));
  for (size_t at = 0; at < good.size(); at++) {
    std::string damaged = good;
    damaged[at] ^= 1;
    CHECK_FALSE(merger.add_partial_sum(damaged).ok());
    CHECK_FALSE(merger.add_partial_sum(good.substr(0, at)).ok());
  }
  CHECK(require_error(merger.add_partial_sum(partial_sum_of("[f]:3:0\n 1: 3\n"))).code ==
        ErrorCode::Incompatible);
  Merged merged = std::move(merger).finish();
  CHECK(to_text(merged.profile) == text);

  CHECK_FALSE(Merger({.shard_count = 2}).add_partial_sum(good).ok());
  CHECK_FALSE(Merger().partial_sums(0).ok());
}

} // namespace
} // namespace sprof::test
