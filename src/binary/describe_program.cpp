// A function may have code of its own, and copies that were inlined into others. Each of the first
// kind is described as sprof-gen describes it, so that a recording of this binary is seen to fit.
// All of the second kind are united in one more definition.
#include "sprof/machine_code.h"

#include "binary/describe_code.h"
#include "names/symbol_parts.h"
#include "program/respell.h"
#include "support/containers/runs.h"

#include <algorithm>
#include <map>

namespace sprof {
namespace {

using namespace binary;

/// Memory then follows the distinct items, however many copies of a function there are.
template <class Item> void drop_repeats_if_full(std::vector<Item> &items) {
  if (items.size() != items.capacity())
    return;
  sort_unique(items);
  items.reserve(2 * items.size());
}

bool is_from_gcc(const binary::Function *function) {
  return function->compiler.family == Compiler::Family::Gcc;
}

class ProgramDescriber {
public:
  explicit ProgramDescriber(Binary &binary) : binary_(binary) {}

  Result<Program> run() && {
    program_.probe_based = binary_.has_probes();
    SPROF_TRY(std::vector<const binary::Function *> functions, binary_.all_functions());
    std::ranges::sort(functions, {}, [](const binary::Function *function) {
      return std::pair(function->debug_entry, function->entry());
    });
    for (const binary::Function *function : functions)
      SPROF_CHECK(add_function(*function));
    for (auto &[key, function] : inlined_) {
      sort_unique(function.places);
      sort_unique(function.calls);
      program_.functions.push_back(std::move(function));
    }
    for (std::string_view symbol : binary_.symbols()) {
      program_.elsewhere.push_back(program_.names.intern(symbol));
      if (symbol == "main")
        program_.coverage = Coverage::Whole;
    }
    if (const GcovSymbolTable &symbols = binary_.gcov_symbols(); !symbols.empty()) {
      respell_names(program_, [&](Name name) { return symbols.final_name(name); });
      program_.gcov_symbols = symbols.by_final_name();
    }
    add_complete_variants();
    if (std::ranges::any_of(functions, is_from_gcc))
      add_unified_variants();
    return std::move(program_);
  }

private:
  Result<void> add_function(const binary::Function &function) {
    Code code = binary_.decode(function);
    SPROF_TRY(LocationMap map, binary_.locate(function, code));
    if (map.locations.empty())
      return {};
    ProgramFunction own = describe_code(binary_, function, code, map, program_.names);
    // A call names any one of the symbols at its target.
    std::string_view symbol = binary_.symbol_at(function.entry());
    bool is_own =
        symbol == (function.file.empty() ? binary_.profile_name(function) : function.name);
    if (!symbol.empty() && !is_own)
      program_.aliases.push_back({program_.names.intern(symbol), own.name});
    if (!own.places.empty())
      program_.functions.push_back(std::move(own));
    add_inlined_copies(code, map);
    return {};
  }

  /// Other objects call a constructor by its `C1` symbol, which seldom has code of its own. Where
  /// it has, that overrides the alias.
  void add_complete_variants() {
    for (NameId symbol : program_.elsewhere)
      if (std::optional<std::string> base =
              change_variant(program_.names[symbol].text(), Variant::Complete, Variant::Base))
        if (std::optional<NameId> function = program_.names.find(*base))
          program_.aliases.push_back({symbol, *function});
  }

  /// GCC calls an inlined constructor `C2` or `C4`, depending on -flto, which a description's
  /// objects may lack. So the other name is no sign of a rename. Nor is it an alias, which a repair
  /// would replace: GCC looks up only the name that the build's own flags give.
  void add_unified_variants() {
    for (const ProgramFunction &function : program_.functions)
      for (auto [from, to] :
           {std::pair(Variant::Base, Variant::Unified), std::pair(Variant::Unified, Variant::Base)})
        if (auto other = change_variant(program_.names[function.name].text(), from, to))
          program_.elsewhere.push_back(program_.names.intern(*other));
  }

  void add_inlined_copies(const Code &code, const LocationMap &map) {
    // Null for a scope that is not inlined.
    std::vector<ProgramFunction *> by_scope;
    for (const Scope &scope : map.scopes) {
      ProgramFunction *&copy = by_scope.emplace_back();
      if (!scope.parent)
        continue;
      NameId name = program_.names.intern(scope.name);
      ProgramFunction empty{.name = name, .checksum = scope.checksum, .optimised = true};
      copy = &inlined_.try_emplace({name, scope.checksum}, std::move(empty)).first->second;
      if (ProgramFunction *caller = by_scope[*scope.parent]) {
        add_place(*caller, scope.site);
        caller->calls.push_back({scope.site, name});
      }
    }
    for (const InstructionLocation &each : map.locations) {
      if (ProgramFunction *copy = by_scope[each.scope]) {
        add_place(*copy, each.location);
        add_call(binary_, code, each, program_.names, *copy);
      }
    }
  }

  static void add_place(ProgramFunction &function, Location location) {
    drop_repeats_if_full(function.places);
    drop_repeats_if_full(function.calls);
    function.places.push_back({location});
  }

  Binary &binary_;
  Program program_;
  /// By name and checksum.
  std::map<std::pair<NameId, uint64_t>, ProgramFunction> inlined_;
};

} // namespace

Result<Program> describe_machine_code(std::string_view bytes, const std::string &name) {
  SPROF_TRY(Binary binary, Binary::borrow(bytes, name));
  return ProgramDescriber(binary).run();
}

} // namespace sprof
