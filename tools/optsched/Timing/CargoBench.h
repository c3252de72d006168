//===- CargoBench.h - The reports of Criterion and of libtest -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TOOLS_OPTSCHED_TIMING_CARGOBENCH_H
#define OPTSCHED_TOOLS_OPTSCHED_TIMING_CARGOBENCH_H

#include <string>
#include <vector>

namespace optsched {

/// The time of each benchmark in \p Output. If there are any, all that the
/// harness and cargo say of times is taken out of it.
std::vector<double> takeCargoBenchTimes(std::string &Output);

/// A number that may hold commas, and may have a unit of time after it. With
/// one, it is given in seconds.
double readMeasure(std::string Text);

} // namespace optsched

#endif // OPTSCHED_TOOLS_OPTSCHED_TIMING_CARGOBENCH_H
