// docs/tools.md gives the shape of each member. Scripts rely on it, so only add to it.
#include "dump/json_printer.h"

#include "common/table.h"

namespace sprof::tool {
namespace {

class JsonPrinter final : public Printer {
public:
  JsonPrinter(const Names &names, const PrintOptions &options, llvm::raw_ostream &out)
      : spell_(names, options.demangle), options_(options), out_(out) {
    json_.objectBegin();
  }

  ~JsonPrinter() override {
    json_.objectEnd();
    out_ << '\n';
  }

  void checked(const std::string &, const Reader &reader) override {
    json_.attributeObject("check", [&] {
      json_.attribute("ok", true);
      json_.attribute("records", reader.function_count());
    });
  }

  void overview(const std::string &path, const Reader &reader, const Survey &survey,
                const Inventory &inventory) override {
    json_.attributeObject("overview", [&] {
      json_.attribute("file", json_text(path));
      json_.attribute("format", format_name(reader.format()));
      json_.attribute("version", reader.version());
      json_.attribute("bytes", reader.file_size());
      json_.attribute("traits", trait_words(reader));
      json_.attribute("records", survey.records);
      json_.attribute("functions", survey.functions);
      json_.attribute("inlinees", survey.inlinees);
      json_.attribute("max_inline_depth", survey.max_inline_depth);
      json_.attribute("names", reader.names().size());
      json_.attribute("symbols", inventory.symbols);
      json_.attribute("samples", survey.samples);
      json_.attribute("lines", survey.lines);
      json_.attribute("targets", survey.targets);
      json_.attribute("functions_with_hidden_versions", inventory.hidden.functions);
      json_.attribute("hidden_samples", inventory.hidden.samples);
      json_.attribute("described_functions",
                      inventory.descriptions ? inventory.descriptions->described : 0);
      write_thresholds(survey);
    });
  }

  void sections(const Reader &reader) override {
    json_list(json_, "sections", reader.sections(), [&](const Section &section) {
      json_.attribute("name", json_text(section.type_name()));
      json_.attribute("type", section.type);
      json_.attribute("offset", section.offset);
      json_.attribute("bytes", section.size);
      json_.attribute("flags", section.flag_names());
    });
  }

  void hottest(const Survey &survey, bool) override {
    json_list(json_, "hottest", survey.hottest, [&](const FunctionSamples &function) {
      spell_.write(json_, "name", function.name);
      json_.attribute("own", function.own);
      json_.attribute("total", function.total);
      json_.attribute("inlined", function.inlined);
      json_.attribute("copies", function.copies);
    });
  }

  void heat(const Survey &survey) override {
    auto write = [&](const char *member, const Heat &heat) {
      json_.attributeObject(member, [&] {
        json_.attribute("functions", heat.functions);
        json_.attribute("lines", heat.lines);
        json_.attribute("samples", heat.samples);
      });
    };
    json_.attributeObject("heat", [&] {
      write("hot", survey.hot);
      write("warm", survey.warm);
      write("cold", survey.cold);
      json_.attribute("thin_samples", survey.thin_samples);
      write_thresholds(survey);
    });
  }

  void records(const Names &names, std::span<const Record> records) override {
    NamePrinter spell(names, options_.demangle);
    auto write_function = [&](Function function) {
      json_.attribute("head", function.head());
      write_node(spell, function.root());
    };
    json_list(json_, "records", records, [&](const Record &record) {
      spell.write_key(json_, record.function.name(), record.function.callers());
      write_function(record.function);
      json_list(json_, "versions", record.versions, write_function);
    });
  }

  void calls(const FunctionCalls &calls) override {
    write_sites("callers", calls.callers);
    write_sites("inlined_at", calls.inlined);
    write_sites("callees", calls.callees);
  }

  void hot_calls(const std::vector<CallSite> &sites, uint64_t) override {
    write_sites("hot_calls", sites);
  }

  void indirect_calls(const std::vector<IndirectCall> &calls, double) override {
    json_list(json_, "indirect_calls", first_rows(calls, options_.top),
              [&](const IndirectCall &call) {
                json_.attribute("calls", call.calls);
                json_.attribute("targets", call.targets);
                json_.attributeObject("dominant", [&] { write_site(call.dominant); });
              });
  }

  void sizes(const std::vector<FunctionBytes> &functions) override {
    json_list(json_, "sizes", first_rows(functions, options_.top),
              [&](const FunctionBytes &function) {
                spell_.write(json_, "name", function.name);
                json_.attribute("record_bytes", function.records);
                json_.attribute("name_bytes", function.names);
                json_.attribute("samples", function.samples);
              });
  }

private:
  void write_thresholds(const Survey &survey) {
    json_.attribute("hot_threshold", survey.hot_threshold);
    json_.attribute("cold_threshold", survey.cold_threshold);
    json_.attribute("too_few_samples", survey.too_few_samples());
  }

  void write_node(const NamePrinter &spell, Node node) {
    auto write_target = [&](const Target &target) {
      write_location(json_, target.location);
      spell.write(json_, "name", target.name);
      json_.attribute("count", target.count);
    };
    json_.attribute("total", node.total());
    // Most readers of JSON would round a checksum to 53 bits.
    json_.attribute("checksum", std::to_string(node.checksum()));
    json_.attribute("attributes", node.attributes());
    json_list(json_, "lines", node.lines(), [&](const Line &line) {
      write_location(json_, line.location);
      json_.attribute("count", line.count);
    });
    json_list(json_, "targets", node.targets(), write_target);
    json_list(json_, "vtables", node.vtables(), write_target);
    json_list(json_, "inlinees", node.inlinees(), [&](Node inlinee) {
      write_location(json_, inlinee.site());
      spell.write(json_, "name", inlinee.name());
      write_node(spell, inlinee);
    });
  }

  void write_site(const CallSite &site) {
    spell_.write(json_, "caller", site.caller);
    write_location(json_, site.location);
    spell_.write(json_, "callee", site.callee);
    json_.attribute("calls", site.calls);
    json_.attribute("inlined_calls", site.inlined_calls);
    json_.attribute("inlined_samples", site.inlined_samples);
    json_.attribute("copies", site.copies);
  }

  void write_sites(const char *member, const std::vector<CallSite> &sites) {
    json_list(json_, member, first_rows(sites, options_.top),
              [&](const CallSite &site) { write_site(site); });
  }

  NamePrinter spell_;
  PrintOptions options_;
  llvm::raw_ostream &out_;
  Json json_{out_, kJsonIndent};
};

} // namespace

std::unique_ptr<Printer> make_json_printer(const Names &names, const PrintOptions &options,
                                           llvm::raw_ostream &out) {
  return std::make_unique<JsonPrinter>(names, options, out);
}

} // namespace sprof::tool
