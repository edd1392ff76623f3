// The bytes of one description. They are compressed together with others, so each field takes whole
// bytes and equal code gives equal runs of them. docs/formats.md has an example.
//
//   description = u8 layout << 4 | code << 1 | optimised, u16 digest, blocks up to the end
//   block       = uleb sites << 3 | falls through << 2 | jumps, u8 operations, jumps, sites
//   jump        = uleb position among the recent targets, or 8 + zigzag distance
//   site        = uleb zigzag line distance << 3 | discriminator << 1 | has call, [u8 callee]
//
// `jumps` and `discriminator` have two bits. If those are 3, a uleb with the rest follows at once.
#include "program/description.h"

#include "profile/line_checksum.h"
#include "profile/locations.h"
#include "support/io/cursor.h"

#include <llvm/ADT/SmallVector.h>

#include <algorithm>
#include <climits>

namespace sprof {
namespace {

constexpr unsigned kLayout = 1;
constexpr unsigned kLayoutShift = 4;
constexpr size_t kHeaderBytes = 3;

/// The low bits of a block's or a site's first number: a flag and a field of two bits.
constexpr unsigned kLowBits = 3;
constexpr uint64_t kSmallFieldMax = 3;
constexpr uint64_t kFallsThrough = 4;
constexpr uint64_t kHasCall = 1;

uint64_t zigzag(int64_t distance) {
  return distance < 0 ? 2 * static_cast<uint64_t>(-distance) - 1
                      : 2 * static_cast<uint64_t>(distance);
}

/// `from` moved by a zigzag distance. It wraps around, so a bad distance gives a huge result.
uint64_t moved_by(uint64_t from, uint64_t distance) {
  return distance % 2 == 0 ? from + distance / 2 : from - distance / 2 - 1;
}

/// The latest targets of jumps, latest first. Many blocks leave for one exit or one dispatcher.
class RecentTargets {
public:
  static constexpr size_t kCapacity = 8;

  std::span<const uint32_t> all() const { return {blocks_.data(), blocks_.size()}; }
  void use(uint32_t block) {
    blocks_.erase(std::ranges::remove(blocks_, block).begin(), blocks_.end());
    blocks_.insert(blocks_.begin(), block);
    blocks_.truncate(std::min(blocks_.size(), kCapacity));
  }

private:
  llvm::SmallVector<uint32_t, kCapacity + 1> blocks_;
};

class Encoder {
public:
  explicit Encoder(const Description &description) : description_(description) {}

  std::string run() && {
    put_byte(kLayout << kLayoutShift | unsigned(description_.code) << 1 |
             unsigned(description_.optimised));
    put_byte(description_.digest);
    put_byte(description_.digest >> CHAR_BIT);
    for (uint32_t block = 0; block < description_.size(); block++)
      put_block(block);
    return std::string(out_.view());
  }

private:
  void put_byte(unsigned byte) { out_.push_back(static_cast<char>(byte)); }
  void put_rest(uint64_t field) {
    if (field >= kSmallFieldMax)
      out_.put_uleb(field - kSmallFieldMax);
  }

  void put_block(uint32_t block) {
    std::span<const uint32_t> successors = description_.successors_of(block);
    bool falls_through = std::ranges::binary_search(successors, block + 1);
    uint64_t jumps = successors.size() - (falls_through ? 1 : 0);
    out_.put_uleb(description_.sites_of(block).size() << kLowBits |
                  (falls_through ? kFallsThrough : 0) | std::min(jumps, kSmallFieldMax));
    put_rest(jumps);
    put_byte(description_.blocks[block].operations);
    for (uint32_t from = block; uint32_t target : successors)
      if (target != block + 1)
        put_jump(std::exchange(from, target), target);
    for (const Description::Site &site : description_.sites_of(block))
      put_site(site);
  }

  void put_jump(uint32_t from, uint32_t target) {
    std::span<const uint32_t> recent = recent_.all();
    auto known = std::ranges::find(recent, target);
    out_.put_uleb(known != recent.end()
                      ? static_cast<uint64_t>(known - recent.begin())
                      : RecentTargets::kCapacity + zigzag(int64_t{target} - from));
    recent_.use(target);
  }

  void put_site(const Description::Site &site) {
    auto [line, discriminator] = site.location;
    out_.put_uleb(zigzag(int64_t{line} - std::exchange(line_, line)) << kLowBits |
                  std::min<uint64_t>(discriminator, kSmallFieldMax) << 1 |
                  (site.callee != kNoCall ? kHasCall : 0));
    put_rest(discriminator);
    if (site.callee != kNoCall)
      put_byte(site.callee);
  }

  const Description &description_;
  Bytes out_;
  RecentTargets recent_;
  uint32_t line_ = 0;
};

class Decoder {
public:
  Decoder(std::string_view blocks, Fault &fault, Description &description)
      : in_(blocks, fault), description_(description) {}

  void run() {
    do
      read_block();
    while (!in_.at_end());
    auto exists = [&](uint32_t block) { return block < description_.size(); };
    if (!std::ranges::all_of(description_.successors, exists))
      in_.fail(in_.position(), "edges to blocks that exist");
  }

private:
  uint8_t byte(const char *expected) {
    std::string_view taken = in_.take(1, expected);
    return taken.empty() ? 0 : static_cast<uint8_t>(taken[0]);
  }
  uint64_t with_rest(uint64_t field, const char *expected) {
    return field < kSmallFieldMax ? field : field + in_.index(UINT32_MAX, expected);
  }
  uint32_t at_most(uint64_t value, uint32_t highest, const char *expected) {
    if (value > highest)
      in_.fail(in_.position(), expected);
    return static_cast<uint32_t>(value);
  }

  // Each jump and site takes a byte, so the loops end with the input.
  void read_block() {
    uint32_t block = description_.size();
    uint64_t header = in_.uleb("a block");
    uint64_t jumps = with_rest(header & kSmallFieldMax, "a number of jumps");
    uint8_t operations = byte("a block's operations");
    std::vector<uint32_t> &successors = description_.successors;
    auto first_successor = std::ssize(successors);
    for (uint32_t from = block; jumps != 0 && !in_.failed(); jumps--)
      successors.push_back(from = read_jump(from));
    if ((header & kFallsThrough) != 0)
      successors.push_back(block + 1);
    std::sort(successors.begin() + first_successor, successors.end());
    if (std::adjacent_find(successors.begin() + first_successor, successors.end()) !=
        successors.end())
      in_.fail(in_.position(), "distinct successors");
    for (uint64_t sites = header >> kLowBits; sites != 0 && !in_.failed(); sites--)
      description_.sites.push_back(read_site());
    description_.blocks.push_back({operations, static_cast<uint32_t>(description_.sites.size()),
                                   static_cast<uint32_t>(successors.size())});
  }

  uint32_t read_jump(uint32_t from) {
    constexpr const char *kExpected = "the target of a jump";
    uint64_t code = in_.uleb(kExpected);
    uint64_t target = kNoBlock;
    if (code >= RecentTargets::kCapacity)
      target = moved_by(from, code - RecentTargets::kCapacity);
    else if (code < recent_.all().size())
      target = recent_.all()[code];
    recent_.use(at_most(target, kNoBlock - 1, kExpected));
    return recent_.all().front();
  }

  Description::Site read_site() {
    uint64_t header = in_.uleb("a site");
    line_ = at_most(moved_by(line_, header >> kLowBits), UINT32_MAX, "a line offset of 32 bits");
    uint32_t discriminator = at_most(with_rest(header >> 1 & kSmallFieldMax, "a discriminator"),
                                     kBaseDiscriminatorMask, "a base discriminator");
    return {{line_, discriminator}, (header & kHasCall) != 0 ? byte("a callee") : kNoCall};
  }

  Cursor in_;
  Description &description_;
  RecentTargets recent_;
  uint32_t line_ = 0;
};

} // namespace

std::string encode_description(const Description &description) {
  return Encoder(description).run();
}

Result<Description> decode_description(std::string_view bytes) {
  unsigned first = bytes.empty() ? 0 : static_cast<uint8_t>(bytes[0]);
  if (unsigned layout = first >> kLayoutShift; layout > kLayout)
    return Error{ErrorCode::Unsupported,
                 "has layout " + std::to_string(layout) + ", which needs a later sprof"};
  if (first >> kLayoutShift != kLayout || bytes.size() < kHeaderBytes)
    return Error{ErrorCode::Malformed, "is damaged: expected a header"};
  Description description{.code = static_cast<CodeKind>(first >> 1 & kCodeKindMask),
                          .optimised = (first & 1) != 0,
                          .digest = load<uint16_t>(&bytes[1])};
  Fault fault;
  Decoder(bytes.substr(kHeaderBytes), fault, description).run();
  if (fault)
    return Error{ErrorCode::Malformed, std::string("is damaged: expected ") + fault.expected};
  return description;
}

} // namespace sprof
