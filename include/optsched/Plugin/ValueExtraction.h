//===- ValueExtraction.h - What a region keeps in registers ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_VALUEEXTRACTION_H
#define OPTSCHED_PLUGIN_VALUEEXTRACTION_H

#include "optsched/Model/Region.h"
#include "optsched/Plugin/CodeRegion.h"
#include "optsched/Plugin/RegisterBanks.h"

namespace optsched {

/// Makes a region with one default node for each instruction, its values and
/// its banks, but no edges yet. That is enough to measure LLVM's pressure, and
/// far cheaper than building the dependence graph.
///
/// Each definition starts a new value, so a tied operand ends one value and
/// starts another. Lanes of a tuple that live and die together are one value.
Region extractValues(const CodeRegion &Site, RegisterBanks &Banks);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_VALUEEXTRACTION_H
