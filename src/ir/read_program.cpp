// Each file or command is described on its own, on any thread, and the parts are joined in order.
#include "ir/compile_commands.h"
#include "ir/describe.h"
#include "ir/files.h"
#include "ir/prepare.h"
#include "ir/process.h"
#include "sprof/ir.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/CrashRecoveryContext.h>
#include <llvm/Support/ThreadPool.h>

#include <atomic>
#include <map>
#include <unordered_map>
#include <unordered_set>

namespace sprof::ir {
namespace {

namespace fs = std::filesystem;

/// What one file or command adds to the program.
struct Part {
  std::vector<Program> modules;
  std::vector<std::string> native_functions;
  /// Each alias and the function that it stands for.
  std::map<std::string, std::string> aliases;
  bool defines_main = false;
  bool lacks_discriminators = false;
  std::optional<Error> failure;
};

using Job = std::function<Result<Part>()>;

Result<void> add_module(llvm::Module &module, const Traits &profile, bool from_front_end,
                        Part &part) {
  Survey found = survey(module);
  if (from_front_end)
    found.stage = Stage::FrontEnd;
  SPROF_TRY(found, prepare(module, profile, found));
  part.modules.push_back(describe(module, found));

  for (const llvm::GlobalAlias &alias : module.aliases())
    if (const llvm::GlobalObject *target = alias.getAliaseeObject())
      part.aliases.emplace(alias.getName(), target->getName());
  const llvm::Function *main = module.getFunction("main");
  part.defines_main |= main && !main->empty();
  part.lacks_discriminators |= found.stage == Stage::Optimised && !found.has_probes &&
                               !found.has_discriminators && !found.compiled_for_lines;
  return {};
}

Result<Part> read_part(llvm::MemoryBufferRef file, const Traits &profile,
                       bool from_front_end = false) {
  Part part;
  Result<void> status =
      Error{ErrorCode::Malformed, "LLVM crashed on this file, which may be damaged",
            file.getBufferIdentifier().str()};
  llvm::CrashRecoveryContext().RunSafely([&] {
    status = visit_modules(
        file,
        {[&](llvm::Module &module) { return add_module(module, profile, from_front_end, part); },
         [&](llvm::StringRef name) { part.native_functions.emplace_back(name); }});
  });
  SPROF_CHECK(status);
  return part;
}

Result<Part> read_file(const fs::path &path, const Traits &profile) {
  auto buffer = llvm::MemoryBuffer::getFile(path.native(), false, /*RequiresNullTerminator=*/false);
  if (!buffer)
    return Error{ErrorCode::Io, buffer.getError().message(), path};
  return read_part(**buffer, profile);
}

Result<Part> compile(const IrCommand &command, const Traits &profile) {
  auto output = capture_output(command.arguments, command.directory);
  if (output && (*output)->getBufferSize() != 0)
    return read_part({(*output)->getBuffer(), command.source}, profile, /*from_front_end=*/true);
  Part part;
  part.failure = output ? Error{ErrorCode::Malformed, "the command printed no IR"} : output.error();
  part.failure->file = command.source;
  return part;
}

Result<void> add_build(const fs::path &build, const Traits &profile, std::vector<Job> &jobs,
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
    jobs.emplace_back(
        [&profile, command = std::move(command)] { return compile(command, profile); });
  return {};
}

Result<std::vector<Job>> list_jobs(const Inputs &inputs, const Traits &profile,
                                   std::vector<std::string> &warnings) {
  std::vector<Job> jobs;
  for (const fs::path &path : inputs.paths) {
    SPROF_TRY(std::vector<fs::path> files, files_named_by(path));
    for (const fs::path &file : files)
      jobs.emplace_back([&profile, file] { return read_file(file, profile); });
  }
  for (const FileContents &file : inputs.contents)
    jobs.emplace_back([&] { return read_part({file.bytes, file.name}, profile); });
  for (const fs::path &build : inputs.builds)
    SPROF_CHECK(add_build(build, profile, jobs, warnings));
  return jobs;
}

bool same_body(const ProgramFunction &a, const ProgramFunction &b) {
  return a.policy == b.policy && a.checksum == b.checksum && a.optimised == b.optimised &&
         a.places == b.places && a.calls == b.calls && a.edges == b.edges &&
         a.dead_ends == b.dead_ends;
}

class Linker {
public:
  explicit Linker(ReadProgram &result) : result_(result), program_(result.program) {}

  void add(Part part) {
    for (Program &module : part.modules)
      add_module(std::move(module));
    for (const std::string &name : part.native_functions)
      program_.elsewhere.push_back(program_.names.intern(name));
    for (const auto &[alias, target] : part.aliases)
      aliases_.emplace(program_.names.intern(alias), program_.names.intern(target));
    if (part.failure)
      result_.failures.push_back(*std::move(part.failure));
    defines_main_ |= part.defines_main;
    lacks_discriminators_ |= part.lacks_discriminators;
  }

  void finish(bool is_whole_build) {
    for (ProgramFunction &function : program_.functions)
      for (Call &call : function.calls)
        if (auto alias = call.callee ? aliases_.find(*call.callee) : aliases_.end();
            alias != aliases_.end())
          call.callee = alias->second;

    std::unordered_set<NameId> listed;
    std::erase_if(program_.elsewhere, [&](NameId name) {
      return bodies_.contains(name) || !listed.insert(name).second;
    });
    if ((is_whole_build || defines_main_) && result_.failures.empty())
      program_.coverage = Coverage::Whole;
    if (lacks_discriminators_)
      result_.warnings.emplace_back(
          "optimised IR without discriminators cannot tell apart the "
          "blocks of one line; compile it with -fdebug-info-for-profiling");
  }

private:
  // A header's functions come with every module, so keeping each body once bounds the memory.
  void add_module(Program module) {
    std::vector<ProgramFunction> &functions = program_.functions;
    size_t kept = functions.size();
    program_.append(std::move(module));
    for (size_t next = kept; next < functions.size(); next++) {
      std::vector<size_t> &known = bodies_[functions[next].name];
      if (std::ranges::any_of(known,
                              [&](size_t at) { return same_body(functions[at], functions[next]); }))
        continue;
      if (known.size() < kBodiesComparedPerName)
        known.push_back(kept);
      std::swap(functions[kept++], functions[next]);
    }
    functions.resize(kept);
    result_.modules++;
  }

  static constexpr size_t kBodiesComparedPerName = 8;

  ReadProgram &result_;
  Program &program_;
  std::unordered_map<NameId, std::vector<size_t>> bodies_;
  std::unordered_map<NameId, NameId> aliases_;
  bool defines_main_ = false;
  bool lacks_discriminators_ = false;
};

Result<void> run_jobs(const std::vector<Job> &jobs, unsigned threads,
                      const std::function<void(Part)> &consume) {
  std::vector<Result<Part>> parts;
  std::generate_n(std::back_inserter(parts), jobs.size(), [] { return Part(); });
  std::vector<std::shared_future<void>> done;
  done.reserve(jobs.size());
  std::atomic<bool> given_up = false;
  llvm::DefaultThreadPool pool(llvm::hardware_concurrency(std::max(threads, 1U)));
  for (size_t i = 0; i < jobs.size(); i++) {
    auto run = [&, i] {
      if (!given_up)
        parts[i] = jobs[i]();
    };
    done.push_back(threads > 1 ? pool.async(run) : std::async(std::launch::deferred, run).share());
  }
  for (size_t i = 0; i < jobs.size(); i++) {
    done[i].get();
    given_up = !parts[i].ok();
    SPROF_TRY(Part part, std::move(parts[i]));
    consume(std::move(part));
  }
  return {};
}

} // namespace

Result<ReadProgram> read_program(const Inputs &inputs, const Traits &profile, unsigned threads) {
  ReadProgram result;
  result.program.probe_based = profile.probe_based;
  SPROF_TRY(std::vector<Job> jobs, list_jobs(inputs, profile, result.warnings));
  Linker linker(result);
  SPROF_CHECK(run_jobs(jobs, threads, [&](Part part) {
    linker.add(std::move(part));
    if (inputs.on_progress)
      inputs.on_progress(jobs.size());
  }));
  linker.finish(!inputs.builds.empty());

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
