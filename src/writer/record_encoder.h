// The one encoder of binary records. reader/record_decoder.cpp gives the bytes.
#pragma once

#include "writer/plan.h"

namespace sprof {

/// The optional parts of the grammar that a file has.
struct RecordParts {
  bool vtables = false;
  bool checksums = false;
  bool attributes = false;

  bool has_metadata() const { return checksums || attributes; }
};

void encode_record(const Plan &plan, RecordParts parts, Function function, uint32_t key,
                   Bytes &out);
void encode_metadata(const Plan &plan, RecordParts parts, Function function, uint32_t key,
                     Bytes &out);
void encode_context(std::span<const Frame> frames, Bytes &out);
void encode_summary(const Summary &summary, Bytes &out);

/// Appends each name's text and a NUL, and returns where each starts.
std::vector<uint64_t> encode_strings(std::span<const Name> names, Bytes &out);

} // namespace sprof
