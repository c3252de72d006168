//===- OpcodeKinds.cpp - What LLVM's descriptions leave unsaid ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Machine/OpcodeKinds.h"
#include "optsched/Support/Result.h"

#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/Support/Regex.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace optsched {

namespace {
/// Each pattern matches the start of a name.
struct KindPatterns {
  const char *Control;
  const char *Stationary;
  const char *Plain;
};
} // namespace

// Each MMX instruction switches the x87 off, until an EMMS. Division names
// fixed registers, which keeps it in place.
constexpr KindPatterns X86Kinds{
    "V?(LD|ST)MXCSR|F?X(SAVE|RSTOR)|MMX_|FEMMS", "MOVPC",
    "ADD|SUB|AND|OR|XOR|NOT|NEG|INC|DEC|IMUL|SH[LR]|SAR|RO[LR]|LEA|BSWAP|K|"
    "V?(MOV|SHUF|UNPCK|BLEND|BROADCAST|INSERT|EXTRACT)|V(AND|X?OR)|AVX|V_SET|"
    "FsFLD0|V?P(ADD|SUB|AND|X?OR|MUL|MADD|S[LR][LA]|RO[LR]|TERNLOG|CMP(EQ|GT)|"
    "MIN|MAX|SHUF|UNPCK|ACK|BLEND|ERM|BROADCAST|MOV|ALIGN|INSR|EXTR)"};

// A fiber may wake from a call on another thread, with another thread pointer.
constexpr KindPatterns Aarch64Kinds{
    "MRS|MSR", "[SU]DIV|MOVbaseTLS",
    "ADD|SUB|AND|OR[RN]|EO[RN]|BIC|NEG|NOT|MUL|M(ADD|SUB|L[AS])|"
    "[SU]M(ADDL|SUBL|UL[HL]|OV)|[SU]?BFM[WX]|(LS[LR]|ASR|ROR)V|EXT|REV|RBIT|"
    "CLZ|F?MOV|MVNI|ADR|DUP|INS|[SU]?SH[LR]|ZIP|UZP|TRN"};

// A _pic load defines a label, though LLVM does not mark it as unique.
constexpr KindPatterns ArmKinds{
    "(t2|V)?M(RS|SR)", "(t2)?[SU]DIV|.*_pic$|t2.*Loop",
    "t?2?(ADD|SUB|RSB|AND|OR[RN]|EOR|BIC|MVN|MOV|MUL|ML[AS]|LS[LR]|ASR|ROR|REV|"
    "RBIT|CLZ|[SU]XT|[SU]BFX|BF[CI]|PKH|LEApcrel|LDRLIT)"};

constexpr KindPatterns RiscvKinds{
    "(Read|Write|Swap)(FRM|FFLAGS|FCSR)|CSRR", "(PseudoV)?(DIV|REM)|AUIPC",
    "ADD|SUB|AND|X?N?OR|S[LR][LA]|SH[123]ADD|SLT|MUL|LUI|RO[LR]|[SZ]EXT|MIN|"
    "MAX|Pseudo(LLA|Mov)|"
    "PseudoV(ADD|R?SUB|AND|X?OR|S[LR][LA]|MUL|MV|MERGE|SLIDE)"};

constexpr KindPatterns AmdgpuKinds{
    "S_[GS]ETREG|S_(DENORM|ROUND)_MODE", "S_GETPC",
    "[SV]_(ADD|SUB|AND|X?N?OR|XAD|NOT|MUL|(MAD|MIN3?|MAX3?|MED3)_[IU]|LSH|ASHR|"
    "BF[EIM]|BFREV|BCNT|FFB[HL]|M?SAD_|MOV|PERM_|ALIGN|CNDMASK|ACCVGPR)|AV_"
    "MOV"};

StringRef opcodeName(const MachineInstr &MI) {
  return MI.getMF()->getSubtarget().getInstrInfo()->getName(MI.getOpcode());
}

static OpcodeKind matchKind(StringRef Name, const Triple &Arch) {
  const KindPatterns &Patterns = Arch.isX86()       ? X86Kinds
                                 : Arch.isAArch64() ? Aarch64Kinds
                                 : Arch.isRISCV()   ? RiscvKinds
                                 : Arch.isAMDGCN()  ? AmdgpuKinds
                                                    : ArmKinds;
  const auto Matches = [&](const char *Pattern) {
    thread_local DenseMap<const char *, Regex> Compiled;
    Regex &Start = Compiled[Pattern];
    if (!Start.isValid())
      Start = Regex(concat("^(", Pattern, ")"));
    invariant(Start.isValid(), "each pattern compiles");
    return Start.match(Name);
  };
  return Matches(Patterns.Control)      ? OpcodeKind::Control
         : Matches(Patterns.Stationary) ? OpcodeKind::Stationary
         : Matches(Patterns.Plain)      ? OpcodeKind::Plain
                                        : OpcodeKind::Guarded;
}

OpcodeKind opcodeKind(const MachineInstr &MI) {
  if (MI.isCopy() || MI.isImplicitDef())
    return OpcodeKind::Plain;
  thread_local DenseMap<const MCInstrDesc *, OpcodeKind> Known;
  const auto [It, IsNew] = Known.try_emplace(&MI.getDesc());
  if (IsNew)
    It->second =
        matchKind(opcodeName(MI), MI.getMF()->getTarget().getTargetTriple());
  return It->second;
}

} // namespace optsched
