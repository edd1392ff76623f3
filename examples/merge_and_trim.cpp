// Usage: merge_and_trim OLD NEW OUTPUT
#include <sprof/merge.h>
#include <sprof/reader.h>
#include <sprof/transform.h>
#include <sprof/writer.h>

#include <iostream>

sprof::Result<void> merge_and_trim(const char *old_path, const char *new_path, const char *output) {
  SPROF_TRY(sprof::Reader older, sprof::Reader::open(old_path));
  SPROF_TRY(sprof::Reader newer, sprof::Reader::open(new_path));
  sprof::Merger merger;
  SPROF_CHECK(merger.add(older, {.numerator = 1, .denominator = 2}));
  SPROF_CHECK(merger.add(newer));
  sprof::Merged sum = std::move(merger).finish();

  SPROF_TRY(sprof::View hottest, sprof::keep_hottest(sum.profile, 0.99));
  SPROF_TRY(sprof::WriteReport report, sprof::write_profile(*hottest, output));
  for (const std::string &loss : report.losses) // What the format could not hold.
    std::cerr << loss << '\n';
  return {};
}

int main(int argc, char **argv) {
  if (argc != 4)
    return 2;
  sprof::Result<void> result = merge_and_trim(argv[1], argv[2], argv[3]);
  if (!result)
    std::cerr << result.error() << '\n';
  return result ? 0 : 1;
}
