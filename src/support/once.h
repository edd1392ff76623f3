#pragma once

#include "sprof/result.h"

#include <atomic>
#include <mutex>

namespace sprof {

/// Work that is done at most once, by whichever thread needs it first. A failure is remembered.
class Once {
public:
  template <class Work> const Result<void> &run(Work &&work) const {
    if (!done_.load(std::memory_order_acquire)) {
      std::scoped_lock lock(mutex_);
      if (!done_.load(std::memory_order_relaxed)) {
        result_ = work();
        done_.store(true, std::memory_order_release);
      }
    }
    return result_;
  }

  bool succeeded() const { return done_.load(std::memory_order_acquire) && result_.ok(); }

private:
  mutable std::atomic<bool> done_ = false;
  mutable std::mutex mutex_;
  mutable Result<void> result_;
};

} // namespace sprof
