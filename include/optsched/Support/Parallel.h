//===- Parallel.h - Using the cores that are free -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SUPPORT_PARALLEL_H
#define OPTSCHED_SUPPORT_PARALLEL_H

#include <cstddef>
#include <functional>

namespace optsched {

/// Calls \p Body for each index below \p Count on up to \p Threads threads.
/// All of them have ended on return, so the caller may fork.
void parallelFor(size_t Count, unsigned Threads,
                 const std::function<void(size_t)> &Body);

} // namespace optsched

#endif // OPTSCHED_SUPPORT_PARALLEL_H
