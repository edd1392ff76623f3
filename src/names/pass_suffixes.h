// The endings that optimisation passes give to a function that they clone or cut up. They all run
// after a compiler has read the profile, so it looks for such a function's samples under the name
// that the function had before.
#pragma once

#include <string_view>

namespace sprof {

struct OriginalSymbol {
  /// A view of the start of the symbol.
  std::string_view name;
  /// The symbol stands for only a part of that function, so entering it is no call of the function.
  bool is_piece = false;
};

/// "f.part.0.isra.0" gives "f". An ending is cut only if the code keeps its line offsets under it.
OriginalSymbol original_symbol_of(std::string_view symbol);

/// As OriginalSymbol::is_piece, but also for cold code, whose ending original_symbol_of() leaves.
bool is_piece(std::string_view symbol);

} // namespace sprof
