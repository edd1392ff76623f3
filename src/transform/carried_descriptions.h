// Decides which description each node of a repaired profile has.
//
// A node whose counts fit today's code gets that code's description. Any other keeps the one that
// it had, under its new name, unless its locations were moved: it then has none. In a line profile
// the description is also what gives a node its checksum.
#pragma once

#include "transform/successors.h"

#include <map>
#include <tuple>
#include <vector>

namespace sprof {

/// The nodes with one name and checksum, which keep their description under `new_name`.
struct KeptDescription {
  NameId old_name; ///< In the old profile's table.
  uint64_t checksum;
  NameId new_name; ///< In the output's.

  friend auto operator<=>(const KeptDescription &, const KeptDescription &) = default;
};

class CarriedDescriptions {
public:
  /// Borrows all three.
  CarriedDescriptions(const Source &profile, const Match &found, const Successors &successors);

  /// The checksum that the counts of `from` have under `new_name`, after `map` if there is one.
  /// Adds to `kept` if they keep their description.
  uint64_t checksum_after(Node from, NameId new_name, const LocationMap *map,
                          std::vector<KeptDescription> &kept) const;

  /// Gives `out` the descriptions that its nodes need.
  Result<void> add_to(Profile &out, std::vector<KeptDescription> kept) const;

private:
  const Source &profile_;
  const Match &found_;
  const Successors &successors_;
  /// Of a line profile: the new checksum, by the output's ids of the old and the new name, and the
  /// old checksum.
  std::map<std::tuple<NameId, NameId, uint64_t>, uint64_t> line_checksums_;
};

} // namespace sprof
