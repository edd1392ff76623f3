// For finding how much of a profile fits a size, when compressing takes most of a write.
#pragma once

#include "format/index.h"
#include "sprof/writer.h"

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <utility>

namespace sprof {

/// About the bytes that write_to() would give in extended binary. Only a sample of each large
/// section is compressed.
Result<uint64_t> estimate_written_size(const Source &source, const WriteOptions &options);

/// A Source that also derives from this keeps what was compressed for it, so writing it again
/// takes no longer than writing it without compression. Any thread may call the members.
class CompressionCache {
public:
  struct Section {
    std::string stored;
    format::SectionPieces layout;
  };

  /// `key` is a hash of all that the section depends on. Null if it is not here.
  const Section *find(uint64_t key) const {
    std::scoped_lock lock(mutex_);
    auto found = sections_.find(key);
    return found == sections_.end() ? nullptr : &found->second;
  }

  void keep(uint64_t key, Section section) const {
    std::scoped_lock lock(mutex_);
    sections_.insert({key, std::move(section)});
  }

private:
  mutable std::mutex mutex_;
  mutable std::map<uint64_t, Section> sections_;
};

} // namespace sprof
