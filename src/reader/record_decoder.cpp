// All numbers are LEB128, and "n x" is a count followed by that many items.
//
//   record    = head, key, node
//   node      = total, body, n x {location, name, node}, [n x {location, n x {name, count}}]
//   body      = n x {location, count, n x {name, count}}
//   location  = line, discriminator
//   metadata  = key, meta
//   meta      = [checksum], [attributes], [n x {location, name, meta}]
//   context   = n x {name, location}
//
// A composite record has no leading head, and in place of "total, body" its nodes have
// n x {type, size, bytes}. The block of type 0 holds the head (at the top level), total and body.
#include "reader/record_decoder.h"

#include "format/layout.h"
#include "reader/store.h"

namespace sprof {
namespace {

using detail::Draft;

constexpr uint64_t kAnyU32 = uint64_t{1} << 32;
constexpr uint64_t kAnyLine = format::kMaxLine + 1;
constexpr const char *kNameIndex = "the number of a name in the name table";

[[gnu::always_inline]] inline Location read_location(Cursor &in, uint64_t line_limit,
                                                     uint32_t mask) {
  uint32_t line = in.small_index(line_limit, line_limit == kAnyLine ? "a line offset up to 65535"
                                                                    : "a 32-bit line offset");
  return {line, in.small_index(kAnyU32, "a 32-bit discriminator") & mask};
}

[[gnu::always_inline]] inline void read_targets(Cursor &in, uint32_t count, Location location,
                                                uint32_t name_count, Buffer<Target> &out) {
  Target *target = out.claim(count);
  for (; count != 0; count--) {
    NameId name{in.index(name_count, kNameIndex)};
    *target++ = {location, name, in.uleb("a target's count")};
  }
  out.set_end(target);
}

// Appends to the draft's last node, and returns whether the lines were in order.
[[gnu::always_inline]] inline bool read_body(Cursor &in, uint32_t name_count, uint32_t mask,
                                             Draft &draft) {
  uint32_t count = in.count(4, "the number of body lines");
  Line *line = draft.lines.claim(count);
  bool sorted = true;
  for (uint64_t least = 0; count != 0; count--) {
    Location location = read_location(in, kAnyLine, mask);
    sorted &= location.key() >= least;
    least = location.key() + 1;
    *line++ = {location, in.uleb("a line's count")};
    if (uint32_t targets = in.count(2, "the number of call targets"); targets != 0) [[unlikely]] {
      read_targets(in, targets, location, name_count, draft.targets);
      if (targets > 1)
        draft.sort_targets(draft.targets, draft.targets.size() - targets);
    }
  }
  draft.lines.set_end(line);
  return sorted;
}

// The rare parts take the cursor by value, so that the caller's can stay in registers.
[[gnu::noinline]] Cursor read_vtables(Cursor in, const Grammar &grammar, Draft &draft,
                                      uint32_t node) {
  for (uint32_t sites = in.count(3, "the number of vtable sites"); sites != 0; sites--) {
    Location location = read_location(in, kAnyLine, grammar.discriminator_mask);
    draft.continue_node(node);
    draft.last_extra();
    draft.sorted = false;
    read_targets(in, in.count(2, "the number of vtables"), location, grammar.name_count,
                 draft.vtables);
  }
  return in;
}

[[gnu::noinline]] Cursor read_blocks(Cursor in, const Grammar &grammar, Draft &draft, uint32_t node,
                                     Fault &fault, Decoded &decoded) {
  std::vector<uint64_t> types;
  const char *start = in.position();
  for (uint32_t count = in.count(2, "the number of blocks"); count != 0; count--) {
    types.push_back(in.uleb("a block type"));
    Cursor block(in.take(in.uleb("a block size"), "a block"), fault);
    if (types.back() != 0) {
      decoded.skipped_blocks = true;
      continue;
    }
    if (node == 0)
      draft.head = draft.sum(draft.head, block.uleb("a head count"));
    draft.nodes[node].total = draft.sum(draft.nodes[node].total, block.uleb("a total"));
    draft.sorted &= read_body(block, grammar.name_count, grammar.discriminator_mask, draft);
    block.expect_end("the end of the block");
  }
  std::ranges::sort(types);
  if (std::ranges::adjacent_find(types) != types.end())
    in.fail(start, "blocks of distinct types");
  return in;
}

// Pairs the entries of a metadata tree with nodes. They nearly always come in the same order; one
// that does not is added as a repeat of its node, for Draft::finish() to sum.
class MetadataApplier {
public:
  MetadataApplier(const Grammar &grammar, Draft &draft)
      : grammar_(grammar), draft_(draft), record_nodes_(draft.nodes.size()) {}

  Cursor apply(Cursor in, uint32_t node, uint32_t depth) {
    detail::NodeExtra &extra = draft_.extra(node);
    if (grammar_.checksums)
      extra.checksum = in.uleb("a checksum");
    if (grammar_.attributes)
      extra.attributes = in.small_index(kAnyU32, "32 bits of attributes");
    uint32_t count = grammar_.context_keys ? 0 : in.count(4, "the number of inlinees");
    if (count != 0 && depth == grammar_.limits.max_inline_depth)
      in.fail(in.position(), kWithinInlineDepth, ErrorCode::LimitExceeded);
    for (; count != 0 && !in.failed(); count--) {
      Location site = read_location(in, kAnyU32, grammar_.discriminator_mask);
      NameId name{in.index(grammar_.name_count, kNameIndex)};
      in = apply(in, find(node, site, name), depth + 1);
    }
    return in;
  }

private:
  uint32_t find(uint32_t parent, Location site, NameId name) {
    if (next_ < record_nodes_ && draft_.parents[next_] == parent &&
        draft_.nodes[next_].site == site && draft_.nodes[next_].name == name)
      return next_++;
    draft_.sorted = false;
    return draft_.push_node(parent, site, name, 0);
  }

  const Grammar &grammar_;
  Draft &draft_;
  size_t record_nodes_;
  uint32_t next_ = 1;
};

size_t consumed(std::string_view bytes, const Cursor &in) { return bytes.size() - in.remaining(); }

} // namespace

// The tree is walked without recursion: while a node is open, its subtree_end counts the inlinees
// still to come.
Decoded decode_record(std::string_view bytes, const Grammar &grammar, bool composite, Draft &draft,
                      Fault &fault) {
  const uint32_t name_count = grammar.name_count;
  const uint32_t mask = grammar.discriminator_mask;
  Cursor in(bytes, fault);
  Decoded decoded;
  if (!composite)
    draft.head = draft.sum(draft.head, in.uleb("a head count"));
  decoded.key = in.index(kAnyU32, "a function's key");
  draft.continue_node(0);
  if (!composite)
    draft.nodes[0].total = draft.sum(draft.nodes[0].total, in.uleb("a total"));

  bool sorted = true;
  for (uint32_t node = 0, depth = 0;;) {
    if (composite) [[unlikely]]
      in = read_blocks(in, grammar, draft, node, fault, decoded);
    else
      sorted &= read_body(in, name_count, mask, draft);

    uint32_t pending = in.count(5, "the number of inlinees");
    uint32_t previous = 0;
    while (pending == 0) {
      if (grammar.vtables) [[unlikely]]
        in = read_vtables(in, grammar, draft, node);
      draft.nodes[node].subtree_end = static_cast<uint32_t>(draft.nodes.size());
      if (node == 0) {
        draft.sorted &= sorted;
        decoded.size = consumed(bytes, in);
        return decoded;
      }
      previous = std::exchange(node, draft.parents[node]);
      pending = draft.nodes[node].subtree_end;
      depth--;
    }
    draft.nodes[node].subtree_end = pending - 1;

    if (++depth > grammar.limits.max_inline_depth) [[unlikely]]
      in.fail(in.position(), kWithinInlineDepth, ErrorCode::LimitExceeded);
    Location site = read_location(in, kAnyU32, mask);
    NameId name{in.index(name_count, kNameIndex)};
    if (in.failed()) [[unlikely]]
      return decoded;
    const detail::NodeData &sibling = draft.nodes[previous];
    sorted &=
        previous == 0 || std::pair(sibling.site.key(), sibling.name) < std::pair(site.key(), name);
    node = draft.push_node(node, site, name, composite ? 0 : in.uleb("a total"));
  }
}

Decoded apply_metadata(std::string_view bytes, const Grammar &grammar, Draft &draft, Fault &fault) {
  Cursor in(bytes, fault);
  uint32_t key = in.index(kAnyU32, "a function's key");
  return {key, consumed(bytes, MetadataApplier(grammar, draft).apply(in, 0, 0))};
}

Decoded skip_metadata(std::string_view bytes, const Grammar &grammar, Fault &fault) {
  Cursor in(bytes, fault);
  uint32_t key = in.index(kAnyU32, "a function's key");
  for (uint64_t pending = 0;; pending--) {
    if (grammar.checksums)
      in.uleb("a checksum");
    if (grammar.attributes)
      in.small_uleb("attributes");
    pending += grammar.context_keys ? 0 : in.count(4, "the number of inlinees");
    if (pending == 0 || in.failed())
      return {key, consumed(bytes, in)};
    in.small_uleb("a line offset");
    in.small_uleb("a discriminator");
    in.uleb(kNameIndex);
  }
}

void decode_context(Cursor &in, const Grammar &grammar, std::vector<Frame> &frames) {
  const char *start = in.position();
  uint32_t count = in.count(3, "the number of frames");
  if (count == 0)
    in.fail(start, "a context with at least one frame");
  if (count > grammar.limits.max_context_frames)
    in.fail(start, kWithinContextFrames, ErrorCode::LimitExceeded);
  frames.resize(in.failed() ? 1 : count);
  for (Frame &frame : frames) {
    frame.name = NameId{in.index(grammar.name_count, kNameIndex)};
    frame.location = read_location(in, kAnyLine, ~uint32_t{0});
  }
  frames.back().location = {};
}

//   summary = total, largest count, largest head, counts, functions, n x {cutoff, least, counts}
Summary decode_summary(Cursor &in) {
  Summary summary;
  for (uint64_t *field : {&summary.total_count, &summary.max_count, &summary.max_function_count,
                          &summary.num_counts, &summary.num_functions})
    *field = in.uleb("a figure of the summary");
  summary.entries.resize(in.count(3, "the number of summary entries"));
  for (SummaryEntry &entry : summary.entries) {
    entry.cutoff = in.index(kAnyU32, "a 32-bit cutoff");
    entry.min_count = in.uleb("a summary entry's count");
    entry.num_counts = in.uleb("a summary entry's number of counts");
  }
  return summary;
}

} // namespace sprof
