#include "writer/losses.h"

#include "profile/line_checksum.h"
#include "profile/versions.h"
#include "sprof/versions.h"

#include <atomic>

namespace sprof {
namespace {

Result<bool> loses_inlinee_metadata(const Plan &plan) {
  if (!plan.source.traits().context_sensitive || plan.holds_versions())
    return false;
  // Text holds what Source::read() gives, which from a file is only what LLVM's sections have.
  if (plan.contents.inlinee_metadata)
    return plan.options.format != Format::Text;
  if (!plan.source.has_versions())
    return false;
  std::atomic<bool> found = false;
  auto look = [&](Function version, FunctionIndex, unsigned) {
    if (plan.has_inlinee_metadata(version))
      found = true;
    return Result<void>();
  };
  SPROF_CHECK(for_each_version(plan.source, plan.options.threads, look));
  return found.load();
}

// A checksum that comes from a description goes where that goes, and is never a loss of its own.
Result<bool> loses_line_checksums(const Plan &plan) {
  const Source &source = plan.source;
  if (!plan.contents.checksums || source.traits().probe_based)
    return false;
  if (!source.has_descriptions())
    return true;
  SPROF_TRY(std::vector<BodyKey> bodies, list_bodies(source, plan.options.threads));
  for (BodyKey body : bodies) {
    SPROF_TRY(std::string description, source.description(body.name, body.checksum));
    bool is_described = !description.empty() && line_checksum_of(description) == body.checksum;
    if (body.checksum != 0 && !is_described)
      return true;
  }
  return false;
}

// What keeps an output in extended binary from holding versions.
const char *why_no_versions(const WriteOptions &options) {
  if (options.format != Format::ExtBinary)
    return "";
  return options.index ? " without descriptions" : " without the index";
}

} // namespace

Result<void> report_lost_detail(const Plan &plan, std::string loss, WriteReport &report) {
  if (plan.options.require_all_details)
    return Error{ErrorCode::Incompatible, std::move(loss)};
  report.losses.push_back(std::move(loss));
  return {};
}

Result<void> report_lost_checksums(const Plan &plan, WriteReport &report) {
  auto lose = [&](const char *what) -> Result<void> {
    std::string loss = std::string(format_name(plan.options.format)) + what;
    if (plan.options.require_all_versions)
      return Error{ErrorCode::Incompatible, std::move(loss)};
    return report_lost_detail(plan, std::move(loss), report);
  };
  SPROF_TRY(bool loses_inlinees, loses_inlinee_metadata(plan));
  if (loses_inlinees)
    SPROF_CHECK(lose(" leaves out the checksums and attributes of inlinees inside a context, "
                     "which only the versions section holds"));
  SPROF_TRY(bool loses_lines, loses_line_checksums(plan));
  if (loses_lines)
    return lose(" cannot hold the checksums of a profile without probes");
  return {};
}

Result<void> report_losses(const Plan &plan, WriteReport &report) {
  const Traits &traits = plan.source.traits();
  const WriteOptions &options = plan.options;
  bool text = options.format == Format::Text;
  std::optional<std::string> lost_detail;
  auto lose = [&](bool present, const std::string &what) {
    if (present)
      report.losses.push_back(std::string(format_name(options.format)) + " cannot hold " + what);
  };
  // Unlike a way of storing the profile, a detail cannot be put back later.
  auto lose_detail = [&](bool present, const std::string &what) {
    lose(present, what);
    if (present && !lost_detail)
      lost_detail = report.losses.back();
  };
  lose_detail(traits.partial, "the partial flag");
  lose_detail(traits.flow_sensitive, "the flow-sensitive flag");
  lose(options.compression.value_or(traits.compression) != Compression::None, "compression");
  bool writes_flat_lines = text && options.split_layout.has_value();
  lose(options.split_layout.value_or(traits.split_layout) && !writes_flat_lines,
       "the split layout");
  lose(options.md5_names.value_or(false) && !plan.has_bare_guids(), "MD5 names");
  lose_detail(!text && plan.contents.vtables, "vtable counts");
  lose_detail(!text && plan.contents.attributes, "attributes");
  if (options.symbol_list) {
    SPROF_TRY(std::vector<Name> symbols, plan.source.symbols());
    lose_detail(!symbols.empty(), "the symbol list (" + std::to_string(symbols.size()) + " names)");
  }
  if (lost_detail && options.require_all_details)
    return Error{ErrorCode::Incompatible, *lost_detail};
  return report_lost_checksums(plan, report);
}

Result<void> report_lost_versions(const Plan &plan, WriteReport &report) {
  if (plan.holds_versions())
    return {};
  SPROF_TRY(HiddenVersions hidden, hidden_versions(plan.source, plan.options.threads));
  if (hidden.functions == 0)
    return {};
  std::string loss = std::string(format_name(plan.options.format)) + why_no_versions(plan.options) +
                     " holds only the heaviest version of a function, which leaves out " +
                     std::to_string(hidden.samples) + " samples " +
                     what_sets_versions_apart(plan.source.traits()) + ", in " +
                     std::to_string(hidden.functions) +
                     (hidden.functions == 1 ? " function" : " functions");
  if (plan.options.require_all_versions)
    return Error{ErrorCode::Incompatible, std::move(loss)};
  report.losses.push_back(std::move(loss));
  return {};
}

Result<void> require_line_profile_with_names(const Plan &plan) {
  const Traits &traits = plan.source.traits();
  auto refuse = [&](const char *what) {
    return Error{ErrorCode::Unsupported, std::string(format_name(plan.options.format)) +
                                             " cannot hold " + what + " write extended binary"};
  };
  if (traits.context_sensitive)
    return refuse("calling contexts; flatten the profile, or");
  if (traits.probe_based)
    return refuse("a probe-based profile;");
  if (plan.has_bare_guids())
    return refuse("names that are known only as MD5 hashes;");
  return require_no_nul(plan.names);
}

Result<void> require_no_nul(std::span<const Name> names) {
  for (Name name : names)
    if (name.text().find('\0') != std::string_view::npos)
      return Error{ErrorCode::Unsupported,
                   "the name " + name.str() +
                       " has a NUL byte, which a binary profile cannot hold"};
  return {};
}

} // namespace sprof
