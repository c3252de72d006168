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

/// The cores this process may run on.
unsigned usableCores();

/// This thread's core plus those that nothing is running on right now. Under a
/// parallel build that is one, so helpers do not compete with other compilers.
unsigned idleCores();

/// Calls \p Body for each index below \p Count on up to \p Threads threads.
/// All of them have ended on return, so the caller may fork.
void parallelFor(size_t Count, unsigned Threads,
                 const std::function<void(size_t)> &Body);

} // namespace optsched

#endif // OPTSCHED_SUPPORT_PARALLEL_H
