//===- Linker.cpp - Versions, linked for a running program ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Versions/Linker.h"
#include "optsched/Support/Process.h"
#include "optsched/Support/Text.h"
#include "optsched/Tune/Request.h"
#include "optsched/Tune/Versions.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ExecutionEngine/RuntimeDyld.h"
#include "llvm/Object/ObjectFile.h"

using namespace llvm;

namespace optsched {

static std::string_view bytesOf(ArrayRef<uint64_t> Words) {
  return {reinterpret_cast<const char *>(Words.data()),
          Words.size() * sizeof(uint64_t)};
}

static Result<std::vector<uint64_t>> receiveWords(int Socket) {
  const Result<std::string> Bytes =
      receiveFrame(Socket, ArenaBytes, Deadline::never());
  if (!Bytes)
    return Bytes.failure();
  std::vector<uint64_t> Words(Bytes->size() / sizeof(uint64_t));
  Bytes->copy(reinterpret_cast<char *>(Words.data()), bytesOf(Words).size());
  return Words;
}

namespace {
/// The bytes that the program will have in its arena.
class Image : public RuntimeDyld::MemoryManager {
public:
  explicit Image(uint64_t Base) : Base(Base) { Bytes.reserve(ArenaBytes); }

  uint8_t *allocateCodeSection(uintptr_t Size, unsigned Alignment, unsigned,
                               StringRef) override {
    Bytes.resize(alignTo(Bytes.size(), uint64_t{LayoutCount} * LayoutStep) +
                 size_t{Layout} * LayoutStep);
    return allocate(Size, Alignment);
  }
  uint8_t *allocateDataSection(uintptr_t Size, unsigned Alignment, unsigned,
                               StringRef, bool) override {
    return allocate(Size, Alignment);
  }
  void notifyObjectLoaded(RuntimeDyld &Linker,
                          const object::ObjectFile &) override {
    for (const size_t Start : std::exchange(Sections, {}))
      Linker.mapSectionAddress(&Bytes[Start], Base + Start);
  }
  void registerEHFrames(uint8_t *, uint64_t Address, size_t) override {
    UnwindTables.push_back(Address);
  }
  void deregisterEHFrames() override {}
  bool finalizeMemory(std::string *) override { return false; }

  uint32_t Layout = 0;
  std::string Bytes;
  std::vector<uint64_t> UnwindTables;

private:
  uint8_t *allocate(size_t Size, unsigned Alignment) {
    const size_t Start = alignTo(Bytes.size(), std::max(Alignment, 1U));
    invariant(Start + Size < ArenaBytes, "the versions fit in the arena");
    Bytes.resize(Start + std::max<size_t>(Size, 1));
    Sections.push_back(Start);
    return reinterpret_cast<uint8_t *>(&Bytes[Start]);
  }

  const uint64_t Base;
  /// Where those of the last object start.
  std::vector<size_t> Sections;
};

class ProgramSymbols : public JITSymbolResolver {
public:
  explicit ProgramSymbols(int Socket) : Socket(Socket) {}

  void lookup(const LookupSet &Names, OnResolvedFunction OnResolved) override {
    LookupResult Found;
    for (const StringRef Name : Names) {
      if (!Known.contains(Name))
        Known[Name] = askProgram(Name);
      Found[Name] = {Known[Name], JITSymbolFlags::Exported};
    }
    OnResolved(std::move(Found));
  }
  /// A version uses its own copy of whatever it defines.
  Expected<LookupSet> getResponsibilitySet(const LookupSet &Names) override {
    return Names;
  }
  /// A weak reference may be null.
  bool allowsZeroSymbols() override { return true; }

  StringMap<uint64_t> Known;
  std::string Missing;

private:
  /// For the library calls that instruction selection adds.
  uint64_t askProgram(StringRef Name) {
    if (sendFrame(Socket, Name, Deadline::never()))
      if (const auto Address = receiveWords(Socket);
          Address && !Address->empty() && Address->front())
        return Address->front();
    Missing = Name;
    return 0;
  }

  const int Socket;
};
} // namespace

Status linkVersions(int Socket, const std::string &ListPath,
                    const std::string &Symbol,
                    ArrayRef<std::string> References) {
  const Result<std::vector<uint64_t>> Addresses = receiveWords(Socket);
  const Result<std::string> List = readFile(ListPath, SIZE_MAX);
  if (!Addresses || !List || Addresses->size() != References.size() + 1)
    return fail("the program is not this generator's");
  Image Arena(Addresses->front());
  ProgramSymbols Symbols(Socket);
  for (const auto &[Name, Address] : zip(References, drop_begin(*Addresses)))
    Symbols.Known[Name] = Address;

  std::vector<uint64_t> Entries;
  for (const std::string &Path : split(*List, '\0')) {
    auto Object = object::ObjectFile::createObjectFile(Path);
    if (!Object)
      return fail(toString(Object.takeError()));
    for (Arena.Layout = 0; Arena.Layout < LayoutCount; ++Arena.Layout) {
      RuntimeDyld Linker(Arena, Symbols);
      if (Linker.loadObject(*Object->getBinary()))
        Linker.finalizeWithMemoryManagerLocking();
      if (Linker.hasError() || !Symbols.Missing.empty())
        return fail("cannot link ", Symbols.Missing,
                    Linker.getErrorString().str());
      Entries.push_back(Linker.getSymbol(Symbol).getAddress());
    }
  }
  for (const std::string_view Frame :
       {std::string_view(), std::string_view(Arena.Bytes), bytesOf(Entries),
        bytesOf(Arena.UnwindTables)})
    if (Status Sent = sendFrame(Socket, Frame, Deadline::never()); !Sent)
      return Sent;
  return {};
}

} // namespace optsched
