#include "match/report.h"

#include "common/name_printer.h"
#include "common/table.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace sprof::tool {
namespace {

// Two names that are longer than this together get a line each.
constexpr size_t kLongestPair = 50;

double share_of(uint64_t samples, const Match &found) {
  return ratio(samples, found.account.total());
}

std::string section(std::string_view title, size_t top, size_t all, const Table &table,
                    const Palette &palette) {
  if (all == 0)
    return {};
  return "\n" + palette.paint(Style::Bold, title) + " (" + with_commas(all) + ")\n" +
         table.render(palette) + more_rows(std::min(top, all), all);
}

std::string account_text(const Match &found, const Palette &palette) {
  Table table({{"", Align::Left},
               {""},
               {""},
               {"", Align::Left, Style::Cyan},
               {"", Align::Left, Style::Dim}});
  auto add_row = [&](const char *name, uint64_t samples, const char *meaning) {
    double share = share_of(samples, found);
    table.add({name, with_commas(samples), percent(share), bar(share), meaning});
  };
  const SampleAccount &account = found.account;
  add_row("fresh", account.fresh - account.unchecked, "fit as they are");
  add_row("moved", account.moved, "moved within their function");
  add_row("renamed", account.renamed, "follow their function to its new name");
  add_row("unplaced", account.unplaced, "found no place");
  if (account.unchecked != 0)
    add_row("unchecked", account.unchecked, "stay, with no code to compare them with");
  return table.render(palette);
}

std::string rules_text(const Match &found, size_t top, const Palette &palette) {
  auto side = [](const std::string &text) { return text.empty() ? "(nothing)" : printable(text); };
  Table table({{"renames"}, {"edit", Align::Left}});
  for (const Rule &rule : first_rows(found.rules, top))
    table.add({with_commas(rule.renames), side(rule.from) + " -> " + side(rule.to)});
  return section("Rules learnt", top, found.rules.size(), table, palette);
}

std::string renames_text(const Match &found, const NamePrinter &spell, size_t top,
                         const Palette &palette) {
  Table table({{"share"},
               {"confidence"},
               {"evidence", Align::Left, Style::Dim},
               {"function", Align::Left}});
  for (const Rename &rename : first_rows(found.renames, top)) {
    auto [old_name, new_name] = spell.apart(rename.old_name, rename.new_name);
    new_name.insert(0, "-> ");
    if (rename.share < 1)
      new_name += " (gets " + percent(rename.share, 0) + ")";
    bool one_line = old_name.size() + new_name.size() < kLongestPair;
    table.add({percent(share_of(rename.samples, found)), llvm::formatv("{0:F2}", rename.confidence),
               llvm::join(rename.evidence.words(), ","),
               one_line ? old_name + " " + new_name : old_name});
    if (!one_line)
      table.add({"", "", "", new_name});
  }
  return section("Hottest renames", top, found.renames.size(), table, palette);
}

const char *cause_of(const Loss &loss) {
  switch (loss.cause) {
  case Loss::Cause::FitsNoBody:
    return "fits no body";
  case Loss::Cause::MisplacedCalls:
    return "misplaced calls";
  case Loss::Cause::Unaligned:
    return "not aligned";
  case Loss::Cause::CallsGone:
    return "calls gone";
  case Loss::Cause::Gone:
    break;
  }
  return loss.whole_function ? "function gone" : "locations gone";
}

std::string losses_text(const Match &found, const NamePrinter &spell, size_t top,
                        const Palette &palette) {
  Table table(
      {{"share"}, {"samples"}, {"cause", Align::Left, Style::Dim}, {"function", Align::Left}});
  for (const Loss &loss : first_rows(found.losses, top))
    table.add({percent(share_of(loss.samples, found)), with_commas(loss.samples), cause_of(loss),
               spell(loss.old_name)});
  return section("Hottest losses", top, found.losses.size(), table, palette);
}

void rename_json(Json &json, const NamePrinter &spell, const Rename &rename) {
  spell.write(json, "old", rename.old_name);
  spell.write(json, "new", rename.new_name);
  json.attribute("samples", rename.samples);
  json.attribute("share_of_old", rename.share);
  json.attribute("confidence", rename.confidence);
  json.attributeArray("evidence", [&] {
    for (std::string_view word : rename.evidence.words())
      json.value(json_text(word));
  });
}

void findings_json(Json &json, const Match &found, const ReportFlags &style) {
  NamePrinter spell(found.names, !style.no_demangle);
  size_t top = style.rows();
  json_list(json, "rules", first_rows(found.rules, top), [&](const Rule &rule) {
    json.attribute("from", json_text(rule.from));
    json.attribute("to", json_text(rule.to));
    json.attribute("renames", rule.renames);
  });
  json_list(json, "renames", first_rows(found.renames, top),
            [&](const Rename &rename) { rename_json(json, spell, rename); });
  json_list(json, "losses", first_rows(found.losses, top), [&](const Loss &loss) {
    spell.write(json, "function", loss.old_name);
    json.attribute("samples", loss.samples);
    json.attribute("whole_function", loss.whole_function);
    json.attribute("cause", cause_of(loss));
  });
  json_list(json, "explanations", found.explanations, [&](const Explanation &explanation) {
    json.attribute("query", json_text(explanation.query));
    json.attributeArray("lines", [&] {
      for (const std::string &line : explanation.lines)
        json.value(json_text(line));
    });
  });
}

} // namespace

std::string text_report(const MatchInputs &compared, const Match &found, const ReportFlags &style,
                        const Palette &palette) {
  NamePrinter spell(found.names, !style.no_demangle);
  size_t top = style.rows();
  const SampleAccount &account = found.account;
  std::string verdict = account.compared() == 0
                            ? "no samples could be compared"
                            : percent(account.stale_percent() / 100) + " of " +
                                  counted(account.compared(), "sample") + " stale";
  std::string text = llvm::formatv(
      "{0} against {1}{2}: {3}\n", palette.paint(Style::Bold, printable(compared.profile)),
      printable(compared.program),
      compared.coverage == Coverage::Part ? " (part of a program)" : "", verdict);
  text += account_text(found, palette) + rules_text(found, top, palette) +
          renames_text(found, spell, top, palette) + losses_text(found, spell, top, palette);
  for (const Explanation &explanation : found.explanations) {
    text += "\n" + palette.paint(Style::Bold, printable(explanation.query)) + "\n";
    for (const std::string &line : explanation.lines)
      text += "  " + line + "\n";
  }
  return text;
}

std::string json_report(const MatchInputs &compared, const Match &found, const ReportFlags &style) {
  return json_object([&](Json &json) {
    json.attribute("profile", json_text(compared.profile));
    json.attribute("coverage", compared.coverage == Coverage::Whole ? "whole" : "part");
    json.attribute("stale_percent", found.account.stale_percent());
    json.attributeObject("samples", [&] {
      json.attribute("total", found.account.total());
      json.attribute("fresh", found.account.fresh);
      json.attribute("moved", found.account.moved);
      json.attribute("renamed", found.account.renamed);
      json.attribute("unplaced", found.account.unplaced);
    });
    json.attribute("samples_elsewhere", found.account.elsewhere);
    json.attribute("samples_unchecked", found.account.unchecked);
    findings_json(json, found, style);
    json_list(json, "failed_sources", compared.failures, [&](const Error &failure) {
      json.attribute("file", json_text(failure.file));
      json.attribute("error", json_text(failure.what));
    });
  });
}

} // namespace sprof::tool
