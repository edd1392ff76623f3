#include "ir/function_bytes.h"

#include <llvm/Support/DataExtractor.h>
#include <llvm/Support/LEB128.h>

namespace sprof::ir {
namespace {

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

} // namespace

std::string encode_function(const ProgramFunction &function) {
  std::string bytes;
  Encoder encoder(bytes);
  code(encoder, function);
  return bytes;
}

std::optional<ProgramFunction> decode_function(std::string_view bytes) {
  ProgramFunction function;
  Decoder decoder(bytes);
  code(decoder, function);
  return decoder.finish() ? std::optional(std::move(function)) : std::nullopt;
}

} // namespace sprof::ir
