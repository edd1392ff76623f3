// Functions are found through the index if the file has one, and otherwise through a Directory made
// while opening. Whole-file work always makes the Directory, so it does not depend on the index.
#include "reader/binary_store.h"

#include "format/section_table.h"
#include "names/guids.h"
#include "names/name_list.h"
#include "profile/access.h"
#include "profile/batch.h"
#include "profile/versions.h"
#include "reader/binary_file.h"
#include "reader/directory.h"
#include "reader/index_check.h"
#include "reader/index_lookup.h"
#include "reader/read_options.h"
#include "reader/record_decoder.h"
#include "reader/table_decoder.h"
#include "support/parallel.h"

namespace sprof {
namespace {

using format::RecordPlace;

const char *why_skipped(IndexView::State state) {
  if (state == IndexView::State::Newer)
    return "an index of a newer version is skipped";
  if (state == IndexView::State::Stale)
    return "an index left over from other contents is skipped";
  return "a damaged index is skipped";
}

class BinaryStore final : public Store {
public:
  Result<void> open(const InputFile &input, const ReadOptions &options) {
    skip_flat_ = options.skip_flat;
    SPROF_CHECK(file_.open(input, options, *this));
    index_ = file_.index();
    if (index_ == nullptr) {
      SPROF_CHECK(read_directory(options.threads));
    } else {
      SPROF_TRY(lookup_, IndexLookup::create(file_));
      input.expect_scattered_reads(true);
    }
    // Only the summary shows that a raw file was cut between two records.
    if (format == Format::Binary && summary && records_decoded < summary->num_functions)
      return file_.sections.back().error(
          ErrorCode::Truncated, file_.sections.back().size(),
          "expected the " + std::to_string(summary->num_functions) +
              " functions that the summary counts; was the file cut short?");
    return {};
  }

  const Names &visible_names() const override { return file_.name_table(); }
  const Names &names() const override { return file_.versions ? *file_.versions : visible_names(); }
  Result<Name> name(NameId id) const override {
    return file_.versions ? file_.versions->fetch(id) : file_.name_table().fetch(id);
  }
  bool keeps_functions() const override { return false; }
  bool indexed() const override { return index_ != nullptr; }
  bool has_symbol_list() const override { return file_.symbols.has_value(); }

  uint32_t function_count() const override {
    if (index_ == nullptr)
      return directory_.size();
    return skip_flat_ ? index_->nested_function_count() : index_->function_count();
  }

  Result<void> find_functions(std::span<const Name> wanted,
                              std::vector<FunctionIndex> &found) const override {
    std::vector<Guid> guids(wanted.size());
    if (index_ != nullptr || traits.md5_names)
      hash_names(wanted, guids.data());
    if (index_ == nullptr && traits.md5_names) {
      directory_.find(guids, found);
      return {};
    }
    for (size_t i = 0; i < wanted.size(); i++) {
      Name name = traits.md5_names ? Name(guids[i]) : wanted[i];
      if (index_ == nullptr)
        directory_.find(name, found);
      else
        SPROF_CHECK(lookup_->find_functions(name, guids[i], found));
    }
    // Flat functions are numbered last.
    if (skip_flat_)
      std::erase_if(found,
                    [&](FunctionIndex index) { return index_of(index) >= function_count(); });
    return {};
  }

  Result<std::optional<NameId>> find_name(Name wanted) const override {
    return lookup_ ? lookup_->find_name(wanted) : file_.name_table().find(wanted);
  }

  Result<NameId> key_of(FunctionIndex index, std::vector<Frame> &callers) const override {
    if (!uses_directory())
      return lookup_->key_of(index, callers);
    SPROF_TRY(RecordPlace place, place_in_directory(index, callers));
    return NameId{place.name};
  }

  Result<void> mark_function_names(std::vector<bool> &marks, unsigned threads) const override {
    SPROF_CHECK(read_directory(threads));
    for (uint32_t function = 0; function < directory_.size(); function++)
      marks[directory_.place(function).name] = true;
    return {};
  }

  Result<bool> find_by_base(std::span<const std::string_view> identifiers,
                            std::vector<NameId> &found) const override {
    // The map also has the names of flat functions.
    if (index_ == nullptr || !index_->has_bases() || skip_flat_)
      return false;
    for (std::string_view identifier : identifiers)
      SPROF_CHECK(
          index_->search(format::kBaseBuckets, format::base_key(identifier), [&](uint64_t id) {
            found.push_back(NameId{static_cast<uint32_t>(id)});
            return Result<void>();
          }));
    return true;
  }

  Result<Function> read(FunctionIndex index, FunctionBuilder &scratch) const override {
    SPROF_TRY(Records records, records_of(index));
    if (!may_differ(records))
      return decode(records, records.all(), scratch, scratch);
    SPROF_TRY(std::vector<OwnedFunction> versions, sum_repeats(records));
    VersionedBuilder builder;
    scratch.start_copy(*choose_heaviest(versions, names(), builder));
    return scratch.finish();
  }

  bool has_versions() const override { return file_.versions || repeats_may_differ(); }

  Result<void> read_versions(FunctionIndex index, FunctionBuilder &scratch,
                             const VersionVisitor &visit) const override {
    SPROF_TRY(Records records, records_of(index));
    SPROF_TRY(std::span<const FunctionIndex> versioned, versioned_functions());
    if (auto found = std::ranges::lower_bound(versioned, index);
        found != versioned.end() && *found == index) {
      auto position = static_cast<size_t>(found - versioned.begin());
      // NOLINTNEXTLINE(bugprone-unchecked-optional-access): `versioned` is from there.
      return file_.versions->read(position, NameId{records.first.name}, records.callers,
                                  [&](Function version) -> Result<void> {
                                    records_decoded.fetch_add(1, std::memory_order_relaxed);
                                    SPROF_CHECK(check_names(version, records.first));
                                    return visit(version);
                                  });
    }
    if (!may_differ(records)) {
      SPROF_TRY(Function function, read(index, scratch));
      if (!file_.descriptions || traits.probe_based)
        return visit(function);
      SPROF_CHECK(file_.descriptions->set_line_checksums(draft_of(scratch)));
      return visit(scratch.finish());
    }
    SPROF_TRY(std::vector<OwnedFunction> versions, sum_repeats(records));
    for (const OwnedFunction &version : versions)
      SPROF_CHECK(visit(*version));
    return {};
  }

  bool has_descriptions() const override { return file_.descriptions.has_value(); }

  Result<std::string_view> description(BodyKey body) const override {
    return file_.descriptions ? file_.descriptions->find(body) : std::string_view();
  }

  Result<void> check_descriptions(std::span<const BodyKey> bodies) const override {
    return file_.descriptions ? file_.descriptions->check(bodies, /*is_whole=*/!skip_flat_)
                              : Result<void>();
  }

  void will_read(std::span<const FunctionIndex> indexes) const override {
    if (!prepared_.succeeded())
      return;
    std::vector<RecordPlace> places = directory_.places(indexes);
    for (const RecordPlace &place : places) {
      file_.sections[place.section].prefetch(place.record);
      if (place.metadata.size != 0)
        file_.metadata->prefetch(place.metadata);
      if (place.context.size != 0)
        file_.contexts->prefetch(place.context);
    }
  }

  Result<bool> in_symbol_list(Name wanted) const override {
    if (!file_.symbols)
      return false;
    const NameSection &list = *file_.symbols;
    if (index_ == nullptr || !list.has_text()) {
      SPROF_CHECK(list.scan());
      return list.find(wanted).has_value();
    }
    bool found = false;
    SPROF_CHECK(
        index_->search(format::kSymbolBuckets, wanted.guid(), [&](uint64_t offset) -> Result<void> {
          Bytes scratch;
          SPROF_TRY(std::string_view symbol, list.bytes().string_at(offset, 0, scratch));
          found |= Name(symbol) == wanted;
          return {};
        }));
    return found;
  }

  Result<std::vector<Name>> symbols() const override {
    std::vector<Name> all;
    if (!file_.symbols)
      return all;
    SPROF_CHECK(file_.symbols->scan());
    for (uint32_t id = 0; id < file_.symbols->size(); id++)
      all.push_back((*file_.symbols)[NameId{id}]);
    sort_names(all);
    return all;
  }

  std::vector<std::string> skipped() const override {
    std::vector<std::string> notes;
    for (const Section &section : sections)
      if (section.size != 0 && !format::is_known_section(section.type))
        notes.push_back("a section of unknown type " + std::to_string(section.type) + " (" +
                        std::to_string(section.size) + " bytes) is skipped");
    if (file_.stored_index && index_ == nullptr)
      notes.emplace_back(why_skipped(file_.stored_index->state()));
    if (skipped_blocks_)
      notes.emplace_back("blocks of unknown types in composite records are skipped");
    return notes;
  }

  Result<void> prepare(unsigned threads) const override {
    return prepared_.run([&]() -> Result<void> {
      SPROF_CHECK(read_directory(threads));
      if (directory_.size() != function_count())
        return index_->section().error(ErrorCode::Malformed, 0,
                                       "expected a row for each record of the offset table");
      for (const BinaryFile::RecordSection &records : file_.record_sections)
        SPROF_CHECK(file_.sections[records.section].all(threads));
      if (file_.metadata != nullptr)
        SPROF_CHECK(file_.metadata->all(threads));
      // LLVM stores a GUID twice when it merges MD5 with named profiles.
      if (traits.md5_names && index_ == nullptr)
        first_ids_of_names_ = file_.name_table().first_ids_of_names();
      return directory_.locate_metadata();
    });
  }

  Result<void> check_rest(unsigned threads) const override {
    if (file_.symbols)
      SPROF_CHECK(file_.symbols->scan(threads));
    if (format != Format::ExtBinary)
      return {};
    for (const SectionBytes &section : file_.sections)
      SPROF_CHECK(section.all(threads));
    if (const char *need = missing_for_compilers(); need != nullptr && function_count() != 0)
      return file_.sections[file_.record_sections[0].section].error(
          ErrorCode::Malformed, 0,
          std::string("compilers need ") + need + "; rewriting the profile repairs that");
    if (file_.stored_index && file_.stored_index->state() == IndexView::State::Damaged)
      return file_.stored_index->section().error(
          ErrorCode::Malformed, 0, "expected an index header that matches its checksum");
    SPROF_CHECK(check_versions(threads));
    return index_ != nullptr && !skip_flat_ ? check_index(file_, directory_, sections, threads)
                                            : Result<void>();
  }

private:
  /// Where LLVM's sections store one function.
  struct Records {
    bool from_directory = false;
    RecordPlace first;
    std::vector<Frame> callers = {};
    /// All the records of a key that is stored more than once, and otherwise empty.
    std::vector<RecordPlace> repeats = {};

    std::span<const RecordPlace> all() const {
      return repeats.empty() ? std::span(&first, 1) : repeats;
    }
  };

  Result<Records> records_of(FunctionIndex index) const {
    if (index_ == nullptr)
      SPROF_CHECK(directory_.locate_metadata());
    Records records;
    records.from_directory = uses_directory();
    SPROF_TRY(records.first, records.from_directory ? place_in_directory(index, records.callers)
                                                    : lookup_->place_of(index, records.callers));
    if (records.from_directory && directory_.has_repeats())
      records.repeats = directory_.repeats(index_of(index));
    return records;
  }

  /// Sums `places`, which are among `records`, under the metadata of the last. If the name table
  /// repeats a name, the result is in `joiner`, which may be `scratch`.
  Result<Function> decode(const Records &records, std::span<const RecordPlace> places,
                          FunctionBuilder &scratch, FunctionBuilder &joiner) const {
    scratch.start(NameId{records.first.name}, records.callers);
    draft_of(scratch).sorted = places.size() == 1;
    for (const RecordPlace &place : places)
      SPROF_CHECK(add_record(place, draft_of(scratch)));
    SPROF_CHECK(add_metadata(places.back(), records.from_directory, draft_of(scratch)));

    Function function = scratch.finish();
    // Where the name table repeats a name, every mention of it takes the first id.
    if (joins_names()) {
      joiner.start_copy(*OwnedFunction(function),
                        [&](NameId id) { return first_ids_of_names_[index_of(id)]; });
      function = joiner.finish();
    }
    SPROF_CHECK(check_names(function, records.first));
    return function;
  }

  // Names are fetched now, while there is a way to report damage.
  Result<void> check_names(Function function, const RecordPlace &place) const {
    Result<Name> fetched = Name();
    if (!file_.name_table().scanned())
      function.for_each_name([&](NameId id) { fetched = fetched ? name(id) : fetched; });
    SPROF_CHECK(fetched);
    if (!function.callers().empty() && !file_.name_table().fit_name_limit(function.callers()))
      return file_.contexts->error(ErrorCode::LimitExceeded, place.context.offset,
                                   std::string("expected ") + kWithinCallerBytes);
    return {};
  }

  // sprof never repeats a key or a name, so a file with its index has no repeats.
  bool repeats_may_differ() const {
    return traits.probe_based && index_ == nullptr && (directory_.has_repeats() || joins_names());
  }

  /// Whether summing could bring different checksums together: of records, or of inlinees.
  bool may_differ(const Records &records) const {
    return traits.probe_based && (!records.repeats.empty() || joins_names());
  }

  bool joins_names() const { return prepared_.succeeded() && !first_ids_of_names_.empty(); }

  /// One sum for each checksum.
  Result<std::vector<OwnedFunction>> sum_repeats(const Records &records) const {
    FunctionBuilder scratch;
    std::vector<OwnedFunction> parts;
    VersionedBuilder builder;
    for (const RecordPlace &place : records.all()) {
      SPROF_TRY(Function part, decode(records, {&place, 1}, scratch, builder));
      parts.emplace_back(part);
    }
    return sum_versions_apart(std::move(parts), builder);
  }

  /// The functions in the versions section, in order.
  Result<std::span<const FunctionIndex>> versioned_functions() const {
    if (!file_.versions)
      return std::span<const FunctionIndex>();
    SPROF_TRY(std::span<const FunctionIndex> all, file_.versions->functions());
    auto past = std::ranges::lower_bound(all, FunctionIndex{function_count()});
    // Flat functions are numbered last.
    if (past != all.end() && !skip_flat_)
      return file_.versions->error("expected only functions that the file has");
    return std::span(all.begin(), past);
  }

  Result<void> check_versions(unsigned threads) const {
    SPROF_TRY(std::span<const FunctionIndex> versioned, versioned_functions());
    auto check_range = [&](size_t begin, size_t end, unsigned) -> Result<void> {
      for (FunctionIndex index : versioned.subspan(begin, end - begin))
        SPROF_CHECK(check_derived(index));
      return {};
    };
    return parallel_ranges(versioned.size(), kFunctionsPerTask, threads, check_range);
  }

  Result<void> check_derived(FunctionIndex index) const {
    FunctionBuilder scratch;
    std::vector<OwnedFunction> versions;
    SPROF_CHECK(read_versions(index, scratch, [&](Function version) {
      versions.emplace_back(version);
      return Result<void>();
    }));
    VersionedBuilder builder;
    OwnedFunction derived = choose_heaviest(versions, names(), builder);
    SPROF_TRY(Function record, read(index, scratch));
    // Masked discriminators join inlinees that were weighed apart when the file was written.
    bool is_masked = file_.grammar.discriminator_mask != ~uint32_t{0};
    if (is_masked || is_record_of(record, *derived, file_.grammar))
      return {};
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): `index` is from there.
    return file_.versions->error("expected the record of " + names()[record.name()].str() +
                                 " to be the heaviest of its versions");
  }

  /// What compilers need of the file's layout that sprof can do without. Null if nothing.
  const char *missing_for_compilers() const {
    if (!summary)
      return "a summary";
    if (std::ranges::any_of(file_.record_sections, [&](const BinaryFile::RecordSection &records) {
          return records.offsets == nullptr && file_.sections[records.section].size() != 0;
        }))
      return "an offset table before the records";
    if (!directory_.listed_in_order())
      return "the offset table in context order";
    format::ReadingStep reached = format::ReadingStep::Summary;
    for (const Section &section : sections) {
      std::optional<format::ReadingStep> step = format::reading_step(section.type);
      bool is_unused =
          section.size == 0 || (section.type == format::kContexts && !traits.context_sensitive);
      if (!step || is_unused)
        continue;
      if (*step < reached)
        return "the summary, names, contexts, records and metadata in that order";
      reached = *step;
    }
    return nullptr;
  }

  bool uses_directory() const { return index_ == nullptr || prepared_.succeeded(); }

  Result<void> read_directory(unsigned threads) const {
    return directory_read_.run([&] {
      file_.sections.front().file().expect_scattered_reads(false);
      return directory_.read(skip_flat_, threads, records_decoded);
    });
  }

  Result<RecordPlace> place_in_directory(FunctionIndex index, std::vector<Frame> &callers) const {
    RecordPlace place = directory_.place(index_of(index));
    SPROF_CHECK(file_.read_callers(place, callers));
    return place;
  }

  uint32_t key_in(const RecordPlace &place) const {
    return traits.context_sensitive ? place.context_id : place.name;
  }

  Result<void> add_record(const RecordPlace &place, detail::Draft &draft) const {
    return file_.sections[place.section].decode(place.record, [&](std::string_view bytes,
                                                                  Fault &fault) {
      Decoded decoded = decode_record(
          bytes, file_.grammar, file_.record_section_at(place.section)->composite, draft, fault);
      records_decoded.fetch_add(1, std::memory_order_relaxed);
      if (decoded.skipped_blocks)
        skipped_blocks_ = true;
      if (!fault && decoded.key != key_in(place))
        fault = {bytes.data(), "the record of the function whose offset points here"};
      if (!fault && decoded.size != bytes.size())
        fault = {bytes.data() + decoded.size, "a record that the offset table lists"};
    });
  }

  Result<void> add_metadata(const RecordPlace &place, bool from_directory,
                            detail::Draft &draft) const {
    if (place.metadata.size == 0)
      return {};
    return file_.metadata->decode(place.metadata, [&](std::string_view bytes, Fault &fault) {
      Decoded decoded = apply_metadata(bytes, file_.grammar, draft, fault);
      bool as_described = decoded.key == key_in(place) && decoded.size == bytes.size();
      if (!fault && !from_directory && !as_described)
        fault = {bytes.data(), "the metadata that the index describes"};
    });
  }

  BinaryFile file_;
  const IndexView *index_ = nullptr;
  std::unique_ptr<IndexLookup> lookup_; ///< Set if `index_` is.
  bool skip_flat_ = false;
  mutable Directory directory_{file_};
  Once directory_read_;
  Once prepared_;
  mutable std::vector<NameId> first_ids_of_names_;
  mutable std::atomic<bool> skipped_blocks_ = false;
};

} // namespace

Result<std::unique_ptr<Store>> open_binary(const InputFile &file, Format format,
                                           const ReadOptions &options) {
  auto store = std::make_unique<BinaryStore>();
  store->format = format;
  SPROF_CHECK(store->open(file, options));
  return store;
}

} // namespace sprof
