// LLVM keeps accumulators out of the tuples that they come from and go to.
// RUN: export OPTSCHED_OPTIONS=FORMS=NO
// RUN: ARM='--target=arm-linux-gnueabihf -mcpu=cortex-a7'
// RUN: moves() { sed -n "/^$2:/,/End function/p" $1 | grep -cE 'mov\s+v[0-9]+\.(8|16)b|fmov|vorr' || true; }
// RUN: runs() { stock "${@:2}" -static -fuse-ld=lld ours.s -o ours && $1 ours | diff expected -; }
// RUN: stock $A64 -static -fuse-ld=lld %s -o stock && qemu-aarch64 stock >expected && test -s expected

// RUN: ours EFFORT=FAST JOIN_VARIABLES=NO $A64 -S %s -o apart.s
// RUN: every function '.joined == 0' && test $(moves apart.s rows) -ge 3
// RUN: ours EFFORT=FAST $A64 $VERIFY -Rpass=optsched -S %s -o ours.s 2>&1 | FileCheck %s
// RUN: for name in rows pairs %if llvm-19 %{ halves %}; do test $(moves ours.s $name) = 0 || exit; done
// RUN: runs qemu-aarch64 $A64
// RUN: ignores_debug_info EFFORT=FAST $A64 -S %s
// CHECK: joined {{[0-9]+}} values in function rows

// RUN: ours EFFORT=FAST $ARM $VERIFY -S %s -o ours.s
// RUN: test $(moves ours.s running) = 0 && runs qemu-arm $ARM

// RUN: at_random() { for seed in 1 2 3 4; do \
// RUN:   ours TEST_RANDOM_ORDERS=YES RANDOM_SEED=$seed "${@:2}" $VERIFY -S %s -o ours.s && \
// RUN:   every function '.outcome != "check-failed"' && some function '.joined > 0' && runs "$@" || return; done; }
// RUN: at_random qemu-aarch64 $A64 && at_random qemu-arm $ARM

// RUN: %if llvm-19 %{ ours EFFORT=REPLAY TUNED_FILE=$INPUTS/formats/tuned-v2-join.tuned TUNED_STALE=ERROR $A64 -S %s -o ours.s && \
// RUN:   some function '.decided_by == "clock" and .joined > 0' && runs qemu-aarch64 $A64 %}

#ifdef __ARM_NEON
#include <arm_neon.h>
#include <stdio.h>

#define KERNEL __attribute__((noinline)) void

KERNEL rows(uint32_t *Out, const uint32_t *In, int Count, int Adds) {
  uint32x4x4_t Sum = {0};
  do {
    const uint32x4x4_t Row = vld1q_u32_x4(In);
    for (int I = 0; I < 4; ++I)
      Sum.val[I] = vmlaq_u32(Sum.val[I], Row.val[I], Row.val[0]);
    In += 16;
  } while (--Count);
  if (Adds) {
    const uint32x4x4_t Old = vld1q_u32_x4(Out);
    for (int I = 0; I < 4; ++I)
      Sum.val[I] += Old.val[I];
  }
  vst1q_u32_x4(Out, Sum);
}

KERNEL pairs(uint32_t *Out, const uint32_t *In, int Count) {
  uint32x4x2_t Sum = vld2q_u32(Out);
  for (int I = 0; I < Count; ++I) {
    const uint32x4x2_t Next = vld2q_u32(In + 8 * I);
    Sum.val[0] = vmlaq_u32(Sum.val[0], Next.val[0], Next.val[0]);
    Sum.val[1] = vmlaq_u32(Sum.val[1], Next.val[0], Next.val[1]);
  }
  vst2q_u32(Out, Sum);
}

KERNEL running(uint32_t *Out, const uint32_t *In, int Count) {
  uint32x4x3_t Sum = {0};
  for (int I = 0; I < Count; ++I) {
    const uint32x4x3_t Next = vld3q_u32(In + 12 * I);
    for (int J = 0; J < 3; ++J)
      Sum.val[J] += Next.val[J];
    vst3q_u32(Out + 12 * I, Sum);
  }
}

KERNEL halves(uint32_t *Out, const uint32_t *In, int Count, int Adds) {
  uint32x2x4_t Sum = {0};
  do {
    const uint32x2x4_t Row = vld4_u32(In);
    for (int I = 0; I < 4; ++I)
      Sum.val[I] = vmla_u32(Sum.val[I], Row.val[I], Row.val[0]);
    In += 8;
  } while (--Count);
  if (Adds) {
    const uint32x2x4_t Old = vld4_u32(Out);
    for (int I = 0; I < 4; ++I)
      Sum.val[I] += Old.val[I];
  }
  vst4_u32(Out, Sum);
}

// The first value is needed again, so its copy must stay.
KERNEL again(uint32_t *Out, const uint32_t *In, int Count) {
  const uint32x4x2_t First = vld2q_u32(Out);
  uint32x4x2_t Sum = First;
  for (int I = 0; I < Count; ++I) {
    Sum.val[0] = vmlaq_u32(Sum.val[0], First.val[1], vld1q_u32(In + 4 * I));
    Sum.val[1] = vmlaq_u32(Sum.val[1], First.val[1], Sum.val[0]);
  }
  vst2q_u32(Out, Sum);
}

int main(void) {
  static uint32_t In[128];
  static uint32_t Out[128];
  for (int I = 0; I < 128; ++I)
    In[I] = I * 2654435761U;
  for (int Count = 0; Count < 7; ++Count) {
    running(Out + 32, In, Count);
    rows(Out, In, Count + 1, Count % 2);
    halves(Out + 20, In, Count + 1, Count % 2);
    pairs(Out + 8, In, Count);
    again(Out + 12, In, Count);
    for (int I = 0; I < 128; ++I)
      printf("%x\n", Out[I]);
  }
}
#endif
