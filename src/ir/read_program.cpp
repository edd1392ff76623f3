// Each file or command is described on its own, on any thread, and the results are joined in order.
#include "ir/describe_input.h"
#include "ir/file_kinds.h"
#include "ir/program_linker.h"
#include "sprof/ir.h"
#include "support/parallel.h"

#include <algorithm>
#include <atomic>
#include <functional>
#include <map>
#include <mutex>

namespace sprof::ir {
namespace {

namespace fs = std::filesystem;

struct ReadTask {
  /// The file of code, or the source.
  fs::path file;
  std::function<Result<DescribedInput>()> run;
};

Result<std::vector<CompileCommand>> commands_of(const fs::path &build, const Inputs &inputs,
                                                const Traits &profile, const CacheFolder &cache,
                                                std::vector<std::string> &warnings) {
  SPROF_TRY(
      std::vector<CompileCommand> commands,
      read_compile_commands(build, inputs.configuration, profile.probe_based, cache, warnings));
  bool build_has_probes = std::ranges::any_of(commands, &CompileCommand::build_has_probes);
  if (build_has_probes && !profile.probe_based)
    return Error{ErrorCode::Incompatible,
                 "the profile is line-based but the build has -fpseudo-probe-for-profiling; use "
                 "-fdebug-info-for-profiling in its place",
                 build};
  if (profile.probe_based && !build_has_probes)
    warnings.emplace_back("the profile is probe-based, so the build can use it only with "
                          "-fpseudo-probe-for-profiling, which its commands lack");
  return commands;
}

/// Makes a task for each input, and holds what the tasks share. It must outlive them.
class TaskMaker {
public:
  TaskMaker(const Inputs &inputs, const Traits &profile)
      : inputs_(inputs), profile_(profile),
        cache_(inputs.builds.empty() ? fs::path() : inputs.cache), descriptions_(cache_, profile),
        describer_(profile, inputs.describe_machine_code, descriptions_) {}

  Result<std::vector<ReadTask>> list_tasks(std::vector<std::string> &warnings) const {
    std::vector<ReadTask> tasks;
    for (const fs::path &path : inputs_.paths) {
      SPROF_TRY(std::vector<fs::path> files, files_named_by(path));
      for (const fs::path &file : files)
        tasks.push_back({file, [&, file] { return describer_.file(file, inputs_.file); }});
    }
    for (const FileContents &file : inputs_.contents)
      tasks.push_back({file.name, [&] { return describer_.contents({file.bytes, file.name}); }});
    for (const fs::path &build : inputs_.builds) {
      SPROF_TRY(std::vector<CompileCommand> commands,
                commands_of(build, inputs_, profile_, cache_, warnings));
      for (CompileCommand &command : commands) {
        fs::path source = (command.directory / command.source).lexically_normal();
        tasks.push_back(
            {source, [this, command = std::move(command)] { return describer_.command(command); }});
      }
    }
    return tasks;
  }

private:
  const Inputs &inputs_;
  const Traits &profile_;
  CacheFolder cache_;
  DescriptionCache descriptions_;
  InputDescriber describer_;
};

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
    SPROF_TRY(DescribedInput result, tasks[i].run());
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
  TaskMaker maker(inputs, profile);
  SPROF_TRY(std::vector<ReadTask> tasks, maker.list_tasks(result.warnings));
  ProgramLinker linker(result);
  SPROF_CHECK(link_in_order(tasks, threads, linker, inputs.on_progress));
  linker.finish();

  if (result.modules == 0 && !result.failures.empty())
    return Error{ErrorCode::Malformed, "no source of the build compiles; the first failure is " +
                                           result.failures.front().message()};
  if (const std::optional<Error> &why = linker.undescribed();
      why && result.modules == 0 && inputs.describe_machine_code)
    return Error{ErrorCode::InvalidArgument,
                 "found no LLVM IR in the inputs, and no object that can be described: " +
                     why->message()};
  if (result.modules == 0)
    return Error{ErrorCode::InvalidArgument,
                 "found no LLVM IR in the inputs; objects and archives hold it only if compiled "
                 "with -flto or -flto=thin"};
  return result;
}

Result<std::vector<std::string>> for_each_unit(const Inputs &inputs, const Traits &profile,
                                               unsigned threads, const UnitVisitor &visit) {
  TaskMaker maker(inputs, profile);
  std::vector<std::string> warnings;
  SPROF_TRY(std::vector<ReadTask> tasks, maker.list_tasks(warnings));
  std::map<fs::path, std::vector<ReadTask>> by_file;
  for (ReadTask &task : tasks)
    by_file[task.file].push_back(std::move(task));
  std::vector<std::pair<fs::path, std::vector<ReadTask>>> units(std::move_iterator(by_file.begin()),
                                                                std::move_iterator(by_file.end()));

  SPROF_CHECK(parallel_for(units.size(), threads, [&](size_t at, unsigned) -> Result<void> {
    ReadProgram unit;
    unit.program.probe_based = profile.probe_based;
    ProgramLinker linker(unit);
    if (Result<void> linked = link_in_order(units[at].second, 1, linker, {}); !linked)
      unit.failures.push_back(linked.error());
    linker.finish();
    unit.program.coverage = Coverage::Part;
    // An object that holds only data has nothing to describe.
    bool has_only_undescribed_code = unit.modules == 0 && !unit.program.elsewhere.empty();
    if (has_only_undescribed_code && linker.undescribed())
      unit.failures.push_back(*linker.undescribed());
    return visit(units[at].first, unit);
  }));
  return warnings;
}

} // namespace sprof::ir
