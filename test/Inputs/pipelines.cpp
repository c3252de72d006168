// Loops that stall an in-order core, for the campaign's driver.

#include "../campaign/loops/Prelude.h"

#define KERNEL extern "C" [[gnu::noinline]]

KERNEL float polynomial(float *Out, float *, const float *In, int Count,
                        float Scale) {
#pragma nounroll
  for (int I = 0; I < Count; ++I)
    Out[I] = ((In[I] * Scale + 1) * In[I] + 2) * In[I] + 3;
  return 0;
}

KERNEL unsigned butterflies(unsigned *__restrict Low, unsigned *__restrict High,
                            const unsigned *, int Count, unsigned Root) {
#pragma nounroll
  for (int I = 0; I < Count; ++I) {
    const unsigned Term = High[I] * Root - (High[I] * 20159 >> 26) * 3329;
    High[I] = Low[I] - Term;
    Low[I] += Term;
  }
  return 0;
}

/// Its arrays advance at different speeds, so they may meet in any turn.
KERNEL unsigned decimate(unsigned *Out, unsigned *, const unsigned *In,
                         int Count, unsigned Scale) {
  unsigned Last = 0;
#pragma clang loop unroll(disable) vectorize(disable) interleave(disable)
  for (; Count; --Count, In += 2)
    *Out++ = Last = (In[0] * Scale + In[1]) * In[1] * In[0] >> 3;
  return Last;
}

int main() {
  drive(polynomial, {{1, 1, 1}, 0, true});
  drive(butterflies, {{1, 1, 1}, 0, false});
  drive(decimate, {{1, 1, 2}, 0, true});
}
