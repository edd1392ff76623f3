// bench-measure OUTPUT COMMAND... runs the command with its standard output sent to OUTPUT, and
// prints its wall seconds, CPU seconds, peak resident bytes and bytes read from disk. A child
// starts with its parent's peak, so the parent must be far smaller than Python.
#include <cstdio>
#include <ctime>
#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace {

double now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

double seconds(timeval time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

} // namespace

int main(int argc, char **argv) {
  if (argc < 3) {
    std::fputs("usage: bench-measure OUTPUT COMMAND...\n", stderr);
    return 2;
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, argv[1], O_WRONLY | O_CREAT | O_TRUNC,
                                   0666);
  double start = now();
  pid_t child = 0;
  int status = 0;
  rusage usage{};
  if (posix_spawnp(&child, argv[2], &actions, nullptr, argv + 2, environ) != 0 ||
      wait4(child, &status, 0, &usage) < 0 || status != 0) {
    std::fprintf(stderr, "bench-measure: %s failed\n", argv[2]);
    return 1;
  }
  std::printf("%.6f %.6f %ld %ld\n", now() - start,
              seconds(usage.ru_utime) + seconds(usage.ru_stime), usage.ru_maxrss * 1024,
              usage.ru_inblock * 512);
}
