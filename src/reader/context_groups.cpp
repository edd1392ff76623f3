// A context's record is about as small as a row that says where it lies. So the index
// has a row only for each group of contexts, and the members of a group are found by reading the
// group's part of LLVM's own tables. A compiler asks for runs of contexts, so groups are kept.
#include "reader/context_groups.h"

#include "reader/table_decoder.h"
#include "support/hash.h"

#include <deque>

namespace sprof {
namespace {

using format::GroupPlace;
using format::kContextsPerGroup;
using format::Range;
using format::RecordPlace;

/// Where each member of a group starts, and then where the last ends.
template <class Offset> using Starts = std::array<Offset, kContextsPerGroup + 1>;

Range range_of(const Starts<uint64_t> &starts, uint32_t member) {
  return {starts[member], starts[member + 1] - starts[member]};
}

struct Group {
  uint32_t first = 0; ///< Its first function.
  uint32_t size = 0;
  GroupPlace place;

  /// One context after another, each with the function itself last.
  std::vector<Frame> frames;
  Starts<uint32_t> first_frames = {};
  Starts<uint64_t> contexts = {};

  /// Searching needs only the contexts, so these two are read when a member is.
  bool is_located = false;
  Starts<uint64_t> records = {};
  Starts<uint64_t> metadata = {};

  NameId name_of(uint32_t member) const { return frames[first_frames[member + 1] - 1].name; }
  std::span<const Frame> callers_of(uint32_t member) const {
    return {&frames[first_frames[member]], &frames[first_frames[member + 1] - 1]};
  }
};

class ContextGroups final : public IndexLookup {
public:
  explicit ContextGroups(const BinaryFile &file) : IndexLookup(file) {}

  Result<void> check_layout() const {
    bool fits = file_.grammar.context_keys && file_.record_sections.size() == 1 &&
                file_.record_sections[0].offsets != nullptr && file_.metadata != nullptr;
    return fits ? Result<void>() : index_error("an index without groups, for this layout");
  }

  Result<void> find_functions(Name name, Guid guid,
                              std::vector<FunctionIndex> &found) const override {
    SPROF_TRY(std::optional<NameId> id, search_names(name, guid));
    if (!id)
      return {};
    std::scoped_lock lock(mutex_);
    return index_.for_each_entry(format::kFunctionBuckets, index_of(*id),
                                 [&](const format::Row &entry) -> Result<void> {
                                   SPROF_TRY(const Group *group, group_at(entry[0]));
                                   for (uint32_t member = 0; member < group->size; member++)
                                     if (group->name_of(member) == *id)
                                       found.push_back(FunctionIndex{group->first + member});
                                   return {};
                                 });
  }

  Result<std::optional<NameId>> find_name(Name name) const override {
    return search_names(name, name.guid());
  }

  Result<NameId> key_of(FunctionIndex index, std::vector<Frame> &callers) const override {
    std::scoped_lock lock(mutex_);
    SPROF_TRY(const Group *group, group_at(index_of(index) / kContextsPerGroup));
    uint32_t member = index_of(index) - group->first;
    callers.assign(group->callers_of(member).begin(), group->callers_of(member).end());
    return group->name_of(member);
  }

  Result<RecordPlace> place_of(FunctionIndex index, std::vector<Frame> &callers) const override {
    std::scoped_lock lock(mutex_);
    SPROF_TRY(Group * group, group_at(index_of(index) / kContextsPerGroup));
    if (!group->is_located) {
      SPROF_CHECK(locate_records(*group));
      SPROF_CHECK(locate_metadata(*group));
      group->is_located = true;
    }
    uint32_t member = index_of(index) - group->first;
    callers.assign(group->callers_of(member).begin(), group->callers_of(member).end());
    return RecordPlace{.name = index_of(group->name_of(member)),
                       .context_id = index_of(index),
                       .section = file_.record_sections[0].section,
                       .record = range_of(group->records, member),
                       .metadata = range_of(group->metadata, member),
                       .context = range_of(group->contexts, member)};
  }

private:
  /// The caller holds `mutex_`.
  Result<Group *> group_at(uint64_t number) const {
    auto is_wanted = [&](uint32_t at) { return groups_[at].first / kContextsPerGroup == number; };
    if (std::optional<uint32_t> at = by_number_.find(hash_number(number), is_wanted))
      return &groups_[*at];
    SPROF_TRY(format::Row row, index_.row(format::kFunctionTable, number));
    Group group;
    group.first = static_cast<uint32_t>(number * kContextsPerGroup);
    group.size = std::min(kContextsPerGroup, index_.function_count() - group.first);
    group.place = GroupPlace::from_row(row);
    SPROF_CHECK(read_contexts(group));
    groups_.push_back(std::move(group));
    by_number_.insert(hash_number(number), static_cast<uint32_t>(groups_.size() - 1), is_wanted);
    return &groups_.back();
  }

  Result<void> read_contexts(Group &group) const {
    Range range = group.place.contexts;
    return file_.contexts->decode(range, [&](std::string_view bytes, Fault &fault) {
      Cursor in(bytes, fault);
      all_frames_.clear();
      group.contexts[0] = range.offset;
      for (uint32_t member = 0; member < group.size; member++) {
        decode_context(in, file_.grammar, frames_);
        all_frames_.insert(all_frames_.end(), frames_.begin(), frames_.end());
        group.first_frames[member + 1] = static_cast<uint32_t>(all_frames_.size());
        group.contexts[member + 1] = range.offset + range.size - in.remaining();
      }
      in.expect_end("the contexts that the index describes");
      group.frames = all_frames_;
    });
  }

  Result<void> locate_records(Group &group) const {
    const SectionBytes &offsets = *file_.record_sections[0].offsets;
    return offsets.decode(group.place.offsets, [&](std::string_view bytes, Fault &fault) {
      Cursor in(bytes, fault);
      bool as_described = true;
      for (uint32_t member = 0; member < group.size; member++) {
        as_described &= in.uleb("a context's number") == group.first + member;
        group.records[member] = in.uleb("an offset");
      }
      Range records = group.place.records;
      group.records[group.size] = records.offset + records.size;
      as_described &= in.at_end() && group.records[0] == records.offset &&
                      std::ranges::is_sorted(std::span(group.records).first(group.size + 1));
      if (!as_described)
        in.fail(bytes.data(), "the offsets that the index describes");
    });
  }

  Result<void> locate_metadata(Group &group) const {
    Range range = group.place.metadata;
    return file_.metadata->decode(range, [&](std::string_view bytes, Fault &fault) {
      group.metadata[0] = range.offset;
      for (uint32_t member = 0; member < group.size && !fault; member++) {
        size_t size = skip_metadata(bytes, file_.grammar, fault).size;
        bytes.remove_prefix(size);
        group.metadata[member + 1] = group.metadata[member] + size;
      }
    });
  }

  mutable std::mutex mutex_;
  mutable std::deque<Group> groups_;
  mutable IdTable by_number_;
  // Room to decode in.
  mutable std::vector<Frame> frames_;
  mutable std::vector<Frame> all_frames_;
};

} // namespace

Result<std::unique_ptr<IndexLookup>> open_context_groups(const BinaryFile &file) {
  auto groups = std::make_unique<ContextGroups>(file);
  SPROF_CHECK(groups->check_layout());
  return std::unique_ptr<IndexLookup>(std::move(groups));
}

} // namespace sprof
