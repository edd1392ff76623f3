#pragma once

#include "support/bytes.h"
#include "support/containers/arena.h"

#include <llvm/Demangle/ItaniumDemangle.h>

#include <cstdint>
#include <utility>

namespace sprof {

namespace itanium = llvm::itanium_demangle;

/// The base of an allocator for LLVM's Itanium parser that stores a number before each node. The
/// parser makes children first, so `makeNode` can work a node's number out from theirs.
class NodeArena {
public:
  /// 0 for no node.
  static uint64_t number_of(const itanium::Node *node) {
    return node == nullptr ? 0
                           : load<uint64_t>(reinterpret_cast<const char *>(node) - kNumberBytes);
  }

  // NOLINTBEGIN(readability-identifier-naming): the parser calls these.
  void reset() {}
  void *allocateNodeArray(size_t count) { return allocate(count * sizeof(void *)); }
  // NOLINTEND(readability-identifier-naming)

protected:
  template <class T, class... Arguments> T *construct(Arguments &&...arguments) {
    return new (allocate(kNumberBytes + sizeof(T)) + kNumberBytes)
        T(std::forward<Arguments>(arguments)...);
  }

  static void set_number(itanium::Node *node, uint64_t number) {
    store(reinterpret_cast<char *>(node) - kNumberBytes, number);
  }

private:
  static constexpr size_t kNumberBytes = sizeof(uint64_t);
  static constexpr size_t kAlignment = 8;

  char *allocate(size_t size) {
    return arena_.allocate((size + kAlignment - 1) / kAlignment * kAlignment);
  }

  Arena arena_;
};

} // namespace sprof
