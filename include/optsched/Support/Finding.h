//===- Finding.h - One thing that `optsched doctor` says ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SUPPORT_FINDING_H
#define OPTSCHED_SUPPORT_FINDING_H

#include <cstdint>
#include <string>
#include <vector>

namespace optsched {

struct Finding {
  enum Level : uint8_t {
    Fine,
    /// Something is absent that OptSched can do without.
    Note,
    /// Something is present but broken.
    Problem
  };

  Level Severity = Fine;
  /// A stable name for scripts, such as "cuda-no-driver".
  std::string Id;
  std::string Text;
  std::string Remedy;

  /// For a warning, where there is room for one line.
  std::string oneLine() const {
    return Remedy.empty() ? Text : Text + " (" + Remedy + ")";
  }
  void fields(auto &Visit) { Visit(Severity, Id, Text, Remedy); }
};

using Findings = std::vector<Finding>;

} // namespace optsched

#endif // OPTSCHED_SUPPORT_FINDING_H
