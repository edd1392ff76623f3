#pragma once

#include "handle.h"
#include "sprof/program.h"

namespace sprof::python {

/// Describes today's code for `profile`, as sprof-match does with NEW and -p. In a module that was
/// built without sprof::ir it raises an error that says so.
Program read_code(const ProfileHandle &profile, py::handle code, py::handle builds);

} // namespace sprof::python
