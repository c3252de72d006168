// No form and no order may leave a branch where stock's code has a selection.

// LLVM makes a branch of one selection in stock's code, and of another in the
// rebuilt carry chains, so the number of branches is the same.
// RUN: ours EFFORT=FAST $ADX -fno-unroll-loops -fno-slp-vectorize -DCARRIES \
// RUN:   -Rpass-missed=optsched -c %s 2>&1 | FileCheck %s
// CHECK: LLVM makes a branch of a selection in it

// With other spill code, LLVM would not predicate all three blocks.
// RUN: arm="--target=arm-linux-gnueabihf -mcpu=cortex-a7 -S %s"
// RUN: stock $arm -o stock.s && not grep -P '^\tb(eq|ne|mi|pl)' stock.s
// RUN: ours EFFORT=FAST $arm -o ours.s && not grep -P '^\tb(eq|ne|mi|pl)' ours.s
// RUN: some function '.refused.rule == "branches"'

// REQUIRES: llvm-19

#ifdef CARRIES
typedef unsigned long Limb;
typedef unsigned __int128 Wide;

static inline __attribute__((always_inline)) Limb
addRow(Limb *Sum, const Limb *A, const Limb *B, Limb Factor, Limb Carry) {
#pragma clang loop unroll(full)
  for (int I = 0; I < 4; ++I) {
    const Wide Total = ((Wide)A[I] * Factor) + B[I] + Carry;
    Sum[I] = Total;
    Carry = Total >> 64;
  }
  return Carry;
}

static inline __attribute__((always_inline)) void add(Limb *Out, const Limb *A,
                                                      const Limb *B,
                                                      const Limb *Limits,
                                                      long Count, Limb Other) {
  Limb Kept = 0;
  Limb Slow = 1;
  for (long J = 0; J < Count; ++J, A += 8, B += 8, Out += 8) {
    Limb Sum[4];
    const Limb Carry = addRow(Sum, A, B, 1, Kept);
    Slow = Slow * Slow * Slow < Limits[J] ? 38 : 0;
    const Limb First = B[1];
    Out[0] = Carry ? First : Sum[0];
    const Limb Second = B[2];
    Out[1] = Carry ? Second : Sum[1];
    Out[2] = Sum[2];
    Out[3] = Sum[3];
    Kept = Sum[1] < Sum[2] ? Kept : Other;
  }
  Out[0] = Kept;
  Out[1] = Slow;
}

static inline __attribute__((always_inline)) void
multiply(Limb *restrict Out, const Limb *A, const Limb *B, const Limb *Limits,
         long Count, Limb Factor) {
  Limb Kept = 0;
  Limb Slow = 1;
  for (long J = 0; J < Count; ++J, A += 8, B += 8, Out += 8) {
    Limb Sum[4];
    const Limb Carry = addRow(Sum, A, B, Factor, Kept);
    Slow = Slow * Slow * Slow > Limits[J] * Slow ? 38 : 0;
    Out[0] = Sum[0];
    Out[1] = Sum[1];
    Out[2] = Sum[2];
    const Limb Last = B[4];
    Out[3] = Carry ? Last : Sum[3];
    Kept = Carry ? 38 : 0;
  }
  Out[0] = Kept;
  Out[1] = Slow;
}

void both(Limb *Product, Limb *Sum, Limb *A, Limb *B, Limb *C, Limb *D,
          Limb *Limits, long Products, long Sums, Limb Factor) {
  add(Sum, C, D, Limits, Sums, Factor);
  multiply(Product, A, B, Limits, Products, Factor);
}
#else
void mix(unsigned *restrict Out, const unsigned *restrict In, unsigned Secret) {
  unsigned V0 = In[0];
  unsigned V1 = In[1];
  unsigned V2 = In[2];
  unsigned V3 = In[3];
  unsigned V4 = In[4];
  unsigned V5 = In[5];
  unsigned V6 = In[6];
  unsigned V7 = In[7];
  unsigned V8 = In[8];
  unsigned V9 = In[9];
  unsigned V10 = In[10];
  unsigned V11 = In[11];
  unsigned V12 = In[12];
  V0 ^= V0 + V3;
  V1 ^= V4 + V10;
  V2 ^= V12 + V4;
  V3 += V9 * V6;
  V4 += V1 * V9;
  V5 ^= V3 + V8;
  V6 ^= V9 + V5;
  V7 ^= V2 + V8;
  V8 += V7 * V8;
  V9 += V10 * V10;
  V10 += V9 * V5;
  V11 ^= V3 + V10;
  V12 += V7 * V1;
  if (Secret & 1) {
    Out[20] = V1 + V6;
    Out[30] = V9;
  }
  V0 += V10 * V2;
  V1 ^= V0 + V8;
  V2 += V9 * V3;
  V3 ^= V8 + V7;
  V4 ^= V7 + V9;
  V5 ^= V7 + V7;
  V6 += V7 * V4;
  V7 += V6 * V6;
  V8 ^= V7 + V0;
  V9 ^= V3 + V6;
  V10 ^= V5 + V1;
  V11 ^= V1 + V1;
  V12 += V2 * V10;
  if (Secret & 2) {
    Out[21] = V12 + V2;
    Out[31] = V3;
  }
  V0 ^= V12 + V5;
  V1 += V10 * V9;
  V2 ^= V12 + V8;
  V3 ^= V5 + V4;
  V4 += V7 * V7;
  V5 ^= V6 + V7;
  V6 += V8 * V1;
  V7 ^= V4 + V6;
  V8 += V0 * V11;
  V9 ^= V12 + V9;
  V10 ^= V9 + V0;
  V11 += V9 * V4;
  V12 ^= V11 + V12;
  if (Secret & 4) {
    Out[22] = V4 + V9;
    Out[32] = V12;
  }
  Out[0] = V0;
  Out[1] = V1;
  Out[2] = V2;
  Out[3] = V3;
  Out[4] = V4;
  Out[5] = V5;
  Out[6] = V6;
  Out[7] = V7;
  Out[8] = V8;
  Out[9] = V9;
  Out[10] = V10;
  Out[11] = V11;
  Out[12] = V12;
}
#endif
