// The tools as people and build systems use them.
#include "sprof/files.h"
#include "toolbox/tools.h"

#include <cstdlib>
#include <regex>
#include <sstream>

namespace sprof::test {
namespace {

constexpr const char *kOne = "f:100:10\n 1: 100 g:10\n";

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr bool kSanitized = true;
#elif defined(__has_feature)
// NOLINTNEXTLINE(misc-redundant-expression): each is 0 in a plain build.
constexpr bool kSanitized = __has_feature(address_sanitizer) || __has_feature(thread_sanitizer);
#else
constexpr bool kSanitized = false;
#endif

struct Folder : TempDir {
  std::string one = write("one", kOne);

  std::string script(const std::string &commands) const {
    Run result = run_script("set -e\n" + commands, path());
    CAPTURE(commands, result.err);
    REQUIRE(result.status == 0);
    return result.out;
  }

  void copy(const std::string &from, const std::string &to) const {
    write(to, read_file(data(from)));
  }
};

} // namespace

TEST_CASE("help starts with examples, fits two screens, and names real options") {
  std::string tool = GENERATE("sprof-dump", "sprof-merge", "sprof-diff", "sprof-bisect");
  std::string help = run_ok({tool, "--help"});
  CHECK(contains(help.substr(0, 80), "\n\n  " + tool + " "));
  CHECK(std::ranges::count(help, '\n') <= 60);
  CHECK(run_ok({tool, "-version"}).starts_with(tool + " "));
  std::regex option("[ \\[](--[a-z][a-z0-9-]+)");
  for (std::sregex_iterator it(help.begin(), help.end(), option), end; it != end; ++it) {
    CAPTURE((*it)[1].str());
    CHECK_FALSE(contains(run({tool, (*it)[1]}).err, "Unknown command line"));
  }
}

TEST_CASE_METHOD(Folder, "bad usage exits with 2, and failure with 1") {
  std::string out = *this / "out";
  for (const Words &command :
       std::vector<Words>{{"sprof-dump"},
                          {"sprof-dump", one, "--nonsense"},
                          {"sprof-dump", one, "--heat", "--format", "folded"},
                          {"sprof-dump", one, "-o", one},
                          {"sprof-diff", one},
                          {"sprof-diff", one, one, "--min-similarity", "most"},
                          {"sprof-merge", "-o", out},
                          {"sprof-merge", one},
                          {"sprof-merge", one, "--instr", "-o", out},
                          {"sprof-merge", one, "-o", out, "--shard", "5/4"},
                          {"sprof-merge", one, "-o", out, "--shard", "1/4", "--keep-hottest", "90"},
                          {"sprof-merge", one, "-o", out, "--keep-hottest", "101"},
                          {"sprof-merge", one, "-o", out, "--function", "("},
                          {"sprof-merge", "--weighted-input", "0," + one, "-o", out},
                          {"sprof-merge", "--weighted-input", "-1," + one, "-o", out}}) {
    CAPTURE(command);
    CHECK(run(command).status == 2);
  }
  std::string bad = write("bad", "f:1:1\n oops\n");
  for (const Words &command : std::vector<Words>{
           {"sprof-dump", out},
           {"sprof-dump", one, "--function", "g"},
           {"sprof-merge", one, bad, "-o", out},
           {"sprof-merge", bad, bad, "--failure-mode=all", "-o", out},
           {"sprof-merge", one, bad, "--failure-mode=warn", "-o", bad},
           {"sprof-merge", one, data("generated/pre-inlined.prof"), "-o", out},
           {"sprof-diff", one, write("other", "h:1:1\n 1: 1\n"), "--min-similarity", "50"}}) {
    CAPTURE(command);
    CHECK(run(command).status == 1);
  }
  CHECK_FALSE(std::filesystem::exists(out));
  CHECK(run({"sprof-diff", one, one, "--min-similarity", "100%"}).status == 0);
}

TEST_CASE_METHOD(Folder, "among many tiny inputs, each is added or reported once and in order") {
  std::string threads = GENERATE("-j1", "-j3");
  for (int number = 100; number < 200; number++)
    write("in/" + std::to_string(number), number % 35 == 0 ? "not a profile\n" : kOne);
  Run lenient = run({"sprof-merge", threads, *this / "in", "--failure-mode=warn", "--text"});
  CHECK(lenient.out == "f:9700:970\n 1: 9700 g:970\n");
  CHECK(std::regex_match(lenient.err, std::regex(".*/105:.*\n.*/140:.*\n.*/175:.*\n")));
  Run strict = run({"sprof-merge", threads, *this / "in", "--text"});
  CHECK(strict.status == 1);
  CHECK(std::regex_match(strict.err, std::regex(".*/105:.*\n")));
}

TEST_CASE_METHOD(Folder, "sprof-dump takes exact and typed names together") {
  write("three", "_Z1av:3:0\n 1: 3\n_Z1bv:2:0\n 1: 2\n_Z1cv:1:0\n 1: 1\n");
  CHECK(script("sprof-dump three --function c --function _Z1av --format text") ==
        "_Z1av:3:0\n 1: 3\n_Z1cv:1:0\n 1: 1\n");
  CHECK(contains(
      run({"sprof-dump", *this / "three", "--function=_Z1av", "--function=b", "--function=none"})
          .err,
      "'none'"));
}

TEST_CASE_METHOD(Folder, "folders and lists are inputs") {
  write("in/a", kOne);
  write("in/deep/b", kOne);
  write("in/.partial", "half a rec");
  write("a,b", kOne);
  write("list", "\xEF\xBB\xBF 0.5 , in \r\n\r\n# note\r\na,b\r\n2/3,one");
  CHECK(script("sprof-merge -f list --dump-input-file-list") ==
        "1/2,in/a\n1/2,in/deep/b\n1,a,b\n2/3,one\n");
  CHECK(script("sprof-merge in --text") == "f:200:20\n 1: 200 g:20\n");
  CHECK(contains(run({"sprof-merge", "-f", write("zero", "\n0,one\n"), "--text"}).err, "zero:2"));

  script("sprof-merge in -o in/total");
  CHECK(contains(run_script("sprof-merge in -o in/total", path()).err, "name it as an input"));
  script("sprof-merge in ./in/total -o in/total");
  CHECK(dumped_text(*this / "in/total") == "f:400:40\n 1: 400 g:40\n");
}

TEST_CASE_METHOD(Folder, "a running total starts from nothing, and fades") {
  script("for day in 1 2 3; do sprof-merge --weighted-input 0.5,total one -o total; done");
  CHECK(contains(dumped_text(*this / "total"), "f:175:"));
  write("faint", "f:3:1\n 1: 3\n");
  script("for day in $(seq 40); do sprof-merge --weighted-input 0.5,faint -o faint; done");
  CHECK(dumped_text(*this / "faint") == "f:0:0\n 1: 0\n");
}

TEST_CASE_METHOD(Folder, "merges that race into one total lose no samples") {
  script("for i in $(seq 24); do sprof-merge total one -o total & done; wait");
  CHECK(dumped_text(*this / "total") == "f:2400:240\n 1: 2400 g:240\n");
  CHECK(script("ls -A") == "one\ntotal\n");
}

TEST_CASE_METHOD(Folder, "a total that does not exist yet is the same total through a link") {
  // The first merge holds the lock from before it opens the FIFO until the FIFO is closed.
  script(R"(mkdir real; ln -s real/total link; mkfifo held
    sprof-merge link held -o link &
    exec 3> held
    sprof-merge link one -o real/total 2> notes 3>&- &
    until [ -s notes ]; do sleep 0.01; done
    cat one >&3; exec 3>&-; wait)");
  CHECK(contains(read_file(*this / "notes"), "waiting for another update"));
  CHECK(dumped_text(*this / "real/total") == "f:200:20\n 1: 200 g:20\n");
}

TEST_CASE_METHOD(Folder, "order, trees, shards and threads do not change a merge") {
  Words recordings =
      GENERATE(Words{"recorded/lua-5.3.prof", "recorded/lua-5.4.prof", "recorded/fmt-10.prof"},
               Words{"generated/context-sensitive.prof", "generated/context-sensitive-md5.prof",
                     "generated/context-sensitive.prof"},
               Words{"generated/pre-inlined.prof", "recorded/lua-5.4-probes.prof",
                     "generated/pre-inlined.prof"});
  for (size_t i = 0; i < recordings.size(); i++)
    copy(recordings[i], "recordings/" + std::to_string(i));
  script("sprof-merge recordings -o flat -j1\n"
         "sprof-merge recordings/{2,0,1} -o other -j5 && cmp flat other\n"
         "sprof-merge recordings/{1,2} -o part && sprof-merge part recordings/0 -o tree\n"
         "cmp flat tree\n"
         "for i in 0 1; do sprof-merge recordings --shard $i/2 -o half$i; done\n"
         "sprof-merge half0 half1 -o halves && cmp flat halves\n"
         "make -j3 SHARDS=3 -f '" +
         source_path("examples/sharding/Makefile").string() + "' && cmp flat app.prof");
  uint32_t all = require_ok(Reader::open(*this / "flat")).function_count();
  CHECK(require_ok(Reader::open(*this / "shard-1-of-3.prof")).function_count() < all * 2 / 3);
}

TEST_CASE_METHOD(Folder, "every view is the same at any thread count, and its JSON is valid") {
  copy(GENERATE("recorded/fmt-11.prof", "generated/context-sensitive.prof"), "p");
  write("odd", "a\xFF\033[2J\"\\:9:1\n 1: 9 b\a:9 c:1\n 2: main:3\n  1: 3\n");
  script(R"(
    views='--check --sections --hottest --heat --hot-calls --indirect-calls --sizes --top 0'
    for options in '' "$views" "$views --format json" '--format folded'; do
      cmp <(sprof-dump p $options -j1) <(sprof-dump p $options -j4)
    done
    head -1 odd | sed 's/:9:1$//' > list
    for options in '' "$views --calls main --functions-from list"; do
      sprof-dump odd $options --format json | python3 -m json.tool > /dev/null
      sprof-dump odd $options >> shown
    done
    sprof-diff one odd --format json | python3 -m json.tool > /dev/null
    sprof-diff one odd >> shown
    sprof-dump odd --format folded >> shown
    sprof-dump odd --function $'a\xff\e' 2>> shown || true)");
  std::string shown = read_file(*this / "shown");
  CHECK(contains(shown, "a\\xff\\x1b[2J"));
  CHECK(shown.find_first_of("\033\a\xFF") == std::string::npos);
}

TEST_CASE_METHOD(Folder, "a list of symbols selects what a compiler would load") {
  std::string profile =
      write("p", "f:9:1\n 1: 9\ng:8:1\n 1: 8\nh.part.0:7:1\n 1: 7\nh:6:1\n 1: 6\n");
  CHECK(
      dumped_text(profile, {"--functions-from", write("list", "absent\r\nf.llvm.42\nh.part.0")}) ==
      "f:9:1\n 1: 9\nh.part.0:7:1\n 1: 7\n");
}

TEST_CASE_METHOD(Folder, "a view of one function does not decode the others") {
  std::string bytes = to_bytes(parse("f:900:1\n 1: 900\ng:5:1\n 1: 5 f:5\n"), {.index = false});
  Reader reader = require_ok(Reader::borrow(bytes_of(bytes)));
  Section records = *std::ranges::find(reader.sections(), 32, &Section::type);
  bytes[records.offset + records.size - 1] = 99;
  std::string damaged = write("damaged", bytes);
  CHECK(run({"sprof-dump", damaged, "--check"}).status == 1);
  CHECK(contains(run_ok({"sprof-dump", damaged, "--function", "f"}), "total 900"));
}

TEST_CASE_METHOD(Folder, "names come back from a profile, a list or a program") {
  write("p", "main:9:1\n 1: 4 feed:4\n 2: _Z3layv:5\n  1: 5\n");
  write("list", "0000000000001130 T main\n_Z3layv.llvm.7\nfeed\n");
  write("p.c", "void feed(void) {} void _Z3layv(void) {} int main(void) {}\n");
  script("sprof-merge p --use-md5 -o hashed; cc -c p.c");
  for (const char *names : {"p", "list", "p.o"})
    CHECK(dumped_text(*this / "hashed", {"--names-from", *this / names}) == read_file(*this / "p"));
  CHECK(contains(script("sprof-dump hashed --names-from p --calls lay"), "main:2"));
  script("sprof-merge hashed --names-from p -o named; sprof-merge p -o direct; cmp named direct");
}

TEST_CASE_METHOD(Folder, "sprof-diff can look past renames and inlining") {
  write("renamed", "h:100:10\n 1: 100 g:10\n");
  write("renames", "f h\n");
  CHECK(script("sprof-diff one renamed").starts_with("Similarity 0.000%"));
  CHECK(script("sprof-diff one renamed -r renames").starts_with("Similarity 100.000%"));
  copy("recorded/fmt-10.prof", "old");
  copy("recorded/fmt-11.prof", "new");
  CHECK(run_script("sprof-diff old new --min-similarity 20", path()).status == 1);
  script("sprof-diff old new --match --min-similarity 20");
  script("sprof-merge new --convert-sample-profile-layout=flat -o flat\n"
         "sprof-diff new flat --flatten --min-similarity 100");
  CHECK(contains(script("sprof-diff one renamed --function h"), "Appeared"));
  CHECK_FALSE(contains(script("sprof-diff one renamed --function h"), "Vanished"));
}

TEST_CASE_METHOD(Folder, "every tool can move the limit that its error names") {
  write("deep", "f:1:1\n 1: g:1\n  1: h:1\n   1: 1\n");
  for (std::string tool : {"sprof-dump deep", "sprof-merge deep one -o out", "sprof-diff one deep",
                           "sprof-dump one --names-from deep"}) {
    CHECK(contains(run_script(tool + " --limit max_inline_depth=1", path()).err,
                   "max_inline_depth; --limit moves that"));
    script(tool + " --limit max_inline_depth=2 --limit max_inflated_bytes=99999999999");
    for (const char *mistake :
         {" --limit depth=1", " --limit max_inline_depth", " --limit max_inline_depth=99999999999"})
      CHECK(run_script(tool + mistake, path()).status == 2);
    script(tool + " --limit max_inline_depth=100000");
  }
}

TEST_CASE_METHOD(Folder, "advice about --limit does not depend on an error's words") {
  Run too_small = run_script("sprof-merge one -o out --output-size-limit 1", path());
  CHECK(too_small.status == 1);
  CHECK(contains(too_small.err, "no function is left"));
  CHECK_FALSE(contains(too_small.err, "--limit"));
  CHECK_FALSE(contains(run_script("sprof-dump one --function max_size", path()).err, "--limit"));
}

TEST_CASE_METHOD(Folder, "no tool writes over a list that it reads") {
  write("list", "one\n");
  write("renames", "f h\n");
  for (const char *command :
       {"sprof-merge -f list -o list", "sprof-merge one -r renames -o ./renames",
        "sprof-merge one --prof-sym-list list -o list", "sprof-merge one --names-from list -o list",
        "sprof-dump one --functions-from list -o list", "sprof-dump one --names-from list -o list",
        "sprof-diff one one --use-renames renames -o renames"})
    CHECK(contains(run_script(command, path()).err, "would replace the input"));
  CHECK(script("cat list renames") == "one\nf h\n");
}

TEST_CASE_METHOD(Folder, "no tool reads standard input twice") {
  for (std::string command : {"sprof-merge - - -o out", "sprof-merge - -r - -o out",
                              "sprof-diff - -", "sprof-dump - --functions-from -"})
    CHECK(contains(run_script(command + " < one", path()).err, "can be read only once"));
}

TEST_CASE_METHOD(Folder, "sprof-diff warns of a reviewed name that the newer profile lacks") {
  write("renames", "f typo\n");
  CHECK(contains(script("sprof-diff one one --match -r renames 2>&1"),
                 "the newer profile has no function 'typo'"));
}

TEST_CASE_METHOD(Folder, "sprof-diff names hashes, and says what flattening leaves out") {
  write("other", "h:5:1\n 1: 5\n");
  script("sprof-merge one --use-md5 -o hashed");
  CHECK(contains(script("sprof-diff hashed other --names-from one --json"), "\"name\": \"f\""));
  write("clash", "f:9:1\n 1: 9\n !CFGChecksum: 1\nf:4:1\n 1: 4\n !CFGChecksum: 2\n");
  CHECK(
      contains(script("sprof-diff clash clash --flatten 2>&1"), "4 samples with another checksum"));
}

TEST_CASE_METHOD(Folder, "a closed pipe or a full disk ends the tool, and harms no file") {
  copy("generated/context-sensitive.prof", "big");
  CHECK(script("sprof-dump big --format folded 2>&1 | head -c 1 | wc -c") == "1\n");
  Run ignoring = run_script("trap '' PIPE; set -o pipefail; sprof-merge big --text | true", path());
  CHECK((ignoring.status == 1 && contains(ignoring.err, "Broken pipe")));
  CHECK(run_script("sprof-dump big > /dev/full", path()).status == 1);
  CHECK(run_script("ulimit -f 8; sprof-merge big -o one", path()).status == 1);
  CHECK(read_file(one) == kOne);
  CHECK(script("ls -A") == "big\none\n");
}

TEST_CASE_METHOD(Folder, "a failed allocation is an error that leaves the old output") {
  if (kSanitized) {
    report_skip("sanitizers cannot run under a limit on address space");
    return;
  }
  script("seq -f 'function_%.0f:1:1' 200000 | sed 'a\\ 1: 1' > many");
  int failures = 0;
  for (int megabytes = 16; megabytes <= 60; megabytes += 8) {
    write("out", kOne);
    Run result = run_script("ulimit -v " + std::to_string(megabytes * 1024) +
                                "; exec sprof-merge many many -j2 -o out",
                            path());
    CAPTURE(megabytes, result.status, result.err);
    if (result.status == 0)
      continue;
    failures++;
    CHECK((result.status == 1 && contains(result.err, "memory")));
    CHECK(read_file(*this / "out") == kOne);
  }
  CHECK(failures > 0);
  CHECK(script("ls -A") == "many\none\nout\n");
}

TEST_CASE_METHOD(Folder, "colour appears only on a terminal, unless NO_COLOR is set") {
  auto on_terminal = [&](const std::string &environment) {
    return script("env -u NO_COLOR TERM=xterm " + environment +
                  " python3 -c 'import pty; pty.spawn([\"sprof-dump\", \"one\"])'");
  };
  CHECK(contains(on_terminal(""), "\033[1m"));
  CHECK_FALSE(contains(on_terminal("NO_COLOR=1"), "\033"));
  CHECK_FALSE(contains(script("sprof-dump one"), "\033"));
}

TEST_CASE_METHOD(Folder, "a long merge shows progress on a terminal") {
  write("slow", "sprof-merge one <(sleep 0.8; cat one) -o out");
  CHECK(contains(script("TERM=xterm python3 -c 'import pty; pty.spawn([\"bash\", \"slow\"])'"),
                 "merging 2/2"));
}

// Set SPROF_UPDATE_DOCS to rewrite the page instead.
TEST_CASE_METHOD(Folder, "the manual's output is real") {
  for (const char *folder : {"recorded", "generated"})
    for (const auto &file : std::filesystem::directory_iterator(data(folder)))
      std::filesystem::copy(file, path());
  std::filesystem::path page = source_path(GENERATE("docs/tools.md", "docs/bisecting.md"));
  std::istringstream lines(read_file(page));
  std::string fresh;
  bool in_session = false;
  for (std::string line; std::getline(lines, line);) {
    in_session &= line != "```";
    if (!in_session)
      fresh += line + "\n";
    else if (line.starts_with("$ "))
      fresh += line + "\n" + run_script("exec 2>&1; " + line.substr(2), path()).out;
    in_session |= line == "```console";
  }
  if (std::getenv("SPROF_UPDATE_DOCS") != nullptr)
    require_ok(write_file(page, fresh));
  CHECK(read_file(page) == fresh);
}

} // namespace sprof::test
