// A linked ELF program or shared library for x86-64 or AArch64. Opening reads its headers. Debug
// information is read a unit at a time, and code a function at a time, when they are asked for.
#pragma once

#include "binary/code.h"
#include "binary/function.h"
#include "binary/location_map.h"
#include "profile/gcov_symbols.h"
#include "sprof/files.h"
#include "sprof/result.h"

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sprof::binary {

enum class Architecture : uint8_t { X86, AArch64 };

/// A part of the file that the loader maps.
struct Segment {
  uint64_t file_offset = 0;
  uint64_t file_size = 0;
  uint64_t address = 0;
  bool executable = false;
};

struct OpenOptions {
  /// The file that has the debug information, if the binary does not. When this is empty it is
  /// looked for by build id and by `.gnu_debuglink`, beside the binary and in `debug_folder`.
  std::filesystem::path debug_file = {};
  std::filesystem::path debug_folder = "/usr/lib/debug";
  /// The package of split DWARF. When this is empty it is BINARY.dwp, or else the `.dwo` files.
  std::filesystem::path dwp_file = {};
  FileOptions files = {};
};

/// Use it from one thread at a time. Functions and names last as long as it does, through moves.
class Binary {
public:
  /// A file that no profile can be made from, such as one without line tables, is an error that
  /// says how to build one that will do.
  static Result<Binary> open(const std::filesystem::path &path, const OpenOptions &options = {});

  /// The same for bytes that outlive the result. They may also be an object file.
  static Result<Binary> borrow(std::string_view bytes, const std::string &name);

  Binary(Binary &&) noexcept;
  Binary &operator=(Binary &&) noexcept;
  ~Binary();

  const std::string &path() const;
  Architecture architecture() const;
  /// In lower-case hexadecimal; empty if the linker wrote none.
  const std::string &build_id() const;
  std::span<const Segment> segments() const;
  /// Whether the loader may put it at any address.
  bool is_position_independent() const;
  /// The address of a byte of the file, if an executable segment holds it.
  std::optional<uint64_t> address_of(uint64_t file_offset) const;

  /// Locations are pseudo-probes, not lines.
  bool has_probes() const;
  bool has_flow_sensitive_discriminators() const;

  /// The function that holds `address`, or null. One function always gives the same pointer.
  Result<const Function *> function_at(uint64_t address);
  /// Those of `functions`, and every other whose name is the same, such as a static function of
  /// another file. A compiler that finds no record for one of them takes another's.
  Result<std::vector<const Function *>> with_namesakes(std::span<const Function *const> functions);
  /// Every function that can have a profile, by rising entry. It reads all debug information.
  Result<std::vector<const Function *>> all_functions();

  /// The name of the function or PLT entry that starts at `address`, without what optimisation
  /// passes added to it, or nothing. It reads no debug information.
  std::string_view symbol_at(uint64_t address) const;
  /// The same, but the profile_name() of a function that has been read and has a source file.
  std::string_view callee_at(uint64_t address) const;

  /// Of all functions, with or without debug information.
  std::vector<std::string_view> symbols() const;

  /// Nothing is kept, so each call decodes again.
  Code decode(const Function &function) const;
  /// `code` is decode(function). The map is empty for a function without lines or probes. Only one
  /// unit's line table is kept, so go through functions in the order of their `debug_entry`.
  Result<LocationMap> locate(const Function &function, const Code &code);
  /// How a profile spells `function`. Empty if it can have no profile.
  std::string_view profile_name(const Function &function) const;
  /// That and locate() give a function with a source file its long name. These are all so far.
  const GcovSymbolTable &gcov_symbols() const;

private:
  struct Impl;
  explicit Binary(std::unique_ptr<Impl> impl);
  static Result<Binary> read(std::unique_ptr<Impl> impl, const OpenOptions &options);

  std::unique_ptr<Impl> impl_;
};

} // namespace sprof::binary
