#include "writer/plan.h"

#include "format/layout.h"
#include "names/name_list.h"
#include "profile/access.h"
#include "profile/batch.h"
#include "profile/counts.h"
#include "profile/line_checksum.h"
#include "profile/summary_builder.h"
#include "profile/versions.h"
#include "support/parallel.h"
#include "writer/readable.h"

#include <atomic>
#include <numeric>

namespace sprof {
namespace {

// Returns whether every location fits the formats.
bool note_contents(const Plan &plan, Function function, Plan::Contents &contents) {
  // A location's key has the line offset in its high half, so one OR bounds both of its fields.
  uint64_t bits = 0;
  for (const Line &line : function.all_lines())
    bits |= line.location.key();
  for (const Target &vtable : function.all_vtables())
    bits |= vtable.location.key();
  for (const Frame &frame : function.callers())
    bits |= frame.location.key();
  uint64_t site_bits = 0;
  for (Node node : function.nodes())
    site_bits |= node.site().key();
  contents.discriminator_bits |= static_cast<uint32_t>(bits | site_bits);
  contents.site_line_bits |= static_cast<uint32_t>(site_bits >> 32);

  if (data_of(function).extras != nullptr) {
    contents.vtables |= !function.all_vtables().empty();
    for (Node node : function.nodes()) {
      contents.checksums |= node.checksum() != 0;
      contents.attributes |= node.attributes() != 0;
    }
    contents.inlinee_metadata |= plan.has_inlinee_metadata(function);
  }
  return bits >> 32 <= format::kMaxLine;
}

void add_contents(Plan::Contents &sum, const Plan::Contents &more) {
  sum.vtables |= more.vtables;
  sum.checksums |= more.checksums;
  sum.attributes |= more.attributes;
  sum.inlinee_metadata |= more.inlinee_metadata;
  sum.discriminator_bits |= more.discriminator_bits;
  sum.site_line_bits |= more.site_line_bits;
}

// Who mentions a name.
enum class Use : uint8_t { None, Visible, Hidden };

// Any thread may call it. A name keeps the use that it is given first.
auto name_marker(std::span<Use> used, Use use) {
  return [flags = used.data(), use](NameId id) {
    // Reading first keeps the cache line shared.
    if (std::atomic_ref flag(flags[index_of(id)]);
        flag.load(std::memory_order_relaxed) == Use::None)
      flag.store(use, std::memory_order_relaxed);
  };
}

// Adds to `contents`, or says why the function cannot be written.
Result<void> inspect(const Plan &plan, Function function, Plan::Contents &contents) {
  auto refuse = [&](const char *why) {
    return Error{ErrorCode::InvalidArgument, plan.source.names()[function.name()].str() + why};
  };
  if (!note_contents(plan, function, contents))
    return refuse(" has a line offset above 65535, which no format can hold");
  if (!plan.source.traits().context_sensitive && !function.callers().empty())
    return refuse(" has callers, but the profile is not context-sensitive");
  return require_readable(function, plan.source.names(), plan.options.limits);
}

// Whether only the versions section can hold all of `function`, even if it has no other version.
bool outgrows_record(const Plan &plan, Function function) {
  return plan.holds_versions() && plan.source.traits().context_sensitive &&
         plan.has_inlinee_metadata(function);
}

// Fills plan.descriptions in the order of name ids. For a line profile it returns a flag for each
// name whose checksums a reader cannot work out from them, or nothing if there is no such name.
Result<std::vector<bool>> note_descriptions(Plan &plan) {
  bool probes = plan.source.traits().probe_based;
  SPROF_TRY(std::vector<BodyKey> bodies, list_bodies(plan.source, plan.options.threads));
  if (probes)
    std::erase_if(bodies, [](BodyKey body) { return body.checksum == 0; });
  SPROF_TRY(std::vector<DescribedBody> described, find_descriptions(plan.source, bodies));
  std::vector<bool> has_sole(plan.source.names().size());
  for (DescribedBody &body : described) {
    // A reader takes a line checksum from the bytes, so it would not find these.
    if (!probes && body.key.checksum != line_checksum_of(body.description))
      continue;
    bool is_sole = std::ranges::equal_range(bodies, body.key.name, {}, &BodyKey::name).size() == 1;
    has_sole[index_of(body.key.name)] = is_sole;
    plan.descriptions.push_back({std::move(body), is_sole});
  }
  std::vector<bool> ambiguous;
  for (BodyKey body : bodies) {
    if (!probes && body.checksum != 0 && !has_sole[index_of(body.name)]) {
      ambiguous.resize(has_sole.size());
      ambiguous[index_of(body.name)] = true;
    }
  }
  return ambiguous;
}

bool has_ambiguous_checksum(Function version, const std::vector<bool> &ambiguous) {
  return !ambiguous.empty() && std::ranges::any_of(version.nodes(), [&](Node node) {
    return node.checksum() != 0 && ambiguous[index_of(node.name())];
  });
}

// plan.functions is still in index order, and the visible names have been marked. `ambiguous` is
// from note_descriptions().
Result<void> note_versions(Plan &plan, const std::vector<bool> &ambiguous, std::span<Use> used) {
  std::vector<uint32_t> counts(plan.functions.size());
  auto note = [&](Function version, FunctionIndex index, unsigned) {
    plan.functions[index_of(index)].has_versions =
        ++counts[index_of(index)] > 1 || has_inlinee_versions(version) ||
        outgrows_record(plan, version) || has_ambiguous_checksum(version, ambiguous);
    version.for_each_name(name_marker(used, Use::Hidden));
    // The versions section has every optional field, whatever they contain.
    Plan::Contents ignored;
    return inspect(plan, version, ignored);
  };
  return for_each_version(plan.source, plan.options.threads, note);
}

void rank_names(Plan &plan, std::span<const Use> used) {
  const Names &source = plan.source.names();
  std::vector<Name> names;
  std::vector<uint32_t> ids;
  names.reserve(used.size());
  ids.reserve(used.size());
  for (uint32_t id = 0; id < used.size(); id++) {
    if (used[id] != Use::None) {
      names.push_back(source[NameId{id}]);
      ids.push_back(id);
    }
  }
  SortedNames sorted = sort_positions(names, plan.options.threads);
  plan.has_duplicate_names = sorted.has_repeats;
  plan.ranks.resize(used.size());
  plan.names.reserve(names.size());
  uint32_t rank = 0;
  for (Use use : {Use::Visible, Use::Hidden}) {
    if (rank == names.size())
      break;
    for (uint32_t position : sorted.positions) {
      if (used[ids[position]] == use) {
        plan.ranks[ids[position]] = rank++;
        (use == Use::Visible ? plan.names : plan.hidden_names).push_back(names[position]);
      }
    }
  }
}

// `keys` and plan.functions are still in index order.
void rank_contexts(Plan &plan, std::vector<std::vector<Frame>> &keys) {
  for (std::vector<Frame> &key : keys)
    for (Frame &frame : key)
      frame.name = NameId{plan.rank(frame.name)};
  std::vector<uint32_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  if (!std::ranges::is_sorted(keys))
    std::ranges::sort(order, [&](uint32_t a, uint32_t b) { return keys[a] < keys[b]; });
  for (uint32_t index : order) {
    plan.functions[index].key = static_cast<uint32_t>(plan.contexts.size());
    plan.contexts.push_back(std::move(keys[index]));
  }
}

bool has_repeated_keys(const Plan &plan) {
  if (!plan.contexts.empty())
    return std::ranges::adjacent_find(plan.contexts) != plan.contexts.end();
  std::vector<uint8_t> seen(plan.names.size());
  return std::ranges::any_of(plan.functions, [&](const Plan::Entry &entry) {
    return std::exchange(seen[entry.key], 1) != 0;
  });
}

// Where each task starts, and then the end. The hottest functions come first and are the largest,
// so tasks are bounded by size as well as by count.
std::vector<size_t> cut_into_tasks(std::span<const Plan::Entry> entries) {
  constexpr size_t kItemsPerTask = 1 << 14;
  std::vector<size_t> starts = {0};
  for (size_t end = 1, items = 0; end <= entries.size(); end++) {
    items += entries[end - 1].items;
    bool is_full = items >= kItemsPerTask || end - starts.back() == kFunctionsPerTask;
    if (is_full || end == entries.size()) {
      starts.push_back(end);
      items = 0;
    }
  }
  return starts;
}

uint32_t gcov_version_of(const WriteOptions &options, const Traits &traits) {
  uint32_t own = traits.gcov_version;
  return options.gcov_version.value_or(own != 0 ? own : format::gcov::kDefaultVersion);
}

} // namespace

uint32_t Plan::gcov_version() const { return gcov_version_of(options, source.traits()); }

bool Plan::is_gcov_3() const {
  return options.format == Format::Gcov && gcov_version() == format::gcov::kVersionWithFiles;
}

bool stores_summary(const WriteOptions &options, const Traits &traits) {
  if (options.format == Format::Gcov)
    return gcov_version_of(options, traits) == format::gcov::kVersionWithFiles;
  return options.format == Format::ExtBinary || options.format == Format::Binary;
}

Result<Plan> Plan::make(const Source &source, const WriteOptions &options) {
  SPROF_CHECK(source.prepare(options.threads));
  Plan plan = {source, options};
  bool context_keys = source.traits().context_sensitive;
  bool keeps_summary = options.keep_summary ||
                       (source.has_summary_of_whole() && options.format == Format::ExtBinary);
  std::optional<Summary> stored = keeps_summary ? source.stored_summary() : std::nullopt;
  // Raw binary has no other count of its records, by which a reader could tell that it is whole.
  if (stored && options.format == Format::Binary)
    stored->num_functions = source.function_count();
  std::optional<SummaryBuilder> summary;
  bool is_llvm_binary = options.format == Format::ExtBinary || options.format == Format::Binary;
  if (!stored && stores_summary(options, source.traits()))
    summary.emplace(source, SummaryOptions{options.summary_merges_contexts, options.threads});

  plan.functions.resize(source.function_count());
  std::vector<std::vector<Frame>> keys(context_keys ? source.function_count() : 0);
  std::vector<PerWorker<Contents>> contents(worker_count(source.function_count(), options.threads));
  std::vector<Use> used(source.names().size());
  auto use = name_marker(used, Use::Visible);
  SPROF_CHECK(for_each_function(
      source, options.threads,
      [&](Function function, FunctionIndex index, unsigned worker) -> Result<void> {
        SPROF_CHECK(inspect(plan, function, contents[worker]));
        function.for_each_name(use);
        // The key is a name id until the names have been ranked.
        plan.functions[index_of(index)] = {.total = function.total(),
                                           .key = index_of(function.name()),
                                           .index = index,
                                           .items = static_cast<uint32_t>(count_items(function)),
                                           .has_inlinees = function.node_count() > 1,
                                           .has_versions = outgrows_record(plan, function)};
        if (context_keys) {
          std::vector<Frame> &key = keys[index_of(index)];
          key.reserve(function.callers().size() + 1);
          key.assign(function.callers().begin(), function.callers().end());
          key.push_back({function.name(), {}});
        }
        if (summary)
          summary->add(function, index, worker);
        return {};
      }));
  if (is_llvm_binary)
    std::ranges::for_each(source.kept_names(), use);
  std::vector<bool> ambiguous;
  if (source.has_descriptions() && plan.holds_descriptions()) {
    SPROF_TRY(ambiguous, note_descriptions(plan));
  }
  if ((source.has_versions() || !ambiguous.empty()) && plan.holds_versions())
    SPROF_CHECK(note_versions(plan, ambiguous, used));

  for (const Contents &found : contents)
    add_contents(plan.contents, found);
  SPROF_TRY(plan.summary,
            summary ? summary->finish() : Result<Summary>(stored.value_or(Summary())));

  rank_names(plan, used);
  std::ranges::sort(plan.descriptions, {}, [&](const Description &description) {
    return std::pair(plan.rank(description.body.key.name), description.body.key.checksum);
  });
  SPROF_CHECK(require_readable(plan.names, options.limits));
  SPROF_CHECK(require_readable(plan.hidden_names, options.limits));
  if (context_keys)
    rank_contexts(plan, keys);
  else
    for (Entry &entry : plan.functions)
      entry.key = plan.ranks[entry.key];
  plan.has_duplicate_names |= has_repeated_keys(plan);
  // The complement sorts the largest total first.
  bool by_total = !plan.has_context_groups();
  auto order = [&](const Entry &entry) {
    return std::pair(by_total ? ~entry.total : 0, entry.key);
  };
  if (!std::ranges::is_sorted(plan.functions, {}, order))
    std::ranges::sort(plan.functions, {}, order);
  return plan;
}

bool Plan::has_inlinee_metadata(Function function) const {
  bool counts_checksums = !has_line_descriptions(source);
  return std::ranges::any_of(function.nodes(), [&](Node node) {
    return node.index() != 0 &&
           (node.attributes() != 0 || (counts_checksums && node.checksum() != 0));
  });
}

Result<void> Plan::encode(std::span<const Entry> entries, const Encoder &encode,
                          const Collector &collect) const {
  struct EncoderState {
    FunctionBuilder scratch;
    Bytes out;
    Bytes metadata;
  };
  std::vector<size_t> starts = cut_into_tasks(entries);
  size_t tasks = starts.size() - 1;
  std::vector<PerWorker<EncoderState>> workers(worker_count(tasks, options.threads));
  return parallel_ordered(
      tasks, options.threads,
      [&](size_t task, unsigned number) -> Result<void> {
        EncoderState &worker = workers[number];
        worker.out.clear();
        worker.metadata.clear();
        announce_reads(source, starts[task], starts[task + 1],
                       [&](size_t i) { return entries[i].index; });
        for (size_t position = starts[task]; position < starts[task + 1]; position++) {
          SPROF_TRY(Function function, source.read(entries[position].index, worker.scratch));
          SPROF_CHECK(encode(function, position, worker.out, worker.metadata));
        }
        return {};
      },
      [&](size_t, unsigned number) {
        return collect(workers[number].out.view(), workers[number].metadata.view());
      });
}

} // namespace sprof
