// Changes the names of a Program, and with them every id that it holds.
#pragma once

#include "sprof/program.h"

#include <functional>

namespace sprof {

using Respelling = std::function<Name(Name)>;

/// Makes the ids of `program` refer to `names`, in which each of its names is interned as `respell`
/// gives it. Leaves `program.names` as it was.
void move_to_names(Program &program, NameTable &names, const Respelling &respell);

/// Names that come out equal become one. If none do, every id stays.
void respell_names(Program &program, const Respelling &respell);

} // namespace sprof
