// Makes the profiles that lie between a good and a bad one.
#pragma once

#include "bisect/search.h"
#include "sprof/bisect.h"

#include <optional>
#include <span>
#include <vector>

namespace sprof {

/// A function whose records differ between the two.
struct Suspect {
  Name name; ///< Borrowed from one of the profiles.
  /// As in Culprit.
  std::optional<uint64_t> good_samples;
  std::optional<uint64_t> bad_samples;
};

/// It borrows both profiles.
class Mixer {
public:
  static Result<Mixer> create(const Source &good, const Source &bad, unsigned threads);

  /// Hottest first. A SuspectSet holds positions in this.
  std::span<const Suspect> suspects() const { return suspects_; }
  /// The bad profile, with the suspects that are not in `from_bad` taken from the good one.
  Result<Profile> mix(const SuspectSet &from_bad) const;

private:
  struct Side {
    const Source *source;
    /// By function index: a position in suspects(), unless the function is the same in both.
    std::vector<std::optional<uint32_t>> suspect_of_record = {};
  };

  Mixer(const Source &good, const Source &bad) : good_{&good}, bad_{&bad} {}

  Side good_;
  Side bad_;
  std::vector<Suspect> suspects_;
  Summary summary_;
  /// Of the bad profile. Every mixture has them, whether or not its records mention them.
  std::vector<NameId> kept_names_;
};

} // namespace sprof
