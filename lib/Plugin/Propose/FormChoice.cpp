//===- FormChoice.cpp - Which form a function gets ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Propose/FormChoice.h"
#include "Forms/Forms.h"
#include "Host/FunctionNote.h"
#include "Propose/Propose.h"
#include "optsched/Support/Hash.h"
#include "optsched/Support/Symbols.h"

#include "llvm/CodeGen/TargetPassConfig.h"

using namespace llvm;

namespace optsched {

constexpr StringLiteral ChoiceKind = "optsched.form";

namespace {
class FormChooser {
public:
  FormChooser(Session &Shared, Function &F)
      : Shared(Shared), Opts(Shared.options()), F(F) {}

  void run();

  FormChoice Choice;

private:
  std::optional<std::string> storedForm();
  bool take(std::string_view Name);
  void takeFastest();
  void record(ArrayRef<std::string_view> Wanted,
              std::optional<EffortLevel> Level);

  Session &Shared;
  const Options &Opts;
  Function &F;
  Importance Own;
  std::vector<std::string_view> Names;
};
} // namespace

void FormChooser::record(ArrayRef<std::string_view> Wanted,
                         std::optional<EffortLevel> Level) {
  append_range(Choice.Tried, tryForms(Shared, F, Wanted, Level));
  const FormReport &Stock = Choice.Tried.front();
  for (FormReport &Other : drop_begin(Choice.Tried))
    if (!Stock.Refusal.empty())
      Other.Refusal = Stock.Refusal;
    else if (Other.Branches > Stock.Branches)
      Other.Refusal = "LLVM makes a branch of a selection in it";
}

/// Nothing if trials are to decide.
std::optional<std::string> FormChooser::storedForm() {
  const std::optional<Request> &Asked = Shared.request();
  const auto IsNamed = [&](const Task &Given) {
    return Given.Where.Function == stableSymbol(F.getName());
  };
  if (Asked && !Asked->FollowsSettings) {
    if (none_of(Asked->Tasks, IsNamed))
      return "";
    record({""}, std::nullopt);
    const Task *Given = Asked->taskFor(Choice.Tried[0].Where);
    if (!Given)
      return "";
    const OffspringRequest &Wanted = Given->Wanted;
    if (!Wanted.FollowsSelection)
      Own = {};
    return Wanted.Count ? Wanted.Form : Given->Edits.Form;
  }
  // An entry without a form matters only where trials could choose one.
  if (any_of(Shared.tuned(), [&](const TunedEntry &Entry) {
        return !Own.Skipped || !Entry.Edits.Form.empty();
      })) {
    record({""}, std::nullopt);
    if (const TunedEntry *Entry =
            lookUp(Shared.tuned(), Choice.Tried[0].Where).Entry)
      return Entry->Edits.Form;
  }
  return std::nullopt;
}

/// Returns whether the form can be used.
bool FormChooser::take(std::string_view Name) {
  if (!is_contained(Names, Name))
    return Name.empty();
  if (Choice.Tried.empty())
    record({""}, std::nullopt);
  record({Name}, std::nullopt);
  if (Choice.Tried.back().Refusal.empty())
    Choice.Name = Name;
  return !Choice.Name.empty();
}

void FormChooser::takeFastest() {
  const EffortRow &Row =
      rowOf(Own.Level ? *Own.Level : Shared.search().effort());
  Names.resize(std::min<size_t>(Names.size(), Row.Forms));
  Names.insert(Names.begin(), "");
  Choice.Tried.clear();
  record(Names, Row.FormEffort);
  const FormReport &Stock = Choice.Tried.front();
  if (!Stock.Before || !Stock.After)
    return;
  // The estimate cannot tell close forms apart, so the likelier one stays.
  const FormReport *Best = &Stock;
  for (const FormReport &Other : drop_begin(Choice.Tried))
    if (Other.Refusal.empty() && Other.After &&
        beats(*Other.After, *Stock.Before, Stock.Trade) &&
        beats(*Other.After, *Best->After, Stock.Trade) &&
        score(*Other.After, *Best->After, Stock.Trade) < 0)
      Best = &Other;
  Choice.Name = Best->Name;
}

void FormChooser::run() {
  if (!Opts.TriesForms || !Opts.RunsTrials || F.hasMinSize() ||
      TargetPassConfig::hasLimitedCodeGenPipeline() ||
      (Opts.Functions == Scope::None && Shared.tuned().empty() &&
       !Shared.request()))
    return;
  Names = formsOf(F);
  if (Names.empty())
    return;
  Choice.Offered.assign(Names.begin(), Names.end());
  Own = importanceOf(F, Opts);
  if (const std::optional<std::string> Stored = storedForm();
      Stored && (take(*Stored) ||
                 (Shared.request() && !Shared.request()->FollowsSettings)))
    return;
  // Who names regions, orders or a cost function is studying LLVM's own code.
  if (Own.Skipped || !Opts.Regions.TakesAll || !Opts.TestOrder.empty())
    return;
  if (!Opts.TestForm.empty())
    take(Opts.TestForm);
  else if (Opts.TestsRandomOrders)
    take(Names[hash64(serialize(F.getName().str(), Opts.Search.Seed)) %
               Names.size()]);
  else if (!Opts.searchesAll(CoreKind::OutOfOrder))
    takeFastest();
}

FormChoice chooseForm(Session &Shared, Function &F) {
  FormChooser Chooser(Shared, F);
  Chooser.run();
  return std::move(Chooser.Choice);
}

Site FormChoice::site(MachineFunction &MF) const {
  return Name.empty() ? siteOf(MF) : Tried.front().Where;
}

void leaveChoice(Function &F, const FormChoice &Choice) {
  leaveNote(F, ChoiceKind, Choice);
}

FormChoice readChoice(const Function &F) {
  return readNote<FormChoice>(F, ChoiceKind).value_or(FormChoice());
}

FormChoice takeChoice(Function &F) {
  FormChoice Choice = readChoice(F);
  F.setMetadata(ChoiceKind, nullptr);
  return Choice;
}

} // namespace optsched
