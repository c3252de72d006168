//===- LookUp.cpp - Which entry a function gets ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An entry is found by its code. Names only tell which entries are stale.
//
//===----------------------------------------------------------------------===//

#include "optsched/Support/Symbols.h"
#include "optsched/Support/Text.h"
#include "optsched/Tune/TunedFile.h"

namespace optsched {

bool Site::isSameFunction(const Site &Other) const {
  if (Architecture != Other.Architecture)
    return false;
  if (Function.starts_with("_R") && Other.Function.starts_with("_R"))
    return demangle(Function) == demangle(Other.Function);
  return Function == Other.Function && File == Other.File;
}

static bool hasSameCode(const Site &Then, const Site &Here) {
  return Then.Code == Here.Code || Then.Code == Here.Version1Code;
}

bool hasSameTarget(const Site &Then, const Site &Here) {
  // Each version of LLVM has its own list of features.
  return Then.Architecture == Here.Architecture && Then.Cpu == Here.Cpu &&
         (Then.Features == Here.Features || Then.Llvm != Here.Llvm);
}

std::string whyUnfit(const Site &Then, const Site &Here) {
  if (Then.Architecture != Here.Architecture || Then.Cpu != Here.Cpu)
    return concat("it is for the CPU ", Then.Cpu);
  if (!hasSameTarget(Then, Here))
    return "it is for other -m flags";
  if (hasSameCode(Then, Here))
    return "";
  return Then.Llvm == Here.Llvm
             ? "the function's code has changed"
             : concat("it is for LLVM ", Then.Llvm, ", whose code differs");
}

bool isPortable(const Site &Where) {
  return Where.Cpu.empty() || Where.Cpu.starts_with("generic") ||
         Where.Cpu.starts_with("x86-64") || Where.Cpu == "i686" ||
         Where.Cpu == "pentium4";
}

static bool fits(const TunedEntry &Entry, const Site &Here) {
  return hasSameCode(Entry.Where, Here) && hasSameTarget(Entry.Where, Here);
}

Processors processorsOf(const TunedFile &Entries, const Site &Here) {
  Processors All;
  for (const TunedEntry &Entry : Entries)
    if (fits(Entry, Here) && isPortable(Here)) {
      All.insert(Entry.Result.Processor);
      All.insert(Entry.AlsoTimedOn.begin(), Entry.AlsoTimedOn.end());
      All.insert(Entry.UntimedOn.begin(), Entry.UntimedOn.end());
    }
  return All;
}

void Precedent::refuse(const Site &Here, const std::string &Why) {
  if (Entry->Where.isSameFunction(Here))
    Staleness = Why;
  Unused.emplace(Unused.begin(), std::exchange(Entry, nullptr), Why);
}

Precedent lookUp(const TunedFile &Entries, const Site &Here) {
  std::vector<const TunedEntry *> Related;
  for (const TunedEntry &Entry : Entries)
    if (hasSameCode(Entry.Where, Here) || Entry.Where.isSameFunction(Here))
      Related.push_back(&Entry);
  std::ranges::sort(Related, {}, [&](const TunedEntry *Entry) {
    const Site &Then = Entry->Where;
    return std::tuple(!fits(*Entry, Here), !hasSameTarget(Then, Here),
                      Then.Cpu != Here.Cpu, !Then.isSameFunction(Here),
                      Then.Llvm != Here.Llvm, Entry->Result.Time, Entry);
  });
  const Processors Wanted = processorsOf(Entries, Here);
  Precedent Found;
  for (const TunedEntry *Entry : Related) {
    std::string Why = whyUnfit(Entry->Where, Here);
    for (const std::string &Processor : Wanted)
      if (Why.empty() && !Entry->isTimedOn(Processor))
        Why = concat("it has yet to be timed on ", quote(Processor));
    if (Why.empty() && !Found.Entry) {
      Found.Entry = Entry;
      continue;
    }
    if (!Found.Entry && Found.Staleness.empty() &&
        Entry->Where.isSameFunction(Here))
      Found.Staleness = Why;
    Found.Unused.emplace_back(
        Entry, Why.empty() ? "another entry is for the same code" : Why);
  }
  if (Found.Entry)
    Found.Staleness.clear();
  return Found;
}

} // namespace optsched
