#include "binary/unusable.h"

#include "binary/build_flags.h"
#include "binary/debug_file.h"
#include "binary/producer.h"

namespace sprof::binary {
namespace {

namespace elf = llvm::ELF;

/// `.comment` names every compiler that had a part. GCC built the start-up files of most programs,
/// so it is believed only when there is no other.
Compiler::Family family_in_comment(const ElfFile &file) {
  std::string_view comment = file.contents(file.find_section(".comment"));
  if (Compiler::Family family = compiler_of(comment).family; family != Compiler::Family::Unknown)
    return family;
  return llvm::StringRef(comment).contains("GCC: ") ? Compiler::Family::Gcc
                                                    : Compiler::Family::Unknown;
}

} // namespace

Result<void> check_is_linked_code(const ElfFile &file) {
  if (file.type() != elf::ET_EXEC && file.type() != elf::ET_DYN)
    return file.error(ErrorCode::Unsupported,
                      "this is not a linked file: name the program or shared library that ran");
  if (file.find_section(".modinfo") || file.find_section("__ksymtab"))
    return file.error(ErrorCode::Unsupported,
                      "this is the Linux kernel: use llvm-profgen --kernel for it");
  bool lacks_code = llvm::any_of(file.sections(), [](const ElfFile::Section &section) {
    return (section.sh_flags & elf::SHF_EXECINSTR) != 0 && section.sh_type == elf::SHT_NOBITS;
  });
  if (lacks_code)
    return file.error(ErrorCode::InvalidArgument,
                      "this file has only debug information: name the program as the binary, and "
                      "this file with --debug-file");
  return {};
}

Error explain_missing_locations(const ElfFile &file, const SymbolTable &symbols) {
  std::string rebuild = "build it with " + debug_flags_for(family_in_comment(file));
  if (std::string_view link = debug_link(file); !link.empty())
    return file.error(ErrorCode::InvalidArgument,
                      "its debug information was moved to " + std::string(link) +
                          ", which is missing or of another build: put that file beside it, or "
                          "name it with --debug-file");
  if (symbols.functions().empty())
    return file.error(ErrorCode::InvalidArgument,
                      "it is stripped: name the file as it was before `strip`, or its debug "
                      "information with --debug-file; or " +
                          rebuild + ", and link it without -s");
  return file.error(ErrorCode::InvalidArgument,
                    "it has no line tables: " + rebuild + ", and record it again");
}

} // namespace sprof::binary
