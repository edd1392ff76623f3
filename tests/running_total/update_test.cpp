// Updating a profile in place.
#include "running_total/spool.h"
#include "sprof/fleet.h"

namespace sprof::test {
namespace {

TEST_CASE_METHOD(Spool, "a recording that arrives during the wait is merged", "[update]") {
  std::string ending = GENERATE("--consume", "&& rm new/*");
  write("total", recording(100));
  script(R"(cp total new/a; exec 9< total; flock 9
    (exec 9<&-; sprof-merge total new/ -o total 2> notes )" +
         ending + R"() &
    until [ -s notes ]; do sleep 0.01; done
    cp new/a new/b; exec 9<&-; wait)");
  CHECK(samples() == 300);
  CHECK(listing() == "new notes total\n");
}

TEST_CASE_METHOD(Spool, "a recording that arrives while others are read is merged", "[update]") {
  std::vector<Input> inputs = {{write("total", recording(1))}, {*this / "new"}};
  write("new/a", recording(10));
  UpdateOptions options;
  options.fleet.on_added = [&](const Input &input, const Reader &) {
    if (input.path.filename() == "total")
      script("test -e new/b || cp new/a new/b");
  };
  auto save = [](const Merged &merged, const std::filesystem::path &to) -> Result<void> {
    SPROF_CHECK(write_profile(merged.profile, to));
    return {};
  };
  CHECK(require_ok(update_total(inputs, *this / "total", options, save)).warnings.empty());
  CHECK(samples() == 21);
}

TEST_CASE_METHOD(Spool, "a new release adds up day by day until it wins", "[update]") {
  std::string ending = GENERATE("--consume", "&& rm new/*");
  write("old", "f:2000:1000\n 1: 1000\n 2: 1000\n !CFGChecksum: 111\n");
  write("day", "f:200:100\n 1: 100\n 3: 100\n !CFGChecksum: 222\n");
  std::string merge = "sprof-merge total new -o total " + ending;

  // Text holds one version, so the recording must stay.
  Run refused = attempt("cp old total; cp day new; " + merge);
  CHECK(refused.status == 1);
  CHECK(contains(refused.err, "checksum"));
  CHECK(listing() == "day new new/day old total\n");
  CHECK(read_file(*this / "total") == read_file(*this / "old"));

  script("sprof-merge old -o total; for day in $(seq 30); do cp day new; " + merge + "; done");
  CHECK(dumped_text(*this / "total") == "f:6000:3000\n 1: 3000\n 3: 3000\n !CFGChecksum: 222\n");
}

TEST_CASE_METHOD(Spool, "a total keeps its format unless another is asked for", "[update]") {
  auto [name, format] = GENERATE(table<std::string, Format>(
      {{"text", Format::Text}, {"binary", Format::Binary}, {"gcov", Format::Gcov}}));
  auto format_after = [&, name = name](const std::string &arguments) {
    write("one", recording(5));
    Run run = attempt("sprof-merge one -o total --format " + name +
                      "; cp total new/a; sprof-merge -o total " + arguments);
    CHECK(run.status == 0);
    CHECK(contains(run.err, "GCC needs") == (name == "gcov" && contains(arguments, "zlib")));
    return require_ok(Reader::open(*this / "total")).format();
  };
  for (const char *arguments : {"total", "new total", "total new --consume"})
    CHECK(format_after(arguments) == format);
  for (const char *arguments : {"total new --extbinary", "total --compress zlib", "one"})
    CHECK(format_after(arguments) == Format::ExtBinary);
}

TEST_CASE_METHOD(Spool, "a format that is kept unasked must hold the result", "[update]") {
  write("total", recording(1));
  std::string merge = "sprof-merge total new -o total --consume";
  script("sprof-merge total --compress zlib -o new/a; " + merge);
  Run refused = attempt("sprof-merge total --profile-isfs -o new/a; " + merge);
  CHECK(refused.status == 1);
  CHECK(contains(refused.err, "error: total: "));
  CHECK(contains(refused.err, "text cannot hold the flow-sensitive flag"));
  script(merge + " --format text");
  CHECK(samples() == 4);
}

TEST_CASE_METHOD(Spool, "builds of an inlinee inside a context stay apart", "[update]") {
  auto build = [](const std::string &n) {
    return "[main:1 @ f]:100:1\n 1: 10\n 2: g:90\n  " + n + ": 90\n  !CFGChecksum: " + n +
           "\n !CFGChecksum: 1\n";
  };
  write("new/a", build("5"));
  script("sprof-merge total new -o total --consume; sprof-merge total -o total");
  script("sprof-dump total --check");
  for (const std::string option : {"--no-index", "--text"})
    CHECK(attempt("sprof-merge total -o total " + option).status == 1);
  write("new/a", build("6"));
  script("sprof-merge total new -o total --consume");
  CHECK(contains(script("sprof-merge total --text"), "g:90\n  6: 90\n"));
}

TEST_CASE_METHOD(Spool, "keeping all samples keeps records whose total is 0", "[update]") {
  write("p", "f:5:0\n 1: 5\ng:0:7\n 1: 7\nh:0:0\n 1: 0\n");
  CHECK(script("sprof-merge p --keep-hottest 100 --text") == "f:5:0\n 1: 5\ng:0:7\n 1: 7\n");
}

TEST_CASE_METHOD(Spool, "a hashed recording does not take a total's names", "[update]") {
  write("f", recording(1));
  write("g", "g:1:0\n 1: 1\n");
  std::string format = GENERATE("text", "extbinary");
  std::string remedy = GENERATE("--use-md5", "--names-from g");
  script("sprof-merge g --use-md5 -o new/a; sprof-merge f -o total --format " + format);
  std::string merge = "sprof-merge total new -o total --consume ";
  Run refused = attempt(merge);
  CHECK(refused.status == 1);
  CHECK(contains(refused.err, "MD5"));
  script(merge + remedy);
  script("sprof-merge g --use-md5 -o new/a; " + merge);
}

TEST_CASE_METHOD(Spool, "a gcov total keeps its version, and warns only of losses", "[update]") {
  write("one", recording(1));
  write("odd", "f:9:0\n 1: 1\n");
  CHECK(script("sprof-merge one --gcc -o total; sprof-merge total one -o total 2>&1").empty());
  CHECK(contains(attempt("sprof-merge total odd -o total").err, "cannot hold totals"));

  // Version 1, with no names and no functions.
  std::string old("adcg\1\0\0\0\0\0\0\0"
                  "\0\0\0\xaa\0\0\0\0\0\0\0\0"
                  "\0\0\0\xac\0\0\0\0\0\0\0\0",
                  36);
  write("total", old);
  write("new/a", recording(1));
  script("sprof-merge total new -o total --consume");
  CHECK(require_ok(Reader::open(*this / "total")).version() == 1);

  write("total", old.replace(4, 4, "*704"));
  write("new/a", recording(1));
  CHECK(contains(attempt("sprof-merge total new -o total --consume").err, "version *704"));
  CHECK(read_file(*this / "total") == old);
  script("sprof-merge total new -o total --consume --format gcov");
}

TEST_CASE_METHOD(Spool, "a killed merge of named files can be run again", "[update]") {
  write("total", recording(1));
  write("new/a", recording(2));
  std::string merge = "sprof-merge total new/a -o total --consume";
  CHECK(attempt(with_fault("unlink", GENERATE(1, 2), "signal=KILL") + merge).status != 0);
  script(merge);
  CHECK(samples() == 3);
}

TEST_CASE_METHOD(Spool, "a new total with a packer's ending gets a note", "[update]") {
  write("new/a", recording(1));
  CHECK(contains(attempt("sprof-merge t.gz new -o t.gz --consume").err, "t.gz is not compressed"));
}

TEST_CASE_METHOD(Spool, "a damaged total is never left out", "[update]") {
  write("total", "f:1:1\n 1: x\n");
  write("new/a", recording(1));
  CHECK(attempt("sprof-merge total new -o total --consume --failure-mode=warn").status == 1);
  CHECK(listing() == "new new/a total\n");
}

// NFS refuses the second lock, which is on a folder or may be on a read-only file.
TEST_CASE_METHOD(Spool, "the first merges take turns where a folder cannot be locked", "[update]") {
  write("one", recording(1));
  std::string merge = with_fault("flock", 2, "error=EBADF") + "sprof-merge total held -o total";
  script("mkfifo held; " + merge + R"( &
    exec 3> held
    sprof-merge total one -o total 2> notes 3>&- &
    until [ -s notes ]; do sleep 0.01; done
    cat one >&3; exec 3>&-; wait)");
  CHECK(contains(read_file(*this / "notes"), "waiting for another update"));
  CHECK(samples() == 2);
}

TEST_CASE_METHOD(Spool, "a repeated option is applied or refused, never dropped", "[options]") {
  write("p", "a:4:0\nb:3:0\nc:2:0\nd:1:0\n");
  CHECK(script("sprof-merge p --text --function a --function '^[cd]'") == "a:4:0\nc:2:0\nd:1:0\n");
  CHECK(script("sprof-merge p --text --no-function a --no-function c") == "b:3:0\nd:1:0\n");
  script("echo a > x; echo b > y; sprof-merge p --prof-sym-list x --prof-sym-list y -o listed");
  CHECK(require_ok(require_ok(Reader::open(*this / "listed")).symbols()).size() == 2);
  for (const char *command :
       {"sprof-merge p --text -r x --use-renames y", "sprof-merge p --text --shard 0/2 --shard 1/2",
        "sprof-diff p p -r x -r y", "sprof-diff p p --function a --function b",
        "sprof-dump p --calls a --calls b", "sprof-dump p --functions-from x --functions-from y"}) {
    CAPTURE(command);
    // LLVM 14's parser refuses a repeat itself, in its own words.
    std::string message = attempt(command).err;
    CHECK((contains(message, "only once") || contains(message, "only occur zero or one times")));
  }
}

} // namespace
} // namespace sprof::test
