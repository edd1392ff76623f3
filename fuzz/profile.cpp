// Any bytes, as a profile in any format.
#include "common/fuzzer.h"
#include "common/properties.h"
#include "common/samples.h"

namespace sprof::fuzz {

void run(std::string_view input) { verify_profile(input); }

std::vector<std::string> seeds() {
  std::vector<std::string> files;
  for (Sample &sample : profile_samples())
    files.push_back(std::move(sample.bytes));
  return files;
}

} // namespace sprof::fuzz
