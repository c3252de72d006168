//===- Generator.cpp - A compiler that stays behind for one function ------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Versions/Generator.h"
#include "Host/FunctionNote.h"
#include "Host/LoneFunction.h"
#include "Versions/Linker.h"
#include "Versions/Offer.h"
#include "optsched/Service/Endpoint.h"
#include "optsched/Support/Hash.h"
#include "optsched/Support/Process.h"
#include "optsched/Support/Symbols.h"
#include "optsched/Tune/Versions.h"
#include <csignal>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/socket.h>

using namespace llvm;

namespace optsched {

constexpr StringLiteral GeneratorKind = "optsched.generator";
static bool IsGenerator = false;

bool isGenerator() { return IsGenerator; }

std::string generatorOf(const Function &F) {
  return readNote<std::string>(F, GeneratorKind).value_or("");
}

namespace {
struct Generator {
  Function &F;
  TargetMachine &TM;
  const std::string Folder;
  const std::string Name;
  void (*Restart)();
  std::vector<std::string> References;

  Status answer(int Socket) const;
  void serve();
};
} // namespace

static std::string symbolOf(const GlobalValue &Global) {
  return GlobalValue::dropLLVMManglingEscape(Global.getName()).str();
}

Status Generator::answer(int Socket) const {
  const Result<std::string> Path =
      receiveFrame(Socket, PATH_MAX, Deadline::never());
  if (!Path)
    return Path.failure();
  if (Path->empty())
    return linkVersions(Socket, concat(Folder, "/", Name, OBJECTS_SUFFIX),
                        symbolOf(F), References);
  dup2(Socket, STDERR_FILENO);
  // If the client hangs up, SIGIO ends the work.
  fcntl(Socket, F_SETOWN, getpid());
  fcntl(Socket, F_SETFL, O_ASYNC);
  setenv(RequestVariable, Path->c_str(), /*replace=*/1);
  Restart();
  const Result<std::string> Object = emitObject(*F.getParent(), TM);
  if (!Object)
    return Object.failure();
  return writeFileAtomically(objectPath(*Path), *Object, FileKind::Dump);
}

void Generator::serve() {
  IsGenerator = true;
  Result<Endpoint> Place = Endpoint::open(Folder, Name);
  const Result<Descriptor> Listener = Place ? Place->listen() : Place.failure();
  const Descriptor Lock(
      open(concat(Folder, "/" GENERATOR_LOCK).c_str(), O_RDONLY));
  keepAlone(F);
  std::signal(SIGCHLD, SIG_IGN);
  while (Listener && Lock && flock(Lock.get(), LOCK_SH | LOCK_NB) != 0) {
    if (!waitForInput(Listener->get(), Deadline(200)))
      continue;
    const Descriptor Socket(accept(Listener->get(), nullptr, nullptr));
    if (!Socket || fork() != 0)
      continue;
    std::signal(SIGCHLD, SIG_DFL);
    if (const Status Answered = answer(Socket.get()); !Answered)
      printToStandardError(Answered.message());
    return;
  }
}

/// The generator is no child of the compiler, which may wait for those.
static Status start(Generator Own) {
  const int Descriptors = descriptorsInUse();
  Result<Fork> Process = forkIsolated(/*DieWithParent=*/false);
  if (!Process)
    return Process.failure();
  if (!Process->IsChild) {
    Process->Child.stop(Deadline::never());
    return {};
  }
  occupyDescriptors(Descriptors);
  // Nothing may return or unwind into the host, which would write its outputs.
  std::atexit([] { _exit(1); });
  if (fork() == 0)
    [&]() noexcept { Own.serve(); }();
  _exit(0);
}

bool startGenerators(Module &M, TargetMachine &TM, const Request &Asked,
                     void (*Restart)()) {
  if (Asked.Offered.empty())
    return false;
  std::vector<std::tuple<Function *, std::vector<GlobalValue *>, std::string>>
      Started;
  for (Function &F : M) {
    if (F.isDeclarationForLinker() || Started.size() == MostGenerators)
      continue;
    const FunctionName Known(F.getName());
    if (none_of(Asked.Offered,
                [&](const std::string &Given) { return Known.matches(Given); }))
      continue;
    const auto References = referencesOf(F, TM);
    if (!References)
      continue;
    const std::string Name =
        GENERATOR_PREFIX +
        digest(concat(getpid(), &F, M.getModuleIdentifier())).substr(0, 16);
    Generator Own{F, TM, Asked.GeneratorFolder, Name, Restart};
    for (GlobalValue *Global : *References) {
      if (!Global->hasName())
        Global->setName("optsched.unnamed");
      Own.References.push_back(symbolOf(*Global));
    }
    if (start(std::move(Own)))
      Started.emplace_back(&F, *References, Name);
  }
  for (const auto &[F, References, Name] : Started) {
    addOffer(*F, References, Name);
    leaveNote(*F, GeneratorKind, Name);
  }
  return !Started.empty();
}

} // namespace optsched
