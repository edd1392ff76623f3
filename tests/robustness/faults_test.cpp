// The library when the system fails under it.
#include "child.h"
#include "sprof/files.h"
#include "sprof/sprof.h"
#include "support/testing.h"

#include <csignal>
#include <fcntl.h>
#include <sys/stat.h>

using namespace sprof;
using namespace sprof::test;
namespace fs = std::filesystem;

namespace {

/// The allocation that fails, counting from 1; 0 for none.
thread_local long allocations_until_failure = 0;

constexpr std::string_view kOld = "old:1:1\n";
constexpr std::string_view kNew = "main:300:1\n 1: 100 parse:90\n 2: next:200\n  1: 200\n";

struct Output {
  TempDir dir;
  std::string path = dir.write("out.prof", kOld);
  Profile profile = parse(kNew);

  void check_untouched() const {
    CHECK(read_file(path) == kOld);
    CHECK(std::distance(fs::directory_iterator(dir.path()), {}) == 1);
  }

  int io_error_status(const std::string &target) const {
    Result<WriteReport> report = write_profile(profile, target);
    return !report && report.error().code == ErrorCode::Io ? 0 : 1;
  }
};

} // namespace

// The sanitizers have allocators of their own.
#if !SPROF_INSTRUMENTED
[[gnu::noinline]] void *operator new(size_t size) {
  bool fails = allocations_until_failure != 0 && --allocations_until_failure == 0;
  if (void *memory = fails ? nullptr : std::malloc(size))
    return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void *memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void *memory, size_t) noexcept { std::free(memory); }
#endif

TEST_CASE_METHOD(Output, "running out of space leaves the old output") {
  CHECK(in_capped_child([&] {
          signal(SIGXFSZ, SIG_IGN);
          cap(RLIMIT_FSIZE, 100);
          return io_error_status(path);
        }) == 0);
  check_untouched();
  CHECK(io_error_status("/dev/full") == 0);
}

TEST_CASE_METHOD(Output, "a kill in mid-write leaves the old output and no litter") {
  CHECK(in_capped_child([&] {
          Result<OutputFile> file = OutputFile::create(path);
          return file && file->write(kNew) ? raise(SIGKILL) : 1;
        }) == 128 + SIGKILL);
  check_untouched();
}

TEST_CASE_METHOD(Output, "a closed pipe is an error") {
  CHECK(in_capped_child([&] {
          signal(SIGPIPE, SIG_IGN);
          int ends[2];
          if (pipe(ends) != 0 || close(ends[0]) != 0 || dup2(ends[1], STDOUT_FILENO) < 0)
            return 2;
          return io_error_status("-");
        }) == 0);
}

TEST_CASE_METHOD(Output, "an unwritable or missing folder is an error") {
  fs::permissions(dir.path(), fs::perms(0555));
  CHECK(in_capped_child([&] {
          constexpr uid_t kNobody = 65534; // Permissions do not bind root.
          return geteuid() == 0 && setuid(kNobody) != 0 ? 2 : io_error_status(path);
        }) == 0);
  fs::permissions(dir.path(), fs::perms(0700));
  CHECK(io_error_status(dir / "missing/out.prof") == 0);
  check_untouched();
}

TEST_CASE_METHOD(Output, "whichever allocation fails, the C API says so and the old output stays") {
  if (SPROF_INSTRUMENTED)
    return report_skip("cannot replace the allocator under instrumentation");
  std::string input =
      GENERATE_REF(std::string(kNew), to_bytes(profile, {.compression = Compression::Zlib}));
  for (long failing = 1;; failing++) {
    CAPTURE(failing);
    sprof_reader *reader = nullptr;
    allocations_until_failure = failing;
    sprof_error *error = sprof_reader_borrow(input.data(), input.size(), nullptr, &reader);
    if (error == nullptr)
      error = sprof_reader_write(reader, path.c_str(), nullptr);
    sprof_reader_free(reader);
    bool reached = std::exchange(allocations_until_failure, 0) == 0;
    if (error == nullptr) {
      CHECK(to_text(require_ok(Reader::open(path))) == kNew);
      dir.write("out.prof", kOld);
    } else {
      REQUIRE(sprof_error_code(error) == SPROF_ERROR_OUT_OF_MEMORY);
      sprof_error_free(error);
    }
    check_untouched();
    if (!reached)
      break;
  }
}

TEST_CASE_METHOD(Output, "a reader keeps working when its file is replaced or deleted") {
  require_ok(write_profile(profile, path));
  Reader replaced = require_ok(Reader::open(path));
  require_ok(write_profile(parse(kOld), path));
  Reader deleted = require_ok(Reader::open(path));
  fs::remove(path);
  CHECK(to_text(replaced) == kNew);
  CHECK(to_text(deleted) == kOld);
}

TEST_CASE_METHOD(Output, "output follows a symlink, keeps permissions and can go to a FIFO") {
  fs::permissions(path, fs::perms(0640));
  fs::create_symlink("out.prof", dir / "link");
  require_ok(write_profile(profile, dir / "link", {.format = Format::Text}));
  CHECK(fs::is_symlink(dir / "link"));
  CHECK(read_file(path) == kNew);
  CHECK(fs::status(path).permissions() == fs::perms(0640));

  std::string fifo = dir / "fifo";
  REQUIRE(mkfifo(fifo.c_str(), 0600) == 0);
  int reading = open(fifo.c_str(), O_RDONLY | O_NONBLOCK);
  require_ok(write_profile(profile, fifo, {.format = Format::Text}));
  std::string received(kNew.size(), '\0');
  CHECK(read(reading, received.data(), received.size()) == std::ssize(kNew));
  close(reading);
  CHECK(received == kNew);
  CHECK(fs::is_fifo(fifo));
}

TEST_CASE_METHOD(Output, "/dev/stdout appends to a redirected file instead of replacing it") {
  CHECK(in_capped_child([&] {
          dup2(open(path.c_str(), O_WRONLY | O_APPEND), STDOUT_FILENO);
          return write_profile(profile, "/dev/stdout", {.format = Format::Text}) ? 0 : 1;
        }) == 0);
  CHECK(read_file(path) == std::string(kOld) + std::string(kNew));
}

TEST_CASE_METHOD(Output, "/dev/fd/N is written to, not replaced") {
  int file = open(path.c_str(), O_WRONLY | O_APPEND);
  require_ok(write_profile(profile, "/dev/fd/" + std::to_string(file),
                           {.format = Format::Text, .sync = true}));
  close(file);
  CHECK(read_file(path) == std::string(kOld) + std::string(kNew));
}
