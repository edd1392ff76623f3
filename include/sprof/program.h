// The new program, as the matcher needs to know it. It is a plain value that any compiler can fill
// in; sprof::ir fills it from LLVM IR, and describe_profile() from a newer profile.
#pragma once

#include "sprof/export.h"
#include "sprof/function.h"
#include "sprof/names.h"
#include "sprof/source.h"

#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

namespace sprof {

/// Blocks are numbered within their function, in layout order from the entry block, 0.
inline constexpr uint32_t kNoBlock = std::numeric_limits<uint32_t>::max();

/// A location that the compiler will look up: a probe, or the line offset and base discriminator
/// of an instruction. A location with code in several blocks is listed once for each.
struct Place {
  Location location;
  uint32_t block = kNoBlock;
  /// What the code here does: the sum of a hash of each instruction, without names or addresses. It
  /// is 0 if there are only jumps, or if the function's CodeKind is Unknown.
  uint32_t operations = 0;

  friend auto operator<=>(const Place &, const Place &) = default;
};

/// A call that is not to an intrinsic, whether or not it has been inlined since.
struct Call {
  Location location;
  /// Empty if the call is indirect.
  std::optional<NameId> callee;

  friend auto operator<=>(const Call &, const Call &) = default;
};

/// Control can pass from one block straight to another.
struct Edge {
  uint32_t from = 0;
  uint32_t to = 0;

  friend auto operator<=>(const Edge &, const Edge &) = default;
};

/// What Place::operations are hashes of. They compare only within one kind. Profiles store these
/// numbers.
enum class CodeKind : uint8_t {
  /// Nothing was hashed, so a profile gains no description from the function.
  Unknown = 0,
  LlvmIr = 1,
  MachineCode = 2,
};

/// One function as the front end wrote it. Code that was inlined into it is described under the
/// callee's own name, and here only as a Call. The lists may be in any order and may repeat.
struct ProgramFunction {
  /// As the IR spells it, suffixes and all. So are callees.
  NameId name = {};
  SuffixPolicy policy = SuffixPolicy::Selected;
  /// Of the control-flow graph, if the program has probes.
  uint64_t checksum = 0;
  /// The optimiser has been at this body, so a location or call that is absent may still exist.
  bool optimised = false;
  /// Includes the locations of calls.
  std::vector<Place> places = {};
  std::vector<Call> calls = {};
  /// Empty if blocks are not known.
  std::vector<Edge> edges = {};
  /// Blocks that leave the function without returning: they throw, or end in a call that does not
  /// come back.
  std::vector<uint32_t> dead_ends = {};
  /// Counts, if the description comes from a profile. Their locations need no Place.
  std::vector<Line> counts = {};
  CodeKind code = CodeKind::Unknown;
  /// The line offset of a Place that has no instruction, only the prologue that the back end adds.
  std::optional<uint32_t> prologue = {};
};

/// A second symbol for a function, such as a constructor's `C1` beside its `C2`.
struct Alias {
  NameId name = {};
  NameId function = {};
};

/// How much of the profiled program a description covers.
enum class Coverage : uint8_t {
  /// A function that is not mentioned may live elsewhere, so its record is given away only on
  /// evidence that it was renamed.
  Part,
  /// A function that is not mentioned is gone, or comes from a library.
  Whole,
};

struct SPROF_EXPORT Program {
  /// What every NameId here refers to.
  NameTable names;
  /// In any order. A name may repeat, as an inline function does across modules.
  std::vector<ProgramFunction> functions;
  /// Functions that exist but are not described, such as declarations. Callees need not be listed.
  /// Their records are never given away.
  std::vector<NameId> elsewhere;
  /// A profile may have either name, and a compiler looks up only the function's own.
  std::vector<Alias> aliases;
  /// Functions that a call through a pointer may reach. Only a function of a known CodeKind that is
  /// not listed counts as having no other calls than the direct ones.
  std::vector<NameId> address_taken;
  /// The source file of each function, if the compiler looks it up by that, as GCC does from 16.
  /// Functions of one name in several files have the suffixes that a profile gives them.
  GcovSymbols gcov_symbols;
  Coverage coverage = Coverage::Part;
  /// Locations are probes.
  bool probe_based = false;
  /// The description comes from a profile: it lacks what was never sampled, its names are already
  /// canonical, and a call with a callee may have been indirect.
  bool sampled = false;

  /// Adds the functions and names of `other`. Coverage and flags stay as they are, and so do the
  /// ids of this program, though a name gains a suffix if `other` has it in another source file.
  void append(Program other);
};

/// Describes the program that `newer` was recorded from, so that an older profile can be matched
/// to it and the two merged. All contexts and inlined copies of a function are united.
SPROF_EXPORT Result<Program> describe_profile(const Source &newer, unsigned threads = 1);

} // namespace sprof
