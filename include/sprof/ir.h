// Describes the new program from LLVM IR, for the matcher and for slices. This is the optional
// library sprof::ir, which needs the LLVM release that it was built with.
#pragma once

#include "sprof/files.h"
#include "sprof/program.h"
#include "sprof/result.h"
#include "sprof/source.h"

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace llvm {
class Module;
} // namespace llvm

namespace sprof::ir {

/// Describes `module` as it stands, which should be as the sample-profile loader meets it. Code
/// that has been inlined is described under its own function's name. Declarations, aliases and
/// functions without line tables count as living elsewhere.
Program describe_module(const llvm::Module &module);

/// The contents of a file, which the caller keeps alive, and the name that errors give it.
struct FileContents {
  std::string name;
  std::string_view bytes;
};

/// As describe_machine_code(), of sprof::gen. It may be called from any thread.
using MachineCodeDescriber =
    std::function<Result<Program>(std::string_view bytes, const std::string &name)>;

struct Inputs {
  /// IR as text or bitcode, `-flto` objects, archives of them, and folders to search for all these.
  std::vector<std::filesystem::path> paths = {};
  /// Files that have been read already.
  std::vector<FileContents> contents = {};
  /// Each is a compile_commands.json or its folder. Its commands are run with their own compiler,
  /// without a shell, and write only into a temporary folder.
  std::vector<std::filesystem::path> builds = {};
  /// Called on the caller's thread, once for each of `total` files and commands, after it is
  /// finished.
  std::function<void(size_t total)> on_progress = {};
  /// With this, linked programs and objects without IR are described too, and so are the sources of
  /// a build whose compiler gives no IR that can be read.
  MachineCodeDescriber describe_machine_code = {};
  /// Of a build with several, such as "Release". By default it is an optimised one.
  std::string configuration = {};
  /// A folder in which to remember what each command of a build gave, if it is not empty.
  std::filesystem::path cache = {};
  /// How `paths` are read. Mapping them saves memory, most of all for a large linked program.
  FileOptions file = {.copy = true};
};

struct ReadProgram {
  Program program;
  /// How many modules were described.
  uint64_t modules = 0;
  /// Sources that did not compile. With any, the program counts as incomplete.
  std::vector<Error> failures;
  /// Sentences about inputs that serve less well than they could.
  std::vector<std::string> warnings;
};

/// Describes all of `inputs` for a profile with these traits. Front-end IR first gets the
/// discriminators or probes that clang would give it. IR that cannot serve that kind of profile is
/// an error that names the compiler flag to change, and so is finding no IR at all.
///
/// LLVM's bitcode reader can crash on a damaged file. That is an error too, if the program has
/// called llvm::CrashRecoveryContext::Enable().
Result<ReadProgram> read_program(const Inputs &inputs, const Traits &profile, unsigned threads = 1);

/// Receives one translation unit: a file of code, or the source of some of a build's commands.
using UnitVisitor =
    std::function<Result<void>(const std::filesystem::path &file, const ReadProgram &unit)>;

/// As read_program(), but describes each unit apart, as a part of a program, and keeps none.
/// `visit` is called on up to `threads` threads at once, also for a unit that cannot be read, which
/// has the error among its failures. Returns the warnings about the builds as a whole.
Result<std::vector<std::string>> for_each_unit(const Inputs &inputs, const Traits &profile,
                                               unsigned threads, const UnitVisitor &visit);

} // namespace sprof::ir
