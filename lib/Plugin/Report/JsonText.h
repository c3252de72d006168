//===- JsonText.h - Text and curves for stats -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_REPORT_JSONTEXT_H
#define OPTSCHED_PLUGIN_REPORT_JSONTEXT_H

#include "llvm/Support/JSON.h"

namespace optsched {

inline std::string jsonText(llvm::StringRef Bytes) {
  return llvm::json::isUTF8(Bytes) ? Bytes.str() : llvm::json::fixUTF8(Bytes);
}

/// As much of a line of code as is worth showing.
inline std::string jsonLine(llvm::StringRef Line) {
  return jsonText(Line.trim().take_front(120));
}

/// Each point is the peak of an equal stretch of \p Values.
inline llvm::json::Array peaksOf(llvm::ArrayRef<uint32_t> Values) {
  constexpr size_t MaxPoints = 120;
  std::vector<uint32_t> Points(std::min(Values.size(), MaxPoints));
  for (const auto [I, Live] : llvm::enumerate(Values)) {
    uint32_t &Point = Points[I * Points.size() / Values.size()];
    Point = std::max(Point, Live);
  }
  return llvm::json::Array(Points);
}

} // namespace optsched

#endif // OPTSCHED_PLUGIN_REPORT_JSONTEXT_H
