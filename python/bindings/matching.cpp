// sprof.match() and sprof.Match.
#include "code.h"
#include "module.h"
#include "sprof/diagnose.h"
#include "sprof/match_together.h"
#include "sprof/matcher.h"

namespace sprof::python {
namespace {

struct MatchHandle {
  Match found;
  /// Whether apply() refuses it.
  bool is_of_other_program;
};

Program describe_new(const ProfileHandle &old, py::handle newer, py::handle code,
                     py::handle builds) {
  py::list code_paths = iterable_of(code);
  py::list build_paths = iterable_of(builds);
  bool has_code = !code_paths.empty() || !build_paths.empty();
  if (has_code != newer.is_none())
    raise_invalid_argument("give either a newer profile, or `code` or `builds`");
  if (has_code)
    return read_code(old, code_paths, build_paths);
  return to_profile(newer, old.settings()).use([&](const Source &source) {
    return describe_profile(source, old.threads());
  });
}

// The matcher trusts a reviewed pair, so a misspelt new name would lose its samples.
void check_reviewed(const RenameList &reviewed, const Program &program) {
  for (const NamePair &pair : reviewed.renames) {
    std::optional<Guid> guid = parse_guid(pair.new_name);
    if (!program.names.find(guid ? Name(*guid) : Name(pair.new_name)))
      warn("the new program has no function '" + pair.new_name + "'; the samples go to it anyway");
  }
}

void warn_of_faults(const ProfileHandle &profile, const Program &program) {
  std::vector<RecordingFault> faults = profile.use(
      [&](const Source &source) { return diagnose_recording(source, program, profile.threads()); });
  for (const RecordingFault &fault : faults)
    warn("some samples come from code that was built wrongly for recording: " + fault.message);
}

MatchHandle match_profile(py::handle profile, py::handle newer, py::handle code, py::handle builds,
                          std::optional<bool> whole, py::handle reviewed, py::handle explain) {
  std::vector<ProfileHandle> olds;
  for (py::handle each : profiles_of(profile))
    olds.push_back(to_profile(each));
  if (olds.empty())
    raise_invalid_argument("no profile was given");
  // An empty profile does not say whether the program should have probes.
  const ProfileHandle &old = *std::ranges::max_element(olds, {}, &ProfileHandle::function_count);
  MatchOptions options{.reviewed = reviewed.is_none() ? RenameList() : to_renames(reviewed),
                       .explain = to_texts(explain),
                       .limits = old.settings().limits.match,
                       .threads = old.threads()};
  Program program = describe_new(old, newer, code, builds);
  if (whole)
    program.coverage = *whole ? Coverage::Whole : Coverage::Part;
  check_reviewed(options.reviewed, program);
  std::vector<const Source *> sources;
  for (const ProfileHandle &each : olds) {
    warn_of_faults(each, program);
    sources.push_back(value_of(each.source()));
  }
  Match found = without_gil([&] {
    return sources.size() == 1 ? match(*sources[0], program, options)
                               : match_together(sources, program, options);
  });
  bool is_of_other_program = found.is_other_program && whole.value_or(true);
  return {std::move(found), is_of_other_program};
}

ProfileHandle apply(const MatchHandle &self, py::handle profile) {
  if (self.is_of_other_program)
    raise({ErrorCode::Incompatible,
           "next to none of the matched samples belong to this program; if that is a part of the "
           "right one, match with whole=False"});
  ProfileHandle old = to_profile(profile);
  return old.derive(
      [&](const Source &source) { return apply_match(source, self.found, old.threads()); });
}

py::list renames_of(const MatchHandle &self) {
  return to_list(self.found.renames, [&, type = value_class("Rename")](const Rename &rename) {
    return type(to_python(self.found.old_name_of(rename)),
                to_python(self.found.new_name_of(rename)), rename.confidence, rename.share,
                rename.samples, rename.evidence.words());
  });
}

py::list losses_of(const MatchHandle &self) {
  return to_list(self.found.losses, [&, type = value_class("Loss")](const Loss &loss) {
    return type(to_python(self.found.names[loss.old_name]), loss.samples, loss.whole_function);
  });
}

py::object account_of(const MatchHandle &self) {
  const SampleAccount &account = self.found.account;
  return value_class("SampleAccount")(
      "fresh"_a = account.fresh, "moved"_a = account.moved, "renamed"_a = account.renamed,
      "unplaced"_a = account.unplaced, "unchecked"_a = account.unchecked,
      "stale_percent"_a = account.stale_percent());
}

py::dict explanations_of(const MatchHandle &self) {
  py::dict explanations;
  for (const Explanation &explanation : self.found.explanations)
    explanations[to_str(explanation.query)] = to_list(explanation.lines, to_str);
  return explanations;
}

} // namespace

void bind_matching(py::module_ &module) {
  py::class_<MatchHandle>(module, "Match", "What match() found. It changes nothing by itself.")
      .def("apply", apply, "profile"_a, "The repaired form of a profile that was given to match().")
      .def_property_readonly("renames", renames_of, "The renamed functions, hottest first.")
      .def_property_readonly("losses", losses_of, "The samples without a place, hottest first.")
      .def_property_readonly("account", account_of, "Where all the samples go.")
      .def_property_readonly("explanations", explanations_of, "Sentences for each of `explain`.")
      .def(
          "renames_text",
          [](const MatchHandle &self) { return to_str(format_renames(self.found.rename_list())); },
          "The renames file, which people review and `reviewed` reads.");
  module.def("match", match_profile, "profile"_a, "newer"_a = py::none(), py::kw_only(),
             "code"_a = py::tuple(), "builds"_a = py::tuple(), "whole"_a = py::none(),
             "reviewed"_a = py::none(), "explain"_a = py::tuple(),
             R"(Matches a stale profile with a newer profile or with today's code.

To repair several profiles of one build in the same way, give a list of them, and apply() the
match to each.

`code` is paths of programs, IR, objects, archives or folders, and `builds` of folders with a
compile_commands.json. `whole` says whether that is all of the program; by default it is if it
defines main. `reviewed` is settled renames, as a mapping or the path of a renames file.)");
}

} // namespace sprof::python
