//===- Biquad.cpp - An equaliser of second-order sections -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

constexpr int Bands = 10;

struct Section {
  float B0, B1, B2, A1, A2, First, Second;
};

/// Transposed direct form II. The coefficients precede the samples, and are
/// scaled to keep the poles inside the unit circle.
KERNEL(biquadCascade, float) {
  Section Sections[Bands];
#pragma unroll
  for (int I = 0; I < Bands; ++I, In += 5)
    Sections[I] = {1 + In[0] / 8, In[1] / 2, In[2] / 4, In[3] / 2,
                   In[4] / 4,     0,         0};
  while (Count--) {
    float X = *In++;
#pragma unroll
    for (Section &S : Sections) {
      float Y = S.B0 * X + S.First;
      S.First = S.B1 * X + S.Second - S.A1 * Y;
      S.Second = S.B2 * X - S.A2 * Y;
      X = Y;
    }
    *Out++ = X;
  }
}
