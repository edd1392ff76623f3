// Sums the records, contexts and inlined copies of each function of a profile into one Body.
//
//     main:30:1                 main:  line 1: 10, line 2: 0, which calls f 20 times
//      1: 10              ->    f:     line 1: 25
//      2: f:20
//       1: 20
//     f:5:5
//      1: 5
//
// Probes, and lines that are described, mean something only under their checksum. So copies with
// different checksums give a body each: the versions of the function.
#pragma once

#include "profile/head_estimate.h"
#include "profile/locations.h"
#include "program/body.h"
#include "sprof/source.h"
#include "support/for_each_index.h"

#include <array>
#include <map>
#include <mutex>

namespace sprof {

/// `Id` is the type that stands for the profile's name ids.
template <class Id> struct UnitedCopies {
  using SampledBody = Body<SampledCall<Id>>;

  /// By name id. Of a function with several versions it is the main one, which has the most
  /// samples. Probes without a checksum are added to it. Lines without one are a version of their
  /// own, since nothing says which code they were recorded from.
  std::vector<SampledBody> bodies;
  /// The rest, sorted by name id and then by checksum.
  std::vector<std::pair<Id, SampledBody>> other_versions = {};
  /// By name id: the sum of the totals of the function's own records and contexts.
  std::vector<uint64_t> record_totals = {};
};

/// Collects bodies from several threads at once.
template <class Id> class CopyUniter {
public:
  using SampledBody = Body<SampledCall<Id>>;

  /// What one thread reuses.
  struct Scratch {
    std::vector<Line> lines;
    std::vector<SampledCall<Id>> calls;
    std::vector<uint64_t> heads;
  };

  explicit CopyUniter(const Source &source)
      : probes_(source.traits().probe_based), bodies_(source.names().size()),
        versions_(probes_ || source.has_descriptions() ? bodies_.size() : 0),
        record_totals_(bodies_.size()) {}

  void add(Function function, Scratch &copy) {
    for (Node node : function.nodes())
      __builtin_prefetch(&bodies_[index_of(node.name())]);
    estimate_heads(function, copy.heads);
    for (Node node : function.nodes()) {
      describe(node, copy);
      add_copy(node.name(), copy, node.checksum());
    }
    add_record_total(function);
    // A context proves each call on its way, even if the caller's own samples lack it.
    std::span<const Frame> callers = function.callers();
    for (size_t i = 0; i < callers.size(); i++) {
      NameId callee = i + 1 < callers.size() ? callers[i + 1].name : function.name();
      Location site = base_of(callers[i].location);
      copy.lines.assign({{site, 0}});
      copy.calls.assign({{site, id_of(callee), 0, 0}});
      add_copy(callers[i].name, copy, 0);
    }
  }

  UnitedCopies<Id> finish(unsigned threads) && {
    for_each_index(bodies_.size(), threads, [&](size_t id) {
      if (!versions_.empty() && !versions_[id].empty())
        take_main_version(versions_[id], bodies_[id]);
      bodies_[id].sort();
    });
    UnitedCopies<Id> united{.bodies = std::move(bodies_),
                            .record_totals = std::move(record_totals_)};
    for (uint32_t id = 0; id < versions_.size(); id++)
      for (auto &[checksum, body] : versions_[id])
        united.other_versions.emplace_back(Id{id}, std::move(body));
    return united;
  }

private:
  using VersionsByChecksum = std::map<uint64_t, SampledBody>;

  /// Enough that two threads seldom want the same one.
  static constexpr size_t kLocks = 256;

  static Id id_of(NameId name) { return Id{index_of(name)}; }

  static void describe(Node node, Scratch &copy) {
    copy.lines.clear();
    copy.calls.clear();
    for (const Line &line : node.lines())
      copy.lines.push_back({base_of(line.location), line.count});
    for (const Target &target : node.targets())
      copy.calls.push_back(
          {base_of(target.location), id_of(target.name), target.count, target.count});
    for (Node inlinee : node.inlinees()) {
      Location site = base_of(inlinee.site());
      copy.lines.push_back({site, 0});
      copy.calls.push_back({site, id_of(inlinee.name()), copy.heads[inlinee.index()], 0});
    }
  }

  // Repeats are summed only when the list is full, and it grows only if that frees little. So a
  // function with a million copies takes neither memory for each nor a sort for each.
  template <class T> static void append(std::vector<T> &items, const std::vector<T> &more) {
    if (!items.empty() && items.size() + more.size() > items.capacity()) {
      sum_repeats(items);
      size_t needed = items.size() + more.size();
      items.reserve(needed + needed / 2);
    }
    items.insert(items.end(), more.begin(), more.end());
  }

  std::mutex &lock_of(NameId name) { return locks_[index_of(name) % kLocks]; }

  void add_record_total(Function function) {
    std::scoped_lock lock(lock_of(function.name()));
    add_to(record_totals_[index_of(function.name())], function.total());
  }

  void add_copy(NameId name, const Scratch &copy, uint64_t checksum) {
    std::scoped_lock lock(lock_of(name));
    bool has_version = checksum != 0 && !versions_.empty();
    SampledBody &body = has_version ? versions_[index_of(name)][checksum] : bodies_[index_of(name)];
    append(body.lines, copy.lines);
    append(body.calls, copy.calls);
    if (has_version)
      body.checksums.add(checksum);
  }

  /// A caller's frame in a context has no checksum. If a version makes that call, the frame is that
  /// version's, and must not be added to the main one.
  static void drop_known_calls(const VersionsByChecksum &versions, SampledBody &unversioned) {
    std::vector<std::pair<Location, Id>> known;
    for (const auto &[checksum, version] : versions)
      for (const SampledCall<Id> &call : version.calls)
        known.push_back(call.key());
    std::ranges::sort(known);
    unversioned.sort();
    std::erase_if(unversioned.calls, [&](const SampledCall<Id> &call) {
      return call.count == 0 && std::ranges::binary_search(known, call.key());
    });
    std::erase_if(unversioned.lines, [&](const Line &line) {
      return line.count == 0 && unversioned.calls_at(line.location).empty();
    });
  }

  /// `body` holds the copies without a checksum. Moves the main version into it.
  void take_main_version(VersionsByChecksum &versions, SampledBody &body) const {
    if (!probes_ && body.samples() != 0)
      versions[0] = std::exchange(body, {});
    for (auto &[checksum, version] : versions)
      version.sort();
    if (versions.size() > 1)
      drop_known_calls(versions, body);
    auto main = std::ranges::max_element(versions, {}, [](const auto &version) {
      return std::pair(version.second.samples(), version.first);
    });
    SampledBody unversioned = std::exchange(body, std::move(main->second));
    versions.erase(main);
    append(body.lines, unversioned.lines);
    append(body.calls, unversioned.calls);
  }

  bool probes_;
  /// By name id. Until finish(), `bodies_` has only the copies without a checksum.
  std::vector<SampledBody> bodies_;
  std::vector<VersionsByChecksum> versions_;
  std::vector<uint64_t> record_totals_;
  std::array<std::mutex, kLocks> locks_;
};

struct UniteOptions {
  unsigned threads = 1;
  /// Whether to read the versions that compilers do not see.
  bool hidden_versions = true;
  /// If not null, only the functions whose index it marks are read.
  const std::vector<bool> *wanted = nullptr;
};

/// The bodies of every name in `source`.
template <class Id>
Result<UnitedCopies<Id>> unite_copies(const Source &source, const UniteOptions &options) {
  SPROF_CHECK(source.prepare(options.threads));
  CopyUniter<Id> uniter(source);
  std::vector<PerWorker<typename CopyUniter<Id>::Scratch>> scratch(std::max(options.threads, 1U));
  FunctionVisitor add = [&](Function function, FunctionIndex index, unsigned worker) {
    if (!options.wanted || (*options.wanted)[index_of(index)])
      uniter.add(function, scratch[worker]);
    return Result<void>();
  };
  SPROF_CHECK(options.hidden_versions ? for_each_version(source, options.threads, add)
                                      : for_each_function(source, options.threads, add));
  return std::move(uniter).finish(options.threads);
}

} // namespace sprof
