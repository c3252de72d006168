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
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace optsched {

constexpr StringLiteral ChoiceKind = "optsched.form";

/// Code for a generic core mostly runs out of order, whatever its model says.
static bool runsInOrder(const TargetSubtargetInfo &Subtarget) {
  const MCSchedModel &Model = Subtarget.getSchedModel();
  return Model.hasInstrSchedModel() && !Model.isOutOfOrder() &&
         !Subtarget.getTuneCPU().empty() &&
         !Subtarget.getTuneCPU().starts_with("generic");
}

namespace {
class FormChooser {
public:
  FormChooser(Session &Shared, Function &F, const TargetMachine &TM)
      : Shared(Shared), Opts(Shared.options()), F(F),
        Core(runsInOrder(*TM.getSubtargetImpl(F)) ? CoreKind::InOrder
                                                  : CoreKind::OutOfOrder),
        TrustsOverlap(CodeTarget::trustsTime(TM.getTargetTriple(), Core)) {}

  void run();

  FormChoice Choice;

private:
  std::optional<std::string> storedForm();
  bool take(std::string_view Name);
  std::vector<std::string_view> formsWorthTrying(EffortLevel Level);
  void takeFastest();
  void keepFasterLoops(FormEffort Effort);
  bool takeNamed();
  /// Who names regions or orders is studying LLVM's own code.
  bool maySearch() const {
    return !Own.Skipped && Opts.Regions.TakesAll && Opts.TestOrder.empty();
  }
  bool hasChoice() const { return !Arithmetic.Names.empty() || TrustsOverlap; }
  void record(ArrayRef<std::string_view> Wanted,
              std::optional<FormEffort> Effort);

  Session &Shared;
  const Options &Opts;
  Function &F;
  const CoreKind Core;
  /// Whether trials may choose the form of a loop, and not the clock alone.
  const bool TrustsOverlap;
  Importance Own;
  ArithmeticForms Arithmetic;
  /// Those, with the forms of its loops.
  std::vector<std::string_view> AllNames;
};
} // namespace

void FormChooser::record(ArrayRef<std::string_view> Wanted,
                         std::optional<FormEffort> Effort) {
  append_range(Choice.Tried, tryForms(Shared, F, Wanted, Effort));
  const FormReport &Stock = Choice.Tried.front();
  for (FormReport &Other : drop_begin(Choice.Tried))
    if (!Stock.Refusal.empty())
      Other.Refusal = Stock.Refusal;
    else if ((Other.Branches > Stock.Branches && !isLoopForm(Other.Name)) ||
             !std::ranges::includes(Stock.BranchingSelections,
                                    Other.BranchingSelections))
      Other.Refusal = "LLVM makes a branch of a selection in it";
    else if (Other.Refusal.empty() && Other.Modes != Stock.Modes)
      Other.Refusal = "LLVM moves its floating-point arithmetic across what "
                      "may change a mode";
}

/// Nothing if trials are to decide.
std::optional<std::string> FormChooser::storedForm() {
  const std::optional<Request> &Asked = Shared.request();
  const auto MayWantForm = [&](const Task &Given) {
    const OffspringRequest &Wanted = Given.Wanted;
    return Given.Where.Function == stableSymbol(F.getName()) &&
           (!Wanted.Count ? !Given.Edits.Form.empty()
            : Wanted.Form ? !Wanted.Form->empty()
                          : hasChoice());
  };
  if (Asked && !Asked->FollowsSettings) {
    if (none_of(Asked->Tasks, MayWantForm))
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
        return (!Own.Skipped && hasChoice()) || !Entry.Edits.Form.empty();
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
  if (!is_contained(AllNames, Name.substr(0, Name.find('/'))))
    return Name.empty();
  if (Choice.Tried.empty())
    record({""}, std::nullopt);
  record({Name}, std::nullopt);
  if (Choice.Tried.back().Refusal.empty())
    Choice.Name = Choice.Tried.back().Name;
  return !Choice.Name.empty();
}

static BlockMetrics loopOf(const FormReport &Form, uint32_t Number) {
  for (const auto [Loop, Block] : zip(Form.Loops, Form.LoopBlocks))
    if (Loop == Number)
      return Form.After->Blocks[Block];
  return {};
}

/// LLVM's own pipeliner lowers its guess of a loop's turns. Gives the metrics
/// that \p Other would have if its loops ran no more often than in \p Stock.
static CodeMetrics atTurnsOf(const FormReport &Stock, const FormReport &Other) {
  CodeMetrics Own = *Other.After;
  Own.Blocks.clear();
  for (const uint32_t Number : Other.Loops) {
    const BlockMetrics Twin = loopOf(Other, Number);
    Own.Cycles -=
        Twin.Cycles *
        std::max(Twin.Frequency - loopOf(Stock, Number).Frequency, 0.0);
  }
  for (CycleTerms &Core : Own.Cores)
    Core.add(CycleTerms(Core), Own.Cycles / Other.After->Cycles - 1);
  return Own;
}

/// Makes one form of all that pipeline, with the best plan for each loop. Every
/// loop must pay for its own guard and blocks.
void FormChooser::keepFasterLoops(FormEffort Effort) {
  const auto Pipelines = [](const FormReport &Own) {
    return isLoopForm(Own.Name) && Own.After && Own.Refusal.empty();
  };
  std::vector<std::string> RunnersUp;
  for (const FormReport &Other : make_filter_range(Choice.Tried, Pipelines))
    append_range(RunnersUp, drop_begin(Other.Planned));
  record(to_vector_of<std::string_view>(RunnersUp), Effort);
  const FormReport &Stock = Choice.Tried.front();
  std::map<uint32_t, std::pair<double, LoopPlan>> Best;
  for (const FormReport &Other : make_filter_range(Choice.Tried, Pipelines))
    for (LoopPlan &Plan : plansIn(Other.Name)) {
      const BlockMetrics Was = loopOf(Stock, Plan.Number);
      const BlockMetrics Is = loopOf(Other, Plan.Number);
      // LLVM may have merged a part of it with the block that starts it.
      if (Plan.Turns.Sequence.empty() || !Is.IsLoop)
        continue;
      const double Saved = Was.Cycles - Is.Cycles;
      Shared.debug(PipelineStage::Forms, F.getName(), "loop ", Plan.Number,
                   " takes ", Was.Cycles, " cycles, and ", Is.Cycles,
                   " pipelined");
      if (Saved <= std::max(LeastLoopGain[Core] * Was.Cycles, 1.0) ||
          Saved * Was.Frequency <
              rowOf(Effort.Level).PossibleGain / 3 * Stock.After->Cycles)
        continue;
      if (auto &Kept = Best[Plan.Number]; Saved > Kept.first)
        Kept = {Saved, std::move(Plan)};
    }
  const std::string Name =
      nameOf(to_vector(make_second_range(make_second_range(Best))));
  std::erase_if(Choice.Tried, [&](const FormReport &Other) {
    return Pipelines(Other) && Other.Name != Name;
  });
  if (!Best.empty() && none_of(Choice.Tried, Pipelines))
    record({Name}, Effort);
}

std::vector<std::string_view> FormChooser::formsWorthTrying(EffortLevel Level) {
  const EffortRow &Row = rowOf(Level);
  std::vector<std::string_view> Names;
  if (Arithmetic.Share >= Row.PossibleGain)
    Names = ArrayRef(Arithmetic.Names).take_front(Row.Forms);
  if (TrustsOverlap)
    append_range(Names, loopFormsOf(F, FormEffort{Level, Core}));
  return Names;
}

void FormChooser::takeFastest() {
  // Learning the level may start a server.
  if (formsWorthTrying(Own.Level.value_or(Opts.effort(/*HasGpu=*/true)))
          .empty())
    return;
  const EffortLevel Level = Own.Level ? *Own.Level : Shared.search().effort();
  std::vector<std::string_view> Names = formsWorthTrying(Level);
  if (Names.empty())
    return;
  Names.insert(Names.begin(), "");
  Choice.Tried.clear();
  record(Names, FormEffort{Level, Core});
  if (!Choice.Tried.front().Before || !Choice.Tried.front().After)
    return;
  keepFasterLoops({Level, Core});
  const FormReport &Stock = Choice.Tried.front();
  // The estimate cannot tell close forms apart, so the likelier one stays.
  const FormReport *Best = &Stock;
  for (const FormReport &Other : drop_begin(Choice.Tried)) {
    const auto Loses = [&](uint32_t Number) {
      return loopOf(Other, Number).Cycles >= loopOf(Stock, Number).Cycles;
    };
    if (!Other.Refusal.empty() || !Other.After || any_of(Other.Loops, Loses))
      continue;
    const CodeMetrics Own = atTurnsOf(Stock, Other);
    // The score would count the blocks around a loop as much as its body.
    if (beats(Own, *Stock.Before, Stock.Trade) &&
        beats(Own, *Best->After, Stock.Trade) &&
        (isLoopForm(Other.Name) || score(Own, *Best->After, Stock.Trade) < 0))
      Best = &Other;
  }
  Choice.Name = Best->Name;
}

/// Follows the tuner, a tuned file or a test. Returns whether that settles it.
bool FormChooser::takeNamed() {
  AllNames = Arithmetic.Names;
  append_range(AllNames, loopFormsOf(F));
  if (AllNames.empty())
    return true;
  Choice.Offered.assign(AllNames.begin(), AllNames.end());
  if (const std::optional<std::string> Stored = storedForm();
      Stored && (take(*Stored) ||
                 (Shared.request() && !Shared.request()->FollowsSettings)))
    return true;
  if (!maySearch())
    return true;
  if (!Opts.TestForm.empty())
    take(Opts.TestForm);
  else if (Opts.TestsRandomOrders)
    take(AllNames[hash64(serialize(F.getName().str(), Opts.Search.Seed)) %
                  AllNames.size()]);
  else
    return false;
  return true;
}

void FormChooser::run() {
  const bool IsTuned = Shared.request() || !Shared.tuned().empty();
  if (!Opts.TriesForms || !Opts.RunsTrials || F.hasMinSize() ||
      TargetPassConfig::hasLimitedCodeGenPipeline() ||
      (Opts.Functions == Scope::None && !IsTuned))
    return;
  Own = importanceOf(F, Opts);
  if (Own.Skipped && !IsTuned)
    return;
  Arithmetic = formsOf(F);
  if ((IsTuned || Opts.TestsRandomOrders || !Opts.TestForm.empty()) &&
      takeNamed())
    return;
  if (maySearch() && !Opts.searchesAll(CoreKind::OutOfOrder))
    takeFastest();
}

FormChoice chooseForm(Session &Shared, Function &F, const TargetMachine &TM) {
  FormChooser Chooser(Shared, F, TM);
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
