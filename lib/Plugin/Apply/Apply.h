//===- Apply.h - Checking and making edits --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_APPLY_APPLY_H
#define OPTSCHED_PLUGIN_APPLY_APPLY_H

#include "Extract/Extract.h"
#include "optsched/Model/Schedule.h"

#include "llvm/ADT/SetVector.h"

namespace optsched {

/// Succeeds if the edit was made for this code, every register lane that is
/// read or leaves the region keeps its writer, and every dependence that is not
/// about reusing a fixed register still holds. A chain need only take the same
/// seed and the same terms.
///
/// It looks at the machine instructions rather than at the graph that a search
/// saw, so it also catches a fault in extraction or fusion.
Status checkDataflow(const ExtractedFunction &Code, const Reorder &Edit);

/// The same for the rewrites of a schedule whose reorders have passed.
Status checkRewrites(const ExtractedFunction &Code, const Schedule &Edits);

/// Whether a legal edit leaves each instruction's variables enough registers,
/// or all that they could have had. Only a trial can vouch for any other.
bool staysAllocatable(const ExtractedFunction &Code, const Reorder &Edit);

/// The same for the instructions that legal rewrites add.
bool rewritesStayAllocatable(const ExtractedFunction &Code,
                             const Schedule &Edits);

struct PlannedVariable;

/// Adds the hints and copies for a plan. Returns the variables whose live
/// intervals that outdates.
llvm::SmallVector<llvm::Register>
guideAllocator(const ExtractedFunction &Code,
               llvm::ArrayRef<PlannedVariable> Plan);

/// Passes each chain's running result from link to link in their new order.
void relink(const CodeRegion &CR, const Reorder &Edit, llvm::LiveIntervals &LIS,
            llvm::SetVector<llvm::Register> &Touched);

void noteRegisters(const llvm::MachineInstr &MI,
                   llvm::SetVector<llvm::Register> &Touched);
/// Makes a debugger say "optimised out" wherever it would read \p Reg.
void insertCopy(llvm::MachineBasicBlock &Block,
                llvm::MachineBasicBlock::iterator Before, llvm::Register To,
                llvm::Register From, llvm::LiveIntervals &LIS);
void forgetDebugValues(llvm::Register Reg, llvm::MachineRegisterInfo &MRI);

/// Makes edits that the checks have accepted. Debug instructions follow the
/// instruction before them, and slot indexes, live intervals and operand flags
/// are brought up to date. \p Code describes the old code afterwards.
void applySchedule(const ExtractedFunction &Code, const Schedule &Edits);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_APPLY_APPLY_H
