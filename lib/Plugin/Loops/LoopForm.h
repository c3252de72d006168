//===- LoopForm.h - Software pipelining, as a form ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An open form says only how to prepare the loops. A copy of the compiler
// searches it, and reports a name that holds each loop's plan. So whoever makes
// the form again, or replays it, searches nothing.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_LOOPS_LOOPFORM_H
#define OPTSCHED_PLUGIN_LOOPS_LOOPFORM_H

#include "optsched/Plan/Overlap.h"

#include "llvm/CodeGen/MachineFunction.h"

namespace optsched {

/// The second gives the stores pointers of their own. Tuned files hold these.
constexpr std::string_view PipelinedForm = "pipelined";
constexpr std::string_view SplitForm = "pipelined-split";

inline bool isLoopForm(std::string_view Name) {
  return Name.starts_with(PipelinedForm);
}

inline bool isOpenForm(std::string_view Name) {
  return Name == PipelinedForm || Name == SplitForm;
}

struct LoopPlan {
  uint32_t Number = 0;
  bool SplitsPointers = false;
  /// Empty if the loop is prepared, but keeps its order.
  Overlap Turns;
};

std::string nameOf(llvm::ArrayRef<LoopPlan> Plans);
/// None for an open form, or for a name that is damaged.
std::vector<LoopPlan> plansIn(std::string_view Name);

/// What decides whether a loop is worth a trial.
struct FormEffort {
  EffortLevel Level;
  CoreKind Core;
};

/// The open forms that \p F has. An \p Effort leaves out what would not pay.
std::vector<std::string_view>
loopFormsOf(llvm::Function &F, std::optional<FormEffort> Effort = std::nullopt);

/// Marks the loops that those would take, and changes no code.
void markLoops(llvm::Function &F);

/// Gives each loop of the form a twin, and a guard that chooses between the
/// two. See Check/LoopCheck.h.
void prepareLoops(llvm::Function &F, std::string_view Name,
                  std::optional<FormEffort> Effort = std::nullopt);

/// Searches the twins of an open form, and gives the names of the best plans,
/// then of the second best, and so on. There are none if no loop gains.
std::vector<std::string> planLoops(llvm::MachineFunction &MF,
                                   std::string_view Name, const Options &Opts,
                                   EffortLevel Level);

/// Carries out the plans, and checks each. After a failure the code is of no
/// use, so only a copy of the compiler calls this.
Status proveLoops(llvm::MachineFunction &MF, std::string_view Name);

/// Carries out plans that are proved.
void pipelineLoops(llvm::MachineFunction &MF, std::string_view Name);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_LOOPS_LOOPFORM_H
