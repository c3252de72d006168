//===- Edit.h - One change to machine code --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Whatever OptSched does to a function is a list of these. Instructions are
// numbered in layout order, with one more number for the end of each block, and
// variables as they first appear. What edits add is numbered on from there.
// Debug instructions do not count, so a list holds with and without -g.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_MODEL_EDIT_H
#define OPTSCHED_MODEL_EDIT_H

#include <array>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

namespace optsched {

using InstructionId = uint32_t;
using VariableId = uint32_t;

enum class EditKind : uint8_t {
  /// The instructions, which are neighbours, take this order.
  Order,
  /// A copy of the instruction goes before the place.
  Copy,
  Remove,
  /// Adds a variable of the named register class.
  Declare,
  /// The operand becomes the variable.
  Link,
  /// A COPY to the first variable from the second goes before the place, or
  /// after it if the number is 1.
  Transfer,
  /// The two operands change places, and the opcode changes to suit.
  Commute,
  /// The first instruction gets the opcode that does the second's load itself,
  /// if the target has one.
  Fold,
  /// The instructions now pass a running result through these operands, in
  /// this order. They lose what they promised of it, such as not to wrap.
  Regroup,
  /// Says whether a write to a part of a variable leaves the rest undefined.
  Undef,
  /// Asks the allocator to give the variable the named register.
  Hint,
  /// Aligns the frame, so that no vector's spill slot splits a cache line.
  Align,
  /// LLVM does not schedule the function again once it has registers.
  Freeze,
  /// The first variable becomes the second, or its named part, everywhere. If
  /// the number is 1, it is a tuple and only its first member does. Only
  /// Declare, Join, Remove and Undef may follow.
  Join,
};

struct EditSyntax {
  std::string_view Word;
  /// A letter for each number: an instruction, a place (an instruction or the
  /// end of a block), an operand of the last instruction, a variable, or any
  /// number.
  std::string_view Arguments;
  /// The arguments may come any number of times.
  bool Repeats = false;
};

inline constexpr EditSyntax EditSyntaxes[] = {
    {"order", "i", true}, {"copy", "ip"},  {"remove", "i"},
    {"declare", ""},      {"link", "iov"}, {"transfer", "vvpn"},
    {"commute", "ioo"},   {"fold", "ii"},  {"regroup", "io", true},
    {"undef", "ion"},     {"hint", "v"},   {"align", ""},
    {"freeze", ""},       {"join", "vvn"}};

/// For reports, and so that a key can forbid a stored edit.
enum class Purpose : uint8_t {
  Hoist,
  Sink,
  Recompute,
  Join,
  Reorder,
  Reassociate,
  Guide
};
inline constexpr std::array PurposeWords{
    "hoist", "sink", "recompute", "join", "reorder", "reassociate", "guide"};

struct Edit {
  Purpose Why = Purpose::Reorder;
  EditKind Kind = EditKind::Order;
  std::vector<uint32_t> Arguments;
  std::string Name;

  const EditSyntax &syntax() const {
    return EditSyntaxes[static_cast<int>(Kind)];
  }
  void fields(auto &Visit) { Visit(Why, Kind, Arguments, Name); }
  bool operator==(const Edit &) const = default;
};

using Edits = std::vector<Edit>;

/// As a line of a tuned file.
std::ostream &operator<<(std::ostream &Out, const Edit &E);

} // namespace optsched

#endif // OPTSCHED_MODEL_EDIT_H
