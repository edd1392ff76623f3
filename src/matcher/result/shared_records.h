// Takes apart a record that sums the samples of several functions of one name.
//
//     old step:  1: ...  2: mix()  4: ...  5: fold()       new a.c step:  1: ...  2: mix()
//                                                          new b.c step:  4: ...  5: fold()
//
// Two static functions share a record until their names are made unique. Aligning either with the
// sum would move the other's counts into it. If together they explain the record as it is, nothing
// was edited, and each keeps just its own locations.
#pragma once

#include "matcher/result/decisions.h"

#include <span>

namespace sprof::matcher {

/// Replaces the placements of such functions. `successors` is Decisions::successors.
void divide_shared_records(const SearchState &state, std::span<SuccessorDecision> successors);

} // namespace sprof::matcher
