#pragma once

#include "profile/draft.h"

namespace sprof {

/// Adds two functions with one key into `out`, in one pass over both. It gives what a builder
/// would, but a builder cannot know that its input is two sorted runs, and a fleet's merge does
/// little else. Inlinees that differ in their checksum stay apart.
Function sum_functions(Function a, Function b, detail::Draft &out);

} // namespace sprof
