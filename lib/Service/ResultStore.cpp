//===- ResultStore.cpp - The results for one function ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Service/ResultStore.h"
#include "optsched/Support/Archive.h"

namespace optsched {

namespace {
struct KeyedEntry {
  std::string Key;
  ResultStore::Entry Value;

  void fields(auto &Visit) { Visit(Key, Value.Payload, Value.Cached); }
};
} // namespace

ResultStore::Entry ResultStore::load(const std::string &Key) {
  if (const auto Held = Entries.find(Key); Held != Entries.end())
    return Held->second;
  std::optional<std::string> Payload = Disk.load(Key);
  if (!Payload)
    return {};
  return Entries[Key] = {std::move(*Payload), /*Cached=*/true};
}

void ResultStore::store(const std::string &Key, std::string Payload) {
  Disk.store(Key, Payload);
  Entries[Key] = {std::move(Payload), /*Cached=*/false};
}

std::string ResultStore::pack() const {
  std::vector<KeyedEntry> Packed;
  Packed.reserve(Entries.size());
  for (const auto &[Key, Value] : Entries)
    Packed.push_back({Key, Value});
  return serialize(Packed);
}

void ResultStore::unpack(std::string_view Bytes) {
  if (auto Packed = deserialize<std::vector<KeyedEntry>>(Bytes))
    for (KeyedEntry &Item : *Packed)
      Entries[Item.Key] = std::move(Item.Value);
}

} // namespace optsched
