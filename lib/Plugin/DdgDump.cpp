//===- DdgDump.cpp - The original OptSched's graph format -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Plugin/Reports.h"

#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace optsched {

std::string formatDdg(const FunctionWork &Work, const RegionWork &Part) {
  constexpr std::array KindNames{"data", "anti", "output", "other"};
  const DependenceGraph Graph = Part.Dependences.Latencies.empty()
                                    ? buildDependences(Work.Context, Part.Site)
                                    : Part.Dependences;
  const size_t Entry = Part.Site.Code.size();
  const size_t Exit = Entry + 1;
  std::string Text;
  raw_string_ostream Out(Text);
  Out << "dag " << Exit + 1 << " \""
      << Work.MF.getTarget().getTarget().getName() << "\"\n{\ndag_id "
      << Part.Name
      << "\ndag_weight 1.000000\ncompiler LLVM\ndag_lb -1 \ndag_ub -1 "
         "\nnodes\n";
  for (const auto [N, MI] : enumerate(Part.Site.Code)) {
    const StringRef Opcode =
        Work.MF.getSubtarget().getInstrInfo()->getName(MI->getOpcode());
    Out << "  node " << N << " \"" << Opcode << "\"";
    if (N > 0)
      Out << "  \"" << Opcode << "\"";
    Out << "\n    sched_order " << N << "\n    issue_cycle " << N << "\n";
  }
  Out << "  node " << Entry << " \"artificial\"  \"__optsched_entry\"\n  node "
      << Exit << " \"artificial\"\ndependencies\n";

  std::vector<Dependence> Edges = Graph.Edges;
  std::vector<bool> HasPred(Entry);
  std::vector<bool> HasSucc(Entry);
  for (const Dependence &D : Edges)
    HasSucc[D.From] = HasPred[D.To] = true;
  for (uint32_t N = 0; N < Entry; ++N) {
    if (!HasSucc[N])
      Edges.push_back(
          {N, static_cast<uint32_t>(Exit), 0, DependenceKind::Other, false});
    if (!HasPred[N])
      Edges.push_back(
          {static_cast<uint32_t>(Entry), N, 0, DependenceKind::Other, false});
  }
  std::ranges::sort(Edges, {}, [](const Dependence &D) {
    return std::tuple(D.From, D.To, D.Kind, D.Latency);
  });
  for (const Dependence &D : Edges)
    Out << "  dep " << D.From << " " << D.To << " \""
        << KindNames[static_cast<int>(D.Kind)] << "\" " << D.Latency << "\n";
  Out << "}\n";
  return Text;
}

} // namespace optsched
