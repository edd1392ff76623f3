// Where a function's instructions come from, in the terms that its compiler looks up in a profile.
//
//     int twice(int x) { return 2 * x; }      scope 0  main
//     int main(int n) {                       scope 1  twice, inlined into scope 0 at line 1
//       return twice(n) + 1;
//     }                                       lea  scope 1, line 0
//                                             ret  scope 0, line 1
#pragma once

#include "sprof/function.h"

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace sprof::binary {

/// A function's own body, or one inlined copy of a callee.
struct Scope {
  /// As a profile spells it.
  std::string_view name;
  /// An earlier scope. Empty for one that is a top-level record of a profile.
  std::optional<uint32_t> parent = {};
  /// Where the parent inlined it.
  Location site = {};
  /// Of the control-flow graph, with probes; otherwise 0.
  uint64_t checksum = 0;
  /// With probes, the function that they are listed under. That is the one which holds the code,
  /// unless the probes lost track of where they were inlined.
  std::string_view listed_under = {};
};

/// Ties an instruction to a location. With lines an instruction has at most one of these. With
/// probes most have none, and some have many.
struct InstructionLocation {
  /// A position in Code::instructions.
  uint32_t instruction = 0;
  uint32_t scope = 0;
  Location location = {};
  /// How many runs of the source one run of the instruction stands for, in a loop that was unrolled
  /// or vectorised.
  uint32_t duplication = 1;
  /// With lines, from 1, or 0 if it is not known. No profile holds it.
  uint16_t column = 0;
  /// If the instruction calls a function, this is the location of that call.
  bool takes_calls = true;
};

struct LocationMap {
  std::vector<Scope> scopes;
  /// By rising instruction.
  std::vector<InstructionLocation> locations;
};

} // namespace sprof::binary
