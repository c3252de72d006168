// Instantiates rocPRIM's device-wide algorithms, so that their kernels are
// emitted.
#include <hip/hip_runtime.h>
#include <rocprim/rocprim.hpp>

template <class T>
void algorithms(void *tmp, size_t &bytes, T *a, T *b, int *c, int *d,
                size_t n) {
  rocprim::reduce(tmp, bytes, a, b, n);
  rocprim::inclusive_scan(tmp, bytes, a, b, n);
  rocprim::radix_sort_pairs(tmp, bytes, a, b, c, d, n);
  rocprim::merge_sort(tmp, bytes, a, b, n);
}
template void algorithms(void *, size_t &, int *, int *, int *, int *, size_t);
template void algorithms(void *, size_t &, double *, double *, int *, int *,
                         size_t);
template void algorithms(void *, size_t &, short *, short *, int *, int *,
                         size_t);
