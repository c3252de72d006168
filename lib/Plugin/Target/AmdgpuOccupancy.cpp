//===- AmdgpuOccupancy.cpp - Waves that fit on an AMD GPU -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Target/AmdgpuOccupancy.h"
#include "Host/Compat.h"
#include "optsched/Support/Text.h"

#include "llvm/CodeGen/MIRYamlMapping.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Function.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/TargetParser.h"

using namespace llvm;

namespace optsched {

constexpr unsigned AddressableVgprs = 256;
constexpr unsigned AddressableSgprs = 106;

/// checkFeatures() would print a warning for a name this LLVM does not know.
static bool hasFeature(const MCSubtargetInfo &Subtarget, StringRef Name) {
  return any_of(Subtarget.getAllProcessorFeatures(),
                [&](const SubtargetFeatureKV &Feature) {
                  return Name == Feature.Key &&
                         Subtarget.getFeatureBits().test(Feature.Value);
                });
}

/// The function's private record is reachable only through its MIR form.
static std::string privateRecord(const MachineFunction &MF) {
  std::unique_ptr<yaml::MachineFunctionInfo> Info(
      MF.getTarget().convertFuncInfoToYAML(MF));
  std::string Text;
  raw_string_ostream Stream(Text);
  yaml::Output Writer(Stream);
  Writer << Info;
  return Text;
}

static StringRef fieldOf(StringRef Record, StringRef Name) {
  return Record.split((Name + ":").str()).second.split('\n').first.trim();
}

/// Reads an attribute of the form "min,max". What is absent is zero.
static std::pair<unsigned, unsigned> attributeRange(const Function &F,
                                                    StringRef Name) {
  const auto [Least, Most] =
      F.getFnAttribute(Name).getValueAsString().split(',');
  const auto Number = [](StringRef Text) {
    return static_cast<unsigned>(parseInteger(Text.trim()).value_or(0));
  };
  return {Number(Least), Number(Most)};
}

/// The waves in the smallest work-group that may be launched, and the largest.
static std::pair<unsigned, unsigned>
wavesInWorkGroup(const MachineFunction &MF) {
  const unsigned WaveSize =
      hasFeature(MF.getSubtarget(), "wavefrontsize32") ? 32 : 64;
  const bool IsGraphics = is_contained<CallingConv::ID>(
      {CallingConv::AMDGPU_VS, CallingConv::AMDGPU_LS, CallingConv::AMDGPU_HS,
       CallingConv::AMDGPU_ES, CallingConv::AMDGPU_GS, CallingConv::AMDGPU_PS},
      MF.getFunction().getCallingConv());
  const auto [Least, Most] =
      attributeRange(MF.getFunction(), "amdgpu-flat-work-group-size");
  if (Least < 1 || Least > Most || Most > 1024)
    return {1, IsGraphics ? 1 : 1024 / WaveSize};
  return {divideCeil(Least, WaveSize), divideCeil(Most, WaveSize)};
}

void AmdgpuOccupancy::findCeilings(const MachineFunction &MF,
                                   unsigned LdsBytes) {
  const bool PairedUnits =
      Generation >= 10 && !hasFeature(MF.getSubtarget(), "cumode");
  const unsigned Simds = Generation >= 10 && !PairedUnits ? 2 : 4;
  const unsigned LdsSize =
      hasFeature(MF.getSubtarget(), "addressablelocalmemorysize163840") ? 163840
      : PairedUnits                                                     ? 131072
                                                                        : 65536;
  const unsigned Barriers = PairedUnits ? 32 : 16;
  const auto GroupsOf = [&](unsigned Size) {
    return std::min({MaxWaves * Simds / Size, Size > 1 ? Barriers : UINT_MAX,
                     LdsSize / std::max(LdsBytes, 1U)});
  };
  const auto OnEachSimd = [&](unsigned Waves) {
    return std::clamp<unsigned>(divideCeil(Waves, Simds), 1, MaxWaves);
  };

  const auto [Smallest, Largest] = wavesInWorkGroup(MF);
  unsigned Rated = GroupsOf(Largest) * Largest;
  if (const unsigned Groups = GroupsOf(Smallest);
      RatesEveryWorkGroupSize && Groups * Smallest > Rated)
    Rated = Groups * std::min(Largest, MaxWaves * Simds / Groups);
  Ceiling = PrintedCeiling = OnEachSimd(Rated);
  for (unsigned Size = Smallest; Size <= Largest; ++Size)
    Ceiling = std::max(Ceiling, OnEachSimd(GroupsOf(Size) * Size));

  // LLVM ignores a request whose minimum would not fit one work-group.
  const auto [Least, Most] =
      attributeRange(MF.getFunction(), "amdgpu-waves-per-eu");
  const unsigned Fitting = RatesEveryWorkGroupSize ? PrintedCeiling : MaxWaves;
  if (Least < std::min<unsigned>(divideCeil(Largest, Simds), Fitting) ||
      Least > std::min(Most, Fitting) || Most > MaxWaves)
    return;
  // It enforces one by claiming registers, in steps and as far as there are
  // any.
  const unsigned Claimed = std::min<unsigned>(
      alignDown(VgprFileSize / Most, VgprGranule),
      UnifiedAgprs ? VgprFileSize : alignTo(AddressableVgprs, VgprGranule));
  for (unsigned *Waves : {&Ceiling, &PrintedCeiling})
    *Waves = std::min(*Waves, VgprFileSize / Claimed);
}

bool AmdgpuOccupancy::describes(const MachineFunction &MF) {
  const unsigned Generation =
      AMDGPU::getIsaVersion(MF.getSubtarget().getCPU()).Major;
  return MF.getTarget().getTargetTriple().getArch() == Triple::amdgcn &&
         Generation >= 8 && Generation <= 12 &&
         !hasFeature(MF.getSubtarget(), "gfx1250-insts");
}

AmdgpuOccupancy::AmdgpuOccupancy(const MachineFunction &MF) {
  const TargetSubtargetInfo &Subtarget = MF.getSubtarget();
  Generation = AMDGPU::getIsaVersion(Subtarget.getCPU()).Major;
  UnifiedAgprs = hasFeature(Subtarget, "gfx90a-insts");
  if (UnifiedAgprs) {
    MaxWaves = 8;
    VgprFileSize = 512;
    VgprGranule = 8;
  } else if (Generation >= 10) {
    const bool Rdna2 = hasFeature(Subtarget, "gfx10-3-insts");
    const bool LargeFile = hasFeature(Subtarget, LargeVgprFileFeature);
    const unsigned Scale = hasFeature(Subtarget, "wavefrontsize32") ? 2 : 1;
    MaxWaves = Rdna2 ? 16 : 20;
    VgprFileSize = (LargeFile ? 768 : 512) * Scale;
    VgprGranule = (LargeFile ? 12 : Rdna2 ? 8 : 4) * Scale;
  }
  // XNACK counts as on unless the last word on it is "off".
  const StringRef Features = Subtarget.getFeatureString();
  const bool MayReplay = hasFeature(Subtarget, "xnack-support") &&
                         (hasFeature(Subtarget, "xnack") ||
                          !is_contained(llvm::split(Features, ','), "-xnack"));
  LeastHiddenSgprs = hasFeature(Subtarget, "architected-flat-scratch") ? 6
                     : MayReplay                                       ? 4
                                                                       : 0;

  const std::string Record = privateRecord(MF);
  IsEntryPoint = fieldOf(Record, "isEntryFunction") == "true";
  if (const int64_t Block =
          parseInteger(fieldOf(Record, "dynamicVGPRBlockSize")).value_or(0))
    VgprGranule = Block;
  findCeilings(MF, parseInteger(fieldOf(Record, "ldsSize")).value_or(0));
}

unsigned AmdgpuOccupancy::hiddenSgprs(bool UsesVcc,
                                      bool UsesFlatScratch) const {
  if (Generation >= 10)
    return 0;
  return std::max(LeastHiddenSgprs, UsesFlatScratch ? 6U : UsesVcc ? 2U : 0U);
}

unsigned AmdgpuOccupancy::freeSgprs() const {
  return limits(MaxWaves, 0, hiddenSgprs(true, true))[SgprBank];
}

unsigned AmdgpuOccupancy::wavesForSgprs(unsigned Total) const {
  if (Generation >= 10)
    return MaxWaves;
  return Total <= 80 ? 10 : Total <= 88 ? 9 : Total <= 100 ? 8 : 7;
}

unsigned AmdgpuOccupancy::waves(const PerBank &Registers,
                                unsigned HiddenSgprs) const {
  const unsigned Vgprs = Registers[VgprBank];
  const unsigned Agprs = Registers[AgprBank];
  const unsigned Vector = UnifiedAgprs && Agprs ? alignTo(Vgprs, 4) + Agprs
                                                : std::max(Vgprs, Agprs);
  const unsigned Allocated = alignTo(std::max(Vector, 1U), VgprGranule);
  return std::min({Ceiling, wavesForSgprs(Registers[SgprBank] + HiddenSgprs),
                   std::max(VgprFileSize / Allocated, 1U)});
}

PerBank AmdgpuOccupancy::limits(unsigned Waves, unsigned Agprs,
                                unsigned HiddenSgprs) const {
  const unsigned Vector = alignDown(VgprFileSize / Waves, VgprGranule);
  unsigned Vgprs = Vector;
  if (UnifiedAgprs)
    Vgprs = alignDown(Vector - std::min(Agprs, Vector), 4);
  unsigned Sgprs = AddressableSgprs;
  while (Sgprs > 0 && wavesForSgprs(Sgprs + HiddenSgprs) < Waves)
    --Sgprs;
  PerBank Limits{};
  Limits[VgprBank] = std::min(Vgprs, AddressableVgprs);
  Limits[SgprBank] = Sgprs;
  Limits[AgprBank] =
      std::min(UnifiedAgprs ? Vector - Vgprs : Vector, AddressableVgprs);
  return Limits;
}

} // namespace optsched
