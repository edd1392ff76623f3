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
#include "program/summed_list.h"
#include "sprof/source.h"
#include "support/containers/large_vector.h"
#include "support/for_each_index.h"
#include "support/hash.h"

#include <array>
#include <atomic>
#include <mutex>
#include <thread>

namespace sprof {

/// `Id` is the type that stands for the profile's name ids.
template <class Id> struct UnitedCopies {
  using SampledBody = Body<SampledCall<Id>>;

  /// By name id. Of a function with several versions it is the main one, which has the most
  /// samples. Probes without a checksum are added to it. Lines without one are a version of their
  /// own, since nothing says which code they were recorded from.
  LargeVector<SampledBody> bodies;
  /// The rest, sorted by name id and then by checksum.
  std::vector<std::pair<Id, SampledBody>> other_versions = {};
  /// By name id: the sum of the totals of the function's own records and contexts.
  LargeVector<uint64_t> record_totals = {};
  /// Some inlined copies repeat samples that their function's own record has.
  bool has_repeated_samples = false;
  /// What the bodies are views of, in the order in which the profile has their copies.
  std::vector<Arena> memory = {};
};

/// Collects bodies from several threads at once.
template <class Id> class CopyUniter {
public:
  using SampledBody = Body<SampledCall<Id>>;

  CopyUniter(const Source &source, unsigned threads)
      : probes_(source.traits().probe_based), has_versions_(probes_ || source.has_descriptions()),
        functions_(source.names().size(), HugePageAllocator<Versions>(threads)),
        record_totals_(functions_.size()), workers_(std::max(threads, 1U)) {}

  void add(Function function, unsigned worker_index) {
    Worker &worker = workers_[worker_index];
    for (Node node : function.nodes())
      prefetch_bytes(&functions_[index_of(node.name())], sizeof(Versions) + kCacheLineBytes);
    estimate_heads(function, worker.heads);
    for (Node node : function.nodes()) {
      describe(node, worker.heads, worker.copy);
      add_copy(node.name(), has_versions_ ? node.checksum() : 0, worker);
      if ((node.attributes() & kAlsoInBaseProfile) != 0)
        has_repeated_samples_.store(true, std::memory_order_relaxed);
    }
    add_record_total(function);
    // A context proves each call on its way, even if the caller's own samples lack it.
    std::span<const Frame> callers = function.callers();
    for (size_t i = 0; i < callers.size(); i++) {
      NameId callee = i + 1 < callers.size() ? callers[i + 1].name : function.name();
      Location site = base_of(callers[i].location);
      worker.copy.lines.assign({{site, 0}});
      worker.copy.calls.assign({{site, id_of(callee), 0, 0}});
      add_copy(callers[i].name, 0, worker);
    }
  }

  UnitedCopies<Id> finish() && {
    UnitedCopies<Id> united{
        .bodies = LargeVector<SampledBody>(functions_.size(), functions_.get_allocator()),
        .record_totals = std::move(record_totals_),
        .has_repeated_samples = has_repeated_samples_};
    for_each_index(
        functions_.size(), workers_, [&](size_t id) { functions_[id].prefetch(); },
        [&](size_t id, Worker &worker) {
          united.bodies[id] = finish_function(static_cast<Id>(id), functions_[id], worker);
        });
    for (Worker &worker : workers_) {
      std::ranges::move(worker.other_versions, std::back_inserter(united.other_versions));
      united.memory.push_back(std::move(worker.arena));
    }
    std::ranges::sort(united.other_versions, {}, [](const auto &version) {
      return std::pair(version.first, version.second.checksums.only());
    });
    return united;
  }

private:
  /// The sum of the copies of a function that have one checksum, or none.
  struct Version {
    uint64_t checksum = 0;
    SummedList<Line> lines = {};
    SummedList<SampledCall<Id>> calls = {};

    SampledBody body() {
      Checksums checksums;
      checksums.add(checksum);
      return {lines.sum(), calls.sum(), std::move(checksums)};
    }
  };

  /// Those of one function, as a binary tree in which the bits of a checksum's hash lead to its
  /// version. Nearly always the root is all of it.
  class Versions {
  public:
    /// It is held for the time of one copy, which is less than a mutex would cost.
    void lock() {
      while (is_locked_.test_and_set(std::memory_order_acquire))
        std::this_thread::yield();
    }
    void unlock() { is_locked_.clear(std::memory_order_release); }

    Version &find_or_add(uint64_t checksum, Arena &arena) {
      if (!std::exchange(has_root_, true))
        root_.version.checksum = checksum;
      TreeNode *node = &root_;
      for (uint64_t path = hash_number(checksum); node->version.checksum != checksum; path >>= 1) {
        TreeNode *&child = node->children[path & 1];
        if (!child)
          child = new (arena.allocate(sizeof(TreeNode))) TreeNode{{checksum}};
        node = child;
      }
      return node->version;
    }

    void prefetch() const { root_.version.lines.prefetch(); }

    /// In no certain order. A name without a copy has one empty version.
    void list(std::vector<Version> &all) const { list_from(root_, all); }

  private:
    struct TreeNode {
      Version version;
      std::array<TreeNode *, 2> children = {};
    };

    static void list_from(const TreeNode &node, std::vector<Version> &all) {
      all.push_back(node.version);
      for (const TreeNode *child : node.children)
        if (child)
          list_from(*child, all);
    }

    std::atomic_flag is_locked_;
    bool has_root_ = false;
    TreeNode root_;
  };

  /// What one thread reuses, and what it has made.
  struct Worker {
    BodyDraft<SampledCall<Id>> copy;
    std::vector<uint64_t> heads;
    std::vector<Version> versions;
    Arena arena;
    std::vector<std::pair<Id, SampledBody>> other_versions;
  };

  static Id id_of(NameId name) { return Id{index_of(name)}; }

  /// Lists the inlinees in their places among the lines, so that there is seldom anything to sort.
  static void describe(Node node, std::span<const uint64_t> heads,
                       BodyDraft<SampledCall<Id>> &copy) {
    copy.clear();
    std::span<const Line> lines = node.lines();
    std::span<const Target> targets = node.targets();
    auto add_up_to = [&](Location last) {
      for (; !lines.empty() && lines[0].location <= last; lines = lines.subspan(1))
        copy.lines.push_back({base_of(lines[0].location), lines[0].count});
      for (; !targets.empty() && targets[0].location <= last; targets = targets.subspan(1))
        copy.calls.push_back({base_of(targets[0].location), id_of(targets[0].name),
                              targets[0].count, targets[0].count});
    };
    for (Node inlinee : node.inlinees()) {
      add_up_to(inlinee.site());
      Location site = base_of(inlinee.site());
      copy.lines.push_back({site, 0});
      copy.calls.push_back({site, id_of(inlinee.name()), heads[inlinee.index()], 0});
    }
    add_up_to({UINT32_MAX, UINT32_MAX});
    copy.sort();
  }

  void add_record_total(Function function) {
    std::scoped_lock lock(functions_[index_of(function.name())]);
    add_to(record_totals_[index_of(function.name())], function.total());
  }

  void add_copy(NameId name, uint64_t checksum, Worker &worker) {
    Versions &versions = functions_[index_of(name)];
    std::scoped_lock lock(versions);
    Version &version = versions.find_or_add(checksum, worker.arena);
    version.lines.add(worker.copy.lines, worker.arena);
    version.calls.add(worker.copy.calls, worker.arena);
  }

  /// A caller's frame in a context has no checksum. If a version makes that call, the frame is that
  /// version's, and must not be added to the main one.
  static void drop_known_calls(std::span<Version> versions, Version &unversioned) {
    std::vector<std::pair<Location, Id>> known;
    for (Version &version : versions)
      for (const SampledCall<Id> &call : version.calls.sum())
        known.push_back(call.key());
    std::ranges::sort(known);
    unversioned.calls.erase_if([&](const SampledCall<Id> &call) {
      return call.count == 0 && std::ranges::binary_search(known, call.key());
    });
    SampledBody rest = unversioned.body();
    unversioned.lines.erase_if(
        [&](const Line &line) { return line.count == 0 && rest.calls_at(line.location).empty(); });
  }

  /// The frames of contexts add only calls, and say nothing about a version.
  static bool has_recorded_lines(const SampledBody &body) {
    return std::ranges::any_of(body.lines, [&](const Line &line) {
      return line.count != 0 || body.calls_at(line.location).empty();
    });
  }

  /// Returns the main version, and gives the others to `worker`.
  SampledBody finish_function(Id id, const Versions &function, Worker &worker) const {
    std::vector<Version> &versions = worker.versions;
    versions.clear();
    function.list(versions);
    if (versions.size() == 1)
      return versions[0].body();

    Version unversioned;
    if (auto found = std::ranges::find(versions, uint64_t{0}, &Version::checksum);
        found != versions.end() && (probes_ || !has_recorded_lines(found->body()))) {
      unversioned = *found;
      versions.erase(found);
    }
    if (versions.size() > 1)
      drop_known_calls(versions, unversioned);
    auto main = std::ranges::max_element(versions, {}, [](Version &version) {
      return std::pair(sum_of(version.lines.sum()), version.checksum);
    });
    for (Version &version : versions)
      if (&version != &*main)
        worker.other_versions.emplace_back(id, version.body());
    main->lines.add(unversioned.lines.sum(), worker.arena);
    main->calls.add(unversioned.calls.sum(), worker.arena);
    return main->body();
  }

  bool probes_;
  bool has_versions_;
  /// Both by name id.
  LargeVector<Versions> functions_;
  LargeVector<uint64_t> record_totals_;
  std::vector<PerWorker<Worker>> workers_;
  std::atomic<bool> has_repeated_samples_ = false;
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
  CopyUniter<Id> uniter(source, options.threads);
  FunctionVisitor add = [&](Function function, FunctionIndex index, unsigned worker) {
    if (!options.wanted || (*options.wanted)[index_of(index)])
      uniter.add(function, worker);
    return Result<void>();
  };
  SPROF_CHECK(options.hidden_versions ? for_each_version(source, options.threads, add)
                                      : for_each_function(source, options.threads, add));
  return std::move(uniter).finish();
}

} // namespace sprof
