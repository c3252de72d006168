//===- Glm.cpp - Graphics maths -------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

#include <glm/glm.hpp>
#include <glm/gtc/noise.hpp>

KERNEL(glmInverse, glm::mat4) {
  for (long I = 0; I < Count; ++I)
    Out[I] = glm::inverse(In[I]);
}

KERNEL(glmSimplex, float) {
  for (; Count--; In += 3)
    *Out++ = glm::simplex(8.F * glm::vec3(In[0], In[1], In[2]));
}
