#include "ir/file_kinds.h"

#include "support/io/folder.h"
#include "support/io/text_input.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/BinaryFormat/Magic.h>

#include <array>

namespace sprof::ir {
namespace {

namespace fs = std::filesystem;

constexpr std::array kExtensions = {".ll", ".bc", ".o", ".obj", ".a", ".lib", ".rlib"};
// Textual IR has no magic number, but it starts with one of these.
constexpr std::array kTextOpenings = {";",       "source_filename =", "target ",
                                      "define ", "declare ",          "attributes #"};
constexpr std::string_view kElfMagic = "\177ELF";

// CMake leaves the programs with which it tried out the compiler.
bool is_cmakes_own(const fs::path &file) {
  return llvm::any_of(file, [](const fs::path &part) {
    return part.native().starts_with("_CMakeLTOTest") || part.native().starts_with("CompilerIdC");
  });
}

} // namespace

FileKind kind_of_file(std::string_view contents) {
  switch (llvm::identify_magic(contents)) {
  case llvm::file_magic::bitcode:
    return FileKind::Bitcode;
  case llvm::file_magic::archive:
    return FileKind::Archive;
  case llvm::file_magic::elf_relocatable:
  case llvm::file_magic::macho_object:
  case llvm::file_magic::wasm_object:
    return FileKind::Object;
  default:
    return contents.starts_with(kElfMagic) ? FileKind::LinkedProgram : FileKind::Other;
  }
}

bool is_program_file(std::string_view contents) {
  if (kind_of_file(contents) != FileKind::Other)
    return true;
  llvm::StringRef text = llvm::StringRef(without_byte_order_mark(contents)).ltrim();
  return llvm::any_of(kTextOpenings,
                      [&](llvm::StringRef opening) { return text.starts_with(opening); });
}

Result<std::vector<fs::path>> files_named_by(const fs::path &path) {
  std::error_code unknown;
  if (!fs::is_directory(path, unknown))
    return std::vector{path};
  // Libtool keeps its objects in folders named ".libs".
  SPROF_TRY(std::vector<fs::path> files, files_below(path, HiddenFiles::Include));
  std::erase_if(files, [&](const fs::path &file) {
    return !llvm::is_contained(kExtensions, file.extension()) ||
           is_cmakes_own(file.lexically_relative(path)) || fs::is_directory(file, unknown);
  });
  return files;
}

} // namespace sprof::ir
