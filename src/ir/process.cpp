// LLVM's ExecuteAndWait cannot choose the child's folder, and a compile command needs its own.
#include "ir/process.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

namespace sprof::ir {
namespace {

using TemporaryFile = std::unique_ptr<std::FILE, int (*)(std::FILE *)>;

Error system_error(const std::string &action, int number) {
  return {ErrorCode::Io, "cannot " + action + ": " + std::generic_category().message(number)};
}

Result<std::unique_ptr<llvm::MemoryBuffer>> contents_of(const TemporaryFile &file) {
  auto buffer = llvm::MemoryBuffer::getOpenFile(fileno(file.get()), "", /*FileSize=*/UINT64_MAX);
  if (!buffer)
    return system_error("read the compiler's output", buffer.getError().value());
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

Result<std::unique_ptr<llvm::MemoryBuffer>> capture_output(std::vector<std::string> arguments,
                                                           const std::filesystem::path &directory) {
  TemporaryFile out(std::tmpfile(), std::fclose);
  TemporaryFile err(std::tmpfile(), std::fclose);
  if (!out || !err)
    return system_error("create a temporary file", errno);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  llvm::scope_exit destroy([&] { posix_spawn_file_actions_destroy(&actions); });
  posix_spawn_file_actions_adddup2(&actions, fileno(out.get()), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, fileno(err.get()), STDERR_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addchdir_np(&actions, directory.c_str());

  std::vector<char *> argv(arguments.size() + 1);
  llvm::transform(arguments, argv.begin(), [](std::string &argument) { return argument.data(); });

  pid_t child = 0;
  if (int failure =
          posix_spawnp(&child, arguments[0].c_str(), &actions, nullptr, argv.data(), environ))
    return system_error("run " + arguments[0] + " in " + directory.string(), failure);
  int status = 0;
  while (waitpid(child, &status, 0) < 0)
    if (errno != EINTR)
      return system_error("wait for " + arguments[0], errno);

  if (status == 0)
    return contents_of(out);
  SPROF_TRY(auto messages, contents_of(err));
  return Error{ErrorCode::Malformed, first_error(messages->getBuffer(), status)};
}

} // namespace sprof::ir
