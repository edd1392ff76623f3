#include "bisect/report.h"

#include "common/name_printer.h"
#include "common/table.h"

#include <optional>
#include <span>

namespace sprof::tool {
namespace {

std::string title_of(const Cause &cause) {
  if (!cause.is_exact)
    return "Is among or needs these functions; skipped runs leave that open";
  if (cause.culprits.size() == 1)
    return "Fails with this function from BAD";
  return "Fails with these " + counted(cause.culprits.size(), "function") + " together from BAD";
}

std::string text_report(const Bisection &found, const NamePrinter &spell, size_t rows) {
  Palette palette = Palette::for_output();
  std::string text = counted(found.causes.size(), "cause") + " among " +
                     counted(found.differing, "differing function") + ", found in " +
                     counted(found.runs, "run");
  if (found.resumed_runs != 0)
    text += " (" + with_commas(found.resumed_runs) + " resumed)";
  text += "\n";
  auto cell = [](std::optional<uint64_t> samples) { return samples ? with_commas(*samples) : "-"; };
  for (const Cause &cause : found.causes) {
    Table table({{"in GOOD"}, {"in BAD"}, {"function", Align::Left}});
    std::span<const Culprit> shown = first_rows(cause.culprits, rows);
    for (const Culprit &culprit : shown)
      table.add({cell(culprit.good_samples), cell(culprit.bad_samples), spell(culprit.name)});
    text += "\n" + palette.paint(Style::Bold, title_of(cause)) + "\n" + table.render(palette) +
            more_rows(shown.size(), cause.culprits.size());
  }
  return found.repaired ? text + "\nBAD passes with these taken from GOOD.\n" : text;
}

std::string json_report(const Bisection &found, const NamePrinter &spell) {
  return json_object([&](Json &json) {
    json.attribute("differing", found.differing);
    json.attribute("runs", found.runs);
    json.attribute("resumed_runs", found.resumed_runs);
    json.attribute("repair_passes", found.repaired.has_value());
    json_list(json, "causes", found.causes, [&](const Cause &cause) {
      json.attribute("exact", cause.is_exact);
      json_list(json, "culprits", cause.culprits, [&](const Culprit &culprit) {
        spell.write(json, "name", culprit.name);
        if (culprit.good_samples)
          json.attribute("good_samples", *culprit.good_samples);
        if (culprit.bad_samples)
          json.attribute("bad_samples", *culprit.bad_samples);
      });
    });
  });
}

} // namespace

std::string bisection_report(const Bisection &found, const ReportFlags &style) {
  NamePrinter spell(found.names, !style.no_demangle);
  return style.json ? json_report(found, spell) : text_report(found, spell, style.rows());
}

} // namespace sprof::tool
