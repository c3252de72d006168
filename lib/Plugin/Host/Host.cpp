//===- Host.cpp - The compiler that loaded the plugin ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Host/Host.h"
#include "Host/Hooks.h"
#include "optsched/Support/Files.h"
#include "optsched/Support/Installation.h"
#include "optsched/Support/Text.h"
#include "optsched/Support/Version.h"

#include <cstdint>
#include <dlfcn.h>

unsigned optsched::hostLlvmVersion() {
  using VersionQuery = void(unsigned *, unsigned *, unsigned *);
  unsigned Major = 0;
  unsigned Minor = 0;
  unsigned Patch = 0;
  if (auto *Query = reinterpret_cast<VersionQuery *>(
          dlsym(RTLD_DEFAULT, "LLVMGetVersion")))
    Query(&Major, &Minor, &Patch);
  return Major;
}

bool optsched::hostCanDump() {
  return dlsym(RTLD_DEFAULT, "_ZNK4llvm12MachineInstr4dumpEv");
}

bool optsched::hostHasAbiChecks() {
  return dlsym(RTLD_DEFAULT, "_ZN4llvm23EnableABIBreakingChecksE");
}

bool optsched::hostMatches() {
  const unsigned Major = hostLlvmVersion();
  if (Major == LLVM_VERSION_MAJOR) {
    const bool IsAlike = hostHasAbiChecks() == LLVM_ENABLE_ABI_BREAKING_CHECKS;
    if (!IsAlike)
      printToStandardError(
          "optsched: warning: this plugin and the compiler differ in LLVM's "
          "assertions; it stays off; build it with -DLLVM_DIR set to the "
          "compiler's LLVM\n");
    return IsAlike;
  }
  const std::string Host =
      Major ? concat("LLVM ", Major) : "an LLVM before 16, or a static one";
  const Result<std::string> Other = findPlugin(Major);
  const std::string Remedy =
      Other && Major
          ? concat("use the flags of `",
                   shellQuoted(installationFolder() + "/bin/optsched"),
                   " flags --llvm ", Major, "`, which load ", *Other)
          : howToBuildPlugin(Major);
  printToStandardError(concat(
      "optsched: warning: this plugin was built for LLVM ", LLVM_VERSION_MAJOR,
      " but was loaded into ", Host, "; it stays off; ", Remedy, "\n"));
  return false;
}

namespace {
/// LLVM's PassPluginLibraryInfo, which gained a callback in version 2.
template <uint32_t Version> struct PassPluginInfo {
  uint32_t ApiVersion = Version;
  const char *Name = "OptSched";
  const char *Release = optsched::productVersion();
  /// Any but the first may be null.
  void (*Callbacks[Version])(llvm::PassBuilder &) = {optsched::extendOptimiser};

  static PassPluginInfo get() { return {}; }
};

using EntryPoint = void (*)();
} // namespace

/// The host provides the memory for the record, so even the wrong LLVM must get
/// the version that it expects.
extern "C" EntryPoint optschedSelectPassPluginInfo() {
  return optsched::hostLlvmVersion() >= 22
             ? reinterpret_cast<EntryPoint>(PassPluginInfo<2>::get)
             : reinterpret_cast<EntryPoint>(PassPluginInfo<1>::get);
}

/// What -fpass-plugin and lld look for.
extern "C" [[gnu::visibility("default"),
             gnu::ifunc("optschedSelectPassPluginInfo")]] void
llvmGetPassPluginInfo();
