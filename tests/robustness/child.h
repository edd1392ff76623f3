#pragma once

#include <csignal>
#include <functional>
#include <iostream>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace sprof::test {

inline void cap(int resource, rlim_t value) {
  rlimit limit = {value, value};
  setrlimit(resource, &limit);
}

/// Runs `body` in a process of its own, with 2 GB of address space and 5 s of CPU time. Gives its
/// result, 100 if it throws, or 128 plus the signal that ends it. Sanitizers need far more of both,
/// so under them nothing is capped.
inline int in_capped_child(const std::function<int()> &body) {
  std::cout.flush(); // A sanitizer would write it again as the child exits.
  pid_t child = fork();
  if (child == 0) {
    // Catch2 reports on signals and would carry on with the other tests.
    for (int number : {SIGSEGV, SIGABRT, SIGILL, SIGFPE})
      signal(number, SIG_DFL);
    if (!SPROF_INSTRUMENTED) {
      cap(RLIMIT_AS, rlim_t{2} << 30);
      cap(RLIMIT_CPU, 5);
    }
    try {
      _exit(body());
    } catch (const std::exception &error) {
      std::cerr << error.what() << '\n';
      _exit(100);
    }
  }
  int status = 0;
  waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

} // namespace sprof::test
