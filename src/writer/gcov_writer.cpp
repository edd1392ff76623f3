// reader/gcov_reader.cpp gives the bytes.
#include "writer/gcov_writer.h"

#include "format/layout.h"
#include "profile/counts.h"
#include "profile/gcov_symbols.h"
#include "writer/gcc_records.h"
#include "writer/losses.h"

#include <atomic>

namespace sprof {
namespace {

using namespace format::gcov;

constexpr uint32_t kWorkingSetEntries = 128;
constexpr uint32_t kWordsPerWorkingSetEntry = 3;

class GcovEncoder {
public:
  GcovEncoder(const Plan &plan, Bytes &out) : plan_(plan), out_(out) {}

  void put_node(Node node) {
    out_.put_u32(number_of(node.name()));
    out_.put_u32(node.lines().size());
    out_.put_u32(node.inlinees().size());
    std::span<const Target> calls = node.targets();
    for (const Line &line : node.lines()) {
      std::span<const Target> targets = take_targets(calls, line.location);
      put_position(line.location);
      out_.put_u32(targets.size());
      out_.put_u64(line.count);
      plan_.for_each_target(targets, TargetOrder::ByCount, [&](const Target &target) {
        out_.put_u32(kCallTargetKind);
        out_.put_u64(number_of(target.name));
        out_.put_u64(target.count);
      });
    }
    plan_.for_each_inlinee(node, [&](Node inlinee) {
      put_position(inlinee.site());
      put_node(inlinee);
    });
  }

private:
  /// Name 0 is the empty string, which GCC takes for "no function".
  uint32_t number_of(NameId name) const { return plan_.rank(name) + 1; }

  void put_position(Location location) {
    out_.put_u32(location.line << kDiscriminatorBits | location.discriminator);
  }

  const Plan &plan_;
  Bytes &out_;
};

// Totals are not stored, so readers add them up.
bool totals_are_sums(Function function) {
  for (Node node : function.nodes()) {
    uint64_t sum = 0;
    for (const Line &line : node.lines())
      add_to(sum, line.count);
    for (Node inlinee : node.inlinees())
      add_to(sum, inlinee.total());
    if (sum != node.total())
      return false;
  }
  return true;
}

// Readers ignore the length of a section.
void begin_section(Bytes &out, uint32_t tag, uint32_t length = 0) {
  out.put_u32(tag);
  out.put_u32(length);
}

void put_string(Bytes &out, std::string_view text, uint32_t version) {
  size_t unit = version == kVersionWithWordStrings ? kWordBytes : 1;
  size_t units = text.size() / unit + 1;
  out.put_u32(units);
  out.put(text);
  out.put(std::string(units * unit - text.size(), '\0'));
}

// The summary has no length.
void put_summary(Bytes &out, const Summary &summary) {
  out.put_u32(kSummaryTag);
  for (uint64_t number :
       {summary.total_count, summary.max_count, summary.max_function_count, summary.num_counts,
        summary.num_functions, uint64_t{summary.entries.size()}})
    out.put_u64(number);
  for (const SummaryEntry &entry : summary.entries) {
    out.put_u32(entry.cutoff);
    out.put_u64(entry.min_count);
    out.put_u64(entry.num_counts);
  }
}

void put_names(Bytes &out, const Plan &plan, uint32_t version) {
  out.put_u32(plan.names.size() + 1);
  put_string(out, "", version);
  for (Name name : plan.names)
    put_string(out, name.text(), version);
}

void put_names_with_files(Bytes &out, const Plan &plan) {
  const Traits &traits = plan.source.traits();
  std::map<std::string_view, uint32_t> files;
  for (Name name : plan.names)
    if (const GcovSymbol *known = find_gcov_symbol(traits, name); known && !known->file.empty())
      files.emplace(known->file, 0);
  out.put_u32(files.size());
  for (uint32_t next = 0; auto &[file, number] : files) {
    number = next++;
    put_string(out, file, kVersionWithFiles);
  }

  auto put_name = [&](std::string_view symbol, std::string_view file) {
    put_string(out, symbol, kVersionWithFiles);
    out.put_u32(file.empty() ? kNoFile : files.at(file));
  };
  out.put_u32(plan.names.size() + 1);
  put_name("", "");
  for (Name name : plan.names) {
    if (const GcovSymbol *known = find_gcov_symbol(traits, name))
      put_name(known->symbol, known->file);
    else
      put_name(name.text(), "");
  }
}

Bytes encode_head(const Plan &plan, uint32_t version) {
  Bytes out;
  out.put(kMagic);
  out.put_u32(version);
  out.put_u32(0); // Unused.
  if (version == kVersionWithFiles)
    put_summary(out, plan.summary);
  begin_section(out, kNamesTag);
  if (version == kVersionWithFiles)
    put_names_with_files(out, plan);
  else
    put_names(out, plan, version);
  begin_section(out, kFunctionsTag);
  out.put_u32(plan.functions.size());
  return out;
}

uint64_t timestamp_of(Function function, const Plan &plan) {
  const GcovSymbol *known =
      find_gcov_symbol(plan.source.traits(), plan.names[plan.rank(function.name())]);
  return known ? known->timestamp : 0;
}

// GCC expects a list of modules and a working set, and uses neither.
Bytes encode_tail() {
  Bytes out;
  begin_section(out, kModulesTag);
  out.put_u32(0); // The number of modules.
  constexpr uint32_t kWorkingSetWords = kWorkingSetEntries * kWordsPerWorkingSetEntry;
  begin_section(out, kWorkingSetTag, kWorkingSetWords);
  for (uint32_t word = 0; word < kWorkingSetWords; word++)
    out.put_u32(0);
  return out;
}

Result<void> write_file(const Plan &plan, const ByteSink &sink, WriteReport &report) {
  uint32_t version = plan.gcov_version();
  // Those of a profile that came from gcov were only sums, whatever an edit has made of them.
  bool has_real_totals = plan.source.traits().gcov_version == 0;
  std::atomic<bool> loses_totals = false;
  SPROF_CHECK(sink(encode_head(plan, version).view()));
  SPROF_CHECK(plan.encode(
      plan.functions,
      [&](Function function, size_t, Bytes &out, Bytes &) {
        if (has_real_totals && !totals_are_sums(function))
          loses_totals = true;
        out.put_u64(function.head());
        if (version == kVersionWithFiles)
          out.put_u64(timestamp_of(function, plan));
        GcovEncoder(plan, out).put_node(function.root());
        return Result<void>();
      },
      [&](std::string_view functions, std::string_view) { return sink(functions); }));
  if (loses_totals)
    report.losses.emplace_back(
        "gcov cannot hold totals; readers take the sum of the lines instead");
  return sink(encode_tail().view());
}

} // namespace

Result<void> write_gcov(const Plan &plan, const ByteSink &sink, WriteReport &report) {
  uint32_t version = plan.gcov_version();
  if (version < kVersionWithWordStrings || version > kVersionWithFiles)
    return Error{ErrorCode::InvalidArgument,
                 "gcov has no version " + std::to_string(version) +
                     "; GCC reads 1 up to release 11, 2 from 12 to 15, and 3 from 16"};
  SPROF_CHECK(require_line_profile_with_names(plan));
  if ((plan.contents.discriminator_bits | plan.contents.site_line_bits) > kMaxPositionPart)
    return Error{
        ErrorCode::Unsupported,
        "gcov cannot hold a discriminator or line offset above 65535; read a "
        "flow-sensitive profile with the discriminator pass Base (--fs-discriminator-pass=Base)"};
  SPROF_CHECK(report_losses(plan, report));
  if (version == kVersionWithFiles)
    return write_file(plan, sink, report);
  SPROF_TRY(std::optional<Profile> joined, join_records_for_gcc(plan));
  if (!joined)
    return write_file(plan, sink, report);
  SPROF_TRY(Plan joined_plan, Plan::make(*joined, plan.options));
  return write_file(joined_plan, sink, report);
}

} // namespace sprof
