// Each function is one node of the named metadata:
//
//   !{!"name", !"numbers", !"callee", ...}
//
// with a callee for each call, empty if it is indirect. The numbers are ULEB128:
//
//   policy, checksum, optimised
//   count x { line, discriminator, block }         places
//   count x { line, discriminator }                calls
//   count x { from, to }                           edges
//   count x { block }                              dead ends
//
// and, unless the function's CodeKind is Unknown:
//
//   code kind, 1 + prologue or 0
//   operations of each place
#include "stored_description.h"

#include <llvm/IR/Metadata.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/DataExtractor.h>
#include <llvm/Support/LEB128.h>

#include <unordered_set>

namespace sprof::plugin {
namespace {

// The number changes if a field does, so that objects of another version are merely not understood.
constexpr llvm::StringRef kMetadataName = "sprof.functions.1";
constexpr unsigned kNameOperand = 0;
constexpr unsigned kNumbersOperand = 1;
constexpr unsigned kFirstCalleeOperand = 2;

class Encoder {
public:
  explicit Encoder(std::string &bytes) : stream_(bytes) {}

  template <class T> void number(T value) {
    llvm::encodeULEB128(static_cast<uint64_t>(value), stream_);
  }
  template <class T> void count(const std::vector<T> &items) { number(items.size()); }
  void optional(std::optional<uint32_t> value) { number(value ? uint64_t{*value} + 1 : 0); }
  static bool has_operations(const ProgramFunction &function) {
    return function.code != CodeKind::Unknown;
  }

private:
  llvm::raw_string_ostream stream_;
};

class Decoder {
public:
  explicit Decoder(llvm::StringRef bytes)
      : bytes_(bytes, /*IsLittleEndian=*/true, /*AddressSize=*/0) {}

  template <class T> void number(T &value) { value = static_cast<T>(bytes_.getULEB128(cursor_)); }
  // An item takes at least a byte, which bounds what a damaged count can allocate.
  template <class T> void count(std::vector<T> &items) {
    items.resize(std::min<uint64_t>(bytes_.getULEB128(cursor_), bytes_.size() - cursor_.tell()));
  }
  void optional(std::optional<uint32_t> &value) {
    if (uint64_t stored = bytes_.getULEB128(cursor_); stored != 0)
      value = static_cast<uint32_t>(stored - 1);
  }
  bool has_operations(const ProgramFunction &) const { return !bytes_.eof(cursor_); }
  /// Whether the bytes were all read, and were enough.
  bool finish() { return !llvm::errorToBool(cursor_.takeError()) && bytes_.eof(cursor_); }

private:
  llvm::DataExtractor bytes_;
  llvm::DataExtractor::Cursor cursor_{0};
};

/// Takes `function` through an Encoder or a Decoder.
template <class Coder, class Described> void code(Coder &coder, Described &function) {
  auto location = [&](auto &at) {
    coder.number(at.line);
    coder.number(at.discriminator);
  };
  coder.number(function.policy);
  coder.number(function.checksum);
  coder.number(function.optimised);
  coder.count(function.places);
  for (auto &place : function.places) {
    location(place.location);
    coder.number(place.block);
  }
  coder.count(function.calls);
  for (auto &call : function.calls)
    location(call.location);
  coder.count(function.edges);
  for (auto &edge : function.edges) {
    coder.number(edge.from);
    coder.number(edge.to);
  }
  coder.count(function.dead_ends);
  for (auto &block : function.dead_ends)
    coder.number(block);
  if (!coder.has_operations(function))
    return;
  coder.number(function.code);
  coder.optional(function.prologue);
  for (auto &place : function.places)
    coder.number(place.operations);
}

std::string_view text_at(const llvm::MDNode &node, unsigned index) {
  const auto *text = index < node.getNumOperands()
                         ? llvm::dyn_cast_or_null<llvm::MDString>(node.getOperand(index))
                         : nullptr;
  return text ? text->getString() : "";
}

std::optional<ProgramFunction> decode(const llvm::MDNode &node, NameTable &names) {
  ProgramFunction function{.name = names.intern(text_at(node, kNameOperand))};
  Decoder decoder(text_at(node, kNumbersOperand));
  code(decoder, function);
  if (!decoder.finish())
    return std::nullopt;
  for (unsigned index = kFirstCalleeOperand; Call &call : function.calls)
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
    std::string numbers;
    Encoder encoder(numbers);
    code(encoder, function);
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
