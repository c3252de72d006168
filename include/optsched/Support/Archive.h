//===- Archive.h - Binary form of plain records ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A record lists its members once, in `void fields(auto &Visit)`, and both
// directions follow that list. Integers have the host's byte order: the bytes
// travel between processes of one machine, and serve as cache keys.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SUPPORT_ARCHIVE_H
#define OPTSCHED_SUPPORT_ARCHIVE_H

#include "optsched/Support/FlatLists.h"

#include <array>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

namespace optsched {

template <typename T>
concept Scalar = std::is_arithmetic_v<T> || std::is_enum_v<T>;

class ArchiveWriter {
public:
  std::string Bytes;

  template <typename... Ts> void operator()(const Ts &...Items) {
    (write(Items), ...);
  }

private:
  template <Scalar T> void write(const T &Item) {
    Bytes.append(reinterpret_cast<const char *>(&Item), sizeof(T));
  }
  template <typename T> void write(const T &Record) {
    const_cast<T &>(Record).fields(*this);
  }
  template <typename T, size_t N> void write(const std::array<T, N> &Items) {
    for (const T &Item : Items)
      write(Item);
  }
  template <typename T> void write(const FlatLists<T> &Lists) {
    (*this)(Lists.Starts, Lists.Items);
  }
  template <typename T> void write(const std::vector<T> &Items) {
    write(static_cast<uint32_t>(Items.size()));
    for (const T &Item : Items)
      write(Item);
  }
  template <typename T> void write(const std::optional<T> &Item) {
    write(Item.has_value());
    if (Item)
      write(*Item);
  }
  void write(const std::string &Text) {
    write(static_cast<uint32_t>(Text.size()));
    Bytes += Text;
  }
};

/// Reads untrusted bytes. Memory grows only as input is consumed. Enumerations
/// and indices come back unchecked.
class ArchiveReader {
public:
  explicit ArchiveReader(std::string_view Bytes) : Rest(Bytes) {}

  template <typename... Ts> void operator()(Ts &...Items) {
    (read(Items), ...);
  }
  bool consumedExactly() const { return Intact && Rest.empty(); }

private:
  std::string_view take(size_t Count) {
    Intact = Intact && Count <= Rest.size();
    const std::string_view Taken = Rest.substr(0, Intact ? Count : 0);
    Rest.remove_prefix(Taken.size());
    return Taken;
  }
  template <Scalar T> void read(T &Item) {
    const std::string_view Taken = take(sizeof(T));
    if (Intact)
      std::memcpy(&Item, Taken.data(), sizeof(T));
  }
  void read(bool &Flag) {
    uint8_t Byte = 0;
    read(Byte);
    Flag = Byte != 0;
  }
  template <typename T> void read(T &Record) { Record.fields(*this); }
  template <typename T, size_t N> void read(std::array<T, N> &Items) {
    for (T &Item : Items)
      read(Item);
  }
  template <typename T> void read(FlatLists<T> &Lists) {
    (*this)(Lists.Starts, Lists.Items);
  }
  template <typename T> void read(std::vector<T> &Items) {
    uint32_t Count = 0;
    read(Count);
    Items.clear();
    while (Intact && Items.size() < Count)
      read(Items.emplace_back());
  }
  template <typename T> void read(std::optional<T> &Item) {
    bool IsSet = false;
    read(IsSet);
    Item.reset();
    if (IsSet)
      read(Item.emplace());
  }
  void read(std::string &Text) {
    uint32_t Count = 0;
    read(Count);
    Text = take(Count);
  }

  std::string_view Rest;
  bool Intact = true;
};

template <typename... Ts> std::string serialize(const Ts &...Items) {
  ArchiveWriter Writer;
  Writer(Items...);
  return std::move(Writer.Bytes);
}

template <typename T> std::optional<T> deserialize(std::string_view Bytes) {
  ArchiveReader Reader(Bytes);
  T Item{};
  Reader(Item);
  if (!Reader.consumedExactly())
    return std::nullopt;
  return Item;
}

} // namespace optsched

#endif // OPTSCHED_SUPPORT_ARCHIVE_H
