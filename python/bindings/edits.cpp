// The methods that make one profile from another.
#include "common/unpack.h"
#include "module.h"
#include "sprof/search.h"

namespace sprof::python {
namespace {

ProfileHandle filter(const ProfileHandle &self, py::handle keep, py::handle drop) {
  KeyFilter patterns{.also_keep = to_texts(keep), .also_drop = to_texts(drop)};
  return self.view(
      [&](const Source &source) { return filter_functions(source, patterns, self.threads()); });
}

ProfileHandle add_names(const ProfileHandle &self, py::handle names, py::handle files) {
  auto known = std::make_shared<NameTable>(to_name_table(names));
  auto make = [&, paths = to_paths(files)](const Source &source) -> Result<View> {
    for (const std::filesystem::path &path : paths)
      SPROF_CHECK(
          collect_names(path, *known, self.settings().limits.profile, {.unpack = tool::unpack}));
    return with_names(source, *known, self.threads());
  };
  return self.view(make, known);
}

ProfileHandle replace_symbols(const ProfileHandle &self, py::handle names) {
  auto table = std::make_shared<NameTable>(to_name_table(names));
  std::vector<Name> symbols(table->size());
  for (uint32_t id = 0; id < table->size(); id++)
    symbols[id] = (*table)[NameId{id}];
  return self.view([&](const Source &source) { return with_symbols(source, symbols); }, table);
}

void bind_trimming(ProfileClass &profile) {
  profile
      .def("filter", filter, py::kw_only(), "keep"_a = py::tuple(), "drop"_a = py::tuple(),
           R"(The functions whose key matches some pattern of `keep`, if any, and none of `drop`.

Patterns are POSIX extended regular expressions.)")
      .def(
          "keep_hottest",
          [](const ProfileHandle &self, double share) {
            return self.view(
                [&](const Source &source) { return keep_hottest(source, share, self.threads()); });
          },
          "share"_a, "The fewest functions whose totals make up `share`, from 0 to 1, of all.")
      .def(
          "cap_targets",
          [](const ProfileHandle &self, uint32_t count) {
            return self.view([&](const Source &source) { return cap_targets(source, count); });
          },
          "count"_a, "Keeps the `count` hottest targets of each call.")
      .def(
          "heaviest_versions",
          [](const ProfileHandle &self) { return self.view(heaviest_versions); },
          "What compilers see: only the heaviest version of each node.")
      .def(
          "without_descriptions",
          [](const ProfileHandle &self) { return self.view(without_descriptions); },
          "Without the descriptions of the code, and the versions that only those tell apart.");
}

void bind_layouts(ProfileClass &profile) {
  profile
      .def(
          "flatten",
          [](const ProfileHandle &self) {
            return self.derive(
                [&](const Source &source) { return flatten(source, self.transform_options()); });
          },
          "One record for each function, with no contexts and no inlinees.")
      .def(
          "nest",
          [](const ProfileHandle &self, bool merged_base_profiles) {
            return self.derive([&](const Source &source) {
              return nest(source, merged_base_profiles, self.transform_options());
            });
          },
          py::kw_only(), "merged_base_profiles"_a = false,
          R"(Makes each context an inlinee of its caller's.

With `merged_base_profiles`, it is added to its function's own record too.)")
      .def(
          "reduce_cold_contexts",
          [](const ProfileHandle &self, uint64_t threshold, std::optional<uint32_t> frames,
             bool trim) {
            ColdContexts cold{threshold, frames.has_value(), frames.value_or(1), trim};
            return self.derive([&](const Source &source) {
              return reduce_cold_contexts(source, cold, self.transform_options());
            });
          },
          "threshold"_a, py::kw_only(), "frames"_a = py::none(), "trim"_a = false,
          R"(Cuts the contexts whose total is below `threshold` to their last `frames` frames.

With `trim`, those that are then still cold are dropped.)");
}

void bind_naming(ProfileClass &profile) {
  profile
      .def(
          "rename",
          [](const ProfileHandle &self, py::handle renames) {
            return self.derive([&, list = to_renames(renames)](const Source &source) {
              return rename(source, list.renames, self.transform_options());
            });
          },
          "renames"_a,
          "Changes names everywhere, by a mapping from old to new or the path of a renames file.")
      .def("with_names", add_names, "names"_a = py::tuple(), py::kw_only(), "files"_a = py::tuple(),
           "Gives GUIDs their text, from `names` and from profiles, ELF files or lists in `files`.")
      .def("with_symbols", replace_symbols, "names"_a, "With another symbol list.")
      .def(
          "with_partial",
          [](const ProfileHandle &self, bool partial) {
            Traits traits = self.traits();
            traits.partial = partial;
            return self.view([&](const Source &source) { return with_traits(source, traits); });
          },
          "partial"_a = true, "Marked as covering only part of the program, or as covering all.");
}

} // namespace

void bind_edits(ProfileClass &profile) {
  bind_trimming(profile);
  bind_layouts(profile);
  bind_naming(profile);
}

} // namespace sprof::python
