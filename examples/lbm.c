// A D3Q19 lattice-Boltzmann collide-and-stream step: the shape of SPEC's lbm
// hot loop.
static const int Cx[19] = {0,  1, -1, 0, 0,  0, 0, 1, -1, 1,
                           -1, 1, -1, 1, -1, 0, 0, 0, 0};
static const int Cy[19] = {0,  0, 0, 1, -1, 0, 0,  1, 1, -1,
                           -1, 0, 0, 0, 0,  1, -1, 1, -1};
static const int Cz[19] = {0, 0, 0, 0,  0,  1, -1, 0,  0, 0,
                           0, 1, 1, -1, -1, 1, 1,  -1, -1};

void lbm(const double *restrict Source, double *restrict Target, long Cells) {
  for (long I = 0; I < Cells; I++) {
    const double *F = Source + I * 20;
    double Rho = 0, X = 0, Y = 0, Z = 0;
#pragma unroll
    for (int K = 0; K < 19; K++) {
      Rho += F[K];
      if (Cx[K])
        X += Cx[K] * F[K];
      if (Cy[K])
        Y += Cy[K] * F[K];
      if (Cz[K])
        Z += Cz[K] * F[K];
    }
    X /= Rho, Y /= Rho, Z /= Rho;
    double Speed = 1.5 * (X * X + Y * Y + Z * Z);
#pragma unroll
    for (int K = 0; K < 19; K++) {
      double E = 0, Weight = K == 0 ? 1. / 3 : K < 7 ? 1. / 18 : 1. / 36;
      if (Cx[K])
        E += Cx[K] * X;
      if (Cy[K])
        E += Cy[K] * Y;
      if (Cz[K])
        E += Cz[K] * Z;
      Target[(I + Cx[K] + Cy[K] * 10 + Cz[K] * 100 + 111) * 20 + K] =
          -.95 * F[K] + Weight * 1.95 * Rho * (1 + E * (4.5 * E + 3) - Speed);
    }
  }
}
