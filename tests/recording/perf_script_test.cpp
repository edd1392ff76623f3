#include "recording/counting.h"

#include <regex>

namespace sprof::test {
namespace {

using recording::AddressCounts;

const std::string kMapping =
    "PERF_RECORD_MMAP2 7/7: [0x5000(0x1000) @ 0x1000 08:01 5 0]: r-xp /bin/app\n";

} // namespace

TEST_CASE("a sample's address is found among any fields") {
  std::string line = GENERATE(as<std::string>(),                                        //
                              "            5010",                                       //
                              "5010",                                                   //
                              "    7             5010",                                 //
                              "             cc1     7             5010 add (/bin/app)", //
                              "    250000             5010 face",                       //
                              "Pool 2  7/9 [001]  1.5:  250000 cpu-clock:u:             5010 f+0x1",
                              "app 7 1.5: 250000 cycles: 5010 add (/bin/app)");
  CAPTURE(line);
  CHECK(samples_of(kMapping + line + "\n") == "1010:1");
}

TEST_CASE("branch records are read with or without a stack, files and an address") {
  std::string sample =
      GENERATE(as<std::string>(), "  5000 0x5020/0x5000/P/-/-/0  0x5030/0x5008/M/-/-/0/COND/- \n",
               " 0x5020/0x5000/P/-/-/0 0x5030/0x5008/P/-/-/0\n",
               "\n\t5000\n\t5100\n 0x5020/0x5000/P/-/-/0 0x5030/0x5008/P/-/-/0\n",
               "5000 (/a b) 0x5020(/a b)/0x5000(/a b)/P/-/-/0 0x5030(/a b)/0x5008(/a b)/P/-/-/0\n");
  std::string text = "# A comment\n" + kMapping + sample + sample;
  if (GENERATE(false, true))
    text = "\xEF\xBB\xBF" + std::regex_replace(text, std::regex("\n"), "\r\n");
  CAPTURE(text);
  AddressCounts counts = require_ok(count({text}));
  CHECK(show(counts.ranges) == "1008-1020:2");
  CHECK(show(counts.branches) == "1020-1000:2 1030-1008:2");
  CHECK(counts.report.samples == 2);
}

TEST_CASE("a stack may hold addresses or offsets") {
  std::string frames = GENERATE(
      as<std::string>(), "\t5010\n\t5100\n", "\t5010 f (/bin/app)\n\t5100 main (/bin/app)\n",
      "\t1010 g (inlined)\n\t1010 f (/bin/app)\n\t1100 main (/bin/app)\n");
  AddressCounts counts = require_ok(count({kMapping + "app 7 1.5: cycles: \n" + frames + "\n"}));
  CHECK(show(counts.samples) == "1010:1");
  CHECK(show(counts.calls) == "1100-1010:1");
  CHECK(contains(require_error(count({kMapping + "\t1010\n\n"})).what, "-F +dso"));
}

TEST_CASE("text keeps processes apart if it names them, and warns if that was needed") {
  std::string mappings = kMapping + "PERF_RECORD_MMAP 8/8: [0x6000(0x1000) @ 0]: x /bin/app\n" +
                         "PERF_RECORD_MMAP 8/8: [0x5000(0x1000) @ 0]: x /bin/other\n";
  CHECK(samples_of(mappings + "7 5001\n8 5002\n8 6003\n") == "3:1 1001:1");
  CHECK(warnings_of(mappings + "7 5001\n8 5002\n8 6003\n").empty());
  CHECK(contains(warnings_of(mappings + "5001\n6003\n"), "-F +pid"));
  // A thread, or a child whose fork is not shown.
  CHECK(samples_of(kMapping + "9 5001\n") == "1001:1");
}

TEST_CASE("text without mappings serves only a binary with a fixed address") {
  CHECK(contains(require_error(count({"400010\n"})).what, "--show-mmap-events"));
  CHECK(show(require_ok(count({"400010\n"}, {}, {{0x400000, 0x1000, 0}})).samples) == "10:1");
}

TEST_CASE("text that is cut gives only whole addresses") {
  CHECK(samples_of(kMapping + "5001\n5002") == "1001:1");
  CHECK(contains(warnings_of(kMapping + "5001\n5002"), "cut short"));
  CHECK(samples_of(kMapping + "5001 main (/bin/app)") == "1001:1");
  CHECK(show(require_ok(count({kMapping + "5000 0x5020/0x5000/P/-/-/0 0x5030/0x50"})).branches) ==
        "1020-1000:1");
}

TEST_CASE("a damaged line is an error with its place") {
  Error error = require_error(count({kMapping + "5000 0x5020/0x5000/P/-/-/0 0x50z0/0x5008/P\n"}));
  CHECK(error.message().ends_with(":2:28: expected a branch record such as "
                                  "0x401a2c/0x401b00/P/-/-/0"));
  CHECK(require_error(count({kMapping + "PERF_RECORD_MMAP2 7/7: [0x5000\n"})).line == 2);
  CHECK(contains(require_error(count({"PERF_RECORD_MMAP 7/7: [0(9) @ 0]: x /bin/app\r1\r2"})).what,
                 "not in CR"));
}

} // namespace sprof::test
