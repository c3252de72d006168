// A loop round one long chain takes the same time in any order, so nothing is
// forked for it, but for forms. Out of order, that is plain before any search.
// RUN: for target in "$A64" -march=x86-64; do \
// RUN:   in_turn SCOUTS=0 FORMS=NO $target -c %s -o ours.o && test ! -e forks && every function '.trials == 0' && \
// RUN:   stock $target -c %s -o stock.o && cmp stock.o ours.o || exit; \
// RUN: done
// RUN: in_turn SCOUTS=0 -c %s && test ! -e forks
// RUN: every region '.outcome == "at-bound" and (has("device") | not)' '.size > 64'

// A function with time to gain does fork.
// RUN: in_turn SCOUTS=0 -c $KERNELS && test -s forks

unsigned long chain(unsigned long X, const unsigned long *Keys, long Turns) {
#pragma nounroll
  do {
#pragma unroll
    for (int I = 0; I < 40; ++I)
      X = X * X ^ Keys[I];
    ++Keys;
  } while (--Turns);
  return X;
}
