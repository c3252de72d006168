//===- Listing.cpp - Final code, with what limits it ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Explain/Listing.h"
#include "Host/LoneFunction.h"
#include "Report/JsonText.h"
#include "Target/CodeTarget.h"
#include "Trial/CodeMeter.h"
#include "optsched/Cost/Bottleneck.h"
#include "optsched/Support/Text.h"

#include "llvm/ADT/SmallSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/CodeGen/LiveRegUnits.h"
#include "llvm/CodeGen/PseudoSourceValue.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/MC/MCContext.h"

#include <filesystem>

using namespace llvm;

namespace optsched {

constexpr size_t MostListedBlocks = 12;
constexpr size_t MostListedLines = 2500;
constexpr double LeftOverShare = 0.01;

namespace {
struct ListedBlock {
  json::Object Facts;
  /// For each instruction, the label that precedes its text, and all but that.
  std::vector<std::pair<std::string, json::Object>> Code;
};
} // namespace

static double rounded(double Number) { return std::round(Number * 100) / 100; }

static Role roleOf(const MachineInstr &MI) {
  const TargetInstrInfo &TII = *MI.getMF()->getSubtarget().getInstrInfo();
  if (!isSpillCode(MI))
    return TII.isCopyInstr(MI) ? Role::Move : Role::Work;
  // Only x86 computes on memory.
  return MI.getRestoreSize(&TII) || MI.getSpillSize(&TII) ||
                 !MI.getMF()->getTarget().getTargetTriple().isX86()
             ? Role::Spill
             : Role::FoldedSpill;
}

/// The live registers of each bank, and the spill slots that will be read.
static json::Array pressureOf(const MachineBasicBlock &Block,
                              const AllocatedBlock &Graph,
                              const RegisterBanks &Banks) {
  LiveRegUnits Live(*Block.getParent()->getSubtarget().getRegisterInfo());
  Live.addLiveOuts(Block);
  SmallPtrSet<const PseudoSourceValue *, 32> Slots;
  const auto NoteSlots = [&](const MachineInstr &MI) {
    for (const MachineMemOperand *Access : MI.memoperands())
      if (isSpillCode(MI) && Access->isLoad())
        Slots.insert(Access->getPseudoValue());
      else
        Slots.erase(Access->getPseudoValue());
  };
  if (Block.isSuccessor(&Block))
    for_each(reverse(Block.instrs()), NoteSlots);
  std::vector<std::vector<uint32_t>> Curves(Banks.banks().size() + 1);
  for (const MachineInstr *MI : reverse(Graph.Code)) {
    Live.stepBackward(*MI);
    NoteSlots(*MI);
    std::array<SmallSet<uint16_t, 32>, MaxBanks> Taken;
    for (const unsigned Unit : Live.getBitVector().set_bits())
      if (const auto Where = Banks.slotOf(unitOf(Unit)))
        Taken[Where->Bank].insert(Where->Index);
    for (const auto [Curve, Registers] : zip(drop_end(Curves), Taken))
      Curve.push_back(Registers.size());
    Curves.back().push_back(Slots.size());
  }
  json::Array Pressure;
  for (const auto [I, Curve] : enumerate(Curves)) {
    std::ranges::reverse(Curve);
    json::Object Own{{"bank", "spill slots"}, {"live", peaksOf(Curve)}};
    if (I < Banks.banks().size()) {
      Own["bank"] = Banks.banks()[I].Name;
      Own["limit"] = Banks.banks()[I].Limit;
    }
    Pressure.push_back(std::move(Own));
  }
  return Pressure;
}

static json::Array portsOf(const Bottleneck &Found, const CoreModel &Core) {
  std::map<std::string, unsigned> ByName;
  for (const auto [Port, Cycles] : enumerate(Found.PortUse))
    if (Cycles > 0)
      ByName[Core.portName(Port)] = Port;
  json::Array Ports;
  for (const auto &[Name, Port] : ByName)
    Ports.push_back(
        json::Object{{"name", Name},
                     {"cycles", rounded(Found.PortUse[Port])},
                     {"busiest", (Found.BusiestPorts >> Port & 1) != 0}});
  return Ports;
}

static std::string labelOf(const MachineInstr &MI) {
  auto &Head = const_cast<MachineInstr &>(*getBundleStart(MI.getIterator()));
  MachineFunction &MF = *Head.getMF();
  if (!Head.getPreInstrSymbol())
    Head.setPreInstrSymbol(MF, MF.getContext().createNamedTempSymbol("listed"));
  return Head.getPreInstrSymbol()->getName().str();
}

/// Whether the block is a loop that LLVM has left for a vectorised or unrolled
/// one's last iterations, or for arrays that overlap. LLVM guesses that it runs
/// as often as any.
static bool isLeftOver(const MachineBasicBlock &Block) {
  const BasicBlock *Source = Block.getBasicBlock();
  if (!Source || !Block.isSuccessor(&Block))
    return false;
  const StringRef Name = Source->getName();
  MDNode *Loop = Source->getTerminator()->getMetadata(LLVMContext::MD_loop);
  return Name.contains(".epil") || Name.contains(".prol") ||
         (Loop && findOptionMDForLoopID(Loop, "llvm.loop.isvectorized") &&
          !Name.starts_with("vector.") &&
          none_of(*Source, [](const Instruction &I) {
            return any_of(I.operand_values(), [](const Value *Operand) {
              return Operand->getType()->isVectorTy();
            });
          }));
}

static bool isUncounted(const MachineInstr *MI) {
  return (MI->isCall() && !MI->isReturn()) ||
         (MI->isInlineAsm() &&
          !StringRef(MI->getOperand(0).getSymbolName()).trim().empty());
}

static ListedBlock listBlock(const MachineBasicBlock &Block,
                             const BlockMetrics &Measured, CoreModel &Core,
                             const CodeTarget *Target) {
  const AllocatedBlock Graph = graphOf(Block, Core, /*FollowsPointers=*/true);
  std::vector<Role> Roles(Graph.Code.size());
  std::ranges::transform(Graph.Code, Roles.begin(),
                         [](const MachineInstr *MI) { return roleOf(*MI); });
  const Bottleneck Found = findBottleneck(Graph.R, Roles);
  ListedBlock Listed;
  unsigned Iterations = 1;
  for (const auto [N, MI] : enumerate(Graph.Code)) {
    json::Object Facts;
    if (const DILocation *Place = MI->getDebugLoc();
        Place && Place->getLine()) {
      Facts["file"] =
          jsonText((std::filesystem::path(Place->getDirectory().str()) /
                    Place->getFilename().str())
                       .string());
      Facts["line"] = Place->getLine();
      Iterations = std::max(Iterations, Place->getDuplicationFactor());
    }
    if (Roles[N] >= Role::Spill)
      Facts["spill"] = true;
    if (is_contained(Found.Chain, N))
      Facts["chain"] = true;
    Listed.Code.emplace_back(labelOf(*MI), std::move(Facts));
  }
  Listed.Facts = json::Object{
      {"frequency",
       Measured.Frequency * (isLeftOver(Block) ? LeftOverShare : 1)},
      {"uncounted", count_if(Graph.Code, isUncounted)},
      {"loop", Measured.IsLoop},
      {"iterations", Iterations},
      {"instructions", Graph.Code.size()},
      {"spills", Measured.Spills},
      {"cycles", rounded(Found.Cycles)},
      {"bound", rounded(Found.Bound)},
      {"front_end_cycles", rounded(Found.Needed.FrontEnd)},
      {"port_cycles", rounded(Found.Needed.Ports)},
      {"chain_cycles", rounded(Found.Needed.Chain)},
      {"stall_cycles", rounded(Found.Cycles - Found.Needed.Together)},
      {"limiter", LimiterNames[static_cast<int>(Found.Cause)]},
      {"ports", portsOf(Found, Core)},
      {"pressure",
       Target ? pressureOf(Block, Graph, Target->Banks) : json::Array()}};
  return Listed;
}

/// The lines of instructions that follow each label.
static StringMap<std::vector<std::string>> textByLabel(StringRef Assembly) {
  StringMap<std::vector<std::string>> Text;
  std::vector<std::string> *Current = &Text[""];
  for (const StringRef Line : llvm::split(Assembly, '\n')) {
    SmallVector<StringRef> Parts;
    SplitString(Line, Parts);
    // Debug information has labels of its own, which start nothing.
    if (Line.ends_with(":") && !Line.contains("Ltmp"))
      Current = &Text[Line.drop_back()];
    else if (Line.starts_with("\t") && !Parts.empty() && isAlpha(Parts[0][0]))
      Current->push_back(jsonLine(llvm::join(Parts, " ")));
  }
  return Text;
}

Result<json::Value> listCode(Function &F, TargetMachine &TM,
                             const Options &Opts) {
  json::Object Whole;
  std::vector<ListedBlock> Blocks;
  const auto Inspect = [&](MachineFunction &MF) {
    if (&MF.getFunction() != &F)
      return;
    MachineSchedContext Context;
    Context.MF = &MF;
    Context.RegClassInfo->runOnMachineFunction(MF);
    const std::shared_ptr<CodeTarget> Target =
        CodeTarget::create(Context, Opts);
    CoreModel Core = CoreModel::allFor(MF).front();
    const auto All =
        to_vector_of<const MachineBasicBlock *>(make_pointer_range(MF));
    double Cycles = 0;
    const CodeMetrics Metrics = measureCode(MF, All);
    for (const auto [Block, Measured] : zip(All, Metrics.Blocks))
      if (!all_of(Block->instrs(), [](const MachineInstr &MI) {
            return MI.isMetaInstruction();
          })) {
        Blocks.push_back(listBlock(*Block, Measured, Core, Target.get()));
        Cycles += weightOf(Blocks.back().Facts);
      }
    Whole["core"] = Core.name().str();
    Whole["cycles"] = rounded(Cycles);
  };
  const Result<std::string> Assembly =
      emitAssembly(*F.getParent(), TM, Inspect);
  if (!Assembly)
    return Assembly.failure();

  std::ranges::sort(Blocks, [](const ListedBlock &A, const ListedBlock &B) {
    return weightOf(A.Facts) > weightOf(B.Facts);
  });
  Blocks.resize(std::min(Blocks.size(), MostListedBlocks));
  StringMap<std::vector<std::string>> Text = textByLabel(*Assembly);
  json::Array Listed;
  for (ListedBlock &Block : Blocks) {
    json::Array Code;
    for (auto &[Label, Facts] : Block.Code)
      for (const std::string &Line : std::exchange(Text[Label], {})) {
        Facts["text"] = Line;
        if (Code.size() < MostListedLines)
          Code.push_back(json::Object(Facts));
        else
          Block.Facts["cut"] = true;
      }
    Block.Facts["code"] = std::move(Code);
    Listed.push_back(std::move(Block.Facts));
  }
  Whole["blocks"] = std::move(Listed);
  return json::Value(std::move(Whole));
}

double weightOf(const json::Object &Block) {
  return Block.getNumber("frequency").value_or(0) *
         Block.getNumber("cycles").value_or(0);
}

} // namespace optsched
