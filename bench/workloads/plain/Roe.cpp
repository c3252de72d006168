//===- Roe.cpp - An approximate Riemann solver for Euler's equations ------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

constexpr double Gamma = 1.4;

INLINE double dot(const double *A, const double *B) {
  return A[0] * B[0] + A[1] * B[1] + A[2] * B[2];
}

struct Gas {
  double Density, Pressure, Velocity[3], Enthalpy;
};

/// The offsets keep the density and the pressure positive.
INLINE Gas load(const double *In) {
  Gas G = {2 + In[0], 2 + In[1], {In[2], In[3], In[4]}, 0};
  G.Enthalpy = Gamma / (Gamma - 1) * G.Pressure / G.Density +
               dot(G.Velocity, G.Velocity) / 2;
  return G;
}

/// The entropy fix keeps a wave's speed away from zero.
INLINE double magnitude(double Speed, double Least) {
  Speed = __builtin_fabs(Speed);
  return Speed > Least ? Speed : Least;
}

/// Each face is the state on either side, then its area as a vector.
KERNEL(roeFlux, double) {
  for (; Count--; In += 13, Out += 5) {
    Gas L = load(In), R = load(In + 5);
    double Area = __builtin_sqrt(dot(In + 10, In + 10)), PerArea = 1 / Area;
    double Ratio = __builtin_sqrt(R.Density / L.Density),
           Share = 1 / (1 + Ratio);
    double Normal[3], Mean[3], Jump[3];
    for (int I = 0; I < 3; ++I) {
      Normal[I] = In[10 + I] * PerArea;
      Mean[I] = (L.Velocity[I] + Ratio * R.Velocity[I]) * Share;
      Jump[I] = R.Velocity[I] - L.Velocity[I];
    }
    double Density = Ratio * L.Density, Kinetic = dot(Mean, Mean) / 2;
    double Enthalpy = (L.Enthalpy + Ratio * R.Enthalpy) * Share;
    double Square = (Gamma - 1) * (Enthalpy - Kinetic),
           Sound = __builtin_sqrt(Square);
    double Speed = dot(Mean, Normal), Across = dot(Jump, Normal),
           Least = 0.1 * Sound;

    double PerSquare = 1 / Square,
           Acoustic = (R.Pressure - L.Pressure) * PerSquare;
    double Impact = Density * Sound * Across * PerSquare;
    double Slow = magnitude(Speed - Sound, Least) * (Acoustic - Impact) / 2;
    double Fast = magnitude(Speed + Sound, Least) * (Acoustic + Impact) / 2;
    double Entropy =
        magnitude(Speed, Least) * (R.Density - L.Density - Acoustic);
    double Shear = magnitude(Speed, Least) * Density;

    double LeftMass = L.Density * dot(L.Velocity, Normal),
           RightMass = R.Density * dot(R.Velocity, Normal);
    double Waves = Slow + Fast + Entropy,
           Push = (Fast - Slow) * Sound - Shear * Across;
    Out[0] = Area / 2 * (LeftMass + RightMass - Waves);
    for (int I = 0; I < 3; ++I)
      Out[1 + I] = Area / 2 *
                   (LeftMass * L.Velocity[I] + RightMass * R.Velocity[I] +
                    (L.Pressure + R.Pressure - Push) * Normal[I] -
                    Waves * Mean[I] - Shear * Jump[I]);
    Out[4] = Area / 2 *
             (LeftMass * L.Enthalpy + RightMass * R.Enthalpy -
              (Slow + Fast) * Enthalpy - Entropy * Kinetic - Push * Speed -
              Shear * dot(Mean, Jump));
  }
}
