#pragma once

#include "reader/descriptions_reader.h"
#include "reader/grammar.h"
#include "reader/index_view.h"
#include "reader/name_section.h"
#include "reader/section_bytes.h"
#include "reader/store.h"
#include "reader/versions_reader.h"

#include <deque>
#include <optional>

namespace sprof {

/// The parts of a binary profile, located but not decoded. Raw and compact files, which have no
/// section table, are presented as if they had one.
struct BinaryFile {
  /// A section of records, and the offset table that lists them.
  struct RecordSection {
    uint32_t section = 0;                  ///< A position in `sections`.
    const SectionBytes *offsets = nullptr; ///< Null if there is no table.
    bool composite = false;
    bool eytzinger = false; ///< The form of the offset table.
    bool flat = false;
  };

  std::deque<SectionBytes> sections; ///< In table order. Those of unknown types are as stored.
  std::vector<RecordSection> record_sections;
  std::optional<NameSection> names;
  std::optional<NameSection> symbols;
  std::optional<VersionsReader> versions;
  std::optional<DescriptionsReader> descriptions;
  const SectionBytes *contexts = nullptr;
  const SectionBytes *metadata = nullptr;
  Grammar grammar;
  std::optional<IndexView> stored_index; ///< Whether or not it can be used.
  uint32_t file_checksum = 0;            ///< Computed only if there is an index.

  /// Null unless the file has an index that can be used.
  const IndexView *index() const {
    return stored_index && stored_index->state() == IndexView::State::Usable ? &*stored_index
                                                                             : nullptr;
  }

  const RecordSection *record_section_at(uint32_t section) const {
    auto found = std::ranges::lower_bound(record_sections, section, {}, &RecordSection::section);
    return found != record_sections.end() && found->section == section ? &*found : nullptr;
  }

  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): open() always sets it.
  const NameSection &name_table() const { return *names; }

  /// Replaces `callers` with those of the function at `place`.
  Result<void> read_callers(const format::RecordPlace &place, std::vector<Frame> &callers) const;

  /// Also fills in the public facts of `store`, whose format is set.
  Result<void> open(const InputFile &file, const ReadOptions &options, Store &store);
};

} // namespace sprof
