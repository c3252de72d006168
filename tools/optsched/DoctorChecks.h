//===- DoctorChecks.h - What `optsched doctor` looks at -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TOOL_DOCTORCHECKS_H
#define OPTSCHED_TOOL_DOCTORCHECKS_H

#include "optsched/Config/Config.h"
#include "optsched/Support/Finding.h"

namespace optsched {

/// Lists the devices, has each solve a small region and compares with the CPU,
/// and says which one AUTO picks. Drivers are loaded only in child processes,
/// so one that crashes or hangs is a finding.
Findings checkDevices(const Config &C, int64_t TimeoutMs);

/// Compiles a function with the plugin. An empty \p Clang is the usual one.
Findings checkToolchain(std::string Clang, int64_t TimeoutMs);

} // namespace optsched

#endif // OPTSCHED_TOOL_DOCTORCHECKS_H
