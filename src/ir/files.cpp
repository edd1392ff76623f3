// LLVM's usual ways to read a module end by upgrading its debug information, a step that prints and
// aborts if the module is broken. Both parsers here stop short of it, and then verify.
#include "ir/files.h"

#include "sprof/ir.h"

#include <llvm/AsmParser/LLParser.h>
#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Object/Archive.h>
#include <llvm/Object/IRObjectFile.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/SourceMgr.h>

#include <algorithm>
#include <array>

namespace sprof::ir {
namespace {

namespace fs = std::filesystem;
using llvm::file_magic;
using llvm::MemoryBufferRef;
using llvm::StringRef;

constexpr std::array kExtensions = {".ll", ".bc", ".o", ".obj", ".a", ".lib", ".rlib"};
constexpr std::array kTextOpenings = {";",       "source_filename =", "target ",
                                      "define ", "declare ",          "attributes #"};
constexpr StringRef kByteOrderMark = "\xEF\xBB\xBF";

Error error_in(MemoryBufferRef file, llvm::Error error) {
  return {ErrorCode::Malformed, llvm::toString(std::move(error)), file.getBufferIdentifier().str()};
}

template <class T> Result<T> checked(MemoryBufferRef file, llvm::Expected<T> value) {
  if (!value)
    return error_in(file, value.takeError());
  return std::move(*value);
}

bool is_object(file_magic magic) {
  return magic == file_magic::elf_relocatable || magic == file_magic::macho_object ||
         magic == file_magic::wasm_object;
}

Result<void> verify_and_visit(llvm::Module &module, const ModuleVisitor &visit) {
  std::string faults;
  llvm::raw_string_ostream stream(faults);
  if (llvm::verifyModule(module, &stream))
    return Error{ErrorCode::Malformed, "invalid IR: " + StringRef(faults).split('\n').first.str(),
                 module.getModuleIdentifier()};
  return visit.module(module);
}

Result<void> visit_text(MemoryBufferRef file, const ModuleVisitor &visit) {
  StringRef name = file.getBufferIdentifier();
  StringRef contents = file.getBuffer();
  if (llvm::hasUTF16ByteOrderMark({contents.data(), contents.size()}))
    return Error{ErrorCode::Malformed, "the file is UTF-16; save IR as UTF-8", name.str()};
  contents.consume_front(kByteOrderMark);

  llvm::LLVMContext context;
  llvm::Module module(name, context);
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(contents, name), {});
  llvm::SMDiagnostic fault;
  if (llvm::LLParser(sources.getMemoryBuffer(1)->getBuffer(), sources, fault, &module, nullptr,
                     context)
          .Run(/*UpgradeDebugInfo=*/false))
    return Error{.code = ErrorCode::Malformed,
                 .what = "not valid LLVM IR: " + fault.getMessage().str(),
                 .file = name.str(),
                 .line = static_cast<uint64_t>(std::max(fault.getLineNo(), 0)),
                 .column = static_cast<uint64_t>(fault.getColumnNo()) + 1};
  return verify_and_visit(module, visit);
}

Result<void> visit_bitcode(MemoryBufferRef file, const ModuleVisitor &visit) {
  SPROF_TRY(auto parts, checked(file, llvm::getBitcodeModuleList(file)));
  // With a split LTO unit, the modules after the first hold vtables and no function of their own.
  if (parts.empty())
    return {};
  llvm::LLVMContext context;
  SPROF_TRY(auto module, checked(file, parts.front().getLazyModule(context, false, false)));
  for (llvm::Function &function : *module)
    if (llvm::Error error = function.materialize())
      return error_in(file, std::move(error));
  return verify_and_visit(*module, visit);
}

Result<void> visit_object(MemoryBufferRef file, const ModuleVisitor &visit) {
  SPROF_TRY(auto object, checked(file, llvm::object::ObjectFile::createObjectFile(file)));
  if (auto embedded =
          llvm::expectedToOptional(llvm::object::IRObjectFile::findBitcodeInObject(*object)))
    return visit_bitcode({embedded->getBuffer(), file.getBufferIdentifier()}, visit);

  for (const llvm::object::SymbolRef &symbol : object->symbols()) {
    SPROF_TRY(auto type, checked(file, symbol.getType()));
    SPROF_TRY(StringRef name, checked(file, symbol.getName()));
    if (type == llvm::object::SymbolRef::ST_Function)
      visit.native_function(name);
  }
  return {};
}

Result<void> visit_member(MemoryBufferRef archive, const llvm::object::Archive::Child &child,
                          const ModuleVisitor &visit) {
  SPROF_TRY(MemoryBufferRef member, checked(archive, child.getMemoryBufferRef()));
  std::string name =
      (archive.getBufferIdentifier() + "(" + member.getBufferIdentifier() + ")").str();
  file_magic magic = llvm::identify_magic(member.getBuffer());
  if (magic == file_magic::bitcode)
    return visit_bitcode({member.getBuffer(), name}, visit);
  return is_object(magic) ? visit_object({member.getBuffer(), name}, visit) : Result<void>();
}

Result<void> visit_archive(MemoryBufferRef file, const ModuleVisitor &visit) {
  SPROF_TRY(auto archive, checked(file, llvm::object::Archive::create(file)));
  llvm::Error error = llvm::Error::success();
  std::vector<llvm::object::Archive::Child> children;
  for (const auto &child : archive->children(error))
    children.push_back(child);
  if (error)
    return error_in(file, std::move(error));
  for (const auto &child : children)
    SPROF_CHECK(visit_member(file, child, visit));
  return {};
}

} // namespace

bool is_program_file(std::string_view contents) {
  file_magic magic = llvm::identify_magic(contents);
  if (magic == file_magic::bitcode || magic == file_magic::archive || is_object(magic) ||
      contents.starts_with("\177ELF"))
    return true;
  StringRef text = contents;
  text.consume_front(kByteOrderMark);
  return llvm::any_of(kTextOpenings, [text = text.ltrim()](StringRef opening) {
    return text.starts_with(opening);
  });
}

Result<std::vector<fs::path>> files_named_by(const fs::path &path) {
  if (std::error_code unknown; !fs::is_directory(path, unknown))
    return std::vector{path};
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(path, error), end; !error && entry != end;
       entry.increment(error))
    if (llvm::is_contained(kExtensions, entry->path().extension()) && !entry->is_directory(error))
      files.push_back(entry->path());
  if (error)
    return Error{ErrorCode::Io, error.message(), path};
  std::ranges::sort(files);
  return files;
}

Result<void> visit_modules(MemoryBufferRef file, const ModuleVisitor &visit) {
  file_magic magic = llvm::identify_magic(file.getBuffer());
  if (magic == file_magic::bitcode)
    return visit_bitcode(file, visit);
  if (magic == file_magic::archive)
    return visit_archive(file, visit);
  if (is_object(magic))
    return visit_object(file, visit);
  if (file.getBuffer().starts_with("\177ELF"))
    return Error{ErrorCode::Unsupported,
                 "a linked program holds no IR; give its -flto objects or its build folder",
                 file.getBufferIdentifier().str()};
  return visit_text(file, visit);
}

} // namespace sprof::ir
