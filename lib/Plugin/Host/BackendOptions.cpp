//===- BackendOptions.cpp - LLVM's options, as text -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An option cannot be asked for its value, so values come from the command
// line.
//
//===----------------------------------------------------------------------===//

#include "Host/Host.h"
#include "optsched/Support/Files.h"
#include "optsched/Support/Text.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Allocator.h"
#include "llvm/Support/CommandLine.h"

#include <map>

using namespace llvm;

namespace optsched {

/// With response files expanded, and a linker's wrappers taken off.
static std::vector<std::string> commandLine() {
  const Result<std::string> Bytes = readFile("/proc/self/cmdline", 64 << 20);
  const std::vector<std::string> Given = split(Bytes ? *Bytes : "", '\0');
  SmallVector<const char *> Expanded;
  for (const std::string &Argument : Given)
    Expanded.push_back(Argument.c_str());
  BumpPtrAllocator Memory;
  consumeError(cl::ExpansionContext(Memory, cl::TokenizeGNUCommandLine)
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

static bool cannotChangeCode(StringRef Name) {
  return Name == "o" || Name == "misched" || Name.starts_with("optsched") ||
         Name.starts_with("pass-remarks");
}

/// Every argument that sets the option, with its value.
static std::string argumentsFor(const cl::Option &Option,
                                ArrayRef<std::string> Arguments) {
  std::string Found;
  for (const auto [I, Argument] : enumerate(Arguments)) {
    StringRef Rest = StringRef(Argument).ltrim('-');
    if (!Argument.starts_with('-') || !Rest.consume_front(Option.ArgStr))
      continue;
    if (Rest.empty() || Rest.starts_with("=") ||
        Option.getFormattingFlag() != cl::NormalFormatting)
      Found += Argument + "\n";
    if (Rest.empty() && Option.getValueExpectedFlag() == cl::ValueRequired &&
        I + 1 < Arguments.size())
      Found += Arguments[I + 1] + "\n";
  }
  return Found;
}

static std::optional<std::string> findOptions() {
  std::map<StringRef, const cl::Option *> Given;
  for (const auto &Entry : cl::getRegisteredOptions())
    if (Entry.second->getNumOccurrences() &&
        !cannotChangeCode(Entry.second->ArgStr))
      Given[Entry.second->ArgStr] = Entry.second;

  const std::vector<std::string> Arguments = commandLine();
  std::string Options;
  for (const auto &[Name, Option] : Given) {
    // A driver adds plain switches of its own, whose names say enough.
    const std::string Found = argumentsFor(*Option, Arguments);
    if (Found.empty() && Option->getValueExpectedFlag() == cl::ValueRequired)
      return std::nullopt;
    Options += Name.str() + "\n" + Found;
  }
  return Options;
}

const std::optional<std::string> &backendOptions() {
  static const std::optional<std::string> Options = findOptions();
  return Options;
}

} // namespace optsched
