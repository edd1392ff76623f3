// A symbol can change although nobody edited its function, because much of it is added by the
// toolchain: hashes, ABI tags, suffixes. This separates those decorations from what the programmer
// wrote, so that two builds' symbols can be compared. For example:
//
//   _ZN4farm4nameB5cxx11Ev.__uniq.42.cold.1
//
//   demangled     farm::name()
//   decorations   [abi:cxx11], .__uniq.42
//   piece         .cold
#pragma once

#include "names/words.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sprof {

/// A part of a symbol that the toolchain adds, and that changes with no edit to the function.
struct Decoration {
  enum Kind : uint8_t {
    Prefix,       ///< What a linker put before a mangled name: "v2" in "v2_Z1fv".
    UniqueSuffix, ///< ".__uniq.42", on a static function.
    Promotion,    ///< ".llvm.42", on a static function that ThinLTO made global.
    RustHash,     ///< "h0123456789abcdef", which ends a legacy Rust symbol.
    Crate,        ///< "farm[1aB]": a crate of a Rust v0 symbol, with its hash.
    AbiTag,       ///< "[abi:cxx11]".
    Structor,     ///< Which variant of a constructor or destructor: "C2", "D0".
  };

  Kind kind = Prefix;
  Word word = kNoWord;
  Word crate = kNoWord; ///< For a Crate, its name.

  friend bool operator==(const Decoration &, const Decoration &) = default;
};

/// Plain is for C, and for any symbol that cannot be demangled.
enum class Mangling : uint8_t { Plain, Itanium, Microsoft, RustLegacy, RustV0 };

inline bool is_cxx(Mangling mangling) {
  return mangling == Mangling::Itanium || mangling == Mangling::Microsoft;
}

/// A symbol taken apart as text. Making one is costly but needs no Words, so threads can share that
/// work.
struct SymbolParts {
  /// A Decoration that has not been interned.
  struct TextDecoration {
    Decoration::Kind kind;
    std::string text;
    std::string crate = {};
  };

  Mangling mangling = Mangling::Plain;
  /// Without the decorations and the piece.
  std::string demangled;
  std::vector<TextDecoration> decorations;
  /// The suffix of a clone or of a piece that the compiler split off, without its numbers: ".cold"
  /// for "f.cold.1".
  std::string piece;
};

/// Accepts any bytes.
SymbolParts split_symbol(std::string_view symbol);

/// `symbol` without the endings of a clone or a split-off piece. A `.__uniq.` suffix stays, so
/// "f.__uniq.42.cold.1" gives "f.__uniq.42".
std::string_view parent_symbol_of(std::string_view symbol);

/// The digit after `C` or `D` in the symbol of a constructor or destructor. Unified is GCC's, for
/// the source that the others are made from.
enum class Variant : char { Complete = '1', Base = '2', Unified = '4' };

/// Nothing unless `symbol` is the variant `from` of a constructor or destructor.
std::optional<std::string> change_variant(std::string_view symbol, Variant from, Variant to);

/// For the `C2` or `D2` variant of a constructor or destructor: `C1` or `D1`, which callers name
/// and which is usually an alias of it.
std::optional<std::string> complete_variant_of(std::string_view symbol);

/// Identifies the symbols whose hashes all change at once, because they come from one file or
/// crate: the `.__uniq.` suffix with its number, or the crate of a legacy Rust symbol. Empty for
/// other symbols.
std::string_view unit_hash_of(std::string_view symbol);

struct Crate {
  std::string_view name;
  std::string_view hash;
};

/// The crates that a Rust v0 symbol names, as views of it. Empty for other symbols.
std::vector<Crate> crates_of(std::string_view symbol);

} // namespace sprof
