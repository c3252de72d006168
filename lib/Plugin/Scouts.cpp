//===- Scouts.cpp - Working ahead of the compiler -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Plugin/Scouts.h"
#include "optsched/Plugin/BackendOptions.h"
#include "optsched/Support/Archive.h"
#include "optsched/Support/Cores.h"

#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace optsched {

/// With this many, the compiler seldom waits, and cores are left for trials.
constexpr int MaxAutomaticScouts = 4;

/// Smaller functions are done before a scout could help.
constexpr unsigned MinInstructions = 64;

/// Left free for the compiler's own files and trials.
constexpr int64_t ReservedDescriptors = 32;

constexpr size_t MaxScoutReportBytes = 256 << 20;

/// ThinLTO compiles on other threads. It keeps the cores busy itself, and a
/// copy could inherit a lock that is held.
bool Scouts::isOwnThread() { return gettid() == getpid(); }

std::optional<ScoutId> Scouts::arriveAt(const Function &F) {
  if (isOwnThread())
    Passed.insert(&F);
  if (!areOut())
    return std::nullopt;
  if (const std::optional<size_t> Place = Board->placeOf(F))
    return Board->close(*Place);
  // It is new, or belongs to another module.
  Running.clear();
  Board.reset();
  return std::nullopt;
}

void Scouts::passBy(const Function &F) {
  if (Self)
    _exit(0);
  arriveAt(F);
  leave(F);
}

bool Scouts::hasReported(ScoutId Id) const {
  const auto It = Running.find(Id);
  return It == Running.end() || peek(It->second.Channel.get()).HasBytes;
}

/// A scout that only waits for a trial still wakes once in each \p TimeoutMs.
static std::optional<ScoutReport> receiveReport(const Fork &Process,
                                                int64_t TimeoutMs) {
  for (int64_t Before = -1;
       !waitForInput(Process.Channel.get(), Deadline(2 * TimeoutMs));)
    if (const int64_t Now = Process.Child.cpuNanoseconds();
        std::exchange(Before, Now) == Now)
      return std::nullopt;
  const Result<std::string> Frame = receiveFrame(
      Process.Channel.get(), MaxScoutReportBytes, Deadline(TimeoutMs));
  return Frame ? deserialize<ScoutReport>(*Frame) : std::nullopt;
}

std::optional<ScoutReport> Scouts::collect(ScoutId Id) {
  const TimeTraceScope Scope("OptSched scout");
  std::optional<ScoutReport> Report;
  if (const auto It = Running.find(Id); It != Running.end())
    Report = receiveReport(It->second, C.Values.integer(Key::TrialTimeout));
  if (!Report)
    dismiss();
  return Report;
}

static bool allowsScouts(const MachineFunction &MF) {
  return !MF.getFunction().getContext().getOptPassGate().isEnabled() &&
         !TargetPassConfig::hasLimitedCodeGenPipeline() && backendOptions();
}

unsigned Scouts::vacancies(bool WillWait) {
  int Active = 0;
  std::erase_if(Running, [&](const auto &Entry) {
    const SocketState State = peek(Entry.second.Channel.get());
    Active += !State.IsClosed;
    return State.IsClosed && !State.HasBytes;
  });
  if (!C.Values.isAuto(Key::Scouts))
    return std::max<int64_t>(C.Values.integer(Key::Scouts) - Active, 0);
  if (C.Values.integer(Key::Threads))
    return 0;
  // A scout repeats instruction selection, so the first spare core does more
  // good in trials. That also ignores the gaps between the jobs of a build.
  const int Most =
      std::min(MaxAutomaticScouts, static_cast<int>(usableCores()) - 2);
  if (Active >= Most)
    return 0;
  return std::clamp(spareCores() + WillWait - 1, 0, Most - Active);
}

bool Scouts::sendOut(MachineFunction &MF, bool WillWait) {
  const unsigned Vacant =
      isOwnThread() && !Self && !Dismissed ? vacancies(WillWait) : 0;
  if (!Vacant || !Service.canServeCopies() || (!Board && !allowsScouts(MF)))
    return false;
  if (!Board)
    Board = FunctionBoard::create(MF, [&](const Function &F) {
      return !Passed.contains(&F) && F.hasName() && !F.hasOptNone() &&
             F.getInstructionCount() >= MinInstructions &&
             C.selects(Key::UseOptSched, F.getName());
    });
  const std::optional<size_t> Place =
      Board ? Board->placeOf(MF.getFunction()) : std::nullopt;
  if (!Place)
    return false;

  const int Descriptors = descriptorsInUse();
  if (Descriptors + Vacant + ReservedDescriptors > sysconf(_SC_OPEN_MAX))
    return false;
  for (unsigned Wanted = Board->countOpen(*Place, Vacant); Wanted; --Wanted) {
    Result<Fork> Process = forkIsolated(/*DieWithParent=*/true);
    if (!Process)
      break;
    const ScoutId Id = NextId++;
    if (!Process->IsChild) {
      Running.emplace(Id, std::move(*Process));
      continue;
    }
    Self = std::make_unique<Scout>(*Board, Id, *Place,
                                   C.Values.isAuto(Key::Scouts));
    *Process = {};
    Running.clear();
    Service.forgetConnection();
    // Unlike a trial, a scout opens files and sockets of its own.
    occupyDescriptors(Descriptors);
    return true;
  }
  return false;
}

void Scouts::leave(const Function &F) {
  if (!areOut())
    return;
  // Nothing tells a plugin that a module has ended, so they are reaped here.
  if (const std::optional<size_t> Place = Board->placeOf(F);
      Place && Board->endsAt(*Place))
    Running.clear();
}

bool Scouts::dismiss() {
  if (!areOut() || Self)
    return false;
  Dismissed = true;
  Board.reset();
  return !std::exchange(Running, {}).empty();
}

} // namespace optsched
