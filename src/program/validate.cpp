#include "program/validate.h"

#include <algorithm>

namespace sprof {

namespace {

/// Blocks that any function may have, although they hold nothing and have no edge.
constexpr size_t kSparseBlocks = 1 << 16;

// A description has an entry for each block, so the numbers must not be out of all proportion.
bool has_dense_blocks(const ProgramFunction &function) {
  size_t highest = kSparseBlocks + function.places.size() + 2 * function.edges.size();
  auto is_dense_place = [&](const Place &place) {
    return place.block == kNoBlock || place.block <= highest;
  };
  auto is_dense_edge = [&](Edge edge) { return std::max(edge.from, edge.to) <= highest; };
  return function.code == CodeKind::Unknown ||
         (std::ranges::all_of(function.places, is_dense_place) &&
          std::ranges::all_of(function.edges, is_dense_edge));
}

} // namespace

Result<void> validate(const Program &program) {
  if (!std::ranges::all_of(program.functions, has_dense_blocks))
    return Error{ErrorCode::InvalidArgument,
                 "the program has a function whose blocks are not numbered in order from 0"};
  auto is_known = [count = program.names.size()](NameId id) { return index_of(id) < count; };
  auto has_known_callee = [&](const Call &call) { return !call.callee || is_known(*call.callee); };
  auto uses_known_names = [&](const ProgramFunction &function) {
    return is_known(function.name) && std::ranges::all_of(function.calls, has_known_callee);
  };
  if (std::ranges::all_of(program.elsewhere, is_known) &&
      std::ranges::all_of(program.address_taken, is_known) &&
      std::ranges::all_of(program.aliases, is_known, &Alias::name) &&
      std::ranges::all_of(program.aliases, is_known, &Alias::function) &&
      std::ranges::all_of(program.functions, uses_known_names))
    return {};
  return Error{ErrorCode::InvalidArgument, "the program uses a name id that its table lacks"};
}

} // namespace sprof
