//===- BackendOptions.cpp - LLVM's options, as text -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Only a plain switch can be asked for its value, so the others' come from the
// command line. rustc also sets some itself, as its own flags and its target
// decide.
//
//===----------------------------------------------------------------------===//

#include "Host/Host.h"
#include "optsched/Config/Config.h"
#include "optsched/Support/Files.h"
#include "optsched/Support/Text.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Allocator.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/StringSaver.h"

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <map>
#include <unistd.h>

using namespace llvm;

namespace optsched {

static bool isRustc() {
  return StringRef(program_invocation_short_name).starts_with("rustc");
}

/// rustc's response files have one argument on each line.
static void splitLines(StringRef Text, StringSaver &Saver,
                       SmallVectorImpl<const char *> &Arguments, bool) {
  for (const StringRef Line : llvm::split(Text, '\n'))
    Arguments.push_back(Saver.save(Line.rtrim('\r')).data());
}

/// With response files expanded, and a linker's wrappers taken off.
static std::vector<std::string> readCommandLine() {
  const Result<std::string> Bytes = readFile("/proc/self/cmdline", 64 << 20);
  const std::vector<std::string> Given = split(Bytes ? *Bytes : "", '\0');
  SmallVector<const char *> Expanded;
  for (const std::string &Argument : Given)
    Expanded.push_back(Argument.c_str());
  BumpPtrAllocator Memory;
  consumeError(cl::ExpansionContext(
                   Memory, isRustc() ? splitLines : cl::TokenizeGNUCommandLine)
                   .expandResponseFiles(Expanded));

  std::vector<std::string> Arguments;
  for (StringRef Argument : Expanded) {
    for (const StringRef Wrapper :
         {"--plugin-opt=", "-plugin-opt=", "--mllvm=", "-mllvm="})
      Argument.consume_front(Wrapper);
    Arguments.push_back(Argument.str());
  }
  return Arguments;
}

static const std::vector<std::string> &commandLine() {
  static const std::vector<std::string> Arguments = readCommandLine();
  return Arguments;
}

std::string lastArgument() {
  const std::vector<std::string> &Arguments = commandLine();
  // The command line ends with a separator, and so with an empty argument.
  return Arguments.size() < 2 ? "" : Arguments.end()[-2];
}

bool mayWriteCodeToStandardOutput() {
  // That is llc's default for input from a pipe.
  const cl::Option *Output = cl::getRegisteredOptions().lookup("o");
  return (Output && !Output->getNumOccurrences()) ||
         any_of(commandLine(), [](StringRef Argument) {
           return Argument == "-" || Argument == "-o-" ||
                  Argument.ends_with("=-");
         });
}

bool compilesForLto() {
  bool HasLto = false;
  bool MakesBitcode = false;
  for (const std::string &Argument : commandLine()) {
    if (Argument == "-flto" || Argument.starts_with("-flto=") ||
        Argument == "-fno-lto")
      HasLto = Argument != "-fno-lto";
    MakesBitcode |= Argument == "-c" || Argument == "-emit-llvm-bc";
  }
  return HasLto && MakesBitcode;
}

bool isPassPlugin() {
  return any_of(commandLine(), [](StringRef Argument) {
    return Argument.starts_with("-fpass-plugin=") &&
           Argument.contains("OptSched");
  });
}

/// The values of a flag of rustc's, whether they follow it or are joined to it.
static std::vector<std::string> valuesOf(StringRef Flag,
                                         ArrayRef<std::string> Arguments) {
  std::vector<std::string> Values;
  for (const auto [I, Argument] : enumerate(Arguments))
    if (StringRef Rest = Argument; Rest == Flag && I + 1 < Arguments.size())
      Values.push_back(Arguments[I + 1]);
    else if (Rest.consume_front(Flag))
      Values.push_back(Rest.ltrim('=').str());
  return Values;
}

/// rustc's incremental cache hashes the flags alone, and a hit loads no plugin.
/// So this compile must leave nothing to reuse. rustc discards a compile's
/// folder in that cache if its lock file is gone.
static void leaveNothingForRustcToReuse() {
  static std::string Lock;
  std::error_code Ignored;
  for (const std::string &Open : listFolder("/proc/self/fd"))
    if (std::filesystem::path File =
            std::filesystem::read_symlink(Open, Ignored);
        File.extension() == ".lock" &&
        isFolder(concat(File.parent_path().string(), "/", File.stem().string(),
                        "-working")))
      Lock = File;
  if (!Lock.empty())
    std::atexit([] { unlink(Lock.c_str()); });
}

std::vector<std::string> forwardedOptions() {
  const std::vector<std::string> &Arguments = commandLine();
  if (!isRustc())
    return carriedOptions(Arguments);
  std::vector<std::string> Options;
  for (const std::string &Setting : valuesOf("--cfg", Arguments))
    if (StringRef Rest = Setting; Rest.consume_front("optsched="))
      Options.push_back(percentDecode(Rest.trim('"')));
  // The flags then lack the settings, or name a list or a tuned file.
  if (Options.empty() ||
      !valuesOf("-Zcrate-attr=debugger_visualizer", Arguments).empty())
    leaveNothingForRustcToReuse();
  return Options;
}

/// Every flag that may set an option, without those that tell crates apart.
static std::optional<std::string>
rustcOptions(ArrayRef<std::string> Arguments) {
  constexpr std::array OwnToCrate{
      "metadata=", "extra-filename=", "incremental=", "llvm-plugins="};
  std::string Options;
  for (const StringRef Flag : {"-C", "--codegen", "-Z", "--target"})
    for (const std::string &Setting : valuesOf(Flag, Arguments)) {
      // A target's file may hold options, and so may a response file of LLVM's.
      if (Setting.ends_with(".json") || StringRef(Setting).contains('@'))
        return std::nullopt;
      if (!Setting.starts_with(concat("llvm-args=-", FingerprintCarrier)) &&
          none_of(OwnToCrate,
                  [&](const char *Name) { return Setting.starts_with(Name); }))
        Options += concat(Flag.str(), Setting, "\n");
    }
  return Options;
}

static bool cannotChangeCode(StringRef Name) {
  return Name == "o" || Name == "misched" || Name.starts_with("optsched") ||
         Name.starts_with("pass-remarks") || Name == FingerprintCarrier;
}

/// Every argument that sets the option, with its value. Nothing if it was also
/// set elsewhere, as by a config file or a driver.
static std::optional<std::string>
argumentsFor(const cl::Option &Option, ArrayRef<std::string> Arguments) {
  std::string Found;
  int64_t Occurrences = 0;
  for (const auto [I, Argument] : enumerate(Arguments)) {
    StringRef Rest = StringRef(Argument).ltrim('-');
    if (!Argument.starts_with('-') || !Rest.consume_front(Option.ArgStr) ||
        (!Rest.empty() && !Rest.starts_with("=") &&
         Option.getFormattingFlag() == cl::NormalFormatting))
      continue;
    ++Occurrences;
    Found += Argument + "\n";
    if (Rest.empty() && Option.getValueExpectedFlag() == cl::ValueRequired) {
      // clang has an -mllvm before the value too.
      for (const std::string &Next : Arguments.drop_front(I + 1)) {
        Found += Next + "\n";
        if (Next != "-mllvm" && Next != "-Xclang")
          break;
      }
    }
  }
  if (Option.getMiscFlags() & cl::CommaSeparated)
    Occurrences += count(Found, ',');
  if (Occurrences < Option.getNumOccurrences())
    return std::nullopt;
  return Found;
}

static std::optional<std::string> valueOf(const cl::Option &Option,
                                          ArrayRef<std::string> Arguments) {
  // Without RTTI, a switch is known by sharing a known one's virtual table.
  const void *Known = cl::getRegisteredOptions().lookup("enable-misched");
  if (std::memcmp(static_cast<const void *>(&Option), Known, sizeof(void *)) !=
      0)
    return argumentsFor(Option, Arguments);
  return concat(static_cast<const cl::opt<bool> &>(Option).getValue(), "\n");
}

static std::optional<std::string> findOptions() {
  const std::vector<std::string> &Arguments = commandLine();
  if (isRustc())
    return rustcOptions(Arguments);

  std::map<StringRef, const cl::Option *> Given;
  for (const auto &Entry : cl::getRegisteredOptions())
    if (Entry.second->getNumOccurrences() &&
        !cannotChangeCode(Entry.second->ArgStr))
      Given[Entry.second->ArgStr] = Entry.second;

  std::string Options;
  for (const auto &[Name, Option] : Given) {
    const std::optional<std::string> Value = valueOf(*Option, Arguments);
    if (!Value)
      return std::nullopt;
    Options += Name.str() + "\n" + *Value;
  }
  return Options;
}

const std::optional<std::string> &backendOptions() {
  static const std::optional<std::string> Options = findOptions();
  return Options;
}

} // namespace optsched
