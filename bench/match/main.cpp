#include "match/bench.h"

#include <cstdio>
#include <cstdlib>

namespace {

constexpr const char *kHelp = R"(Measures the matcher on pairs of profiles.

  bench-match                  all of the below
  bench-match calls            one function with 100,000 calls
  bench-match accuracy         the real profiles in $SPROF_CORPUS
  bench-match renames          40 of their renames that the truth says nothing about
  bench-match speed [N]        two generated profiles of N functions (default 100000)
)";

} // namespace

int main(int argc, char **argv) try {
  std::vector<std::string> words(argv + 1, argv + argc);
  auto wanted = [&](const char *name) { return words.empty() || words[0] == name; };
  if (!wanted("calls") && !wanted("accuracy") && !wanted("renames") && !wanted("speed")) {
    std::fputs(kHelp, stderr);
    return 2;
  }
  // First, because it reports the peak memory of the process.
  if (wanted("calls"))
    sprof::bench::report_huge_function();
  const char *corpus = std::getenv("SPROF_CORPUS"); // NOLINT(concurrency-mt-unsafe)
  if (!corpus && (wanted("accuracy") || wanted("renames")))
    std::puts("Accuracy is skipped: SPROF_CORPUS is not set.");
  if (corpus && wanted("accuracy"))
    sprof::bench::report_accuracy(corpus);
  if (corpus && wanted("renames"))
    sprof::bench::report_other_renames(corpus);
  if (wanted("speed"))
    sprof::bench::report_speed(words.size() > 1 ? uint32_t(std::stoul(words[1])) : 100'000);
  return 0;
} catch (const std::exception &error) {
  std::fprintf(stderr, "bench-match: %s\n", error.what());
  return 1;
}
