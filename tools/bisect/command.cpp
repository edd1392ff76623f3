// LLVM's ExecuteAndWait takes the exit statuses 126 and 127 for failures to start, and cannot pass
// a signal on.
#include "bisect/command.h"

#include "common/tool.h"
#include "support/io/descriptor.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <optional>

namespace sprof::tool {
namespace {

constexpr std::array kStopSignals = {SIGINT, SIGTERM, SIGHUP};

std::atomic<pid_t> running_child = 0;
std::atomic<int> stop_signal = 0;

void pass_on(int signal) {
  int saved = errno;
  stop_signal = signal;
  if (pid_t child = running_child)
    kill(child, signal);
  errno = saved;
}

/// While it lasts, a signal to stop is noted and passed on. A build that is interrupted often exits
/// with a plain failure, and that must not be held against its profile.
class StopSignals {
public:
  StopSignals() {
    for (size_t i = 0; i < kStopSignals.size(); i++) {
      previous_[i] = std::signal(kStopSignals[i], pass_on);
      // As under nohup.
      if (previous_[i] == SIG_IGN)
        std::signal(kStopSignals[i], SIG_IGN);
    }
  }
  StopSignals(const StopSignals &) = delete;
  StopSignals &operator=(const StopSignals &) = delete;
  ~StopSignals() {
    running_child = 0;
    for (size_t i = 0; i < kStopSignals.size(); i++)
      std::signal(kStopSignals[i], previous_[i]);
  }

private:
  std::array<void (*)(int), kStopSignals.size()> previous_ = {};
};

Result<pid_t> start(std::vector<std::string> &command) {
  std::vector<char *> argv;
  argv.reserve(command.size() + 1);
  for (std::string &word : command)
    argv.push_back(word.data());
  argv.push_back(nullptr);

  // Standard output is for the report.
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  pid_t child = 0;
  int error = posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error == 0)
    return child;
  errno = error;
  return system_error("run", command[0]);
}

Error stopped(const std::string &why) {
  return failure(why + ", which stops the search; the same command line resumes it");
}

} // namespace

Result<Outcome> run_test_command(std::vector<std::string> command,
                                 const std::filesystem::path &profile) {
  setenv("SPROF_PROFILE", profile.c_str(), /*overwrite=*/1);
  StopSignals signals;
  SPROF_TRY(pid_t child, start(command));
  running_child = child;
  if (stop_signal != 0)
    kill(child, stop_signal);
  int status = 0;
  while (waitpid(child, &status, 0) < 0)
    if (errno != EINTR)
      return system_error("wait for", command[0]);

  if (stop_signal != 0)
    return stopped("signal " + std::to_string(stop_signal) + " was received");
  if (WIFSIGNALED(status))
    return stopped("the command was killed by signal " + std::to_string(WTERMSIG(status)));
  if (std::optional<Outcome> outcome = outcome_of_exit_status(WEXITSTATUS(status)))
    return *outcome;
  return stopped("the command exited with " + std::to_string(WEXITSTATUS(status)));
}

} // namespace sprof::tool
