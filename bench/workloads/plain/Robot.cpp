//===- Robot.cpp - The joint torques of a robot's arm ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

constexpr int Joints = 6;

struct Vector {
  double X, Y, Z;
};

INLINE Vector operator+(Vector A, Vector B) {
  return {A.X + B.X, A.Y + B.Y, A.Z + B.Z};
}
INLINE Vector operator*(Vector A, Vector B) {
  return {A.X * B.X, A.Y * B.Y, A.Z * B.Z};
}
INLINE Vector cross(Vector A, Vector B) {
  return {A.Y * B.Z - A.Z * B.Y, A.Z * B.X - A.X * B.Z, A.X * B.Y - A.Y * B.X};
}

/// Each link's frame is at its joint, and along its principal axes.
struct Link {
  Vector Origin, Centre, Inertia;
  double Mass;
};

/// Turns about its Z axis, which is its parent's X.
struct Joint {
  double Cos, Sin, Speed, Acceleration;

  Vector toChild(Vector V) const {
    return {Cos * V.Y + Sin * V.Z, Cos * V.Z - Sin * V.Y, V.X};
  }
  Vector toParent(Vector V) const {
    return {V.Z, Cos * V.X - Sin * V.Y, Sin * V.X + Cos * V.Y};
  }
};

/// The recursive Newton-Euler algorithm. The links precede the arm's states.
KERNEL(inverseDynamics, double) {
  auto *Links = reinterpret_cast<const Link *>(In);
  auto *State = reinterpret_cast<const Joint *>(Links + Joints);
  for (; Count--; State += Joints, Out += Joints) {
    Vector Spin = {}, SpinUp = {}, Linear = {9.81, 0, 0}, Force[Joints],
           Moment[Joints];
    auto At = [&](Vector Point) {
      return Linear + cross(SpinUp, Point) + cross(Spin, cross(Spin, Point));
    };
#pragma unroll
    for (int I = 0; I < Joints; ++I) {
      const Link &L = Links[I];
      const Joint &J = State[I];
      Linear = J.toChild(I ? At(L.Origin) : Linear);
      Spin = J.toChild(Spin);
      SpinUp = J.toChild(SpinUp) +
               Vector{Spin.Y * J.Speed, -Spin.X * J.Speed, J.Acceleration};
      Spin.Z += J.Speed;
      Force[I] = Vector{L.Mass, L.Mass, L.Mass} * At(L.Centre);
      Moment[I] = L.Inertia * SpinUp + cross(Spin, L.Inertia * Spin) +
                  cross(L.Centre, Force[I]);
    }
#pragma unroll
    for (int I = Joints - 1; I > 0; --I) {
      Out[I] = Moment[I].Z;
      Vector Passed = State[I].toParent(Force[I]);
      Force[I - 1] = Force[I - 1] + Passed;
      Moment[I - 1] = Moment[I - 1] + State[I].toParent(Moment[I]) +
                      cross(Links[I].Origin, Passed);
    }
    Out[0] = Moment[0].Z;
  }
}
