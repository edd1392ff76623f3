// sprof-dump --format pprof, read back by the pprof that comes with Go.
#include "sprof/report.h"
#include "toolbox/tools.h"

#include <regex>

namespace sprof::test {
namespace {

/// What pprof prints for `view`, with single spaces between words.
std::string pprof_view(const Words &dump_arguments, const Words &view,
                       std::string_view input = {}) {
  TempDir folder;
  std::string path = folder / "app.pb.gz";
  run_ok(Words{"sprof-dump", "--format", "pprof", "-o", path} + dump_arguments, input);
  run_ok({"gzip", "--test", path});
  Run shown = run(Words{"go", "tool", "pprof"} + view + Words{path});
  REQUIRE(shown.status == 0);
  return std::regex_replace(shown.out, std::regex(" +"), " ");
}

std::string traces_of(std::string_view text, const Words &arguments = {}) {
  return pprof_view(Words{"-"} + arguments, {"-traces", "-lines"}, text);
}

} // namespace

TEST_CASE("pprof shows inline frames with their lines") {
  std::string traces = traces_of("main:100:1\n"
                                 " 1: 7\n"
                                 " 1.2: 3\n"
                                 " 2: 0\n"
                                 " 4.1: feed:90\n"
                                 "  2: _ZN4farm3layEi:90\n"
                                 "   6: 90\n");
  CAPTURE(traces);
  CHECK(contains(traces, "\n 10 main :1\n-"));
  CHECK(contains(traces, "\n 90 farm::lay(int) :6 (inline)\n feed :2 (inline)\n main :4\n-"));
  CHECK_FALSE(contains(traces, "main :2"));
}

TEST_CASE("pprof shows a context as a stack of calls") {
  CHECK(contains(traces_of("[main:3 @ feed:2.1 @ lay]:9:1\n 5: 9\n"),
                 "\n 9 lay :5\n feed :2\n main :3\n-"));
}

TEST_CASE("names reach pprof as text, mangled if asked") {
  CHECK(
      contains(traces_of("_ZN4farm3layEi:9:1\n 5: 9\n", {"--no-demangle"}), " _ZN4farm3layEi :5"));
  CHECK(contains(traces_of("a\xFF\x1B:9:1\n 5: 9\n"), " a\\xff\\x1b :5"));
}

TEST_CASE("a count that pprof cannot hold stops at its largest") {
  CHECK(contains(pprof_view({"-"}, {"-raw"}, "f:1:1\n 1: 18446744073709551615\n"),
                 "9223372036854775807: 1"));
}

TEST_CASE("pprof agrees with sprof-dump on the samples of real profiles") {
  std::string path = data(GENERATE("recorded/lua-5.4.prof", "generated/context-sensitive-md5.prof",
                                   "generated/pre-inlined.prof"));
  Reader reader = require_ok(Reader::open(path));
  Survey expected = require_ok(survey(reader, {.top = 1}));
  std::string top = pprof_view({path}, {"-top", "-nodecount=1"});
  CAPTURE(path, top);
  CHECK(contains(top, " of " + std::to_string(expected.samples) + " total"));
  CHECK(contains(top, "\n " + std::to_string(expected.hottest[0].own) + " "));
}

} // namespace sprof::test
