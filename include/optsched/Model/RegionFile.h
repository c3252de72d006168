//===- RegionFile.h - Regions on disk -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The format is JSON, and docs/formats.md describes it.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_MODEL_REGIONFILE_H
#define OPTSCHED_MODEL_REGIONFILE_H

#include "optsched/Model/FunctionModel.h"

#include <string_view>

namespace optsched {

constexpr int RegionFileVersion = 2;
constexpr size_t MaxRegionFileBytes = 32 << 20;

struct RegionFile {
  /// As function:number.
  std::string Name;
  /// The triple and the CPU, for the reader's information.
  std::string Target;
  Surroundings Around;
  Region Graph;

  bool operator==(const RegionFile &) const = default;
};

std::string formatRegionFile(const RegionFile &File);

/// The region that comes back is valid.
Result<RegionFile> parseRegionFile(std::string_view Text);

} // namespace optsched

#endif // OPTSCHED_MODEL_REGIONFILE_H
