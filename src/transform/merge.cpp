// A merge must not depend on the order of its inputs, and its memory must follow the size of the
// result. So it keeps a running sum for each key and checksum, with versions apart as
// profile/versions.h describes, and the choice among them waits for finish(). So does
// rounding, as weighting.h describes.
#include "sprof/merge.h"

#include "names/name_list.h"
#include "profile/batch.h"
#include "profile/counts.h"
#include "profile/descriptions.h"
#include "profile/gcov_symbols.h"
#include "profile/keys.h"
#include "profile/running_sum.h"
#include "profile/totals.h"
#include "profile/versions.h"
#include "sprof/transform.h"
#include "support/containers/id_table.h"
#include "support/containers/runs.h"
#include "support/parallel.h"
#include "transform/partial_sum.h"
#include "transform/weighting.h"

#include <atomic>
#include <deque>
#include <mutex>
#include <string>
#include <tuple>

namespace sprof {
namespace {

// If fewer faint counts than this are expected to drop, it may be that none does.
constexpr uint64_t kSureDrops = 64;
// If the fractions add up to less than this, it may be that all are rounded down.
constexpr uint64_t kSureCarries = 64;
// How often a total that has stopped changing is rounded again, before it is just rounded down.
constexpr uint64_t kMaxDraws = 256;

bool may_stall(uint64_t faint, Weight weight) {
  return faint != 0 && Wide{faint} * (weight.denominator - weight.numerator) <
                           Wide{kSureDrops} * weight.denominator;
}

// A function clashes once for each place where it is inlined. A merge reports the sum of those.
std::vector<ChecksumClash> sum_clashes(std::span<const ChecksumClash> occurrences) {
  std::vector<ChecksumClash> clashes(occurrences.begin(), occurrences.end());
  auto key = [](const ChecksumClash &clash) {
    return std::tie(clash.name, clash.kept_checksum, clash.dropped_checksum);
  };
  auto add = [](ChecksumClash &sum, const ChecksumClash &more) {
    add_to(sum.dropped_samples, more.dropped_samples);
  };
  clashes.resize(sort_and_sum(std::span(clashes), key, add));
  std::ranges::sort(clashes, [&](const ChecksumClash &a, const ChecksumClash &b) {
    if (a.dropped_samples != b.dropped_samples)
      return a.dropped_samples > b.dropped_samples;
    return key(a) < key(b);
  });
  return clashes;
}

bool is_in_shard(Name name, const MergeOptions &options) {
  return static_cast<uint64_t>(name.guid()) % options.shard_count == options.shard;
}

Result<void> check_same_kind(bool earlier, bool next, const std::string &kind) {
  if (earlier == next)
    return {};
  return Error{ErrorCode::Incompatible,
               next ? "a " + kind + " profile cannot be merged with earlier inputs that are not"
                    : "this profile is not " + kind + ", but earlier inputs are"};
}

// A shard has only a fingerprint of the other functions, which a partial sum would count again.
Result<void> require_unsharded(const MergeOptions &options) {
  if (options.shard_count == 1)
    return {};
  return Error{ErrorCode::InvalidArgument, "a sharded merge neither makes nor takes partial sums"};
}

} // namespace

struct Merger::Impl {
  /// The sum so far for one key and checksum.
  struct Slot {
    NameId name;
    uint64_t checksum;
    std::vector<Frame> callers;
    RunningSum sum = {};
    RunningSum fractions = {}; ///< Empty as long as every weight is whole.
    std::mutex mutex = {};
  };

  struct Worker {
    VersionedBuilder input; ///< One function of the input, with the result's name ids.
    VersionedBuilder sum;
    BodySet bodies; ///< Of the functions that this shard takes, if the input has descriptions.
    // Of the whole input, whatever the shard, if its weight is not whole.
    uint64_t fingerprint = 0;
    uint64_t faint_counts = 0;
    Wide fractions = 0;
    /// The fingerprint of the whole parts of the functions that other shards take.
    uint64_t skipped = 0;
  };

  MergeOptions options;
  /// Guards `profile` and what follows, up to `saturated`.
  std::mutex profile_mutex;
  /// The traits, names, symbols and descriptions so far. It gets its functions in finish().
  Profile profile;
  GcovSymbolTable gcov_symbols;
  bool has_input = false;
  bool has_functions = false;
  FractionalInputs fractional;
  std::atomic<bool> saturated = false;
  /// Some input had a total that its lines do not give.
  std::atomic<bool> has_own_totals = false;
  /// The sum of every Worker::skipped.
  std::atomic<uint64_t> skipped = 0;

  /// Guards finding and making a slot. Each slot has a mutex of its own for its sum.
  std::mutex slots_mutex;
  std::deque<Slot> slots;
  IdTable by_key;

  Slot &slot_for(const detail::Draft &draft, uint64_t checksum) {
    NameId name = draft.nodes[0].name;
    uint64_t hash = hash_combine(hash_key(name, draft.callers), checksum);
    std::scoped_lock lock(slots_mutex);
    uint32_t index = by_key.insert(hash, static_cast<uint32_t>(slots.size()), [&](uint32_t i) {
      return slots[i].name == name && slots[i].checksum == checksum &&
             std::ranges::equal(slots[i].callers, draft.callers);
    });
    if (index == slots.size()) {
      Slot &slot = slots.emplace_back();
      slot.name = name;
      slot.checksum = checksum;
      slot.callers.assign(draft.callers.begin(), draft.callers.end());
    }
    return slots[index];
  }

  // A profile with no functions has no kind, so it fits with any other.
  Result<void> add_traits(const Traits &next, bool next_has_functions) {
    Traits &traits = profile.traits();
    if (next_has_functions) {
      if (has_functions) {
        SPROF_CHECK(check_same_kind(traits.probe_based, next.probe_based, "probe-based"));
        SPROF_CHECK(
            check_same_kind(traits.context_sensitive, next.context_sensitive, "context-sensitive"));
      }
      traits.md5_names = next.md5_names && (traits.md5_names || !has_functions);
      traits.probe_based = next.probe_based;
      traits.context_sensitive = next.context_sensitive;
      has_functions = true;
    } else if (!has_functions) {
      traits.md5_names |= next.md5_names;
      traits.probe_based |= next.probe_based;
      traits.context_sensitive |= next.context_sensitive;
    }
    for (bool Traits::*flag :
         {&Traits::pre_inlined, &Traits::flow_sensitive, &Traits::partial, &Traits::unique_suffixes,
          &Traits::vtables, &Traits::split_layout, &Traits::derived_totals})
      traits.*flag |= next.*flag;
    // A result that some inputs did not need zstd for must stay readable by compilers.
    bool mixed = has_input && traits.compression != next.compression;
    traits.compression = mixed ? Compression::Zlib : next.compression;
    traits.gcov_version = std::max(traits.gcov_version, next.gcov_version);
    has_input = true;
    return {};
  }

  /// Returns the result's id for each of the source's.
  std::vector<NameId> add_names(const Source &source) {
    if (!source.traits().gcov_symbols)
      return profile.names().intern_all(source.names());
    NameList names;
    for (uint32_t id = 0; id < source.names().size(); id++) {
      Name name = source.names()[NameId{id}];
      const GcovSymbol *known = find_gcov_symbol(source.traits(), name);
      names.add(known ? Name(gcov_symbols.add(*known)) : name);
    }
    return profile.names().intern_all(names);
  }

  /// Gives the names from gcov 3 their final spelling.
  void shorten_names() {
    NameList shortened;
    for (uint32_t id = 0; id < profile.names().size(); id++)
      shortened.add(gcov_symbols.final_name(profile.names()[NameId{id}]));
    NameTable names;
    names.intern_all(shortened);
    if (names.size() == shortened.size()) {
      profile.names() = std::move(names);
    } else {
      // Some input had such a function without its file, and the two must now be summed.
      std::vector<NamePair> renames;
      for (const auto &[name, symbol] : gcov_symbols.by_long_name())
        renames.push_back({name, gcov_symbols.final_name(name).str()});
      // Nothing can fail in renaming a profile that is in memory.
      bool unique_suffixes = profile.traits().unique_suffixes;
      profile = *rename(profile, renames, {.threads = options.threads});
      profile.traits().unique_suffixes = unique_suffixes;
    }
    profile.traits().gcov_symbols = as_trait(gcov_symbols.by_final_name());
  }

  void add_part(Worker &worker, Slot &slot, RunningSum &sum) {
    Function part = worker.input.finish();
    std::scoped_lock lock(slot.mutex);
    sum.add(part, worker.sum);
    if (draft_of(worker.input).saturated || draft_of(worker.sum).saturated)
      saturated = true;
  }

  void add_function(Worker &worker, Function function, const NameMapper &rename, Weight weight) {
    worker.input.start_copy(function, rename);
    if (weight.numerator != weight.denominator)
      keep_whole_parts(draft_of(worker.input), weight);
    Slot &slot = slot_for(draft_of(worker.input), function.root().checksum());
    add_part(worker, slot, slot.sum);
    if (is_whole(weight))
      return;
    worker.input.start_copy(function, rename);
    keep_fractions(draft_of(worker.input), weight);
    add_part(worker, slot, slot.fractions);
  }

  Result<void> take_descriptions(const Source &source, const BodySet &bodies,
                                 const NameMapper &rename) {
    SPROF_TRY(std::vector<DescribedBody> described, find_descriptions(source, bodies.keys()));
    std::scoped_lock lock(profile_mutex);
    add_descriptions(profile, std::move(described), rename);
    return {};
  }

  static void skip_function(Worker &worker, Function function, const Names &names, Weight weight) {
    if (is_whole(weight)) {
      worker.skipped += fingerprint(function, names) * (weight.numerator / weight.denominator);
      return;
    }
    worker.input.start_copy(function, [](NameId id) { return id; });
    keep_whole_parts(draft_of(worker.input), weight);
    worker.skipped += fingerprint(worker.input.finish(), names);
  }

  void note_fractional_input(std::span<const PerWorker<Worker>> workers, Weight weight) {
    uint64_t input_fingerprint = 0;
    uint64_t faint = 0;
    for (const Worker &worker : workers) {
      input_fingerprint += worker.fingerprint;
      faint += worker.faint_counts;
    }
    std::scoped_lock lock(profile_mutex);
    fractional.contents_seed += mix_seed(0, input_fingerprint);
    for (const Worker &worker : workers)
      fractional.fractions += worker.fractions;
    fractional.truncated += is_truncated(weight) ? 1 : 0;
    fractional.fades |= weight.numerator < weight.denominator;
    if (may_stall(faint, weight))
      fractional.stalling.push_back(input_fingerprint);
  }

  std::vector<UnroundedFunction> take_sums() {
    std::vector<UnroundedFunction> sums(slots.size());
    std::vector<VersionedBuilder> builders(worker_count(slots.size(), options.threads));
    auto take_range = [&](size_t begin, size_t end, unsigned worker) {
      for (size_t i = begin; i < end; i++) {
        sums[i].sum = slots[i].sum.take(builders[worker]);
        if (!slots[i].fractions.empty())
          sums[i].fractions = slots[i].fractions.take(builders[worker]);
      }
      if (draft_of(builders[worker]).saturated)
        saturated = true;
      return Result<void>();
    };
    // No task can fail.
    (void)parallel_ranges(slots.size(), kFunctionsPerTask, options.threads, take_range);
    slots.clear();
    return sums;
  }

  /// With no seed, there is no dither.
  Function carries_of(const UnroundedFunction &function, std::optional<uint64_t> seed,
                      Worker &worker) const {
    uint64_t dither = seed ? dither_for(*function.fractions, profile.names(), *seed) : 0;
    return round_fractions(*function.fractions, profile.names(), dither, fractional.truncated,
                           worker.input);
  }

  std::optional<uint64_t> choose_seed(std::span<const UnroundedFunction> sums) const {
    // Inputs of whole weight enter the seed through the sums, so that only a merge which rounds
    // has to hash them. Fingerprints are linear, so every shard arrives at the same number.
    uint64_t of_whole_parts = skipped;
    for (const UnroundedFunction &function : sums)
      of_whole_parts += fingerprint(*function.sum, profile.names());
    uint64_t seed = mix_seed(fractional.contents_seed, of_whole_parts);
    const std::vector<uint64_t> &stalling = fractional.stalling;
    bool may_repeat = !stalling.empty() || fractional.fractions < Wide{kSureCarries} * kUnit;
    if (may_repeat && options.seed)
      return mix_seed(seed, *options.seed);
    // A shard cannot tell whether the others have changed.
    if (stalling.empty() || options.shard_count != 1)
      return seed;

    Worker worker;
    for (uint64_t draw = 0; draw < kMaxDraws; draw++) {
      uint64_t result = of_whole_parts;
      for (const UnroundedFunction &function : sums)
        if (function.fractions)
          result += fingerprint(carries_of(function, seed + draw, worker), profile.names());
      // With nothing carried, no other draw could make the result smaller.
      if (result == of_whole_parts || std::ranges::count(stalling, result) == 0)
        return seed + draw;
    }
    return std::nullopt;
  }

  void add_carries(std::span<UnroundedFunction> sums) {
    if (std::ranges::none_of(
            sums, [](const UnroundedFunction &function) { return bool(function.fractions); }))
      return;
    std::optional<uint64_t> seed = choose_seed(sums);
    Worker worker;
    for (UnroundedFunction &function : sums) {
      if (!function.fractions)
        continue;
      function.sum.assign(sum_pair(*function.sum, carries_of(function, seed, worker), worker.sum));
      function.fractions = {};
    }
    saturated = saturated || draft_of(worker.sum).saturated;
  }
};

Merger::Merger(const MergeOptions &options) : impl_(std::make_unique<Impl>()) {
  impl_->options = options;
}
Merger::Merger(Merger &&) noexcept = default;
Merger &Merger::operator=(Merger &&) noexcept = default;
Merger::~Merger() = default;

Result<void> Merger::add(const Source &source, Weight weight) {
  const MergeOptions &options = impl_->options;
  if (weight.denominator == 0)
    return Error{ErrorCode::InvalidArgument, "a weight's denominator must not be 0"};
  if (options.shard >= options.shard_count)
    return Error{ErrorCode::InvalidArgument, "the shard must be below the shard count"};
  SPROF_CHECK(source.prepare(options.threads));
  SPROF_TRY(std::vector<Name> symbols, source.symbols());
  std::unique_lock lock(impl_->profile_mutex);
  SPROF_CHECK(impl_->add_traits(source.traits(), source.function_count() != 0));
  for (Name symbol : symbols)
    impl_->profile.add_symbol(symbol);
  std::vector<NameId> ids = impl_->add_names(source);
  lock.unlock();

  NameMapper rename = [&](NameId id) { return ids[index_of(id)]; };
  std::vector<PerWorker<Impl::Worker>> workers(
      worker_count(source.function_count(), options.threads));
  // Gcov cannot hold probes, so their totals need no look.
  bool may_have_own_totals = !source.traits().derived_totals && !source.traits().probe_based;
  auto add_function = [&](Function function, FunctionIndex, unsigned index) {
    Impl::Worker &worker = workers[index];
    if (!is_whole(weight)) {
      worker.fingerprint += fingerprint(function, source.names());
      worker.fractions += sum_of_fractions(function, weight);
    }
    if (may_have_own_totals && !impl_->has_own_totals && !totals_are_sums(function))
      impl_->has_own_totals = true;
    if (weight.numerator < weight.denominator)
      worker.faint_counts += faint_counts(function, weight);
    if (options.shard_count == 1 || is_in_shard(source.names()[function.name()], options)) {
      impl_->add_function(worker, function, rename, weight);
      if (source.has_descriptions())
        worker.bodies.add(function);
    } else {
      Impl::skip_function(worker, function, source.names(), weight);
    }
    return Result<void>();
  };
  SPROF_CHECK(for_each_version(source, options.threads, add_function));
  for (const Impl::Worker &worker : workers) {
    impl_->skipped += worker.skipped;
    SPROF_CHECK(impl_->take_descriptions(source, worker.bodies, rename));
  }
  if (!is_whole(weight))
    impl_->note_fractional_input(workers, weight);
  return {};
}

Result<std::vector<std::string>> Merger::partial_sums(uint32_t parts) && {
  SPROF_CHECK(require_unsharded(impl_->options));
  if (parts == 0)
    return Error{ErrorCode::InvalidArgument, "a partial sum needs at least one part"};
  const Profile &profile = impl_->profile;
  std::vector<UnroundedFunction> sums = impl_->take_sums();
  PartialSum whole{.traits = profile.traits(),
                   .has_input = impl_->has_input,
                   .has_functions = impl_->has_functions,
                   .has_own_totals = impl_->has_own_totals,
                   .saturated = impl_->saturated,
                   .fractional = impl_->fractional,
                   .functions = std::move(sums)};
  for (uint32_t id = 0; id < profile.names().size(); id++)
    whole.names.add(profile.names()[NameId{id}]);
  SPROF_TRY(whole.symbols, profile.symbols());
  for (const auto &[name, symbol] : impl_->gcov_symbols.by_long_name())
    whole.gcov_symbols.push_back(symbol);
  BodySet bodies;
  if (profile.has_descriptions())
    for (const UnroundedFunction &function : whole.functions)
      bodies.add(*function.sum);
  SPROF_TRY(whole.descriptions, find_descriptions(profile, bodies.keys()));
  return encode_in_parts(whole, parts);
}

Result<void> Merger::add_partial_sum(std::string_view bytes) {
  SPROF_CHECK(require_unsharded(impl_->options));
  SPROF_TRY(PartialSum more, decode_partial_sum(bytes));
  if (!more.has_input)
    return {};
  std::unique_lock lock(impl_->profile_mutex);
  SPROF_CHECK(impl_->add_traits(more.traits, more.has_functions));
  for (Name symbol : more.symbols)
    impl_->profile.add_symbol(symbol);
  for (const GcovSymbol &symbol : more.gcov_symbols)
    impl_->gcov_symbols.add(symbol);
  impl_->fractional.add(more.fractional);
  std::vector<NameId> ids = impl_->profile.names().intern_all(more.names);
  NameMapper rename = [&](NameId id) { return ids[index_of(id)]; };
  add_descriptions(impl_->profile, std::move(more.descriptions), rename);
  lock.unlock();

  if (more.has_own_totals)
    impl_->has_own_totals = true;
  if (more.saturated)
    impl_->saturated = true;
  Impl::Worker worker;
  for (const UnroundedFunction &function : more.functions) {
    worker.input.start_copy(*function.sum, rename);
    Impl::Slot &slot = impl_->slot_for(draft_of(worker.input), (*function.sum).root().checksum());
    impl_->add_part(worker, slot, slot.sum);
    if (function.fractions) {
      worker.input.start_copy(*function.fractions, rename);
      impl_->add_part(worker, slot, slot.fractions);
    }
  }
  return {};
}

Merged Merger::finish() && {
  std::vector<UnroundedFunction> final_sums = impl_->take_sums();
  impl_->add_carries(final_sums);
  std::vector<OwnedFunction> sums;
  sums.reserve(final_sums.size());
  for (UnroundedFunction &function : final_sums)
    sums.push_back(std::move(function.sum));
  // Threads made the slots in no fixed order.
  std::ranges::sort(sums, key_less, &OwnedFunction::operator*);

  Profile &profile = impl_->profile;
  adopt_functions(profile, std::move(sums));
  if (!impl_->gcov_symbols.empty())
    impl_->shorten_names();
  profile.traits().derived_totals &= !impl_->has_own_totals;
  if (impl_->fractional.fades)
    drop_faded_versions(profile);
  for (uint32_t id = 0; id < profile.names().size(); id++)
    profile.traits().md5_names |= !profile.names()[NameId{id}].has_text();

  std::vector<ChecksumClash> clashes = sum_clashes(profile.clashes());
  return {std::move(profile), std::move(clashes), impl_->saturated};
}

} // namespace sprof
