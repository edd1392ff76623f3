#include "writer/table_encoder.h"

#include "names/name_list.h"
#include "writer/fields.h"

namespace sprof {

void encode_context(std::span<const Frame> frames, Bytes &out) {
  constexpr size_t kNumbersPerFrame = 3;
  char *at =
      store_small(out.claim((frames.size() * kNumbersPerFrame + 1) * kMaxUlebBytes), frames.size());
  for (const Frame &frame : frames)
    at = store_location(store_uleb(at, index_of(frame.name)), frame.location);
  out.set_end(at);
}

void encode_summary(const Summary &summary, Bytes &out) {
  for (uint64_t field :
       {summary.total_count, summary.max_count, summary.max_function_count, summary.num_counts,
        summary.num_functions, uint64_t{summary.entries.size()}})
    out.put_uleb(field);
  for (const SummaryEntry &entry : summary.entries)
    for (uint64_t field : {uint64_t{entry.cutoff}, entry.min_count, entry.num_counts})
      out.put_uleb(field);
}

void encode_strings(std::span<const Name> names, Bytes &out) {
  constexpr size_t kPrefetchDistance = 16;
  for (size_t i = 0; i < names.size(); i++) {
    prefetch_text(names[std::min(i + kPrefetchDistance, names.size() - 1)]);
    out.put_cstring(names[i].text());
  }
}

std::vector<uint64_t> string_offsets(std::span<const Name> names, uint64_t start) {
  std::vector<uint64_t> offsets(names.size() + 1, start);
  for (size_t i = 0; i < names.size(); i++)
    offsets[i + 1] = offsets[i] + names[i].text().size() + 1;
  return offsets;
}

} // namespace sprof
