//===- Symbols.cpp - Functions' names -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Support/Symbols.h"
#include "optsched/Support/Text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cxxabi.h>
#include <fnmatch.h>
#include <memory>

#ifdef OPTSCHED_HAS_LLVM_DEMANGLE
#include "llvm/Demangle/Demangle.h"
#endif

namespace optsched {

std::string_view stableSymbol(std::string_view Symbol) {
  return Symbol.substr(0, Symbol.find(".llvm."));
}

/// Rust's older scheme is C++'s, with a hash as the last part and with escapes
/// for punctuation.
static std::string withoutRustEscapes(std::string_view Name) {
  constexpr size_t HashSize = std::string_view("::h0123456789abcdef").size();
  const size_t Hash = Name.rfind("::h");
  if (Hash == std::string_view::npos || Name.size() - Hash != HashSize ||
      Name.find_first_not_of("0123456789abcdef", Hash + 3) !=
          std::string_view::npos)
    return std::string(Name);
  static constexpr std::pair<std::string_view, std::string_view> Escapes[] = {
      {"..", "::"},  {"$SP$", "@"}, {"$BP$", "*"}, {"$RF$", "&"}, {"$LT$", "<"},
      {"$GT$", ">"}, {"$LP$", "("}, {"$RP$", ")"}, {"$C$", ","}};
  std::string Plain;
  for (Name = Name.substr(0, Hash); !Name.empty();) {
    // A part cannot start with an escape, so it gets an underscore.
    if (Name.starts_with("_$") && (Plain.empty() || Plain.ends_with(':')))
      Name.remove_prefix(1);
    const auto *Escape = std::ranges::find_if(
        Escapes, [&](const auto &E) { return Name.starts_with(E.first); });
    if (Escape != std::end(Escapes)) {
      Plain += Escape->second;
      Name.remove_prefix(Escape->first.size());
      continue;
    }
    uint8_t Code = Name[0];
    const bool IsCode = Name.starts_with("$u") && Name.find('$', 1) == 4;
    if (IsCode)
      std::from_chars(&Name[2], &Name[4], Code, 16);
    Plain += static_cast<char>(Code);
    Name.remove_prefix(IsCode ? 5 : 1);
  }
  return Plain;
}

std::string demangle(const std::string &Symbol) {
  const std::string Stable(stableSymbol(Symbol));
  std::unique_ptr<char, void (*)(void *)> Plain(nullptr, std::free);
  if (Stable.starts_with("_Z"))
    Plain.reset(abi::__cxa_demangle(Stable.c_str(), nullptr, nullptr, nullptr));
#ifdef OPTSCHED_HAS_LLVM_DEMANGLE
  if (Stable.starts_with("_R"))
    Plain.reset(llvm::rustDemangle(Stable));
#endif
  return Plain ? withoutRustEscapes(Plain.get()) : Symbol;
}

std::string quoteFunction(const std::string &Symbol) {
  return quote(demangle(Symbol), std::string::npos);
}

static bool isWordLetter(unsigned char Letter) {
  return std::isalnum(Letter) || Letter == '_';
}

std::string withoutSpacing(std::string_view Name) {
  std::string Tight;
  bool FollowsSpace = false;
  for (const char Letter : Name) {
    const bool IsSpace = Letter == ' ' || Letter == '\t';
    if (FollowsSpace && isWordLetter(Letter) && !Tight.empty() &&
        isWordLetter(Tight.back()))
      Tight += ' ';
    if (!IsSpace)
      Tight += Letter;
    FollowsSpace = IsSpace;
  }
  return Tight;
}

/// Rust writes a method as <Type>::name, or as <Type as Trait>::name.
static std::string methodPath(std::string_view Demangled) {
  size_t TypeEnd = 0;
  size_t End = 1;
  for (int Depth = 1; Depth && End < Demangled.size(); ++End) {
    const std::string_view Rest = Demangled.substr(End);
    Depth += (Rest[0] == '<') - (Rest[0] == '>' && Demangled[End - 1] != '-');
    if (!TypeEnd && (!Depth || (Depth == 1 && Rest.starts_with(" as "))))
      TypeEnd = End;
  }
  return std::string(Demangled.substr(1, TypeEnd - 1))
      .append(Demangled.substr(End));
}

/// Where the keyword stands outside brackets, or else the end.
static size_t findOperator(std::string_view Head) {
  constexpr std::string_view Keyword = "operator";
  const auto IsInName = [&](size_t At) {
    return At < Head.size() && isWordLetter(Head[At]);
  };
  int Depth = 0;
  for (size_t At = 0; At < Head.size(); ++At) {
    if (!Depth && Head.substr(At).starts_with(Keyword) && !IsInName(At - 1) &&
        !IsInName(At + Keyword.size()))
      return At;
    Depth += (Head[At] == '<' || Head[At] == '(') -
             (Head[At] == '>' || Head[At] == ')');
  }
  return Head.size();
}

static std::string bareName(std::string_view Demangled) {
  if (Demangled.starts_with('<'))
    return methodPath(Demangled);
  size_t End = Demangled.rfind(')');
  // In Rust, parentheses are a tuple inside a path.
  if (End == std::string_view::npos ||
      Demangled.find_first_of(">:", End) != std::string_view::npos)
    return std::string(Demangled);
  for (int Depth = 1; End && Depth;) {
    --End;
    Depth += (Demangled[End] == ')') - (Demangled[End] == '(');
  }
  const std::string_view Head = Demangled.substr(0, End);
  // An operator's own name may hold brackets and spaces.
  size_t Begin = findOperator(Head);
  for (int Depth = 0; Begin && (Depth || Head[Begin - 1] != ' '); --Begin) {
    const char Letter = Head[Begin - 1];
    Depth +=
        (Letter == '>' || Letter == ')') - (Letter == '<' || Letter == '(');
  }
  return std::string(Head.substr(Begin));
}

bool isGlob(std::string_view Name) {
  return Name.find_first_of("*?[") != std::string_view::npos;
}

FunctionName::FunctionName(std::string_view Mangled)
    : Symbol(stableSymbol(Mangled)), Demangled(demangle(Symbol)),
      Bare(bareName(Demangled)) {}

bool FunctionName::matches(const std::string &Given) const {
  const std::string Wanted = withoutSpacing(Given);
  return stableSymbol(Given) == Symbol ||
         std::ranges::any_of(
             std::array{&Symbol, &Demangled, &Bare},
             [&](const std::string *Form) {
               const std::string Own = withoutSpacing(*Form);
               return Wanted == Own ||
                      (isGlob(Given) &&
                       fnmatch(Wanted.c_str(), Own.c_str(), 0) == 0);
             });
}

} // namespace optsched
