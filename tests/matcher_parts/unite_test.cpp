// Summing the copies of a function into its body.
#include "program/unite_copies.h"
#include "sprof/builder.h"
#include "support/testing.h"

#include <map>
#include <random>

using namespace sprof;
using namespace sprof::test;

namespace {

using Counts = std::map<Location, uint64_t>;

Counts counts_of(std::span<const Line> lines) {
  CHECK(std::ranges::adjacent_find(lines, std::greater_equal(), &Line::location) == lines.end());
  Counts counts;
  for (const Line &line : lines)
    counts.emplace(line.location, line.count);
  return counts;
}

} // namespace

TEST_CASE("a summed list has the sum of all that was added", "[unite]") {
  uint32_t offsets = GENERATE(1U, 8U, 300U);
  std::mt19937 random(offsets);
  Arena arena;
  SummedList<Line> list;
  Counts expected;
  for (int copy = 0; copy < 200; copy++) {
    std::vector<Line> lines;
    for (uint32_t offset = 0; offset < offsets; offset++)
      if (random() % 50 < (copy % 7 == 6 ? 25U : 1U))
        lines.push_back({{offset}, random() % 100});
    for (const Line &line : lines)
      expected[line.location] += line.count;
    list.add(lines, arena);
  }
  CHECK(counts_of(list.sum()) == expected);
}

TEST_CASE("copies are summed by checksum, on any number of threads", "[unite]") {
  constexpr uint32_t kCallers = 2000;
  constexpr uint64_t kVersions = 40;
  Profile profile({.probe_based = true});
  NameId leaf = profile.names().intern("leaf");
  std::map<uint64_t, Counts> expected;
  std::mt19937 random(kCallers);
  FunctionBuilder builder;
  for (uint32_t caller = 0; caller < kCallers; caller++) {
    builder.start(profile.names().intern("caller" + std::to_string(caller)));
    NodeId copy = builder.add_inlinee(NodeId::Root, {1}, leaf);
    uint64_t checksum = 1 + random() % kVersions;
    Location probe{static_cast<uint32_t>(1 + random() % 9)};
    builder.set_checksum(copy, checksum);
    builder.add_line(copy, probe, checksum * checksum * checksum);
    expected[checksum][probe] += checksum * checksum * checksum;
    profile.add(builder.finish());
  }

  UnitedCopies<NameId> united = require_ok(unite_copies<NameId>(profile, {GENERATE(1U, 4U)}));
  const auto &main = united.bodies[index_of(leaf)];
  std::map<uint64_t, Counts> found = {{require_some(main.checksums.only()), counts_of(main.lines)}};
  std::vector<uint64_t> order;
  for (const auto &[id, body] : united.other_versions) {
    CHECK(body.samples() <= main.samples());
    order.push_back(require_some(body.checksums.only()));
    found[order.back()] = counts_of(body.lines);
  }
  CHECK(found == expected);
  CHECK(std::ranges::is_sorted(order));
}
