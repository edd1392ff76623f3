// All numbers are LEB128, and "n x" is a count followed by that many items.
//
//   record    = head, key, node
//   node      = total, body, n x {location, name, node}, [n x {location, n x {name, count}}]
//   body      = n x {location, count, n x {name, count}}
//
// A composite record has no leading head, and in place of "total, body" its nodes have
// n x {type, size, bytes}. The block of type 0 holds the head (at the top level), total and body.
//
// The shape of a tree cannot be predicted, so the usual node is decoded with no branch on it.
#include "reader/record_decoder.h"

#include "reader/fields.h"
#include "reader/plain_lines.h"
#include "reader/read_options.h"
#include "support/wide.h"

namespace sprof {
namespace {

using detail::Draft;

/// The type of the block of a composite node that holds its samples.
constexpr uint64_t kSamplesBlock = 0;

[[gnu::always_inline]] inline void read_targets(NumberCursor &in, uint32_t count, Location location,
                                                uint32_t name_count, Buffer<Target> &out) {
  Target *target = out.claim(count);
  for (; count != 0 && !in.failed(); count--) {
    NameId name{in.index(name_count, kNameIndex)};
    *target++ = {location, name, in.uleb("a target's count")};
  }
  out.set_end(target);
}

[[gnu::always_inline]] inline Line read_line(NumberCursor &in, const Grammar &grammar,
                                             Draft &draft) {
  Location location = read_location(in, kAnyLine, grammar.discriminator_mask);
  Line line = {location, in.uleb("a line's count")};
  size_t first = draft.targets.size();
  read_targets(in, in.count(kMinTargetBytes, "the number of call targets"), location,
               grammar.name_count, draft.targets);
  if (draft.targets.size() - first > 1)
    draft.sort_targets(draft.targets, first);
  return line;
}

// Appends to the draft's last node. Plain lines are copied in bulk, and each line between them is
// parsed on its own.
template <class Plain>
[[gnu::always_inline]] inline void read_body(NumberCursor &in, const Grammar &grammar,
                                             const Plain &plain, Draft &draft) {
  uint32_t count = in.count(kMinLineBytes, "the number of body lines");
  Line *lines = draft.lines.claim(count + kSpareLines);
  uint32_t done = plain.copy(in.peek(), count, lines);
  in.skip(done * kNumbersPerLine);
  auto note_order = [&](uint32_t at) {
    draft.sorted &= at == 0 || lines[at - 1].location < lines[at].location;
  };
  while (done != count && !in.failed()) [[unlikely]] {
    lines[done] = read_line(in, grammar, draft);
    note_order(done++);
    uint32_t copied = plain.copy(in.peek(), count - done, lines + done);
    if (copied != 0)
      note_order(done);
    in.skip(copied * kNumbersPerLine);
    done += copied;
  }
  draft.lines.grow_by(done);
}

// The rare parts take the cursor by value, so that the caller's can stay in registers.
[[gnu::noinline]] NumberCursor read_vtables(NumberCursor in, const Grammar &grammar, Draft &draft,
                                            uint32_t node) {
  for (uint32_t sites = in.count(kMinVtableSiteBytes, "the number of vtable sites");
       sites != 0 && !in.failed(); sites--) {
    Location location = read_location(in, kAnyLine, grammar.discriminator_mask);
    draft.continue_node(node);
    draft.last_extra();
    draft.sorted = false;
    read_targets(in, in.count(kMinTargetBytes, "the number of vtables"), location,
                 grammar.name_count, draft.vtables);
  }
  return in;
}

[[gnu::noinline]] Cursor read_blocks(Cursor in, const Grammar &grammar, Draft &draft, uint32_t node,
                                     Fault &fault, Decoded &decoded) {
  std::vector<uint64_t> types;
  const char *start = in.position();
  for (uint32_t count = in.count(kMinBlockBytes, "the number of blocks"); count != 0 && !fault;
       count--) {
    types.push_back(in.uleb("a block type"));
    NumberWindow window(in.take(in.uleb("a block size"), "a block"), fault, grammar.vectors);
    if (types.back() != kSamplesBlock) {
      decoded.skipped_blocks = true;
      continue;
    }
    NumberCursor block(window);
    if (node == 0)
      draft.head = draft.sum(draft.head, block.uleb("a head count"));
    draft.nodes[node].total = draft.sum(draft.nodes[node].total, block.uleb("a total"));
    read_body(block, grammar, PlainLines(grammar.discriminator_mask), draft);
    block.bytes().expect_end("the end of the block");
  }
  std::ranges::sort(types);
  if (std::ranges::adjacent_find(types) != types.end())
    in.fail(start, "blocks of distinct types");
  return in;
}

template <class Plain>
[[gnu::always_inline]] inline Decoded read_record(std::string_view bytes, const Grammar &grammar,
                                                  bool composite, bool vtables, Draft &draft,
                                                  Fault &fault) {
  const Plain plain(grammar.discriminator_mask);
  NumberWindow window(bytes, fault, grammar.vectors);
  NumberCursor in(window);
  Decoded decoded;
  if (!composite)
    draft.head = draft.sum(draft.head, in.uleb("a head count"));
  decoded.key = in.index(kAnyU32, "a function's key");
  draft.continue_node(0);
  if (!composite)
    draft.nodes[0].total = draft.sum(draft.nodes[0].total, in.uleb("a total"));

  // A stack of the nodes that still await inlinees, or their vtables. `bottom` is a dummy entry.
  using Open = Draft::OpenNode;
  const uint32_t max_depth = grammar.limits.max_inline_depth;
  draft.open_nodes.resize(std::min<size_t>(max_depth, bytes.size()) + 2);
  Open *const bottom = draft.open_nodes.data();
  Open *top = bottom;

  uint32_t misplaced = 0;
  for (uint32_t node = 0, depth = 0;;) {
    if (composite) [[unlikely]]
      in.resume(read_blocks(in.bytes(), grammar, draft, node, fault, decoded));
    else
      read_body(in, grammar, plain, draft);

    uint32_t inlinees = in.count(kMinInlineeBytes, "the number of inlinees");
    // Push the node, and keep it on the stack only if more of it follows.
    top[1] = {node, inlinees, depth + 1, 0, 0};
    top += inlinees != 0 || vtables;
    if (vtables) [[unlikely]]
      for (; top != bottom && top->awaited == 0; top--)
        in = read_vtables(in, grammar, draft, top->node);
    if (top == bottom || fault)
      break;

    // The next node is an inlinee of the top one, which is popped if this is its last.
    Open &parent = *top;
    depth = parent.inlinee_depth;
    top -= --parent.awaited == 0 && !vtables;
    if (depth > max_depth) [[unlikely]] {
      Cursor here = in.bytes();
      here.fail(here.position(), kWithinInlineDepth, ErrorCode::LimitExceeded);
      break;
    }
    Location site = read_location(in, kAnyU32, grammar.discriminator_mask);
    uint32_t name = in.index(grammar.name_count, kNameIndex);
    // Inlinees must rise by site and then by name. One 128-bit comparison tests both.
    misplaced +=
        (Wide{site.key()} << 64 | name) < (Wide{parent.least_site} << 64 | parent.least_name);
    parent.least_site = site.key();
    parent.least_name = name + 1;
    node = draft.push_node(parent.node, site, NameId{name}, composite ? 0 : in.uleb("a total"));
  }
  draft.sorted &= misplaced == 0;
  decoded.size = bytes.size() - in.bytes().remaining();
  return decoded;
}

#ifdef SPROF_AVX2
// The same decoder, compiled for AVX2 and without the parts that few files have.
SPROF_AVX2
[[gnu::flatten]] Decoded read_usual_record(std::string_view bytes, const Grammar &grammar,
                                           Draft &draft, Fault &fault) {
  return read_record<WidePlainLines>(bytes, grammar, /*composite=*/false, /*vtables=*/false, draft,
                                     fault);
}
#endif

} // namespace

Decoded decode_record(std::string_view bytes, const Grammar &grammar, bool composite, Draft &draft,
                      Fault &fault) {
#ifdef SPROF_AVX2
  if (grammar.vectors >= Vectors::Avx2 && !composite && !grammar.vtables)
    return read_usual_record(bytes, grammar, draft, fault);
#endif
  return read_record<PlainLines>(bytes, grammar, composite, grammar.vtables, draft, fault);
}

} // namespace sprof
