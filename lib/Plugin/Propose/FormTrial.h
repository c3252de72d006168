//===- FormTrial.h - Trying a form in a copy of the compiler --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_PROPOSE_FORMTRIAL_H
#define OPTSCHED_PLUGIN_PROPOSE_FORMTRIAL_H

#include "Host/Hooks.h"
#include "Loops/LoopForm.h"
#include "Session/Session.h"

namespace optsched {

/// The one refusal that is no fault of a form.
constexpr std::string_view NoLoopGains = "no loop gains";

/// What became of a form. Its name is empty for LLVM's own. One that was
/// open now holds its plans.
struct FormReport {
  std::string Name;
  /// Why it cannot be used. Nothing below is then set.
  std::string Refusal;
  /// Fingerprints of its code after instruction selection, and after
  /// scheduling.
  uint64_t Selected = 0;
  Site Where;
  uint32_t Branches = 0;
  /// The places in the function's IR of what LLVM has made a branch of,
  /// although it was none. They are the same in each form.
  std::vector<uint32_t> BranchingSelections;
  /// LLVM places arithmetic around a call by chance, so a form may differ here.
  uint64_t Modes = 0;
  /// In LLVM's order and in ours, if it was searched.
  std::optional<CodeMetrics> Before;
  std::optional<CodeMetrics> After;
  Tolerance Trade;
  /// The packed results of its searches and trials.
  std::string Results;
  /// What an open form could become. It has become the first.
  std::vector<std::string> Planned;
  /// The loops that could be pipelined, and the block of each, by number.
  std::vector<uint32_t> Loops;
  std::vector<uint32_t> LoopBlocks;

  void fields(auto &Visit) {
    Visit(Name, Refusal, Selected, Where, Branches, BranchingSelections, Modes,
          Before, After, Trade, Results, Planned, Loops, LoopBlocks);
  }
};

/// Gives each of \p Names to \p F in a copy, which proves it, selects its
/// instructions and, given an \p Effort, searches it. Runs within
/// allowCopies().
std::vector<FormReport> tryForms(Session &Shared, llvm::Function &F,
                                 llvm::ArrayRef<std::string_view> Names,
                                 std::optional<FormEffort> Effort);

/// In such a copy, makes and proves the form's machine edits. Returns whether
/// this is one.
bool completeIfFormCopy(llvm::MachineFunction &MF);

/// What the scheduler calls first. Such a copy reports here, and ends.
void finishIfFormCopy(const llvm::MachineSchedContext &Context,
                      const StockNotes &Notes);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_PROPOSE_FORMTRIAL_H
