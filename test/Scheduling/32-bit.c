// Few registers: each target must lose spills, and compute what stock does.
// RUN: check() { stock "${@:2}" -S %s -o stock.s && ours "${@:2}" $VERIFY -S %s -o ours.s && \
// RUN:   applied transform && test $(spills ours.s) -lt $(spills stock.s) && \
// RUN:   stock "${@:2}" -static -fuse-ld=lld stock.s -o stock && $1 stock >expected && test -s expected && \
// RUN:   stock "${@:2}" -static -fuse-ld=lld ours.s -o ours && $1 ours | diff expected -; }
// RUN: check qemu-i386 --target=i686-linux-gnu -msse2 -fno-slp-vectorize
// RUN: check qemu-arm --target=thumbv7em-linux-gnueabihf -mcpu=cortex-m7

// LLVM has no scheduler of its own for this core.
// RUN: A7='--target=arm-linux-gnueabihf -mcpu=cortex-a7 -fno-slp-vectorize'
// RUN: check qemu-arm $A7 -mthumb && check qemu-arm $A7 -marm
// RUN: ours USE_OPT_SCHED=NO $A7 -marm -S %s -o ours.s && cmp stock.s ours.s
// RUN: stock $A7 -marm -fplugin=$PLUGIN -mllvm -misched=ilpmax -S %s -o ours.s && cmp stock.s ours.s
// RUN: stock $A7 -mllvm -enable-misched -S %s -o stock.s
// RUN: ours USE_OPT_SCHED=NO $A7 -mllvm -enable-misched -S %s -o ours.s && cmp stock.s ours.s

// RUN: ours $A7 -Oz -S %s && every function '.outcome == "unsupported"'

// On the x87, a spill rounds.
// RUN: ours --target=i686-linux-gnu -mno-sse -DREAL=double -S %s
// RUN: some function '.function == "transform" and .outcome == "x87-precision"'

#include <stdio.h>

#ifndef REAL
#define REAL unsigned
#endif

enum { Half = 12, Size = 2 * Half };

__attribute__((noinline)) void transform(REAL *restrict Out, const REAL *In) {
  REAL Mixed[Size];
#pragma unroll
  for (int I = 0; I < Half; ++I) {
    Mixed[I] = In[I] + In[I + Half];
    Mixed[I + Half] = In[I] - In[I + Half];
  }
#pragma unroll
  for (int I = 0; I < Size; ++I)
    Out[I] = Mixed[I] * Mixed[(I + Half / 2) % Size];
}

int main(void) {
  REAL In[Size];
  REAL Out[Size];
  for (int I = 0; I < Size; ++I)
    In[I] = I * I * I + 7;
  transform(Out, In);
  for (int I = 0; I < Size; ++I)
    printf("%lld\n", (long long)Out[I]);
}
