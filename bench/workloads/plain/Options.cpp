//===- Options.cpp - Prices and sensitivities of European options ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

constexpr float Log2 = 0.69314718F;

INLINE Float8 squareRoot(Float8 X) {
  Float8 Root = {};
#pragma unroll
  for (int I = 0; I < 8; ++I)
    Root[I] = __builtin_sqrtf(X[I]);
  return Root;
}

INLINE Float8 exponential(Float8 X) {
  // Adding this rounds to an integer, and leaves it in the low bits.
  constexpr float Shifter = 0x1.8p23F;
  Float8 Shifted = X * (1 / Log2) + Shifter, R = X - (Shifted - Shifter) * Log2;
  Float8 Sum = R * (1.F / 720) + 1.F / 120;
  Sum = ((((Sum * R + 1.F / 24) * R + 1.F / 6) * R + 0.5F) * R + 1) * R + 1;
  return Float8(Word8(Sum) + (Word8(Shifted) << 23));
}

INLINE Float8 logarithm(Float8 X) {
  constexpr int32_t HalfRoot2 = 0x3f3504f3;
  Int8 Power = (Int8(X) - HalfRoot2) >> 23;
  Float8 Mantissa = Float8(Word8(X) - (Word8(Power) << 23));
  Float8 S = (Mantissa - 1) / (Mantissa + 1), Q = S * S;
  return __builtin_convertvector(Power, Float8) * Log2 +
         S * (((Q * (2.F / 7) + 0.4F) * Q + 2.F / 3) * Q + 2);
}

INLINE Float8 density(Float8 X) {
  return 0.39894228F * exponential(-0.5F * X * X);
}

/// Zelen and Severo's approximation of the normal distribution.
INLINE Float8 cumulative(Float8 X) {
  Float8 T = 1 / (1 + 0.2316419F * Float8(Int8(X) & INT32_MAX));
  Float8 Sum = (1.330274429F * T - 1.821255978F) * T + 1.781477937F;
  Float8 Tail = density(X) * T * ((Sum * T - 0.356563782F) * T + 0.319381530F);
  return X < 0 ? Tail : 1 - Tail;
}

/// Writes a call's price, delta, gamma, vega, theta and rho.
KERNEL(blackScholes, Float8) {
  for (; Count--; In += 6, Out += 6) {
    Float8 Spot = 100 + 20 * In[0], Strike = 100 + 20 * In[1],
           Years = 1.5F + In[2];
    Float8 Rate = 0.04F + 0.02F * In[3], Yield = 0.02F + 0.01F * In[4],
           Volatility = 0.3F + 0.1F * In[5];
    Float8 Root = squareRoot(Years), Spread = Volatility * Root;
    Float8 D = (logarithm(Spot / Strike) + (Rate - Yield) * Years) / Spread +
               Spread / 2;
    Float8 Carry = exponential(-Yield * Years), Delta = Carry * cumulative(D);
    Float8 Owed = Strike * exponential(-Rate * Years) * cumulative(D - Spread);
    Float8 Peak = Carry * density(D), Vega = Spot * Peak * Root;
    Out[0] = Spot * Delta - Owed;
    Out[1] = Delta;
    Out[2] = Peak / (Spot * Spread);
    Out[3] = Vega;
    Out[4] =
        Yield * Spot * Delta - Rate * Owed - Vega * Volatility / (2 * Years);
    Out[5] = Years * Owed;
  }
}
