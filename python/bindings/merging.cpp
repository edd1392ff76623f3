// sprof.merge() and sprof.Merger.
#include "module.h"
#include "sprof/edit.h"
#include "sprof/fleet.h"
#include "support/io/read_once.h"

#include <atomic>
#include <shared_mutex>

namespace sprof::python {
namespace {

/// Several threads may add at once, but not while one finishes. A thread waits for the lock only
/// after it has released the GIL.
class MergerHandle {
public:
  MergerHandle(const Settings &settings, std::optional<uint64_t> seed)
      : settings_(settings), merger_(MergeOptions{.threads = settings.threads, .seed = seed}) {}

  void add(py::handle profile, Weight weight) {
    // So that Ctrl-C stops a long merge.
    if (PyErr_CheckSignals() != 0)
      throw py::error_already_set();
    if (py::isinstance<ProfileHandle>(profile) && !py::isinstance<ReaderHandle>(profile)) {
      add_source(profile.cast<ProfileHandle>(), weight, {});
      return;
    }
    ReaderHandle file = py::isinstance<ReaderHandle>(profile)
                            ? profile.cast<ReaderHandle>()
                            : ReaderHandle::open(profile, settings_);
    add_source(file, weight, file.name());
    std::string prefix = file.name().empty() ? "" : file.name() + ": ";
    for (const std::string &sentence : file.reader().skipped())
      skipped_.push_back(prefix + sentence);
  }

  void add_partial_sum(const py::bytes &part, const py::str &name) {
    without_gil([&, bytes = static_cast<std::string_view>(part), file = to_text(name)] {
      return adding(file, [&] { return merger_->add_partial_sum(bytes); });
    });
  }

  py::list partial_sums(uint32_t parts) {
    std::vector<std::string> sums = without_gil([&]() -> Result<std::vector<std::string>> {
      SPROF_TRY(Merger merger, take());
      return std::move(merger).partial_sums(parts);
    });
    return to_list(sums, [](const std::string &sum) { return py::bytes(sum); });
  }

  ProfileHandle finish() {
    Merged merged = without_gil([&]() -> Result<Merged> {
      SPROF_TRY(Merger merger, take());
      return std::move(merger).finish();
    });
    warn_of_each(skipped_);
    if (merged.saturated)
      warn("some counts reached 2^64-1 and stopped there");
    return {std::move(merged.profile), settings_};
  }

  py::list skipped() const { return to_list(skipped_, to_str); }

private:
  Result<void> require_usable() const {
    if (!merger_)
      return Error{ErrorCode::InvalidArgument, "the merger has been finished"};
    if (has_part_of_input_)
      return Error{ErrorCode::InvalidArgument,
                   "the merger may hold part of a damaged input; to carry on past damage, check() "
                   "each input before it is added"};
    return {};
  }

  template <class Add> Result<void> adding(const std::string &file, Add add_input) {
    std::shared_lock lock(mutex_);
    SPROF_CHECK(require_usable());
    Result<void> added = add_input();
    if (added)
      return {};
    Error error = added.error();
    error.file = file.empty() ? error.file : file;
    return error;
  }

  void add_source(const ProfileHandle &profile, Weight weight, const std::string &file) {
    profile.use([&](const Source &source) {
      return adding(file, [&] {
        Result<void> added = merger_->add(source, weight);
        if (!added && added.error().code != ErrorCode::Incompatible)
          has_part_of_input_ = true;
        return added;
      });
    });
  }

  Result<Merger> take() {
    std::unique_lock lock(mutex_);
    SPROF_CHECK(require_usable());
    return *std::exchange(merger_, std::nullopt);
  }

  Settings settings_;
  std::shared_mutex mutex_;
  std::optional<Merger> merger_;
  std::atomic<bool> has_part_of_input_ = false;
  /// Guarded by the GIL.
  std::vector<std::string> skipped_;
};

/// A profile, bytes, or the path of a file.
struct WeightedInput {
  py::object profile;
  Weight weight = {};
  /// See can_be_read_only_once().
  bool is_stream = false;
};

/// `input` is a profile or a folder, alone or after its weight.
std::vector<WeightedInput> expand(py::handle input) {
  WeightedInput given{py::reinterpret_borrow<py::object>(input)};
  if (py::isinstance<py::tuple>(input)) {
    if (py::len(input) != 2)
      throw py::type_error("a weighted input is (weight, profile)");
    auto [weight, profile] = input.cast<std::pair<py::object, py::object>>();
    given = {profile, to_weight(weight)};
  }
  if (py::isinstance<ProfileHandle>(given.profile) || py::isinstance<py::buffer>(given.profile))
    return {given};
  const Input path = {to_path(given.profile)};
  std::vector<WeightedInput> files;
  for (const Input &file : without_gil([&] { return expand_folders({&path, 1}); }))
    files.push_back({py::cast(file.path), given.weight, can_be_read_only_once(file.path)});
  return files;
}

void equalize(std::vector<WeightedInput> &inputs, const Settings &settings) {
  std::vector<uint64_t> samples;
  uint64_t longest = 0;
  for (WeightedInput &input : inputs) {
    // A file is opened again to be added, so that not all are in memory at once.
    if (input.is_stream)
      input.profile = py::cast(ReaderHandle::open(input.profile, settings));
    Tally held = to_profile(input.profile, settings).use([&](const Source &source) {
      return tally(source, settings.threads);
    });
    longest = std::max(longest, samples.emplace_back(held.samples));
  }
  for (size_t i = 0; i < inputs.size(); i++)
    inputs[i].weight = equalized_weight(inputs[i].weight, samples[i], longest);
}

ProfileHandle merge(py::handle inputs, bool equal_weights, std::optional<uint64_t> seed,
                    unsigned threads, const LimitsByName &limits) {
  // Iterating would give its keys, and leave out the weights.
  if (py::isinstance<py::dict>(inputs))
    throw py::type_error("give weighted inputs as a list of (weight, profile), not as a dict");
  Settings settings = to_settings(threads, limits);
  MergerHandle merger(settings, seed);
  // Otherwise each input is added as it comes, so that a generator's profiles need not all exist.
  std::vector<WeightedInput> waiting;
  bool has_input = false;
  for (py::handle given : profiles_of(inputs)) {
    for (const WeightedInput &input : expand(given)) {
      has_input = true;
      if (equal_weights)
        waiting.push_back(input);
      else
        merger.add(input.profile, input.weight);
    }
  }
  if (!has_input)
    raise_invalid_argument("no input was given, or the input folders hold no files");
  equalize(waiting, settings);
  for (const WeightedInput &input : waiting)
    merger.add(input.profile, input.weight);
  return merger.finish();
}

py::tuple to_weighted_input(const Input &input) {
  return py::make_tuple(to_fraction(input.weight), to_str(input.path.native()));
}

void bind_merger(py::module_ &module) {
  py::class_<MergerHandle>(module, "Merger", R"(Adds up profiles one at a time, in any order.

Its memory follows the size of the result. Several threads may add at once.)")
      .def(py::init([](std::optional<uint64_t> seed, unsigned threads, const LimitsByName &limits) {
             return std::make_unique<MergerHandle>(to_settings(threads, limits), seed);
           }),
           py::kw_only(), "seed"_a = py::none(), "threads"_a = 1, "limits"_a = py::none(),
           "The arguments are those of merge().")
      .def(
          "add",
          [](MergerHandle &self, py::handle profile, py::handle weight) {
            self.add(profile, to_weight(weight));
          },
          "profile"_a, "weight"_a = 1,
          "Adds a profile, path or bytes. After damage in one, the merger cannot be used.")
      .def("add_partial_sum", &MergerHandle::add_partial_sum, "part"_a, py::kw_only(),
           "name"_a = "", "Adds a piece from partial_sums(), which errors call `name`.")
      .def("partial_sums", &MergerHandle::partial_sums, "parts"_a = 1,
           R"(Ends the merger, and gives its sum unrounded, in pieces for other mergers to add.

However the inputs are grouped, the final result is the same. Only this release reads the bytes.)")
      .def("finish", &MergerHandle::finish, "Ends the merger, and gives the rounded sum.")
      .def_property_readonly("skipped", &MergerHandle::skipped,
                             "Reader.skipped of the inputs so far. finish() warns of each.");
}

} // namespace

void bind_merging(py::module_ &module) {
  bind_merger(module);
  module.def("merge", merge, "inputs"_a, py::kw_only(), "equal_weights"_a = false,
             "seed"_a = py::none(), "threads"_a = 1, "limits"_a = py::none(),
             R"(The sum that sprof-merge gives, of profiles, bytes, files and folders.

An input may be (weight, profile), with a weight such as 3, 0.9 or "2/3". Each sum is rounded once.
`equal_weights` first scales each file up to the longest. Give a running total a new `seed` at
each update.)");
  module.def(
      "read_input_list",
      [](const std::filesystem::path &path) {
        return to_list(without_gil([&] { return read_input_list(path); }), to_weighted_input);
      },
      "path"_a, "The (weight, name) pairs of a file whose lines are NAME or WEIGHT,NAME.");
  module.def(
      "_parse_weighted_input",
      [](const py::str &text) {
        return to_weighted_input(value_of(parse_weighted_input(to_text(text))));
      },
      "text"_a, "The (weight, name) pair of WEIGHT,NAME.");
  module.def(
      "_to_weight", [](py::handle weight) { return to_fraction(to_weight(weight)); }, "weight"_a,
      "The weight as a merge takes it.");
}

} // namespace sprof::python
