// A loop whose turn is one chain, and longer than a core's scheduler.

#include "../campaign/loops/Prelude.h"

extern "C" [[gnu::noinline]] float series(float *Out, float *, const float *In,
                                          int Count, float Scale) {
#pragma clang loop unroll(disable) interleave(disable)
  for (int I = 0; I < Count; ++I) {
    const float X = In[I] / (1 + In[I] * In[I]);
    float Sum = Scale;
#pragma unroll
    for (int Term = 0; Term < 48; ++Term)
      Sum = (Sum + X) * X - Scale;
    Out[I] = Sum;
  }
  return 0;
}

int main() { drive(series, {{1, 1, 1}, 0, true}); }
