// Reads the descriptions section, which format/descriptions_section.h describes.
#pragma once

#include "format/descriptions_section.h"
#include "profile/descriptions.h"
#include "profile/draft.h"
#include "reader/section_bytes.h"

#include <span>
#include <vector>

namespace sprof {

/// Reads no byte of the section until it is asked for a description, and then only the table and
/// the piece that has the name. Const members may be called from any thread.
class DescriptionsReader {
public:
  /// What the rest of the file says.
  struct Setting {
    uint64_t flags = 0;
    bool is_only = true; ///< The file has no other such section.
    bool probe_based = false;
    uint32_t name_count = 0; ///< With those of the versions section.
    Limits limits;
    uint64_t inflated = 0; ///< By the other sections; see SectionBytes::count_inflated().
  };

  DescriptionsReader(SectionBytes &section, const Setting &setting)
      : section_(section), setting_(setting) {}

  /// As Source::description(). The view lasts as long as this object.
  Result<std::string_view> find(BodyKey body) const;

  /// In a line profile, gives each node of a finished `draft` the checksum that all the nodes of
  /// its name have. A function that needs others is in the versions section.
  Result<void> set_line_checksums(detail::Draft &draft) const;

  /// Verifies every piece against `bodies`, the sorted keys of the file's nodes. Without
  /// `is_whole`, those are of only some of its functions.
  Result<void> check(std::span<const BodyKey> bodies, bool is_whole) const;

private:
  struct Entry {
    NameId name = {};
    bool is_sole = false;
    uint64_t checksum = 0; ///< 0 in a sole entry of a probe-based profile.
    std::string_view description = {};
  };

  struct Piece {
    format::DescriptionsPiece row;
    std::string_view stored;
    Once loaded;
    Bytes inflated;
    std::vector<Entry> entries;
  };

  Result<void> read_table() const;
  Result<void> load_piece(size_t number) const;
  void decode_entries(Cursor &in, size_t number) const;
  Result<std::span<const Entry>> entries_in(size_t number) const;
  /// By rising checksum.
  Result<std::span<const Entry>> entries_of(NameId name) const;
  Result<void> check_entry(const Entry &entry, std::span<const BodyKey> bodies, bool is_whole,
                           const Piece &piece) const;
  Error error(const Piece &piece, std::string what) const;

  SectionBytes &section_;
  Setting setting_;
  Once table_read_;
  mutable std::vector<Piece> pieces_;
};

} // namespace sprof
