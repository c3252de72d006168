//===- LinkNotice.h - Telling of a link without the plugin ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A compile for LTO cannot know whether its link will load the plugin. So it
// leaves a notice in the bitcode, which only the plugin takes out again.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_HOST_LINKNOTICE_H
#define OPTSCHED_PLUGIN_HOST_LINKNOTICE_H

#include "llvm/IR/Module.h"

namespace optsched {

/// Leaves a function in \p M for which the assembler prints a notice. Unlike a
/// warning, that cannot fail the link.
void addLinkNotice(llvm::Module &M);

/// Returns whether there was one.
bool removeLinkNotice(llvm::Module &M);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_HOST_LINKNOTICE_H
