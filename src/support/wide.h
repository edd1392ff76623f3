#pragma once

namespace sprof {

/// Holds any product of two 64-bit numbers, and any sum of them.
__extension__ using Wide = unsigned __int128;

} // namespace sprof
