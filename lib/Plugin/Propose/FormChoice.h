//===- FormChoice.h - Which form a function gets --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_PROPOSE_FORMCHOICE_H
#define OPTSCHED_PLUGIN_PROPOSE_FORMCHOICE_H

#include "Propose/FormTrial.h"

namespace optsched {

/// Without the plans of its loops.
inline std::string shownForm(const std::string &Name) {
  return Name.empty() ? "llvm" : Name.substr(0, Name.find('/'));
}

/// Made before instruction selection, and read by the scheduler.
struct FormChoice {
  /// Empty for LLVM's own.
  std::string Name;
  /// LLVM's own first. Empty if the function has no other form.
  std::vector<FormReport> Tried;
  /// All that it has beside that, the likeliest first.
  std::vector<std::string> Offered;

  const FormReport &taken() const {
    return *std::ranges::find(Tried, Name, &FormReport::Name);
  }
  /// Tuned entries are for the code of LLVM's own form, whichever they ask for.
  Site site(llvm::MachineFunction &MF) const;

  void fields(auto &Visit) { Visit(Name, Tried, Offered); }
};

/// A task of `optsched tune` comes first, then a tuned entry, then trials.
FormChoice chooseForm(Session &Shared, llvm::Function &F,
                      const llvm::TargetMachine &TM);

void leaveChoice(llvm::Function &F, const FormChoice &Choice);
FormChoice readChoice(const llvm::Function &F);
/// Also removes it.
FormChoice takeChoice(llvm::Function &F);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_PROPOSE_FORMCHOICE_H
