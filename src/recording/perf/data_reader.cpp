// The file form, where a section is { offset u64, size u64 }:
//
//   magic, header size u64, attr size u64, sections: attrs, data, unused; 256 bits of features
//   each event's ids; attrs, each a perf_event_attr and the section of its ids
//   data: records
//   a section for each feature that is set, and their contents
//
// The pipe form has only the magic and the header's size. Events and features come as records.
#include "recording/perf/data_reader.h"

#include "recording/perf/data_layout.h"
#include "recording/perf/event_table.h"
#include "recording/perf/record_inflater.h"
#include "recording/perf/side_records.h"
#include "recording/perf/time_order.h"

#include <bit>

namespace sprof::recording {
namespace {

using namespace layout;

struct Section {
  uint64_t offset;
  uint64_t size;
};

struct FileHeader {
  uint64_t magic;
  uint64_t size;
  uint64_t attr_size;
  Section attrs;
  Section data;
  Section unused;
  uint64_t features; ///< The first 64, which are all that are defined.
};

constexpr uint64_t kPipeHeaderBytes = 16;
constexpr uint64_t kUnknownEnd = UINT64_MAX;

// A round is ended early past these sizes, which bounds memory. Old recordings mark no rounds, but
// their buffers are small. A marked round may have a full buffer from each of many processors.
constexpr size_t kMaxUnmarkedRoundBytes = size_t{8} << 20;
constexpr size_t kMaxMarkedRoundBytes = size_t{128} << 20;

std::string_view part_of(std::string_view bytes, Section section) {
  return bytes.substr(std::min<uint64_t>(section.offset, bytes.size()), section.size);
}

std::string trace_name(uint32_t type) {
  constexpr const char *kNames[] = {"Intel PT", "Intel BTS", "Arm CoreSight", "Arm SPE"};
  return type >= 1 && type <= std::size(kNames) ? kNames[type - 1] : "AUX area";
}

class DataReader {
public:
  DataReader(InputStream &input, RecordSink &sink) : input_(input), sink_(sink) {}

  Result<RecordingFacts> read() {
    std::string_view start = input_.peek(sizeof(FileHeader));
    FileHeader header = {};
    start.copy(reinterpret_cast<char *>(&header), sizeof header);
    if (header.size == kPipeHeaderBytes && start.size() >= kPipeHeaderBytes) {
      input_.consume(kPipeHeaderBytes);
      SPROF_CHECK(read_records(kUnknownEnd));
    } else if (start.size() < sizeof header) {
      return error(ErrorCode::Truncated, "the recording ends within its header", start.size());
    } else {
      SPROF_CHECK(read_file_form(header));
    }
    return facts();
  }

private:
  Result<void> read_file_form(const FileHeader &header) {
    if ((header.features >> kDirectoryFeature & 1) != 0)
      return error(ErrorCode::Unsupported, kDirectoryAdvice, 0);
    SPROF_CHECK(read_events(header));
    // perf fills in the size last, so it is 0 if perf was killed.
    if (header.data.size == 0) {
      is_cut_short_ = true;
      return read_records(kUnknownEnd);
    }
    uint64_t data_end = header.data.offset + std::min(header.data.size, ~header.data.offset);
    // Build ids come last, but only with them first can a binary that was renamed be recognised.
    if (input_.size())
      SPROF_CHECK(read_features(header.features, data_end));
    SPROF_CHECK(read_records(data_end));
    return input_.size() ? Result<void>() : read_features(header.features, data_end);
  }

  Result<void> read_events(const FileHeader &header) {
    std::string_view bytes = input_.peek(header.data.offset);
    if (bytes.size() < header.data.offset)
      return error(ErrorCode::Truncated, "the recording ends before its first record",
                   bytes.size());
    if (header.attr_size <= sizeof(Section))
      return error(ErrorCode::Malformed, "expected the size of an event's description",
                   offsetof(FileHeader, attr_size));
    bytes = bytes.substr(0, header.data.offset);
    // `perf inject` may put the descriptions after the data, where a pipe cannot reach them.
    auto fetch = [&](Section section) {
      return input_.size() ? input_.read_at(section.offset, section.size)
                           : std::string(part_of(bytes, section));
    };
    std::string attrs = fetch(header.attrs);
    uint64_t id_bytes = 0;
    for (std::string_view rest = attrs; rest.size() >= header.attr_size;
         rest.remove_prefix(header.attr_size)) {
      std::string_view attr = rest.substr(0, header.attr_size - sizeof(Section));
      std::string ids = fetch(load<Section>(attr.data() + attr.size()));
      id_bytes += ids.size();
      if (id_bytes > input_.size().value_or(bytes.size()))
        return error(ErrorCode::Malformed, "the events' lists of ids overlap", header.attrs.offset);
      events_.add(attr, ids);
    }
    input_.consume(bytes.size());
    return {};
  }

  /// Up to `section.size` bytes. From a pipe, sections must be asked for in order.
  std::string fetch_after_data(Section section) {
    if (input_.size())
      return input_.read_at(section.offset, section.size);
    if (section.offset < input_.offset() || !input_.skip(section.offset - input_.offset()))
      return {};
    return std::string(input_.peek(section.size).substr(0, section.size));
  }

  Result<void> read_features(uint64_t features, uint64_t table_offset) {
    auto count = static_cast<size_t>(std::popcount(features));
    std::string table = fetch_after_data({table_offset, count * sizeof(Section)});
    if (table.size() < count * sizeof(Section)) {
      is_cut_short_ = true;
      return {};
    }
    for (unsigned feature : {kBuildIdFeature, kEventNamesFeature}) {
      if ((features >> feature & 1) == 0)
        continue;
      auto earlier = static_cast<size_t>(std::popcount(features & ((uint64_t{1} << feature) - 1)));
      auto section = load<Section>(table.data() + earlier * sizeof(Section));
      std::string contents = fetch_after_data(section);
      if (contents.size() < section.size) {
        is_cut_short_ = true;
        continue;
      }
      Cursor in(contents, fault_);
      read_feature(feature, in);
      SPROF_CHECK(check_fault(section.offset));
    }
    return {};
  }

  void read_feature(uint64_t feature, Cursor &in) {
    if (feature == kEventNamesFeature)
      events_.read_names(in);
    // These have the layout of records, but not their type.
    while (feature == kBuildIdFeature && !in.at_end()) {
      RecordHeader header = {};
      in.take(sizeof header, "a build id").copy(reinterpret_cast<char *>(&header), sizeof header);
      header.type = kBuildId;
      Cursor body(in.take(header.size - sizeof header, "a build id"), fault_);
      decode_side_record(header, body, sink_);
    }
  }

  Result<void> read_records(uint64_t end) {
    while (input_.offset() < end) {
      uint64_t offset = input_.offset();
      std::string_view bytes = input_.peek(sizeof(RecordHeader));
      size_t size = sizeof(RecordHeader);
      if (bytes.size() >= size)
        size = load<RecordHeader>(bytes.data()).size;
      // A machine that went down may leave zeros where the last records should be.
      if (size < sizeof(RecordHeader) && is_cut_short_)
        break;
      if (size < sizeof(RecordHeader))
        return error(ErrorCode::Malformed, "a record is shorter than its own header", offset);
      bytes = input_.peek(size);
      if (bytes.size() < size) {
        is_cut_short_ |= !bytes.empty() || end != kUnknownEnd;
        break;
      }
      input_.consume(size);
      SPROF_CHECK(take_record(bytes.substr(0, size), offset));
    }
    is_cut_short_ |= inflater_.has_partial_record();
    SPROF_CHECK(end_round());
    return end_round();
  }

  Result<void> take_record(std::string_view record, uint64_t offset) {
    uint32_t type = load<RecordHeader>(record.data()).type;
    if (type < kAttr)
      return take_kernel_record(record, offset);
    Cursor in(record.substr(sizeof(RecordHeader)), fault_);
    switch (type) {
    case kFinishedRound:
      max_round_bytes_ = kMaxMarkedRoundBytes;
      return end_round();
    case kAttr:
      read_event(in);
      break;
    case kFeature:
      read_feature(in.u64("a feature's number"), in);
      break;
    case kBuildId:
      return deliver(record, offset);
    case kTracingData: // The data follows the record, and is not part of its size.
      is_cut_short_ |= !input_.skip(in.u32("the size of tracing data"));
      break;
    case kAuxTraceInfo:
      trace_type_ = in.u32("the kind of trace");
      break;
    case kAuxTrace:
      return error(ErrorCode::Unsupported,
                   "this is a hardware trace (" + trace_name(trace_type_) +
                       "), not samples; turn it into branch records with `perf inject "
                       "--itrace=i100000il --strip -i FILE -o NEW_FILE`",
                   offset);
    case kCompressed:
      return inflate(record.substr(sizeof(RecordHeader)), offset);
    case kCompressed2: // It is padded, so it starts with the size of its data.
      SPROF_CHECK(inflate(in.take(in.u64("a size"), "compressed data"), offset));
      break;
    default:
      break;
    }
    return check_fault(offset);
  }

  /// A perf_event_attr, whose second field is its size, and then the event's ids.
  void read_event(Cursor &in) {
    constexpr const char *kExpected = "an event's description";
    Cursor start = in;
    start.u32(kExpected);
    std::string_view attr = in.take(start.u32(kExpected), kExpected);
    events_.add(attr, in.take(in.remaining(), kExpected));
  }

  Result<void> inflate(std::string_view piece, uint64_t offset) {
    Result<void> done = inflater_.add(
        piece, [&](std::string_view record) { return take_kernel_record(record, offset); });
    return done ? done : error(done.error().code, done.error().what, offset);
  }

  Result<void> take_kernel_record(std::string_view record, uint64_t offset) {
    uint32_t type = load<RecordHeader>(record.data()).type;
    std::string_view body = record.substr(sizeof(RecordHeader));
    if (type == kLost || type == kLostSamples) {
      Cursor in(body, fault_);
      in.take(type == kLost ? sizeof(uint64_t) : 0, "an event's id");
      (type == kLost ? lost_by_buffers_ : lost_by_events_) += in.u64("a count of lost samples");
      return check_fault(offset);
    }
    if (type != kSample && !is_side_record(type))
      return {};
    uint64_t time = events_.time_of(type, body);
    if (time == 0 || time == UINT64_MAX)
      return deliver(record, offset);
    order_.add(record, time, offset);
    return order_.round_bytes() > max_round_bytes_ ? end_round() : Result<void>();
  }

  Result<void> end_round() {
    return order_.end_round(
        [this](std::string_view record, uint64_t offset) { return deliver(record, offset); });
  }

  Result<void> deliver(std::string_view record, uint64_t offset) {
    auto header = load<RecordHeader>(record.data());
    std::string_view body = record.substr(sizeof header);
    if (header.type != kSample) {
      Cursor in(body, fault_);
      decode_side_record(header, in, sink_);
    } else if (events_.empty()) {
      return error(ErrorCode::Malformed, "a sample comes before any event is described", offset);
    } else if (std::optional<Sample> sample = events_.decode_sample(body, fault_)) {
      sink_.on_sample(*sample);
    } else {
      samples_of_no_event_++;
    }
    return check_fault(offset);
  }

  RecordingFacts facts() const {
    // Since Linux 6.0, perf adds a total for each event, which repeats what the buffers reported.
    RecordingFacts facts{.events = events_.names(),
                         .lost_samples = std::max(lost_by_buffers_, lost_by_events_)};
    if (is_cut_short_)
      facts.warnings.emplace_back(kCutShort);
    if (events_.has_filtered_branches())
      facts.warnings.emplace_back("only some kinds of branch were recorded, so the branch records "
                                  "were not used; record all kinds with `perf record -b`");
    if (samples_of_no_event_ != 0)
      facts.warnings.push_back(std::to_string(samples_of_no_event_) +
                               " samples are of no event that it describes, and were left out");
    return facts;
  }

  Result<void> check_fault(uint64_t offset) const {
    if (fault_) [[unlikely]]
      return error(ErrorCode::Malformed, std::string("expected ") + fault_.expected, offset);
    return {};
  }

  Error error(ErrorCode code, std::string what, uint64_t offset) const {
    return {.code = code, .what = std::move(what), .file = input_.name(), .offset = offset};
  }

  InputStream &input_;
  RecordSink &sink_;
  EventTable events_;
  TimeOrder order_;
  RecordInflater inflater_;
  Fault fault_;
  size_t max_round_bytes_ = kMaxUnmarkedRoundBytes;
  uint32_t trace_type_ = 0;
  uint64_t lost_by_buffers_ = 0;
  uint64_t lost_by_events_ = 0;
  uint64_t samples_of_no_event_ = 0;
  bool is_cut_short_ = false;
};

} // namespace

Result<RecordingFacts> read_perf_data(InputStream &input, RecordSink &sink) {
  return DataReader(input, sink).read();
}

} // namespace sprof::recording
