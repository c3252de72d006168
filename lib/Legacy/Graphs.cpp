//===- Graphs.cpp - The original OptSched's view of a graph ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Legacy/Legacy.h"

namespace optsched {

std::string formatDdg(const RegionModel &R, const std::string &RegionName,
                      std::string_view TargetName) {
  constexpr std::array KindNames{"data", "anti", "output", "other"};
  const NodeId Entry = R.Code.size();
  const NodeId Exit = Entry + 1;
  std::ostringstream Out;
  Out << "dag " << Exit + 1 << " \"" << TargetName << "\"\n{\ndag_id "
      << RegionName
      << "\ndag_weight 1.000000\ncompiler LLVM\ndag_lb -1 \ndag_ub -1 "
         "\nnodes\n";
  for (NodeId N = 0; N < Entry; ++N) {
    Out << "  node " << N << " \"" << R.Opcodes[N] << "\"";
    if (N > 0)
      Out << "  \"" << R.Opcodes[N] << "\"";
    Out << "\n    sched_order " << N << "\n    issue_cycle " << N << "\n";
  }
  Out << "  node " << Entry << " \"artificial\"  \"__optsched_entry\"\n  node "
      << Exit << " \"artificial\"\ndependencies\n";

  std::vector<Dependence> Edges = R.Limits.Dependences;
  std::vector<bool> HasPred(Entry);
  std::vector<bool> HasSucc(Entry);
  for (const Dependence &D : Edges)
    HasSucc[D.From] = HasPred[D.To] = true;
  for (NodeId N = 0; N < Entry; ++N) {
    if (!HasSucc[N])
      Edges.push_back({N, Exit, 0, DependenceKind::Other, false});
    if (!HasPred[N])
      Edges.push_back({Entry, N, 0, DependenceKind::Other, false});
  }
  std::ranges::sort(Edges, {}, [](const Dependence &D) {
    return std::tuple(D.From, D.To, D.Kind, D.Latency);
  });
  for (const Dependence &D : Edges)
    Out << "  dep " << D.From << " " << D.To << " \""
        << KindNames[static_cast<int>(D.Kind)] << "\" " << D.Latency << "\n";
  return Out.str() + "}\n";
}

void applyMachineModel(const MachineModel &Model, RegionModel &R) {
  Machine &Core = R.Code.Core;
  std::vector<uint8_t> Units;
  Units.reserve(Model.IssueTypes.size());
  for (const MachineModel::IssueType &Type : Model.IssueTypes)
    Units.push_back(saturateToByte(Type.Slots));
  const std::vector<PortSet> Ports = portsOfResources(Units, Model.IssueRate);
  if (Model.ReplacesUnits) {
    Core = {.IssueWidth = saturateToByte(Model.IssueRate)};
    R.Code.MicroOps = {};
  }
  for (NodeId N = 0; N < R.Code.size(); ++N) {
    const MachineModel::Instruction Entry = Model.lookup(R.Opcodes[N]);
    Node &Timing = R.Code.Nodes[N];
    Timing.Latency = saturateToByte(Entry.Latency);
    if (!Model.ReplacesUnits)
      continue;
    Timing = {.Slots = saturateToByte(Entry.BlocksCycle ? Core.IssueWidth : 1),
              .Latency = Timing.Latency};
    R.Code.MicroOps.append(std::array{
        MicroOp{Ports[Entry.Issue],
                saturateToByte(Entry.Pipelined
                                   ? 1
                                   : std::clamp<uint32_t>(Entry.Latency, 1,
                                                          MaxPortCycles))}});
  }
  using enum DependenceKind;
  for (Dependence &D : R.Limits.Dependences) {
    if (D.Kind == Other && Model.OrderingIsData)
      D.Kind = Data;
    D.Latency = D.Kind == Data     ? R.Code.Nodes[D.From].Latency
                : D.Kind == Anti   ? Model.AntiLatency
                : D.Kind == Output ? Model.OutputLatency
                                   : Model.OtherLatency;
  }
}

} // namespace optsched
