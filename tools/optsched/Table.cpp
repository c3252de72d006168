//===- Table.cpp - Rows as text, CSV or JSON ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Table.h"
#include "optsched/Support/Result.h"
#include "optsched/Support/Text.h"

#include <iomanip>
#include <iostream>

namespace optsched {

using Cells = std::vector<std::string>;

std::string decimal(double Number, int Digits) {
  return concat(std::fixed, std::setprecision(Digits), Number);
}

/// The names, and then the rows, with each text passed through \p Escape.
static std::vector<Cells> cellsOf(const OrderedJson &Rows,
                                  std::string (*Escape)(const std::string &)) {
  std::vector<Cells> Lines(1);
  for (const OrderedJson &Row : Rows) {
    Lines.emplace_back();
    for (const auto &[Name, Item] : Row.items()) {
      if (Lines.size() == 2)
        Lines.front().push_back(Name);
      Lines.back().push_back(Item.is_string() ? Escape(Item)
                             : Item.is_null() ? ""
                                              : Item.dump());
    }
  }
  return Lines;
}

static std::string withoutControls(const std::string &Text) {
  const auto IsControl = [](unsigned char Byte) { return std::iscntrl(Byte); };
  return std::ranges::any_of(Text, IsControl) ? percentEncode(Text) : Text;
}

/// Counts characters, not the bytes of their UTF-8.
static size_t widthOf(const std::string &Text) {
  return std::ranges::count_if(Text,
                               [](char Byte) { return (Byte & 0xc0) != 0x80; });
}

void printText(const OrderedJson &Rows, const Cells &Labels) {
  // One long name must not push every line that far.
  constexpr size_t MaxWidth = 60;
  const std::vector<Cells> Lines = cellsOf(Rows, withoutControls);
  std::vector<size_t> Widths(Lines.front().size());
  for (const Cells &Line : Lines)
    for (size_t I = 0; I < Widths.size(); ++I)
      Widths[I] = std::clamp(widthOf(Line[I]), Widths[I], MaxWidth);
  for (const Cells &Line : Lines) {
    std::string Text;
    for (size_t I = 0; I < Widths.size(); ++I) {
      const std::string Gap(Widths[I] - std::min(Widths[I], widthOf(Line[I])),
                            ' ');
      Text += (std::ranges::count(Labels, Lines.front()[I]) ? Line[I] + Gap
                                                            : Gap + Line[I]) +
              "  ";
    }
    std::cout << Text.substr(0, Text.find_last_not_of(' ') + 1) << "\n";
  }
}

/// An apostrophe keeps a spreadsheet from running a name as a formula.
static std::string csvField(const std::string &Text) {
  const bool IsFormula =
      Text.find_first_of("=+-@\t\r") == 0 && !parseInteger(Text);
  return concat(std::quoted(IsFormula ? "'" + Text : Text, '"', '"'));
}

void printCsv(const OrderedJson &Rows) {
  for (const Cells &Line : cellsOf(Rows, csvField))
    std::cout << join(Line, ",") << "\n";
}

void printJson(const OrderedJson &Report, int Indent) {
  std::cout << Report.dump(Indent, ' ', false,
                           OrderedJson::error_handler_t::replace)
            << "\n";
}

} // namespace optsched
