// Registers limit this kernel's occupancy. Needs no ROCm.
#ifndef BETWEEN_ROWS
#define BETWEEN_ROWS
#endif
#ifndef ATTRIBUTES
#define ATTRIBUTES
#endif

extern "C"
    __attribute__((global, amdgpu_flat_work_group_size(1, 256))) ATTRIBUTES void
    stencil(const double *__restrict In, const double *__restrict Weights,
            double *__restrict Out, int Pitch) {
  const int At = __builtin_amdgcn_workitem_id_x() * 8;
#pragma unroll
  for (int W = 0; W < 8; ++W) {
    double Sum = 0;
#pragma unroll
    for (int I = 0; I < 5; ++I) {
#pragma unroll
      for (int J = 0; J < 5; ++J)
        Sum += Weights[I * 5 + J] * In[At + I * Pitch + J + W];
      BETWEEN_ROWS;
    }
    Out[At + W] = Sum;
  }
}
