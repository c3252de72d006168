// Register-tiled kernels whose occupancy is set by VGPRs, not by LDS.
#include <hip/hip_runtime.h>

template <class T, int M, int N, int K>
__global__ __launch_bounds__(256) void gemmTile(const T *__restrict a,
                                                const T *__restrict b,
                                                T *__restrict c, int depth,
                                                int ld) {
  T sum[M][N] = {};
  int row = (blockIdx.y * 16 + threadIdx.y) * M,
      col = (blockIdx.x * 16 + threadIdx.x) * N;
  for (int k0 = 0; k0 < depth; k0 += K)
#pragma unroll
    for (int k = k0; k < k0 + K; k++)
#pragma unroll
      for (int i = 0; i < M; i++)
#pragma unroll
        for (int j = 0; j < N; j++)
          sum[i][j] += a[k * ld + row + i] * b[k * ld + col + j];
#pragma unroll
  for (int i = 0; i < M; i++)
#pragma unroll
    for (int j = 0; j < N; j++)
      c[(row + i) * ld + col + j] = sum[i][j];
}

template <class T, int R, int W>
__global__ __launch_bounds__(256) void stencil(const T *__restrict in,
                                               const T *__restrict weight,
                                               T *__restrict out, int ld) {
  int at = blockIdx.y * ld + (blockIdx.x * 256 + threadIdx.x) * W;
#pragma unroll
  for (int w = 0; w < W; w++) {
    T sum = 0;
#pragma unroll
    for (int i = 0; i < R; i++)
#pragma unroll
      for (int j = 0; j < R; j++)
        sum += weight[i * R + j] * in[at + i * ld + j + w];
    out[at + w] = sum;
  }
}

#define GEMM(T, M, N, K)                                                       \
  template __global__ void gemmTile<T, M, N, K>(const T *, const T *, T *,     \
                                                int, int);
#define STENCIL(T, R, W)                                                       \
  template __global__ void stencil<T, R, W>(const T *, const T *, T *, int);
#define BOTH(X, ...) X(float, __VA_ARGS__) X(double, __VA_ARGS__)
BOTH(GEMM, 4, 4, 4)
BOTH(GEMM, 4, 8, 4)
BOTH(GEMM, 8, 8, 2)
BOTH(GEMM, 6, 6, 8)
BOTH(STENCIL, 3, 8) BOTH(STENCIL, 5, 4) BOTH(STENCIL, 7, 4) BOTH(STENCIL, 5, 8)
