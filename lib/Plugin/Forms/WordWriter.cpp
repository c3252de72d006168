//===- WordWriter.cpp - Instructions on words, as each target likes them --===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Forms/WordWriter.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IntrinsicsX86.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/TargetParser/X86TargetParser.h"

using namespace llvm;

namespace optsched {

static bool isX86(const BasicBlock &Block) {
  return Triple(Block.getModule()->getTargetTriple()).isX86();
}

/// rustc names only the CPU, where clang lists its features too.
bool hasX86Feature(const Function &F, StringRef Name) {
  const StringRef Listed =
      F.getFnAttribute("target-features").getValueAsString();
  SmallVector<StringRef> Implied;
  if (const StringRef Cpu = F.getFnAttribute("target-cpu").getValueAsString();
      X86::parseArchX86(Cpu) != X86::CK_None)
    X86::getFeaturesForCPU(Cpu, Implied);
  bool IsOn = is_contained(Implied, Name);
  for (const StringRef Own : llvm::split(Listed, ','))
    if (Own.substr(1) == Name)
      IsOn = Own.starts_with("+");
  return IsOn;
}

static StringRef tuningOf(const Function &F) {
  return F
      .getFnAttribute(F.hasFnAttribute("tune-cpu") ? "tune-cpu" : "target-cpu")
      .getValueAsString();
}

WordWriter::WordWriter(Instruction *Before, unsigned Bits)
    : IRBuilder(Before),
      MultipliesWithoutFlags(!isX86(*BB) ||
                             hasX86Feature(*Before->getFunction(), "bmi2")),
      AddsToMemory(tuningOf(*Before->getFunction()).starts_with("znver")),
      Bits(Bits) {}

/// LLVM would compute a whole chain again to get back a carry that has left the
/// flags. A frozen one stays in a register instead.
Value *WordWriter::resized(Value *V, Type *To) {
  if (!V)
    return Constant::getNullValue(To);
  const bool IsStale = V->getType()->isIntegerTy(1) && V != InFlags;
  // The byte that x86 gives needs no mask.
  if (const auto *Bit = dyn_cast<TruncInst>(V);
      Bit && Bit->getDestTy()->isIntegerTy(1) &&
      isa<ExtractValueInst>(Bit->getOperand(0)) &&
      Bit->getSrcTy()->isIntegerTy(8))
    V = Bit->getOperand(0);
  V = CreateZExtOrTrunc(V, To);
  return IsStale && !To->isIntegerTy(1) ? CreateFreeze(V) : V;
}

std::pair<Value *, Value *> WordWriter::link(int Sign, Value *A, Value *B,
                                             Value *Carry, bool CarriesOut,
                                             bool NeedsFlags) {
  Type *Word = getIntNTy(Bits);
  const auto Plain = Sign > 0 ? Instruction::Add : Instruction::Sub;
  std::pair<Value *, Value *> Made;
  if (!CarriesOut && !(Carry && (Carry == InFlags || NeedsFlags) && (A || B))) {
    Made.first = resized(A, Word);
    for (Value *Term : {B, Carry})
      if (Term)
        Made.first = CreateBinOp(Plain, Made.first, resized(Term, Word));
  } else if (isX86(*BB)) {
    const Intrinsic::ID Id = Sign > 0
                                 ? (Bits == 64 ? Intrinsic::x86_addcarry_64
                                               : Intrinsic::x86_addcarry_32)
                                 : (Bits == 64 ? Intrinsic::x86_subborrow_64
                                               : Intrinsic::x86_subborrow_32);
    Value *Both = CreateIntrinsic(
        Id, {},
        {resized(Carry, getInt8Ty()), resized(A, Word), resized(B, Word)});
    Made.first = CreateExtractValue(Both, 1);
    if (CarriesOut)
      Made.second = CreateTrunc(CreateExtractValue(Both, 0), getInt1Ty());
  } else {
    Made.first = resized(A, Word);
    // LLVM takes only what it knows to be a bit for a carry.
    if (Carry && !Carry->getType()->isIntegerTy(1))
      InFlags = Carry = CreateTrunc(Carry, getInt1Ty());
    for (Value *Term : {B, Carry}) {
      if (!Term)
        continue;
      Value *Both =
          CreateBinaryIntrinsic(Sign > 0 ? Intrinsic::uadd_with_overflow
                                         : Intrinsic::usub_with_overflow,
                                Made.first, resized(Term, Word));
      Made.first = CreateExtractValue(Both, 0);
      if (Value *Own = CarriesOut ? CreateExtractValue(Both, 1) : nullptr)
        Made.second = Made.second ? CreateOr(Made.second, Own) : Own;
    }
  }
  InFlags = Made.second;
  return Made;
}

std::pair<Value *, Value *>
WordWriter::multiply(Value *A, Value *B, bool IsWide, ArrayRef<Value *> Terms) {
  Type *Whole = getIntNTy(Bits << IsWide);
  Value *Left = resized(A, Whole);
  Value *Product = CreateMul(Left, resized(B, Whole));
  for (Value *Term : Terms)
    if (Term)
      Product = CreateAdd(Product, resized(Term, Whole));
  if (isX86(*BB) && !(IsWide && MultipliesWithoutFlags))
    InFlags = nullptr;
  Value *Low = wordOf(Product, 0);
  return {Low, IsWide ? wordOf(Product, 1) : nullptr};
}

Value *WordWriter::logic(unsigned Opcode, Value *A, Value *B) {
  Value *Left = resized(A, getIntNTy(Bits));
  Value *Right = resized(B, getIntNTy(Bits));
  if (isX86(*BB))
    InFlags = nullptr;
  return CreateBinOp(static_cast<Instruction::BinaryOps>(Opcode), Left, Right);
}

Value *WordWriter::wordOf(Value *Integer, unsigned Index) {
  return CreateZExtOrTrunc(Index ? CreateLShr(Integer, Index * Bits) : Integer,
                           getIntNTy(Bits));
}

Value *WordWriter::join(ArrayRef<Value *> Words, Type *Whole) {
  Value *Joined = resized(Words.front(), Whole);
  for (unsigned I = 1; I < Words.size(); ++I)
    Joined = CreateOr(Joined, CreateShl(resized(Words[I], Whole), I * Bits));
  return Joined;
}

static bool isPartOfAddress(const Value &V) {
  return isa<GetElementPtrInst>(V) ||
         (isa<BinaryOperator>(V) && all_of(V.users(), [](const User *Reader) {
            return isa<GetElementPtrInst>(Reader);
          }));
}

void WordWriter::keep(Instruction &I) {
  I.moveBefore(*BB, GetInsertPoint());
  if (isX86(*BB) && !isa<LoadInst, StoreInst>(I) && !isPartOfAddress(I))
    InFlags = nullptr;
}

} // namespace optsched
