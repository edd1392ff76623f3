// What all test suites share.
#pragma once

#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_all.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include "sprof/profile.h"
#include "sprof/reader.h"
#include "sprof/writer.h"

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace sprof::test {

/// Fails the test, showing the error, unless `result` is a success.
inline void require_ok(const Result<void> &result) {
  if (!result.ok())
    FAIL(result.error().message());
}

template <class T>
  requires(!std::is_void_v<T>)
T require_ok(Result<T> result) {
  if (!result.ok())
    FAIL(result.error().message());
  return *std::move(result);
}

template <class T> T require_some(std::optional<T> value) {
  if (!value)
    throw std::logic_error("expected a value");
  return *std::move(value);
}

template <class T> Error require_error(const Result<T> &result) {
  REQUIRE_FALSE(result.ok());
  return result.error();
}

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

inline std::span<const std::byte> bytes_of(std::string_view text) {
  return std::as_bytes(std::span(text));
}

/// A profile from its text form.
Profile parse(std::string_view text);
/// The text form, which is the same for equal profiles.
std::string to_text(const Source &source);
/// The bytes of a file that holds `source`.
std::string to_bytes(const Source &source, const WriteOptions &options = {});

std::string read_file(const std::filesystem::path &path);

/// A path in the source tree, such as "tests/data/x.prof".
std::filesystem::path source_path(std::string_view relative);
/// A path in the build tree, such as "bin/sprof-dump".
std::filesystem::path build_path(std::string_view relative);

/// The LLVM release that the tests compare with: the number in the file llvm-version.
std::string llvm_version();
/// The command for a program of that release, such as "clang" or "llvm-profdata".
std::string llvm_tool(std::string_view name);

/// Prints that the running test is skipped, and why. The caller then returns.
void report_skip(std::string_view reason);
/// The files below a folder of the public corpus, which $SPROF_CORPUS locates, in order. Reports a
/// skip and returns none if it is absent.
std::vector<std::filesystem::path> corpus_files(std::string_view folder = {});

/// Whether sprof-gen is built, and perf may record here. Reports a skip if not.
bool can_record();

/// A folder that is deleted with this object.
class TempDir {
public:
  TempDir();
  TempDir(const TempDir &) = delete;
  TempDir &operator=(const TempDir &) = delete;
  ~TempDir();

  const std::filesystem::path &path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ / name; }
  /// Makes a file here and returns its path.
  std::string write(std::string_view name, std::string_view contents) const;

private:
  std::filesystem::path path_;
};

struct Run {
  int status = 0; ///< The exit status, or 128 plus the signal.
  std::string out;
  std::string err;
};

/// Runs a program with no shell. A name that starts with "sprof-" is taken from the build tree.
Run run(std::vector<std::string> command, std::string_view input = {});
/// The standard output of a command that must succeed.
std::string run_ok(const std::vector<std::string> &command, std::string_view input = {});

} // namespace sprof::test
