//===- AmdgpuOccupancy.cpp - Waves that fit on an AMD GPU -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Target/AmdgpuOccupancy.h"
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
static unsigned ldsBytes(const MachineFunction &MF) {
  std::unique_ptr<yaml::MachineFunctionInfo> Info(
      MF.getTarget().convertFuncInfoToYAML(MF));
  std::string Text;
  raw_string_ostream Stream(Text);
  yaml::Output Writer(Stream);
  Writer << Info;
  unsigned Bytes = 0;
  StringRef Field = StringRef(Text).split("ldsSize:").second.ltrim();
  return Field.consumeInteger(10, Bytes) ? 0 : Bytes;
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

static unsigned wavesInWorkGroup(const MachineFunction &MF) {
  const unsigned WaveSize =
      hasFeature(MF.getSubtarget(), "wavefrontsize32") ? 32 : 64;
  const bool IsGraphics = is_contained<CallingConv::ID>(
      {CallingConv::AMDGPU_VS, CallingConv::AMDGPU_LS, CallingConv::AMDGPU_HS,
       CallingConv::AMDGPU_ES, CallingConv::AMDGPU_GS, CallingConv::AMDGPU_PS},
      MF.getFunction().getCallingConv());
  const unsigned Named =
      attributeRange(MF.getFunction(), "amdgpu-flat-work-group-size").second;
  return divideCeil(Named ? Named : IsGraphics ? WaveSize : 1024, WaveSize);
}

unsigned AmdgpuOccupancy::findCeiling(const MachineFunction &MF) const {
  const bool PairedUnits =
      Generation >= 10 && !hasFeature(MF.getSubtarget(), "cumode");
  const unsigned Simds = Generation >= 10 && !PairedUnits ? 2 : 4;
  const unsigned GroupWaves = wavesInWorkGroup(MF);

  unsigned Groups = MaxWaves * Simds / GroupWaves;
  if (GroupWaves > 1)
    Groups = std::min(Groups, PairedUnits ? 32U : 16U); // Barriers.
  const unsigned LdsSize =
      hasFeature(MF.getSubtarget(), "addressablelocalmemorysize163840") ? 163840
      : PairedUnits                                                     ? 131072
                                                                        : 65536;
  Groups = std::min(Groups, LdsSize / std::max(ldsBytes(MF), 1U));

  // LLVM ignores a request whose minimum would not fit one work-group.
  const auto [Least, Most] =
      attributeRange(MF.getFunction(), "amdgpu-waves-per-eu");
  unsigned Allowed = MaxWaves;
  if (Least >= divideCeil(GroupWaves, Simds) && Least <= Most) {
    // It enforces one by claiming registers, of which there may be too few.
    const unsigned Fewest =
        UnifiedAgprs ? 1
                     : VgprFileSize / alignTo(AddressableVgprs, VgprGranule);
    Allowed = std::clamp(Most, Fewest, MaxWaves);
  }
  return std::clamp<unsigned>(divideCeil(Groups * GroupWaves, Simds), 1,
                              Allowed);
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
    const bool LargeFile = hasFeature(Subtarget, "allocate1_5xvgprs");
    const unsigned Scale = hasFeature(Subtarget, "wavefrontsize32") ? 2 : 1;
    MaxWaves = Rdna2 ? 16 : 20;
    VgprFileSize = (LargeFile ? 768 : 512) * Scale;
    VgprGranule = (LargeFile ? 12 : Rdna2 ? 8 : 4) * Scale;
  }
  if (Generation < 10)
    HiddenSgprs = hasFeature(Subtarget, "architected-flat-scratch") ? 6
                  : hasFeature(Subtarget, "xnack-support")          ? 4
                                                                    : 2;
  Ceiling = findCeiling(MF);
}

unsigned AmdgpuOccupancy::wavesForSgprs(unsigned Sgprs) const {
  const unsigned Total = Sgprs + HiddenSgprs;
  if (Generation >= 10)
    return MaxWaves;
  return Total <= 80 ? 10 : Total <= 88 ? 9 : Total <= 100 ? 8 : 7;
}

unsigned AmdgpuOccupancy::waves(const PerBank &Registers) const {
  const unsigned Vgprs = Registers[VgprBank];
  const unsigned Agprs = Registers[AgprBank];
  const unsigned Vector = UnifiedAgprs && Agprs ? alignTo(Vgprs, 4) + Agprs
                                                : std::max(Vgprs, Agprs);
  const unsigned Allocated = alignTo(std::max(Vector, 1U), VgprGranule);
  return std::min({Ceiling, wavesForSgprs(Registers[SgprBank]),
                   std::max(VgprFileSize / Allocated, 1U)});
}

PerBank AmdgpuOccupancy::limits(unsigned Waves, unsigned Agprs) const {
  const unsigned Vector = alignDown(VgprFileSize / Waves, VgprGranule);
  unsigned Vgprs = Vector;
  if (UnifiedAgprs)
    Vgprs = alignDown(Vector - std::min(Agprs, Vector), 4);
  unsigned Sgprs = AddressableSgprs;
  while (Sgprs > 0 && wavesForSgprs(Sgprs) < Waves)
    --Sgprs;
  PerBank Limits{};
  Limits[VgprBank] = std::min(Vgprs, AddressableVgprs);
  Limits[SgprBank] = Sgprs;
  Limits[AgprBank] =
      std::min(UnifiedAgprs ? Vector - Vgprs : Vector, AddressableVgprs);
  return Limits;
}

} // namespace optsched
