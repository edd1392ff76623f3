// The same loading jobs through sprof and through LLVM's reader. Failures throw.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace sprof::bench {

/// Sums over records and their inlinees, which both readers must agree on.
struct Tally {
  uint64_t nodes = 0;
  uint64_t lines = 0;
  uint64_t targets = 0;
  uint64_t counts = 0;
  uint64_t locations = 0;
  uint64_t checksums = 0;

  friend bool operator==(const Tally &, const Tally &) = default;
};

/// Records in memory.
class Loaded {
public:
  virtual ~Loaded() = default;
  virtual size_t record_count() const = 0;
  /// Visits everything.
  virtual Tally tally() const = 0;
  /// Prints the records on standard output, in the text format.
  virtual void print() const = 0;
};

/// Opens the file and loads from it. Making a Loader does what a compiler has done by then anyway,
/// such as building its module. It must outlive what it loads.
using Loader = std::function<std::unique_ptr<Loaded>()>;

/// An empty `names` asks for everything.
Loader sprof_loader(const std::string &path, const std::vector<std::string> &names);
Loader llvm_loader(const std::string &path, const std::vector<std::string> &names);

/// The names in a list file; none for an empty path.
std::vector<std::string> read_names(const std::string &path);

} // namespace sprof::bench
