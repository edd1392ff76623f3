// Each file or command is described on its own, on any thread, and the results are joined in order.
#include "ir/compile_commands.h"
#include "ir/describe.h"
#include "ir/file_kinds.h"
#include "ir/prepare.h"
#include "ir/process.h"
#include "ir/program_linker.h"
#include "ir/visit_modules.h"
#include "sprof/ir.h"
#include "support/io/input_file.h"
#include "support/io/packing.h"
#include "support/parallel.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/CrashRecoveryContext.h>

#include <algorithm>
#include <atomic>
#include <functional>
#include <mutex>

namespace sprof::ir {
namespace {

namespace fs = std::filesystem;

using ReadTask = std::function<Result<DescribedInput>()>;

Result<void> add_module(llvm::Module &module, const Traits &profile, bool from_front_end,
                        DescribedInput &input) {
  ModuleState state = inspect_module(module);
  if (from_front_end)
    state.stage = Stage::FrontEnd;
  SPROF_TRY(state, prepare(module, profile, state));
  input.modules.push_back(describe(module, state));

  const llvm::Function *main = module.getFunction("main");
  input.defines_main |= main && !main->empty();
  bool tells_blocks_apart =
      state.has_probes || state.has_discriminators || state.compiled_for_lines;
  input.lacks_discriminators |= state.stage == Stage::Optimised && !tells_blocks_apart;
  return {};
}

Result<DescribedInput> describe_contents(llvm::MemoryBufferRef file, const Traits &profile,
                                         bool from_front_end = false) {
  DescribedInput input;
  // This stays only if LLVM crashes before it can be replaced.
  Result<void> status =
      Error{ErrorCode::Malformed, "LLVM crashed on this file, which may be damaged",
            file.getBufferIdentifier().str()};
  llvm::CrashRecoveryContext().RunSafely([&] {
    status = visit_modules(
        file,
        {[&](llvm::Module &module) { return add_module(module, profile, from_front_end, input); },
         [&](llvm::StringRef name) { input.native_functions.emplace_back(name); }});
  });
  SPROF_CHECK(status);
  return input;
}

Result<DescribedInput> describe_file(const fs::path &path, const Traits &profile) {
  SPROF_TRY(InputFile file, InputFile::open(path, {.copy = true}));
  SPROF_CHECK(require_plain(file.bytes(), file.name()));
  return describe_contents({file.bytes(), file.name()}, profile);
}

// A source that does not compile is no error: the rest of the build is still worth describing.
Result<DescribedInput> describe_command(const IrCommand &command, const Traits &profile) {
  SPROF_TRY(CommandResult compiled, run_command(command.arguments, command.directory));
  if (!compiled.failure && compiled.output->getBufferSize() != 0)
    return describe_contents({compiled.output->getBuffer(), command.source}, profile,
                             /*from_front_end=*/true);
  DescribedInput input;
  input.failure =
      compiled.failure.value_or(Error{ErrorCode::Malformed, "the command printed no IR"});
  input.failure->file = command.source;
  return input;
}

Result<void> add_build(const fs::path &build, const Traits &profile, std::vector<ReadTask> &tasks,
                       std::vector<std::string> &warnings) {
  SPROF_TRY(std::vector<IrCommand> commands, read_compile_commands(build, profile.probe_based));
  bool build_has_probes = std::ranges::any_of(commands, &IrCommand::build_has_probes);
  if (build_has_probes && !profile.probe_based)
    return Error{ErrorCode::Incompatible,
                 "the profile is line-based but the build has -fpseudo-probe-for-profiling; use "
                 "-fdebug-info-for-profiling in its place",
                 build};
  if (profile.probe_based && !build_has_probes)
    warnings.emplace_back("the profile is probe-based, so the build can use it only with "
                          "-fpseudo-probe-for-profiling, which its commands lack");
  for (IrCommand &command : commands)
    tasks.emplace_back(
        [&profile, command = std::move(command)] { return describe_command(command, profile); });
  return {};
}

Result<std::vector<ReadTask>> list_tasks(const Inputs &inputs, const Traits &profile,
                                         std::vector<std::string> &warnings) {
  std::vector<ReadTask> tasks;
  for (const fs::path &path : inputs.paths) {
    SPROF_TRY(std::vector<fs::path> files, files_named_by(path));
    for (const fs::path &file : files)
      tasks.emplace_back([&profile, file] { return describe_file(file, profile); });
  }
  for (const FileContents &file : inputs.contents)
    tasks.emplace_back([&] { return describe_contents({file.bytes, file.name}, profile); });
  for (const fs::path &build : inputs.builds)
    SPROF_CHECK(add_build(build, profile, tasks, warnings));
  return tasks;
}

// Runs `tasks` on up to `threads` threads, and links their results in order. Whichever thread
// finishes a task links all that are ready, so few are held at once; parallel_ordered() would make
// every thread wait for the slowest compile. `on_progress` is called on the caller's thread.
Result<void> link_in_order(const std::vector<ReadTask> &tasks, unsigned threads,
                           ProgramLinker &linker, const std::function<void(size_t)> &on_progress) {
  constexpr unsigned kCallersWorker = 0;
  std::mutex mutex;
  std::vector<std::optional<DescribedInput>> results(tasks.size());
  size_t linked = 0;
  std::atomic<size_t> finished = 0;
  size_t reported = 0;
  auto report_progress = [&] {
    for (; on_progress && reported < finished; reported++)
      on_progress(tasks.size());
  };
  std::vector<uint8_t> done(tasks.size());
  auto run_task = [&](size_t i, unsigned worker) -> Result<void> {
    if (done[i] != 0)
      return {};
    SPROF_TRY(DescribedInput result, tasks[i]());
    std::unique_lock lock(mutex);
    results[i] = std::move(result);
    for (; linked < tasks.size() && results[linked]; linked++)
      linker.add(*std::exchange(results[linked], std::nullopt));
    lock.unlock();
    done[i] = 1;
    finished++;
    if (worker == kCallersWorker)
      report_progress();
    return {};
  };
  Result<void> status = parallel_for(tasks.size(), threads, run_task);
  // Threads count against the limit on processes, so with fewer a compiler may be able to start.
  if (!status && status.error().code == ErrorCode::Io && threads > 1)
    status = parallel_for(tasks.size(), 1, run_task);
  SPROF_CHECK(status);
  report_progress();
  return {};
}

} // namespace

Result<ReadProgram> read_program(const Inputs &inputs, const Traits &profile, unsigned threads) {
  ReadProgram result;
  result.program.probe_based = profile.probe_based;
  SPROF_TRY(std::vector<ReadTask> tasks, list_tasks(inputs, profile, result.warnings));
  ProgramLinker linker(result);
  SPROF_CHECK(link_in_order(tasks, threads, linker, inputs.on_progress));
  linker.finish();

  if (result.modules == 0 && !result.failures.empty())
    return Error{ErrorCode::Malformed, "no source of the build compiles; the first failure is " +
                                           result.failures.front().message()};
  if (result.modules == 0)
    return Error{ErrorCode::InvalidArgument,
                 "found no LLVM IR in the inputs; objects and archives hold it only if compiled "
                 "with -flto or -flto=thin"};
  return result;
}

} // namespace sprof::ir
