#include "binary/line_locations.h"

#include "profile/locations.h"
#include "sprof/names.h"

#include <algorithm>

namespace sprof::binary {
namespace {

/// Earlier releases look up every line with discriminator 0, whatever their DWARF says.
constexpr uint32_t kFirstGccWithDiscriminators = 13;
/// A gcov file has 16 bits for one.
constexpr uint32_t kGcovDiscriminatorMask = 0xffff;

/// LLVM packs a base discriminator, a duplication factor and a copy number into DWARF's, from the
/// lowest bit up. This takes the next of them from `bits`:
///
///     1                            0
///     0, 5 bits, 0                 up to 31
///     0, low 5 bits, 1, 7 bits     up to 4095
uint32_t take_component(uint32_t &bits) {
  constexpr uint32_t kLowBits = 5;
  constexpr uint32_t kHighBits = 7;
  auto take = [&](uint32_t width) {
    uint32_t value = bits & ((1U << width) - 1);
    bits >>= width;
    return value;
  };
  if (take(1) == 1)
    return 0;
  uint32_t low = take(kLowBits);
  return take(1) == 0 ? low : take(kHighBits) << kLowBits | low;
}

struct Discriminator {
  uint32_t value = 0;
  uint32_t duplication = 1;
};

Discriminator decode_discriminator(uint32_t bits, Compiler compiler, bool flow_sensitive) {
  if (compiler.family == Compiler::Family::Gcc)
    return {compiler.version >= kFirstGccWithDiscriminators ? bits & kGcovDiscriminatorMask : 0};
  if (flow_sensitive)
    return {bits};
  uint32_t base = take_component(bits);
  return {base, std::max(take_component(bits), 1U)};
}

uint32_t line_offset(uint32_t line, const InlineScope &scope) {
  return (line - scope.function.line) & kMaxOffset;
}

/// GCC may cut a function in two and then inline the rest back, as if called from its first line.
bool is_rejoined_part(const InlineScope &scope, const InlineScope &parent, Compiler compiler) {
  return compiler.family == Compiler::Family::Gcc && scope.function.name == parent.function.name &&
         scope.call.line == parent.function.line;
}

/// For each instruction, the innermost of `scopes` that holds it.
std::vector<uint32_t> innermost_scopes(std::span<const InlineScope> scopes, const Code &code) {
  std::vector<uint32_t> innermost(code.instructions.size());
  for (uint32_t scope = 1; scope < scopes.size(); scope++)
    for (AddressRange range : scopes[scope].ranges)
      std::fill(innermost.begin() + code.first_from(range.start),
                innermost.begin() + code.first_from(range.end), scope);
  return innermost;
}

} // namespace

std::string_view name_in_profile(std::string_view name, std::string_view file, Compiler compiler,
                                 GcovSymbolTable &symbols) {
  bool is_gcc = compiler.family == Compiler::Family::Gcc;
  name = canonical_name(name, is_gcc ? SuffixPolicy::All : SuffixPolicy::Selected,
                        /*keep_unique_suffix=*/true);
  return file.empty() || name.empty() ? name : symbols.add({std::string(name), std::string(file)});
}

Result<LocationMap> locate_lines(DebugInfo &debug_info, const Function &function, const Code &code,
                                 bool flow_sensitive, GcovSymbolTable &symbols) {
  LocationMap map;
  if (function.name.empty())
    return map;
  SPROF_TRY(std::vector<InlineScope> scopes, debug_info.inline_scopes(*function.debug_entry));
  SPROF_TRY(std::vector<SourceLine> lines,
            debug_info.lines(*function.debug_entry, code.instructions));
  auto discriminator_of = [&](SourceLine line) {
    return decode_discriminator(line.discriminator, function.compiler, flow_sensitive);
  };

  map.scopes.push_back({name_in_profile(function.name, function.file, function.compiler, symbols)});
  // For each of `scopes`, the one of the map that takes its code.
  std::vector<uint32_t> mapped = {0};
  for (const InlineScope &scope : std::span(scopes).subspan(1)) {
    const InlineScope &parent = scopes[*scope.parent];
    if (scope.function.name.empty() || is_rejoined_part(scope, parent, function.compiler)) {
      mapped.push_back(mapped[*scope.parent]);
      continue;
    }
    mapped.push_back(map.scopes.size());
    map.scopes.push_back(
        {name_in_profile(scope.function.name, scope.function.file, function.compiler, symbols),
         mapped[*scope.parent],
         {line_offset(scope.call.line, parent), discriminator_of(scope.call).value}});
  }

  std::vector<uint32_t> innermost = innermost_scopes(scopes, code);
  map.locations.reserve(lines.size());
  for (uint32_t i = 0; i < lines.size(); i++) {
    uint32_t scope = innermost[i];
    SourceLine line = lines[i];
    // A profile cannot hold an inlinee without a name, so its code counts as the call.
    for (; scopes[scope].function.name.empty() && scope != 0; scope = *scopes[scope].parent)
      line = scopes[scope].call;
    Discriminator discriminator = discriminator_of(line);
    map.locations.push_back(
        {.instruction = i,
         .scope = mapped[scope],
         .location = {line_offset(line.line, scopes[scope]), discriminator.value},
         .duplication = discriminator.duplication,
         .column = line.column});
  }
  return map;
}

} // namespace sprof::binary
