//===- EntriesTest.cpp - Finding and keeping tuned entries ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Helpers.h"
#include "optsched/Tune/EntryUpdate.h"

using namespace optsched;

static const Site Portable{"f", "a.c", "x86_64", "x86-64-v3", 0xfeed, 19, 7};

static Schedule numbered(uint32_t Number) {
  return {.Recorded = {{Purpose::Reorder, EditKind::Order, {Number}}}};
}

/// The number of the entry that a build uses, or zero.
static uint32_t replayed(const TunedFile &File, const Site &Here = Portable) {
  const TunedEntry *Entry = lookUp(File, Here).Entry;
  return Entry ? Entry->Edits.Recorded[0].Arguments[0] : 0;
}

/// \p Standing are the numbers that were no slower than the untuned code.
static void tuneOn(const std::string &Processor, TunedFile &File, uint32_t New,
                   const std::vector<uint32_t> &Standing,
                   const Site &Where = Portable) {
  const TunedFile Known = File;
  Ruling Found{.IsTimed = true};
  if (New)
    Found.New = Individual{numbered(New)};
  for (const uint32_t Number : Standing)
    Found.Standing.push_back(
        std::ranges::find(Known, numbered(Number), &TunedEntry::Edits) -
        Known.begin());
  EntryUpdate{File, {Processor}}.apply(Where, Known, Found);
  const Result<TunedFile> Read = parseTunedFile(formatTunedFile(File), "f");
  ASSERT_TRUE(succeeds(Read));
  File = *Read;
}

TEST(Entries, AreFoundByTheirCode) {
  const TunedFile File{{Portable, numbered(1)}};
  Site Here = Portable;
  Here.Function = "g";
  Here.File = "b.c";
  EXPECT_EQ(replayed(File, Here), 1U);
  Here.Llvm = 20;
  Here.Features = 0xbeef;
  EXPECT_EQ(replayed(File, Here), 1U);
  Here.Code = 8;
  EXPECT_EQ(replayed(File, Here), 0U);
  EXPECT_EQ(lookUp(File, Here).Staleness, "");
}

TEST(Entries, SayWhyTheyAreStale) {
  const TunedFile File{{Portable, numbered(1)}};
  Site Here = Portable;
  Here.Code = 8;
  EXPECT_EQ(lookUp(File, Here).Staleness, "the function's code has changed");
  Here.Llvm = 20;
  EXPECT_EQ(lookUp(File, Here).Staleness,
            "it is for LLVM 19, whose code differs");
}

TEST(Entries, OfPortableCodeMustBeSlowerOnNeitherProcessor) {
  TunedFile File;
  tuneOn("Intel", File, 1, {});
  EXPECT_EQ(replayed(File), 1U);

  // The second one's winner waits for the first one's word.
  tuneOn("AMD", File, 2, {1});
  EXPECT_EQ(replayed(File), 1U);
  TunedFile Agreed = File;
  tuneOn("Intel", Agreed, 0, {2, 1});
  EXPECT_EQ(replayed(Agreed), 2U);
  EXPECT_EQ(Agreed.size(), 1U);
  tuneOn("Intel", File, 0, {1});
  EXPECT_EQ(replayed(File), 1U);
  EXPECT_EQ(File.size(), 1U);

  tuneOn("AMD", File, 3, {});
  EXPECT_EQ(replayed(File), 0U);
  EXPECT_EQ(lookUp(File, Portable).Staleness,
            "it has yet to be timed on 'Intel'");
}

TEST(Entries, ThatAMergeBringsTogetherWaitForEachOther) {
  const TunedFile File{{Portable, numbered(1), {"Intel"}},
                       {Portable, numbered(2), {"AMD"}}};
  EXPECT_EQ(replayed(File), 0U);
}

TEST(Entries, ForOneCpuNeedNoSecondProcessor) {
  Site Native = Portable;
  Native.Cpu = "znver4";
  TunedFile File;
  tuneOn("Ryzen", File, 1, {}, Native);
  tuneOn("Epyc", File, 2, {1}, Native);
  EXPECT_EQ(replayed(File, Native), 2U);
  EXPECT_EQ(File.size(), 1U);
}
