#pragma once

namespace sprof::tool {

/// Asks for the start of the heap to be in huge pages. On a profile of a few megabytes, faulting in
/// small ones takes a quarter of a rewrite. The library leaves its host's allocator alone, so this
/// is for a tool to call, before it allocates much.
void use_huge_pages_for_heap();

} // namespace sprof::tool
