// reader/text_parser.cpp gives the grammar.
#include "writer/text_writer.h"

#include "names/name_list.h"
#include "profile/text_limit.h"
#include "support/simd/decimal.h"
#include "writer/losses.h"
#include "writer/text_names.h"

namespace sprof {
namespace {

class TextPrinter {
public:
  TextPrinter(const Plan &plan, const TextNames &names, Bytes &out)
      : plan_(plan), names_(names), traits_(plan.source.traits()), out_(out) {}

  Result<void> print(Function function) {
    // The names are scattered in memory, so all are prefetched before any is printed.
    least_bytes_ = out_.size();
    function.for_each_name([&](NameId id) {
      prefetch_text(names_[id]);
      least_bytes_ += names_[id].size();
    });
    if (!too_large())
      print_record(function);
    return too_large() ? text_too_large(names_[function.name()]) : Result<void>();
  }

private:
  /// Enough for a location, a number and their punctuation.
  static constexpr size_t kRoom = 64;

  bool too_large() const { return least_bytes_ > plan_.options.max_function_text_bytes; }

  void print_record(Function function) {
    out_.put(traits_.context_sensitive ? "[" : "");
    for (const Frame &frame : function.callers()) {
      out_.put(names_[frame.name]);
      out_.push_back(':');
      out_.set_end(store_location(out_.claim(kRoom), frame.location));
      out_.put(" @ ");
    }
    out_.put(names_[function.name()]);
    out_.put(traits_.context_sensitive ? "]" : "");
    print_number(':', function.total());
    print_number(':', function.head());
    out_.push_back('\n');
    print_node(function.root(), 1);
    if (plan_.options.split_layout.value_or(false) && function.node_count() == 1)
      out_.put(" !Flat\n");
  }

  static char *store_location(char *at, Location location) {
    at = store_decimal(at, location.line);
    if (location.discriminator == 0)
      return at;
    *at++ = '.';
    return store_decimal(at, location.discriminator);
  }

  void print_number(char before, uint64_t value) {
    char *at = out_.claim(kRoom);
    *at++ = before;
    out_.set_end(store_decimal(at, value));
  }

  char *indent(size_t depth) {
    // Stores of a fixed size are inlined, and what they write past `depth` is overwritten.
    constexpr size_t kStep = 32;
    char *at = out_.claim(depth + kStep + kRoom);
    for (size_t done = 0; done < depth; done += kStep)
      std::memset(at + done, ' ', kStep);
    return at + depth;
  }

  /// Leaves room for a number.
  [[gnu::always_inline]] char *store_line_start(size_t depth, Location location) {
    char *at = store_location(indent(depth), location);
    *at++ = ':';
    return at;
  }

  void begin_line(size_t depth, Location location) {
    out_.set_end(store_line_start(depth, location));
  }

  void print_named(NameId name, uint64_t count) {
    out_.push_back(' ');
    out_.put(names_[name]);
    print_number(':', count);
  }

  void print_metadata(size_t depth, std::string_view label, uint64_t value) {
    out_.set_end(indent(depth));
    out_.put(label);
    print_number(' ', value);
    out_.push_back('\n');
  }

  void print_vtables(size_t depth, std::span<const Target> vtables) {
    if (vtables.empty())
      return;
    begin_line(depth, vtables[0].location);
    out_.put(" vtables");
    plan_.for_each_target(vtables, TargetOrder::ByName,
                          [&](const Target &vtable) { print_named(vtable.name, vtable.count); });
    out_.put(" \n");
  }

  // The vtables of a location are printed after its line. If it has no line but has inlinees, they
  // go to `after_inlinees`. If it has neither, they are printed among the lines, in location order.
  void print_body(Node node, size_t depth, std::vector<std::span<const Target>> &after_inlinees) {
    std::span<const Target> calls = node.targets();
    std::span<const Target> vtables = node.vtables();
    NodeRange::Iterator inlinee = node.inlinees().begin();
    auto place_vtables_before = [&](const Line *line) {
      while (!vtables.empty() && (line == nullptr || vtables[0].location < line->location)) {
        std::span<const Target> site = take_targets(vtables, vtables[0].location);
        while (inlinee != node.inlinees().end() && (*inlinee).site() < site[0].location)
          ++inlinee;
        if (inlinee != node.inlinees().end() && (*inlinee).site() == site[0].location)
          after_inlinees.push_back(site);
        else
          print_vtables(depth, site);
      }
    };
    for (const Line &line : node.lines()) {
      if (!vtables.empty()) [[unlikely]]
        place_vtables_before(&line);
      char *at = store_line_start(depth, line.location);
      *at++ = ' ';
      out_.set_end(store_decimal(at, line.count));
      if (!calls.empty() && calls[0].location == line.location)
        plan_.for_each_target(take_targets(calls, line.location), TargetOrder::ByCount,
                              [&](const Target &call) { print_named(call.name, call.count); });
      out_.push_back('\n');
      if (!vtables.empty()) [[unlikely]]
        print_vtables(depth, take_targets(vtables, line.location));
    }
    if (!vtables.empty()) [[unlikely]]
      place_vtables_before(nullptr);
  }

  void print_node(Node node, size_t depth) {
    least_bytes_ += depth * (node.lines().size() + node.vtables().size() + 1);
    if (too_large())
      return;
    std::vector<std::span<const Target>> vtables;
    print_body(node, depth, vtables);
    auto next_vtables = vtables.begin();
    plan_.for_each_inlinee(node, [&](Node inlinee) {
      if (next_vtables != vtables.end() && (*next_vtables)[0].location < inlinee.site())
        print_vtables(depth, *next_vtables++);
      if (too_large())
        return;
      begin_line(depth, inlinee.site());
      print_named(inlinee.name(), inlinee.total());
      out_.push_back('\n');
      print_node(inlinee, depth + 1);
    });
    if (next_vtables != vtables.end())
      print_vtables(depth, *next_vtables);
    if (traits_.probe_based)
      print_metadata(depth, "!CFGChecksum:", node.checksum());
    if (node.attributes() != 0)
      print_metadata(depth, "!Attributes:", node.attributes());
  }

  const Plan &plan_;
  const TextNames &names_;
  const Traits &traits_;
  Bytes &out_;
  uint64_t least_bytes_ = 0; ///< A lower bound on the size of `out_` once the function is printed.
};

} // namespace

Result<void> write_text(const Plan &plan, const ByteSink &sink, WriteReport &report) {
  SPROF_CHECK(report_losses(plan, report));
  TextNames names(plan);
  if (plan.has_bare_guids())
    SPROF_CHECK(report_lost_detail(
        plan, "text gives MD5 names as numbers, which sprof reads back but compilers do not",
        report));
  if (names.has_escapes())
    SPROF_CHECK(report_lost_detail(
        plan, "text gives some names with escapes, which sprof reads back but compilers do not",
        report));
  SPROF_CHECK(sink(names.directive()));
  return plan.encode(
      plan.functions,
      [&](Function function, size_t, Bytes &out, Bytes &) {
        return TextPrinter(plan, names, out).print(function);
      },
      [&](std::string_view text, std::string_view) { return sink(text); });
}

} // namespace sprof
