//===- Linker.h - Versions, linked for a running program ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_VERSIONS_LINKER_H
#define OPTSCHED_PLUGIN_VERSIONS_LINKER_H

#include "optsched/Support/Result.h"
#include "llvm/ADT/ArrayRef.h"

namespace optsched {

/// Answers a program on \p Socket, as Tune/Versions.h describes. Each of the
/// listed objects defines \p Symbol. \p References name those of the offer.
Status linkVersions(int Socket, const std::string &ListPath,
                    const std::string &Symbol,
                    llvm::ArrayRef<std::string> References);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_VERSIONS_LINKER_H
