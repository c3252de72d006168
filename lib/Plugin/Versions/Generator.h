//===- Generator.h - A compiler that stays behind for one function --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// With one, a candidate costs neither the front end nor the optimiser, nor a
// link, whichever the host is. See Tune/Versions.h.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_VERSIONS_GENERATOR_H
#define OPTSCHED_PLUGIN_VERSIONS_GENERATOR_H

#include "optsched/Tune/Request.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace optsched {

/// Gives each function that \p Asked offers a generator and an offer. For each
/// request, a generator forks, sets $OPTSCHED_TUNING and calls \p Restart.
/// Returns whether the module has changed.
bool startGenerators(llvm::Module &M, llvm::TargetMachine &TM,
                     const Request &Asked, void (*Restart)());

/// Empty if it has none.
std::string generatorOf(const llvm::Function &F);

bool isGenerator();

} // namespace optsched

#endif // OPTSCHED_PLUGIN_VERSIONS_GENERATOR_H
