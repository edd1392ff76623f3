#include "match/report.h"

#include "common/json.h"
#include "common/table.h"
#include "sprof/search.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <array>

namespace sprof::tool {
namespace {

constexpr size_t kLongestName = 100;

struct Fate {
  const char *name;
  uint64_t SampleAccount::*samples;
  const char *meaning;
};

constexpr std::array<Fate, 4> kFates = {{
    {"fresh", &SampleAccount::fresh, "fit as they are"},
    {"moved", &SampleAccount::moved, "moved within their function"},
    {"renamed", &SampleAccount::renamed, "follow their function to its new name"},
    {"unplaced", &SampleAccount::unplaced, "found no place"},
}};

double share_of(uint64_t samples, const Match &found) {
  return ratio(samples, found.account.total());
}

std::string short_name(Name name) { return abbreviate(display_name(name), kLongestName); }

std::string section(std::string_view title, size_t shown, size_t all, const Table &table,
                    const Palette &palette) {
  if (all == 0)
    return {};
  std::string extent = shown < all ? grouped(shown) + " of " + grouped(all) : grouped(all);
  return "\n" + palette.paint(Style::Bold, title) + " (" + extent + ")\n" + table.render(palette);
}

std::string account_text(const Match &found, const Palette &palette) {
  Table table({{"", Align::Left},
               {""},
               {""},
               {"", Align::Left, Style::Cyan},
               {"", Align::Left, Style::Dim}});
  for (const Fate &fate : kFates) {
    uint64_t samples = found.account.*fate.samples;
    double share = share_of(samples, found);
    table.add({fate.name, grouped(samples), percent(share), bar(share), fate.meaning});
  }
  std::string text = table.render(palette);
  if (found.account.elsewhere != 0)
    text += "  The fresh include " + counted(found.account.elsewhere, "sample") +
            " of functions that live elsewhere, which could not be compared.\n";
  return text;
}

std::string rules_text(const Match &found, size_t top, const Palette &palette) {
  auto side = [](const std::string &text) { return text.empty() ? "(nothing)" : printable(text); };
  Table table({{"renames"}, {"edit", Align::Left}});
  for (const Rule &rule : llvm::ArrayRef(found.rules).take_front(top))
    table.add({grouped(rule.renames), side(rule.from) + " -> " + side(rule.to)});
  return section("Rules learnt", top, found.rules.size(), table, palette);
}

std::string renames_text(const Match &found, size_t top, const Palette &palette) {
  Table table({{"share"},
               {"confidence"},
               {"evidence", Align::Left, Style::Dim},
               {"function", Align::Left}});
  for (const Rename &rename : llvm::ArrayRef(found.renames).take_front(top)) {
    std::string from = short_name(found.names[rename.old_name]);
    std::string to = "-> " + short_name(found.names[rename.new_name]);
    if (rename.share < 1)
      to += " (gets " + percent(rename.share, 0) + ")";
    bool one_line = from.size() + to.size() < kLongestName / 2;
    table.add({percent(share_of(rename.samples, found)), llvm::formatv("{0:F2}", rename.confidence),
               llvm::join(rename.evidence.words(), ","),
               one_line ? from.append(" ").append(to) : from});
    if (!one_line)
      table.add({"", "", "", to});
  }
  return section("Hottest renames", top, found.renames.size(), table, palette);
}

std::string losses_text(const Match &found, size_t top, const Palette &palette) {
  Table table(
      {{"share"}, {"samples"}, {"gone", Align::Left, Style::Dim}, {"function", Align::Left}});
  for (const Loss &loss : llvm::ArrayRef(found.losses).take_front(top))
    table.add({percent(share_of(loss.samples, found)), grouped(loss.samples),
               loss.whole_function ? "function" : "locations",
               short_name(found.names[loss.old_name])});
  return section("Hottest losses", top, found.losses.size(), table, palette);
}

void name_json(Json &json, const std::string &key, Name name) {
  json.attribute(key, json_text(name.str()));
  json.attribute(key + "_demangled", json_text(display_name(name)));
}

void rename_json(Json &json, const Match &found, const Rename &rename) {
  name_json(json, "old", found.names[rename.old_name]);
  name_json(json, "new", found.names[rename.new_name]);
  json.attribute("samples", rename.samples);
  json.attribute("share_of_old", rename.share);
  json.attribute("confidence", rename.confidence);
  json.attributeArray("evidence", [&] {
    for (std::string_view word : rename.evidence.words())
      json.value(json_text(word));
  });
}

void findings_json(Json &json, const Match &found, size_t top) {
  json_list(json, "rules", llvm::ArrayRef(found.rules).take_front(top), [&](const Rule &rule) {
    json.attribute("from", json_text(rule.from));
    json.attribute("to", json_text(rule.to));
    json.attribute("renames", rule.renames);
  });
  json_list(json, "renames", llvm::ArrayRef(found.renames).take_front(top),
            [&](const Rename &rename) { rename_json(json, found, rename); });
  json_list(json, "losses", llvm::ArrayRef(found.losses).take_front(top), [&](const Loss &loss) {
    name_json(json, "function", found.names[loss.old_name]);
    json.attribute("samples", loss.samples);
    json.attribute("whole_function", loss.whole_function);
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

std::string text_report(const Comparison &compared, const Match &found, size_t top,
                        const Palette &palette) {
  std::string text = llvm::formatv(
      "{0} against {1}{2}: {3} of {4} stale\n",
      palette.paint(Style::Bold, printable(compared.profile)), printable(compared.program),
      compared.coverage == Coverage::Part ? " (part of a program)" : "",
      percent(found.account.stale_percent() / 100), counted(found.account.compared(), "sample"));
  text += account_text(found, palette) + rules_text(found, top, palette) +
          renames_text(found, top, palette) + losses_text(found, top, palette);
  for (const Explanation &explanation : found.explanations) {
    text += "\n" + palette.paint(Style::Bold, printable(explanation.query)) + "\n";
    for (const std::string &line : explanation.lines)
      text += "  " + line + "\n";
  }
  return text;
}

std::string json_report(const Comparison &compared, const Match &found, size_t top) {
  return json_object([&](Json &json) {
    json.attribute("profile", json_text(compared.profile));
    json.attribute("coverage", compared.coverage == Coverage::Whole ? "whole" : "part");
    json.attribute("stale_percent", found.account.stale_percent());
    json.attributeObject("samples", [&] {
      json.attribute("total", found.account.total());
      for (const Fate &fate : kFates)
        json.attribute(fate.name, found.account.*fate.samples);
    });
    json.attribute("samples_elsewhere", found.account.elsewhere);
    findings_json(json, found, top);
    json_list(json, "failed_sources", compared.failures, [&](const Error &failure) {
      json.attribute("file", json_text(failure.file));
      json.attribute("error", json_text(failure.what));
    });
  });
}

} // namespace sprof::tool
