//===- Policy.h - Which code is better ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SELECT_POLICY_H
#define OPTSCHED_SELECT_POLICY_H

#include "optsched/Model/Metrics.h"

namespace optsched {

/// Whether \p Candidate beats \p Stock on one count and loses on none.
bool beats(const CodeMetrics &Candidate, const CodeMetrics &Stock,
           const Tolerance &Trade);

/// Ranks candidates. Smaller is better, and stock scores zero.
double score(const CodeMetrics &Candidate, const CodeMetrics &Stock,
             const Tolerance &Trade);

/// Ranks candidates by one block alone.
double blockScore(const CodeMetrics &Candidate, const CodeMetrics &Stock,
                  uint32_t Block, double SpillWeight);

} // namespace optsched

#endif // OPTSCHED_SELECT_POLICY_H
