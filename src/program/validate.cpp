#include "program/validate.h"

#include <algorithm>

namespace sprof {

Result<void> validate(const Program &program) {
  auto is_known = [&](NameId id) { return index_of(id) < program.names.size(); };
  auto has_known_callee = [&](const Call &call) { return !call.callee || is_known(*call.callee); };
  auto uses_known_names = [&](const ProgramFunction &function) {
    return is_known(function.name) && std::ranges::all_of(function.calls, has_known_callee);
  };
  if (std::ranges::all_of(program.elsewhere, is_known) &&
      std::ranges::all_of(program.aliases, is_known, &Alias::name) &&
      std::ranges::all_of(program.aliases, is_known, &Alias::function) &&
      std::ranges::all_of(program.functions, uses_known_names))
    return {};
  return Error{ErrorCode::InvalidArgument, "the program uses a name id that its table lacks"};
}

} // namespace sprof
