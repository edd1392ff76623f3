// Each function is one node of the named metadata:
//
//   !{!"name", !"numbers", !"callee", ...}
//
// with a callee for each call, empty if it is indirect. ir/function_bytes.h gives the numbers.
#include "stored_description.h"

#include "ir/function_bytes.h"

#include <llvm/IR/Metadata.h>
#include <llvm/IR/Module.h>

#include <unordered_set>

namespace sprof::plugin {
namespace {

// The number changes if a field does, so that objects of another version are merely not understood.
constexpr llvm::StringRef kMetadataName = "sprof.functions.1";
constexpr unsigned kNameOperand = 0;
constexpr unsigned kNumbersOperand = 1;
constexpr unsigned kFirstCalleeOperand = 2;

std::string_view text_at(const llvm::MDNode &node, unsigned index) {
  const auto *text = index < node.getNumOperands()
                         ? llvm::dyn_cast_or_null<llvm::MDString>(node.getOperand(index))
                         : nullptr;
  return text ? text->getString() : "";
}

std::optional<ProgramFunction> decode(const llvm::MDNode &node, NameTable &names) {
  std::optional<ProgramFunction> function = ir::decode_function(text_at(node, kNumbersOperand));
  if (!function)
    return std::nullopt;
  function->name = names.intern(text_at(node, kNameOperand));
  for (unsigned index = kFirstCalleeOperand; Call &call : function->calls)
    if (std::string_view callee = text_at(node, index++); !callee.empty())
      call.callee = names.intern(callee);
  return function;
}

} // namespace

void store_description(llvm::Module &module, const Program &described) {
  llvm::LLVMContext &context = module.getContext();
  auto text_of = [&](std::optional<NameId> name) {
    return llvm::MDString::get(context, name ? described.names[*name].text() : "");
  };
  llvm::NamedMDNode *stored = module.getOrInsertNamedMetadata(kMetadataName);
  for (const ProgramFunction &function : described.functions) {
    std::string numbers = ir::encode_function(function);
    llvm::SmallVector<llvm::Metadata *> operands = {text_of(function.name),
                                                    llvm::MDString::get(context, numbers)};
    for (const Call &call : function.calls)
      operands.push_back(text_of(call.callee));
    stored->addOperand(llvm::MDTuple::get(context, operands));
  }
}

void recover_description(llvm::Module &module, Program &linked) {
  llvm::NamedMDNode *stored = module.getNamedMetadata(kMetadataName);
  if (!stored)
    return;
  uint32_t names_in_module = linked.names.size();
  std::vector<ProgramFunction> recovered;
  std::unordered_set<NameId> replaced;
  for (const llvm::MDNode *node : stored->operands()) {
    NameId name = linked.names.intern(text_at(*node, kNameOperand));
    bool module_names_it = index_of(name) < names_in_module;
    if (!module_names_it) {
      linked.elsewhere.push_back(name);
    } else if (std::optional<ProgramFunction> function = decode(*node, linked.names)) {
      recovered.push_back(*std::move(function));
      replaced.insert(name);
    }
  }
  std::erase_if(linked.elsewhere, [&](NameId name) { return replaced.contains(name); });
  std::erase_if(linked.functions,
                [&](const ProgramFunction &function) { return replaced.contains(function.name); });
  std::ranges::move(recovered, std::back_inserter(linked.functions));
  module.eraseNamedMetadata(stored);
}

} // namespace sprof::plugin
