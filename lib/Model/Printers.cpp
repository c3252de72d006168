//===- Printers.cpp - The main types as text ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Model/Printers.h"

namespace optsched {

static void printNumbers(std::ostream &Out, std::span<const uint32_t> Numbers) {
  for (const uint32_t Number : Numbers)
    Out << " " << Number;
}

std::ostream &operator<<(std::ostream &Out, const Edit &E) {
  Out << E.syntax().Word;
  printNumbers(Out, E.Arguments);
  if (!E.Name.empty())
    Out << " " << E.Name;
  return Out << " to " << PurposeWords[static_cast<int>(E.Why)];
}

std::ostream &operator<<(std::ostream &Out, const FunctionModel &F) {
  Out << F.Blocks.size() << " blocks, " << F.Regions.size() << " regions";
  for (const RegionModel &R : F.Regions) {
    Out << "\n  region " << &R - F.Regions.data() << " of block " << R.Block
        << ": " << R.Code.size() << " instructions, share " << R.Share;
    for (size_t B = 0; B < F.Banks.size(); ++B)
      Out << ", " << F.Banks[B].Name << " " << R.Peak[B] << " of "
          << F.Banks[B].Limit;
  }
  return Out;
}

std::ostream &operator<<(std::ostream &Out, const Schedule &Chosen) {
  Out << (Chosen.empty() ? "LLVM's code" : "a schedule");
  for (const Reorder &Own : Chosen.Reorders) {
    Out << "\n  region " << Own.Where << (Own.GuidedBanks ? ", guided" : "")
        << (Own.AlignsFrame ? ", aligned" : "")
        << (Own.IsFinal ? ", final" : "")
        << (Own.Chains.empty() ? ":" : ", reassociated:");
    printNumbers(Out, Own.Sequence);
  }
  for (const Rewrite &Own : Chosen.Rewrites) {
    Out << "\n  " << PurposeWords[static_cast<int>(Own.Why)];
    printNumbers(Out, Own.Steps);
    if (Own.Before != NoStep)
      Out << " before " << Own.Before << (Own.Readers.empty() ? "" : " for");
    printNumbers(Out, Own.Readers);
  }
  return Out;
}

std::ostream &operator<<(std::ostream &Out, const CodeMetrics &Measured) {
  Out << Measured.Spills << " spills, weighted " << Measured.weightedSpills()
      << ", " << Measured.Cycles << " cycles";
  if (Measured.Occupancy)
    Out << ", occupancy " << Measured.Occupancy;
  return Out;
}

} // namespace optsched
