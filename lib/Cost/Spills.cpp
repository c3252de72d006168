//===- Spills.cpp - What an order would spill -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Cost/Spills.h"

namespace optsched {

namespace {
class Packer {
public:
  Packer(const Region &R, const Objective &Goal);
  void touch(std::span<const ValueId> Values, uint32_t Time);
  SpillPlan finish();

private:
  struct Pending {
    /// One above the last touch of its latest instruction. Zero if not live.
    uint32_t Limit = 0;
    uint32_t Time = 0;
    bool IsRecomputed = false;
  };

  bool takeToken(uint8_t BankId, uint32_t Limit);
  bool closeGap(uint32_t Unit, uint8_t BankId, uint32_t Time);

  const Region &R;
  const Objective &Goal;
  SpillPlan Plan;
  std::vector<Pending> Units;
  std::array<std::vector<uint32_t>, MaxBanks> Tokens;
  uint32_t Next = MaxSimulatedRegisters;
};
} // namespace

Packer::Packer(const Region &R, const Objective &Goal) : R(R), Goal(Goal) {
  for (uint32_t B = 0; B < MaxBanks; ++B)
    Tokens[B].resize(Goal.Registers[B]);
  const std::vector<NodeId> Definers = R.definers();
  std::vector<bool> IsRead(R.Values.size());
  for (const ValueId V : R.Uses.Items)
    IsRead[V] = true;
  for (ValueId V = 0; V < R.Values.size(); ++V) {
    const LiveValue &Info = R.Values[V];
    Plan.FirstUnit.push_back(Units.size());
    if (!Goal.Registers[Info.Bank] || (!IsRead[V] && !Info.LiveOut))
      continue;
    const size_t End = Units.size() + Info.Weight;
    Units.resize(End, {Info.LiveOut ? MaxSimulatedRegisters : 0,
                       2 * R.size() + 1, Info.Rematerializable});
    Plan.Kinds.resize(End, Info.Rematerializable ||
                                   (Info.LiveOut && Definers[V] == NoNode)
                               ? InvariantMiss
                               : FirstMiss);
  }
  Plan.FirstUnit.push_back(Units.size());
  Plan.Misses.resize(Units.size());
  Plan.Gaps.reserve(R.Uses.Items.size() + Units.size());
}

bool Packer::takeToken(uint8_t BankId, uint32_t Limit) {
  std::vector<uint32_t> &Places = Tokens[BankId];
  const auto Beyond = std::ranges::lower_bound(Places, Limit);
  if (Beyond == Places.begin())
    return false;
  Places.erase(Beyond - 1);
  return true;
}

bool Packer::closeGap(uint32_t Unit, uint8_t BankId, uint32_t Time) {
  const bool IsKept = takeToken(BankId, Units[Unit].Limit);
  Plan.Gaps.push_back({Unit, Time, Units[Unit].Time, BankId, IsKept});
  if (IsKept)
    return true;
  const bool IsStored = Plan.Misses[Unit]++ && Plan.Kinds[Unit] == FirstMiss;
  const MissKind Kind = IsStored ? LaterMiss : Plan.Kinds[Unit];
  Plan.Price += Goal.MissPrices[Kind];
  // What a gap at either end needs there lies in another region.
  if (!Units[Unit].IsRecomputed)
    Plan.Instructions +=
        (Kind == FirstMiss && Time > 0) + (Units[Unit].Time <= 2 * R.size());
  return false;
}

void Packer::touch(std::span<const ValueId> Values, uint32_t Time) {
  const uint32_t First = Next;
  uint32_t End = First;
  for (const ValueId V : Values)
    End += Plan.FirstUnit[V + 1] - Plan.FirstUnit[V];
  for (const ValueId V : Values)
    for (uint32_t Unit = Plan.FirstUnit[V]; Unit < Plan.FirstUnit[V + 1];
         ++Unit) {
      const uint8_t BankId = R.Values[V].Bank;
      const uint32_t Limit = Units[Unit].Limit;
      Plan.Reuse +=
          Limit ? std::min<uint32_t>(First - Limit, Goal.ReuseCap) : 0;
      if (!Limit || !closeGap(Unit, BankId, Time))
        takeToken(BankId, First);
      Tokens[BankId].push_back(Next++);
      Units[Unit].Limit = Time % 2 ? End : 0;
      Units[Unit].Time = Time;
    }
}

SpillPlan Packer::finish() {
  for (ValueId V = 0; V < R.Values.size(); ++V)
    for (uint32_t Unit = Plan.FirstUnit[V]; Unit < Plan.FirstUnit[V + 1];
         ++Unit)
      if (const uint32_t Limit = Units[Unit].Limit) {
        Plan.Reuse += std::min<uint32_t>(Next - Limit, Goal.ReuseCap);
        closeGap(Unit, R.Values[V].Bank, 0);
      }
  for (size_t B = 0; B < R.Banks.size(); ++B) {
    Plan.Spare[B] = std::ranges::count(Tokens[B], 0);
    const uint32_t Idle = Goal.Registers[B] ? Goal.Idle[B] : 0;
    Plan.Price += Goal.IdlePrice * (Idle - std::min(Idle, Plan.Spare[B]));
  }
  return std::move(Plan);
}

SpillPlan planSpills(const Region &R, const Order &Sequence,
                     const Objective &Goal) {
  Packer Registers(R, Goal);
  for (uint32_t At = R.size(); At-- > 0;) {
    Registers.touch(R.Defs[Sequence[At]], 2 * At + 2);
    Registers.touch(R.Uses[Sequence[At]], 2 * At + 1);
  }
  return Registers.finish();
}

} // namespace optsched
