//===- Skinning.cpp - Dual-quaternion skinning of a crowd -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

constexpr int Bones = 16, Influences = 4;

struct Vector {
  Float8 X, Y, Z;
};

INLINE Vector operator+(Vector A, Vector B) {
  return {A.X + B.X, A.Y + B.Y, A.Z + B.Z};
}
INLINE Vector operator*(Float8 S, Vector A) {
  return {S * A.X, S * A.Y, S * A.Z};
}
INLINE Float8 dot(Vector A, Vector B) {
  return A.X * B.X + A.Y * B.Y + A.Z * B.Z;
}
INLINE Vector cross(Vector A, Vector B) {
  return {A.Y * B.Z - A.Z * B.Y, A.Z * B.X - A.X * B.Z, A.X * B.Y - A.Y * B.X};
}

struct Pose {
  Vector Real, Dual;
  Float8 RealW, DualW;
};

/// A position, a normal and a tangent. Weights are relative to the first bone.
struct Vertex {
  float Frame[3][3], Weight[Influences - 1];
  uint32_t Bone[Influences];
};

/// Each lane poses the same mesh differently. The poses precede the mesh.
KERNEL(skinning, Vector) {
  auto *Poses = reinterpret_cast<const Pose *>(In);
  auto *Mesh = reinterpret_cast<const Vertex *>(Poses + Bones);
  for (; Count--; ++Mesh, Out += 3) {
    const Pose &First = Poses[Mesh->Bone[0] % Bones];
    Pose Sum = First;
#pragma unroll
    for (int I = 1; I < Influences; ++I) {
      const Pose &Next = Poses[Mesh->Bone[I] % Bones];
      // A quaternion and its negation are one rotation: blend the nearer.
      Float8 Cosine = dot(First.Real, Next.Real) + First.RealW * Next.RealW;
      Float8 Weight = Mesh->Weight[I - 1] * Mesh->Weight[I - 1] - Float8{};
      Weight = Cosine < 0 ? -Weight : Weight;
      Sum = {Sum.Real + Weight * Next.Real, Sum.Dual + Weight * Next.Dual,
             Sum.RealW + Weight * Next.RealW, Sum.DualW + Weight * Next.DualW};
    }
    Float8 Scale = 2 / (dot(Sum.Real, Sum.Real) + Sum.RealW * Sum.RealW);
    Vector Shift = Sum.RealW * Sum.Dual + -Sum.DualW * Sum.Real +
                   cross(Sum.Real, Sum.Dual);
#pragma unroll
    for (int I = 0; I < 3; ++I) {
      const float *Rest = Mesh->Frame[I];
      Vector V = {Rest[0] - Float8{}, Rest[1] - Float8{}, Rest[2] - Float8{}};
      Vector Turn = cross(Sum.Real, cross(Sum.Real, V) + Sum.RealW * V);
      Out[I] = V + Scale * (I ? Turn : Turn + Shift);
    }
  }
}
