// RUN: survives_random_orders %s

#include <setjmp.h>
#include <stdio.h>

static jmp_buf Start;

__attribute__((noinline)) static void retry(int Round) {
  if (Round < 4)
    longjmp(Start, 1);
}

int main(int Count, char **Arguments) {
  (void)Arguments;
  volatile long Sum = Count * 31L;
  volatile int Round = 0;
  const long Fixed = Count * 1009L + 17;
  setjmp(Start);
  Sum = Sum * Fixed + (Round ^ Count);
  Round = Round + 1;
  printf("%ld %ld\n", Sum, Fixed - Round);
  retry(Round);
  return 0;
}
