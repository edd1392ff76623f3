// Divides the record of a function that was split among its successors.
//
//     old main:  work() 75 times,  work() 25 times        `left` gets three quarters of work's
//     new main:  left(),           right()                record, and `right` one quarter.
//
// A line or a call that only `left` has goes to it whole.
#pragma once

#include "matcher/result/decisions.h"

namespace sprof::matcher {

/// Sets the successors' portions and shares, from their placements and redirects.
void assign_portions(Decisions &decisions);

} // namespace sprof::matcher
