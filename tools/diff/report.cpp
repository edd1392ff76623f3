#include "diff/report.h"

#include "common/name_printer.h"
#include "common/table.h"

#include <array>
#include <vector>

namespace sprof::tool {
namespace {

struct ChangeList {
  const char *member; ///< In JSON.
  const char *title;
  std::vector<const FunctionChange *> changes = {};
};

using ChangeLists = std::array<ChangeList, 4>;

ChangeLists list_changes(const Comparison &comparison) {
  ChangeLists lists = {
      {{"gained", "Gained"}, {"lost", "Lost"}, {"appeared", "Appeared"}, {"vanished", "Vanished"}}};
  auto &[gained, lost, appeared, vanished] = lists;
  for (const FunctionChange &change : comparison.changes) {
    if (!change.in_old || !change.in_new)
      (change.in_new ? appeared : vanished).changes.push_back(&change);
    else if (change.change != 0)
      (change.change > 0 ? gained : lost).changes.push_back(&change);
  }
  return lists;
}

struct OverlapMeasure {
  const char *member; ///< In JSON.
  const char *title;
  Overlap Comparison::*overlap;
};

constexpr std::array<OverlapMeasure, 4> kMeasures = {
    {{"samples", "samples", &Comparison::samples},
     {"functions", "functions", &Comparison::functions},
     {"hot_functions", "hot functions", &Comparison::hot_functions},
     {"hot_lines", "hot lines", &Comparison::hot_lines}}};

} // namespace

std::string text_report(const DiffFlags &flags, const Comparison &comparison) {
  Palette palette = Palette::for_output(flags.output);
  std::string text = palette.paint(Style::Bold, "Similarity " + percent(comparison.similarity, 3)) +
                     ", from " + with_commas(comparison.old_samples) + " samples to " +
                     with_commas(comparison.new_samples) + "\n";
  Table overlaps({{"", Align::Left}, {"overlap"}, {"in both"}, {"only old"}, {"only new"}});
  for (const OverlapMeasure &measure : kMeasures) {
    const Overlap &overlap = comparison.*measure.overlap;
    overlaps.add({measure.title, percent(overlap.share, 3), with_commas(overlap.both),
                  with_commas(overlap.only_old), with_commas(overlap.only_new)});
  }
  text += overlaps.render(palette);

  NamePrinter spell(comparison.names, !flags.report.no_demangle);
  for (const ChangeList &list : list_changes(comparison)) {
    if (list.changes.empty())
      continue;
    Style style = list.changes.front()->change < 0 ? Style::Red : Style::Green;
    Table table(
        {{"change", Align::Right, style}, {"old"}, {"new"}, {"alike"}, {"function", Align::Left}});
    auto shown = first_rows(list.changes, flags.report.rows());
    for (const FunctionChange *change : shown)
      table.add(
          {(change->change > 0 ? "+" : "") + percent(change->change, 2),
           change->in_old ? percent(ratio(change->old_samples, comparison.old_samples), 2) : "-",
           change->in_new ? percent(ratio(change->new_samples, comparison.new_samples), 2) : "-",
           change->in_old && change->in_new ? percent(change->similarity) : "-",
           spell.key(change->name, change->callers)});
    text += "\n" + palette.paint(Style::Bold, list.title) + "\n" + table.render(palette) +
            more_rows(shown.size(), list.changes.size());
  }
  return text;
}

std::string json_report(const DiffFlags &flags, const Comparison &comparison) {
  NamePrinter spell(comparison.names, !flags.report.no_demangle);
  return json_object([&](Json &json) {
    json.attribute("similarity", comparison.similarity);
    json.attribute("old_samples", comparison.old_samples);
    json.attribute("new_samples", comparison.new_samples);
    for (const OverlapMeasure &measure : kMeasures)
      json.attributeObject(measure.member, [&] {
        const Overlap &overlap = comparison.*measure.overlap;
        json.attribute("overlap", overlap.share);
        json.attribute("both", overlap.both);
        json.attribute("only_old", overlap.only_old);
        json.attribute("only_new", overlap.only_new);
      });
    for (const ChangeList &list : list_changes(comparison))
      json_list(json, list.member, first_rows(list.changes, flags.report.rows()),
                [&](const FunctionChange *change) {
                  spell.write_key(json, change->name, change->callers);
                  json.attribute("old_samples", change->old_samples);
                  json.attribute("new_samples", change->new_samples);
                  json.attribute("change", change->change);
                  json.attribute("similarity", change->similarity);
                });
  });
}

} // namespace sprof::tool
