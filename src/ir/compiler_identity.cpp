#include "ir/compiler_identity.h"

#include "ir/process.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/xxhash.h>

namespace sprof::ir {
namespace {

using Family = CompilerIdentity::Family;

/// 0 if the macro is not defined.
unsigned value_of(const CommandResult &listed, const std::string &name) {
  llvm::StringRef macros = listed.output ? listed.output->getBuffer() : "";
  unsigned value = 0;
  llvm::StringRef rest = macros.split("#define " + name + " ").second;
  return rest.consumeInteger(/*Radix=*/0, value) ? 0 : value;
}

// The macros tell versions and targets apart, also behind a wrapper.
std::string stamp_of_compiler(const std::vector<std::string> &compiler,
                              const std::filesystem::path &directory, const CommandResult &macros) {
  std::string stamp = std::to_string(llvm::xxh3_64bits(macros.output->getBuffer()));
  for (const std::string &word : compiler)
    if (auto program = llvm::sys::findProgramByName(word))
      stamp += stamp_of(directory / *program);
  return stamp;
}

} // namespace

std::string stamp_of(const std::filesystem::path &file) {
  std::error_code missing;
  auto size = std::filesystem::file_size(file, missing);
  auto time = std::filesystem::last_write_time(file, missing).time_since_epoch().count();
  return missing ? "" : " " + std::to_string(size) + " " + std::to_string(time);
}

Result<CompilerIdentity> identify_compiler(const std::vector<std::string> &compiler,
                                           const std::filesystem::path &directory) {
  auto list_macros = [&](std::initializer_list<const char *> flags) {
    std::vector<std::string> command = compiler;
    llvm::append_range(command, flags);
    return run_command(std::move(command), directory);
  };
  SPROF_TRY(CommandResult listed, list_macros({"-E", "-dM", "-x", "c", "/dev/null"}));
  if (unsigned release = value_of(listed, "__clang_major__"))
    return CompilerIdentity{Family::Clang, release, stamp_of_compiler(compiler, directory, listed)};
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
