//===- Versions.h - Many versions of a function in one program ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The plugin, `optsched` and the watcher, which is in C, share these.
//
// A generator is a copy of a compiler that stays behind, with one optimised
// function. Each connection to it starts with a frame. If that holds the path
// of a request, it compiles the function, and writes any messages back.
//
// An empty one comes from the running program. The next holds the address of
// its arena and the offer's references. The generator links the listed objects
// for these. It asks for any other symbol by name, and gets a frame with the
// address. An empty frame ends that, and three follow: the bytes of the arena,
// the address of each version in each layout, and those of their unwind tables.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TUNE_VERSIONS_H
#define OPTSCHED_TUNE_VERSIONS_H

#include <stdint.h>

/// Holds the generators' sockets, and for each that is in use, its card and its
/// list of objects. Without it, the program runs as it was built.
#define VERSIONS_VARIABLE "OPTSCHED_VERSIONS"
/// Generators end once nobody holds a lock on this file of the folder.
#define GENERATOR_LOCK "lock"
#define CARD_SUFFIX ".card"
#define OBJECTS_SUFFIX ".objects"

/// Set for a compiler that has the plugin only since `optsched` gave it.
#define SUPPLIED_VARIABLE "OPTSCHED_SUPPLIED"

/// A program's constructor passes each offer to this function of the C library,
/// which the watcher replaces. Otherwise the call only finds no such file.
#define OFFER_FUNCTION "euidaccess"
#define GENERATOR_PREFIX "optsched-generator-"

enum { GeneratorNameSize = 40, ArenaBytes = 256 << 20, MostGenerators = 16 };

/// What the dispatcher reads before each call.
struct Turn {
  void *Code;
  /// By so much it lowers the stack.
  uint64_t StackGap;
};

/// The addresses of all that the function refers to come after it.
struct Offer {
  char Generator[GeneratorNameSize];
  void *Function;
  /// It takes the same arguments, and calls a version between the next two.
  void *Dispatcher;
  struct Turn *(*Enter)(struct Offer *);
  void (*Leave)(struct Turn *, void *Gap);
  uint64_t Number;
  uint64_t ReferenceCount;
};

/// Calls in a row that one thread gives to one version.
struct Slice {
  /// An object's place in the list, times the number of layouts, and a layout.
  uint32_t Code;
  uint32_t StackGap;
  /// In calls. With zero, the clock ends it.
  uint64_t Length;

  // The program fills in the rest.
  uint64_t Calls;
  /// In nanoseconds: from the first call to the end of the last, which is zero
  /// until that has come, and within the timed calls.
  uint64_t Wall;
  uint64_t Inside;
  /// Each thread has a cache line to itself.
  uint64_t Unused[3];
};

/// Every process maps it. Its slices come after it.
struct SlicePlan {
  /// So many calls at the start of each slice are timed one by one.
  uint64_t TimedCalls;
  uint64_t SliceNanoseconds;
  uint64_t SliceCount;
  uint64_t SlicesTaken;
  uint64_t Unused[4];
};

#endif // OPTSCHED_TUNE_VERSIONS_H
