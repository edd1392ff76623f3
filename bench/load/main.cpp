// Loading as a whole process. No LLVM tool loads on demand, so this stands in for one. It is linked
// statically and frees nothing, to charge LLVM for the loading alone.
#include "load/load.h"

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <string_view>

int main(int argc, char **argv) try {
  using namespace sprof::bench;
  std::string_view reader = argc > 1 ? argv[1] : "";
  bool only_counts = argc < 4 || (argc == 5 && std::string_view(argv[4]) == "--count");
  if (argc < 3 || (argc > 4 && !only_counts) || (reader != "llvm" && reader != "sprof")) {
    std::fputs("usage: bench-load llvm|sprof PROFILE [LIST [--count]]\n"
               "Prints the records for the names in LIST, or only how many. No LIST loads all.\n",
               stderr);
    return 2;
  }
  std::vector<std::string> names = read_names(argc > 3 ? argv[3] : "");
  Loader load = (reader == "llvm" ? llvm_loader : sprof_loader)(argv[2], names);
  std::unique_ptr<Loaded> loaded = load();
  if (only_counts)
    std::printf("%zu records\n", loaded->record_count());
  else
    loaded->print();
  std::fflush(stdout);
  std::_Exit(0);
} catch (const std::exception &error) {
  std::fprintf(stderr, "bench-load: %s\n", error.what());
  return 1;
}
