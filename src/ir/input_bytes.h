// A DescribedInput as bytes, for the cache. Only the program that wrote them reads them.
#pragma once

#include "ir/program_linker.h"
#include "support/bytes.h"
#include "support/io/cursor.h"

namespace sprof::ir {

void put_text(Bytes &out, std::string_view text);
std::string_view read_text(Cursor &in);

/// `input` has no failure.
void put_input(Bytes &out, const DescribedInput &input);
/// The result means nothing if `in` has failed.
DescribedInput read_input(Cursor &in);

} // namespace sprof::ir
