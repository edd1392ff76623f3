#include "ir/compiler_identity.h"

#include "ir/process.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/xxhash.h>

namespace sprof::ir {
namespace {

namespace fs = std::filesystem;
using Family = CompilerIdentity::Family;

/// 0 if the macro is not defined.
unsigned value_of(const CommandResult &listed, const std::string &name) {
  llvm::StringRef macros = listed.output ? listed.output->getBuffer() : "";
  unsigned value = 0;
  llvm::StringRef rest = macros.split("#define " + name + " ").second;
  return rest.consumeInteger(/*Radix=*/0, value) ? 0 : value;
}

// The macros tell versions and targets apart, also behind a wrapper.
std::string stamp_of_compiler(const std::vector<std::string> &compiler, const fs::path &directory,
                              const CommandResult &macros) {
  std::string stamp = std::to_string(llvm::xxh3_64bits(macros.output->getBuffer()));
  for (const std::string &word : compiler)
    if (auto program = llvm::sys::findProgramByName(word))
      stamp += stamp_of(directory / *program);
  return stamp;
}

/// The file that a command of one word runs, with its links resolved. Otherwise it is empty.
fs::path program_of(const std::vector<std::string> &compiler, const fs::path &directory) {
  auto found = llvm::sys::findProgramByName(compiler[0]);
  std::error_code missing;
  return found && compiler.size() == 1 ? fs::canonical(directory / *found, missing) : fs::path();
}

/// Clang takes its target and mode from the name that it is called by, and looks for configuration
/// files in its own folder.
std::string key_of(const std::string &name, const fs::path &program) {
  return name + '\0' + program.native() + stamp_of(program) + stamp_of(program.parent_path());
}

/// Whether `program` is clang itself, so that its answer changes only with key_of(). A wrapper may
/// start another compiler next time. `messages` are those of `-v`.
bool is_plain_clang(const fs::path &program, llvm::StringRef messages) {
  return messages.contains("\n \"" + program.native() + "\" -cc1 ") &&
         !messages.contains_insensitive("configuration file");
}

/// From an entry of the cache, which is the release in decimal, a space and the stamp.
std::optional<CompilerIdentity> remembered_clang(llvm::StringRef entry) {
  auto [number, stamp] = entry.split(' ');
  unsigned release = 0;
  if (!llvm::to_integer(number, release))
    return std::nullopt;
  return CompilerIdentity{Family::Clang, release, stamp.str()};
}

} // namespace

Result<CompilerIdentity> identify_compiler(const std::vector<std::string> &compiler,
                                           const fs::path &directory, const CacheFolder &cache) {
  // Starting clang takes about as long as compiling a small source does.
  fs::path program = program_of(compiler, directory);
  std::string key = key_of(compiler[0], program);
  if (std::optional<CompilerIdentity> known = remembered_clang(cache.read(key).value_or("")))
    return *known;

  auto list_macros = [&](std::initializer_list<const char *> flags) {
    std::vector<std::string> command = compiler;
    llvm::append_range(command, flags);
    return run_command(std::move(command), directory);
  };
  SPROF_TRY(CommandResult listed, list_macros({"-v", "-E", "-dM", "-x", "c", "/dev/null"}));
  if (unsigned release = value_of(listed, "__clang_major__")) {
    std::string stamp = stamp_of_compiler(compiler, directory, listed);
    if (is_plain_clang(program, listed.messages))
      cache.write(key, std::to_string(release) + ' ' + stamp);
    return CompilerIdentity{Family::Clang, release, stamp};
  }
  if (value_of(listed, "__GNUC__") != 0)
    return CompilerIdentity{Family::Gcc, 0, stamp_of_compiler(compiler, directory, listed)};
  SPROF_TRY(CommandResult by_cl, list_macros({"-E", "-Xclang", "-dM", "-TC", "--", "/dev/null"}));
  if (unsigned release = value_of(by_cl, "__clang_major__"))
    return CompilerIdentity{Family::ClangCl, release,
                            stamp_of_compiler(compiler, directory, by_cl)};
  if (listed.failure)
    return CompilerIdentity{.failure = listed.failure};
  return CompilerIdentity{
      .failure = Error{ErrorCode::Unsupported, compiler.back() + " is neither clang nor GCC"}};
}

} // namespace sprof::ir
