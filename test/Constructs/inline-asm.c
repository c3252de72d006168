// RUN: survives_random_orders %s

#include <stdio.h>

__attribute__((noinline)) static long mix(long A, long B, long *Cell) {
  long Sum = A * 3;
  long Carry = B ^ 5;
  long Early;
  *Cell = A + B;
  __asm__("addq %2, %0\n\tadcq $0, %1"
          : "+r"(Sum), "+r"(Carry)
          : "r"(-B)
          : "cc");
  __asm__ volatile("shlq $1, (%0)" : : "r"(Cell) : "memory", "cc");
  __asm__("movq %1, %0\n\tsubq %2, %0"
          : "=&r"(Early)
          : "r"(Sum), "r"(A)
          : "cc");
  __asm__("rolq %%cl, %0" : "+a"(Carry) : "c"(B) : "cc", "rdx");
  const long Seen = *Cell + (A < B);
  __asm__ goto("testq $1, %0\n\tjnz %l1" : : "r"(A) : "cc" : Odd);
  return Sum * Carry + Early - Seen;
Odd:
  return Sum - Carry * Early + Seen;
}

int main(void) {
  long Cell = 0;
  for (long I = 0; I < 8; ++I)
    printf("%ld\n", mix(I * 977, 13 - I, &Cell));
  return 0;
}
