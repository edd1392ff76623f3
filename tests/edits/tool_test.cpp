// The edits of sprof/edit.h, through sprof-merge.
#include "toolbox/tools.h"

namespace sprof::test {
namespace {

std::vector<SummaryEntry> summary_in(const std::string &path) {
  return require_ok(summary_of(require_ok(Reader::open(path)))).entries;
}

} // namespace

TEST_CASE("--equal-weights makes a short recording count as much as a long one") {
  TempDir folder;
  std::string brief = folder.write("brief", "f:10:1\n 1: 10\n");
  std::string lengthy = folder.write("lengthy", "g:1000:1\n 1: 1000\n");
  std::string empty = folder.write("empty", "");
  std::string damaged = folder.write("damaged", "f:1:1\n oops\n");
  std::string equal = "f:1000:100\n 1: 1000\ng:1000:1\n 1: 1000\n";
  CHECK(merged_text({"--equal-weights", brief, lengthy, empty}) == equal);
  CHECK(merged_text({"--equal-weights", brief, damaged, lengthy, "--failure-mode=warn"}) == equal);
  CHECK(merged_text({"--equal-weights", "--weighted-input", "3," + brief, lengthy}) ==
        "f:3000:300\n 1: 3000\ng:1000:1\n 1: 1000\n");
  CHECK(run({"sprof-merge", "--equal-weights", "--text", brief, damaged}).status == 1);
  CHECK(run({"sprof-merge", "--equal-weights", "--text", brief, "-"}, "g:1:1\n 1: 1\n").status ==
        2);
  CHECK(run({"sprof-merge", "--equal-weights", brief, lengthy, "-o", lengthy}).status == 2);
}

TEST_CASE("--keep-summary keeps the thresholds in every format that stores them") {
  Words format = GENERATE(Words{"--format", "extbinary"}, Words{"--format", "binary"},
                          Words{"--output-size-limit", "8000"});
  CAPTURE(format);
  TempDir folder;
  std::string whole = data("recorded/lua-5.4.prof");
  Words trim = Words{"sprof-merge", whole, "--max-functions", "9", "-o", folder / "out"} + format;
  run_ok(trim);
  CHECK(summary_in(folder / "out") != summary_in(whole));
  run_ok(trim + Words{"--keep-summary"});
  CHECK(summary_in(folder / "out") == summary_in(whole));
  if (format[0] == "--output-size-limit")
    CHECK(std::filesystem::file_size(folder / "out") <= 8000);
  CHECK(run(trim + Words{"--keep-summary", "--text"}).status == 2);
}

TEST_CASE("--keep-summary keeps the summary at the start of gcov 3") {
  auto start_of = [](const Words &edits) {
    constexpr size_t kBytesWithinSummary = 300;
    return run_ok(
               Words{"sprof-merge", data("recorded/lua-5.4.prof"), "--gcov-version=3", "-o", "-"} +
               edits)
        .substr(0, kBytesWithinSummary);
  };
  CHECK(start_of({"--max-functions=9"}) != start_of({}));
  CHECK(start_of({"--max-functions=9", "--keep-summary"}) == start_of({}));
}

TEST_CASE("--keep-list reads a list as people save it, and refuses one that keeps nothing") {
  TempDir folder;
  std::string profile = folder.write("in", "f:3:1\n 1: 3\ng:2:1\n 1: 2\nh:1:1\n 1: 1\n");
  std::string list = folder.write("list", "\xEF\xBB\xBFh \r\n\r\n# why\r\n\tf\r\ngone\r\n");
  Run kept = run({"sprof-merge", profile, "--keep-list", list, "--text"});
  CHECK(kept.out == "f:3:1\n 1: 3\nh:1:1\n 1: 1\n");
  CHECK(contains(kept.err, "lacks 1 of 3 names, such as 'gone'"));
  CHECK(contains(kept.err, "drops 1 of 3 records, with 33.3% of the samples"));
  CHECK(run({"sprof-merge", profile, "--keep-list", list, "-o", list}).status == 2);
  CHECK(run({"sprof-merge", profile, "--keep-list", folder.write("typos", "F\n"), "-o", profile})
            .status == 1);
}

TEST_CASE("edits that need the whole profile, or drop samples, are refused where that would harm") {
  TempDir folder;
  std::string profile = folder.write("in", "f:3:1\n 1: 3\n");
  std::string total = folder / "total";
  for (const char *edit : {"--drop-folded=2", "--max-functions=1", "--drop-indirect-targets"})
    CHECK(run({"sprof-merge", profile, total, "-o", total, "--consume", edit}).status == 2);
  for (const char *edit : {"--drop-folded=2", "--max-functions=1", "--drop-indirect-targets",
                           "--max-inline-depth=1", "--max-inlinees=1", "--keep-summary"})
    CHECK(run({"sprof-merge", profile, "-o", total, "--shard", "0/2", edit}).status == 2);
  CHECK(read_file(profile) == "f:3:1\n 1: 3\n");
}

} // namespace sprof::test
