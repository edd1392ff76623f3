// sprof.bisect().
#include "module.h"
#include "sprof/bisect.h"

#include <exception>

namespace sprof::python {
namespace {

Outcome to_outcome(const py::object &passed) {
  if (passed.is_none())
    return Outcome::Skip;
  // An exit status would read the wrong way round.
  if (py::isinstance<py::int_>(passed) && !py::isinstance<py::bool_>(passed))
    throw py::type_error("the test must return True, False or None, not a number");
  return py::bool_(passed) ? Outcome::Pass : Outcome::Fail;
}

py::object to_bisection(Bisection found, const Settings &settings) {
  auto to_cause = [&](const Cause &cause) {
    auto name_of = [&](const Culprit &culprit) { return to_python(found.names[culprit.name]); };
    return value_class("Cause")(to_list(cause.culprits, name_of), cause.is_exact);
  };
  std::optional<ProfileHandle> repaired;
  if (found.repaired)
    repaired.emplace(*std::move(found.repaired), settings);
  return value_class("Bisection")("causes"_a = to_list(found.causes, to_cause),
                                  "repaired"_a = repaired, "differing"_a = found.differing,
                                  "runs"_a = found.runs);
}

py::object bisect_profiles(py::handle good_profile, py::handle bad_profile, py::handle test,
                           const std::optional<std::string> &format,
                           const std::optional<std::filesystem::path> &state) {
  ProfileHandle bad = to_profile(bad_profile);
  ProfileHandle good = to_profile(good_profile, bad.settings());
  Format usual = bad.traits().gcov_version != 0 ? Format::Gcov : Format::ExtBinary;
  BisectOptions options{
      .write = {.format = format ? value_named(*format, kFormats, "format") : usual,
                .threads = bad.threads(),
                .limits = bad.settings().limits.profile},
      .state = state.value_or("")};
  if (!stores_summary(options.write, bad.traits()))
    warn("this format stores no summary, so the hot and cold thresholds move from trial to trial");

  // An exception of the test crosses the library as an error.
  std::exception_ptr raised;
  auto run_test = [&](const Trial &trial) -> Result<Outcome> {
    py::gil_scoped_acquire held;
    try {
      Outcome outcome = to_outcome(test(trial.path));
      SPROF_CHECK(good.check_unchanged());
      SPROF_CHECK(bad.check_unchanged());
      return outcome;
    } catch (...) {
      raised = std::current_exception();
      return Error{ErrorCode::InvalidArgument, "the test raised an exception"};
    }
  };
  const Source &good_source = *value_of(good.source());
  const Source &bad_source = *value_of(bad.source());
  Result<Bisection> found =
      call_without_gil([&] { return bisect(good_source, bad_source, run_test, options); });
  if (raised)
    std::rethrow_exception(raised);
  return to_bisection(value_of(std::move(found)), bad.settings());
}

} // namespace

void bind_bisecting(py::module_ &module) {
  module.def("bisect", bisect_profiles, "good"_a, "bad"_a, "test"_a, py::kw_only(),
             "format"_a = py::none(), "state"_a = py::none(),
             R"(Finds the functions whose samples in `bad` make `test` fail, as sprof-bisect does.

`test(path)` returns True if the profile in that file passes, False if it fails, and None if it
cannot be judged. `good` may be b"". Outcomes are saved in the file `state`, from which a later
call resumes; remove it when the test changes.)");
}

} // namespace sprof::python
