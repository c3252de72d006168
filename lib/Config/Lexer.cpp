//===- Lexer.cpp - Config files as people save them -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Config/Lexer.h"
#include "optsched/Support/Text.h"

#include <algorithm>
#include <locale>

namespace optsched {

static Result<std::string> toUtf8(std::string Bytes) {
  // UTF-16 starts with a BOM or with ASCII, whose high byte UTF-8 text lacks.
  const size_t HighByte = Bytes.substr(0, 2).find_first_of("\xfe\0", 0, 2);
  if (HighByte == std::string::npos)
    return Bytes;
  std::u16string Units;
  for (size_t I = 0; I + 1 < Bytes.size(); I += 2)
    Units += static_cast<char16_t>(uint8_t(Bytes[I + HighByte]) << 8 |
                                   uint8_t(Bytes[I + 1 - HighByte]));
  std::u8string Text(3 * Units.size(), 0);
  std::mbstate_t State{};
  const char16_t *In = nullptr;
  char8_t *Out = nullptr;
  std::use_facet<std::codecvt<char16_t, char8_t, std::mbstate_t>>(
      std::locale::classic())
      .out(State, Units.data(), Units.data() + Units.size(), In, Text.data(),
           Text.data() + Text.size(), Out);
  if (const size_t Read = 2 * (In - Units.data()); Read < Bytes.size())
    return fail("cannot read it as UTF-16 from byte ", Read,
                " on; save it as UTF-8");
  return std::string(Text.data(), Out);
}

/// Gives \n line ends, and undoes what editors and web pages do to spaces and
/// quotes.
static std::string normalize(std::string_view Bytes) {
  static constexpr std::pair<std::string_view, std::string_view> Swaps[] = {
      {"\r\n", "\n"},  {"\r", "\n"},    {"\x1a", ""},     {"\ufeff", ""},
      {"\u200b", ""},  {"\u00a0", " "}, {"\u201c", "\""}, {"\u201d", "\""},
      {"\u2018", "'"}, {"\u2019", "'"}};
  std::string Text;
  while (!Bytes.empty()) {
    const size_t Plain =
        std::ranges::find_if(Bytes, [](char C) { return C < ' ' || C > '~'; }) -
        Bytes.begin();
    Text += Bytes.substr(0, Plain);
    Bytes.remove_prefix(Plain);
    const auto *Swap = std::ranges::find_if(
        Swaps, [&](const auto &S) { return Bytes.starts_with(S.first); });
    const bool Found = Swap != std::end(Swaps);
    Text += Found ? Swap->second : Bytes.substr(0, 1);
    Bytes.remove_prefix(Found ? Swap->first.size() : !Bytes.empty());
  }
  return Text;
}

/// Takes one word off the front of \p Rest. In a name, `=` ends the word.
static Result<std::string> takeWord(std::string_view &Rest, bool IsName) {
  if (Rest[0] == '"' || Rest[0] == '\'') {
    const size_t Close = Rest.find(Rest[0], 1);
    if (Close == std::string_view::npos)
      return fail("a quote is not closed");
    const std::string_view Word = Rest.substr(1, Close - 1);
    Rest.remove_prefix(Close + 1);
    return std::string(Word);
  }
  std::string Word;
  do {
    // A list may have spaces after its commas.
    Rest = trim(Rest);
    const size_t End =
        std::min(Rest.find_first_of(IsName ? " \t=" : " \t"), Rest.size());
    Word += Rest.substr(0, End);
    Rest.remove_prefix(End);
  } while (!IsName && Word.ends_with(',') && !trim(Rest).empty() &&
           trim(Rest).find_first_of("#;") != 0);
  if (IsName && Word.ends_with(':'))
    Word.pop_back();
  return Word;
}

Result<std::vector<std::string>> lexLine(std::string_view Line) {
  std::vector<std::string> Words;
  bool AfterEquals = false;
  for (Line = trim(Line); !Line.empty() && Line[0] != '#' && Line[0] != ';';
       Line = trim(Line)) {
    const bool IsName = Words.size() % 2 == 0;
    if (Line[0] == '=' && (IsName || AfterEquals))
      return fail("an '=' has no name before it");
    if (!IsName && !AfterEquals && (Line[0] == '=' || Line.starts_with(": "))) {
      AfterEquals = true;
      Line.remove_prefix(1);
      continue;
    }
    Result<std::string> Word = takeWord(Line, IsName);
    if (!Word)
      return Word.failure();
    Words.push_back(std::move(*Word));
    AfterEquals = false;
  }
  if (AfterEquals)
    Words.emplace_back();
  return Words;
}

static std::optional<std::string> sectionName(std::string_view Line) {
  const std::string_view Bare = trim(Line.substr(0, Line.find_first_of("#;")));
  if (!Bare.starts_with('[') || !Bare.ends_with(']'))
    return std::nullopt;
  return std::string(trim(Bare.substr(1, Bare.size() - 2)));
}

Result<std::vector<ConfigLine>> lexConfig(std::string_view Bytes,
                                          const std::string &FileName,
                                          std::vector<ConfigLine> *Headers) {
  const Result<std::string> Decoded = toUtf8(std::string(Bytes));
  if (!Decoded)
    return fail(FileName, ": ", Decoded.message());
  const std::string Text = normalize(*Decoded);
  std::vector<ConfigLine> Lines;
  std::string_view Rest = Text;
  for (size_t Number = 1; !Rest.empty(); ++Number) {
    const std::string_view Line = Rest.substr(0, Rest.find('\n'));
    Rest.remove_prefix(std::min(Line.size() + 1, Rest.size()));
    if (Line.find('\0') != std::string_view::npos)
      return fail(FileName, ":", Number,
                  ": this is not a text file in UTF-8 or UTF-16");
    if (const std::optional<std::string> Name = sectionName(Line)) {
      if (Headers)
        Headers->push_back({concat(FileName, ":", Number), {*Name}});
      continue;
    }
    Result<std::vector<std::string>> Words = lexLine(Line);
    if (!Words)
      return fail(FileName, ":", Number, ": ", Words.message());
    if (!Words->empty())
      Lines.push_back(
          {FileName + ":" + std::to_string(Number), std::move(*Words)});
  }
  return Lines;
}

} // namespace optsched
