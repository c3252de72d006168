//===- NoCuda.cpp - The back end of a build without nvcc ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Cuda.h"

namespace optsched {

CudaFacts probeCuda() { return {}; }

Result<std::unique_ptr<Device>> openCudaDevice(int, bool) {
  return fail(explainCuda({}).front().oneLine());
}

} // namespace optsched
