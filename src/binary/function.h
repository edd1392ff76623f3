// A function of a binary, as the linker laid it out.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace sprof::binary {

/// The addresses from `start` up to, and not including, `end`. Every address in this component is
/// the one in the ELF file, before the loader moves it.
struct AddressRange {
  uint64_t start = 0;
  uint64_t end = 0;

  bool contains(uint64_t address) const { return start <= address && address < end; }
};

/// The compiler that built a unit. It decides how a profile must spell names and locations.
struct Compiler {
  enum class Family : uint8_t { Unknown, Clang, Rustc, Gcc };

  Family family = Family::Unknown;
  /// The major version of GCC; 0 for the others.
  uint32_t version = 0;

  /// Whether it tells the functions of a profile apart by their source files.
  bool looks_up_files() const {
    constexpr uint32_t kFirstGccWithFiles = 16;
    return family == Family::Gcc && version >= kFirstGccWithFiles;
  }
};

struct Function {
  /// Where DWARF describes a function.
  struct DebugEntry {
    uint32_t unit = 0;
    uint64_t offset = 0;

    friend auto operator<=>(const DebugEntry &, const DebugEntry &) = default;
  };

  /// DWARF's linkage name, or else its plain name. Without DWARF, the symbol's.
  std::string_view name;
  /// The first starts at the entry. Others are pieces that the compiler moved away, such as cold
  /// code. None is empty, and each lies in one executable section.
  std::vector<AddressRange> ranges;
  /// Empty if only the symbol table knows the function.
  std::optional<DebugEntry> debug_entry = {};
  Compiler compiler = {};
  /// The source file that defines it, if Compiler::looks_up_files().
  std::string_view file = {};
  /// `name` is the symbol's, and not only the one in the source. For C they are the same.
  bool has_linkage_name = true;
  /// The compiler cut this out of the function that it is named for, so entering it is no call.
  bool is_piece = false;

  uint64_t entry() const { return ranges.front().start; }
};

} // namespace sprof::binary
