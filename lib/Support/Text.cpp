//===- Text.cpp - String helpers ------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Support/Text.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <numeric>

namespace optsched {

std::string toUpper(std::string_view Text) {
  std::string Upper(Text);
  for (char &C : Upper)
    if (C >= 'a' && C <= 'z')
      C = static_cast<char>(C - 'a' + 'A');
  return Upper;
}

std::string_view trim(std::string_view Text) {
  constexpr std::string_view Blanks = " \t\r\n";
  const size_t First = Text.find_first_not_of(Blanks);
  if (First == std::string_view::npos)
    return {};
  return Text.substr(First, Text.find_last_not_of(Blanks) - First + 1);
}

std::vector<std::string> split(std::string_view Text, char Separator) {
  std::vector<std::string> Parts;
  for (size_t Begin = 0; !Text.empty() && Begin <= Text.size();) {
    const size_t End = std::min(Text.find(Separator, Begin), Text.size());
    Parts.emplace_back(Text.substr(Begin, End - Begin));
    Begin = End + 1;
  }
  return Parts;
}

std::string join(const std::vector<std::string> &Parts,
                 std::string_view Separator) {
  std::string Joined;
  for (size_t I = 0; I < Parts.size(); ++I)
    Joined.append(I ? Separator : "").append(Parts[I]);
  return Joined;
}

std::optional<int64_t> parseInteger(std::string_view Text) {
  if (Text.starts_with('+') && !Text.starts_with("+-"))
    Text.remove_prefix(1);
  int64_t Number = 0;
  const char *End = Text.data() + Text.size();
  const auto [Stop, Error] = std::from_chars(Text.data(), End, Number);
  if (Error != std::errc() || Stop != End)
    return std::nullopt;
  return Number;
}

std::optional<bool> parseFlag(std::string_view Text) {
  const std::string Word = toUpper(Text);
  if (Word == "YES" || Word == "TRUE" || Word == "ON" || Word == "1")
    return true;
  if (Word == "NO" || Word == "FALSE" || Word == "OFF" || Word == "0")
    return false;
  return std::nullopt;
}

size_t editDistance(std::string_view From, std::string_view To) {
  std::vector<size_t> Row(To.size() + 1);
  std::iota(Row.begin(), Row.end(), 0);
  for (const char C : From) {
    size_t Diagonal = Row[0]++;
    for (size_t J = 1; J <= To.size(); ++J) {
      const size_t Replaced = Diagonal + (C != To[J - 1]);
      Diagonal = Row[J];
      Row[J] = std::min({Replaced, Row[J] + 1, Row[J - 1] + 1});
    }
  }
  return Row.back();
}

std::string quote(std::string_view Text, size_t MaxShown) {
  std::string Shown(Text.substr(0, MaxShown));
  std::ranges::replace_if(
      Shown, [](unsigned char C) { return C < ' ' || C == 0x7f; }, '?');
  return "'" + Shown + (Text.size() > MaxShown ? "...'" : "'");
}

std::string percentEncode(std::string_view Bytes, std::string_view More) {
  constexpr std::string_view Digits = "0123456789ABCDEF";
  std::string Text;
  for (const unsigned char C : Bytes)
    if (C < ' ' || C > '~' || C == '%' || C == '"' ||
        More.find(static_cast<char>(C)) != std::string_view::npos)
      Text += {'%', Digits[C >> 4], Digits[C & 15]};
    else
      Text += static_cast<char>(C);
  return Text;
}

std::string percentDecode(std::string_view Text) {
  std::string Bytes;
  for (size_t At = 0; At < Text.size(); ++At) {
    uint8_t Byte = Text[At];
    if (Byte == '%' && At + 2 < Text.size()) {
      std::from_chars(&Text[At + 1], &Text[At + 1] + 2, Byte, 16);
      At += 2;
    }
    Bytes += static_cast<char>(Byte);
  }
  return Bytes;
}

std::string shellQuoted(const std::string &Word) {
  if (!Word.empty() && std::ranges::all_of(Word, [](unsigned char C) {
        return std::isalnum(C) ||
               std::string_view("-_=/.,+%:@").find(C) != std::string_view::npos;
      }))
    return Word;
  return "'" + join(split(Word, '\''), "'\\''") + "'";
}

std::string environmentVariable(const char *Name) {
  const char *Value = std::getenv(Name);
  return Value ? Value : "";
}

} // namespace optsched
