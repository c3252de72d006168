//===- Lower.h - From a schedule to edits ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Nothing here is trusted: the checker judges the code that the edits give.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_LOWER_LOWER_H
#define OPTSCHED_PLUGIN_LOWER_LOWER_H

#include "Edit/Editor.h"
#include "Extract/Extract.h"

namespace optsched {

/// Collects edits, and numbers what they add as the editor will.
class EditWriter {
public:
  explicit EditWriter(const Editor &Known)
      : Known(Known), NextInstruction(Known.instructionCount()),
        NextVariable(Known.variableCount()) {}

  const Editor &Known;
  Edits List;
  /// That of the edits that follow.
  Purpose Why = Purpose::Reorder;

  /// Returns the number that an instruction gets if the edit adds one.
  InstructionId add(EditKind Kind, std::vector<uint32_t> Arguments,
                    llvm::StringRef Name = "") {
    List.push_back({Why, Kind, std::move(Arguments), Name.str()});
    return std::exchange(NextInstruction,
                         NextInstruction + (Kind == EditKind::Copy ||
                                            Kind == EditKind::Transfer));
  }
  VariableId declare(const llvm::TargetRegisterClass *Class,
                     const llvm::MachineRegisterInfo &MRI) {
    add(EditKind::Declare, {},
        MRI.getTargetRegisterInfo()->getRegClassName(Class));
    return NextVariable++;
  }

private:
  InstructionId NextInstruction;
  VariableId NextVariable;
};

/// The orders, and the chains that they regroup. Fails if they were chosen for
/// other code.
Status lowerOrders(const ExtractedFunction &Code, const Schedule &Chosen,
                   EditWriter &Out);

/// Follows lowerOrders(). Fails on rewrites that name no such steps.
Status lowerRewrites(const ExtractedFunction &Code, const Schedule &Chosen,
                     EditWriter &Out);

/// Follows lowerRewrites(). Skips a join whose variables interfere, and returns
/// the copies of the others.
Result<std::vector<InstructionId>> lowerJoins(const ExtractedFunction &Code,
                                              const Schedule &Chosen,
                                              EditWriter &Out);

/// Plans registers for the guided regions, which needs the live intervals of
/// the function with all other edits made.
void lowerGuidance(const ExtractedFunction &Code, const Schedule &Chosen,
                   EditWriter &Out);

/// The reverse: the orders of \p Recorded, and as much of the rest as reports
/// and breeding need.
Schedule summarise(const ExtractedFunction &Code, const Edits &Recorded);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_LOWER_LOWER_H
