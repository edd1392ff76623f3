// All that needs the optional libraries, sprof::ir and sprof::gen.
#include "code.h"

#include "common/unpack.h"
#include "module.h"
#include "sprof/generate.h"
#include "sprof/ir.h"
#include "sprof/machine_code.h"

#include <llvm/Support/CrashRecoveryContext.h>

#include <mutex>

namespace sprof::python {
namespace {

using OptionalPath = std::optional<std::filesystem::path>;

Error left_out(const std::string &library) {
  return {ErrorCode::Unsupported,
          "this package was built without " + library + ", which needs LLVM " SPROF_LLVM_VERSION};
}

Result<ir::ReadProgram> read_program(ir::Inputs inputs, const ProfileHandle &profile) {
  if constexpr (SPROF_HAS_IR) {
    // LLVM's reader can crash on damaged bitcode. The handlers that turn that into an error belong
    // to the whole process, so they are there only for one call at a time.
    static std::mutex handlers;
    std::scoped_lock lock(handlers);
    inputs.describe_machine_code = describe_machine_code;
    llvm::CrashRecoveryContext::Enable();
    Result<ir::ReadProgram> read = ir::read_program(inputs, profile.traits(), profile.threads());
    llvm::CrashRecoveryContext::Disable();
    return read;
  }
  return left_out("sprof::ir");
}

py::object generate(const std::filesystem::path &binary, py::handle recordings,
                    const std::string &event, const OptionalPath &debug_file,
                    const OptionalPath &dwp, bool symbol_list) {
  GenerateOptions options{.event = event,
                          .debug_file = debug_file.value_or(""),
                          .dwp_file = dwp.value_or(""),
                          .symbol_list = symbol_list,
                          .files = {.unpack = tool::unpack}};
  GeneratedProfile generated =
      without_gil([&, paths = to_paths(recordings)]() -> Result<GeneratedProfile> {
        if constexpr (SPROF_HAS_GEN)
          return generate_profile(binary, paths, options);
        return left_out("sprof::gen");
      });
  const RecordingReport &report = generated.recordings;
  return value_class("Generated")(
      "profile"_a = ProfileHandle(std::move(generated.profile), {}),
      "format"_a = word_for(generated.format, kFormats), "samples"_a = report.samples,
      "samples_in_binary"_a = report.samples_in_binary, "lost_samples"_a = report.lost_samples,
      "warnings"_a = to_list(report.warnings, to_str) + to_list(generated.warnings, to_str));
}

} // namespace

Program read_code(const ProfileHandle &profile, py::handle code, py::handle builds) {
  ir::Inputs inputs{.paths = to_paths(code), .builds = to_paths(builds)};
  ir::ReadProgram read = without_gil([&] { return read_program(std::move(inputs), profile); });
  warn_of_each(read.warnings);
  for (const Error &failure : read.failures)
    warn(failure.message() + "; its functions count as living elsewhere");
  return std::move(read.program);
}

void bind_generating(py::module_ &module) {
  module.def("generate", generate, "binary"_a, "recordings"_a, py::kw_only(), "event"_a = "",
             "debug_file"_a = py::none(), "dwp"_a = py::none(), "symbol_list"_a = false,
             "Makes a profile from the paths of perf's recordings of `binary`, as sprof-gen does.");
}

} // namespace sprof::python
