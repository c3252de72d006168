//===- CoreModel.h - Instructions as micro-ops ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The search and the judge of trials both see code through this.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_MACHINE_COREMODEL_H
#define OPTSCHED_PLUGIN_MACHINE_COREMODEL_H

#include "Machine/X86Cores.h"
#include "optsched/Model/Region.h"

#include "llvm/CodeGen/MachineInstr.h"
#include "llvm/CodeGen/TargetSchedule.h"

namespace optsched {

/// Whether instructions wait at issue for their operands.
inline bool isInOrder(const llvm::TargetSchedModel &Model) {
  return Model.getMicroOpBufferSize() <= 1;
}

class CoreModel {
public:
  /// The cores that a function is meant for. The search aims at the first.
  static llvm::SmallVector<CoreModel, 2>
  allFor(const llvm::MachineFunction &MF);

  /// Gives \p R its core, and a node with micro-ops for each instruction.
  void describe(llvm::ArrayRef<const llvm::MachineInstr *> Code, Region &R);

  /// Of the CPU that it stands for.
  llvm::StringRef name() const;
  /// For a port of the region that was described last. Empty if it has none.
  std::string portName(unsigned Port) const;

  /// Whether its latencies are not those of the function's own model.
  bool isCorrected() const { return X86.has_value(); }

  /// Whether it is an in-order core as llvm-mca reads its model. See
  /// RelaxedCoreShare.
  bool isStrict() const { return IsStrict; }

  /// A node starts when it computes, which is after any load that is folded
  /// into it. Returns how much earlier that needs \p Reg, as a part of its
  /// address.
  unsigned addressLead(const llvm::MachineInstr &MI, llvm::Register Reg) const;

  /// From a result, whose node has the latency \p Own, to a reader of it.
  unsigned latencyBetween(const llvm::MachineOperand &Def,
                          const llvm::MachineOperand &Use, unsigned Own) const;

  /// For how long an instruction loads before it computes.
  unsigned foldedLoadCycles(const llvm::MachineInstr &MI) const;

  llvm::TargetSchedModel Model;
  /// Its part in the mean over a function's cores.
  double Share = 1;

private:
  /// A micro-op whose ports are numbered for the core, and not for one region.
  struct PortUse {
    uint64_t Ports;
    int Cycles = 1;
    int Delay = 0;
  };
  using PortUses = llvm::SmallVector<PortUse, 3>;

  CoreModel(const llvm::MachineFunction &MF, std::optional<X86Core> X86);

  uint64_t newPorts(const char *Name, unsigned Count);
  uint64_t portsOf(unsigned Resource);
  uint64_t portsNamed(llvm::StringRef Name);
  bool isForMemory(unsigned Resource);
  PortUses modelledUses(const llvm::MachineInstr &MI);
  void correct(const llvm::MachineInstr &MI, Node &Timing, PortUses &Uses);
  uint8_t issueRules(const llvm::MachineInstr &MI,
                     const llvm::MCSchedClassDesc &Class,
                     unsigned Latency) const;
  Machine limits() const;

  std::optional<X86Core> X86;
  bool IsStrict = false;
  /// Each port's resource, and its number there unless it is the only one.
  std::vector<std::pair<const char *, std::optional<unsigned>>> PortNames;
  /// Each port's bit in the region that was described last.
  std::array<PortSet, 64> Bits{};
  /// By LLVM's resource, once it has been asked for.
  std::vector<std::optional<uint64_t>> ResourcePorts;
  std::vector<std::optional<bool>> ServesMemory;
  uint64_t LoadPorts = 0;
  uint64_t StorePorts = 0;
  uint64_t DividerPort = 0;
  uint64_t ExtraAluPorts = 0;
};

} // namespace optsched

#endif // OPTSCHED_PLUGIN_MACHINE_COREMODEL_H
