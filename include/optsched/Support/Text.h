//===- Text.h - String helpers --------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SUPPORT_TEXT_H
#define OPTSCHED_SUPPORT_TEXT_H

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace optsched {

std::string toUpper(std::string_view Text);
std::string_view trim(std::string_view Text);

/// Splits at every \p Separator. An empty text has no parts.
std::vector<std::string> split(std::string_view Text, char Separator);
std::string join(const std::vector<std::string> &Parts,
                 std::string_view Separator);

/// Reads a decimal integer that fills all of \p Text.
std::optional<int64_t> parseInteger(std::string_view Text);

/// Reads YES, TRUE, ON or 1, and their opposites, in any letter case.
std::optional<bool> parseFlag(std::string_view Text);

/// Counts the insertions, deletions and replacements between two words.
size_t editDistance(std::string_view From, std::string_view To);

/// Quotes untrusted text for a message: shortened, without control bytes.
std::string quote(std::string_view Text, size_t MaxShown = 60);

/// Writes every byte that is not plain ASCII, is a quote or is among \p More,
/// as %XX.
std::string percentEncode(std::string_view Bytes, std::string_view More = {});
std::string percentDecode(std::string_view Text);

/// Quotes a word for a POSIX shell, if it needs that.
std::string shellQuoted(const std::string &Word);

/// The value of an environment variable, or an empty string.
std::string environmentVariable(const char *Name);

} // namespace optsched

#endif // OPTSCHED_SUPPORT_TEXT_H
