// Sums of what inline assembly gives, which only some lanes need.

#define KERNEL(Name, Step, Finish)                                             \
  kernel __attribute__((amdgpu_flat_work_group_size(1, 64))) void Name(        \
      global uint *Out) {                                                      \
    Out += __builtin_amdgcn_workitem_id_x();                                   \
    uint X = *Out, Sum = 0, Parity = 0;                                        \
    float Real = 0;                                                            \
    _Pragma("unroll") for (int I = 0; I < 96; ++I) {                           \
      __asm__ volatile("v_alignbit_b32 %0, %1, %1, 7" : "=v"(X) : "v"(X + I)); \
      Step;                                                                    \
    }                                                                          \
    Finish;                                                                    \
  }

KERNEL(one, Sum += X, if (X & 1) *Out = Sum)
KERNEL(two, Sum += X; Parity ^= X, if (X & 1) Out[Parity] = Sum)
KERNEL(later, Sum += X, if (X & 2) Out[64] = 1; if (X & 1) *Out = Sum)
KERNEL(real, Real += as_float(X), if (X & 1) *Out = as_uint(Real))
