// Joins the descriptions of a program's files into one Program, much as a linker joins objects.
#pragma once

#include "sprof/ir.h"

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

namespace sprof::ir {

/// What one file or compile command adds to the program.
struct DescribedInput {
  std::vector<Program> modules;
  /// Defined by objects that have no IR.
  std::vector<std::string> native_functions;
  bool defines_main = false;
  bool lacks_discriminators = false;
  /// Why the source did not compile.
  std::optional<Error> failure;
  /// Why one of the objects without IR was not described.
  std::optional<Error> undescribed;
};

class ProgramLinker {
public:
  /// Fills in `result`, which must outlive the linker.
  explicit ProgramLinker(ReadProgram &result) : result_(result), program_(result.program) {}

  void add(DescribedInput input);
  /// Call it once, after the last add(). It resolves aliases and decides the coverage.
  void finish();
  /// The first DescribedInput::undescribed.
  const std::optional<Error> &undescribed() const { return undescribed_; }

private:
  void add_module(Program module);
  void resolve_aliases();

  ReadProgram &result_;
  Program &program_;
  /// For each name, the positions in `program_.functions` of its first few different bodies.
  std::unordered_map<NameId, std::vector<size_t>> bodies_;
  std::optional<Error> undescribed_;
  bool defines_main_ = false;
  bool lacks_discriminators_ = false;
};

} // namespace sprof::ir
