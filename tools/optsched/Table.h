//===- Table.h - Rows as text, CSV or JSON --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TOOL_TABLE_H
#define OPTSCHED_TOOL_TABLE_H

#include <nlohmann/json.hpp>

namespace optsched {

using OrderedJson = nlohmann::ordered_json;

// Rows are an array of objects with the same names. A null is an empty cell.

/// Aligns the columns: those named in \p Labels to the left, the others to the
/// right.
void printText(const OrderedJson &Rows, const std::vector<std::string> &Labels);
void printCsv(const OrderedJson &Rows);
void printJson(const OrderedJson &Report, int Indent = -1);

/// With so many digits after the point.
std::string decimal(double Number, int Digits);

} // namespace optsched

#endif // OPTSCHED_TOOL_TABLE_H
