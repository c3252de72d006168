//===- Cores.h - Counting and using the idle cores ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SUPPORT_CORES_H
#define OPTSCHED_SUPPORT_CORES_H

#include <cstddef>
#include <functional>
#include <optional>
#include <string>

namespace optsched {

/// The cores that this process may run on and has a quota for.
unsigned usableCores();

/// The usable cores less the threads that want one right now, this one
/// included. Under a parallel build that is zero or less, so helpers do not
/// compete with other compilers.
int spareCores();

/// This thread's core and the spare ones.
unsigned idleCores();

/// The tightest CPU quota of a control group and those above it, in whole
/// cores. \p Membership is the text of /proc/self/cgroup.
std::optional<unsigned> coreQuota(const std::string &Root,
                                  const std::string &Membership);

/// Calls \p Body for each index below \p Count on up to \p Threads threads.
/// All of them have ended on return, so the caller may fork. The first
/// exception is passed on.
void parallelFor(size_t Count, unsigned Threads,
                 const std::function<void(size_t)> &Body);

} // namespace optsched

#endif // OPTSCHED_SUPPORT_CORES_H
