// What the tools do with a profile that holds several builds.
#include "toolbox/tools.h"

namespace sprof::test {
namespace {

constexpr std::string_view kOldRelease = "f:1000:10\n 1: 1000\n !CFGChecksum: 111\n";
constexpr std::string_view kNewRelease = "f:400:4\n 3: 400\n !CFGChecksum: 222\n";

} // namespace

TEST_CASE("a new release adds up in a total until compilers see it", "[versions]") {
  TempDir dir;
  std::string total = dir / "total.prof";
  std::string day = dir.write("day.prof", kNewRelease);
  run_ok({"sprof-merge", dir.write("old.prof", kOldRelease), "-o", total});
  for (int days = 1; days <= 3; days++) {
    Run merge = run({"sprof-merge", total, day, "-o", total});
    CHECK(merge.status == 0);
    CHECK(merge.err.empty());
    Run text = run({"sprof-dump", total, "--format", "text"});
    CHECK(text.out == (days < 3 ? kOldRelease : "f:1200:12\n 3: 1200\n !CFGChecksum: 222\n"));
    CHECK(contains(text.err, "what compilers see"));
  }
  CHECK(contains(run_ok({"sprof-dump", total}),
                 "1,000 samples with another checksum, in 1 function"));
  CHECK(contains(run_ok({"sprof-dump", total, "--json"}), "\"hidden_samples\": 1000"));
  CHECK(contains(run_ok({"sprof-dump", total, "--function", "f"}),
                 "f, a version that compilers do not see\n  total 1,000, head 10, checksum 111\n"));
  CHECK(contains(run_ok({"sprof-dump", total, "--function", "f", "--json"}),
                 "\"checksum\": \"111\""));
}

TEST_CASE("versions that meet under masked discriminators are weighed again", "[versions]") {
  TempDir dir;
  std::string text = dir.write("in.txt", R"(f:100:1
 1.256: g:30
  1: 30
  !CFGChecksum: 1
 1.512: g:40
  1: 40
  !CFGChecksum: 2
 !CFGChecksum: 5
f:1:1
 !CFGChecksum: 6
)");
  run_ok({"sprof-merge", text, "--profile-isfs", "-o", dir / "full"});
  run_ok({"sprof-merge", dir / "full", "--fs-discriminator-pass", "Base", "-o", dir / "base"});
  run_ok({"sprof-dump", dir / "base", "--check"});
  CHECK(contains(dumped_text(dir / "base"), " 1: g:40\n"));
}

TEST_CASE("an output that leaves out versions does not replace an input", "[versions]") {
  std::string flag = GENERATE("--text", "--no-index");
  TempDir dir;
  std::string total = dir.write("total.prof", kOldRelease);
  std::string day = dir.write("day.prof", kNewRelease);
  Run refused = run({"sprof-merge", total, day, flag, "-o", total});
  CHECK(refused.status == 1);
  CHECK(contains(refused.err, "400 samples with another checksum"));
  CHECK(read_file(total) == kOldRelease);

  Run elsewhere = run({"sprof-merge", total, day, flag, "-o", dir / "other.prof"});
  CHECK(elsewhere.status == 0);
  CHECK(contains(elsewhere.err, "400 samples with another checksum"));
}

} // namespace sprof::test
