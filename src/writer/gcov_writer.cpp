// Writes version 2, which GCC 12 and later read. reader/gcov_reader.cpp gives the bytes.
#include "format/layout.h"
#include "writer/losses.h"

namespace sprof {
namespace {

using namespace format::gcov;

constexpr uint32_t kVersion = 2;
constexpr uint32_t kWorkingSetEntries = 128;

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
      plan_.for_each_target(targets, true, [&](const Target &target) {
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
    out_.put_u32(location.line << 16 | location.discriminator);
  }

  const Plan &plan_;
  Bytes &out_;
};

Bytes encode_head(const Plan &plan) {
  Bytes out;
  out.put(kMagic);
  out.put_u32(kVersion);
  out.put_u32(0);
  // Readers ignore the lengths of sections.
  for (uint64_t word :
       {uint64_t{kNamesTag}, uint64_t{0}, uint64_t{plan.names.size() + 1}, uint64_t{1}})
    out.put_u32(word);
  out.put_cstring("");
  for (Name name : plan.names) {
    out.put_u32(name.text().size() + 1);
    out.put_cstring(name.text());
  }
  for (uint64_t word : {uint64_t{kFunctionsTag}, uint64_t{0}, uint64_t{plan.functions.size()}})
    out.put_u32(word);
  return out;
}

// GCC expects a list of modules and a working set, and uses neither.
Bytes encode_tail() {
  Bytes out;
  for (uint32_t word : {kModulesTag, 0U, 0U, kWorkingSetTag, 3 * kWorkingSetEntries})
    out.put_u32(word);
  for (uint32_t word = 0; word < 3 * kWorkingSetEntries; word++)
    out.put_u32(0);
  return out;
}

} // namespace

Result<void> write_gcov(const Plan &plan, const ByteSink &sink, WriteReport &report) {
  SPROF_CHECK(require_line_profile_with_names(plan));
  if ((plan.contents.discriminator_bits | plan.contents.site_line_bits) > 0xFFFF)
    return Error{
        ErrorCode::Unsupported,
        "gcov cannot hold a discriminator or line offset above 65535; read a "
        "flow-sensitive profile with the discriminator pass Base (--fs-discriminator-pass=Base)"};
  SPROF_CHECK(report_losses(plan, report));
  report.losses.emplace_back("gcov cannot hold totals; readers take the sum of the lines instead");
  SPROF_CHECK(sink(encode_head(plan).view()));
  SPROF_CHECK(plan.encode(
      plan.functions,
      [&](Function function, size_t, Bytes &out, Bytes &) {
        out.put_u64(function.head());
        GcovEncoder(plan, out).put_node(function.root());
        return Result<void>();
      },
      [&](std::string_view functions, std::string_view) { return sink(functions); }));
  return sink(encode_tail().view());
}

} // namespace sprof
