#include "recording/profile/build_check.h"

#include "binary/build_flags.h"
#include "format/layout.h"
#include "profile/counts.h"
#include "sprof/names.h"

#include <algorithm>
#include <cmath>

namespace sprof::recording {
namespace {

using Family = binary::Compiler::Family;

/// Most programs have a little code from libraries that were built in other ways.
constexpr double kShareWorthAWarning = 0.05;

/// Each release of GCC reads one version of gcov.
constexpr uint32_t kFirstGccForGcov2 = 12;
constexpr uint32_t kFirstGccForGcov3 = 16;

} // namespace

void BuildCheck::Share::add(const binary::Function &function, uint64_t function_weight) {
  add_to(weight, function_weight);
  if (function_weight > example_weight) {
    example = &function;
    example_weight = function_weight;
  }
}

void BuildCheck::add(const binary::Function &function, bool has_locations, uint64_t weight) {
  add_to(total_, weight);
  if (!has_locations) {
    without_locations_.add(function, weight);
    return;
  }
  add_to(by_family_[function.compiler.family], weight);
  if (function.compiler.family == Family::Gcc)
    gcc_version_ = std::max(gcc_version_, function.compiler.version);
  if (!function.has_linkage_name)
    without_linkage_names_.add(function, weight);
}

Family BuildCheck::main_family() const {
  auto most =
      std::ranges::max_element(by_family_, {}, [](const auto &each) { return each.second; });
  return most == by_family_.end() ? Family::Unknown : most->first;
}

Format BuildCheck::format() const {
  return main_family() == Family::Gcc ? Format::Gcov : Format::ExtBinary;
}

uint32_t BuildCheck::gcov_version() const {
  if (format() != Format::Gcov)
    return 0;
  if (gcc_version_ >= kFirstGccForGcov3)
    return format::gcov::kVersionWithFiles;
  return gcc_version_ >= kFirstGccForGcov2 ? format::gcov::kDefaultVersion
                                           : format::gcov::kVersionWithWordStrings;
}

std::string BuildCheck::describe(const Share &share) const {
  long percent =
      std::lround(100.0 * static_cast<double>(share.weight) / static_cast<double>(total_));
  return std::to_string(percent) + "% of the counts are in functions, such as " +
         printable(demangle(share.example->name)) + ", that have no ";
}

Result<std::vector<std::string>> BuildCheck::findings() const {
  std::vector<std::string> warnings;
  auto matters = [&](const Share &share) {
    return static_cast<double>(share.weight) > kShareWorthAWarning * static_cast<double>(total_);
  };

  if (matters(without_locations_)) {
    std::string what = describe(without_locations_);
    if (binary_.has_probes())
      what += "pseudo-probes: build those too with -fpseudo-probe-for-profiling";
    else
      what += "line tables: build those with " + binary::debug_flags_for(main_family());
    if (without_locations_.weight == total_)
      return Error{ErrorCode::InvalidArgument, what, binary_.path()};
    warnings.push_back(what);
  }

  if (matters(without_linkage_names_)) {
    std::string what = describe(without_linkage_names_) +
                       "linkage names, so the compiler would not find their profiles: build with " +
                       binary::debug_flags_for(without_linkage_names_.example->compiler.family);
    uint64_t located = total_ - without_locations_.weight;
    if (without_linkage_names_.weight > located / 2)
      return Error{ErrorCode::InvalidArgument, what, binary_.path()};
    warnings.push_back(what);
  }
  return warnings;
}

} // namespace sprof::recording
