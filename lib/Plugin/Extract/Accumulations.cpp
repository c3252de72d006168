//===- Accumulations.cpp - Chains of one associative operation ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// LLVM's own hook knows neither subtraction, nor fused or folded forms, nor
// which opcodes may be mixed. So opcodes are matched by name.
//
//===----------------------------------------------------------------------===//

#include "Extract/Accumulations.h"

#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace optsched {

constexpr size_t ShortestChain = 3;

namespace {
struct OpcodeRule {
  /// Its first group is the operation, and the next two tell the type.
  const char *Pattern;
  /// F for floating point.
  const char *Kind;
  /// A digit for each operand that may be the running result.
  const char *Operands;
};
} // namespace

#define WIDTH "(Y|Z|Z128|Z256)?"
// clang-format off
constexpr OpcodeRule OpcodeRules[] = {
    // x86
    {"(ADD|XOR|OR|AND)()(32|64)rr",                 "", "12"},
    {"(ADD|XOR|OR|AND)()(32|64)r(m|i|i32)",         "", "1"},
    {"(SUB)()(32|64)r(r|m|i|i32)",                  "", "1"},
    {"V?P(ADD|XOR|OR|AND)([BWDQ]?)" WIDTH "rr",     "", "12"},
    {"V?P(ADD|XOR|OR|AND)([BWDQ]?)" WIDTH "rmb?",   "", "1"},
    {"V?P(SUB)([BWDQ])" WIDTH "r[rm]b?",            "", "1"},
    {"V?(ADD)([PS][SD])" WIDTH "rr",                "F", "12"},
    {"V?(ADD)([PS][SD])" WIDTH "rmb?",              "F", "1"},
    {"V?(SUB)([PS][SD])" WIDTH "r(r|m|mb)",         "F", "1"},
    {"VFN?M(ADD)231([PS][SD])" WIDTH "(r|m|mb)",    "F", "1"},
    {"VFN?M(ADD)132([PS][SD])" WIDTH "(r|m|mb)",    "F", "2"},
    {"VFN?M(ADD)213([PS][SD])" WIDTH "r",           "F", "3"},
    // AArch64
    {"(ADD|EOR|ORR|AND)([WX])()rr",                 "", "12"},
    {"(ADD|SUB|EOR|ORR|AND)([WX])()r[rs]",          "", "1"},
    {"M(ADD|SUB)([WX])()rrr",                       "", "3"},
    {"(ADD|EOR|ORR|AND)v([0-9]+)i([0-9]+)",         "", "12"},
    {"(SUB|MLA|MLS)v([0-9]+)i([0-9]+)",             "", "1"},
    {"F(ADD)([SD])()rr",                            "F", "12"},
    {"F(SUB)([SD])()rr",                            "F", "1"},
    {"FM(ADD|SUB)([SD])()rrr",                      "F", "3"},
    {"F(ADD)v([24])f(32|64)",                       "F", "12"},
    {"F(SUB|MLA|MLS)v([24])f(32|64)",               "F", "1"},
    {"F(MLA|MLS)v([24])i(32|64)_indexed",           "F", "1"},
    // Thumb-2
    {"t2(ADD|EOR|ORR|AND)()()rr",                   "", "12"},
    {"t2(ADD|SUB|EOR|ORR|AND)()()r[rs]",            "", "1"},
    {"t2(MLA|MLS)()()",                             "", "3"},
    // RISC-V
    {"(ADD|XOR|OR|AND)(W?)()",                      "", "12"},
    {"(SUB)(W?)()",                                 "", "1"},
    {"F(ADD)_([SD])()",                             "F", "12"},
    {"F(SUB)_([SD])()",                             "F", "1"},
    {"FM(ADD)_([SD])()",                            "F", "3"},
    {"FNM(SUB)_([SD])()",                           "F", "3"},
    // AMDGPU, whose first source may be scalar
    {"V_(ADD|XOR|OR|AND)_[UB](32)()_e32",           "", "21"},
    {"V_(ADD)_F(32)()_e32",                         "F", "21"},
    {"V_(FMAC)_F(32)()_e32",                        "F", "3"}};
// clang-format on
#undef WIDTH

static Accumulator matchOpcode(StringRef Name) {
  static const std::vector<Regex> Patterns = [] {
    std::vector<Regex> Compiled;
    for (const OpcodeRule &Rule : OpcodeRules)
      invariant(Compiled.emplace_back(concat("^", Rule.Pattern, "$")).isValid(),
                "each pattern compiles");
    return Compiled;
  }();
  for (const auto [Rule, Pattern] : zip(OpcodeRules, Patterns)) {
    SmallVector<StringRef> Groups;
    if (!Pattern.match(Name, &Groups))
      continue;
    const bool Adds =
        is_contained<StringRef>({"SUB", "MLA", "MLS", "FMAC"}, Groups[1]);
    Accumulator Found{concat(Rule.Kind, Adds ? "ADD" : Groups[1].str(), " ",
                             Groups[2].str(), " ", Groups[3].str())};
    for (const char Digit : StringRef(Rule.Operands))
      Found.Operands.push_back(Digit - '0');
    return Found;
  }
  return {};
}

Accumulator asAccumulator(const MachineInstr &MI) {
  const MachineFunction &MF = *MI.getMF();
  const TargetInstrInfo &TII = *MF.getSubtarget().getInstrInfo();
  thread_local StringMap<Accumulator> Known;
  const auto [It, IsNew] = Known.try_emplace(TII.getName(MI.getOpcode()));
  if (IsNew)
    It->second = matchOpcode(It->first());
  Accumulator Found = It->second;
  const auto IsWhole = [&](unsigned I) {
    const MachineOperand &Operand = MI.getOperand(I);
    return Operand.isReg() && Operand.getReg().isVirtual() &&
           !Operand.getSubReg() && !Operand.isUndef();
  };
  if (Found.Operands.empty() || !IsWhole(0) || MI.mayRaiseFPException() ||
      TII.isPredicated(MI) ||
      (Found.Family.starts_with('F') && !MI.getFlag(MachineInstr::FmReassoc)) ||
      any_of(drop_begin(MI.all_defs()), [](const MachineOperand &Def) {
        return Def.getReg().isVirtual() || !Def.isDead();
      }))
    return {};
  erase_if(Found.Operands, [&](unsigned Operand) {
    unsigned Tied = 0;
    return !IsWhole(Operand) ||
           (MI.isRegTiedToUseOperand(0, &Tied) && Tied != Operand &&
            !TII.findCommutedOpIndices(MI, Tied, Operand));
  });
  return Found;
}

const TargetRegisterClass *commonClass(const Chain &Links,
                                       const CodeRegion &CR) {
  const MachineRegisterInfo &MRI = CR.Block->getParent()->getRegInfo();
  const TargetRegisterClass *Class =
      MRI.getRegClass(CR.Code[Links[0].Node]->getOperand(0).getReg());
  for (const Link &L : Links)
    for (const unsigned I : {0U, L.Operand})
      Class = MRI.getTargetRegisterInfo()->getCommonSubClass(
          Class, MRI.getRegClass(CR.Code[L.Node]->getOperand(I).getReg()));
  return Class;
}

bool isInPlace(const Chain &Links, const CodeRegion &CR) {
  const Register Sum = CR.Code[Links[0].Node]->getOperand(0).getReg();
  return all_of(Links, [&](const Link &L) {
    return all_of(CR.Code[L.Node]->operands(),
                  [&](const MachineOperand &Operand) {
                    const unsigned I = Operand.getOperandNo();
                    return (Operand.isReg() && Operand.getReg() == Sum) ==
                           (I == 0 || I == L.Operand);
                  });
  });
}

std::vector<Accumulation> findAccumulations(const CodeRegion &CR) {
  DenseMap<Register, NodeId> Writers;
  std::vector<uint32_t> Reads(CR.Code.size());
  for (const auto [N, MI] : enumerate(CR.Code)) {
    for (const MachineOperand &Operand : MI->operands())
      if (Operand.isReg() && Operand.readsReg() &&
          Writers.contains(Operand.getReg()))
        ++Reads[Writers[Operand.getReg()]];
    for (const MachineOperand &Def : MI->all_defs())
      if (Def.getReg().isVirtual())
        Writers[Def.getReg()] = N;
  }
  for (const LiveLanes &Leaving : CR.LiveOut)
    if (Writers.contains(Leaving.Reg))
      ++Reads[Writers[Leaving.Reg]];
  const DenseMap<Register, NodeId> LastWriters = Writers;
  Writers.clear();

  std::vector<Accumulation> Sums;
  // For the last link of each chain so far, its family and its chain.
  DenseMap<NodeId, std::pair<std::string, size_t>> Ends;
  for (NodeId N = 0; N < CR.Code.size(); ++N) {
    const MachineInstr &MI = *CR.Code[N];
    const auto WriterOf = [&](unsigned Operand) {
      const auto It = Writers.find(MI.getOperand(Operand).getReg());
      return It == Writers.end() ? NoNode : It->second;
    };
    if (Accumulator Own = asAccumulator(MI); !Own.Operands.empty()) {
      const auto LengthThrough = [&](unsigned Operand) -> size_t {
        const NodeId Above = WriterOf(Operand);
        const auto It = Above == NoNode ? Ends.end() : Ends.find(Above);
        return It != Ends.end() && Reads[Above] == 1 &&
                       It->second.first == Own.Family
                   ? Sums[It->second.second].Links.size()
                   : 0;
      };
      const unsigned Operand =
          *std::ranges::max_element(Own.Operands, {}, LengthThrough);
      const size_t Number =
          LengthThrough(Operand) ? Ends[WriterOf(Operand)].second : Sums.size();
      if (Number == Sums.size())
        Sums.push_back({.Seed = WriterOf(Operand)});
      Sums[Number].Links.push_back({N, Operand});
      Ends[N] = {std::move(Own.Family), Number};
    }
    for (const MachineOperand &Def : MI.all_defs())
      if (Def.getReg().isVirtual())
        Writers[Def.getReg()] = N;
  }

  // Dependences through a variable that others write later would be lost.
  std::erase_if(Sums, [&](const Accumulation &Sum) {
    const auto ResultOf = [&](const Link &L) {
      return CR.Code[L.Node]->getOperand(0).getReg();
    };
    return Sum.Links.size() < ShortestChain || !commonClass(Sum.Links, CR) ||
           (Sum.Seed != NoNode && CR.Code[Sum.Seed]->getOperand(0).isReg() &&
            CR.Code[Sum.Seed]->getOperand(0).getSubReg()) ||
           any_of(
               Sum.Links,
               [&](const Link &L) {
                 return ResultOf(L) != ResultOf(Sum.Links.back()) &&
                        !std::ranges::binary_search(
                            Sum.Links, LastWriters.lookup(ResultOf(L)), {},
                            &Link::Node);
               });
  });
  for (Accumulation &Sum : Sums)
    Sum.IsInPlace = isInPlace(Sum.Links, CR);
  return Sums;
}

} // namespace optsched
