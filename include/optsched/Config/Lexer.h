//===- Lexer.h - Config files as people save them -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// All config files are read through here, so all accept UTF-8 with or without
// a BOM, UTF-16, any line ending, tabs, quotes, and `#` or `;` comments.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_CONFIG_LEXER_H
#define OPTSCHED_CONFIG_LEXER_H

#include "optsched/Support/Result.h"

#include <string_view>
#include <vector>

namespace optsched {

constexpr size_t MaxConfigBytes = 16 << 20;

struct ConfigLine {
  /// As "file:line", to start messages with.
  std::string Place;
  /// Without quotes. An `=` or `:` after a name is dropped.
  std::vector<std::string> Words;
};

/// Returns the lines that hold something. A `[section]` goes to \p Headers
/// instead, with its name as the one word.
Result<std::vector<ConfigLine>>
lexConfig(std::string_view Bytes, const std::string &FileName,
          std::vector<ConfigLine> *Headers = nullptr);

/// Splits one line into words.
Result<std::vector<std::string>> lexLine(std::string_view Line);

} // namespace optsched

#endif // OPTSCHED_CONFIG_LEXER_H
