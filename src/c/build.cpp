// The C API: building a profile.
#include "c/handles.h"

#include <type_traits>

using namespace sprof;
using namespace sprof::c;

namespace {

NameId intern(sprof_profile *profile, sprof_name name) {
  return profile->profile.names().intern(from_c(name));
}

// The builder trusts its node ids, so they are checked here. `edit` may return a Result<void>.
template <class Edit> sprof_error *edit_node(sprof_profile *profile, uint32_t node, Edit &&edit) {
  return guarded([&]() -> Result<void> {
    SPROF_REQUIRE(profile);
    if (profile->nodes.empty())
      return invalid_argument("no function has been begun");
    if (node >= profile->nodes.size())
      return no_such_node(node);
    if constexpr (std::is_void_v<decltype(edit(profile->builder, NodeId::Root))>) {
      edit(profile->builder, profile->nodes[node].id);
      return {};
    } else {
      return edit(profile->builder, profile->nodes[node].id);
    }
  });
}

// A compiler searches the entries by their cutoff.
Result<Summary> copy_summary(const sprof_summary &given) {
  SPROF_TRY(auto entries, array_of("entries", given.entries, given.entry_count));
  Summary summary{given.total_count, given.max_count,     given.max_function_count,
                  given.num_counts,  given.num_functions, {}};
  for (const sprof_summary_entry &entry : entries) {
    uint32_t least = summary.entries.empty() ? 0 : summary.entries.back().cutoff;
    if (entry.cutoff < least || entry.cutoff > kCutoffScale)
      return invalid_argument("a summary's cutoffs must rise, and be at most " +
                              std::to_string(kCutoffScale));
    summary.entries.push_back({entry.cutoff, entry.min_count, entry.num_counts});
  }
  return summary;
}

} // namespace

sprof_error *sprof_profile_new(uint32_t traits, sprof_profile **profile) {
  return guarded([&]() -> Result<void> {
    SPROF_REQUIRE(profile);
    if (traits >> std::size(kTraitBits) != 0)
      return invalid_argument("unknown traits");
    Traits chosen;
    for (size_t bit = 0; bit < std::size(kTraitBits); bit++)
      chosen.*kTraitBits[bit] = (traits >> bit & 1) != 0;
    *profile = new sprof_profile{Profile(chosen)};
    return {};
  });
}

sprof_error *sprof_profile_of_reader(const sprof_reader *reader, sprof_profile **profile) {
  return guarded([&]() -> Result<void> {
    SPROF_REQUIRE(reader, profile);
    return give_profile(Profile::copy_of(reader->reader), *reader, profile);
  });
}

void sprof_profile_free(sprof_profile *profile) { delete profile; }

sprof_error *sprof_profile_begin_function(sprof_profile *profile, sprof_name name, uint64_t head,
                                          const sprof_name *callers, const sprof_location *sites,
                                          size_t caller_count) {
  return guarded([&]() -> Result<void> {
    SPROF_REQUIRE(profile, name);
    SPROF_CHECK(require_no_open_function(profile));
    if (caller_count != 0 && !profile->profile.traits().context_sensitive)
      return invalid_argument("only a context-sensitive profile has callers");
    SPROF_CHECK(array_of("callers", callers, caller_count));
    SPROF_CHECK(array_of("sites", sites, caller_count));
    std::vector<Frame> frames;
    for (size_t i = 0; i < caller_count; i++) {
      SPROF_REQUIRE(callers[i]);
      frames.push_back({intern(profile, callers[i]), from_c(sites[i])});
    }
    profile->builder.start(intern(profile, name), frames);
    profile->builder.add_head(head);
    profile->nodes.push_back({NodeId::Root, 0});
    return {};
  });
}

sprof_error *sprof_profile_add_total(sprof_profile *profile, uint32_t node, uint64_t count) {
  return edit_node(profile, node,
                   [&](FunctionBuilder &builder, NodeId id) { builder.add_total(id, count); });
}

sprof_error *sprof_profile_add_line(sprof_profile *profile, uint32_t node, sprof_location location,
                                    uint64_t count) {
  return edit_node(profile, node, [&](FunctionBuilder &builder, NodeId id) {
    builder.add_line(id, from_c(location), count);
  });
}

sprof_error *sprof_profile_add_target(sprof_profile *profile, uint32_t node,
                                      sprof_location location, sprof_name callee, uint64_t count) {
  return edit_node(profile, node, [&](FunctionBuilder &builder, NodeId id) -> Result<void> {
    SPROF_REQUIRE(callee);
    builder.add_target(id, from_c(location), intern(profile, callee), count);
    return {};
  });
}

sprof_error *sprof_profile_add_vtable(sprof_profile *profile, uint32_t node,
                                      sprof_location location, sprof_name vtable, uint64_t count) {
  return edit_node(profile, node, [&](FunctionBuilder &builder, NodeId id) -> Result<void> {
    SPROF_REQUIRE(vtable);
    profile->profile.traits().vtables = true;
    builder.add_vtable(id, from_c(location), intern(profile, vtable), count);
    return {};
  });
}

sprof_error *sprof_profile_add_inlinee(sprof_profile *profile, uint32_t parent, sprof_location site,
                                       sprof_name callee, uint32_t *node) {
  return edit_node(profile, parent, [&](FunctionBuilder &builder, NodeId id) -> Result<void> {
    SPROF_REQUIRE(callee, node);
    uint32_t parent_depth = profile->nodes[parent].depth;
    // Work on a profile recurses as deep as its inlinees.
    if (parent_depth >= profile->limits.max_inline_depth)
      return Error{ErrorCode::LimitExceeded,
                   "the inlinee would be nested deeper than max_inline_depth"};
    NodeId inlinee = builder.add_inlinee(id, from_c(site), intern(profile, callee));
    profile->nodes.push_back({inlinee, parent_depth + 1});
    *node = static_cast<uint32_t>(profile->nodes.size() - 1);
    return {};
  });
}

sprof_error *sprof_profile_set_metadata(sprof_profile *profile, uint32_t node, uint64_t checksum,
                                        uint32_t attributes) {
  return edit_node(profile, node, [&](FunctionBuilder &builder, NodeId id) {
    builder.set_checksum(id, checksum);
    builder.add_attributes(id, attributes);
  });
}

sprof_error *sprof_profile_end_function(sprof_profile *profile) {
  return edit_node(profile, 0, [&](FunctionBuilder &builder, NodeId) {
    profile->nodes.clear();
    profile->profile.add(builder.finish());
  });
}

sprof_error *sprof_profile_add_symbol(sprof_profile *profile, sprof_name name) {
  return guarded([&]() -> Result<void> {
    SPROF_REQUIRE(profile, name);
    profile->profile.add_symbol(from_c(name));
    return {};
  });
}

sprof_error *sprof_profile_set_summary(sprof_profile *profile, const sprof_summary *summary) {
  return guarded([&]() -> Result<void> {
    SPROF_REQUIRE(profile);
    std::optional<Summary> kept;
    if (summary != nullptr) {
      SPROF_TRY(kept, copy_summary(*summary));
    }
    profile->profile.set_stored_summary(std::move(kept));
    return {};
  });
}
