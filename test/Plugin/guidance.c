// Where the registers just suffice, LLVM's allocator spills unless it is
// guided.
// RUN: export OPTSCHED_OPTIONS=TRADE_SPILLS_PERCENT=0
// RUN: flags="-march=znver4 -S %s $VERIFY"
// RUN: ours GUIDE_ALLOCATOR=NO $flags -o plain.s && fails grep '"guided":true' stats
// RUN: ours $flags -Rpass=optsched -o guided.s 2>&1 | FileCheck %s
// RUN: some region .guided && test $(spills guided.s) = 0 && test $(spills plain.s) -gt 0
// CHECK: guided the allocator in XMM

// Where they do not, it spills what the model expects, and computes the same.
// RUN: ours -mavx2 $VERIFY -g -S $KERNELS -o kernels.s && computes_correctly kernels.s
// RUN: some region '.guided and .model_spills_after > 0 and .block_spills_after <= 1.2 * .model_spills_after'

typedef unsigned Lanes __attribute__((vector_size(64)));

static Lanes rotate(Lanes X, int By) { return X << By | X >> (32 - By); }

void stir(Lanes *restrict State, const Lanes *restrict Input) {
  Lanes Keys[16];
  Lanes Rows[16];
#pragma unroll
  for (int I = 0; I < 16; ++I)
    Rows[I] = I % 2 ? Input[I / 2] + Input[I / 2 + 8]
                    : Input[I / 2] ^ Input[I / 2 + 8];
#pragma unroll
  for (int I = 0; I < 16; ++I)
    Keys[I] =
        I % 2 ? Rows[I / 2] | Rows[I / 2 + 8] : Rows[I / 2] * Rows[I / 2 + 8];
#pragma unroll
  for (int I = 0; I < 16; ++I)
    Rows[I] = State[I];
#pragma unroll
  for (int Step = 0; Step < 112; ++Step) {
    const int Skew = Step / 8 % 2;
    const int A = Step / 2 % 4;
    const int B = 4 + (A + Skew) % 4;
    const int C = 8 + (A + 2 * Skew) % 4;
    const int D = 12 + (A + 3 * Skew) % 4;
    Rows[A] += Keys[Step * (Step / 16 * 2 + 1) % 16] + Rows[B];
    Rows[D] = rotate(Rows[D] ^ Rows[A], 13);
    Rows[C] += Rows[D];
    Rows[B] = rotate(Rows[B] ^ Rows[C], 9);
  }
#pragma unroll
  for (int I = 0; I < 8; ++I)
    State[I] = Rows[I] ^ Rows[I + 8];
}
