#pragma once

#include "binary/function.h"

#include <string>

namespace sprof::binary {

/// What makes a compiler write the debug information that a profile needs, as words to follow
/// "build it with".
inline std::string debug_flags_for(Compiler::Family family) {
  switch (family) {
  case Compiler::Family::Clang:
    return "-gline-tables-only -fdebug-info-for-profiling";
  case Compiler::Family::Rustc:
    return "debug = \"limited\" and strip = false in Cargo's profile (rustc -Cdebuginfo=limited)";
  case Compiler::Family::Gcc:
    return "-g1";
  case Compiler::Family::Unknown:
    break;
  }
  return "-g, and with clang -fdebug-info-for-profiling";
}

} // namespace sprof::binary
