#include "sprof/reader.h"

#include "names/base_identifiers.h"
#include "profile/access.h"
#include "profile/batch.h"
#include "profile/descriptions.h"
#include "profile/keys.h"
#include "profile/name_importer.h"
#include "profile/versions.h"
#include "reader/detect.h"
#include "support/containers/arena.h"
#include "support/containers/runs.h"
#include "support/parallel.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringRef.h>

#include <deque>
#include <mutex>

namespace sprof {
namespace {

/// Where one thread decodes functions and keeps them.
struct Loader {
  FunctionBuilder scratch;
  Arena arena;
};

// Whether context `b` is context `a` followed by further calls.
bool extends(std::span<const Frame> a_callers, NameId a_name, std::span<const Frame> b_callers) {
  return b_callers.size() > a_callers.size() && b_callers[a_callers.size()].name == a_name &&
         std::ranges::equal(a_callers, b_callers.first(a_callers.size()));
}

} // namespace

struct Reader::Impl {
  explicit Impl(InputFile input) : file(std::move(input)) {}

  InputFile file;
  std::unique_ptr<Store> store;
  /// A pointer for each function, null until it is loaded. Pages that stay null cost nothing.
  Pages cache;
  std::atomic<bool> has_loaded = false;
  std::mutex loading;
  std::deque<PerWorker<Loader>> loaders{1};
  unsigned threads = 1;
  /// Of a file that stores none; see summary_of_whole().
  std::optional<Summary> computed_summary;
  std::mutex computing_summary;
  Reader pinned{this};

  static Result<Reader> open(InputFile input, const ReadOptions &options) {
    auto impl = std::make_unique<Impl>(std::move(input));
    SPROF_TRY(impl->store, open_store(impl->file, options));
    impl->threads = options.threads;
    impl->cache = Pages(impl->store->function_count() * sizeof(void *));
    return Reader(std::move(impl));
  }

  std::atomic_ref<const detail::FunctionData *> slot(FunctionIndex index) const {
    return std::atomic_ref(
        reinterpret_cast<const detail::FunctionData **>(cache.data())[index_of(index)]);
  }

  Result<void> check_range(FunctionIndex index) const {
    if (index_of(index) < store->function_count())
      return {};
    return Error{ErrorCode::InvalidArgument,
                 "there is no function number " + std::to_string(index_of(index)), file.name()};
  }

  /// The summary for a part of this profile to carry. Text and gcov store none, but their functions
  /// are in memory, so it is computed, once. Doing so for another format would decode every record.
  Result<std::optional<Summary>> summary_of_whole() {
    bool stores_none = store->format == Format::Text || store->format == Format::Gcov;
    if (store->summary || !stores_none)
      return store->summary;
    std::scoped_lock lock(computing_summary);
    if (!computed_summary) {
      SPROF_TRY(computed_summary, compute_summary(pinned, {.threads = threads}));
    }
    return computed_summary;
  }

  /// Inflating makes even a few loads worth sharing among threads.
  size_t loads_per_task() const {
    constexpr size_t kCompressedLoads = 4;
    constexpr size_t kPlainLoads = 8 * kFunctionsPerTask;
    return store->traits.compression != Compression::None ? kCompressedLoads : kPlainLoads;
  }

  Result<std::vector<Function>> load_each(std::span<const FunctionIndex> indexes,
                                          unsigned thread_limit) {
    std::scoped_lock lock(loading);
    while (loaders.size() < worker_count(indexes.size(), thread_limit))
      loaders.emplace_back();
    std::vector<Function> functions(indexes.size(), function_at(nullptr));
    // The file's pages are released now and then, or they would stay in memory beside the decoded
    // functions.
    constexpr size_t kReleaseInterval = 64 * kFunctionsPerTask;
    SPROF_CHECK(parallel_ranges(indexes.size(), loads_per_task(), thread_limit,
                                [&](size_t begin, size_t end, unsigned worker) -> Result<void> {
                                  if (indexes.size() > kReleaseInterval &&
                                      begin % kReleaseInterval == 0)
                                    file.release(file.bytes());
                                  for (size_t i = begin; i < end; i++) {
                                    SPROF_TRY(functions[i], load(indexes[i], loaders[worker]));
                                  }
                                  return {};
                                }));
    return functions;
  }

  /// The caller holds `loading`.
  Result<Function> load(FunctionIndex index, Loader &loader) {
    if (!has_loaded)
      has_loaded = true;
    if (const detail::FunctionData *data = slot(index).load(std::memory_order_acquire))
      return function_at(data);
    SPROF_TRY(Function function, store->read(index, loader.scratch));
    if (!store->keeps_functions())
      function = store_function(function, loader.arena.allocate(stored_size(function)));
    slot(index).store(&data_of(function), std::memory_order_release);
    return function;
  }
};

Reader::Reader(std::unique_ptr<Impl> impl) : owned_(std::move(impl)), impl_(owned_.get()) {}
Reader::Reader(Impl *impl) : impl_(impl) {}
Reader::Reader(Reader &&) noexcept = default;
Reader &Reader::operator=(Reader &&) noexcept = default;
Reader::~Reader() = default;

Result<Reader> Reader::open(const std::filesystem::path &path, const ReadOptions &options) {
  SPROF_TRY(InputFile file, InputFile::open(path, options.file));
  return Impl::open(std::move(file), options);
}

Result<Reader> Reader::borrow(std::span<const std::byte> bytes, const ReadOptions &options,
                              std::string name) {
  return Impl::open(
      InputFile({reinterpret_cast<const char *>(bytes.data()), bytes.size()}, std::move(name)),
      options);
}

const Reader &Reader::pinned() const { return impl_->pinned; }
Format Reader::format() const { return impl_->store->format; }
uint64_t Reader::version() const { return impl_->store->version; }
uint64_t Reader::file_size() const { return impl_->file.bytes().size(); }
std::span<const Section> Reader::sections() const { return impl_->store->sections; }
Result<void> Reader::check_unchanged() const { return impl_->file.check_unchanged(); }
bool Reader::indexed() const { return impl_->store->indexed(); }
std::vector<std::string> Reader::skipped() const { return impl_->store->skipped(); }
const Traits &Reader::traits() const { return impl_->store->traits; }
const Names &Reader::names() const { return impl_->store->names(); }
const Names &Reader::visible_names() const { return impl_->store->visible_names(); }
uint32_t Reader::function_count() const { return impl_->store->function_count(); }
bool Reader::has_symbol_list() const { return impl_->store->has_symbol_list(); }
Result<bool> Reader::in_symbol_list(Name name) const { return impl_->store->in_symbol_list(name); }
Result<std::vector<Name>> Reader::symbols() const { return impl_->store->symbols(); }
std::optional<Summary> Reader::stored_summary() const { return impl_->store->summary; }
uint64_t Reader::records_decoded() const { return impl_->store->records_decoded; }
Result<void> Reader::prepare(unsigned threads) const { return impl_->store->prepare(threads); }

bool Reader::keeps_unique_suffix() const {
  return traits().unique_suffixes || format() != Format::ExtBinary;
}

Result<std::optional<NameId>> Reader::find_name(Name name) const {
  return impl_->store->find_name(name);
}

Result<Name> Reader::name(NameId id) const {
  if (index_of(id) >= names().size())
    return Error{ErrorCode::InvalidArgument,
                 "there is no name number " + std::to_string(index_of(id)), impl_->file.name()};
  return impl_->store->name(id);
}

Result<NameId> Reader::name_of(FunctionIndex index) const {
  SPROF_CHECK(impl_->check_range(index));
  std::vector<Frame> callers;
  SPROF_TRY(NameId id, impl_->store->key_of(index, callers));
  SPROF_CHECK(name(id));
  return id;
}

Result<std::vector<NameId>> Reader::function_names(unsigned threads) const {
  std::vector<bool> marks(names().size());
  SPROF_CHECK(impl_->store->mark_function_names(marks, threads));
  std::vector<NameId> ids;
  for (uint32_t id = 0; id < marks.size(); id++)
    if (marks[id])
      ids.push_back(NameId{id});
  return ids;
}

Result<std::vector<NameId>>
Reader::function_names_with_base(std::span<const std::string_view> identifiers,
                                 unsigned threads) const {
  std::vector<NameId> candidates;
  SPROF_TRY(bool is_indexed, impl_->store->find_by_base(identifiers, candidates));
  if (is_indexed) {
    sort_unique(candidates);
  } else {
    SPROF_TRY(candidates, function_names(threads));
  }
  llvm::DenseSet<llvm::StringRef> wanted(identifiers.begin(), identifiers.end());
  std::vector<NameId> found;
  for (NameId id : candidates) {
    SPROF_TRY(Name candidate, name(id));
    bool is_wanted = false;
    for_each_base_identifier(candidate.text(),
                             [&](std::string_view base) { is_wanted |= wanted.contains(base); });
    if (is_wanted)
      found.push_back(id);
  }
  return found;
}

Result<std::optional<FunctionIndex>> Reader::find(Name name) const {
  // A name may end thousands of contexts. An indexed file has each name once.
  if (traits().context_sensitive && indexed()) {
    SPROF_TRY(std::optional<NameId> id, find_name(name));
    return id ? find(*id, {}) : std::optional<FunctionIndex>();
  }
  std::vector<FunctionIndex> named;
  SPROF_CHECK(impl_->store->find_functions({&name, 1}, named));
  std::optional<FunctionIndex> found;
  std::vector<Frame> callers;
  for (FunctionIndex index : named) {
    SPROF_CHECK(impl_->store->key_of(index, callers));
    if (!callers.empty())
      continue;
    if (found)
      return Error{ErrorCode::Malformed,
                   "the name table has " + name.str() +
                       " twice, each with a record; rewriting the profile joins them",
                   impl_->file.name()};
    found = index;
  }
  return found;
}

Result<std::optional<FunctionIndex>> Reader::find(NameId name,
                                                  std::span<const Frame> callers) const {
  if (!traits().context_sensitive) {
    SPROF_TRY(Name text, this->name(name));
    return callers.empty() ? find(text) : std::optional<FunctionIndex>();
  }
  std::vector<Frame> its_callers;
  for (uint32_t low = 0, high = function_count(); low < high;) {
    uint32_t middle = low + (high - low) / 2;
    SPROF_TRY(NameId its_name, impl_->store->key_of(FunctionIndex{middle}, its_callers));
    std::strong_ordering order = compare_keys(its_name, its_callers, name, callers);
    if (order == 0)
      return std::optional(FunctionIndex{middle});
    if (order < 0)
      low = middle + 1;
    else
      high = middle;
  }
  return std::nullopt;
}

Result<std::vector<FunctionIndex>> Reader::select(std::span<const Name> names) const {
  std::vector<FunctionIndex> roots;
  SPROF_CHECK(impl_->store->find_functions(names, roots));
  sort_unique(roots);
  if (!traits().context_sensitive)
    return roots;

  // Functions are in context order, so the contexts that extend a root follow it directly.
  std::vector<FunctionIndex> selected;
  std::vector<Frame> root_callers;
  std::vector<Frame> callers;
  for (FunctionIndex root : roots) {
    if (!selected.empty() && root <= selected.back())
      continue;
    selected.push_back(root);
    SPROF_TRY(NameId root_name, impl_->store->key_of(root, root_callers));
    for (uint32_t next = index_of(root) + 1; next < function_count(); next++) {
      SPROF_CHECK(impl_->store->key_of(FunctionIndex{next}, callers));
      if (!extends(root_callers, root_name, callers))
        break;
      selected.push_back(FunctionIndex{next});
    }
  }
  return selected;
}

Result<Function> Reader::read(FunctionIndex index, FunctionBuilder &scratch) const {
  SPROF_CHECK(impl_->check_range(index));
  if (impl_->has_loaded)
    if (const detail::FunctionData *data = impl_->slot(index).load(std::memory_order_acquire))
      return function_at(data);
  return impl_->store->read(index, scratch);
}

void Reader::will_read(std::span<const FunctionIndex> indexes) const {
  impl_->store->will_read(indexes);
}

bool Reader::has_versions() const { return impl_->store->has_versions(); }

Result<void> Reader::read_versions(FunctionIndex index, FunctionBuilder &scratch,
                                   const VersionVisitor &visit) const {
  if (!has_versions() && !has_line_descriptions(*this))
    return Source::read_versions(index, scratch, visit);
  SPROF_CHECK(impl_->check_range(index));
  return impl_->store->read_versions(index, scratch, visit);
}

bool Reader::has_descriptions() const { return impl_->store->has_descriptions(); }

Result<std::string> Reader::description(NameId name, uint64_t checksum) const {
  SPROF_TRY(std::string_view bytes, impl_->store->description({name, checksum}));
  return std::string(bytes);
}

Result<Function> Reader::load(FunctionIndex index) const {
  SPROF_CHECK(impl_->check_range(index));
  std::scoped_lock lock(impl_->loading);
  return impl_->load(index, impl_->loaders[0]);
}

Result<std::optional<Function>> Reader::load(Name name) const {
  SPROF_TRY(std::optional<FunctionIndex> index, find(name));
  if (!index)
    return std::nullopt;
  SPROF_TRY(Function function, load(*index));
  return function;
}

Result<std::vector<Function>> Reader::load_module(std::span<const IrName> names) const {
  std::vector<Name> canonical;
  canonical.reserve(names.size());
  for (const IrName &name : names)
    canonical.emplace_back(canonical_name(name.name, name.policy, keeps_unique_suffix()));
  SPROF_TRY(std::vector<FunctionIndex> selected, select(canonical));
  return impl_->load_each(selected, impl_->threads);
}

Result<std::vector<Function>> Reader::load_all(unsigned threads) const {
  SPROF_CHECK(prepare(threads));
  std::vector<FunctionIndex> all(function_count());
  for (uint32_t i = 0; i < all.size(); i++)
    all[i] = FunctionIndex{i};
  return impl_->load_each(all, threads);
}

std::vector<FunctionIndex> Reader::loaded() const {
  std::vector<FunctionIndex> indexes;
  for (uint32_t i = 0, count = function_count(); i < count; i++)
    if (impl_->slot(FunctionIndex{i}).load(std::memory_order_relaxed) != nullptr)
      indexes.push_back(FunctionIndex{i});
  return indexes;
}

Result<Profile> Reader::extract(std::span<const FunctionIndex> functions, Versions versions) const {
  std::vector<FunctionIndex> distinct(functions.begin(), functions.end());
  sort_unique(distinct);
  size_t per_task = impl_->loads_per_task();
  std::vector<std::vector<OwnedFunction>> by_task(distinct.size() / per_task + 1);
  auto copy_range = [&](size_t begin, size_t end, unsigned) -> Result<void> {
    std::vector<OwnedFunction> &copies = by_task[begin / per_task];
    FunctionBuilder scratch;
    for (FunctionIndex index : std::span(distinct).subspan(begin, end - begin)) {
      if (versions == Versions::All) {
        SPROF_TRY(std::vector<OwnedFunction> all, copy_versions(*this, index, scratch));
        std::ranges::move(all, std::back_inserter(copies));
      } else {
        SPROF_TRY(Function function, read(index, scratch));
        copies.emplace_back(function);
      }
    }
    return {};
  };
  SPROF_CHECK(parallel_ranges(distinct.size(), per_task, impl_->threads, copy_range));

  std::vector<OwnedFunction> copies;
  copies.reserve(distinct.size());
  for (std::vector<OwnedFunction> &task : by_task)
    std::ranges::move(task, std::back_inserter(copies));
  BodySet bodies;
  if (versions == Versions::All && has_descriptions())
    for (const OwnedFunction &copy : copies)
      bodies.add(*copy);
  Profile profile(traits());
  NameImporter importer(names(), profile.names());
  importer.import_in_order(copies);
  adopt_functions(profile, std::move(copies));
  SPROF_TRY(std::vector<DescribedBody> described, find_descriptions(*this, bodies.keys()));
  add_descriptions(profile, std::move(described), std::ref(importer));
  SPROF_TRY(std::optional<Summary> summary, impl_->summary_of_whole());
  profile.set_stored_summary(std::move(summary));
  return profile;
}

Result<void> Reader::check(unsigned threads) const {
  SPROF_CHECK(for_each_function(*this, threads,
                                [](Function, FunctionIndex, unsigned) { return Result<void>(); }));
  SPROF_CHECK(impl_->store->check_rest(threads));
  if (!has_descriptions())
    return {};
  SPROF_TRY(std::vector<BodyKey> bodies, list_bodies(*this, threads));
  return impl_->store->check_descriptions(bodies);
}

} // namespace sprof
