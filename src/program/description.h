// What a profile remembers of one function's code: its blocks, their edges, and the locations and
// calls in each, with short hashes in place of any text. docs/formats.md gives the bytes.
//
//     if (x)       block 0   operations 0x5C   sites 1           successors 1, 2
//       log();     block 1   operations 0x07   sites 2 (a call)  successors 2
//     return x;    block 2   operations 0xE1   sites 3
//
// Hashes have only 8 bits, because a description must be small beside the counts. One hash alone
// identifies nothing; a block is recognised by its own hash together with those of its neighbours.
#pragma once

#include "sprof/program.h"
#include "sprof/result.h"

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sprof {

/// A hash of a callee's base name, so that it survives a change of namespace, parameters or crate.
using CalleeHash = uint8_t;
inline constexpr CalleeHash kNoCall = 0;
/// One name in 255 has this hash too.
inline constexpr CalleeHash kIndirectCall = 1;

/// Never kNoCall.
CalleeHash hash_callee(Name callee);
/// Calls that share a location have one hash: their distinct ones, combined in rising order.
CalleeHash combine_callees(CalleeHash so_far, CalleeHash next);

struct Description {
  /// A location that the compiler looks up for a block.
  struct Site {
    Location location;
    CalleeHash callee = kNoCall;

    friend auto operator<=>(const Site &, const Site &) = default;
  };

  struct Block {
    uint8_t operations = 0;
    /// Where its sites and successors end. They start where those of the block before end.
    uint32_t end_site = 0;
    uint32_t end_successor = 0;

    friend bool operator==(const Block &, const Block &) = default;
  };

  CodeKind code = CodeKind::Unknown;
  /// The optimiser has been at the code. All its sites are then in one block, without operations.
  bool optimised = false;
  /// Of the operations in full, which catches the edits that their short hashes miss.
  uint16_t digest = 0;
  /// In layout order. There is at least the entry.
  std::vector<Block> blocks = {};
  /// Both sorted within each block.
  std::vector<Site> sites = {};
  std::vector<uint32_t> successors = {};

  uint32_t size() const { return static_cast<uint32_t>(blocks.size()); }
  std::span<const Site> sites_of(uint32_t block) const {
    return part_of(sites, block, &Block::end_site);
  }
  std::span<const uint32_t> successors_of(uint32_t block) const {
    return part_of(successors, block, &Block::end_successor);
  }

  friend bool operator==(const Description &, const Description &) = default;

private:
  template <class Item>
  std::span<const Item> part_of(const std::vector<Item> &items, uint32_t block,
                                uint32_t Block::*end) const {
    return {items.data() + (block == 0 ? 0 : blocks[block - 1].*end),
            items.data() + blocks[block].*end};
  }
};

/// Whether the compiler takes the count of a place's block from it. It passes over a line that only
/// jumps.
inline bool is_looked_up(const Place &place, const ProgramFunction &function, bool probes) {
  return probes || function.code == CodeKind::Unknown || place.operations != 0;
}

/// `callees` has hash_callee() of each name that the function calls, by name id.
Description describe_function(const ProgramFunction &function, bool probes,
                              std::span<const CalleeHash> callees);

/// False if either is null.
inline bool are_same_code(const Description *a, const Description *b) { return a && b && *a == *b; }

/// Whether it has hashes of what the code does, and not only its locations and calls.
inline bool has_operations(const Description &code) {
  return !code.optimised || code.code == CodeKind::MachineCode;
}

/// Whether both exist, and have blocks whose operations compare.
inline bool have_comparable_blocks(const Description *a, const Description *b) {
  return a && b && a->code == b->code && !a->optimised && !b->optimised;
}

/// Whether two with comparable blocks have the same operations and edges. That holds for a function
/// that was only laid out on other lines, or whose callees were renamed.
bool have_same_operations(const Description &a, const Description &b);

/// Whether both exist and are equal, except that some callee of one is not among the other's.
bool differ_only_in_callees(const Description *a, const Description *b);

std::string encode_description(const Description &description);
/// A description of a later layout is Unsupported, and a damaged one Malformed.
Result<Description> decode_description(std::string_view bytes);

} // namespace sprof
