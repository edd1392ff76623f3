#include "match/bench.h"

#include <cstdio>
#include <cstdlib>

namespace {

constexpr const char *kHelp = R"(Measures the matcher on pairs of profiles.

  bench-match                  all of the below
  bench-match calls            one function with 100,000 calls
  bench-match accuracy         the real profiles in $SPROF_CORPUS
  bench-match speed [N]        two generated profiles of N functions (default 100000)
)";

} // namespace

int main(int argc, char **argv) try {
  std::vector<std::string> words(argv + 1, argv + argc);
  auto wanted = [&](const char *name) { return words.empty() || words[0] == name; };
  if (!wanted("calls") && !wanted("accuracy") && !wanted("speed")) {
    std::fputs(kHelp, stderr);
    return 2;
  }
  // First, because it reports the peak memory of the process.
  if (wanted("calls"))
    sprof::bench::report_huge_function();
  if (wanted("accuracy")) {
    if (const char *corpus = std::getenv("SPROF_CORPUS")) // NOLINT(concurrency-mt-unsafe)
      sprof::bench::report_accuracy(corpus);
    else
      std::puts("Accuracy is skipped: SPROF_CORPUS is not set.");
  }
  if (wanted("speed"))
    sprof::bench::report_speed(words.size() > 1 ? uint32_t(std::stoul(words[1])) : 100'000);
  return 0;
} catch (const std::exception &error) {
  std::fprintf(stderr, "bench-match: %s\n", error.what());
  return 1;
}
