//===- OpenDevices.h - From DEVICE to real devices ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TOOL_OPENDEVICES_H
#define OPTSCHED_TOOL_OPENDEVICES_H

#include "optsched/Service/Server.h"

namespace optsched {

/// Opens all GPUs of the kind asked for. AUTO takes CUDA, else OpenCL GPUs, and
/// fails if there is neither. OPENCL takes a CPU device if there is no GPU.
Result<Devices> openDevices(const DeviceRequest &Request);

} // namespace optsched

#endif // OPTSCHED_TOOL_OPENDEVICES_H
