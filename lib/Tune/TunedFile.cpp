//===- TunedFile.cpp - Schedules that the clock chose ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Tune/TunedFile.h"
#include "optsched/Config/Lexer.h"
#include "optsched/Support/Files.h"
#include "optsched/Support/Hash.h"
#include "optsched/Support/Text.h"

#include <charconv>
#include <iomanip>
#include <span>

namespace optsched {

constexpr std::string_view Magic = "optsched-tuned";
constexpr uint32_t TunedVersion = 2;

static std::string hex(uint64_t Number) {
  return concat(std::hex, std::setfill('0'), std::setw(16), Number);
}

static std::string quotedName(std::string_view Name) {
  return concat('"', percentEncode(Name), '"');
}

/// A line's check covers the lines of its entry so far, so it also shows one
/// that is lost or out of place.
static std::string nextCheck(const std::string &Previous,
                             std::span<const std::string> Words) {
  const bool StartsEntry = !Words.empty() && Words.front() == "function";
  std::string Text = StartsEntry ? "" : Previous;
  for (const std::string &Word : Words)
    Text.append("\n").append(Word);
  return "~" + digest(Text).substr(0, 6);
}

std::string sealEntries(std::string_view Lines) {
  std::string Text;
  std::string Check;
  for (const std::string &Line : split(Lines, '\n'))
    if (const auto Words = lexLine(Line); Words && !Words->empty()) {
      Check = nextCheck(Check, *Words);
      Text += concat(Line, " ", Check, "\n");
    }
  return Text;
}

static std::string formatEntry(const TunedEntry &Entry) {
  const Site &Where = Entry.Where;
  const Measured &Found = Entry.Result;
  std::ostringstream Out;
  Out << "function " << quotedName(Where.Function) << " file "
      << quotedName(Where.File) << "\n  target "
      << quotedName(Where.Architecture) << " cpu " << quotedName(Where.Cpu)
      << " features " << hex(Where.Features) << " llvm " << Where.Llvm
      << " code " << hex(Where.Code) << "\n  processor "
      << quotedName(Found.Processor) << std::fixed << std::setprecision(4)
      << " time " << Found.Time / Measured::Unit << " from "
      << Found.Low / Measured::Unit << " to " << Found.High / Measured::Unit
      << "\n";
  for (const std::string &Processor : Entry.AlsoTimedOn)
    Out << "  also " << quotedName(Processor) << "\n";
  for (const std::string &Processor : Entry.UntimedOn)
    Out << "  untimed " << quotedName(Processor) << "\n";
  if (!Entry.Edits.Form.empty())
    Out << "  form " << quotedName(Entry.Edits.Form) << "\n";
  Out << Entry.Version1Lines;
  for (const Edit &Own : Entry.Edits.Recorded)
    Out << "  " << Own << "\n";
  for (const Outline &Own : Entry.Outlines) {
    Out << "  outline";
    for (size_t I = 0; I < Own.Marks.size(); ++I)
      Out << " " << Own.Marks[I] << " " << Own.Places[I];
    Out << "\n";
  }
  Out << "end";
  return Out.str();
}

std::string TunedEntry::identity() const {
  return hex(hash64(formatEntry(*this)));
}

static void sortEntries(TunedFile &Entries) {
  std::ranges::sort(Entries, {}, [](const TunedEntry &Entry) {
    return std::tie(Entry.Where, Entry.Result.Processor, Entry.AlsoTimedOn);
  });
}

std::string formatTunedFile(TunedFile Entries) {
  std::string Text = concat(Magic, " ", TunedVersion,
                            "\n# Written by `optsched tune`. An entry may be "
                            "deleted whole, but not edited.\n");
  sortEntries(Entries);
  for (const TunedEntry &Entry : Entries)
    Text += "\n" + sealEntries(formatEntry(Entry));
  return Text;
}

namespace {
/// The words of one line. After a mismatch it yields zeros, and is never done.
class Fields {
public:
  explicit Fields(std::span<const std::string> Words) : Rest(Words) {}

  bool accept(std::string_view Keyword) {
    const bool Matches = !Rest.empty() && Rest.front() == Keyword;
    Rest = Rest.subspan(Matches);
    return Matches;
  }
  Fields &after(std::string_view Keyword) {
    IsIntact &= accept(Keyword);
    return *this;
  }
  std::string name() { return percentDecode(word()); }
  template <typename T = uint32_t> T number(int Base = 10) {
    return parse<T>(Base);
  }
  uint64_t digest() { return number<uint64_t>(16); }
  uint32_t ratio() {
    const auto Ratio = parse<double>();
    IsIntact &= Ratio >= 0 && Ratio < 1e5;
    return IsIntact ? std::lround(Ratio * Measured::Unit) : 0;
  }
  bool hasNumber() const {
    return !Rest.empty() && Rest.front()[0] >= '0' && Rest.front()[0] <= '9';
  }
  std::vector<uint32_t> numbers() {
    std::vector<uint32_t> Numbers;
    while (hasNumber())
      Numbers.push_back(number());
    return Numbers;
  }
  std::string text() const { return join({Rest.begin(), Rest.end()}, " "); }
  bool isDone() const { return IsIntact && Rest.empty(); }

private:
  std::string_view word() {
    IsIntact &= !Rest.empty();
    return Rest.empty() ? std::string_view()
                        : std::exchange(Rest, Rest.subspan(1)).front();
  }
  template <typename T> T parse(auto... Base) {
    const std::string_view Word = word();
    const char *End = Word.data() + Word.size();
    T Number{};
    const auto [Stop, Error] =
        std::from_chars(Word.data(), End, Number, Base...);
    IsIntact &= Error == std::errc() && Stop == End;
    return Number;
  }

  std::span<const std::string> Rest;
  bool IsIntact = true;
};
} // namespace

static bool readEdit(Fields &Line, Edits &List) {
  const auto *Syntax =
      std::ranges::find_if(EditSyntaxes, [&](const EditSyntax &Known) {
        return Line.accept(Known.Word);
      });
  if (Syntax == std::end(EditSyntaxes))
    return false;
  Edit &Own = List.emplace_back();
  Own.Kind = static_cast<EditKind>(Syntax - EditSyntaxes);
  Own.Arguments = Line.numbers();
  if (!Line.accept("to")) {
    Own.Name = Line.name();
    Line.after("to");
  }
  const auto *Word = std::ranges::find_if(
      PurposeWords, [&](const char *Known) { return Line.accept(Known); });
  Own.Why = static_cast<Purpose>(Word - PurposeWords.begin());
  return Word != PurposeWords.end();
}

/// Version 1 stored a schedule, which is lowered to edits at each replay.
/// Returns whether the line is a part of one that may follow those so far.
static bool readScheduleLine(Fields &Line, Schedule &Edits) {
  if (Line.accept("region")) {
    const Reorder Edit{Line.number(),
                       Line.after("code").digest(),
                       {},
                       Line.after("guided").number<uint8_t>()};
    const bool Rises =
        Edits.Reorders.empty() || Edits.Reorders.back().Where < Edit.Where;
    Edits.Reorders.push_back(Edit);
    Edits.Reorders.back().Sequence = Line.after("order").numbers();
    return Rises;
  }
  if (!Edits.Reorders.empty() && Line.accept("chain")) {
    Chain &Links = Edits.Reorders.back().Chains.emplace_back();
    while (Line.hasNumber())
      Links.push_back({Line.number(), Line.number()});
    return true;
  }
  if (Line.accept("rewrites")) {
    Edits.Fingerprint = Line.digest();
    return true;
  }
  for (size_t Kind = 0; Kind < RewriteNames.size(); ++Kind)
    if (Line.accept(PurposeWords[Kind])) {
      Edits.Rewrites.push_back({static_cast<Purpose>(Kind), Line.numbers(),
                                Line.after("before").number(),
                                Line.after("readers").numbers(),
                                Line.accept("drop")});
      return Edits.Rewrites.back().DropsOriginals || Line.accept("keep");
    }
  return false;
}

static bool readChange(Fields &Line, TunedEntry &Entry) {
  if (Fields AsEdit = Line; readEdit(AsEdit, Entry.Edits.Recorded))
    return (Line = AsEdit).isDone();
  Entry.Version1Lines += concat("  ", Line.text(), "\n");
  return readScheduleLine(Line, Entry.Edits);
}

static void readOutline(Fields &Line, Outline &Into) {
  while (Line.hasNumber()) {
    Into.Marks.push_back(Line.number());
    Into.Places.push_back(Line.number());
  }
}

/// \p Number counts from the entry's first line.
static bool readEntryLine(Fields &Line, size_t Number, TunedEntry &Entry) {
  Site &Where = Entry.Where;
  if (Number == 0)
    Where = {Line.after("function").name(), Line.after("file").name()};
  else if (Number == 1)
    Where = {Where.Function,
             Where.File,
             Line.after("target").name(),
             Line.after("cpu").name(),
             Line.after("features").digest(),
             Line.after("llvm").number(),
             Line.after("code").digest()};
  else if (Number == 2)
    Entry.Result = {Line.after("processor").name(), Line.after("time").ratio(),
                    Line.after("from").ratio(), Line.after("to").ratio()};
  else if (Line.accept("also"))
    Entry.AlsoTimedOn.insert(Line.name());
  else if (Line.accept("untimed"))
    Entry.UntimedOn.insert(Line.name());
  else if (Line.accept("form"))
    Entry.Edits.Form = Line.name();
  else if (Line.accept("outline"))
    readOutline(Line, Entry.Outlines.emplace_back());
  else if (!Line.accept("end") && !readChange(Line, Entry))
    return false;
  return Line.isDone();
}

namespace {
/// An entry, as far as it has been read.
struct OpenEntry {
  TunedEntry Entry;
  size_t Lines = 0;
  std::string Check;
};
} // namespace

/// Of two that one processor found for the same code, the greater gain stands.
static void addEntry(TunedFile &Entries, TunedEntry New) {
  if (New.Edits.Rewrites.empty())
    New.Edits.Fingerprint = 0;
  const auto Twin = std::ranges::find_if(Entries, [&](const TunedEntry &Old) {
    return std::tie(Old.Where, Old.Result.Processor, Old.AlsoTimedOn) ==
           std::tie(New.Where, New.Result.Processor, New.AlsoTimedOn);
  });
  if (Twin == Entries.end())
    Entries.push_back(std::move(New));
  else if (New.Result.Time < Twin->Result.Time)
    *Twin = std::move(New);
}

static Status checkHeader(const ConfigLine &Line) {
  if (Line.Words.size() != 2 || Line.Words[0] != Magic)
    return fail(Line.Place, ": a tuned file starts with \"", Magic, " ",
                TunedVersion, "\"");
  if (const auto Version = parseInteger(Line.Words[1]);
      Version < 1 || Version > TunedVersion)
    return fail(Line.Place, ": tuned file version ", quote(Line.Words[1]),
                " is unknown; this release reads up to version ", TunedVersion);
  return {};
}

Result<TunedFile> parseTunedFile(std::string_view Bytes,
                                 const std::string &FileName) {
  constexpr const char *Remedy =
      "; restore the file, or delete the whole entry and tune again";
  for (const char *Marker : {"\n<<<<<<< ", "\n=======", "\n>>>>>>> "})
    if (const size_t At = Bytes.find(Marker); At != std::string_view::npos)
      return fail(FileName, ":",
                  std::ranges::count(Bytes.substr(0, At), '\n') + 2,
                  ": this is a merge conflict; delete the lines that mark "
                  "it, and keep both sides");
  std::vector<ConfigLine> Sections;
  const auto Lines = lexConfig(Bytes, FileName, &Sections);
  if (!Lines)
    return Lines.failure();
  if (!Sections.empty())
    return fail(Sections[0].Place, ": a tuned file has no sections");

  TunedFile Entries;
  OpenEntry Open;
  // In a conflict, git gives the lines that both sides start with only once.
  constexpr size_t MostSharedLines = 4;
  std::vector<OpenEntry> Beginnings;
  for (const ConfigLine &Line : *Lines) {
    // Files may be joined end to end.
    if (&Line == Lines->data() || (!Open.Lines && Line.Words[0] == Magic)) {
      if (const Status Known = checkHeader(Line); !Known)
        return Known.failure();
      continue;
    }
    const auto Words = std::span(Line.Words).first(Line.Words.size() - 1);
    const auto Continues = [&](const OpenEntry &Begun) {
      return !Words.empty() &&
             nextCheck(Begun.Check, Words) == Line.Words.back();
    };
    if (!Open.Lines && !Continues(Open))
      if (const auto Shared = std::ranges::find_if(Beginnings, Continues);
          Shared != Beginnings.end())
        Open = *Shared;
    if (!Continues(Open))
      return fail(Line.Place,
                  ": this line was changed, or one before it was removed",
                  Remedy);
    Open.Check = Line.Words.back();
    if (Fields Own(Words); !readEntryLine(Own, Open.Lines++, Open.Entry))
      return fail(Line.Place, ": ", quote(Words[0]),
                  " is malformed or out of place", Remedy);
    if (Words[0] == "end")
      addEntry(Entries, std::exchange(Open, {}).Entry);
    else if (Open.Lines <= MostSharedLines)
      Beginnings.push_back(Open);
  }
  if (Open.Lines)
    return fail(Lines->back().Place, ": the file ends inside an entry", Remedy);
  sortEntries(Entries);
  return Entries;
}

Result<TunedFile> readTunedFile(const std::string &Path) {
  const Result<std::string> Bytes = readFile(Path, MaxConfigBytes);
  if (!Bytes)
    return Bytes.failure();
  return parseTunedFile(*Bytes, Path);
}

} // namespace optsched
