// sprof-gen on a small program: with made-up samples, and with perf's where the system allows it.
#include "support/testing.h"

#include <regex>
#include <sstream>

namespace sprof::test {
namespace {

constexpr const char *kSource = R"(#include <stdlib.h>
volatile long sink;
__attribute__((noinline)) void often(long n) { for (int i = 0; i < 30; i++) sink += n; }
__attribute__((noinline)) void seldom(long n) { for (int i = 0; i < 30; i++) sink -= n; }
void (*volatile work[])(long) = {seldom, often, often, often, often, often, often, often};
int main(int argc, char **argv) {
  for (long n = atol(argv[1]); n != 0; n--)
    work[n % 8](n);
}
)";

std::string build(const TempDir &dir, const char *option) {
  run_ok({llvm_tool("clang"), "-O2", "-gline-tables-only", "-fdebug-info-for-profiling",
          "-fno-omit-frame-pointer", "-mno-omit-leaf-frame-pointer", "-Wl,--build-id", option,
          dir.write("app.c", kSource), "-o", dir / "app"});
  return dir / "app";
}

/// Text with `samples` at each instruction of `function`, for a binary with a fixed address.
std::string sample_evenly(const std::string &binary, const std::string &function, int samples) {
  std::istringstream listing(
      run_ok({llvm_tool("llvm-objdump"), "--disassemble-symbols=" + function, binary}));
  std::string text;
  std::smatch address;
  for (std::string line; std::getline(listing, line);)
    if (std::regex_search(line, address, std::regex("^ +([0-9a-f]+):")))
      for (int i = 0; i < samples; i++)
        text += address.str(1) + "\n";
  return text;
}

uint64_t number_after(const std::string &text, const std::string &pattern) {
  std::smatch match;
  CAPTURE(text, pattern);
  REQUIRE(std::regex_search(text, match, std::regex(pattern + R"((\d+))")));
  return std::stoull(match[1]);
}

} // namespace

TEST_CASE("sprof-gen reports what it used, and keeps the report out of the profile") {
  TempDir dir;
  std::string app = build(dir, "-no-pie");
  std::string text = sample_evenly(app, "often", 100) + "7f0000001000\n";

  Run to_file = run({"sprof-gen", "--binary", app, "-", "-o", dir / "app.prof", "--json"}, text);
  REQUIRE(to_file.status == 0);
  CHECK(number_after(to_file.out, R"("samples_in_binary": )") + 1 ==
        static_cast<uint64_t>(std::ranges::count(text, '\n')));
  CHECK(contains(to_file.out, R"("file": "[unknown]")"));
  CHECK(require_ok(Reader::open(dir / "app.prof")).format() == Format::ExtBinary);

  Run piped = run({"sprof-gen", "--binary", app, "-", "-o", "-", "--format", "text"}, text);
  CHECK(to_text(parse(piped.out)) == piped.out);
  CHECK(piped.out.starts_with("often:"));
  CHECK(contains(piped.err, "inferred from where samples fell"));
}

TEST_CASE("inferred counts are as large as their evidence, so that --heat can judge them") {
  TempDir dir;
  std::string app = build(dir, "-no-pie");
  auto heat = [&](int samples) {
    run_ok({"sprof-gen", "--binary", app, "-", "-o", dir / "app.prof"},
           sample_evenly(app, "often", samples));
    return run_ok({"sprof-dump", dir / "app.prof", "--heat", "--json"});
  };
  CHECK(contains(heat(1), R"("too_few_samples": true)"));
  CHECK(contains(heat(100), R"("too_few_samples": false)"));
}

TEST_CASE("one sample at a function's end shows that its start ran too") {
  TempDir dir;
  std::string app = build(dir, "-no-pie");
  std::string text = sample_evenly(app, "main", 1);
  std::string last_instruction = text.substr(text.rfind('\n', text.size() - 2) + 1);
  std::string profile =
      run_ok({"sprof-gen", "--binary", app, "-", "-o", "-", "--format", "text"}, last_instruction);
  CHECK(number_after(profile, "\n 0: ") > 0);
}

TEST_CASE("branch records and a timer's samples add up in one call") {
  TempDir dir;
  std::string app = build(dir, "-no-pie");
  std::string timer = dir.write("timer.txt", sample_evenly(app, "often", 10));
  std::string entry = sample_evenly(app, "seldom", 1);
  entry = "0x" + entry.substr(0, entry.find('\n'));
  std::string branches = dir.write("branches.txt", entry + "/0x1/P 0x1/" + entry + "/P\n");
  auto convert = [&](std::vector<std::string> command) {
    command.insert(command.begin(), {"sprof-gen", "--binary", app, "-o", "-", "--format", "text"});
    return run_ok(command);
  };
  CHECK(convert({timer, branches}) == convert({timer}) + convert({branches}));
}

TEST_CASE("without a build id, another build shows by samples within instructions") {
  TempDir dir;
  std::string app = build(dir, "-no-pie");
  std::string fitting = sample_evenly(app, "often", 1);
  std::ostringstream shifted;
  std::istringstream lines(fitting);
  for (uint64_t address = 0; lines >> std::hex >> address;)
    shifted << std::hex << address + 1 << '\n';
  auto convert = [&](const std::string &text) {
    return run({"sprof-gen", "--binary", app, "-", "-o", dir / "app.prof"}, text);
  };
  CHECK(convert(fitting).err.empty());
  CHECK(contains(convert(fitting + fitting + shifted.str()).err, "warning: "));
  Run refused = convert(shifted.str());
  CHECK(refused.status == 1);
  CHECK(contains(refused.err, "does not fit this code"));
}

TEST_CASE("sprof-gen tells bad usage from failure, and spares its inputs") {
  TempDir dir;
  std::string app = build(dir, "-pie");
  std::string text = dir.write("perf.txt", "1000\n");
  CHECK(run({"sprof-gen", text, "-o", dir / "out"}).status == 2);
  CHECK(run({"sprof-gen", "--binary", app, "-o", dir / "out"}).status == 2);
  CHECK(run({"sprof-gen", "--binary", app, text}).status == 2);
  CHECK(run({"sprof-gen", "--binary", app, text, "-o", app}).status == 2);
  CHECK(run({"sprof-gen", "--binary", app, text, "-o", dir / "out"}).status == 1);
  CHECK_FALSE(std::filesystem::exists(dir / "out"));
}

TEST_CASE("a recording that is given twice is refused, under any name") {
  TempDir dir;
  std::string app = build(dir, "-no-pie");
  std::string timer = dir.write("timer.txt", sample_evenly(app, "often", 10));
  std::filesystem::create_symlink(timer, dir / "link.txt");
  std::string again = dir / GENERATE("timer.txt", "link.txt");
  Run twice = run({"sprof-gen", "--binary", app, timer, again, "-o", dir / "out"});
  CHECK(twice.status == 2);
  CHECK(contains(twice.err, again + ": this recording is given twice"));
  CHECK_FALSE(std::filesystem::exists(dir / "out"));
}

TEST_CASE("perf's own recordings give indirect targets, in every form") {
  if (!can_record())
    return;
  TempDir dir;
  std::string app = build(dir, "-pie");
  std::string record = GENERATE(as<std::string>(), //
                                "record -o perf.data && cat perf.data",
                                "record -o perf.data && perf script --show-mmap-events",
                                "record -z -o -", //
                                "record --buildid-mmap -o -");
  CAPTURE(record);
  // Two processes run at once, at different addresses.
  std::string script = R"(set -eo pipefail; cd "$0"
record() { perf record -q -N -g -F 10000 -e cpu-clock:u "$@" sh -c './app 9999999 & ./app 9999999; wait'; }
)" + record;
  std::string recording = run_ok({"bash", "-c", script, dir.path()});
  Run made = run({"sprof-gen", "--binary", app, "-", "-o", "-", "--format", "text"}, recording);
  CAPTURE(made.err);
  CHECK_FALSE(contains(made.err, "warning"));
  CHECK(number_after(made.err, R"(binary \()") >= 80);
  CHECK(number_after(made.out, " often:") > 2 * number_after(made.out, " seldom:"));
}

TEST_CASE("a recording of another build is refused") {
  if (!can_record())
    return;
  TempDir dir;
  std::string data = dir / "perf.data";
  run_ok({"perf", "record", "-N", "-e", "cpu-clock:u", "-o", data, build(dir, "-pie"), "9999999"});
  Run refused = run({"sprof-gen", "--binary", build(dir, "-O1"), data, "-o", dir / "app.prof"});
  CHECK(refused.status == 1);
  CHECK(contains(refused.err, "the build id does not match"));
  CHECK(contains(run({"sprof-dump", data}).err, "sprof-gen"));
}

} // namespace sprof::test
