// The descriptions that keep recordings of different builds apart when they are merged.
//
// Two recordings of one build must agree on a name's description, whichever parts of the program
// they sampled. So it is made from all the out-of-line copies of that name, and from no inlined
// one. A function that ran only inlined has none. The description of its caller then covers its
// code.
#pragma once

#include "binary/binary.h"
#include "sprof/program.h"

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace sprof::recording {

struct CodeDescription {
  std::string_view name;
  uint64_t checksum = 0;
  std::string bytes;
};

class CodeDescriptions {
public:
  explicit CodeDescriptions(const binary::Binary &binary) : binary_(binary) {}

  /// Add every function of a name, or none.
  void add(const binary::Function &function, const binary::Code &code,
           const binary::LocationMap &map);

  std::vector<CodeDescription> finish() &&;

private:
  const binary::Binary &binary_;
  NameTable names_;
  /// By name and checksum.
  std::map<std::pair<std::string_view, uint64_t>, ProgramFunction> functions_;
};

} // namespace sprof::recording
