// A D3Q19 lattice-Boltzmann collide-and-stream step: the shape of SPEC's lbm
// hot loop.
static const int cx[19] = {0,  1, -1, 0, 0,  0, 0, 1, -1, 1,
                           -1, 1, -1, 1, -1, 0, 0, 0, 0};
static const int cy[19] = {0,  0, 0, 1, -1, 0, 0,  1, 1, -1,
                           -1, 0, 0, 0, 0,  1, -1, 1, -1};
static const int cz[19] = {0, 0, 0, 0,  0,  1, -1, 0,  0, 0,
                           0, 1, 1, -1, -1, 1, 1,  -1, -1};

void lbm(const double *restrict src, double *restrict dst, long cells) {
  for (long i = 0; i < cells; i++) {
    const double *f = src + i * 20;
    double rho = 0, x = 0, y = 0, z = 0;
#pragma unroll
    for (int k = 0; k < 19; k++) {
      rho += f[k];
      if (cx[k])
        x += cx[k] * f[k];
      if (cy[k])
        y += cy[k] * f[k];
      if (cz[k])
        z += cz[k] * f[k];
    }
    x /= rho, y /= rho, z /= rho;
    double speed = 1.5 * (x * x + y * y + z * z);
#pragma unroll
    for (int k = 0; k < 19; k++) {
      double e = 0, weight = k == 0 ? 1. / 3 : k < 7 ? 1. / 18 : 1. / 36;
      if (cx[k])
        e += cx[k] * x;
      if (cy[k])
        e += cy[k] * y;
      if (cz[k])
        e += cz[k] * z;
      dst[(i + cx[k] + cy[k] * 10 + cz[k] * 100 + 111) * 20 + k] =
          -.95 * f[k] + weight * 1.95 * rho * (1 + e * (4.5 * e + 3) - speed);
    }
  }
}
