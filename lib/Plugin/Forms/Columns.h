//===- Columns.h - Sums as columns of terms -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_FORMS_COLUMNS_H
#define OPTSCHED_PLUGIN_FORMS_COLUMNS_H

#include "Forms/Words.h"

namespace optsched {

/// Terms that may be added in any order, as in long addition on paper.
struct Column {
  /// With no Carry among its terms. Those come from the columns below.
  WordSum Sum;
  llvm::SmallVector<WordId, 2> Below;
  /// The column that takes its carries, if any does, and their sign there.
  std::optional<WordId> Above;
  int CarrySign = 1;
};

/// By the Low word that each gives.
using Columns = std::map<WordId, Column>;

/// The columns that compute \p Results, each as tall as it can be.
Columns stackColumns(WordTable &Words, llvm::ArrayRef<WordId> Results);

/// The most columns that one carry passes through.
unsigned longestChain(const Columns &All);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_FORMS_COLUMNS_H
