//===- TunedFileTest.cpp - Reading and writing tuned files ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Tune/TunedFile.h"
#include "Helpers.h"
#include "optsched/Support/Files.h"
#include "optsched/Support/Text.h"

using namespace optsched;

static Site siteNamed(const std::string &Function) {
  return {Function, "", "x86_64", "znver3", 0xfeed, 19, 7};
}

static const TunedEntry EveryEdit{
    siteNamed("odd \"name\"\n# %41"),
    {.Recorded = {{Purpose::Reorder, EditKind::Order, {2, 0, 1}},
                  {Purpose::Sink, EditKind::Declare, {}, "GR64"},
                  {Purpose::Guide, EditKind::Hint, {4}, "RAX"}}},
    {"Some \"CPU\" @ 3 GHz; #1", 9100, 9000, 9200},
    {"second"},
    {"third"},
    {{{17, 4, 17}, {2, 0, 1}}}};

static const TunedFile Sample{EveryEdit, {siteNamed("plain")}};

static Result<TunedFile> parse(const std::vector<std::string> &Lines) {
  return parseTunedFile(join(Lines, "\n"), "f");
}

TEST(TunedFile, KeepsEveryEditAndName) {
  const Result<TunedFile> Read = parseTunedFile(formatTunedFile(Sample), "f");
  ASSERT_TRUE(succeeds(Read));
  EXPECT_EQ(*Read, Sample);
}

TEST(TunedFile, WritesAnEntryOfVersion1BackWhole) {
  const Result<std::string> Old =
      readFile(INPUTS "/formats/tuned-v1.tuned", SIZE_MAX);
  ASSERT_TRUE(succeeds(Old));
  const Result<TunedFile> Read = parseTunedFile(*Old, "f");
  ASSERT_TRUE(succeeds(Read));
  EXPECT_EQ(Read->front().Edits.Rewrites.size(), 19U);
  EXPECT_EQ(formatTunedFile(*Read),
            "optsched-tuned 2" + Old->substr(Old->find('\n')));
}

TEST(TunedFile, SurvivesEditorsAndCheckouts) {
  const std::string Clean = formatTunedFile(Sample);
  const std::vector<std::string> Lines = split(Clean, '\n');
  for (const std::string &Saved :
       {join(Lines, "\r\n"), "\xEF\xBB\xBF" + Clean, join(Lines, " \t\n\n\t"),
        join(Lines, " # a note\n"), Clean + Clean}) {
    const Result<TunedFile> Read = parseTunedFile(Saved, "f");
    ASSERT_TRUE(succeeds(Read));
    EXPECT_EQ(*Read, Sample);
  }
}

TEST(TunedFile, NamesTheLineOfAnyChange) {
  const std::vector<std::string> Lines = split(formatTunedFile(Sample), '\n');
  size_t Checked = 0;
  for (size_t I = 0; I < Lines.size(); ++I) {
    if (Lines[I].find('~') == std::string::npos)
      continue;
    ++Checked;
    std::vector<std::string> Changed = Lines;
    Changed[I].insert(Changed[I].find(" ~"), "1");
    EXPECT_TRUE(failsWith(parse(Changed), concat("f:", I + 1, ": this line")));
    Changed.erase(Changed.begin() + static_cast<ptrdiff_t>(I));
    EXPECT_FALSE(parse(Changed)) << "without " << Lines[I];
  }
  EXPECT_EQ(Checked, 14U);
}

TEST(TunedFile, RefusesSealedNonsense) {
  const std::string Start = "function f file \"\"\n"
                            "target x cpu y features 0 llvm 19 code 0\n"
                            "processor p time 1 from 1 to 1\n";
  const auto Parse = [&](const std::string &Edits) {
    return parseTunedFile(
        "optsched-tuned 1\n" + sealEntries(Start + Edits + "\nend"), "f");
  };
  EXPECT_TRUE(succeeds(Parse("region 1 code a guided 0 order 1 0")));
  for (const char *Line :
       {"region 1 code a guided 256 order 1 0", "chain 1 2", "teleport 1",
        "region 1 code a guided 0 order 1 -1", "hoist 1 before 2 readers",
        "region 4294967296 code a guided 0 order 1 0"})
    EXPECT_TRUE(failsWith(Parse(Line), "f:5: ")) << Line;
}

TEST(TunedFile, SaysWhatElseItWasGiven) {
  EXPECT_TRUE(failsWith(parse({"EFFORT DEEP"}), "f:1: a tuned file starts"));
  EXPECT_TRUE(failsWith(parse({"optsched-tuned 3"}), "version '3' is unknown"));
  EXPECT_TRUE(failsWith(parse({"optsched-tuned 1", "<<<<<<< HEAD"}),
                        "f:2: this is a merge conflict"));
}
