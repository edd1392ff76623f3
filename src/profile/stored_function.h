// A function's arrays copied into one block of memory.
#pragma once

#include "profile/access.h"
#include "sprof/function.h"

#include <cstddef>
#include <memory>

namespace sprof {

/// The bytes that store_function() needs: a multiple of 8.
size_t stored_size(Function function);
/// Copies `function` into `memory`, which is aligned to 8 and has stored_size() bytes.
Function store_function(Function function, char *memory);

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

  /// Replaces each mention of a name with `rename(NameId)`. Nothing is sorted again, so the
  /// function may be used only once the ids are in their first order again, and distinct.
  template <class Rename> void renumber_names(Rename &&rename) {
    auto renumber = [&]<class T>(std::span<const T> items) {
      for (const T &item : items)
        const_cast<T &>(item).name = rename(item.name); // The block is this object's own.
    };
    Function function = **this;
    renumber(function.callers());
    renumber(std::span(data_of(function).nodes, function.node_count()));
    renumber(function.all_targets());
    renumber(function.all_vtables());
  }

  explicit operator bool() const { return block_ != nullptr; }
  Function operator*() const {
    return function_at(reinterpret_cast<detail::FunctionData *>(block_.get()));
  }

private:
  std::unique_ptr<char[]> block_;
};

} // namespace sprof
