// AArch64's calls keep only the low halves of v8 to v15, so LLVM spills the
// vector constants that it hoists from a loop with a call.
// RUN: flags='--target=aarch64-linux-gnu -fno-unroll-loops'
// RUN: stock $flags -S %s -o stock.s && ours EFFORT=DEEP $flags $VERIFY -S %s -o ours.s
// RUN: some function '.function == "scan" and .weighted_spills_before > 0 and .weighted_spills_after == 0'
// RUN: run() { stock $flags -static -fuse-ld=lld $1.s -o $1 && qemu-aarch64 $1; }
// RUN: run stock >expected && test -s expected && run ours | diff expected -

#include <stdio.h>

typedef unsigned Lanes __attribute__((vector_size(16)));

__attribute__((noinline)) void show(Lanes Token) {
  printf("%x %x %x %x\n", Token[0], Token[1], Token[2], Token[3]);
}

__attribute__((noinline)) void scan(const Lanes *Text, long Count) {
  for (long I = 0; I < Count; ++I) {
    const Lanes Mixed = (Text[I] ^ (Lanes){1, 2, 3, 4}) * (Lanes){3, 5, 7, 11};
    show((Mixed | (Lanes){8, 0, 64, 2}) - (Lanes){9, 2, 9, 4});
  }
}

int main(int Count, char **Arguments) {
  (void)Arguments;
  static Lanes Text[3] = {{1, 20, 300, 4000}, {5, 6, 7, 8}, {99, 98, 97, 96}};
  scan(Text, Count + 2);
}
