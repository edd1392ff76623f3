#include "reader/index_lookup.h"

#include "reader/context_groups.h"

namespace sprof {
namespace {

using format::RecordPlace;

/// An index that has a row for each function.
class FunctionRows final : public IndexLookup {
public:
  explicit FunctionRows(const BinaryFile &file) : IndexLookup(file) {}

  Result<void> find_functions(Name name, Guid guid,
                              std::vector<FunctionIndex> &found) const override {
    return search_functions(name, guid, [&](uint64_t function, NameId) {
      found.push_back(FunctionIndex{static_cast<uint32_t>(function)});
    });
  }

  Result<std::optional<NameId>> find_name(Name name) const override {
    Guid guid = name.guid();
    SPROF_TRY(std::optional<NameId> found, search_names(name, guid));
    if (!found)
      SPROF_CHECK(search_functions(name, guid, [&](uint64_t, NameId id) { found = id; }));
    return found;
  }

  Result<NameId> key_of(FunctionIndex index, std::vector<Frame> &callers) const override {
    SPROF_TRY(RecordPlace place, place_of(index, callers));
    return NameId{place.name};
  }

  Result<RecordPlace> place_of(FunctionIndex index, std::vector<Frame> &callers) const override {
    SPROF_TRY(format::Row row, index_.row(format::kFunctionTable, index_of(index)));
    RecordPlace place = RecordPlace::from_row(row);
    place.context_id = index_of(index);
    bool fits_file = place.name < file_.name_table().size() &&
                     file_.record_section_at(place.section) != nullptr &&
                     (place.metadata.size == 0 || file_.metadata != nullptr);
    if (!fits_file)
      return index_error("a row that fits the file");
    SPROF_CHECK(file_.read_callers(place, callers));
    return place;
  }

private:
  /// Calls `hit(function, name id)` for each function that has this name.
  template <class Hit> Result<void> search_functions(Name wanted, Guid guid, Hit hit) const {
    std::optional<NameId> matched;
    return index_.search(format::kFunctionBuckets, guid, [&](uint64_t function) -> Result<void> {
      SPROF_TRY(format::Row row, index_.row(format::kFunctionTable, function));
      NameId id{RecordPlace::from_row(row).name};
      if (id == matched && !file_.grammar.context_keys)
        return index_error("one row for each name");
      if (id != matched) {
        SPROF_TRY(Name stored, file_.name_table().fetch(id));
        if (stored != wanted)
          return {};
        matched = id;
      }
      hit(function, id);
      return {};
    });
  }
};

} // namespace

Result<std::unique_ptr<IndexLookup>> IndexLookup::create(const BinaryFile &file) {
  if (file.index()->has_groups())
    return open_context_groups(file);
  return std::unique_ptr<IndexLookup>(std::make_unique<FunctionRows>(file));
}

Result<std::optional<NameId>> IndexLookup::search_names(Name name, Guid guid) const {
  std::optional<NameId> found;
  SPROF_CHECK(index_.search(format::kNameBuckets, guid, [&](uint64_t value) -> Result<void> {
    NameId id{static_cast<uint32_t>(value)};
    SPROF_TRY(Name stored, file_.name_table().fetch(id));
    if (stored == name)
      found = id;
    return {};
  }));
  return found;
}

Error IndexLookup::index_error(const char *expected) const {
  return index_.section().error(ErrorCode::Malformed, 0, std::string("expected ") + expected);
}

} // namespace sprof
