#include "gen/report.h"

#include "common/json.h"
#include "common/table.h"

#include <llvm/ADT/StringExtras.h>

namespace sprof::tool {
namespace {

std::string describe_events(const RecordingReport &report) {
  std::string text = report.events.empty() ? "not named" : llvm::join(report.events, ", ");
  if (!report.unused_events.empty())
    text += ", and not " + llvm::join(report.unused_events, " or ") + "; --event changes that";
  return printable(text);
}

std::string describe_counts(const RecordingReport &report) {
  if (report.samples_with_branches != 0)
    return report.samples_with_branches == report.samples_in_binary
               ? "from branch records"
               : "from the branch records of " + counted(report.samples_with_branches, "sample");
  return report.samples_with_stacks != 0 ? "inferred from where samples fell, and their call stacks"
                                         : "inferred from where samples fell";
}

} // namespace

std::string text_report(const GeneratedProfile &generated, Format format, size_t rows,
                        const Palette &palette) {
  const RecordingReport &report = generated.recordings;
  Table facts({{"", Align::Left, Style::Dim}, {"", Align::Left}});
  facts.add({"event", describe_events(report)});
  facts.add({"samples", with_commas(report.samples_in_binary) + " of " +
                            with_commas(report.samples) + " are in the binary (" +
                            percent(ratio(report.samples_in_binary, report.samples)) + ")"});
  if (report.lost_samples != 0)
    facts.add({"lost", with_commas(report.lost_samples) +
                           " more, since perf fell behind; `perf record -m` gives it more room"});
  facts.add({"counts", describe_counts(report)});
  // A smaller share would be printed as 0.0%.
  constexpr double kLeastShare = 0.0005;
  if (generated.share_without_locations >= kLeastShare)
    facts.add({"left out", percent(generated.share_without_locations) +
                               " of them, in code without lines or probes"});
  if (generated.share_impossible >= kLeastShare)
    facts.add({"left out", percent(generated.share_impossible) +
                               " of them, which do not fit the binary's code"});
  facts.add({"profile", counted(generated.profile.function_count(), "function") + ", by " +
                            (generated.profile.traits().probe_based ? "probe" : "line") + ", as " +
                            format_name(format)});
  std::string text = facts.render(palette);
  if (report.elsewhere.empty())
    return text;

  Table others({{"share"}, {"samples"}, {"file", Align::Left}});
  std::span shown = first_rows(report.elsewhere, rows);
  for (const OtherSamples &other : shown)
    others.add({percent(ratio(other.samples, report.samples)), with_commas(other.samples),
                printable(other.file)});
  return text + "\n" + palette.paint(Style::Bold, "Samples elsewhere") + "\n" +
         others.render(palette) + more_rows(shown.size(), report.elsewhere.size());
}

std::string json_report(const GeneratedProfile &generated, Format format, size_t rows) {
  const RecordingReport &report = generated.recordings;
  return json_object([&](Json &json) {
    auto names = [&](llvm::StringRef key, const std::vector<std::string> &events) {
      json.attributeArray(key, [&] {
        for (const std::string &event : events)
          json.value(json_text(event));
      });
    };
    names("events", report.events);
    names("unused_events", report.unused_events);
    json.attribute("samples", report.samples);
    json.attribute("samples_in_binary", report.samples_in_binary);
    json.attribute("samples_with_branches", report.samples_with_branches);
    json.attribute("samples_with_stacks", report.samples_with_stacks);
    json.attribute("lost_samples", report.lost_samples);
    json_list(json, "elsewhere", first_rows(report.elsewhere, rows),
              [&](const OtherSamples &other) {
                json.attribute("file", json_text(other.file));
                json.attribute("samples", other.samples);
              });
    json.attribute("share_without_locations", generated.share_without_locations);
    json.attribute("share_impossible", generated.share_impossible);
    json.attribute("functions", generated.profile.function_count());
    json.attribute("format", format_name(format));
  });
}

} // namespace sprof::tool
