// Predicts which records LLVM's own rename matching will read, so that a slice can hold them. It
// imitates LLVM on purpose, and shares nothing with sprof's matcher: an improvement to that must
// not change what is predicted here.
//
// Where a function of the module calls one that the profile does not mention, LLVM reads the
// record of each callee that the caller had in the profile and that the module lacks. If it accepts
// one as a rename, it goes on to that record's callees in the same way.
//
// Following every callee would reach most of the profile. So the search goes on only from a record
// that passes a looser form of each of LLVM's tests: an equal base name, an equal checksum, or
// calls that mostly go to functions of the module.
//
// Of a context-sensitive profile, LLVM reads every context of a candidate, but looks only at the
// one without callers. The others matter only where they lead to a context that it had loaded
// before, because it then reads that again and so doubles its counts.
#include "slice/llvm_rename_search.h"

#include "names/demangle.h"

#include <llvm/Demangle/Demangle.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <memory>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace sprof {
namespace {

/// Such as "run" for `Field::run(int)`; empty if `name` is not a C++ function. It makes the call
/// that LLVM makes, because base_name_of() differs from that for operators and for Rust.
std::string llvm_base_name(std::string_view name) {
  if (!name.starts_with("_Z"))
    return {};
  // All such names count as equal, so that no record that LLVM may accept is missed.
  if (!is_tame_itanium_symbol(name))
    return "<any that is too complex to parse>";
  std::string terminated(name);
  llvm::ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(terminated.c_str()))
    return {};
  std::unique_ptr<char, void (*)(void *)> base(demangler.getFunctionBaseName(nullptr, nullptr),
                                               std::free);
  return base ? base.get() : "";
}

/// The calls and checksums of all the copies of one function, in the records read so far.
struct ProfiledCalls {
  std::map<Location, std::set<NameId>> callees;
  std::set<uint64_t> checksums;
};

class LlvmRenameSearch {
public:
  LlvmRenameSearch(const Reader &reader, std::vector<FunctionIndex> &records)
      : reader_(reader), records_(records) {}

  Result<void> run(const Program &module) {
    SPROF_TRY(std::vector<NameId> callers, find_new_functions(module));
    if (callers.empty())
      return {};
    std::vector<FunctionIndex> first_loaded = records_;
    for (FunctionIndex record : first_loaded)
      SPROF_CHECK(note_calls_in(record));

    // A record that is read late can hold another copy of a function, with further callees. So
    // the search is repeated until it finds nothing more.
    std::set<NameId> followed(callers.begin(), callers.end());
    for (size_t known = 0; known != followed.size() + candidates_.size();) {
      known = followed.size() + candidates_.size();
      for (NameId caller : followed)
        SPROF_CHECK(read_callees_of(caller));
      for (NameId candidate : candidates_)
        if (new_calls_new_ && !accepted_.contains(candidate) && llvm_may_accept(candidate)) {
          accepted_.insert(candidate);
          followed.insert(candidate);
        }
    }
    return add_candidates_among_callers(first_loaded);
  }

private:
  /// Notes which of the module's functions are new, which means that the profile has neither their
  /// name nor a symbol for them. Returns the profile's names for the functions that call one.
  Result<std::vector<NameId>> find_new_functions(const Program &module) {
    std::vector<std::optional<NameId>> in_profile(module.names.size());
    std::vector<bool> is_new(module.names.size());
    std::vector<SuffixPolicy> policies(module.names.size(), SuffixPolicy::Selected);
    for (const ProgramFunction &function : module.functions) {
      policies[index_of(function.name)] = function.policy;
      is_new[index_of(function.name)] = true;
    }
    for (uint32_t id = 0; id < module.names.size(); id++) {
      // LLVM looks for this one spelling only.
      std::string_view name = canonical_name(module.names[NameId{id}].text(), policies[id],
                                             reader_.keeps_unique_suffix());
      SPROF_TRY(in_profile[id], reader_.find_name(name));
      SPROF_TRY(bool listed, reader_.in_symbol_list(name));
      is_new[id] = is_new[id] && !in_profile[id] && !listed;
      if (std::optional<NameId> known = in_profile[id])
        in_module_.insert(*known);
    }

    std::vector<NameId> callers;
    for (const ProgramFunction &function : module.functions) {
      bool calls_new = std::ranges::any_of(function.calls, [&](const Call &call) {
        return call.callee && is_new[index_of(*call.callee)];
      });
      if (std::optional<NameId> known = in_profile[index_of(function.name)]; known && calls_new)
        callers.push_back(*known);
      if (is_new[index_of(function.name)]) {
        new_calls_new_ |= calls_new;
        new_names_.push_back(module.names[function.name].text());
        new_checksums_.insert(function.checksum);
      }
    }
    return callers;
  }

  Result<void> note_calls_in(FunctionIndex record) {
    SPROF_TRY(Function function, reader_.load(record));
    for (Node node : function.nodes()) {
      ProfiledCalls &profiled = profiled_[node.name()];
      if (node.checksum() != 0)
        profiled.checksums.insert(node.checksum());
      for (const Target &target : node.targets())
        profiled.callees[target.location].insert(target.name);
      for (Node inlinee : node.inlinees())
        profiled.callees[inlinee.site()].insert(inlinee.name());
    }
    return {};
  }

  Result<void> read_callees_of(NameId caller) {
    std::vector<NameId> unread;
    for (const auto &[site, callees] : profiled_[caller].callees)
      for (NameId callee : callees)
        if (!in_module_.contains(callee) && candidates_.insert(callee).second)
          unread.push_back(callee);
    for (NameId callee : unread) {
      SPROF_TRY(std::vector<FunctionIndex> records, records_without_callers(callee));
      for (FunctionIndex record : records) {
        SPROF_CHECK(note_calls_in(record));
        records_.push_back(record);
      }
    }
    return {};
  }

  /// A file without contexts has several if its name table repeats the name.
  Result<std::vector<FunctionIndex>> records_without_callers(NameId id) const {
    if (!reader_.traits().context_sensitive) {
      SPROF_TRY(Name name, reader_.name(id));
      return reader_.select({&name, 1});
    }
    SPROF_TRY(std::optional<FunctionIndex> record, reader_.find(id, {}));
    return record ? std::vector{*record} : std::vector<FunctionIndex>();
  }

  /// Adds each context that ends in a candidate and that one of `contexts` extends.
  Result<void> add_candidates_among_callers(std::span<const FunctionIndex> contexts) {
    std::span<const Frame> previous;
    for (FunctionIndex context : contexts) {
      SPROF_TRY(Function function, reader_.load(context));
      std::span<const Frame> callers = function.callers();
      // Neighbours share most of their callers, which need not be looked up again.
      auto shared =
          static_cast<size_t>(std::ranges::mismatch(callers, previous).in1 - callers.begin());
      previous = callers;
      for (size_t depth = shared; depth < callers.size(); depth++) {
        if (!candidates_.contains(callers[depth].name))
          continue;
        SPROF_TRY(std::optional<FunctionIndex> record,
                  reader_.find(callers[depth].name, callers.first(depth)));
        if (record)
          records_.push_back(*record);
      }
    }
    return {};
  }

  bool llvm_may_accept(NameId candidate) {
    const ProfiledCalls &profiled = profiled_[candidate];
    // A site with several callees is an indirect call, which LLVM matches with any other.
    auto may_match = [&](const auto &site) {
      NameId callee = *site.second.begin();
      return site.second.size() > 1 || in_module_.contains(callee) || accepted_.contains(callee);
    };
    auto is_new_checksum = [&](uint64_t checksum) { return new_checksums_.contains(checksum); };
    // LLVM asks that more than four fifths of the calls match. More than half is a safe margin.
    auto matching_calls = static_cast<size_t>(std::ranges::count_if(profiled.callees, may_match));
    if (matching_calls * 2 > profiled.callees.size())
      return true;
    if (std::ranges::any_of(profiled.checksums, is_new_checksum))
      return true;

    for (std::string_view name : std::exchange(new_names_, {}))
      new_base_names_.insert(llvm_base_name(name));
    std::string base = llvm_base_name(reader_.names()[candidate].text());
    return !base.empty() && new_base_names_.contains(base);
  }

  const Reader &reader_;
  std::vector<FunctionIndex> &records_;

  std::unordered_set<NameId> in_module_;
  /// Whether a new function calls a new function. If none does, no rename leads to another.
  bool new_calls_new_ = false;
  /// The new functions whose base names have not been needed yet.
  std::vector<std::string_view> new_names_;
  std::unordered_set<std::string> new_base_names_;
  std::unordered_set<uint64_t> new_checksums_;

  std::unordered_map<NameId, ProfiledCalls> profiled_;
  /// Callees that the module lacks. Their records have been added.
  std::set<NameId> candidates_;
  /// The candidates that LLVM may take for renames, and whose callees are therefore followed.
  std::unordered_set<NameId> accepted_;
};

} // namespace

Result<void> add_llvm_rename_candidates(const Reader &reader, const Program &module,
                                        std::vector<FunctionIndex> &records) {
  // LLVM matches no renames in an MD5 profile.
  if (reader.traits().md5_names)
    return {};
  return LlvmRenameSearch(reader, records).run(module);
}

} // namespace sprof
