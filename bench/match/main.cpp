#include "match/bench.h"
#include "sprof/writer.h"

#include <cstdio>
#include <cstdlib>

namespace {

constexpr const char *kHelp = R"(Measures the matcher on pairs of profiles.

  bench-match                  the next three
  bench-match calls            one function with 100,000 calls
  bench-match accuracy         the real profiles in $SPROF_CORPUS
  bench-match renames          40 of their renames that the truth says nothing about
  bench-match scramble OLDER NEWER OUTPUT
                               only write NEWER, with a tenth of the shared functions renamed
)";

void write_scrambled(const std::string &older, const std::string &newer,
                     const std::string &output) {
  using namespace sprof;
  using bench::must;
  constexpr unsigned kOneIn = 10;
  bench::Scrambled scrambled =
      bench::scramble(must(Reader::open(older)), must(Reader::open(newer)), kOneIn);
  must(write_profile(scrambled.profile, output));
}

} // namespace

int main(int argc, char **argv) try {
  std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() == 4 && words[0] == "scramble") {
    write_scrambled(words[1], words[2], words[3]);
    return 0;
  }
  auto wanted = [&](const char *name) { return words.empty() || words[0] == name; };
  if (!wanted("calls") && !wanted("accuracy") && !wanted("renames")) {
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
  return 0;
} catch (const std::exception &error) {
  std::fprintf(stderr, "bench-match: %s\n", error.what());
  return 1;
}
