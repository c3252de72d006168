//===- Settings.h - The value of every key --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_CONFIG_SETTINGS_H
#define OPTSCHED_CONFIG_SETTINGS_H

#include "optsched/Support/Result.h"

#include <span>
#include <string_view>
#include <vector>

namespace optsched {

enum class Key : uint8_t;

enum class KeyType : uint8_t {
  Flag,
  Integer,
  /// A number from 0 to 1.
  Fraction,
  Choice,
  /// Choices separated by commas.
  Choices,
  /// Choices separated by underscores.
  Priorities,
  Text,
  /// Only tuned the original OptSched's internals.
  Inert
};

struct KeyInfo {
  std::string_view Name;
  KeyType Type;
  std::string_view Default;
  std::string_view Allowed;
  std::string_view Help;

  /// Only for an element of allKeys().
  Key key() const;

  /// The allowed values, in words.
  std::string describeAllowed() const;
};

/// Indexed by Key, with the inert keys at the end.
std::span<const KeyInfo> allKeys();

/// Ignores letter case. Returns null for an unknown name.
const KeyInfo *findKey(std::string_view Name);
const KeyInfo &nearestKey(std::string_view Name);

class Settings {
public:
  Settings();

  /// Checks and stores a value. The message names the key and what it allows.
  Status set(const KeyInfo &Info, std::string_view Value, std::string Origin);

  /// In canonical form: keywords in capitals, flags as YES or NO.
  const std::string &text(Key K) const { return entry(K).Text; }
  bool is(Key K, std::string_view Word) const { return text(K) == Word; }
  bool isAuto(Key K) const { return is(K, "AUTO"); }
  bool flag(Key K) const { return is(K, "YES"); }
  int64_t integer(Key K) const { return static_cast<int64_t>(number(K)); }
  double number(Key K) const { return entry(K).Number; }

  /// \p Preferred, unless that is AUTO.
  Key orElse(Key Preferred, Key Otherwise) const {
    return isAuto(Preferred) ? Otherwise : Preferred;
  }

  struct Entry {
    std::string Text;
    double Number = 0;
    /// "default", or where the value was read.
    std::string Origin;
  };
  const Entry &entry(Key K) const { return Entries[static_cast<size_t>(K)]; }
  const Entry &entry(const KeyInfo &Info) const;

private:
  std::vector<Entry> Entries;
};

/// What else must be set before \p K has any effect; empty if nothing.
std::string_view unmetNeed(const Settings &S, Key K);

} // namespace optsched

#endif // OPTSCHED_CONFIG_SETTINGS_H
