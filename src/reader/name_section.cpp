#include "reader/name_section.h"

#include "reader/store.h"
#include "support/md5.h"
#include "support/scan.h"

namespace sprof {

NameSection::NameSection(const SectionBytes &bytes, Form form, const Limits &limits,
                         uint64_t offset, bool fills_section)
    : bytes_(bytes), form_(form), max_name_bytes_(limits.max_name_bytes),
      fills_section_(fills_section), first_(offset),
      finder_([this] { return count_; }, [this](uint32_t id) { return scanned_name(id); }) {}

Result<void> NameSection::open(const IndexView *index) {
  index_ = index;
  uint64_t count = form_ == Form::BareGuids ? bytes_.size() / sizeof(Guid) : 0;
  uint64_t start = first_;
  if (form_ != Form::BareGuids && form_ != Form::BareStrings && bytes_.size() != 0) {
    SPROF_TRY(std::string_view head,
              bytes_.read({first_, std::min<uint64_t>(bytes_.size() - first_, 4 * kMaxUlebBytes)}));
    Fault fault;
    Cursor in(head, fault);
    for (size_t span = 0; span < (form_ == Form::EytzingerGuids ? 3 : 1); span++)
      count += spans_[span] = in.index(uint64_t{1} << 31, "the number of names");
    SPROF_CHECK(bytes_.status(fault));
    first_ = bytes_.offset_of(in.position());
  }
  uint64_t least_bytes = has_text() || form_ == Form::VariableGuids ? 1 : sizeof(Guid);
  if (count * least_bytes > bytes_.size() - first_ || count >> 31 != 0)
    return bytes_.error(ErrorCode::Truncated, start,
                        "expected " + std::to_string(count) + " names, but too few bytes remain");
  count_ = static_cast<uint32_t>(count);
  return {};
}

Result<void> NameSection::scan_strings() const {
  std::string_view bytes(base_, bytes_.size());
  starts_.claim(count_ + 65);
  starts_.push_back(0);
  find_string_ends(bytes.substr(first_), form_ == Form::Strings ? count_ : bytes.size(), starts_);
  uint64_t longest = 0;
  starts_[0] = first_;
  for (size_t id = 1; id < starts_.size(); id++) {
    starts_[id] += first_;
    longest = std::max(longest, starts_[id] - starts_[id - 1] - 1);
    if (longest > max_name_bytes_)
      return bytes_.error({base_ + starts_[id - 1], kWithinNameBytes, ErrorCode::LimitExceeded});
  }
  end_ = starts_.back();
  if (form_ == Form::BareStrings)
    count_ = static_cast<uint32_t>(starts_.size() - 1);
  if (starts_.size() <= count_ || (form_ == Form::BareStrings && end_ != bytes.size()))
    return bytes_.error({base_ + end_, "a name that ends in a NUL", ErrorCode::Truncated});
  return {};
}

Result<void> NameSection::scan_guids() const {
  end_ = first_ + uint64_t{count_} * sizeof(Guid);
  if (form_ != Form::VariableGuids)
    return {};
  Fault fault;
  Cursor in({base_ + first_, bytes_.size() - first_}, fault);
  starts_.resize(count_);
  for (uint64_t &guid : starts_)
    guid = in.uleb("a GUID");
  end_ = bytes_.offset_of(in.position());
  return bytes_.status(fault);
}

Result<void> NameSection::scan(unsigned threads) const {
  return scanned_.run([&]() -> Result<void> {
    SPROF_TRY(std::string_view all, bytes_.all(threads));
    base_ = all.data();
    SPROF_CHECK(has_text() ? scan_strings() : scan_guids());
    if (fills_section_ && end_ != all.size())
      return bytes_.error(ErrorCode::Malformed, end_, "expected the section to end with its names");
    return {};
  });
}

Name NameSection::scanned_name(uint32_t id) const {
  if (has_text())
    return std::string_view(base_ + starts_[id], starts_[id + 1] - starts_[id] - 1);
  if (form_ == Form::VariableGuids)
    return Guid{starts_[id]};
  return load<Guid>(base_ + first_ + id * sizeof(Guid));
}

Name NameSection::operator[](NameId id) const {
  if (scanned())
    return scanned_name(index_of(id));
  Result<Name> name = fetch(id);
  return name ? *name : Name();
}

Result<Name> NameSection::fetch(NameId id) const {
  uint32_t number = index_of(id);
  if (number >= count_)
    return bytes_.error(ErrorCode::Malformed, 0, "has no name number " + std::to_string(number));
  if (index_ == nullptr || form_ == Form::VariableGuids || scanned()) {
    SPROF_CHECK(scan());
    return scanned_name(number);
  }
  if (!has_text()) {
    SPROF_TRY(std::string_view guid, bytes_.read({first_ + number * sizeof(Guid), sizeof(Guid)}));
    return Name(load<Guid>(guid.data()));
  }
  SPROF_TRY(format::Row start, index_->row(format::kNameStarts, number / format::kNamesPerStart));
  SPROF_TRY(std::string_view text, bytes_.string_at(start[0], number % format::kNamesPerStart));
  if (text.size() > max_name_bytes_)
    return bytes_.error({text.data(), kWithinNameBytes, ErrorCode::LimitExceeded});
  return Name(text);
}

std::optional<NameId> NameSection::find(Name name) const {
  std::optional<uint32_t> id = finder_.first(name);
  return id ? std::optional(NameId{*id}) : std::nullopt;
}

Result<std::vector<Guid>> NameSection::guids(unsigned threads) const {
  SPROF_CHECK(scan(threads));
  return hash_names(
      count_, [this](size_t id) { return scanned_name(static_cast<uint32_t>(id)); }, threads);
}

} // namespace sprof
