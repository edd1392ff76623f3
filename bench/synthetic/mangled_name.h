#pragma once

#include "synthetic/random.h"

#include <string>

namespace sprof::bench {

/// A valid Itanium name, of about 100 bytes on average. Names with the same `scope` are members of
/// one class, and so share a long prefix, as real ones do.
std::string mangled_name(Random scope, Random member);

} // namespace sprof::bench
