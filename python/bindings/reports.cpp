// Questions about one profile, and the comparison of two.
#include "module.h"
#include "sprof/compare.h"
#include "sprof/report.h"
#include "sprof/versions.h"

namespace sprof::python {
namespace {

py::object summarize(const ProfileHandle &self) {
  Summary summary =
      self.use([&](const Source &source) { return summary_of(source, self.threads()); });
  Thresholds thresholds = summary.thresholds();
  return value_class("Summary")(
      "total_count"_a = summary.total_count, "max_count"_a = summary.max_count,
      "max_function_count"_a = summary.max_function_count, "num_counts"_a = summary.num_counts,
      "num_functions"_a = summary.num_functions, "hot_threshold"_a = thresholds.hot,
      "cold_threshold"_a = thresholds.cold);
}

py::object count_hidden(const ProfileHandle &self) {
  HiddenVersions hidden =
      self.use([&](const Source &source) { return hidden_versions(source, self.threads()); });
  return value_class("HiddenVersions")(hidden.functions, hidden.samples);
}

uint64_t count_descriptions(const ProfileHandle &self) {
  return self.use([&](const Source &source) { return count_described(source, self.threads()); })
      .value_or(DescribedFunctions())
      .described;
}

py::object to_overlap(const Overlap &overlap) {
  return value_class("Overlap")(overlap.both, overlap.only_old, overlap.only_new, overlap.share);
}

py::object compare_profiles(py::handle old_profile, py::handle new_profile) {
  ProfileHandle older = to_profile(old_profile);
  ProfileHandle newer = to_profile(new_profile, older.settings());
  Comparison found = older.use([&](const Source &old_source) -> Result<Comparison> {
    SPROF_TRY(const Source *new_source, newer.source());
    return compare(old_source, *new_source, older.threads());
  });
  auto to_change = [&, type = value_class("FunctionChange")](const FunctionChange &change) {
    return type(key_to_python(found.names, change.name, change.callers), change.in_old,
                change.in_new, change.old_samples, change.new_samples, change.change,
                change.similarity);
  };
  return value_class("Comparison")(
      "similarity"_a = found.similarity, "old_samples"_a = found.old_samples,
      "new_samples"_a = found.new_samples, "samples"_a = to_overlap(found.samples),
      "functions"_a = to_overlap(found.functions),
      "hot_functions"_a = to_overlap(found.hot_functions),
      "hot_lines"_a = to_overlap(found.hot_lines), "changes"_a = to_list(found.changes, to_change));
}

} // namespace

void bind_reports(py::module_ &module, ProfileClass &profile) {
  profile
      .def("summary", summarize,
           "The summary that a compiler would use: the stored one, or else a computed one.")
      .def("hidden_versions", count_hidden,
           "How much compilers do not see, because a heavier version has another checksum.")
      .def("described_functions", count_descriptions,
           "How many functions have a description of the code that they were recorded from.");
  module.def("compare", compare_profiles, "old"_a, "new"_a,
             "How alike two profiles are, and where they differ, as sprof-diff reports it.");
}

} // namespace sprof::python
