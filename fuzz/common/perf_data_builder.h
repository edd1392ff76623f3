// Writes small perf.data files, for tests and for seeds. The numbers are spelt out here, apart from
// the reader's, so that a mistake in those does not cancel itself.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace sprof::fuzz {

class PerfDataBuilder {
public:
  struct Sample {
    uint32_t process = 1;
    uint64_t address = 0;
    std::vector<std::pair<uint64_t, uint64_t>> branches = {}; ///< Newest first.
    std::vector<uint64_t> callers = {};
    uint64_t event = 0;
  };

  static constexpr uint64_t kAllBranches = 1 << 3;
  static constexpr uint64_t kOnlyCalls = 1 << 4;

  explicit PerfDataBuilder(std::vector<std::string> events = {"cpu-clock:u"},
                           uint64_t branch_types = kAllBranches)
      : events_(std::move(events)), branch_types_(branch_types) {}

  /// The time of the next record. Each moves it on by 1.
  void set_time(uint64_t time) { time_ = time; }

  void map(uint32_t process, uint64_t start, uint64_t size, uint64_t offset,
           const std::string &path) {
    add_labelled(/*MMAP2*/ 10, 0,
                 words({pair(process, process), start, size, offset, 0, 0, 0, 0}) + padded(path));
  }
  void fork(uint32_t parent, uint32_t process, uint32_t thread) {
    add_labelled(/*FORK*/ 7, 0, words({pair(process, parent), pair(thread, parent), time_}));
  }
  void exit(uint32_t process, uint32_t thread) {
    add_labelled(/*EXIT*/ 4, 0, words({pair(process, 0), pair(thread, 0), time_}));
  }
  void exec(uint32_t process) {
    add_labelled(/*COMM*/ 3, /*COMM_EXEC*/ 1 << 13, words({pair(process, process)}) + padded("x"));
  }
  void lose(uint64_t samples) { add_labelled(/*LOST*/ 2, 0, words({1, samples})); }
  void end_round() { data_ += record(/*FINISHED_ROUND*/ 68, 0, ""); }

  void sample(const Sample &sample) {
    constexpr uint64_t kUserContext = -uint64_t{512};
    std::string body =
        words({sample.event + 1, sample.address, pair(sample.process, sample.process), time_++,
               sample.callers.size() + 2, kUserContext, sample.address}) +
        words(sample.callers) + words({sample.branches.size()});
    for (auto [from, to] : sample.branches)
      body += words({from, to, 0});
    data_ += record(/*SAMPLE*/ 9, 0, body);
  }

  /// `id` has at most 20 bytes.
  void add_build_id(const std::string &path, std::string id) {
    auto size = static_cast<char>(id.size());
    id.resize(24);
    id[20] = size;
    build_ids_ += record(/*BUILD_ID*/ 67, /*BUILD_ID_SIZE*/ 1 << 15, "pid." + id + padded(path));
  }

  /// Puts the records so far into a zstd frame of stored blocks, which is cut into pieces. There
  /// must be no end of a round among them.
  void compress(size_t piece_bytes, bool is_aligned) {
    using namespace std::string_literals;
    std::string stream = "\x28\xB5\x2F\xFD\x00\x38"s; // A window of 128 KB, and no checksum.
    stream += words({data_.size() << 3}).substr(0, 3) + std::exchange(data_, "");
    for (size_t at = 0; at < stream.size(); at += piece_bytes) {
      std::string piece = stream.substr(at, piece_bytes);
      data_ += is_aligned ? record(/*COMPRESSED2*/ 83, 0, words({piece.size()}) + padded(piece))
                          : record(/*COMPRESSED*/ 81, 0, piece);
    }
  }

  std::string pipe_form() const {
    std::string bytes = "PERFILE2" + words({16});
    for (uint64_t event = 0; event < events_.size(); event++)
      bytes += record(/*ATTR*/ 64, 0, attr() + words({event + 1}));
    return bytes + record(/*FEATURE*/ 80, 0, words({12}) + names()) + build_ids_ + data_;
  }

  std::string file_form() const {
    constexpr uint64_t kHeaderBytes = 104;
    std::string ids;
    std::string attrs;
    for (uint64_t event = 0; event < events_.size(); event++) {
      attrs += attr() + words({kHeaderBytes + ids.size(), 8});
      ids += words({event + 1});
    }
    uint64_t data_start = kHeaderBytes + ids.size() + attrs.size();
    uint64_t features_start = data_start + data_.size() + 32;
    return "PERFILE2" +
           words({kHeaderBytes, attr().size() + 16, kHeaderBytes + ids.size(), attrs.size(),
                  data_start, data_.size(), 0, 0, 1 << 2 | 1 << 12, 0, 0, 0}) +
           ids + attrs + data_ +
           words({features_start, build_ids_.size(), features_start + build_ids_.size(),
                  names().size()}) +
           build_ids_ + names();
  }

private:
  static uint64_t pair(uint64_t low, uint64_t high) { return low | high << 32; }

  static std::string words(const std::vector<uint64_t> &values) {
    const char *start = reinterpret_cast<const char *>(values.data());
    return {start, start + values.size() * 8};
  }

  static std::string padded(const std::string &text) {
    return text + std::string(8 - text.size() % 8, '\0');
  }

  static std::string record(uint32_t type, uint64_t misc, const std::string &body) {
    return words({pair(type, misc | (body.size() + 8) << 16)}) + body;
  }

  void add_labelled(uint32_t type, uint64_t misc, const std::string &body) {
    data_ += record(type, misc, body + words({0, time_++, 1}));
  }

  std::string attr() const {
    constexpr uint64_t kFields = 0x10827; // IDENTIFIER, BRANCH_STACK, CALLCHAIN, TIME, TID and IP.
    constexpr uint64_t kSampleIdAll = 1 << 18;
    return words(
        {pair(/*SOFTWARE*/ 1, 80), 0, 1, kFields, 0, kSampleIdAll, 0, 0, 0, branch_types_});
  }

  std::string names() const {
    std::string section = words({pair(events_.size(), attr().size())});
    for (const std::string &name : events_)
      section += attr() + words({pair(0, padded(name).size())}) + padded(name);
    return section;
  }

  std::vector<std::string> events_;
  uint64_t branch_types_;
  uint64_t time_ = 1;
  std::string data_;
  std::string build_ids_;
};

} // namespace sprof::fuzz
