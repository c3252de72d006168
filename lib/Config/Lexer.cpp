//===- Lexer.cpp - Config files as people save them -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Config/Lexer.h"
#include "optsched/Support/Text.h"

#include <algorithm>

namespace optsched {

static void appendUtf8(std::string &Text, uint32_t Code) {
  const int Extra = (Code >= 0x80) + (Code >= 0x800) + (Code >= 0x10000);
  constexpr uint32_t Leads[] = {0, 0xc0, 0xe0, 0xf0};
  Text += static_cast<char>(Leads[Extra] | Code >> (6 * Extra));
  for (int I = Extra; I-- > 0;)
    Text += static_cast<char>(0x80 | (Code >> (6 * I) & 0x3f));
}

static std::string fromUtf16(std::string_view Bytes, bool BigEndian) {
  const auto UnitAt = [&](size_t At) -> uint32_t {
    return static_cast<uint8_t>(Bytes[At + BigEndian]) |
           static_cast<uint8_t>(Bytes[At + !BigEndian]) << 8;
  };
  std::string Text;
  for (size_t At = 0; At + 1 < Bytes.size(); At += 2) {
    uint32_t Code = UnitAt(At);
    if (Code >> 10 == 0x36 && At + 3 < Bytes.size()) {
      At += 2;
      Code = 0x10000 + ((Code & 0x3ff) << 10 | (UnitAt(At) & 0x3ff));
    }
    appendUtf8(Text, Code);
  }
  return Text;
}

/// Gives UTF-8 with \n line ends, and undoes what editors and web pages do to
/// spaces and quotes.
static std::string normalize(std::string_view Bytes) {
  std::string Decoded;
  if (Bytes.size() >= 2 && Bytes.size() % 2 == 0) {
    const bool Big = Bytes.starts_with("\xfe\xff") || (!Bytes[0] && Bytes[1]);
    const bool Little =
        Bytes.starts_with("\xff\xfe") || (Bytes[0] && !Bytes[1]);
    if (Big || Little)
      Bytes = Decoded = fromUtf16(Bytes, Big);
  }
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
  const std::string Text = normalize(Bytes);
  std::vector<ConfigLine> Lines;
  std::string_view Rest = Text;
  for (size_t Number = 1; !Rest.empty(); ++Number) {
    const std::string_view Line = Rest.substr(0, Rest.find('\n'));
    Rest.remove_prefix(std::min(Line.size() + 1, Rest.size()));
    if (Line.find('\0') != std::string_view::npos)
      return fail(FileName, ":", Number, ": this is not a text file");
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
