//===- Plugin.cpp - How the plugin enters a compiler ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Loading the plugin, by any means, registers its options and installs its
// hooks. The settings are read when the first module comes.
//
//===----------------------------------------------------------------------===//

#include "Explain/Explanation.h"
#include "Explain/Subject.h"
#include "Host/Host.h"
#include "Host/LinkNotice.h"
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
  // How `optsched explain` and `optsched export` ask for one function.
  cl::opt<std::string> Subject{"optsched-subject", cl::ReallyHidden};
  cl::opt<std::string> SubjectFacts{"optsched-subject-facts", cl::ReallyHidden};
  cl::opt<bool> StandsAlone{"optsched-stands-alone", cl::ReallyHidden};
  cl::list<std::string> Restricted{"optsched-restrict", cl::ReallyHidden};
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

static Status takeForwardedOptions() {
  for (const std::string &Given : forwardedOptions()) {
    const auto [Name, Text] = StringRef(Given).ltrim('-').split('=');
    cl::Option *Own = cl::getRegisteredOptions().lookup(Name);
    if (!Own || !Name.starts_with("optsched-"))
      return fail("the flags hold ", quote(Given),
                  ", which is no option of OptSched's");
    Own->addOccurrence(0, Name, Text);
  }
  return {};
}

static Result<Session *> startSession() {
  static const Status Taken = takeForwardedOptions();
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

/// Only a fork that generates code again ever replaces it.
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

static void beforeOptimisation(Module &M) {
  if (!Flags->Restricted.empty())
    assumeRestrict(M, Flags->Subject, Flags->Restricted);
}

static bool beforeCodeGeneration(Module &M, TargetMachine &TM) {
  // A fork that generates code again comes here a second time.
  static const pid_t Compiler = getpid();
  Session *Shared = getpid() == Compiler ? session(M.getContext()) : nullptr;
  if (!Shared)
    return false;
  if (!Flags->Subject.empty())
    if (const Status Written = writeFileAtomically(
            Flags->SubjectFacts,
            isolateSubject(M, Flags->Subject, Flags->StandsAlone),
            FileKind::Dump);
        !Written)
      reportError(M.getContext(), Written.message());
  if (Shared->request())
    return startGenerators(M, TM, *Shared->request(),
                           [] { currentSession() = startSession(); });
  explainFunctions(M, TM, *Shared,
                   [](Session *Own) { currentSession() = Own; });
  return !Flags->Subject.empty();
}

static bool beforeSelection(Function &F, const TargetMachine &TM) {
  Session *Shared = session(F.getContext());
  return Shared && addForms(*Shared, F, TM);
}

static void afterScheduling(const MachineSchedContext &Context,
                            const StockNotes &Notes) {
  if (Session *Shared = session(Context.MF->getFunction().getContext()))
    optimizeFunction(*Shared, Context, Notes);
}

static void beforeLto(Module &M) {
  if (const Session *Shared = session(M.getContext());
      Shared &&
      (Shared->options().Functions != Scope::None || !Shared->tuned().empty()))
    addLinkNotice(M);
}

[[maybe_unused]] static const bool IsInstalled = [] {
  if (!Flags)
    return false;
  const bool IsForLto = compilesForLto();
  if (IsForLto && !isPassPlugin())
    printToStandardError(
        "optsched: warning: under -flto the linker generates the code, so the "
        "plugin does nothing here; give the flags of `optsched flags` to both "
        "the compile and the link\n");
  installHooks(
      {beforeCodeGeneration, beforeSelection, completeForm,
       [](const MachineFunction &MF) { return !CodeTarget::refusal(MF); },
       afterScheduling, beforeOptimisation, IsForLto ? beforeLto : nullptr});
  return true;
}();

} // namespace optsched
