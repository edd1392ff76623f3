#include "ir/compiler_identity.h"

#include "ir/process.h"

#include <llvm/ADT/STLExtras.h>

namespace sprof::ir {
namespace {

using Family = CompilerIdentity::Family;

/// 0 if the macro is not defined.
unsigned value_of(llvm::StringRef macros, const std::string &name) {
  unsigned value = 0;
  llvm::StringRef rest = macros.split("#define " + name + " ").second;
  return rest.consumeInteger(/*Radix=*/0, value) ? 0 : value;
}

} // namespace

Result<CompilerIdentity> identify_compiler(const std::vector<std::string> &compiler,
                                           const std::filesystem::path &directory) {
  auto list_macros = [&](std::initializer_list<const char *> flags) {
    std::vector<std::string> command = compiler;
    llvm::append_range(command, flags);
    return run_command(std::move(command), directory);
  };
  SPROF_TRY(CommandResult listed, list_macros({"-E", "-dM", "-x", "c", "/dev/null"}));
  bool takes_msvc_flags = listed.failure.has_value();
  if (takes_msvc_flags) {
    SPROF_TRY(CommandResult by_cl, list_macros({"-E", "-Xclang", "-dM", "-TC", "--", "/dev/null"}));
    if (by_cl.failure)
      return CompilerIdentity{.failure = listed.failure};
    listed = std::move(by_cl);
  }
  llvm::StringRef macros = listed.output->getBuffer();
  if (unsigned release = value_of(macros, "__clang_major__"))
    return CompilerIdentity{takes_msvc_flags ? Family::ClangCl : Family::Clang, release};
  if (value_of(macros, "__GNUC__") != 0)
    return CompilerIdentity{Family::Gcc};
  return CompilerIdentity{
      .failure = Error{ErrorCode::Unsupported, compiler.back() + " is neither clang nor GCC"}};
}

} // namespace sprof::ir
