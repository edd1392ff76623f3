// A body as the aligner sees it: one element for each line offset or probe, in order.
//
//     2: 100                 element at offset 2, with discriminators 0 and 1
//     2.1: 90 next:90   ->     and the callee `next`
//     5: 10                  element at offset 5
//
// An unseen prologue has no element. Wrapped offsets make a sequence of their own, because they say
// nothing about the order of the others.
#pragma once

#include "matcher/locations/comparison.h"

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace sprof::matcher {

/// A callee, in terms that both sides share. An old callee that was split appears once for each
/// successor.
struct Callee {
  /// The new function. Empty for an old callee that is not paired, and for an indirect call.
  std::optional<NewId> new_id;
  Word base_name = kNoWord;
  /// It has no counterpart on the other side yet.
  bool unpaired = false;
  bool indirect = false;
};

/// Counts are compared as levels: logarithms, which counts.h defines. This is above all of them.
inline constexpr float kUnboundedLevel = 1e9;

struct Element {
  uint32_t offset = 0;
  /// A bit for each discriminator, modulo 32.
  uint32_t discriminators = 0;
  /// Its part of Body::lines and of Sequence::callees.
  uint32_t first_line = 0;
  uint32_t end_line = 0;
  uint32_t first_callee = 0;
  uint32_t end_callee = 0;
  /// Of an old element: its count, the level of that, and a factor for how much its place matters.
  float count = 0;
  float level = 0;
  float importance = 1;
  /// Of a new element: the levels that its count should lie between.
  float lowest_level = -kUnboundedLevel;
  float highest_level = kUnboundedLevel;

  /// The element of the other side that descriptions have shown to be the same code.
  std::optional<uint32_t> pin = {};
  /// Of a new probe.
  uint32_t block = kNoBlock;
  /// Of a new element: only the prologue is there, which is not an instruction yet.
  bool is_only_prologue = false;

  std::span<const Line> lines_in(std::span<const Line> body) const {
    return body.subspan(first_line, end_line - first_line);
  }
};

struct Sequence {
  std::vector<Element> elements;
  std::vector<Callee> callees;

  uint32_t size() const { return static_cast<uint32_t>(elements.size()); }
  const Element &operator[](size_t index) const { return elements[index]; }
  std::span<const Callee> callees_of(const Element &element) const {
    return std::span(callees).subspan(element.first_callee,
                                      element.end_callee - element.first_callee);
  }
  /// The index of the element at this offset.
  std::optional<uint32_t> find(uint32_t offset) const;
};

/// Indexes of two elements that are taken to be the same code.
struct ElementPair {
  uint32_t old_index = 0;
  uint32_t new_index = 0;
};

/// Which of a body's lines a sequence has.
enum class Offsets : uint8_t { Ordinary, Wrapped };

Sequence make_old_sequence(const BodyComparison &comparison, Offsets offsets = Offsets::Ordinary);
Sequence make_new_sequence(const BodyComparison &comparison, Offsets offsets = Offsets::Ordinary);

} // namespace sprof::matcher
