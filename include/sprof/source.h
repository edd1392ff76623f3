// What whole-profile work reads from: a Reader, which decodes functions as they are asked for, a
// Profile in memory, or a class of your own.
#pragma once

#include "sprof/builder.h"
#include "sprof/compression.h"
#include "sprof/export.h"
#include "sprof/function.h"
#include "sprof/names.h"
#include "sprof/result.h"
#include "sprof/summary.h"

#include <concepts>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace sprof {

enum class Format : uint8_t { ExtBinary, Text, Binary, CompactBinary, Gcov };

/// Such as "extended binary".
SPROF_EXPORT const char *format_name(Format format);

/// What version 3 of gcov says of a name.
struct GcovSymbol {
  /// As GCC spells it. If several files have a function of that name, the profile tells them apart
  /// by a `.__uniq.` suffix, which this lacks.
  std::string symbol;
  /// Where it is defined, or empty if that is not known. GCC compares only the last part of a path.
  std::string file;
  /// When the function first ran, or 0. GCC can order functions by it.
  uint64_t timestamp = 0;
};

/// By the name that the profile uses.
using GcovSymbols = std::map<std::string, GcovSymbol, std::less<>>;

/// What holds for a whole profile. Operations pass these on, so a rewrite keeps them.
struct Traits {
  bool context_sensitive = false; ///< Keys are calling contexts.
  bool probe_based = false;       ///< Locations are probes, and nodes have checksums.
  bool pre_inlined = false;       ///< Attributes carry inlining decisions.
  bool flow_sensitive = false;    ///< Discriminators are flow-sensitive.
  bool partial = false;           ///< The profile covers only part of the program.
  bool md5_names = false;         ///< Names are stored as GUIDs.
  bool unique_suffixes = false;   ///< Names keep their `.__uniq.` suffix.
  bool vtables = false;           ///< Records have room for vtable counts.
  bool split_layout = false;      ///< Functions without inlinees are stored apart.
  Compression compression = Compression::None;
  /// Of a profile that was read from gcov 1, 2 or 3, and otherwise 0. A merge takes the highest.
  uint32_t gcov_version = 0;
  /// No input had totals other than the sums of its lines, and some came from gcov, which stores
  /// none. So writing gcov loses nothing, even if rounding or a repair has made the two differ.
  bool derived_totals = false;
  /// Null if no name has a file or a timestamp. A name that is not listed has neither.
  std::shared_ptr<const GcovSymbols> gcov_symbols = {};

  friend bool operator==(const Traits &, const Traits &) = default;
};

/// A position among one source's functions.
enum class FunctionIndex : uint32_t {};

constexpr uint32_t index_of(FunctionIndex index) { return static_cast<uint32_t>(index); }

/// Receives one version of a function. The view ends with the call.
using VersionVisitor = std::function<Result<void>(Function version)>;

/// Functions with distinct keys, and what goes with them. Const members may be called from any
/// thread. Wherever sprof takes `threads`, it is the most that may run, the caller's included, and
/// the result does not depend on it.
class SPROF_EXPORT Source {
public:
  virtual ~Source() = default;

  virtual const Traits &traits() const = 0;
  /// Ids from a function that this source gave out are always usable; all others after prepare().
  virtual const Names &names() const = 0;
  /// Indexes run from 0 up to this.
  virtual uint32_t function_count() const = 0;

  /// Gets ready for work on the whole profile. Calls after the first are free.
  virtual Result<void> prepare(unsigned /*threads*/) const { return {}; }
  /// One function, which is not kept: the view may point into `scratch`.
  virtual Result<Function> read(FunctionIndex index, FunctionBuilder &scratch) const = 0;
  /// A hint that these are about to be read, so that their scattered bytes can be fetched together.
  virtual void will_read(std::span<const FunctionIndex> /*indexes*/) const {}

  /// Whether some function may have several versions: samples of different builds, told apart by
  /// their checksums. read() then gives what compilers see, the heaviest version of each node.
  /// It reads nothing. Descriptions alone do not set it: a described line profile has versions only
  /// if the nodes of some name differ in their checksum, counting "not described" as one.
  virtual bool has_versions() const { return false; }
  /// Visits each version of a function, by rising checksum, or what read() gives if it has only
  /// one. A version may have sibling inlinees that differ only in their checksum. A Profile or a
  /// Merger keeps those apart, but a FunctionBuilder sums them. `visit` must not use `scratch`.
  virtual Result<void> read_versions(FunctionIndex index, FunctionBuilder &scratch,
                                     const VersionVisitor &visit) const;

  /// Whether some function may have a description of the code that its counts belong to.
  virtual bool has_descriptions() const { return false; }
  /// The description of the nodes that have this name and checksum, or nothing. docs/formats.md
  /// gives its bytes. In a line profile, a described node's checksum is a hash of those bytes.
  /// read() may leave that out; read_versions() and for_each_version() never do, even without
  /// has_versions(). Ask only with the checksum of a node: a probe-based file does not repeat a
  /// name's only checksum beside the description, and so gives that for any checksum but 0.
  virtual Result<std::string> description(NameId /*name*/, uint64_t /*checksum*/) const {
    return std::string();
  }

  /// The functions of the profiled binary, sampled or not, in name order. Empty if there is no
  /// list.
  virtual Result<std::vector<Name>> symbols() const { return std::vector<Name>(); }
  /// The summary that a compiler would find stored in the profile, if there is one.
  virtual std::optional<Summary> stored_summary() const { return std::nullopt; }
  /// Whether this is a part of a larger profile, and stored_summary() is that profile's. A compiler
  /// then gives the part the same hot and cold thresholds as the whole.
  virtual bool has_summary_of_whole() const { return false; }
  /// Names to write into the name table even if no function mentions them.
  virtual std::span<const NameId> kept_names() const { return {}; }

private:
  friend struct detail::Access;

  /// What a View refers to. A Reader or a Profile gives an equivalent that stays in place when it
  /// is moved.
  virtual const Source &pinned() const { return *this; }
};

/// `worker` is below `threads`, and no two calls with one worker overlap, so it can pick
/// per-thread state. The function's view ends with the call.
using FunctionVisitor =
    std::function<Result<void>(Function function, FunctionIndex index, unsigned worker)>;

/// Prepares `source` and visits each function once, keeping none. With one thread that is in index
/// order. Returns the error of the lowest index that failed.
SPROF_EXPORT Result<void> for_each_function(const Source &source, unsigned threads,
                                            const FunctionVisitor &visit);

/// As above, with a simpler callback. It may leave out `worker`, or both `index` and `worker`, and
/// may return void.
template <class Visit>
  requires(!std::convertible_to<Visit, FunctionVisitor>)
Result<void> for_each_function(const Source &source, unsigned threads, Visit &&visit) {
  auto call = [&](Function function, FunctionIndex index, unsigned worker) {
    if constexpr (std::invocable<Visit &, Function, FunctionIndex, unsigned>)
      return visit(function, index, worker);
    else if constexpr (std::invocable<Visit &, Function, FunctionIndex>)
      return visit(function, index);
    else
      return visit(function);
  };
  FunctionVisitor visitor = [&](Function function, FunctionIndex index, unsigned worker) {
    if constexpr (std::is_void_v<decltype(call(function, index, worker))>) {
      call(function, index, worker);
      return Result<void>();
    } else {
      return call(function, index, worker);
    }
  };
  return for_each_function(source, threads, visitor);
}

/// Visits each function in index order, on the calling thread:
///
///   for_each_function(reader, [&](Function function) { samples += function.total(); })
template <class Visit> Result<void> for_each_function(const Source &source, Visit &&visit) {
  return for_each_function(source, 1, std::forward<Visit>(visit));
}

/// As for_each_function(), but visits every version of each function. Those of one function come in
/// a row, with one index and one worker.
SPROF_EXPORT Result<void> for_each_version(const Source &source, unsigned threads,
                                           const FunctionVisitor &visit);

struct SummaryOptions {
  /// In a context-sensitive profile, first add up all contexts of each function, as LLVM does.
  bool merge_contexts = true;
  unsigned threads = 1;
};

/// Computes the summary from the functions, ignoring a stored one.
SPROF_EXPORT Result<Summary> compute_summary(const Source &source,
                                             const SummaryOptions &options = {});

/// The summary that a compiler would use: the stored one, or else a computed one.
SPROF_EXPORT Result<Summary> summary_of(const Source &source, unsigned threads = 1);

} // namespace sprof
