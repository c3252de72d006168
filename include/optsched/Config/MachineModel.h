//===- MachineModel.h - machine_model.cfg ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The original OptSched's description of a core. It replaces LLVM's under
// LATENCY_PRECISION PRECISE.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_CONFIG_MACHINEMODEL_H
#define OPTSCHED_CONFIG_MACHINEMODEL_H

#include "optsched/Config/Lexer.h"

#include <map>

namespace optsched {

struct MachineModel {
  struct IssueType {
    std::string Name;
    uint32_t Slots = 1;
  };
  struct Instruction {
    /// An index into IssueTypes.
    uint32_t Issue = 0;
    uint32_t Latency = 1;
    bool Pipelined = true;
    bool BlocksCycle = false;
  };

  uint32_t IssueRate = 1;
  std::vector<IssueType> IssueTypes;
  uint32_t AntiLatency = 0;
  uint32_t OutputLatency = 1;
  uint32_t OtherLatency = 1;
  /// Not from the file: whether its issue rate and units replace LLVM's, and
  /// whether memory dependences take the latency of data.
  bool ReplacesUnits = true;
  bool OrderingIsData = false;
  /// By LLVM's opcode name.
  std::map<std::string, Instruction, std::less<>> Instructions;

  Instruction lookup(std::string_view Opcode) const {
    const auto It = Instructions.find(Opcode);
    return It == Instructions.end() ? Instruction() : It->second;
  }
};

Result<MachineModel> parseMachineModel(std::string_view Bytes,
                                       const std::string &FileName);

} // namespace optsched

#endif // OPTSCHED_CONFIG_MACHINEMODEL_H
