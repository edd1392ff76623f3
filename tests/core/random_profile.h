#pragma once

#include "support/testing.h"

namespace sprof::test {

/// A seeded profile that uses everything that `traits` allow. Samples are added in no order, and
/// many twice, so building one also exercises sorting and summing.
Profile random_profile(uint64_t seed, const Traits &traits, unsigned functions = 40);

/// The traits that the bits of `mix`, below kTraitMixes, pick. Empty if no file can have them.
std::optional<Traits> trait_mix(unsigned mix);
inline constexpr unsigned kTraitMixes = 3 << 8;

/// Every field of a function, with names as GUIDs, in an order that does not depend on ids.
std::string describe(Function function, const Names &names);
/// describe() of every function, sorted.
std::vector<std::string> describe(const Source &source);

} // namespace sprof::test
