// What matching costs for one huge function. bench/rows/matching.py has a large program.
#include "match/bench.h"
#include "sprof/builder.h"

#include <sys/resource.h>

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <random>

namespace sprof::bench {

// Probes, because a line offset has only 16 bits. Every other call, at random, gets a new callee,
// and blocks come and go so that the distance between the two sides drifts.
void report_huge_function() {
  constexpr uint32_t kCalls = 100'000;
  Profile older({.probe_based = true});
  Program program;
  program.coverage = Coverage::Whole;
  program.probe_based = true;
  ProgramFunction new_function{.name = program.names.intern("huge"), .checksum = 2};
  FunctionBuilder builder;
  builder.start(older.names().intern("huge"));
  builder.set_checksum(NodeId::Root, 1);
  std::mt19937_64 random(kCalls);
  std::vector<Move> unchanged;
  for (uint32_t call = 1, probe = 0; call <= kCalls; call++) {
    std::string callee = "callee" + std::to_string(call);
    builder.add_line(NodeId::Root, {call}, 10);
    builder.add_target(NodeId::Root, {call}, older.names().intern(callee), 10);
    if (random() % 16 == 0)
      new_function.places.push_back({{++probe}});
    bool changed = random() % 2 == 0;
    new_function.calls.push_back(
        {{++probe}, program.names.intern(changed ? "other" + std::to_string(random()) : callee)});
    if (!changed)
      unchanged.push_back({{call}, {probe}});
  }
  older.add(builder.finish());
  program.functions.push_back(std::move(new_function));

  std::clock_t start = std::clock();
  Match found = must(match(older, program));
  must(apply_match(older, found));
  double seconds = double(std::clock() - start) / CLOCKS_PER_SEC;
  auto right = std::ranges::count_if(unchanged, [&](Move move) {
    return std::ranges::binary_search(found.maps.at(0).moves, move);
  });
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::printf("One function with %u calls, half of them changed: %.2f s of CPU, %ld MB for the "
              "process, %.1f%% of the unchanged calls in place.\n",
              kCalls, seconds, usage.ru_maxrss / 1024,
              100 * double(right) / double(unchanged.size()));
}

} // namespace sprof::bench
