//===- TunedFile.h - Schedules that the clock chose -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// docs/formats.md describes the text. Parsing proves only that it is whole: the
// plugin checks each schedule against the code.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TUNE_TUNEDFILE_H
#define OPTSCHED_TUNE_TUNEDFILE_H

#include "optsched/Model/Schedule.h"

#include "optsched/Tune/Outline.h"
#include <set>

namespace optsched {

/// One function, as one compiler makes it for one target.
struct Site {
  std::string Function;
  /// For main() and for a function that is private to its file, that file
  /// without its folder.
  std::string File;
  std::string Architecture;
  std::string Cpu;
  /// A digest of the enabled extensions and of the CPU that is tuned for.
  uint64_t Features = 0;
  uint32_t Llvm = 0;
  /// A digest of the machine code that LLVM's scheduler left. No name is in it.
  uint64_t Code = 0;
  /// The digest that files of version 1 hold instead. It is not written.
  uint64_t Version1Code = 0;

  /// Rust's names also tell a crate's version, which does not count.
  bool isSameFunction(const Site &Other) const;

  void fields(auto &Visit) {
    Visit(Function, File, Architecture, Cpu, Features, Llvm, Code,
          Version1Code);
  }
  auto operator<=>(const Site &) const = default;
};

/// Why what was tuned at \p Then is not for \p Here. Empty if it is, whatever
/// the two are called.
std::string whyUnfit(const Site &Then, const Site &Here);

/// Whether \p Then is for the same target, so that at most the code differs.
bool hasSameTarget(const Site &Then, const Site &Here);

/// Whether it is built for no processor in particular.
bool isPortable(const Site &Where);

/// The whole workload's time, with all that one tuning kept, in ten-thousandths
/// of stock's.
struct Measured {
  static constexpr double Unit = 10000;

  std::string Processor;
  uint32_t Time = 0;
  uint32_t Low = 0;
  uint32_t High = 0;

  bool operator==(const Measured &) const = default;
};

using Processors = std::set<std::string>;

/// One without edits keeps LLVM's code, whatever the EFFORT.
struct TunedEntry {
  Site Where;
  /// Only its recorded edits are written.
  Schedule Edits;
  Measured Result;
  /// Other processors: where it has proved no slower than the untuned code, and
  /// where it has yet to.
  Processors AlsoTimedOn;
  Processors UntimedOn;
  std::vector<Outline> Outlines;
  /// An entry of version 1 has no edits, and is written back as it was read.
  std::string Version1Lines;

  bool isTimedOn(const std::string &Processor) const {
    return Processor == Result.Processor || AlsoTimedOn.contains(Processor);
  }
  /// What stats call it.
  std::string identity() const;
  bool operator==(const TunedEntry &) const = default;
};

using TunedFile = std::vector<TunedEntry>;

/// An empty text has no entries.
Result<TunedFile> parseTunedFile(std::string_view Bytes,
                                 const std::string &FileName);
Result<TunedFile> readTunedFile(const std::string &Path);
std::string formatTunedFile(TunedFile Entries);

/// Adds its check to each line of entries, for writers and their tests.
std::string sealEntries(std::string_view Lines);

/// All that the entries for \p Here name, if its code is portable.
Processors processorsOf(const TunedFile &Entries, const Site &Here);

/// What a file says of one function.
struct Precedent {
  const TunedEntry *Entry = nullptr;
  /// The others that have its name or its code, and why each is unused. The one
  /// that comes nearest is first.
  std::vector<std::pair<const TunedEntry *, std::string>> Unused;

  /// Why none of the entries with its name applies. Empty if one
  /// does, or there are none.
  std::string Staleness;

  /// The entry does not apply after all.
  void refuse(const Site &Here, const std::string &Why);
};

Precedent lookUp(const TunedFile &Entries, const Site &Here);

} // namespace optsched

#endif // OPTSCHED_TUNE_TUNEDFILE_H
