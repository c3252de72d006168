//===- Gravity.cpp - Forces for a Hermite n-body integrator ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

constexpr int Group = 2, Sources = 64;
constexpr double Softening = 0.01;

INLINE Double4 squareRoot(Double4 X) {
  return Double4{__builtin_sqrt(X[0]), __builtin_sqrt(X[1]),
                 __builtin_sqrt(X[2]), __builtin_sqrt(X[3])};
}

/// Sums acceleration, jerk and potential for eight bodies at a time. Each body
/// is a position and a velocity. The sources, which add a mass, come first.
KERNEL(nbody, Double4) {
  auto *First = reinterpret_cast<const double *>(In);
  for (In += Sources * 7 / 4; Count--; In += Group * 6, Out += Group * 7) {
    Double4 Sum[Group][7] = {};
    for (const double *Source = First; Source != First + Sources * 7;
         Source += 7)
#pragma unroll
      for (int Body = 0; Body < Group; ++Body) {
        Double4 D[6];
#pragma unroll
        for (int I = 0; I < 6; ++I)
          D[I] = Source[I] - In[Body * 6 + I];
        Double4 Square =
            1 / (Softening + D[0] * D[0] + D[1] * D[1] + D[2] * D[2]);
        Double4 Approach =
            -3 * Square * (D[0] * D[3] + D[1] * D[4] + D[2] * D[5]);
        Double4 Potential = Source[6] * squareRoot(Square),
                Pull = Potential * Square;
#pragma unroll
        for (int I = 0; I < 3; ++I) {
          Sum[Body][I] += Pull * D[I];
          Sum[Body][3 + I] += Pull * (D[3 + I] + Approach * D[I]);
        }
        Sum[Body][6] -= Potential;
      }
    __builtin_memcpy(Out, Sum, sizeof(Sum));
  }
}
