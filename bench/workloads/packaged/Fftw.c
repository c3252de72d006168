// Drives FFTW for `bench profile`. Estimated plans are the same in every build.

#include "../Checksum.h"

#include <fftw3.h>

enum { MaxPoints = 4096 };

static _Alignas(64) fftw_complex Input[MaxPoints];
static _Alignas(64) fftw_complex Output[MaxPoints];

#define WORKLOAD(Name, Planner, ...)                                           \
  uint64_t Name##Workload(long Repeats) {                                      \
    static fftw_plan Plan;                                                     \
    if (!Plan) {                                                               \
      Plan = Planner(__VA_ARGS__, FFTW_ESTIMATE);                              \
      for (int I = 0; I < 2 * MaxPoints; ++I)                                  \
        Input[I / 2][I % 2] = I * I % 251;                                     \
    }                                                                          \
    while (Repeats--)                                                          \
      fftw_execute(Plan);                                                      \
    return checksum(Output, 1024);                                             \
  }

WORKLOAD(complex64, fftw_plan_dft_1d, 64, Input, Output, FFTW_FORWARD)
WORKLOAD(complex1000, fftw_plan_dft_1d, 1000, Input, Output, FFTW_FORWARD)
WORKLOAD(complex1024, fftw_plan_dft_1d, 1024, Input, Output, FFTW_FORWARD)
WORKLOAD(complex32x32, fftw_plan_dft_2d, 32, 32, Input, Output, FFTW_FORWARD)
WORKLOAD(real4096, fftw_plan_dft_r2c_1d, 4096, *Input, Output)
