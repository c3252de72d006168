//===- Symbols.h - Functions' names ---------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SUPPORT_SYMBOLS_H
#define OPTSCHED_SUPPORT_SYMBOLS_H

#include <string>
#include <string_view>

namespace optsched {

/// Without the suffix that ThinLTO gives a private function that it exports,
/// which changes with any edit of its module.
std::string_view stableSymbol(std::string_view Symbol);

/// A C++ or Rust name as in the source. Any other stays as it is.
std::string demangle(const std::string &Symbol);

/// Demangled and whole, for a message.
std::string quoteFunction(const std::string &Symbol);

/// Keeps only the spaces that part two words, so that all the ways to space a
/// name give one text.
std::string withoutSpacing(std::string_view Name);

bool isGlob(std::string_view Name);

/// The ways in which users write one function's name.
class FunctionName {
public:
  explicit FunctionName(std::string_view Mangled);

  /// Whether \p Given is one of them, or a glob that matches one, however it
  /// is spaced.
  bool matches(const std::string &Given) const;

  const std::string Symbol;
  const std::string Demangled;
  /// Without a C++ result or parameters, or a Rust trait.
  const std::string Bare;
};

} // namespace optsched

#endif // OPTSCHED_SUPPORT_SYMBOLS_H
