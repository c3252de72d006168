//===- FunctionNote.h - A record that travels with a function -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_HOST_FUNCTIONNOTE_H
#define OPTSCHED_PLUGIN_HOST_FUNCTIONNOTE_H

#include "optsched/Support/Archive.h"

#include "llvm/IR/GlobalObject.h"
#include "llvm/IR/Metadata.h"

namespace optsched {

/// \p F may also be an instruction.
void leaveNote(auto &F, llvm::StringRef Kind, const auto &Record) {
  llvm::LLVMContext &Context = F.getContext();
  F.setMetadata(
      Kind, llvm::MDNode::get(Context,
                              llvm::MDString::get(Context, serialize(Record))));
}

template <typename T>
std::optional<T> readNote(const auto &F, llvm::StringRef Kind) {
  const llvm::MDNode *Node = F.getMetadata(Kind);
  const auto *Bytes =
      Node ? llvm::dyn_cast<llvm::MDString>(Node->getOperand(0)) : nullptr;
  return Bytes ? deserialize<T>(Bytes->getString()) : std::nullopt;
}

} // namespace optsched

#endif // OPTSCHED_PLUGIN_HOST_FUNCTIONNOTE_H
