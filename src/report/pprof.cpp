// Writes the message Profile of google/pprof's proto/profile.proto. A message's fields may come in
// any order, so each location, function and string is written when it is first needed, and the
// output streams.
#include "sprof/pprof.h"

#ifdef SPROF_HAVE_PROTOZERO

#include "report/samples.h"
#include "support/containers/runs.h"
#include "support/io/gzip_writer.h"

#include <protozero/pbf_builder.hpp>

#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace sprof {
namespace {

using protozero::pbf_builder;
using protozero::pbf_tag_type;

// The numbers of the fields that are written. protozero asks for their base type.
// NOLINTBEGIN(performance-enum-size)
enum class ProfileField : pbf_tag_type {
  SampleType = 1,
  Sample = 2,
  Mapping = 3,
  Location = 4,
  Function = 5,
  StringTable = 6,
  Comment = 13,
};
enum class ValueTypeField : pbf_tag_type { Type = 1, Unit = 2 };
enum class SampleField : pbf_tag_type { LocationId = 1, Value = 2 };
enum class MappingField : pbf_tag_type {
  Id = 1,
  HasFunctions = 7,
  HasFilenames = 8,
  HasLineNumbers = 9,
  HasInlineFrames = 10,
};
enum class LocationField : pbf_tag_type { Id = 1, MappingId = 2, Line = 4 };
enum class LineField : pbf_tag_type { FunctionId = 1, Line = 2 };
enum class FunctionField : pbf_tag_type { Id = 1, Name = 2, SystemName = 3 };
// NOLINTEND(performance-enum-size)

constexpr uint64_t kMappingId = 1;
constexpr size_t kFlushBytes = 1 << 16;

struct SourceLine {
  NameId function = {};
  uint32_t line = 0;

  friend auto operator<=>(const SourceLine &, const SourceLine &) = default;
};

// Ids start at 1.
uint64_t function_id(NameId name) { return uint64_t{index_of(name)} + 1; }

class PprofWriter {
public:
  PprofWriter(const Source &source, const ByteSink &sink, const PprofOptions &options)
      : names_(source.names()), options_(options), gzip_(sink), is_written_(names_.size()) {
    add_string(""); // The table must start with it.
    add_sample_type();
    add_mapping();
    profile_.add_int64(ProfileField::Comment,
                       add_string(source.traits().probe_based
                                      ? "Line numbers are the indexes of probes."
                                      : "Line numbers count from each function's first line."));
  }

  Result<void> add_record(Function function) {
    stack_.assign(1, 0);
    for (const Frame &caller : function.callers())
      stack_.push_back(plain_location({caller.name, caller.location.line}));
    std::reverse(stack_.begin() + 1, stack_.end());
    return add_tree(function.root());
  }

  Result<void> finish() {
    SPROF_CHECK(gzip_.write(pending_));
    return gzip_.finish();
  }

private:
  int64_t add_string(const std::string &text) {
    profile_.add_string(ProfileField::StringTable, text);
    return strings_++;
  }

  void add_sample_type() {
    int64_t type = add_string("samples");
    int64_t unit = add_string("count");
    pbf_builder<ValueTypeField> value_type(profile_, ProfileField::SampleType);
    value_type.add_int64(ValueTypeField::Type, type);
    value_type.add_int64(ValueTypeField::Unit, unit);
  }

  // It says that nothing is left to look up, so that pprof asks for no binary.
  void add_mapping() {
    pbf_builder<MappingField> mapping(profile_, ProfileField::Mapping);
    mapping.add_uint64(MappingField::Id, kMappingId);
    for (MappingField flag : {MappingField::HasFunctions, MappingField::HasFilenames,
                              MappingField::HasLineNumbers, MappingField::HasInlineFrames})
      mapping.add_bool(flag, true);
  }

  void add_function_once(NameId id) {
    if (is_written_[index_of(id)])
      return;
    is_written_[index_of(id)] = true;
    std::string symbol = names_[id].str();
    std::string shown = options_.demangle ? demangle(symbol) : symbol;
    int64_t name = add_string(printable(shown));
    // pprof itself demangles a name that equals its system name, so that is then left empty.
    int64_t system_name = shown == symbol ? 0 : add_string(printable(symbol));
    pbf_builder<FunctionField> function(profile_, ProfileField::Function);
    function.add_uint64(FunctionField::Id, function_id(id));
    function.add_int64(FunctionField::Name, name);
    function.add_int64(FunctionField::SystemName, system_name);
  }

  /// `frames` are outermost first. Returns the id.
  uint64_t add_location(std::span<const SourceLine> frames) {
    for (const SourceLine &frame : frames)
      add_function_once(frame.function);
    pbf_builder<LocationField> location(profile_, ProfileField::Location);
    location.add_uint64(LocationField::Id, ++locations_);
    location.add_uint64(LocationField::MappingId, kMappingId);
    for (size_t i = frames.size(); i-- > 0;) {
      pbf_builder<LineField> line(location, LocationField::Line);
      line.add_uint64(LineField::FunctionId, function_id(frames[i].function));
      line.add_int64(LineField::Line, frames[i].line);
    }
    return locations_;
  }

  /// One with no inline frames. Many contexts share it.
  uint64_t plain_location(SourceLine frame) {
    auto [known, is_new] = plain_locations_.try_emplace(frame);
    if (is_new)
      known->second = add_location({&frame, 1});
    return known->second;
  }

  void add_sample(uint64_t count) {
    stack_.front() = frames_.size() == 1 ? plain_location(frames_.front()) : add_location(frames_);
    std::array values = {std::min<uint64_t>(count, std::numeric_limits<int64_t>::max())};
    pbf_builder<SampleField> sample(profile_, ProfileField::Sample);
    sample.add_packed_uint64(SampleField::LocationId, stack_.begin(), stack_.end());
    sample.add_packed_int64(SampleField::Value, values.begin(), values.end());
  }

  Result<void> add_tree(Node node) {
    frames_.push_back({node.name()});
    std::vector<std::span<const Line>> by_line;
    auto line_of = [](const Line &line) { return line.location.line; };
    for_each_run(node.lines(), line_of, [&](std::span<const Line> run) { by_line.push_back(run); });
    for (std::span<const Line> discriminators : by_line) {
      frames_.back().line = line_of(discriminators.front());
      if (uint64_t count = sum_of(discriminators); count != 0)
        add_sample(count);
      if (pending_.size() >= kFlushBytes) {
        SPROF_CHECK(gzip_.write(pending_));
        pending_.clear();
      }
    }
    for (Node inlinee : node.inlinees()) {
      frames_.back().line = inlinee.site().line;
      if (!is_duplicate(inlinee))
        SPROF_CHECK(add_tree(inlinee));
    }
    frames_.pop_back();
    return {};
  }

  const Names &names_;
  PprofOptions options_;
  GzipWriter gzip_;
  std::string pending_; ///< Whole fields that `gzip_` does not have yet.
  pbf_builder<ProfileField> profile_{pending_};

  int64_t strings_ = 0;
  uint64_t locations_ = 0;
  std::vector<bool> is_written_; ///< By name id.
  std::map<SourceLine, uint64_t> plain_locations_;

  /// From the record's root down to the line being written.
  std::vector<SourceLine> frames_;
  /// The ids of the sample's own location, and then of its callers, innermost first.
  std::vector<uint64_t> stack_;
};

} // namespace

Result<void> write_pprof(const Source &source, const ByteSink &sink, const PprofOptions &options) {
  SPROF_CHECK(source.prepare(1));
  PprofWriter writer(source, sink, options);
  SPROF_CHECK(
      for_each_function(source, [&](Function function) { return writer.add_record(function); }));
  return writer.finish();
}

} // namespace sprof

#else

sprof::Result<void> sprof::write_pprof(const Source &, const ByteSink &, const PprofOptions &) {
  return Error{ErrorCode::Unsupported,
               "pprof output needs protozero, and this build was made without it"};
}

#endif
