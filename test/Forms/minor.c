// Arithmetic that is a small part of its function's work gets no trial of
// forms.
//
// RUN: ours -c %s && some function '.form == "rows"'
// RUN: ours -DBESIDE_LOOPS -c %s && fails grep '"form"' stats
//
// It still has them, for the tuner and for a tuned file.
// RUN: ours TEST_FORM=rows -DBESIDE_LOOPS -c %s
// RUN: some function '.form == "rows"'

typedef unsigned long Limb;

void add(Limb *restrict Sum, const Limb *A, const Limb *B) {
  unsigned __int128 Wide = 0;
#pragma unroll
  for (int I = 0; I < 6; ++I) {
    Wide = (Wide >> 64) + A[I] + B[I];
    Sum[I] = (Limb)Wide;
  }
#ifdef BESIDE_LOOPS
  for (Limb I = 0; I < A[6]; ++I)
    for (Limb J = 0; J < B[6]; ++J)
      Sum[I] = A[Sum[J] ^ B[I]] * J;
#endif
}
