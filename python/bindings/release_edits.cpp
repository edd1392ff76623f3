// The methods for the calls of sprof/edit.h.
#include "module.h"
#include "sprof/edit.h"

namespace sprof::python {
namespace {

using ListEdit = Result<View> (*)(const Source &, std::span<const NameId>, unsigned threads);

/// The method that looks up a list of names, warns of those that are absent, and calls `edit`.
auto with_listed(ListEdit edit) {
  return [edit](const ProfileHandle &self, py::handle names, bool missing_ok) {
    ListedNames listed = self.use([&, entries = to_texts(names)](const Source &source) {
      return find_listed(source, entries, self.threads());
    });
    if (!missing_ok && !listed.absent.empty())
      warn("the profile lacks " + std::to_string(listed.absent.size()) +
           " of the names, such as '" + listed.absent.front() + "'");
    return self.view(
        [&](const Source &source) { return edit(source, listed.found, self.threads()); });
  };
}

py::object count(const ProfileHandle &self) {
  Tally held = self.use([&](const Source &source) { return tally(source, self.threads()); });
  return value_class("Tally")(held.records, held.inlinees, held.targets, held.samples);
}

ProfileHandle cap_inlinees(const ProfileHandle &self, std::optional<uint32_t> max_depth,
                           std::optional<uint32_t> max_inlinees) {
  return self.derive([&](const Source &source) {
    return cap_inlining(source, {max_depth, max_inlinees}, self.transform_options());
  });
}

std::vector<FoldedCopies> find_folded(const ProfileHandle &self, uint32_t min_copies) {
  return self.use(
      [&](const Source &source) { return find_folded_copies(source, min_copies, self.threads()); });
}

py::list list_folded(const ProfileHandle &self, uint32_t min_copies) {
  std::vector<FoldedCopies> groups = find_folded(self, min_copies);
  const Names &names = value_of(self.source())->names();
  return to_list(groups, [&](const FoldedCopies &group) {
    return value_class("FoldedCopies")(
        to_list(group.names, [&](NameId id) { return to_python(names[id]); }), group.samples);
  });
}

ProfileHandle drop_folded(const ProfileHandle &self, uint32_t min_copies) {
  return self.view([groups = find_folded(self, min_copies)](const Source &source) {
    return drop_folded_copies(source, groups);
  });
}

ProfileHandle take_summary(const ProfileHandle &self, py::handle original) {
  Summary summary = to_profile(original, self.settings()).use([&](const Source &source) {
    return summary_of(source, self.threads());
  });
  return self.view([&](const Source &source) { return with_summary(source, summary); });
}

} // namespace

void bind_release_edits(ProfileClass &profile) {
  profile
      .def("tally", count, "How much it holds, in all versions. Compare two to see what was lost.")
      .def("keep", with_listed(keep_functions), "names"_a, py::kw_only(), "missing_ok"_a = false,
           R"(The records and contexts of these functions, with all that was inlined into them.

A name is a symbol, a GUID, or a demangled name that has "::" or "(". One that the profile lacks
gives a ProfileWarning, unless `missing_ok`.)")
      .def("remove", with_listed(remove_functions), "names"_a, py::kw_only(),
           "missing_ok"_a = false,
           "Without the records, contexts and inlined copies of functions, named as for keep().")
      .def(
          "keep_hottest_functions",
          [](const ProfileHandle &self, uint32_t count) {
            return self.view([&](const Source &source) {
              return keep_hottest_functions(source, count, self.threads());
            });
          },
          "count"_a, "The `count` functions with the largest totals, each with all its contexts.")
      .def(
          "drop_indirect_targets",
          [](const ProfileHandle &self) {
            return self.view([&](const Source &source) {
              return drop_indirect_targets(source, self.threads());
            });
          },
          R"(Without the targets of indirect calls.

Without a description of the code, those are the calls with several callees or with vtables.)")
      .def("cap_inlining", cap_inlinees, py::kw_only(), "max_depth"_a = py::none(),
           "max_inlinees"_a = py::none(),
           R"(Caps the depth of inlining, and the inlinees of one call.

No sample is lost: a copy that passes a cap joins its function's own record.)")
      .def("folded_copies", list_folded, "min_copies"_a,
           "The groups of at least `min_copies` equal records, as identical code folding leaves.")
      .def("drop_folded_copies", drop_folded, "min_copies"_a,
           "Without any record of folded_copies(), since nothing says which copy ran.")
      .def("with_summary_of", take_summary, "original"_a,
           R"(With the hot and cold thresholds of `original`.

Other edits drop a summary, so make this one last; only limit_size() may follow.)");
}

} // namespace sprof::python
