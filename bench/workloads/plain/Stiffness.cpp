//===- Stiffness.cpp - Element matrices of trilinear hexahedra ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

constexpr int Nodes = 8, Triangle = Nodes * (Nodes + 1) / 2;

static constexpr double side(int Node, int Axis) {
  return Node >> Axis & 1 ? 1 : -1;
}

/// The shape functions' derivatives at each Gauss point.
constexpr struct ShapeTable {
  double Slope[Nodes][Nodes][3] = {};
  constexpr ShapeTable() {
    constexpr double Gauss = 0.57735026918962576451;
    for (int Point = 0; Point < Nodes; ++Point)
      for (int Node = 0; Node < Nodes; ++Node)
        for (int Axis = 0; Axis < 3; ++Axis) {
          double Product = side(Node, Axis) / 8;
          for (int Other = 0; Other < 3; ++Other)
            if (Other != Axis)
              Product *= 1 + Gauss * side(Node, Other) * side(Point, Other);
          Slope[Point][Node][Axis] = Product;
        }
  }
} Shapes;

INLINE void addPoint(const double (*Corner)[3], const double (*Slope)[3],
                     double *Matrix) {
  double Jacobian[3][3], Cofactor[3][3], Gradient[Nodes][3];
#pragma unroll
  for (int I = 0; I < 3; ++I)
#pragma unroll
    for (int J = 0; J < 3; ++J) {
      Jacobian[I][J] = Corner[0][I] * Slope[0][J];
#pragma unroll
      for (int Node = 1; Node < Nodes; ++Node)
        Jacobian[I][J] += Corner[Node][I] * Slope[Node][J];
    }
#pragma unroll
  for (int I = 0; I < 3; ++I)
#pragma unroll
    for (int J = 0; J < 3; ++J) {
      const double *A = Jacobian[(I + 1) % 3], *B = Jacobian[(I + 2) % 3];
      Cofactor[I][J] =
          A[(J + 1) % 3] * B[(J + 2) % 3] - A[(J + 2) % 3] * B[(J + 1) % 3];
    }
  auto Dot = [](const double *A, const double *B) {
    return A[0] * B[0] + A[1] * B[1] + A[2] * B[2];
  };
  double Weight = 1 / Dot(Jacobian[0], Cofactor[0]);
#pragma unroll
  for (int I = 0; I < Nodes; ++I) {
#pragma unroll
    for (int Axis = 0; Axis < 3; ++Axis)
      Gradient[I][Axis] = Dot(Cofactor[Axis], Slope[I]);
#pragma unroll
    for (int J = 0; J <= I; ++J)
      Matrix[I * (I + 1) / 2 + J] += Weight * Dot(Gradient[I], Gradient[J]);
  }
}

/// Laplace's operator on each element. The input distorts a cube.
KERNEL(hexStiffness, double) {
  for (; Count--; Out += Triangle) {
    double Corner[Nodes][3];
    for (int Node = 0; Node < Nodes; ++Node)
      for (int Axis = 0; Axis < 3; ++Axis)
        Corner[Node][Axis] = side(Node, Axis) + 0.2 * *In++;
    __builtin_memset(Out, 0, Triangle * sizeof(double));
    for (const auto &Slope : Shapes.Slope)
      addPoint(Corner, Slope, Out);
  }
}
