//===- Flags.cpp - optsched flags -----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Commands.h"
#include "PluginOptions.h"
#include "optsched/Support/Installation.h"
#include "optsched/Support/Process.h"
#include "optsched/Support/Text.h"

#include <filesystem>
#include <iostream>

namespace optsched {

static Words watchedFiles(const Config &C) {
  Words Paths = filesInUse(C);
  for (std::string &Path : Paths)
    Path = std::filesystem::absolute(Path);
  return Paths;
}

/// clang then links by way of runLinker(). A flag for the linker itself would
/// have to suit every linker, and would count as an input.
static std::string linkersFlag() {
  return "-B" + installationFolder() + "/lib/optsched/";
}

static Words clangFlags(const std::string &Plugin, const Words &Passed,
                        const Config &C) {
  // A plain -mllvm would also reach the assembler, which loads no plugin, and
  // ccache 4.7 takes its value for -o.
  Words Flags{"-fplugin=" + Plugin, "--start-no-unused-arguments",
              "-fpass-plugin=" + Plugin, linkersFlag()};
  for (const std::string &Option : Passed)
    Flags.insert(Flags.end(), {"-Xclang", "-mllvm", "-Xclang", Option});
  // ccache and sccache hash the content of a sanitizer's list. clang takes this
  // one for an option of a target that does not exist, and drops it.
  for (const std::string &Path : watchedFiles(C))
    Flags.insert(Flags.end(),
                 {"-Xclang", "-fdepfile-entry=" + Path,
                  "-Xopenmp-target=optsched", "-fsanitize-blacklist=" + Path});
  Flags.emplace_back("--end-no-unused-arguments");
  return Flags;
}

static Words flangFlags(const std::string &Plugin, const Words &Passed) {
  Words Flags{"-Xflang", "-load", "-Xflang", Plugin, "-fpass-plugin=" + Plugin};
  std::ranges::copy(forLlvm(Passed), std::back_inserter(Flags));
  return Flags;
}

/// These freeze nothing, so only runLinker() can fingerprint the settings for
/// ThinLTO's cache. flang has no -B, and goes without the cache.
static Words linkerFlags(const std::string &Plugin, const Words &Passed,
                         const Config &C, bool ForFortran) {
  return {"-fuse-ld=lld",
          ForFortran ? "-Wl,--thinlto-cache-dir=" : linkersFlag(),
          "-Wl,--load-pass-plugin=" + Plugin,
          "-Wl,--mllvm=" + carrierOf(C, Passed)};
}

/// cargo splits flags at spaces, and a shell may expand them.
constexpr std::string_view UnsafeForRust = " \\*?[";

static std::string rustString(std::string_view Text) {
  std::string Literal = "\"";
  for (const char &Byte : Text)
    if (const std::string Encoded = percentEncode({&Byte, 1}, UnsafeForRust);
        Encoded.size() > 1 && static_cast<unsigned char>(Byte) < 128)
      Literal += "\\x" + Encoded.substr(1);
    else
      Literal += Byte;
  return Literal + "\"";
}

/// rustc reads LLVM's options before it loads a plugin. So they travel as
/// configuration that no crate asks for, which cargo notices but rustc's
/// incremental cache does not.
static Words rustFlags(const std::string &Plugin, const Words &Passed,
                       const Config &C) {
  Words Flags{"-Zllvm-plugins=" + Plugin, "-Cllvm-args=" + carrierOf(C)};
  for (const std::string &Option : Passed)
    Flags.push_back(concat("--cfg=optsched=\"",
                           percentEncode(Option, UnsafeForRust), "\""));
  // A Windows debugger's file changes no code here. But rustc lists it among
  // the crate's sources, which cargo and sccache watch.
  for (const std::string &Path : watchedFiles(C))
    Flags.push_back(concat("-Zcrate-attr=debugger_visualizer(natvis_file=",
                           rustString(Path), ")"));
  return Flags;
}

Status runFlags(const FlagsOptions &Options) {
  const bool ForRust = Options.ForRust || Options.ForCargo;
  const Result<std::string> Plugin =
      findPluginFor(ForRust              ? Language::Rust
                    : Options.ForFortran ? Language::Fortran
                                         : Language::C,
                    Options.LlvmVersion, Options.Compiler);
  if (!Plugin)
    return Plugin.failure();
  if (Options.OnlyPlugin) {
    std::cout << *Plugin << "\n";
    return {};
  }
  ConfigSources Sources = Options.Sources;
  Result<Config> C = loadAndWarn(Sources);
  // Each compiler has a working directory of its own.
  if (C && !C->TunedFile.Path.empty() &&
      (!Options.ForLinker || pluginOptions(Sources, *C).size() > 1)) {
    Sources.Assignments.push_back(
        "TUNED_FILE=" + std::filesystem::absolute(C->TunedFile.Path).string());
    C = loadConfig(Sources);
  }
  if (!C)
    return C.failure();
  if (ForRust && Plugin->find_first_of(" \t") != std::string::npos)
    return fail("rustc cannot load a plugin whose path has spaces: ", *Plugin);
  const Words Passed =
      pluginOptions(Options.ForLinker ? Sources : freeze(*C, Sources), *C);
  Words Flags = Options.ForLinker
                    ? linkerFlags(*Plugin, Passed, *C, Options.ForFortran)
                : ForRust            ? rustFlags(*Plugin, Passed, *C)
                : Options.ForFortran ? flangFlags(*Plugin, Passed)
                                     : clangFlags(*Plugin, Passed, *C);
  if (Options.ForCargo) {
    const Result<std::string> File = cargoConfig(Flags);
    if (!File)
      return File.failure();
    std::cout << *File;
    return {};
  }
  // No shell reads RUSTFLAGS.
  if (!Options.OnePerLine && !ForRust)
    std::ranges::transform(Flags, Flags.begin(), shellQuoted);
  std::cout << join(Flags, Options.OnePerLine ? "\n" : " ") << "\n";
  return {};
}

} // namespace optsched
