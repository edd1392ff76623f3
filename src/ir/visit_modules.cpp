// LLVM's usual ways to read a module end by upgrading its debug information, a step that prints and
// aborts if the module is broken. Both parsers here stop short of it, and then verify.
#include "ir/visit_modules.h"

#include "ir/file_kinds.h"
#include "support/io/text_input.h"

#include <llvm/AsmParser/LLParser.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Object/Archive.h>
#include <llvm/Object/IRObjectFile.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/SourceMgr.h>

#include <algorithm>

namespace sprof::ir {
namespace {

using llvm::MemoryBufferRef;
using llvm::StringRef;

Error error_in(MemoryBufferRef file, llvm::Error error) {
  return {ErrorCode::Malformed, llvm::toString(std::move(error)), file.getBufferIdentifier().str()};
}

template <class T> Result<T> checked(MemoryBufferRef file, llvm::Expected<T> value) {
  if (!value)
    return error_in(file, value.takeError());
  return std::move(*value);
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
  contents = without_byte_order_mark(contents);

  llvm::LLVMContext context;
  llvm::Module module(name, context);
  llvm::SourceMgr sources;
  // The parser needs a terminating null, which the copy has.
  unsigned buffer =
      sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(contents, name), {});
  llvm::SMDiagnostic fault;
  llvm::LLParser parser(sources.getMemoryBuffer(buffer)->getBuffer(), sources, fault, &module,
                        /*Index=*/nullptr, context);
  if (parser.Run(/*UpgradeDebugInfo=*/false))
    return Error{.code = ErrorCode::Malformed,
                 .what = "not valid LLVM IR: " + fault.getMessage().str(),
                 .file = name.str(),
                 .line = static_cast<uint64_t>(std::max(fault.getLineNo(), 0)),
                 .column = static_cast<uint64_t>(fault.getColumnNo()) + 1};
  return verify_and_visit(module, visit);
}

// LLVM reads the bitcode of all earlier releases, and gives puzzling errors for that of later ones.
Result<void> refuse_later_release(MemoryBufferRef file) {
  std::string producer =
      llvm::expectedToOptional(llvm::getBitcodeProducerString(file)).value_or("");
  StringRef version = producer;
  unsigned release = 0;
  if (!version.consume_front("LLVM") || version.consumeInteger(/*Radix=*/0, release) ||
      release <= LLVM_VERSION_MAJOR)
    return {};
  return Error{ErrorCode::Unsupported,
               "this is bitcode of LLVM " + std::to_string(release) + ", and sprof reads that of " +
                   std::to_string(LLVM_VERSION_MAJOR) +
                   " and earlier; give the linked program, or -p BUILD_DIR",
               file.getBufferIdentifier().str()};
}

Result<void> visit_bitcode(MemoryBufferRef file, const ModuleVisitor &visit) {
  SPROF_CHECK(refuse_later_release(file));
  SPROF_TRY(auto modules, checked(file, llvm::getBitcodeModuleList(file)));
  // With a split LTO unit, the modules after the first hold vtables and no function of their own.
  if (modules.empty())
    return {};
  llvm::LLVMContext context;
  SPROF_TRY(auto module,
            checked(file, modules.front().getLazyModule(context, /*ShouldLazyLoadMetadata=*/false,
                                                        /*IsImporting=*/false)));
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

  SPROF_TRY(bool is_described, visit.machine_code(file));
  if (is_described)
    return {};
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
  FileKind kind = kind_of_file(member.getBuffer());
  if (kind == FileKind::Bitcode)
    return visit_bitcode({member.getBuffer(), name}, visit);
  // Other members, such as the metadata in a Rust library, are passed over.
  return kind == FileKind::Object ? visit_object({member.getBuffer(), name}, visit)
                                  : Result<void>();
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

Result<void> visit_modules(MemoryBufferRef file, const ModuleVisitor &visit) {
  switch (kind_of_file(file.getBuffer())) {
  case FileKind::Bitcode:
    return visit_bitcode(file, visit);
  case FileKind::Archive:
    return visit_archive(file, visit);
  case FileKind::Object:
    return visit_object(file, visit);
  case FileKind::LinkedProgram:
    SPROF_CHECK(visit.machine_code(file));
    return {};
  case FileKind::Other:
    break;
  }
  return visit_text(file, visit);
}

} // namespace sprof::ir
