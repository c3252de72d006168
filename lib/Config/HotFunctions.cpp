//===- HotFunctions.cpp - Which functions get which effort ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Config/HotFunctions.h"
#include "optsched/Support/Symbols.h"
#include "optsched/Support/Text.h"

namespace optsched {

std::optional<FunctionSetting> parseFunctionSetting(std::string_view Word) {
  if (const std::optional<EffortLevel> Level = parseEffort(Word))
    return FunctionSetting{.IsHot = true, .Level = Level};
  if (const std::optional<bool> IsHot = parseFlag(Word))
    return FunctionSetting{.IsHot = *IsHot};
  if (toUpper(Word) == "NONE")
    return FunctionSetting{.IsExcluded = true};
  return std::nullopt;
}

void HotFunctionList::add(const std::string &Given, FunctionSetting Wanted) {
  const std::string Name = withoutSpacing(Given);
  const auto [It, IsNew] = Lines.try_emplace(Name);
  if (IsNew && isGlob(Name))
    Globs.push_back(Name);
  PlainlyHot -= It->second.Wanted.IsHot && !It->second.Wanted.Level;
  PlainlyHot += Wanted.IsHot && !Wanted.Level;
  It->second = {Wanted, Added++};
}

std::optional<FunctionSetting>
HotFunctionList::find(std::string_view Symbol) const {
  if (Lines.empty())
    return std::nullopt;
  for (const std::string_view Exact : {Symbol, stableSymbol(Symbol)})
    if (const auto It = Lines.find(Exact); It != Lines.end())
      return It->second.Wanted;
  const FunctionName Name(Symbol);
  const Line *Last = nullptr;
  const auto Consider = [&](const std::string &Given) {
    const auto It = Lines.find(Given);
    if (It != Lines.end() && (!Last || It->second.Number > Last->Number))
      Last = &It->second;
  };
  Consider(withoutSpacing(Name.Demangled));
  Consider(withoutSpacing(Name.Bare));
  for (const std::string &Glob : Globs)
    if (Name.matches(Glob))
      Consider(Glob);
  return Last ? std::optional(Last->Wanted) : std::nullopt;
}

} // namespace optsched
