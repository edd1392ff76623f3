// Loading inside one process, on one thread, with Google Benchmark. Freeing is not timed. The
// figure to read is the median, since the first load also waits for the system to find memory.
#include "load/load.h"

#include <benchmark/benchmark.h>

#include <chrono>
#include <cstdio>
#include <exception>
#include <stdexcept>

namespace sprof::bench {
namespace {

void add_benchmark(const char *name, const Loader &load, bool visit) {
  benchmark::RegisterBenchmark(name,
                               [=](benchmark::State &state) {
                                 for ([[maybe_unused]] auto iteration : state) {
                                   auto start = std::chrono::steady_clock::now();
                                   std::unique_ptr<Loaded> loaded = load();
                                   if (visit)
                                     benchmark::DoNotOptimize(loaded->tally());
                                   std::chrono::duration<double> elapsed =
                                       std::chrono::steady_clock::now() - start;
                                   state.SetIterationTime(elapsed.count());
                                 }
                               })
      ->UseManualTime()
      ->MinTime(0.2)
      ->Repetitions(5)
      ->ReportAggregatesOnly()
      ->Unit(benchmark::kMillisecond);
}

void add_benchmarks(const std::string &profile, const std::vector<std::string> &names) {
  Loader ours = sprof_loader(profile, names);
  Loader peer = llvm_loader(profile, names);
  Tally answer = ours()->tally();
  if (answer.nodes == 0 || answer != peer()->tally())
    throw std::runtime_error(profile + ": the readers disagree, or loaded nothing");
  add_benchmark("sprof", ours, !names.empty());
  add_benchmark("llvm", peer, !names.empty());
}

} // namespace
} // namespace sprof::bench

int main(int argc, char **argv) try {
  benchmark::Initialize(&argc, argv);
  if (argc < 2 || argc > 3) {
    std::fputs("usage: bench-library [--benchmark_OPTION...] PROFILE [LIST]\n"
               "Times loading and visiting the records for the names in LIST, or loading all.\n",
               stderr);
    return 2;
  }
  sprof::bench::add_benchmarks(argv[1], sprof::bench::read_names(argc > 2 ? argv[2] : ""));
  benchmark::RunSpecifiedBenchmarks();
} catch (const std::exception &error) {
  std::fprintf(stderr, "bench-library: %s\n", error.what());
  return 1;
}
