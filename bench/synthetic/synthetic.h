// Seeded profiles of an imaginary C++ program, shaped like Android's: per function about 5.5 names,
// 30 inlinees and 65 lines, half of them with no samples and a few with a call.
#pragma once

#include "sprof/profile.h"
#include "sprof/reader.h"

#include <cstdint>
#include <string>
#include <vector>

namespace sprof::bench {

enum class Kind : uint8_t {
  Lines,
  Probes,
  /// Probes, with a record for each sampled calling context in place of inlinees.
  Contexts,
};

struct Shape {
  /// A larger program with the same seed has all the function names of a smaller one.
  uint32_t functions = 100'000;
  uint64_t seed = 1;
  Kind kind = Kind::Lines;
  /// Recording 0 covers the whole program. Each other one has counts of its own, and misses a tenth
  /// of the functions and of the inlinees.
  uint32_t recording = 0;
};

Profile generate(const Shape &shape);

/// What one module might ask for: 1,000 names, of which 100 have a record in `profile`.
Result<std::vector<std::string>> module_request(const Reader &profile, uint64_t seed);

} // namespace sprof::bench
