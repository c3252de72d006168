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

/// LLVM has one register for all flags. But these two each carry in one, and
/// leave the other alone.
inline bool isAdcx(const llvm::MachineInstr &MI) {
  return opcodeName(MI).starts_with("ADCX");
}
inline bool isAdox(const llvm::MachineInstr &MI) {
  return opcodeName(MI).starts_with("ADOX");
}

} // namespace optsched

#endif // OPTSCHED_PLUGIN_MACHINE_X86INSTRUCTIONS_H
