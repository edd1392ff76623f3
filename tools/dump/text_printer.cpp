#include "dump/text_printer.h"

#include "common/table.h"
#include "common/warnings.h"
#include "dump/record_tree.h"

#include <llvm/ADT/StringExtras.h>

namespace sprof::tool {
namespace {

Column left(std::string title, Style style = Style::Plain) {
  return {std::move(title), Align::Left, style};
}

class TextPrinter final : public Printer {
public:
  TextPrinter(const Names &names, const PrintOptions &options, llvm::raw_ostream &out)
      : spell_(names, options.demangle), options_(options), out_(out) {}

  void checked(const std::string &path, const Reader &reader) override {
    out_ << printable(path) + ": ok, " + counted(reader.function_count(), record_noun(reader)) +
                "\n";
  }

  void overview(const std::string &path, const Reader &reader, const Survey &survey,
                const Inventory &inventory) override {
    std::string format = format_name(reader.format());
    if (reader.format() == Format::Gcov ? reader.traits().gcov_version != 0
                                        : reader.format() != Format::Text)
      format += " " + std::to_string(reader.version());
    std::vector<std::string> traits = trait_words(reader);
    if (inventory.symbols > 0)
      traits.push_back("symbol list of " + with_commas(inventory.symbols));
    Table table({left("", Style::Dim), left("")});
    table.add({"format", format + ", " + byte_size(reader.file_size())});
    table.add({"traits", traits.empty() ? "none" : llvm::join(traits, ", ")});
    table.add({"records", counted(survey.records, record_noun(reader)) + ", " +
                              counted(survey.inlinees, "inlinee") + " to depth " +
                              std::to_string(survey.max_inline_depth) + ", " +
                              counted(reader.names().size(), "name")});
    table.add({"samples", with_commas(survey.samples) + " on " + counted(survey.lines, "line") +
                              ", with " + counted(survey.targets, "call target")});
    if (const std::optional<DescribedFunctions> &functions = inventory.descriptions)
      table.add({"described",
                 with_commas(functions->described) + " of " + counted(functions->all, "function")});
    if (inventory.hidden.functions != 0)
      table.add(
          {"versions", "hidden from compilers: " + describe(inventory.hidden, reader.traits())});
    table.add({"thresholds", "hot from " + with_commas(survey.hot_threshold) + ", cold up to " +
                                 with_commas(survey.cold_threshold)});
    if (survey.too_few_samples())
      table.add({"caution", "too few samples to trust; --heat says more"});
    section(printable(path), table);
  }

  void sections(const Reader &reader) override {
    Table table({left("section"), {"offset"}, {"bytes"}, {"share"}, left("flags")});
    for (const Section &entry : reader.sections())
      table.add({std::string(entry.type_name()), with_commas(entry.offset), with_commas(entry.size),
                 percent(ratio(entry.size, reader.file_size())),
                 llvm::join(entry.flag_names(), ", ")});
    section("Sections of " + byte_size(reader.file_size()) + " of " + format_name(reader.format()),
            table);
  }

  void hottest(const Survey &survey, bool by_total) override {
    Table table(
        {{"share"}, left("", Style::Cyan), {"own"}, {"total"}, {"inlined"}, left("function")});
    uint64_t shown = 0;
    for (const FunctionSamples &function : survey.hottest) {
      double share = ratio(by_total ? function.total : function.own, survey.samples);
      shown = saturating_add(shown, function.own);
      table.add({percent(share), bar(share), with_commas(function.own), with_commas(function.total),
                 percent(ratio(function.inlined, function.own), 0), spell_(function.name)});
    }
    section(std::string("Hottest functions by ") + (by_total ? "total" : "own") +
                " samples, inlined copies counted",
            table);
    if (uint64_t rest = survey.functions - survey.hottest.size(); rest > 0 && survey.samples > 0)
      out_ << "  and " + with_commas(rest) + " more, which own " +
                  percent(1 - ratio(shown, survey.samples)) + " of the samples\n";
  }

  void heat(const Survey &survey) override {
    Table table({left(""), left("count"), {"functions"}, {""}, {"lines"}, {""}, {"samples"}});
    auto add = [&](const char *label, std::string range, const Heat &heat) {
      table.add({label, std::move(range), with_commas(heat.functions),
                 percent(ratio(heat.functions, survey.functions)), with_commas(heat.lines),
                 percent(ratio(heat.lines, survey.lines)),
                 percent(ratio(heat.samples, survey.samples), 2)});
    };
    add("hot", "from " + with_commas(survey.hot_threshold), survey.hot);
    add("warm", "between", survey.warm);
    add("cold", "up to " + with_commas(survey.cold_threshold), survey.cold);
    section("Hot, warm and cold code", table);
    out_ << (survey.too_few_samples() ? "  Too few samples to trust: " : "  Enough samples: ");
    out_ << percent(ratio(survey.thin_samples, survey.samples), 2) +
                " of them are on lines counted fewer than " + std::to_string(kTrustedCount) +
                " times.\n";
    if (survey.too_few_samples() && survey.hot_threshold > 0) {
      // Enough to bring the hot threshold up to a count that can be trusted.
      uint64_t factor = (kTrustedCount + survey.hot_threshold - 1) / survey.hot_threshold;
      out_ << "  Record at least " + std::to_string(factor) + " times as much.\n";
    }
  }

  void records(const Names &names, std::span<const Record> records) override {
    NamePrinter spell(names, options_.demangle);
    std::vector<Record> hottest(records.begin(), records.end());
    std::ranges::sort(hottest, std::greater(),
                      [](const Record &record) { return record.function.total(); });
    std::span<const Record> shown = first_rows(hottest, options_.top);
    for (const Record &record : shown) {
      Function function = record.function;
      std::string facts = facts_of(function);
      if (std::string symbol = printable(names[function.name()].str());
          symbol != spell(function.name()))
        facts += ", symbol " + symbol;
      heading(spell.key(function.name(), function.callers()));
      out_ << facts << "\n";
      print_record_tree(function, names, options_, out_);
      print_versions(record, names);
    }
    if (shown.size() < hottest.size())
      out_ << "\n" + more_rows(shown.size(), hottest.size());
  }

  void calls(const FunctionCalls &calls) override {
    list("Called from", {{"calls"}, left("caller")}, calls.callers,
         [&](const CallSite &site) { return Row{with_commas(site.calls), place(site)}; });
    list("Inlined at", {{"samples"}, {"copies"}, left("caller")}, calls.inlined,
         [&](const CallSite &site) {
           return Row{with_commas(site.inlined_samples), with_commas(site.copies), place(site)};
         });
    list("Calls", {{"calls"}, {"inlined"}, {"line"}, left("callee")}, calls.callees,
         [&](const CallSite &site) {
           return Row{with_commas(site.all_calls()), inlined_share(site),
                      location_text(site.location), spell_(site.callee)};
         });
  }

  void hot_calls(const std::vector<CallSite> &sites, uint64_t threshold) override {
    list("Calls that were not inlined, made at least " + counted(threshold, "time"),
         {{"calls"}, left("caller -> callee")}, sites,
         [&](const CallSite &site) { return Row{with_commas(site.calls), edge(site)}; });
  }

  void indirect_calls(const std::vector<IndirectCall> &calls, double min_share) override {
    list("Indirect calls where one target takes at least " + percent(min_share, 0),
         {{"calls"}, {"targets"}, {"share"}, {"inlined"}, left("caller -> target")}, calls,
         [&](const IndirectCall &call) {
           return Row{with_commas(call.calls), with_commas(call.targets),
                      percent(ratio(call.dominant.all_calls(), call.calls)),
                      inlined_share(call.dominant), edge(call.dominant)};
         });
  }

  void sizes(const std::vector<FunctionBytes> &functions) override {
    uint64_t bytes = 0;
    uint64_t samples = 0;
    for (const FunctionBytes &function : functions) {
      bytes += function.bytes();
      samples = saturating_add(samples, function.samples);
    }
    list("Largest functions, of " + byte_size(bytes) + " as uncompressed extended binary",
         {{"share"}, {"records"}, {"names"}, {"samples"}, left("function")}, functions,
         [&](const FunctionBytes &function) {
           return Row{percent(ratio(function.bytes(), bytes)), byte_size(function.records),
                      byte_size(function.names), percent(ratio(function.samples, samples)),
                      spell_(function.name)};
         });
  }

private:
  using Row = std::vector<std::string>;

  static const char *record_noun(const Reader &reader) {
    return reader.traits().context_sensitive ? "context" : "function";
  }
  static std::string inlined_share(const CallSite &site) {
    return site.copies == 0
               ? ""
               : percent(site.calls == 0 ? 1 : ratio(site.inlined_calls, site.all_calls()), 0);
  }
  static std::string facts_of(Function function) {
    std::string facts =
        "  total " + with_commas(function.total()) + ", head " + with_commas(function.head());
    if (function.root().checksum() != 0)
      facts += ", checksum " + std::to_string(function.root().checksum());
    return facts;
  }

  // A version is not repeated if it is all that the function above it shows.
  void print_versions(const Record &record, const Names &names) {
    NamePrinter spell(names, options_.demangle);
    uint64_t chosen = record.function.root().checksum();
    bool one_joins = !record.versions.empty() && record.versions[0].root().checksum() == 0;
    for (Function version : record.versions) {
      uint64_t checksum = version.root().checksum();
      bool is_seen = checksum == chosen || checksum == 0;
      if (is_seen && !one_joins && version.node_count() == record.function.node_count())
        continue;
      heading(spell.key(version.name(), version.callers()) +
              (is_seen ? ", as stored" : ", a version that compilers do not see"));
      out_ << facts_of(version) << "\n";
      print_record_tree(version, names, options_, out_);
    }
  }

  std::string place(const CallSite &site) const { return spell_.place(site.caller, site.location); }
  std::string edge(const CallSite &site) const {
    return place(site) + " -> " + spell_(site.callee);
  }

  void heading(const std::string &title) {
    out_ << (out_.tell() == 0 ? "" : "\n") + options_.palette.paint(Style::Bold, title) + "\n";
  }

  void section(const std::string &title, const Table &table) {
    heading(title);
    out_ << table.render(options_.palette);
  }

  template <class Item, class MakeRow>
  void list(const std::string &title, std::vector<Column> columns, const std::vector<Item> &items,
            MakeRow make_row) {
    Table table(std::move(columns));
    std::span<const Item> shown = first_rows(items, options_.top);
    for (const Item &item : shown)
      table.add(make_row(item));
    section(title, table);
    out_ << more_rows(shown.size(), items.size());
  }

  NamePrinter spell_;
  PrintOptions options_;
  llvm::raw_ostream &out_;
};

} // namespace

std::unique_ptr<Printer> make_text_printer(const Names &names, const PrintOptions &options,
                                           llvm::raw_ostream &out) {
  return std::make_unique<TextPrinter>(names, options, out);
}

} // namespace sprof::tool
