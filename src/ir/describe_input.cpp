#include "ir/describe_input.h"

#include "ir/describe.h"
#include "ir/file_kinds.h"
#include "ir/prepare.h"
#include "ir/process.h"
#include "ir/visit_modules.h"
#include "support/io/input_file.h"
#include "support/io/packing.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/CrashRecoveryContext.h>

namespace sprof::ir {
namespace {

namespace fs = std::filesystem;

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

DescribedInput failed(const CompileCommand &command, Error why) {
  DescribedInput input;
  why.file = command.source;
  input.failure = std::move(why);
  return input;
}

} // namespace

Result<Program> InputDescriber::describe_machine_code(llvm::MemoryBufferRef file) const {
  std::string name = file.getBufferIdentifier().str();
  if (!machine_code_)
    return Error{ErrorCode::Unsupported,
                 "this holds no IR, and machine code takes sprof::gen; give -flto objects", name};
  SPROF_TRY(Program program, machine_code_(file.getBuffer(), name));
  if (program.probe_based != profile_.probe_based)
    return mode_error(profile_, name);
  return program;
}

// Programs link objects that were not built for profiling, such as those from assembly.
Result<bool> InputDescriber::add_machine_code(llvm::MemoryBufferRef file,
                                              DescribedInput &input) const {
  Result<Program> program = describe_machine_code(file);
  if (program) {
    input.defines_main |= program->coverage == Coverage::Whole;
    input.modules.push_back(*std::move(program));
    return true;
  }
  if (kind_of_file(file.getBuffer()) != FileKind::Object ||
      program.error().code == ErrorCode::Malformed)
    return program.error();
  input.undescribed = program.error();
  return false;
}

Result<DescribedInput> InputDescriber::contents(llvm::MemoryBufferRef file,
                                                bool from_front_end) const {
  DescribedInput input;
  // This stays only if LLVM crashes before it can be replaced.
  Result<void> status =
      Error{ErrorCode::Malformed, "LLVM crashed on this file, which may be damaged",
            file.getBufferIdentifier().str()};
  llvm::CrashRecoveryContext().RunSafely([&] {
    status = visit_modules(
        file,
        {[&](llvm::Module &module) { return add_module(module, profile_, from_front_end, input); },
         [&](llvm::MemoryBufferRef code) { return add_machine_code(code, input); },
         [&](llvm::StringRef name) { input.native_functions.emplace_back(name); }});
  });
  SPROF_CHECK(status);
  return input;
}

Result<DescribedInput> InputDescriber::file(const fs::path &path,
                                            const FileOptions &options) const {
  SPROF_TRY(InputFile file, InputFile::open(path, options));
  SPROF_CHECK(require_plain(file.bytes(), file.name()));
  Result<DescribedInput> input = contents({file.bytes(), file.name()});
  // A mapped file that changes looks damaged, or worse, does not.
  SPROF_CHECK(file.check_unchanged());
  return input;
}

Result<DescribedInput> InputDescriber::command(const CompileCommand &command) const {
  if (command.failure)
    return failed(command, *command.failure);
  if (std::optional<DescribedInput> known = cache_.find(command))
    return *std::move(known);
  // A compiler puts whatever else it writes beside its output.
  SPROF_TRY(fs::path folder, make_temporary_folder());
  std::unique_ptr<fs::path, void (*)(fs::path *)> remove(&folder, [](fs::path *path) {
    std::error_code ignored;
    fs::remove_all(*path, ignored);
  });
  fs::path output = folder / "code.o";
  fs::path dependencies = folder / "code.d";
  SPROF_TRY(CommandResult compiled,
            run_command(command.writing_to(output, dependencies), command.directory));
  if (compiled.failure)
    return failed(command, *compiled.failure);
  Result<InputFile> code = InputFile::open(output, {.copy = true});
  if (!code)
    return failed(command, {ErrorCode::Malformed, "the command wrote no output"});
  SPROF_TRY(DescribedInput input, contents({code->bytes(), command.source},
                                           command.output == CompilerOutput::FrontEndIr));
  // Code that cannot be described, such as a kernel's 16-bit start-up code, only shows that its
  // functions exist, as it does in an object. The cache has no place for those, or for the reason.
  if (input.native_functions.empty())
    cache_.add(command, dependencies, input);
  return input;
}

} // namespace sprof::ir
