// A function's arrays copied into one block of memory.
#pragma once

#include "sprof/function.h"
#include "support/hash.h"

#include <algorithm>
#include <memory>

namespace sprof {

/// A multiple of 8.
size_t stored_size(Function function);
/// `memory` is aligned to 8 and has stored_size() bytes.
Function store_function(Function function, char *memory);

namespace detail {

/// A function in a heap block of its own.
class OwnedFunction {
public:
  OwnedFunction() = default;
  explicit OwnedFunction(Function function) { assign(function); }

  /// `function` must not be this one.
  void assign(Function function) {
    if (size_t size = stored_size(function); !block_ || size != stored_size(**this)) {
      block_.reset();
      block_ = std::make_unique_for_overwrite<char[]>(size);
    }
    store_function(function, block_.get());
  }

  explicit operator bool() const { return block_ != nullptr; }
  Function operator*() const { return Function(reinterpret_cast<FunctionData *>(block_.get())); }

private:
  std::unique_ptr<char[]> block_;
};

} // namespace detail

using detail::OwnedFunction;

inline uint64_t hash_key(NameId name, std::span<const Frame> callers) {
  uint64_t hash = hash_number(index_of(name));
  for (const Frame &frame : callers)
    hash = hash_combine(hash + index_of(frame.name), frame.location.key());
  return hash;
}

inline bool has_key(Function function, NameId name, std::span<const Frame> callers) {
  return function.name() == name && std::ranges::equal(function.callers(), callers);
}

/// Context order, by name id: frame by frame, the function itself being a frame at (0, 0).
inline bool key_less(Function a, Function b) {
  auto frame = [](Function function, size_t depth) {
    return depth < function.callers().size() ? function.callers()[depth]
                                             : Frame{function.name(), {}};
  };
  for (size_t depth = 0; depth <= std::min(a.callers().size(), b.callers().size()); depth++)
    if (auto order = frame(a, depth) <=> frame(b, depth); order != 0)
      return order < 0;
  return a.callers().size() < b.callers().size();
}

} // namespace sprof
