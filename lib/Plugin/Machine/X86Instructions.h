//===- X86Instructions.h - x86's instructions, without its private headers ===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_MACHINE_X86INSTRUCTIONS_H
#define OPTSCHED_PLUGIN_MACHINE_X86INSTRUCTIONS_H

#include "Machine/OpcodeKinds.h"

#include <optional>

namespace optsched {

/// The parts of an address, which are neighbouring operands.
enum X86Address : uint8_t {
  X86Base,
  X86Scale,
  X86Index,
  X86Offset,
  X86Segment
};

/// The operand at which the address of a load or a store starts.
std::optional<unsigned> addressOperand(const llvm::MachineInstr &MI);

const llvm::MCInstrDesc &opcodeNamed(const llvm::MachineFunction &MF,
                                     llvm::StringRef Name);

/// Null if it has none.
const llvm::MachineOperand *flagsOperand(const llvm::MachineInstr &MI,
                                         bool IsDef);

/// Those that have one, as LLVM numbers them.
enum X86Condition : uint8_t {
  IfOverflow = 0,
  IfCarry = 2,
  IfEqual = 4,
  IfNotEqual = 5
};

inline bool tests(const llvm::MachineInstr &MI, llvm::StringRef Opcode,
                  X86Condition Condition) {
  return opcodeName(MI) == Opcode && MI.getOperand(1).getImm() == Condition;
}

/// Whether it sets the carry flag if a byte is not zero, by adding all ones.
bool restoresCarry(const llvm::MachineInstr &MI);

/// What computes the variable's lowest byte, behind any copies and extensions.
llvm::MachineInstr *lowByteSource(llvm::Register Variable,
                                  const llvm::MachineRegisterInfo &MRI);

/// The constant that it adds to its first operand, if that is all that it does.
std::optional<int64_t> stepOf(const llvm::MachineInstr &MI);

/// What a PHI takes from \p From. No register if it is none, or takes nothing.
llvm::Register incomingOf(const llvm::MachineInstr &Phi,
                          const llvm::MachineBasicBlock &From);

/// LLVM has one register for all flags. But these two each carry in one, and
/// leave the other alone.
inline bool isAdcx(const llvm::MachineInstr &MI) {
  return opcodeName(MI).starts_with("ADCX");
}
inline bool isAdox(const llvm::MachineInstr &MI) {
  return opcodeName(MI).starts_with("ADOX");
}
/// So does a dec, which we mark by a use of the flags where that matters.
inline bool passesCarry(const llvm::MachineInstr &MI) {
  return isAdox(MI) ||
         (opcodeName(MI) == "DEC64r" && flagsOperand(MI, /*IsDef=*/false));
}

} // namespace optsched

#endif // OPTSCHED_PLUGIN_MACHINE_X86INSTRUCTIONS_H
