//===- WordWriter.h - Instructions on words, as each target likes them ----===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_FORMS_WORDWRITER_H
#define OPTSCHED_PLUGIN_FORMS_WORDWRITER_H

#include "llvm/IR/IRBuilder.h"

namespace optsched {

bool hasX86Feature(const llvm::Function &F, llvm::StringRef Name);

/// Writes IR that instruction selection turns into single instructions. A value
/// is a word, or an i1 if it is a carry.
class WordWriter : public llvm::IRBuilder<> {
public:
  WordWriter(llvm::Instruction *Before, unsigned Bits);

  /// Adds or subtracts \p B and \p Carry. Each operand may be null for zero.
  /// Returns the word, and the carry or borrow if \p CarriesOut is set. With
  /// \p NeedsFlags, even a carry that has left the flags comes in by them.
  std::pair<llvm::Value *, llvm::Value *>
  link(int Sign, llvm::Value *A, llvm::Value *B, llvm::Value *Carry,
       bool CarriesOut, bool NeedsFlags = false);
  /// Returns the low word, and the high one if \p IsWide is set. Adds those
  /// \p Terms that are not null.
  std::pair<llvm::Value *, llvm::Value *>
  multiply(llvm::Value *A, llvm::Value *B, bool IsWide,
           llvm::ArrayRef<llvm::Value *> Terms = {});
  llvm::Value *logic(unsigned Opcode, llvm::Value *A, llvm::Value *B);
  llvm::Value *constant(uint64_t Number) { return getIntN(Bits, Number); }
  llvm::Value *wordOf(llvm::Value *Integer, unsigned Index);
  llvm::Value *join(llvm::ArrayRef<llvm::Value *> Words, llvm::Type *Whole);
  /// Moves one of the function's own instructions here.
  void keep(llvm::Instruction &I);

  /// Whether a product may stand between two links of a chain.
  const bool MultipliesWithoutFlags;
  /// Whether an adc to memory is as fast as one to a register, and a store.
  const bool AddsToMemory;

private:
  llvm::Value *resized(llvm::Value *V, llvm::Type *To);

  const unsigned Bits;
  /// The carry that the flags hold, if any.
  llvm::Value *InFlags = nullptr;
};

} // namespace optsched

#endif // OPTSCHED_PLUGIN_FORMS_WORDWRITER_H
