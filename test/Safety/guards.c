// Six results are cheaper to hold across the call than twelve operands. But
// what may trap stays behind the branch that guards it.
// RUN: export OPTSCHED_OPTIONS=TRADE_SPILLS_PERCENT=0
// RUN: m4="--target=thumbv7em-none-eabihf -mcpu=cortex-m4 -S %s $VERIFY -o -"
// RUN: ours -DTYPE=int -DOPERATOR=^ $m4 >/dev/null && some function '.hoisted > 0'
// RUN: ours -DTYPE=int -DOPERATOR=/ $m4 | FileCheck %s -DOPCODE=sdiv
// RUN: ours -DTYPE=double -DOPERATOR=/ -S %s $VERIFY -o - | FileCheck %s -DOPCODE=divsd
// CHECK-NOT: [[OPCODE]]
// CHECK: {{cbn?z|beq|bne|je|jne}}
// CHECK: [[OPCODE]]

#ifndef TYPE
#define TYPE int
#define OPERATOR / // NOLINT(bugprone-macro-parentheses)
#endif

void tick(void);
void use(TYPE);

void guarded(const TYPE *Pairs, int IsSafe) {
  TYPE Held[12];
#pragma unroll
  for (int I = 0; I < 12; ++I)
    Held[I] = Pairs[I];
  tick();
  if (IsSafe) {
#pragma unroll
    for (int I = 0; I < 6; ++I)
      use(Held[I] OPERATOR Held[I + 6]);
  }
  tick();
}
