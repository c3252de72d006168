//===- X86Cores.cpp - The x86 cores, as data ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Machine/X86Cores.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace optsched {

// LLVM 22 calls the last of these ports 11, and LLVM 19 calls it 10.
constexpr Correction GoldenCoveCorrections[] = {
    {"LEA", "00_01_05_06_1", 1},
    {"RO[LR](32|64)ri", "00_06", 1},
    {"ANDN(32|64)", nullptr, 1},
    {"V?(DIV|SQRT)(S|P)DZ[rm]", nullptr, 0, 16},
    {"V(DIV|SQRT)PSZ[rm]", nullptr, 0, 11},
    {"V(DIV|SQRT)PD(Y|Z256)", nullptr, 0, 8},
    {"V(DIV|SQRT)PS(Y|Z256)", nullptr, 0, 5},
    {"V?(DIV|SQRT)[SP][SD]", nullptr, 0, 4},
    {"V(FN?M(ADD|SUB)[0-9]+|MUL)P[SD]Z[rm]", "00_05"}};

constexpr Correction Zen5Corrections[] = {
    {"V?(ADD|SUB)[SP][SD]", nullptr, 2},
    {"IMUL(32|64)r[rmi]", "ALU0123"},
    {"LEA|ADC|ADOX|SBB|SETCC|MOV(32|64)r[i0]", "ALU0123", 1},
    {"I?MUL(32|64)[rm]$", "ALU1", 0, 0, 2},
    {"V?PSHUFB", "VShuf01"},
    {"V?(DIV|SQRT)[SP]D", "FP1", 0, 5},
    {"V?(DIV|SQRT)[SP]S", "FP1", 0, 3}};

// The rest of Zen 5's corrections hold for its ancestors too.
constexpr ArrayRef<Correction> ZenCorrections(Zen5Corrections + 2,
                                              std::end(Zen5Corrections));

SmallVector<X86Core, 2> x86CoresFor(StringRef Tuning) {
  const X86Core GoldenCove{.Model = "sapphirerapids",
                           .IssueWidth = 6,
                           .SchedulerSize = 130,
                           .LoadPorts = 3,
                           .StorePorts = 2,
                           .IntegerForwarding = 4,
                           .VectorForwarding = 10,
                           .Corrections = GoldenCoveCorrections};
  const X86Core Zen5{.Model = "znver4",
                     .IssueWidth = 6,
                     .SchedulerSize = 130,
                     .LoadPorts = 2,
                     .StorePorts = 2,
                     .IntegerForwarding = 4,
                     .VectorForwarding = 10,
                     .ExtraAlus = 2,
                     .LeastVectorLatency = 2,
                     .HasFullWidth = true,
                     .IndexIsFree = true,
                     .Corrections = Zen5Corrections};
  if (Tuning == "generic" || Tuning.starts_with("x86-64"))
    return {GoldenCove, Zen5};
  if (Tuning.contains("rapids") ||
      is_contained({"alderlake", "raptorlake", "meteorlake"}, Tuning))
    return {GoldenCove};
  if (Tuning == "znver5")
    return {Zen5};
  if (Tuning == "znver3" || Tuning == "znver4")
    return {{.SchedulerSize = 64, .Corrections = ZenCorrections}};
  return {X86Core()};
}

const Correction *findCorrection(const X86Core &Core, StringRef Opcode) {
  // The names lie in LLVM's tables, so their addresses tell them apart.
  static thread_local DenseMap<std::pair<const void *, const void *>,
                               const Correction *>
      Known;
  const auto [It, IsNew] =
      Known.try_emplace({Core.Corrections.data(), Opcode.data()});
  for (const Correction &Own :
       IsNew ? Core.Corrections : ArrayRef<Correction>())
    if (Regex((Twine("^(") + Own.Opcodes + ")").str()).match(Opcode))
      return It->second = &Own;
  return It->second;
}

bool servesMemory(StringRef Resource) {
  const auto Has = [&](StringRef Part) { return Resource.contains(Part); };
  // Intel's models only number their ports, and all but Atom's alike.
  return any_of(ArrayRef<StringRef>{"AGU", "LSU", "Load", "Store", "FP45",
                                    "FPSt", "FPLd"},
                Has) ||
         any_of(ArrayRef<StringRef>{"Port2", "Port3", "Port4", "Port7",
                                    "Port02", "Port04", "Port07"},
                Has);
}

} // namespace optsched
