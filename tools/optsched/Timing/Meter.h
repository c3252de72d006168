//===- Meter.h - Time, CPU time or cycles ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TOOLS_OPTSCHED_TIMING_METER_H
#define OPTSCHED_TOOLS_OPTSCHED_TIMING_METER_H

#include "Commands.h"
#include "optsched/Support/Files.h"

namespace optsched {

/// Counts for this process, and for the children that it starts and waits for.
class Meter {
public:
  static Result<Meter> open(Measure Kind);

  /// Only differences mean anything.
  double read() const;

private:
  Measure Kind = Measure::Time;
  Stopwatch Watch;
  Descriptor Counter;
};

} // namespace optsched

#endif // OPTSCHED_TOOLS_OPTSCHED_TIMING_METER_H
