// Counts by address to a profile, and the descriptions that keep builds apart.
#include "binary/sample.h"
#include "recording/profile/make_profile.h"

#include <limits>

using namespace sprof;
using namespace sprof::test;
using recording::ExecutionCounts;

namespace {

uint64_t checksum_of(const Profile &profile, const char *name) {
  return profile[require_some(profile.find(name))].root().checksum();
}

/// Through files, as sprof-merge would get them.
Profile sum_of(const Profile &a, const Profile &b) {
  Profile sum(a.traits());
  for (const Profile *part : {&a, &b}) {
    std::string bytes = to_bytes(*part);
    Reader reader = require_ok(Reader::borrow(bytes_of(bytes)));
    require_ok(reader.check());
    Profile copy = require_ok(Profile::copy_of(reader));
    for (Function function : copy.functions())
      require_ok(sum.add_from(copy, function));
  }
  return sum;
}

} // namespace

TEST_CASE("ranges that cannot have run are counted apart", "[counts]") {
  Sample sample(clang_with_lines());
  binary::Binary binary = require_ok(binary::Binary::open(sample.program()));
  const binary::Function &function = function_named(binary, "_Z9interpretj");
  binary::Code code = binary.decode(function);
  auto call = std::ranges::find_if(code.instructions, &binary::Instruction::is_call);
  uint64_t other = function_named(binary, "main").entry();

  ExecutionCounts counts{.ranges = {{call->address, call->address, 1},
                                    {call->address, call->end(), 10},
                                    {call->end(), call->address, 100},
                                    {call->address + 1, call->end(), 1000},
                                    {call->end(), other, 10000},
                                    {0, 0, 100000}},
                         .branches = {}};
  recording::RangeAccount account = require_ok(recording::make_profile(binary, counts)).ranges;
  CHECK(account.used == 1);
  CHECK(account.impossible == 11110);
  CHECK(account.without_locations == 100000);
}

TEST_CASE("counts stop at the largest number", "[counts]") {
  constexpr uint64_t kMax = std::numeric_limits<uint64_t>::max();
  Sample sample(clang_with_lines());
  binary::Binary binary = require_ok(binary::Binary::open(sample.program()));
  uint64_t entry = function_named(binary, "main").entry();
  ExecutionCounts counts{.ranges = {{entry, entry, kMax}, {entry, entry, 2}},
                         .branches = {{std::nullopt, entry, kMax}, {std::nullopt, entry, 2}}};
  Profile profile = require_ok(recording::make_profile(binary, counts)).profile;
  REQUIRE(profile.function_count() == 1);
  CHECK(profile.functions()[0].head() == kMax);
  CHECK(profile.functions()[0].total() == kMax);
  CHECK(profile.functions()[0].root().count_at({0, 0}) == kMax);
}

TEST_CASE("recordings of one build add up, whatever each sampled", "[descriptions]") {
  Words command = GENERATE(clang_with_lines(), clang_with_probes());
  unsigned seed = GENERATE(range(2U, 6U));
  CAPTURE(command, seed);
  Sample sample(command);
  Profile long_one = sample.profile();
  Profile short_one =
      require_ok(generate_profile(sample.program(), {sample.walk(seed, 5)})).profile;
  REQUIRE(short_one.has_descriptions());
  CHECK(sum_of(long_one, short_one).clashes().empty());
}

TEST_CASE("a description does not depend on where the linker put the code", "[descriptions]") {
  Profile first = Sample(clang_with_lines()).profile();
  Profile second =
      Sample(clang_with_lines() + Words{"-fuse-ld=lld", "-falign-functions=128"}).profile();
  REQUIRE(checksum_of(first, "_Z9interpretj") != 0);
  CHECK(sum_of(first, second).clashes().empty());
}

TEST_CASE("recordings of different bodies stay apart, and the rest add up", "[descriptions]") {
  // Lines move, but no function's first; an operation changes; an inlinee's lines move.
  Words edit = GENERATE(
      Words{"break;\n    case 7: sink = sink ^ 7;", "break;    case 7: sink = sink ^ 7;\n"},
      Words{"sink ^ 7", "sink | 7"},
      Words{"{ push(pop() + pop()); }\n};", "{\n push(pop() + pop()); }};"});
  CAPTURE(edit);
  Profile before = Sample(clang_with_lines()).profile();
  Profile after = Sample(clang_with_lines(), edit).profile();
  Profile sum = sum_of(before, after);
  REQUIRE(sum.clashes().size() == 1);
  CHECK(sum.clashes()[0].name == "_Z9interpretj");
}

TEST_CASE("descriptions are left out on request, and change no count", "[descriptions]") {
  Sample sample(clang_with_lines());
  Profile bare = sample.profile({.descriptions = false});
  CHECK_FALSE(bare.has_descriptions());
  CHECK(checksum_of(bare, "_Z9interpretj") == 0);
  CHECK(to_text(bare) == to_text(sample.profile()));
}
