#include "bisect/mixer.h"

#include "profile/descriptions.h"
#include "profile/keys.h"
#include "profile/versions.h"
#include "support/stable_hash.h"
#include "transform/selection.h"
#include "transform/tally.h"

#include <algorithm>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <utility>

namespace sprof {
namespace {

Result<void> check_same_kind(const Source &good, const Source &bad) {
  // A profile with no functions has no kind.
  if (good.function_count() == 0 || bad.function_count() == 0)
    return {};
  for (auto [trait, kind] : {std::pair(&Traits::probe_based, "probe-based"),
                             std::pair(&Traits::context_sensitive, "context-sensitive")})
    if (good.traits().*trait != bad.traits().*trait)
      return Error{ErrorCode::Incompatible, std::string("only one of the profiles is ") + kind +
                                                ", so their functions cannot be mixed"};
  return {};
}

uint64_t hash_fields(std::initializer_list<uint64_t> fields) {
  uint64_t hash = fields.size();
  for (uint64_t field : fields)
    hash = stable_combine(hash, field);
  return hash;
}

/// Hashes all that a record holds. Two profiles number their names differently, and list whatever
/// shares a location in the order of those numbers. So it takes GUIDs, and sums the parts.
class RecordHasher {
public:
  explicit RecordHasher(const Names &names) {
    for (uint32_t id = 0; id < names.size(); id++)
      guids_.push_back(static_cast<uint64_t>(names[NameId{id}].guid()));
  }

  uint64_t operator()(Function record) const {
    uint64_t hash = hash_fields({record.head(), hash_tree(record.root())});
    for (const Frame &caller : record.callers())
      hash = hash_fields({hash, guid(caller.name), caller.location.key()});
    return hash;
  }

private:
  uint64_t guid(NameId name) const { return guids_[index_of(name)]; }

  uint64_t hash_targets(std::span<const Target> targets) const {
    uint64_t sum = 0;
    for (const Target &target : targets)
      sum += hash_fields({target.location.key(), guid(target.name), target.count});
    return sum;
  }

  uint64_t hash_tree(Node node) const {
    uint64_t parts = 0;
    for (const Line &line : node.lines())
      parts += hash_fields({line.location.key(), line.count});
    for (Node inlinee : node.inlinees())
      parts += hash_tree(inlinee);
    return hash_fields({guid(node.name()), node.site().key(), node.total(), node.checksum(),
                        node.attributes(), parts, hash_targets(node.targets()),
                        hash_targets(node.vtables())});
  }

  std::vector<uint64_t> guids_;
};

/// What the two profiles hold of one function.
struct ComparedFunction {
  Suspect suspect;
  /// Sums over its records and their versions.
  uint64_t good_hash = 0;
  uint64_t bad_hash = 0;
};

Result<void> add_side(const Source &source, std::optional<uint64_t> Suspect::*samples,
                      uint64_t ComparedFunction::*hash,
                      std::map<Guid, ComparedFunction> &functions) {
  RecordHasher hash_record(source.names());
  return for_each_version(source, 1, [&](Function version, FunctionIndex, unsigned) {
    Name name = source.names()[version.name()];
    auto [entry, is_new] = functions.try_emplace(name.guid());
    ComparedFunction &function = entry->second;
    if (is_new || name.has_text())
      function.suspect.name = name;
    std::optional<uint64_t> &sum = function.suspect.*samples;
    sum = saturating_add(sum.value_or(0), samples_in(version.root()));
    function.*hash += hash_record(version);
    return Result<void>();
  });
}

Result<std::vector<Suspect>> find_suspects(const Source &good, const Source &bad) {
  std::map<Guid, ComparedFunction> functions;
  SPROF_CHECK(add_side(good, &Suspect::good_samples, &ComparedFunction::good_hash, functions));
  SPROF_CHECK(add_side(bad, &Suspect::bad_samples, &ComparedFunction::bad_hash, functions));
  auto samples_of = [&](Guid guid) {
    const Suspect &suspect = functions[guid].suspect;
    return std::max(suspect.good_samples, suspect.bad_samples);
  };
  std::vector<std::pair<std::optional<uint64_t>, Guid>> order;
  for (const auto &[guid, function] : functions)
    if (function.good_hash != function.bad_hash)
      order.emplace_back(samples_of(guid), guid);
  std::ranges::sort(order, std::greater());
  std::vector<Suspect> suspects;
  suspects.reserve(order.size());
  for (const auto &[samples, guid] : order)
    suspects.push_back(functions[guid].suspect);
  return suspects;
}

// LLVM takes a function to be cold if the symbol list has it and the name table does not. With
// probes, one that the table lacks may be given the record of another, as if renamed. So leaving
// out a record must not take the names of its callees out of the table.
Result<std::vector<NameId>> names_to_keep(const Source &bad) {
  SPROF_TRY(std::vector<Name> symbols, bad.symbols());
  std::vector<NameId> names;
  if (symbols.empty() && !bad.traits().probe_based)
    return names;
  // The names that only hidden versions use are not in the table that compilers read.
  std::vector<bool> is_hidden(bad.names().size());
  SPROF_CHECK(for_each_version(bad, 1, [&](Function version, FunctionIndex, unsigned) {
    version.for_each_name([&](NameId name) { is_hidden[index_of(name)] = true; });
    return Result<void>();
  }));
  SPROF_CHECK(for_each_function(bad, [&](Function function) {
    function.for_each_name([&](NameId name) { is_hidden[index_of(name)] = false; });
  }));
  for (uint32_t id = 0; id < is_hidden.size(); id++)
    if (!is_hidden[id])
      names.push_back(NameId{id});
  return names;
}

// Makes room in the bad profile's traits for the records of the good one.
void admit(const Source &good, const Source &bad, Traits &traits) {
  if (bad.function_count() == 0) {
    traits.probe_based = good.traits().probe_based;
    traits.context_sensitive = good.traits().context_sensitive;
  }
  traits.vtables |= good.traits().vtables;
  if (!good.traits().gcov_symbols)
    return;
  GcovSymbols symbols = traits.gcov_symbols ? *traits.gcov_symbols : GcovSymbols();
  symbols.insert(good.traits().gcov_symbols->begin(), good.traits().gcov_symbols->end());
  traits.gcov_symbols = std::make_shared<const GcovSymbols>(std::move(symbols));
}

Result<std::vector<std::optional<uint32_t>>>
suspects_of_records(const Source &source, std::span<const Suspect> suspects, unsigned threads) {
  std::unordered_map<Guid, uint32_t> positions;
  for (uint32_t position = 0; position < suspects.size(); position++)
    positions[suspects[position].name.guid()] = position;
  SPROF_TRY(std::vector<KeyedTotal> keys, list_keys(source, threads));
  std::vector<std::optional<uint32_t>> found(keys.size());
  for (const KeyedTotal &key : keys)
    if (auto suspect = positions.find(source.names()[key.name].guid()); suspect != positions.end())
      found[index_of(key.index)] = suspect->second;
  return found;
}

} // namespace

Result<Mixer> Mixer::create(const Source &good, const Source &bad, unsigned threads) {
  SPROF_CHECK(check_same_kind(good, bad));
  SPROF_CHECK(good.prepare(threads));
  SPROF_CHECK(bad.prepare(threads));
  Mixer mixer(good, bad);
  SPROF_TRY(mixer.suspects_, find_suspects(good, bad));
  for (Side *side : {&mixer.good_, &mixer.bad_}) {
    SPROF_TRY(side->suspect_of_record,
              suspects_of_records(*side->source, mixer.suspects_, threads));
  }
  SPROF_TRY(mixer.summary_, summary_of(bad, threads));
  SPROF_TRY(mixer.kept_names_, names_to_keep(bad));
  return mixer;
}

Result<Profile> Mixer::mix(const SuspectSet &from_bad) const {
  std::vector<bool> is_from_good(suspects_.size(), true);
  for (uint32_t suspect : from_bad)
    is_from_good[suspect] = false;

  SPROF_TRY(Profile mixture, Profile::like(*bad_.source));
  admit(*good_.source, *bad_.source, mixture.traits());
  std::vector<OwnedFunction> copies;
  for (const Side *side : {&bad_, &good_}) {
    std::vector<FunctionIndex> records;
    for (uint32_t index = 0; std::optional<uint32_t> suspect : side->suspect_of_record) {
      const Side *giver = suspect && is_from_good[*suspect] ? &good_ : &bad_;
      if (giver == side)
        records.push_back(FunctionIndex{index});
      index++;
    }
    SPROF_CHECK(copy_all_versions(Selection(*side->source, std::move(records)), mixture, copies));
  }
  adopt_functions(mixture, std::move(copies));
  for (NameId name : kept_names_)
    mixture.keep_name(bad_.source->names()[name]);
  mixture.set_stored_summary(summary_);
  return mixture;
}

} // namespace sprof
