// reader/gcov_reader.cpp gives the bytes.
#include "writer/gcov_writer.h"

#include "format/layout.h"
#include "profile/counts.h"
#include "profile/gcov_symbols.h"
#include "profile/totals.h"
#include "writer/gcc_records.h"
#include "writer/gcov_names.h"
#include "writer/losses.h"

#include <atomic>

namespace sprof {
namespace {

using namespace format::gcov;

constexpr uint32_t kWorkingSetEntries = 128;
constexpr uint32_t kWordsPerWorkingSetEntry = 3;

class GcovEncoder {
public:
  GcovEncoder(const Plan &plan, const GcovNames &names, Bytes &out)
      : plan_(plan), names_(names), out_(out) {}

  void put_node(Node node, uint32_t name) {
    out_.put_u32(name);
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
        out_.put_u64(names_.of_callee(target.name));
        out_.put_u64(target.count);
      });
    }
    plan_.for_each_inlinee(node, [&](Node inlinee) {
      put_position(inlinee.site());
      put_node(inlinee, names_.of_callee(inlinee.name()));
    });
  }

private:
  void put_position(Location location) {
    out_.put_u32(location.line << kDiscriminatorBits | location.discriminator);
  }

  const Plan &plan_;
  const GcovNames &names_;
  Bytes &out_;
};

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

void put_names(Bytes &out, std::span<const GcovNames::Entry> names, uint32_t version) {
  out.put_u32(names.size());
  for (const GcovNames::Entry &name : names)
    put_string(out, name.spelling, version);
}

void put_names_with_files(Bytes &out, std::span<const GcovNames::Entry> names) {
  std::map<std::string_view, uint32_t> files;
  for (const GcovNames::Entry &name : names)
    if (!name.file.empty())
      files.emplace(name.file, 0);
  out.put_u32(files.size());
  for (uint32_t next = 0; auto &[file, number] : files) {
    number = next++;
    put_string(out, file, kVersionWithFiles);
  }

  out.put_u32(names.size());
  for (const GcovNames::Entry &name : names) {
    put_string(out, name.spelling, kVersionWithFiles);
    out.put_u32(name.file.empty() ? kNoFile : files.at(name.file));
  }
}

Bytes encode_head(const Plan &plan, const GcovNames &names, uint32_t version) {
  Bytes out;
  out.put(kMagic);
  out.put_u32(version);
  out.put_u32(0); // Unused.
  if (version == kVersionWithFiles)
    put_summary(out, plan.summary);
  begin_section(out, kNamesTag);
  if (version == kVersionWithFiles)
    put_names_with_files(out, names.entries());
  else
    put_names(out, names.entries(), version);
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
  bool has_real_totals = !plan.source.traits().derived_totals;
  GcovNames names(plan);
  std::atomic<bool> loses_totals = false;
  SPROF_CHECK(sink(encode_head(plan, names, version).view()));
  SPROF_CHECK(plan.encode(
      plan.functions,
      [&](Function function, size_t, Bytes &out, Bytes &) {
        if (has_real_totals && !totals_are_sums(function))
          loses_totals = true;
        out.put_u64(function.head());
        if (version == kVersionWithFiles)
          out.put_u64(timestamp_of(function, plan));
        GcovEncoder(plan, names, out).put_node(function.root(), names.of_record(function.name()));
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
  SPROF_TRY(std::optional<Profile> joined, join_records_for_gcc(plan, report));
  if (!joined)
    return write_file(plan, sink, report);
  SPROF_TRY(Plan joined_plan, Plan::make(*joined, plan.options));
  return write_file(joined_plan, sink, report);
}

} // namespace sprof
