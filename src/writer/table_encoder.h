// Encodes the contexts, the summary and the names of a binary profile. reader/table_decoder.cpp
// gives the bytes.
#pragma once

#include "sprof/function.h"
#include "sprof/names.h"
#include "sprof/summary.h"
#include "support/bytes.h"

#include <span>
#include <vector>

namespace sprof {

void encode_context(std::span<const Frame> frames, Bytes &out);
void encode_summary(const Summary &summary, Bytes &out);

/// Appends each name's text and a NUL.
void encode_strings(std::span<const Name> names, Bytes &out);
/// Where encode_strings() puts each name if the first is at `start`, and then where they end.
std::vector<uint64_t> string_offsets(std::span<const Name> names, uint64_t start);

} // namespace sprof
