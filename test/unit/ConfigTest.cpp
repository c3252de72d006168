//===- ConfigTest.cpp - Reading config files ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Config/Config.h"
#include "Helpers.h"

using namespace optsched;

using Loading = InFolder;

static std::string toUtf16(std::string_view Ascii, bool BigEndian) {
  std::string Bytes = BigEndian ? "\xfe\xff" : "\xff\xfe";
  for (const char C : Ascii)
    Bytes += BigEndian ? std::string{'\0', C} : std::string{C, '\0'};
  return Bytes;
}

static Status parseIni(std::string_view Text) {
  Config C;
  return parseSchedIni(Text, "sched.ini", C);
}

TEST(SchedIni, EveryWayOfSavingItGivesTheSameValues) {
  const std::string Clean = "EFFORT DEEP\nSTATS_FILE \"a b#c\"\n";
  for (const std::string &Text : std::vector<std::string>{
           Clean, "\ufeff" + Clean, "\ufeff# three words\n" + Clean,
           toUtf16(Clean, false), toUtf16(Clean, true),
           toUtf16(Clean, false).substr(2), toUtf16(Clean, true).substr(2),
           "EFFORT DEEP\r\nSTATS_FILE 'a b#c'\r\n",
           "EFFORT DEEP\rSTATS_FILE 'a b#c'",
           "\tEFFORT\tDEEP\t\n\n\nSTATS_FILE\t'a b#c'",
           "EFFORT = DEEP\nSTATS_FILE='a b#c'",
           "effort deep\nStats_File 'a b#c'", "; note\n[OptSched]\n" + Clean,
           "EFFORT DEEP # note\nSTATS_FILE 'a b#c' ; note",
           "EFFORT DEEP#note\nSTATS_FILE 'a b#c'",
           "EFFORT\u00a0DEEP\nSTATS_FILE \u201ca b#c\u201d",
           "EFFORT FAST\n" + Clean, "EFFORT DEEP STATS_FILE 'a b#c'"}) {
    Config C;
    ASSERT_TRUE(succeeds(parseSchedIni(Text, "sched.ini", C))) << Text;
    EXPECT_EQ(optionsOf(C)->Effort, EffortLevel::Deep) << Text;
    EXPECT_EQ(optionsOf(C)->Reports.StatsFile, "a b#c") << Text;
    EXPECT_TRUE(C.Warnings.empty()) << Text;
  }
}

TEST(SchedIni, Utf16KeepsLettersBeyondAscii) {
  const std::u16string Text = u"STATS_FILE \u00e9\u4e00\U0001f600";
  Config C;
  ASSERT_TRUE(succeeds(parseSchedIni(
      {reinterpret_cast<const char *>(Text.data()), 2 * Text.size()}, "f", C)));
  EXPECT_EQ(optionsOf(C)->Reports.StatsFile, "\u00e9\u4e00\U0001f600");
}

TEST(SchedIni, DebugNamesStages) {
  const auto Stages = [](const std::string &Text) {
    Config C;
    EXPECT_TRUE(succeeds(parseSchedIni(Text, "f", C)));
    return optionsOf(C)->Reports.DebuggedStages;
  };
  using enum PipelineStage;
  EXPECT_TRUE(Stages("").empty());
  EXPECT_EQ(Stages("DEBUG judge, apply"), std::set({Judge, Apply}));
  EXPECT_EQ(Stages("DEBUG ALL"),
            std::set({Forms, Extract, Propose, Judge, Check, Apply}));
  EXPECT_TRUE(failsWith(parseIni("DEBUG search"), "EXTRACT, PROPOSE"));
}

TEST(SchedIni, ErrorsNameFileLineKeyAndWhatIsAllowed) {
  const std::pair<std::string, const char *> Cases[] = {
      {"\nEFFORT HUGE", "sched.ini:2: EFFORT cannot be 'HUGE'; allowed: AUTO, "
                        "FAST, WIDE, DEEP, MAX"},
      {"REGION_MIN_SIZE -1", "REGION_MIN_SIZE cannot be '-1'; allowed: 0 to"},
      {"REGION_MIN_SIZE 50x", "cannot be '50x'"},
      {"RANDOM_SEED 99999999999999999999", "RANDOM_SEED cannot be"},
      {"ACO_DECAY_FACTOR 0,8", "allowed: 0.0 to 1.0"},
      {"ACO_DECAY_FACTOR nan", "allowed: 0.0 to 1.0"},
      {"TRIALS maybe", "allowed: YES, NO"},
      {"HEURISTIC LUC_XY", "joined by _"},
      {"EFFORT\nDEVICE CPU", "sched.ini:1: 'EFFORT' has no value"},
      {"STATS_FILE my file",
       "sched.ini:1: 'STATS_FILE' has more than one value"},
      {"STATS_FILE my big file", "'big' is neither a key"},
      {"STATS_FILE \"open", "a quote is not closed"},
      {toUtf16("EFFORT DEEP", false) + "x",
       "sched.ini: cannot read it as UTF-16 from byte 24"},
      {toUtf16("E", false) + "\x01\xd8\x01\x01", "UTF-16 from byte 4"},
      {toUtf16("E", false) + "\x01\xdc", "UTF-16 from byte 4"},
      {std::string("ab\n\0\0\0", 6), "sched.ini:2: this is not a text file"}};
  for (const auto &[Text, Message] : Cases)
    EXPECT_TRUE(failsWith(parseIni(Text), Message));
}

TEST(SchedIni, AnUnknownKeyWarnsWithTheNearest) {
  Config C;
  ASSERT_TRUE(parseSchedIni("EFORT DEEP\nDEVICE CPU", "f", C));
  ASSERT_EQ(C.Warnings.size(), 1U);
  EXPECT_EQ(C.Warnings[0].Text,
            "f:1: unknown key 'EFORT'; did you mean EFFORT?");
  EXPECT_EQ(optionsOf(C)->Server.Device.Kind, "CPU");
}

TEST(SchedIni, EveryDefaultIsAllowed) {
  for (const KeyInfo &Info : allKeys())
    EXPECT_TRUE(succeeds(Settings().set(Info, Info.Default, "default")));
}

TEST(FunctionLists, MatchByNameOrGlob) {
  Config C;
  ASSERT_TRUE(
      parseHotFunctions("_ZN6Solver4initEv WIDE\nSolver::* deep\n"
                        "\"Solver::step(int)\" MAX\nlb* = FAST\nlbm_io NONE",
                        "hot", C));
  const HotFunctionList &List = C.HotFunctions;
  EXPECT_EQ(List.find("_ZN6Solver4initEv")->Level, EffortLevel::Wide);
  EXPECT_EQ(List.find("_ZN6Solver4stepEv")->Level, EffortLevel::Deep);
  EXPECT_EQ(List.find("_ZN6Solver4stepEi")->Level, EffortLevel::Max);
  EXPECT_EQ(List.find("_Z3lbmIdEvPT_")->Level, EffortLevel::Fast);
  EXPECT_TRUE(List.find("lbm_io.llvm.123")->IsExcluded);
  EXPECT_FALSE(List.find("bulb"));
  EXPECT_FALSE(List.isComplete());
}

TEST(FunctionLists, MatchHoweverNamesAreSpaced) {
  for (const char *Line :
       {"Solver::init(int,int) MAX", "\"Solver :: init( int , int )\" MAX"}) {
    Config C;
    ASSERT_TRUE(parseHotFunctions(Line, "hot", C));
    EXPECT_TRUE(C.HotFunctions.find("_ZN6Solver4initEii")) << Line;
    EXPECT_FALSE(C.HotFunctions.find("_ZN6Solver4initEi")) << Line;
  }
}

TEST(FunctionLists, KeepTheCaseOfNames) {
  Config C;
  ASSERT_TRUE(parseHotFunctions("Main yes\nmain NO\nf YES\nf no", "hot", C));
  for (const std::string Name : {"Main", "main", "f"})
    EXPECT_EQ(C.HotFunctions.find(Name)->IsHot, Name == "Main") << Name;
  ASSERT_TRUE(parseOccupancyLimits("K 4\nk -1", "limits", C));
  EXPECT_EQ(C.OccupancyLimits, (decltype(C.OccupancyLimits){{"K", 4}}));
  EXPECT_TRUE(failsWith(parseHotFunctions("f\ng YES", "hot", C),
                        "hot:1: 'f' has no value"));
  EXPECT_TRUE(
      failsWith(parseOccupancyLimits("k 0", "limits", C), "allowed: 1 to 20"));
}

TEST(MachineModelFile, IsReadWholeOrRefusedAtALine) {
  const std::string Text =
      *readFile(INPUTS "/original/machine_model.cfg", MaxConfigBytes);
  const Result<MachineModel> Model =
      parseMachineModel(toUtf16(Text, false), "m");
  ASSERT_TRUE(succeeds(Model));
  EXPECT_EQ(Model->IssueRate, 2U);
  EXPECT_EQ(Model->lookup("MUL64r").Latency, 40U);
  EXPECT_EQ(Model->lookup("MUL64r").Issue, 1U);
  EXPECT_FALSE(Model->lookup("MUL64r").Pipelined);
  EXPECT_EQ(Model->lookup("other").Latency, 1U);
  EXPECT_TRUE(failsWith(parseMachineModel("MODEL_NAME: m\nLATENCY: 1", "m"),
                        "m:2: expected ISSUE_RATE"));
  EXPECT_TRUE(
      failsWith(parseMachineModel(Text.substr(0, Text.rfind("SUPP")), "m"),
                "the file ends"));
  EXPECT_TRUE(failsWith(parseMachineModel(Text + "INST_TYPE: X", "m"),
                        "follows the last"));
}

TEST_F(Loading, LaterSourcesWin) {
  const auto Seed = [](const ConfigSources &Sources) {
    return loadConfig(Sources)->Parsed.Search.Seed;
  };
  EXPECT_EQ(Seed({}), 0);
  write(".optsched-cfg/sched.ini", "RANDOM_SEED 1");
  EXPECT_EQ(Seed({}), 1);
  write("env/sched.ini", "RANDOM_SEED 2");
  setenv("OPTSCHED_CFG", path("env").c_str(), 1);
  EXPECT_EQ(Seed({}), 2);
  write("named/sched.ini", "RANDOM_SEED 3");
  EXPECT_EQ(Seed({.Folder = "~/named"}), 3);
  setenv("OPTSCHED_OPTIONS", "EFFORT=MAX RANDOM_SEED=4", 1);
  EXPECT_EQ(Seed({.Folder = "~/named"}), 4);
  EXPECT_EQ(Seed({.Assignments = {"RANDOM_SEED=5"}}), 5);
}

TEST_F(Loading, WhatIsNamedMustExist) {
  EXPECT_TRUE(
      failsWith(loadConfig({.Folder = path("none")}), "does not exist"));
  EXPECT_TRUE(
      failsWith(loadConfig({.HotFunctionsFile = path("none")}), "cannot read"));
  EXPECT_TRUE(failsWith(loadConfig({.SchedFile = "/dev/zero"}),
                        "larger than the limit"));
  EXPECT_TRUE(failsWith(loadConfig({.Assignments = {"LATENCY_PRECISION=FILE"}}),
                        "needs a machine_model.cfg"));
}

TEST_F(Loading, WithoutAHomeThereIsNoCache) {
  unsetenv("HOME");
  EXPECT_EQ(loadConfig({})->Parsed.Server.Device.CacheFolder, "");
}
