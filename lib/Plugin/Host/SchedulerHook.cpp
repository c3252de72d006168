//===- SchedulerHook.cpp - Running after LLVM's scheduler -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Host/Compat.h"
#include "Host/Hooks.h"
#include "Host/LinkNotice.h"

using namespace llvm;

namespace optsched {

static Hooks Installed;

static ScheduleDAGInstrs *createScheduler(MachineSchedContext *Context);

namespace {

/// Runs after the target's mutations, whose rules are private, and only looks.
class ClusterRecorder : public ScheduleDAGMutation {
public:
  explicit ClusterRecorder(ClusterPairs &Pairs) : Pairs(Pairs) {}

  void apply(ScheduleDAGInstrs *DAG) override {
    forEachClusterPair(*DAG, [&](const SUnit &First, const SUnit &Second) {
      Pairs.insert({First.getInstr(), Second.getInstr()});
    });
  }

private:
  ClusterPairs &Pairs;
};

/// Stands in where LLVM would not schedule at all.
class IdleScheduler : public ScheduleDAGInstrs {
public:
  explicit IdleScheduler(MachineSchedContext *Context)
      : ScheduleDAGInstrs(*Context->MF, Context->MLI) {}

  void schedule() override {}
};

class SchedulerWrapper : public ScheduleDAGInstrs {
public:
  SchedulerWrapper(MachineSchedContext *Context, bool LlvmSchedules)
      : ScheduleDAGInstrs(*Context->MF, Context->MLI),
        Stock(LlvmSchedules ? createTargetScheduler(Context)
                            : new IdleScheduler(Context)),
        Context(*Context) {
    // Every supported target's scheduler derives from ScheduleDAGMI.
    if (LlvmSchedules && Installed.IsSupported(MF))
      static_cast<ScheduleDAGMI &>(*Stock).addMutation(
          std::make_unique<ClusterRecorder>(Notes.Clusters));
  }

  bool doMBBSchedRegionsTopDown() const override {
    return Stock->doMBBSchedRegionsTopDown();
  }
  void startBlock(MachineBasicBlock *Block) override {
    // Places count within a block, so that equal code gives equal jobs.
    uint32_t Place = 0;
    for (const MachineInstr &MI : *Block)
      if (!MI.isDebugOrPseudoInstr())
        Notes.SourcePlaces[&MI] = Place++;
    Stock->startBlock(Block);
  }
  void finishBlock() override { Stock->finishBlock(); }
  void enterRegion(MachineBasicBlock *Block, MachineBasicBlock::iterator Begin,
                   MachineBasicBlock::iterator End, unsigned Count) override {
    Stock->enterRegion(Block, Begin, End, Count);
  }
  void exitRegion() override { Stock->exitRegion(); }
  void schedule() override { Stock->schedule(); }
  void finalizeSchedule() override {
    Stock->finalizeSchedule();
    Installed.AfterScheduling(Context, Notes);
  }

private:
  StockNotes Notes;
  std::unique_ptr<ScheduleDAGInstrs> Stock;
  const MachineSchedContext &Context;
};

struct Registration {
  MachineSchedRegistry Generic{
      "optsched", "LLVM's scheduler, improved by search", createScheduler};
  MachineSchedRegistry Amdgpu{"gcn-optsched", "The same as optsched",
                              createScheduler};

  cl::Option *const Enabled =
      cl::getRegisteredOptions().lookup("enable-misched");
  /// The occurrences of that option which are the plugin's own.
  int Forced = 0;
  bool IsChosen = false;

  /// LLVM skips the scheduler's pass on most Arm cores, so it is forced to run
  /// for as long as OptSched is the choice.
  void follow(MachineSchedRegistry::ScheduleDAGCtor Chosen) {
    IsChosen = Chosen == createScheduler;
    if (Enabled->getNumOccurrences() != Forced)
      return;
    Enabled->reset();
    Forced = IsChosen;
    if (Forced)
      Enabled->addOccurrence(0, Enabled->ArgStr, "true");
  }

  Registration() {
    auto *Choice =
        static_cast<cl::opt<MachineSchedRegistry::ScheduleDAGCtor, false,
                            RegisterPassParser<MachineSchedRegistry>> *>(
            cl::getRegisteredOptions().lookup("misched"));
    Choice->setCallback([this](const auto &Chosen) { follow(Chosen); });
    // A -misched that was parsed already, or is parsed later, wins.
    if (Choice->getNumOccurrences() == 0)
      Choice->addOccurrence(0, "misched", "optsched");
  }
};

} // namespace

// Never destroyed: LLVM's registries may go first when the process exits.
static const Registration *Registered = nullptr;

static ScheduleDAGInstrs *createScheduler(MachineSchedContext *Context) {
  return new SchedulerWrapper(
      Context, Registered->Enabled->getNumOccurrences() > Registered->Forced ||
                   Context->MF->getSubtarget().enableMachineScheduler());
}

void installHooks(const Hooks &Given) {
  Installed = Given;
  Registered = new Registration;
  hookOptimiser(Given);
  hookSelection({[](Module &M, TargetMachine &TM) {
                   const bool HadNotice = removeLinkNotice(M);
                   return (Registered->IsChosen &&
                           Installed.BeforeCodeGeneration(M, TM)) ||
                          HadNotice;
                 },
                 [](Function &F, const TargetMachine &TM) {
                   return Registered->IsChosen &&
                          Installed.BeforeSelection(F, TM);
                 },
                 Installed.AfterSelection});
}

} // namespace optsched
