//===- HotFunctions.h - Which functions get which effort ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_CONFIG_HOTFUNCTIONS_H
#define OPTSCHED_CONFIG_HOTFUNCTIONS_H

#include "optsched/Config/Effort.h"

#include <map>

namespace optsched {

/// Which functions a setting is for.
enum class Scope : uint8_t { None, Hot, All };

/// What a line of hotfuncs.ini, or an annotation, says of a function.
struct FunctionSetting {
  bool IsHot = false;
  /// It is not searched, whatever the scope.
  bool IsExcluded = false;
  std::optional<EffortLevel> Level;
};

inline constexpr const char *AllowedFunctionSettings =
    "YES, NO, NONE, FAST, WIDE, DEEP, MAX";
std::optional<FunctionSetting> parseFunctionSetting(std::string_view Word);

/// The lines of hotfuncs.ini.
class HotFunctionList {
public:
  struct Line {
    FunctionSetting Wanted;
    size_t Number = 0;
  };

  void add(const std::string &Given, FunctionSetting Wanted);

  /// The line that gives the symbol itself, else the last that matches.
  std::optional<FunctionSetting> find(std::string_view Symbol) const;

  /// Whether a line says YES, so that only what is listed is hot.
  bool isComplete() const { return PlainlyHot != 0; }

  /// By name or glob, without spacing. Of repeated ones, the last.
  const std::map<std::string, Line, std::less<>> &lines() const {
    return Lines;
  }

private:
  std::map<std::string, Line, std::less<>> Lines;
  std::vector<std::string> Globs;
  size_t Added = 0;
  size_t PlainlyHot = 0;
};

} // namespace optsched

#endif // OPTSCHED_CONFIG_HOTFUNCTIONS_H
