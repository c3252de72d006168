//===- MachineModel.cpp - machine_model.cfg -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Config/MachineModel.h"
#include "optsched/Model/Region.h"
#include "optsched/Support/Text.h"

namespace optsched {

constexpr uint32_t MaxIssueTypes = 8;

namespace {
/// Reads lines in their fixed order. After the first error it reads nothing
/// more and returns harmless values, so callers check once, at the end.
class ModelReader {
public:
  ModelReader(const std::vector<ConfigLine> &Lines, const std::string &FileName)
      : Lines(Lines), Place(FileName) {}

  /// The value on the next line, whose title must be \p Title if that is given.
  std::string word(std::string_view Title) {
    const std::string Wanted =
        concat(Title.empty() ? "a name" : Title, " and one value");
    if (Next == Lines.size())
      reject("the file ends where " + Wanted + " should follow");
    if (!Outcome)
      return "";
    const ConfigLine &Line = Lines[Next++];
    Place = Line.Place;
    Name = Line.Words[0];
    if (Line.Words.size() != 2 || (!Title.empty() && toUpper(Name) != Title))
      reject("expected " + Wanted);
    return Line.Words.back();
  }

  uint32_t number(std::string_view Title, int64_t Least, int64_t Most) {
    const std::string Word = word(Title);
    const int64_t Number = parseInteger(Word).value_or(-1);
    if (Number < Least || Number > Most)
      reject(concat(quote(Name), " cannot be ", quote(Word),
                    "; allowed: ", Least, " to ", Most));
    return Outcome ? Number : Least;
  }

  bool flag(std::string_view Title) {
    const std::string Word = toUpper(word(Title));
    if (Word != "YES" && Word != "NO")
      reject(concat(Title, " cannot be ", quote(Word), "; allowed: YES, NO"));
    return Word == "YES";
  }

  /// For a line whose value has no effect, and so may be anything.
  void skip(std::string_view Title) {
    if (Next < Lines.size() && toUpper(Lines[Next].Words[0]) == Title)
      ++Next;
    else
      word(Title);
  }

  void expectEnd() {
    if (Next == Lines.size() || !Outcome)
      return;
    Place = Lines[Next].Place;
    reject("this line follows the last of INST_TYPE_COUNT instructions");
  }

  void reject(const std::string &Reason) {
    if (Outcome)
      Outcome = fail(Place, ": ", Reason);
  }

  Status Outcome;
  /// The first word of the line last read.
  std::string Name;

private:
  const std::vector<ConfigLine> &Lines;
  std::string Place;
  size_t Next = 0;
};
} // namespace

static void readInstruction(ModelReader &Reader, MachineModel &Model) {
  MachineModel::Instruction &Entry =
      Model.Instructions[Reader.word("INST_TYPE")];
  const std::string Issue = Reader.word("ISSUE_TYPE");
  Entry.Issue = std::ranges::find(Model.IssueTypes, toUpper(Issue),
                                  &MachineModel::IssueType::Name) -
                Model.IssueTypes.begin();
  if (Entry.Issue == Model.IssueTypes.size())
    Reader.reject("unknown issue type " + quote(Issue));
  Entry.Latency = Reader.number("LATENCY", 0, 100000);
  Entry.Pipelined = Reader.flag("PIPELINED");
  Entry.BlocksCycle = Reader.flag("BLOCKS_CYCLE");
  Reader.flag("SUPPORTED");
}

Result<MachineModel> parseMachineModel(std::string_view Bytes,
                                       const std::string &FileName) {
  const Result<std::vector<ConfigLine>> Lines = lexConfig(Bytes, FileName);
  if (!Lines)
    return Lines.failure();
  ModelReader Reader(*Lines, FileName);
  MachineModel Model;
  Reader.skip("MODEL_NAME");
  Model.IssueRate = Reader.number("ISSUE_RATE", 1, MaxIssueWidth);
  Model.IssueTypes.resize(Reader.number("ISSUE_TYPE_COUNT", 1, MaxIssueTypes));
  for (MachineModel::IssueType &Type : Model.IssueTypes) {
    Type.Slots = Reader.number("", 1, UINT8_MAX);
    Type.Name = toUpper(Reader.Name);
  }
  Model.AntiLatency = Reader.number("DEP_LATENCY_ANTI", 0, UINT8_MAX);
  Model.OutputLatency = Reader.number("DEP_LATENCY_OUTPUT", 0, UINT8_MAX);
  Model.OtherLatency = Reader.number("DEP_LATENCY_OTHER", 0, UINT8_MAX);
  // Register counts come from LLVM.
  for (uint32_t Left = Reader.number("REG_TYPE_COUNT", 0, 1000); Left; --Left)
    Reader.number("", 0, 100000);
  for (uint32_t Left = Reader.number("INST_TYPE_COUNT", 0, 100000);
       Left && Reader.Outcome; --Left)
    readInstruction(Reader, Model);
  Reader.expectEnd();
  if (!Reader.Outcome)
    return Reader.Outcome.failure();
  return Model;
}

} // namespace optsched
