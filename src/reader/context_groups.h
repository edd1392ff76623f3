#pragma once

#include "reader/index_lookup.h"

namespace sprof {

/// The look-up for an index with groups. An error if the file is not laid out as that needs.
Result<std::unique_ptr<IndexLookup>> open_context_groups(const BinaryFile &file);

} // namespace sprof
