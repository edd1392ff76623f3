// Described profiles for tests of storage, to which a description is any bytes.
#pragma once

#include "core/files.h"

#include <map>

namespace sprof::test {

/// The profile of `text` with `!CFGChecksum` in every node. A node whose checksum is N, other than
/// 0, is described as "body N". Without `probes` the result is a line profile.
Profile described(std::string_view text, bool probes);

/// A seeded recording with few names and places, so that bodies meet at every depth. Each node has
/// one of `builds` bodies, and some nodes have no description.
Profile random_described(uint64_t seed, const Traits &traits, uint32_t builds);

using SamplesByBody = std::map<std::string, uint64_t>;

/// The sum of the lines under each "name: description", in all versions and at any depth.
SamplesByBody samples_by_body(const Source &source);

/// Every field of every version, with the descriptions of its nodes, sorted.
std::vector<std::string> contents_of(const Source &source);

std::optional<Section> find_section(const Reader &reader, std::string_view type_name);

inline constexpr std::string_view kDescriptionsSection = "SprofDescriptionsSection";

} // namespace sprof::test
