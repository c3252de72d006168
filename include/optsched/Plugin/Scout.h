//===- Scout.h - The inside of a scout ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_SCOUT_H
#define OPTSCHED_PLUGIN_SCOUT_H

#include "optsched/Plugin/Compat.h"
#include "optsched/Plugin/CompilerCopy.h"
#include "optsched/Plugin/FunctionBoard.h"

namespace optsched {

/// What a scout found for one function.
struct ScoutReport {
  /// From ResultStore::pack().
  std::string Results;
  double SearchSeconds = 0;
  double TrialSeconds = 0;

  void fields(auto &Visit) { Visit(Results, SearchSeconds, TrialSeconds); }
};

/// Steers a forked copy of the compiler, so that it takes only the functions
/// that it claims, and those only as far as the scheduler. It never emits code
/// or leaves the code generator: with no function to go to, it exits.
class Scout : public llvm::OptPassGate {
public:
  /// For a child of forkIsolated() that is scheduling the function at \p Place.
  /// It must then leave the scheduler without any other effect.
  Scout(FunctionBoard &Board, ScoutId Id, size_t Place, bool YieldsCores);

  /// Called in the scheduler. Returns whether the compiler still wants \p F
  /// searched.
  bool arriveAt(const llvm::Function &F);
  void send(const ScoutReport &Report) const;
  /// Drops the function at hand, and heads for the next that it can claim.
  void moveOn();

  bool isEnabled() const override { return true; }
  bool shouldRunPass(llvm::StringRef Pass,
                     llvm::StringRef Subject) OPTSCHED_PASS_GATE_CONST override;

private:
  struct HiddenFunction {
    llvm::Function *F;
    llvm::GlobalValue::LinkageTypes Linkage;
    llvm::Comdat *Group;
  };

  void hide(llvm::Function &F);

  FunctionBoard &Board;
  const ScoutId Id;
  const bool YieldsCores;
  size_t Place;
  unsigned Claims = 0;
  std::string Destination;
  mutable std::vector<HiddenFunction> Hidden;
};

} // namespace optsched

#endif // OPTSCHED_PLUGIN_SCOUT_H
