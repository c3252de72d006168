//===- Settings.cpp - The value of every key ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Config/Settings.h"
#include "optsched/Support/Text.h"

#include <algorithm>
#include <charconv>

namespace optsched {

std::span<const KeyInfo> allKeys() {
  static constexpr KeyInfo Keys[] = {
#define KEY(Id, Name, Type, Default, Allowed, Help)                            \
  {Name, KeyType::Type, Default, Allowed, Help},
#define INERT(Name) {Name, KeyType::Inert, "", "", ""},
#include "optsched/Config/Keys.def"
  };
  return Keys;
}

Key KeyInfo::key() const { return static_cast<Key>(this - allKeys().data()); }

const KeyInfo *findKey(std::string_view Name) {
  const std::span<const KeyInfo> Keys = allKeys();
  const auto It = std::ranges::find(Keys, toUpper(Name), &KeyInfo::Name);
  return It == Keys.end() ? nullptr : &*It;
}

const KeyInfo &nearestKey(std::string_view Name) {
  const std::string Upper = toUpper(Name.substr(0, 64));
  return *std::ranges::min_element(allKeys(), {}, [&](const KeyInfo &Info) {
    return editDistance(Upper, Info.Name);
  });
}

static std::pair<int64_t, int64_t> rangeOf(const KeyInfo &Info) {
  const size_t Dots = Info.Allowed.find("..");
  return {parseInteger(Info.Allowed.substr(0, Dots)).value_or(0),
          parseInteger(Info.Allowed.substr(Dots + 2)).value_or(0)};
}

std::string KeyInfo::describeAllowed() const {
  const std::string Auto = Default == "AUTO" ? "AUTO, " : "";
  const std::string Words = join(split(Allowed, '|'), ", ");
  switch (Type) {
  case KeyType::Flag:
    return Auto + "YES, NO";
  case KeyType::Integer:
    return concat(Auto, rangeOf(*this).first, " to ", rangeOf(*this).second);
  case KeyType::Fraction:
    return Auto + "0.0 to 1.0";
  case KeyType::Choice:
    return Auto + Words;
  case KeyType::Choices:
    return Auto + "up to 10 of " + Words + ", joined by commas";
  case KeyType::Priorities:
    return Auto + "up to 10 of " + Words + ", joined by _";
  case KeyType::Text:
  case KeyType::Inert:
    break;
  }
  return "any text";
}

static bool allowsWord(const KeyInfo &Info, std::string_view Word) {
  return std::ranges::count(split(Info.Allowed, '|'), Word) != 0;
}

/// Fills in the canonical text and the number. Returns whether they are
/// allowed.
static bool parse(const KeyInfo &Info, std::string_view Value,
                  Settings::Entry &Parsed) {
  std::string &Text = Parsed.Text;
  if (Info.Type == KeyType::Text || Info.Type == KeyType::Inert) {
    const std::string Upper = toUpper(Value);
    const bool IsKeyword =
        !Info.Default.empty() && (Upper == "AUTO" || Upper == "NONE");
    Text = IsKeyword ? Upper : Value;
    return true;
  }
  // No keyword or number holds these, so they start a comment even unspaced.
  Text = toUpper(trim(Value.substr(0, Value.find_first_of("#;"))));
  if (Text == "AUTO" && Info.Default == "AUTO")
    return true;
  if (const std::optional<bool> Flag = parseFlag(Text);
      Flag && (Info.Type == KeyType::Flag || allowsWord(Info, "YES")))
    Text = *Flag ? "YES" : "NO";

  switch (Info.Type) {
  case KeyType::Flag:
    return Text == "YES" || Text == "NO";
  case KeyType::Integer: {
    const std::optional<int64_t> Number = parseInteger(Text);
    Parsed.Number = static_cast<double>(Number.value_or(0));
    Text = std::to_string(Number.value_or(0));
    return Number && *Number >= rangeOf(Info).first &&
           *Number <= rangeOf(Info).second;
  }
  case KeyType::Fraction: {
    const char *End = Text.data() + Text.size();
    const auto [Stop, Error] = std::from_chars(Text.data(), End, Parsed.Number);
    const bool IsNumber = Error == std::errc() && Stop == End;
    Text = concat(Parsed.Number);
    return IsNumber && Parsed.Number >= 0 && Parsed.Number <= 1;
  }
  case KeyType::Choice:
    return allowsWord(Info, Text);
  default: {
    const std::vector<std::string> Words =
        split(Text, Info.Type == KeyType::Choices ? ',' : '_');
    return !Words.empty() && Words.size() <= 10 &&
           std::ranges::all_of(Words, [&](const std::string &Word) {
             return allowsWord(Info, Word);
           });
  }
  }
}

Settings::Settings() {
  for (const KeyInfo &Info : allKeys()) {
    Entry &Default = Entries.emplace_back(Entry{"", 0, "default"});
    parse(Info, Info.Default, Default);
  }
}

const Settings::Entry &Settings::entry(const KeyInfo &Info) const {
  return Entries[&Info - allKeys().data()];
}

Status Settings::set(const KeyInfo &Info, std::string_view Value,
                     std::string Origin) {
  Entry Parsed{"", 0, std::move(Origin)};
  if (!parse(Info, Value, Parsed))
    return fail(Parsed.Origin, ": ", Info.Name, " cannot be ", quote(Value),
                "; allowed: ", Info.describeAllowed());
  Entries[&Info - allKeys().data()] = std::move(Parsed);
  return {};
}

} // namespace optsched
