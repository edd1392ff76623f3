// LLVM's ExecuteAndWait cannot choose the child's folder, and a compile command needs its own.
#include "ir/process.h"

#include "support/io/descriptor.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

namespace sprof::ir {
namespace {

// For mkostemp() and mkdtemp().
std::string temporary_name() {
  llvm::SmallString<0> folder;
  llvm::sys::path::system_temp_directory(/*erasedOnReboot=*/true, folder);
  std::error_code ignored;
  return std::filesystem::absolute(folder.c_str(), ignored) / "sprof-XXXXXX";
}

Error cannot_create(const std::filesystem::path &name) {
  return system_error("create a temporary file (TMPDIR chooses the folder)", name.parent_path());
}

// A file in $TMPDIR that has no name.
Result<Descriptor> open_temporary_file() {
  std::string name = temporary_name();
  Descriptor file(mkostemp(name.data(), O_CLOEXEC));
  if (!file.valid())
    return cannot_create(name);
  unlink(name.c_str());
  return file;
}

Error process_error(const std::string &action, int number) {
  return {ErrorCode::Io, "cannot " + action + ": " + std::generic_category().message(number)};
}

Result<std::unique_ptr<llvm::MemoryBuffer>> contents_of(const Descriptor &file) {
  auto buffer = llvm::MemoryBuffer::getOpenFile(file.get(), "", /*FileSize=*/UINT64_MAX);
  if (!buffer)
    return process_error("read the compiler's output", buffer.getError().value());
  return std::move(*buffer);
}

std::string first_error(llvm::StringRef messages, int status) {
  for (llvm::StringRef line : llvm::split(messages, '\n'))
    if (line.contains("error: "))
      return line.trim().str();
  if (WIFSIGNALED(status))
    return "the compiler was killed by signal " + std::to_string(WTERMSIG(status));
  llvm::StringRef first = messages.ltrim().split('\n').first.rtrim();
  return first.empty() ? "the compiler exited with " + std::to_string(WEXITSTATUS(status))
                       : first.str();
}

} // namespace

Result<std::filesystem::path> make_temporary_folder() {
  std::string name = temporary_name();
  if (!mkdtemp(name.data()))
    return cannot_create(name);
  return std::filesystem::path(name);
}

Result<CommandResult> run_command(std::vector<std::string> arguments,
                                  const std::filesystem::path &directory) {
  SPROF_TRY(Descriptor out, open_temporary_file());
  SPROF_TRY(Descriptor err, open_temporary_file());

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  std::unique_ptr<posix_spawn_file_actions_t, int (*)(posix_spawn_file_actions_t *)> destroy(
      &actions, posix_spawn_file_actions_destroy);
  posix_spawn_file_actions_adddup2(&actions, out.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, err.get(), STDERR_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addchdir_np(&actions, directory.c_str());

  std::vector<char *> argv(arguments.size() + 1);
  llvm::transform(arguments, argv.begin(), [](std::string &argument) { return argument.data(); });

  pid_t child = 0;
  if (int failure =
          posix_spawnp(&child, arguments[0].c_str(), &actions, nullptr, argv.data(), environ)) {
    Error error = process_error("run " + arguments[0] + " in " + directory.string(), failure);
    if (failure == EAGAIN || failure == ENOMEM)
      return error;
    return CommandResult{.failure = error};
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0)
    if (errno != EINTR)
      return process_error("wait for " + arguments[0], errno);

  SPROF_TRY(auto messages, contents_of(err));
  if (status != 0)
    return CommandResult{
        .failure = Error{ErrorCode::Malformed, first_error(messages->getBuffer(), status)}};
  SPROF_TRY(auto output, contents_of(out));
  return CommandResult{.output = std::move(output), .messages = messages->getBuffer().str()};
}

} // namespace sprof::ir
