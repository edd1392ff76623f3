// A small program that real compilers build, and recordings of it.
#pragma once

#include "binary/binary.h"
#include "sprof/generate.h"
#include "support/testing.h"
#include "support/words.h"

#include <string>
#include <vector>

namespace sprof::test {

/// Commands that compile and link.
Words clang_with_lines();
Words clang_with_probes();
Words gcc_with_lines();
/// Flags for clang. The result does not run, so it needs no libraries.
Words for_aarch64();

/// Two C++ files that use no library. `interpret` has a switch of ten cases, `thread` a computed
/// goto with four labels, and each file a private function `mix`. The argument is a number of
/// rounds.
class Sample {
public:
  /// `edit` replaces the first occurrence of its first word in the source by the second.
  explicit Sample(const Words &command, const Words &edit = {});

  const TempDir &dir() const { return dir_; }
  std::string program() const { return dir_ / "program"; }

  /// Writes the branch records of a seeded walk through the program's blocks, and returns the file.
  /// That needs no hardware, and works for any processor.
  std::string walk(unsigned seed = 1, unsigned samples = 300) const;
  /// The profile from walk().
  Profile profile(const GenerateOptions &options = {}) const;

private:
  TempDir dir_;
};

/// The first function of this name.
const binary::Function &function_named(binary::Binary &binary, std::string_view name);

/// Runs `command` and writes its real branch records to `output`. Where that cannot be done,
/// reports a skip and returns false.
bool record_branches(const Words &command, const std::string &output);

/// Whether `program` is installed. Reports a skip if not.
bool is_installed(const std::string &program);

} // namespace sprof::test
