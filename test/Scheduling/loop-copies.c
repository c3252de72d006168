// Pointers that are stepped before their last use end LLVM's loop in copies.
// RUN: flags="--target=riscv64-linux-gnu -march=rv64gc -fno-unroll-loops -S %s"
// RUN: ours $flags $VERIFY -o - | FileCheck %s
// RUN: test $LLVM -lt 22 || stock $flags -o - | fails FileCheck %s
// CHECK:     Inner Loop Header
// CHECK-NOT: mv
// CHECK:     bne

struct Bits {
  const char *Name;
  unsigned Capacity;
  unsigned Count;
  unsigned long Words[1];
};

void unite(struct Bits *To, const struct Bits *A, const struct Bits *B) {
  unsigned long *Out = To->Words;
  const unsigned long *Left = A->Words;
  const unsigned long *Right = B->Words;
  for (unsigned Count = To->Count, I = 0; I < Count; ++I) {
    const unsigned long Word = *Left++ | *Right++;
    *Out++ = Word;
  }
}
