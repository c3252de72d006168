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

// As long, but made of short chains, which the core overlaps by itself.
extern "C" void blend(float *Out, const float *In, int Count) {
#pragma clang loop vectorize(disable) unroll_count(8)
  for (int I = 0; I < Count; ++I)
    Out[I] = In[I] * In[I + 1] + In[I + 2];
}

// One long chain, on the x87.
extern "C" void extended(long double *__restrict Out, const long double *In,
                         int Count) {
  for (int I = 0; I < Count; ++I) {
    long double Sum = 1;
#pragma unroll
    for (int Term = 0; Term < 80; ++Term)
      Sum = Sum * In[I] + 2;
    Out[I] = Sum;
  }
}

int main() { drive(series, {{1, 1, 1}, 0, true}); }
