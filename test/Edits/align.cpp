// Hot code that must spill 32-byte vectors gets an aligned frame, unless that
// would need a base pointer, or the stack is scarce.
// RUN: flags="-mavx2 -S %s $VERIFY"
// RUN: stock $flags -o - | fails grep 'andq.*-32, %%rsp'
// RUN: ours $flags -Rpass=optsched -o ours.s 2>remarks && FileCheck %s <ours.s
// RUN: grep 'aligned the frame for its spills' remarks && ignores_debug_info $flags
// RUN: stock --driver-mode=g++ -mavx2 %s -o expected && ./expected >expected.txt
// RUN: agrees() { clang++ $1 -o actual && ./actual | diff expected.txt -; }
// RUN: agrees ours.s

// RUN: unaligned() { ours "$@" $flags -o - | fails grep 'andq.*-32, %%rsp' && every region '.aligned_frame == false' '.outcome == "applied"'; }
// RUN: unaligned TEST_RANDOM_ORDERS=YES -mcmodel=kernel -fno-pic
// RUN: unaligned TEST_RANDOM_ORDERS=YES -Os
// RUN: unaligned TEST_RANDOM_ORDERS=YES TRADE_SPILLS_PERCENT=0

// Random orders align it too, and no trial stands between them and the code.
// RUN: ours TEST_RANDOM_ORDERS=YES $flags -o random.s && FileCheck %s <random.s
// RUN: survives_random_orders --driver-mode=g++ -mavx2 %s

// A tuned entry holds the edit. This measure counts unaligned spills.
// RUN: cp %s input.cpp
// RUN: optsched tune --set DEVICE=CPU --set EFFORT=REPLAY --llvm $LLVM --budget 0 --function plain \
// RUN:   --build 'clang++ -O3 -mavx2 input.cpp -o program' --metric '\d+' \
// RUN:   --run 'llvm-objdump -d program | grep -cE "vmov(ups|dqu).*rsp"'
// RUN: grep -w align optsched.tuned
// RUN: ours EFFORT=REPLAY TUNED_FILE=optsched.tuned TUNED_STALE=ERROR $flags -o tuned.s && agrees tuned.s
// RUN: some region '.function == "plain" and .aligned_frame' && grep 'andq.*-32, %%rsp' tuned.s

#include <stdio.h>

using Lanes = unsigned __attribute__((vector_size(32)));

/// Twenty values go round a loop, in sixteen registers.
__attribute__((always_inline)) static inline void stir(Lanes *State,
                                                       int Turns) {
  Lanes Rows[20];
#pragma unroll
  for (int I = 0; I < 20; ++I)
    Rows[I] = State[I];
#pragma nounroll
  do {
#pragma unroll
    for (int I = 0; I < 20; ++I)
      Rows[I] += Rows[(I + 7) % 20] ^ Rows[(I + 11) % 20];
  } while (--Turns);
#pragma unroll
  for (int I = 0; I < 20; ++I)
    State[I] = Rows[I];
}

#define CALLED extern "C" __attribute__((noinline))

// CHECK-LABEL: {{^}}plain:
// CHECK:       andq $-32, %rsp
// CHECK-NOT:   vmov{{ups|dqu}} {{.*}}{{Spill|Reload}}
// CHECK:       vmov{{aps|dqa}} {{.*}} 32-byte Spill
// CHECK-NOT:   vmov{{ups|dqu}} {{.*}}{{Spill|Reload}}
CALLED void plain(Lanes *State, int Turns) { stir(State, Turns); }

// CHECK-LABEL: {{^}}withStackArguments:
// CHECK:       andq $-32, %rsp
CALLED void withStackArguments(Lanes *State, int Turns, long A, long B, long C,
                               long D, long E, long F) {
  stir(State, Turns);
  const Lanes Kept = State[0] * State[1];
  printf("%ld %ld %ld %ld %ld %ld %d\n", F, E, D, C, B, A, Turns);
  State[2] += Kept;
}

// CHECK-LABEL: {{^}}raiseIf:
CALLED void raiseIf(int Turns) {
  if (Turns % 2)
    throw Turns;
}

// CHECK-LABEL: {{^}}passedThrough:
// CHECK:       andq $-32, %rsp
CALLED void passedThrough(Lanes *State, int Turns) {
  stir(State, Turns);
  raiseIf(Turns);
  State[0] += 1;
}

// CHECK-LABEL: {{^}}catching:
// CHECK:       andq $-32, %rsp
CALLED void catching(Lanes *State, int Turns) {
  stir(State, Turns);
  const Lanes Kept = State[0] * State[1];
  try {
    passedThrough(State, Turns);
  } catch (int Thrown) {
    State[3] += Kept + Thrown;
  }
}

// CHECK-LABEL: {{^}}withArray:
// CHECK-NOT:   andq $-32, %rsp
// CHECK:       32-byte Spill
CALLED void withArray(Lanes *State, int Turns) {
  char *Text = static_cast<char *>(__builtin_alloca_with_align(Turns, 8));
  snprintf(Text, Turns, "%d", Turns);
  stir(State, Turns);
  puts(Text);
}

// CHECK-LABEL: {{^}}withAssembly:
// CHECK-NOT:   andq $-32, %rsp
// CHECK:       32-byte Spill
CALLED void withAssembly(Lanes *State, int Turns) {
  asm volatile("nop");
  stir(State, Turns);
}

int main(int Count, char **) {
  static Lanes State[20];
  for (int I = 0; I < 20; ++I)
    State[I] = Lanes{1, 2, 3, 4, 5, 6, 7, 8} * (I + Count);
  for (int Turns = Count + 4; Turns < Count + 8; ++Turns) {
    plain(State, Turns);
    withStackArguments(State, Turns, 1, 2, 3, 4, 5, 6);
    catching(State, Turns);
    withArray(State, Turns);
    withAssembly(State, Turns);
    try {
      passedThrough(State, Turns);
    } catch (int Thrown) {
      printf("caught %d of %d\n", Thrown, Count);
    }
  }
  for (const Lanes &Row : State)
    printf("%u %u\n", Row[0], Row[7]);
  return 0;
}
