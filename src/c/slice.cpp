// The C API: the part of a profile that one module needs.
#include "c/handles.h"

#include "sprof/slice.h"

using namespace sprof;
using namespace sprof::c;

namespace {

Result<SliceOptions> slice_options(uint32_t flags) {
  if ((flags & ~uint32_t{SPROF_SLICE_NO_RENAME_CANDIDATES}) != 0)
    return invalid_argument("unknown slice flags");
  return SliceOptions{.rename_candidates = (flags & SPROF_SLICE_NO_RENAME_CANDIDATES) == 0};
}

} // namespace

sprof_error *sprof_slice(const sprof_reader *reader, const sprof_program *module, uint32_t flags,
                         sprof_profile **slice) {
  return guarded([&]() -> Result<void> {
    SPROF_REQUIRE(reader, module, slice);
    SPROF_TRY(SliceOptions options, slice_options(flags));
    return give_profile(sprof::slice(reader->reader, module->program, options), *reader, slice);
  });
}

sprof_error *sprof_repaired_slice(const sprof_reader *reader, const sprof_program *module,
                                  const sprof_match *match, uint32_t flags, sprof_profile **slice) {
  return guarded([&]() -> Result<void> {
    SPROF_REQUIRE(reader, module, match, slice);
    SPROF_TRY(SliceOptions options, slice_options(flags));
    // Any other match does not list the records of the renamed functions, which would be lost.
    if (!match->is_of_module)
      return invalid_argument("a slice needs a match with the scope SPROF_MATCH_MODULE");
    return give_profile(repaired_slice(reader->reader, module->program, match->found, options),
                        *reader, slice);
  });
}
