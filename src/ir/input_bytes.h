// A DescribedInput as bytes, for the cache. Only the program that wrote them reads them.
#pragma once

#include "ir/program_linker.h"
#include "support/bytes.h"
#include "support/io/cursor.h"

namespace sprof::ir {

/// What a Cursor expects. No message shows it, because a damaged entry is just made again.
inline constexpr const char *kCacheEntry = "an entry of the cache";

void put_text(Bytes &out, std::string_view text);
std::string_view read_text(Cursor &in);

/// `input` has no failure and no native functions.
void put_input(Bytes &out, const DescribedInput &input);
/// The result means nothing if `in` has failed.
DescribedInput read_input(Cursor &in);

} // namespace sprof::ir
