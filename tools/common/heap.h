#pragma once

namespace sprof::tool {

/// Asks for huge pages under the first megabytes of the heap. A job of a few milliseconds otherwise
/// spends a fifth of them on page faults. It changes the whole process, so only a tool may call it.
void start_heap_on_huge_pages();

} // namespace sprof::tool
