#pragma once

#include "support/parallel.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace sprof {

inline constexpr size_t kIndexesPerTask = 64;

/// Runs `work(index)`, which cannot fail, for 0..count-1. Small jobs start no thread.
template <class Work> void for_each_index(size_t count, unsigned threads, Work &&work) {
  (void)parallel_ranges(count, kIndexesPerTask, threads, [&](size_t begin, size_t end, unsigned) {
    for (size_t i = begin; i < end; i++)
      work(i);
    return Result<void>();
  });
}

/// The same with `work(index, state)`, on a thread for each of `states`.
template <class State, class Work>
void for_each_index(size_t count, std::vector<PerWorker<State>> &states, Work &&work) {
  (void)parallel_ranges(count, kIndexesPerTask, static_cast<unsigned>(states.size()),
                        [&](size_t begin, size_t end, unsigned worker) {
                          for (size_t i = begin; i < end; i++)
                            work(i, states[worker]);
                          return Result<void>();
                        });
}

/// The same for data that lies scattered. `prefetch(index)` is called a little before the work on
/// that index, and on the same thread.
template <class State, class Prefetch, class Work>
void for_each_index(size_t count, std::vector<PerWorker<State>> &states, Prefetch &&prefetch,
                    Work &&work) {
  for_each_index(count, states, [&](size_t index, State &state) {
    if (index % kIndexesPerTask == 0)
      for (size_t ahead = index; ahead < std::min(count, index + kIndexesPerTask); ahead++)
        prefetch(ahead);
    work(index, state);
  });
}

/// The ids below `count` that `is_wanted(id)`, in order.
template <class Id, class IsWanted>
std::vector<Id> select_ids(size_t count, unsigned threads, IsWanted &&is_wanted) {
  std::vector<uint8_t> wanted(count);
  for_each_index(count, threads, [&](size_t i) { wanted[i] = is_wanted(static_cast<Id>(i)); });
  std::vector<Id> ids;
  for (size_t i = 0; i < count; i++)
    if (wanted[i] != 0)
      ids.push_back(static_cast<Id>(i));
  return ids;
}

/// Runs steps that cannot fail and do not depend on each other, each on one thread. Each loops over
/// about `count` items; if those are few, no thread is started.
template <class... Steps> void run_side_by_side(size_t count, unsigned threads, Steps &&...steps) {
  std::array<std::function<void()>, sizeof...(steps)> all = {std::ref(steps)...};
  (void)parallel_for(all.size(), worker_count(count / kIndexesPerTask, threads),
                     [&](size_t index, unsigned) {
                       all[index]();
                       return Result<void>();
                     });
}

} // namespace sprof
