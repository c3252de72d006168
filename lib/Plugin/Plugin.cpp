//===- Plugin.cpp - How the plugin enters a compiler ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Loading the plugin, by any means, registers its options and installs its
// hooks. The settings are read when the first function comes.
//
//===----------------------------------------------------------------------===//

#include "Host/Host.h"
#include "Pipeline.h"
#include "Versions/Generator.h"
#include "optsched/Config/Config.h"
#include "optsched/Support/Text.h"

#include "llvm/Support/CommandLine.h"

using namespace llvm;

namespace optsched {

namespace {
struct CommandLine {
  cl::OptionCategory Category{"OptSched options"};
  cl::opt<std::string> Folder{"optsched-cfg", cl::cat(Category),
                              cl::value_desc("dir"),
                              cl::desc("The folder that holds sched.ini")};
  cl::opt<std::string> SchedFile{
      "optsched-cfg-sched", cl::cat(Category),
      cl::desc("Read this file instead of sched.ini")};
  cl::opt<std::string> HotFile{
      "optsched-cfg-hotfuncs", cl::cat(Category),
      cl::desc("Read this file instead of hotfuncs.ini")};
  cl::opt<std::string> ModelFile{
      "optsched-cfg-machine-model", cl::cat(Category),
      cl::desc("Read this file instead of machine_model.cfg")};
  cl::opt<std::string> OccupancyFile{
      "optsched-cfg-occupancy-limits", cl::cat(Category),
      cl::desc("Read this file instead of occupancy_limits.ini")};
  cl::list<std::string> Assignments{
      "optsched-set", cl::cat(Category), cl::value_desc("KEY=VALUE"),
      cl::desc("Set a key; `optsched config --keys` lists them")};
  cl::list<std::string> Frozen{
      "optsched-frozen", cl::cat(Category),
      cl::desc("A setting as `optsched flags` found it; overrides config files "
               "and the environment")};
  cl::opt<std::string> Fingerprint{
      "optsched-fingerprint", cl::cat(Category),
      cl::desc("Ignored; makes compiler caches notice a changed config")};
  cl::opt<bool> LimitWithHints{
      "gcn-limit-occ-with-hints", cl::Hidden,
      cl::desc("Accepted for the original OptSched's users")};
};
} // namespace

// Never destroyed: LLVM's registries may go first when the process exits. A
// second copy of the plugin stays off.
static const CommandLine *const Flags =
    hostMatches() && !cl::getRegisteredOptions().count("optsched-cfg")
        ? new CommandLine
        : nullptr;

static Status takeOptionsFromRustc() {
  for (const std::string &Given : optionsFromRustc()) {
    const auto [Name, Text] = StringRef(Given).ltrim('-').split('=');
    cl::Option *Own = cl::getRegisteredOptions().lookup(Name);
    if (!Own || !Name.starts_with("optsched-"))
      return fail("--cfg optsched holds ", quote(Given),
                  ", which is no option of OptSched's");
    Own->addOccurrence(0, Name, Text);
  }
  return {};
}

static Result<Session *> startSession() {
  static const Status Taken = takeOptionsFromRustc();
  if (!Taken)
    return Taken.failure();
  ConfigSources Sources{Flags->Folder,
                        Flags->SchedFile,
                        Flags->HotFile,
                        Flags->ModelFile,
                        Flags->OccupancyFile,
                        {Flags->Assignments.begin(), Flags->Assignments.end()},
                        {Flags->Frozen.begin(), Flags->Frozen.end()}};
  std::optional<Request> Asked;
  if (const std::string Path = environmentVariable(RequestVariable);
      !Path.empty()) {
    Result<Request> Read = readRequest(Path);
    if (!Read)
      return Read.failure();
    if (!Read->ConfigFolder.empty())
      Sources = {Read->ConfigFolder};
    append_range(Sources.Assignments, Read->Assignments);
    Asked = std::move(*Read);
  }
  Result<Config> Loaded = loadConfig(Sources);
  if (!Loaded)
    return Loaded.failure();
  for (const Finding &Warning : Loaded->Warnings)
    printToStandardError("optsched: warning: " + Warning.Text + "\n");
  const TunedOptions &Stored = Loaded->Parsed.Tuned;
  Result<TunedFile> Tuned = parseTunedFile(Stored.Text, Stored.Path);
  if (!Tuned)
    return Tuned.failure();
  static Session *Only;
  Only = new Session(std::move(Loaded->Parsed), std::move(*Tuned),
                     std::move(Asked));
  std::atexit([] { Only->search().hangUp(); });
  return Only;
}

/// Only a fork of a generator ever replaces it.
static Result<Session *> &currentSession() {
  static Result<Session *> Started = startSession();
  return Started;
}

/// Null, after an error, if the settings are wrong.
static Session *session(LLVMContext &Context) {
  const Result<Session *> &Started = currentSession();
  if (!Started)
    reportError(Context, Started.message());
  return Started ? *Started : nullptr;
}

[[maybe_unused]] static const bool IsInstalled = [] {
  if (Flags)
    installHooks(
        {[](Module &M, TargetMachine &TM) {
           if (environmentVariable(RequestVariable).empty() || isGenerator())
             return false;
           Session *Shared = session(M.getContext());
           return Shared && startGenerators(M, TM, *Shared->request(), [] {
                    currentSession() = startSession();
                  });
         },
         [](Function &F, const TargetMachine &TM) {
           Session *Shared = session(F.getContext());
           return Shared && addForms(*Shared, F, TM);
         },
         completeForm,
         [](const MachineFunction &MF) { return !CodeTarget::refusal(MF); },
         [](const MachineSchedContext &Context, const StockNotes &Notes) {
           if (Session *Shared =
                   session(Context.MF->getFunction().getContext()))
             optimizeFunction(*Shared, Context, Notes);
         }});
  return Flags;
}();

} // namespace optsched
