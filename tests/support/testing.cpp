#include "support/testing.h"

#include <algorithm>
#include <cstdlib>
#include <fcntl.h>
#include <fstream>
#include <iostream>
#include <iterator>
#include <spawn.h>
#include <sstream>
#include <sys/wait.h>
#include <unistd.h>

namespace sprof::test {

namespace fs = std::filesystem;

Profile parse(std::string_view text) {
  return require_ok(Profile::copy_of(require_ok(Reader::borrow(bytes_of(text)))));
}

std::string to_text(const Source &source) { return to_bytes(source, {.format = Format::Text}); }

std::string to_bytes(const Source &source, const WriteOptions &options) {
  std::vector<std::byte> bytes = require_ok(encode(source, options));
  return {reinterpret_cast<const char *>(bytes.data()), bytes.size()};
}

std::string read_file(const fs::path &path) {
  std::ifstream file(path, std::ios::binary);
  if (!file)
    FAIL("cannot read " << path);
  std::ostringstream contents;
  contents << file.rdbuf();
  return contents.str();
}

fs::path source_path(std::string_view relative) { return fs::path(SPROF_SOURCE_DIR) / relative; }

fs::path build_path(std::string_view relative) { return fs::path(SPROF_BINARY_DIR) / relative; }

std::string llvm_version() { return SPROF_LLVM_VERSION; }

std::string llvm_tool(std::string_view name) { return std::string(name) + "-" + llvm_version(); }

void report_skip(std::string_view reason) {
  std::cout << "SKIPPED: " << Catch::getResultCapture().getCurrentTestName() << ": " << reason
            << '\n';
}

std::vector<fs::path> corpus_files(std::string_view folder) {
  const char *root = std::getenv("SPROF_CORPUS");
  if (root == nullptr || *root == '\0' || !fs::is_directory(fs::path(root) / folder)) {
    report_skip("SPROF_CORPUS does not name the public corpus");
    return {};
  }
  std::vector<fs::path> files;
  for (const fs::directory_entry &entry : fs::recursive_directory_iterator(fs::path(root) / folder))
    if (entry.is_regular_file())
      files.push_back(entry.path());
  std::ranges::sort(files);
  return files;
}

bool can_record() {
  TempDir dir;
  bool can =
      fs::exists(build_path("bin/sprof-gen")) &&
      run({"env", "perf", "record", "-N", "-e", "cpu-clock:u", "-o", dir / "perf.data", "true"})
              .status == 0;
  if (!can)
    report_skip("needs sprof-gen, perf, and a system that lets perf record");
  return can;
}

TempDir::TempDir() {
  std::string pattern = fs::temp_directory_path() / "sprof-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr)
    FAIL("cannot make a temporary folder");
  path_ = pattern;
}

TempDir::~TempDir() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string TempDir::write(std::string_view name, std::string_view contents) const {
  fs::create_directories((path_ / name).parent_path());
  std::ofstream(path_ / name, std::ios::binary) << contents;
  return *this / name;
}

Run run(std::vector<std::string> command, std::string_view input) {
  if (command[0].starts_with("sprof-")) {
    command[0] = build_path("bin") / command[0];
    std::istringstream emulator(SPROF_EMULATOR);
    command.insert(command.begin(), std::istream_iterator<std::string>(emulator), {});
  }
  std::vector<char *> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string &word : command)
    arguments.push_back(word.data());
  arguments.push_back(nullptr);

  TempDir streams;
  std::string in = streams.write("in", input);
  std::string out = streams.write("out", "");
  std::string err = streams.write("err", "");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, in.c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err.c_str(), O_WRONLY, 0);
  pid_t child = 0;
  int failure = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0)
    FAIL("cannot run " << command[0]);

  int status = 0;
  waitpid(child, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(out),
          read_file(err)};
}

std::string run_ok(const std::vector<std::string> &command, std::string_view input) {
  Run result = run(command, input);
  CAPTURE(command, result.err);
  REQUIRE(result.status == 0);
  return std::move(result.out);
}

} // namespace sprof::test
