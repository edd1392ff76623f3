//   fuzz-NAME --write-seeds FOLDER
//   fuzz-NAME [OPTION...] FILE_OR_FOLDER...    Without libFuzzer, this replays them and the seeds.
#include "common/fuzzer.h"
#include "common/samples.h"
#include "common/verify.h"
#include "sprof/files.h"

#include <cstdlib>
#include <iostream>

namespace fs = std::filesystem;
using namespace sprof::fuzz;

extern "C" int LLVMFuzzerInitialize(int *argc, char ***argv) {
  if (*argc != 3 || (*argv)[1] != std::string_view("--write-seeds"))
    return 0;
  int number = 0;
  for (const std::string &seed : seeds())
    must(sprof::write_file(fs::path((*argv)[2]) / ("seed-" + std::to_string(number++)), seed));
  std::exit(0);
}

extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  run({data, size});
  return 0;
}

#ifndef SPROF_LIBFUZZER
int main(int argc, char **argv) {
  LLVMFuzzerInitialize(&argc, &argv);
  std::vector<Sample> inputs;
  for (std::string &seed : seeds())
    inputs.push_back({"seed-" + std::to_string(inputs.size()), std::move(seed)});
  for (const char *path : std::span(argv + 1, argv + argc))
    std::ranges::move(read_samples(path), std::back_inserter(inputs));

  int failures = 0;
  for (const Sample &input : inputs) {
    // An allocation of the exact size lets a sanitizer see a read past the end.
    std::vector<char> bytes(input.bytes.begin(), input.bytes.end());
    try {
      LLVMFuzzerTestOneInput(bytes.data(), bytes.size());
    } catch (const std::exception &error) {
      std::cerr << input.name << ": " << error.what() << '\n';
      failures++;
    }
  }
  std::cout << "replayed " << inputs.size() << " inputs\n";
  return failures != 0;
}
#endif
