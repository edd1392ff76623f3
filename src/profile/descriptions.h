// Carrying descriptions from one source to another. Here a description is only bytes that belong to
// a name and a checksum. A source cannot list its descriptions: they are found through its nodes,
// so one that no node refers to is never copied or written.
#pragma once

#include "profile/stored_function.h"
#include "sprof/profile.h"
#include "support/containers/id_table.h"

#include <span>
#include <string>
#include <vector>

namespace sprof {

/// What all the nodes that were recorded from one body of code have in common.
struct BodyKey {
  NameId name = {};
  uint64_t checksum = 0;

  friend auto operator<=>(const BodyKey &, const BodyKey &) = default;
};

struct DescribedBody {
  BodyKey key;
  std::string description;
};

/// The distinct keys of some functions' nodes, those with no checksum included.
class BodySet {
public:
  void add(Function function);
  /// In the order that they first came.
  std::span<const BodyKey> keys() const { return keys_; }

private:
  std::vector<BodyKey> keys_;
  IdTable positions_;
};

/// Whether the nodes' checksums come from descriptions, so that only read_versions() is sure to
/// give them.
inline bool has_line_descriptions(const Source &source) {
  return source.has_descriptions() && !source.traits().probe_based;
}

/// The distinct keys of the nodes of every version, sorted.
Result<std::vector<BodyKey>> list_bodies(const Source &source, unsigned threads);

/// Those of `bodies` that `source` describes, in the same order.
Result<std::vector<DescribedBody>> find_descriptions(const Source &source,
                                                     std::span<const BodyKey> bodies);

/// `rename` gives the profile's name ids. Where a key has a description already, the one whose
/// bytes sort first stays, so the order of additions does not matter.
void add_descriptions(Profile &profile, std::vector<DescribedBody> described,
                      const NameMapper &rename);

/// add_descriptions() for all the nodes of `from`. It reads nothing if that has no descriptions.
Result<void> copy_descriptions(const Source &from, const NameMapper &rename, Profile &to,
                               unsigned threads);

/// Appends each version of each function of the prepared `source` to `copies`, for
/// adopt_functions(). Their names and descriptions go to `profile`.
Result<void> copy_all_versions(const Source &source, Profile &profile,
                               std::vector<OwnedFunction> &copies);

bool has_checksums(Function function);

/// A copy in `builder`, which `function` must not be a view into. It must have no inlinee versions.
Function without_checksums(Function function, FunctionBuilder &builder);

} // namespace sprof
