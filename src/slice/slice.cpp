// A slice must compile to the same object as the whole profile. Besides the module's records, it
// therefore keeps all else that LLVM's loader consults; docs/compilers.md lists what and why.
#include "sprof/slice.h"

#include "profile/access.h"
#include "program/validate.h"
#include "slice/llvm_rename_search.h"

namespace sprof {
namespace {

// LLVM passes over an empty section, flags and all. Yet it compiles differently if the profile has
// a symbol list, or is flagged as probe-based. An entry of this name keeps those sections filled.
constexpr std::string_view kPlaceholder = "<slice>";

// A declaration's suffix policy is not described, so every spelling is taken. The compiler never
// looks at a record that it has no use for.
std::vector<Name> spellings_in(const Program &module, const Reader &reader) {
  std::vector<Name> spellings;
  for (uint32_t id = 0; id < module.names.size(); id++) {
    Name name = module.names[NameId{id}];
    if (!name.has_text()) {
      spellings.push_back(name);
      continue;
    }
    for (std::string_view spelling :
         spellings_of(name.text(), SuffixPolicy::All, reader.keeps_unique_suffix()))
      spellings.emplace_back(spelling);
  }
  return spellings;
}

// The `records`, and those of `names` that are in the symbol list.
Result<Profile> extract_with_symbols(const Reader &reader, std::span<const Name> names,
                                     std::span<const FunctionIndex> records, Versions versions) {
  SPROF_TRY(Profile part, reader.extract(records, versions));
  part.traits().unique_suffixes = reader.keeps_unique_suffix();
  bool would_lose_probe_flag =
      records.empty() && reader.traits().probe_based && reader.function_count() != 0;
  if (would_lose_probe_flag) {
    FunctionBuilder placeholder;
    placeholder.start(part.names().intern(kPlaceholder));
    part.add(placeholder.finish());
  }
  if (!reader.has_symbol_list())
    return part;
  part.add_symbol(kPlaceholder);
  for (Name name : names) {
    SPROF_TRY(bool listed, reader.in_symbol_list(name));
    if (listed)
      part.add_symbol(name);
  }
  return part;
}

// The compiler takes a function to be cold, or new, only if its name is nowhere in the profile.
Result<void> keep_names_and_summary(const Reader &reader, std::span<const Name> names,
                                    Profile &part) {
  for (Name name : names) {
    SPROF_TRY(std::optional<NameId> known, reader.find_name(name));
    if (known)
      part.keep_name(name);
  }
  if (part.has_summary_of_whole()) // From Reader::extract().
    return {};
  SPROF_TRY(Summary summary, summary_of(reader));
  part.set_stored_summary(std::move(summary));
  return {};
}

} // namespace

Result<Profile> slice(const Reader &reader, const Program &module, const SliceOptions &options) {
  SPROF_CHECK(validate(module));
  std::vector<Name> names = spellings_in(module, reader);
  SPROF_TRY(std::vector<FunctionIndex> records, reader.select(names));
  if (options.rename_candidates)
    SPROF_CHECK(add_llvm_rename_candidates(reader, module, records));
  SPROF_TRY(Profile part, extract_with_symbols(reader, names, records, Versions::Heaviest));
  SPROF_CHECK(keep_names_and_summary(reader, names, part));
  return part;
}

Result<Profile> repaired_slice(const Reader &reader, const Program &module, const Match &found,
                               const SliceOptions &options) {
  if (found.renames.empty() && found.maps.empty() && !reader.has_versions())
    return slice(reader, module, options);

  SPROF_CHECK(validate(module));
  std::vector<Name> names = spellings_in(module, reader);
  SPROF_TRY(std::vector<FunctionIndex> records, reader.select(names));
  records.insert(records.end(), found.records.begin(), found.records.end());
  // LLVM may still look for renames of the functions that sprof left unmatched.
  if (options.rename_candidates)
    SPROF_CHECK(add_llvm_rename_candidates(reader, module, records));
  SPROF_TRY(Profile stale, extract_with_symbols(reader, names, records, Versions::All));
  SPROF_TRY(Profile part, apply_match(stale, found));
  keep_what_compilers_see(part);
  SPROF_CHECK(keep_names_and_summary(reader, names, part));
  for (const Rename &rename : found.renames)
    part.keep_name(found.names[rename.new_name]);
  return part;
}

} // namespace sprof
