//===- Surroundings.h - The function around a region ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_MODEL_SURROUNDINGS_H
#define OPTSCHED_MODEL_SURROUNDINGS_H

#include "optsched/Model/Cost.h"

namespace optsched {

enum class CoreKind : uint8_t { OutOfOrder, InOrder, Amdgpu };

struct Surroundings {
  CoreKind Core = CoreKind::OutOfOrder;
  /// The registers that the function may use at no further cost.
  PerBank Budget{};
  uint32_t LoopDepth = 0;
  /// The region takes a fair part of the function's time.
  bool IsHot = true;

  bool operator==(const Surroundings &) const = default;
};

} // namespace optsched

#endif // OPTSCHED_MODEL_SURROUNDINGS_H
