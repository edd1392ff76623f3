// Encodes the descriptions section, which format/descriptions_section.h describes.
#pragma once

#include "writer/plan.h"

namespace sprof {

struct EncodedDescriptions {
  Bytes payload;
  uint64_t inflated_bytes = 0;
};

Result<EncodedDescriptions> encode_descriptions(const Plan &plan);

} // namespace sprof
