#pragma once

#include "reader/index_view.h"
#include "reader/name_section.h"
#include "reader/record_decoder.h"
#include "reader/section_bytes.h"
#include "reader/store.h"

#include <deque>
#include <optional>

namespace sprof {

/// The parts of a binary profile, located but not decoded. Raw and compact files, which have no
/// section table, are presented as if they had one.
struct BinaryFile {
  /// A run of records and the table that indexes it.
  struct Part {
    uint32_t section = 0;
    const SectionBytes *offsets = nullptr; ///< Null if there is no table.
    bool composite = false;
    bool eytzinger = false;
    bool flat = false;
  };

  std::deque<SectionBytes> sections; ///< In table order. Those of unknown types are as stored.
  std::vector<Part> parts;
  std::optional<NameSection> names;
  std::optional<NameSection> symbols;
  const SectionBytes *contexts = nullptr;
  const SectionBytes *metadata = nullptr;
  Grammar grammar;
  std::optional<IndexView> any_index;
  uint32_t tie = 0;

  /// Null unless the file has an index that can be used.
  const IndexView *index() const {
    return any_index && any_index->state() == IndexView::State::Usable ? &*any_index : nullptr;
  }

  const Part *part_at(uint32_t section) const {
    auto part = std::ranges::lower_bound(parts, section, {}, &Part::section);
    return part != parts.end() && part->section == section ? &*part : nullptr;
  }

  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): open() always sets it.
  const NameSection &name_table() const { return *names; }

  /// Also fills in the public facts of `store`, whose format is set.
  Result<void> open(const InputFile &file, const ReadOptions &options, Store &store);
};

} // namespace sprof
