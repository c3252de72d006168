//===- GeneratorPool.cpp - The compilers that a project's build left behind
//===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Timing/GeneratorPool.h"
#include "optsched/Service/Endpoint.h"
#include "optsched/Support/Cores.h"
#include "optsched/Support/Symbols.h"
#include <fcntl.h>
#include <sys/file.h>

namespace optsched {

Result<GeneratorPool> GeneratorPool::create(Workbench &Bench) {
  std::string Folder = Bench.newPath();
  if (const Status Made = makePrivateFolders(Folder); !Made)
    return Made.failure();
  Descriptor Lock(open((Folder + "/" GENERATOR_LOCK).c_str(),
                       O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (flock(Lock.get(), LOCK_EX) != 0)
    return fail("cannot lock a file in ", Folder, ": ", systemError());
  return GeneratorPool(Bench, std::move(Folder), std::move(Lock));
}

void GeneratorPool::learn(std::span<const SiteReply> Replies) {
  for (const SiteReply &Answer : Replies)
    if (!Answer.Generator.empty())
      Names[Answer.Where].push_back(Answer.Generator);
}

std::string GeneratorPool::pathOf(const Site &Where) const {
  return Names.contains(Where) ? Folder + "/" + Names.at(Where).front() : "";
}

bool GeneratorPool::takeNext(const Site &Where) {
  const auto Own = Names.find(Where);
  if (Own == Names.end() || Own->second.size() == 1)
    return false;
  Own->second.erase(Own->second.begin());
  return true;
}

/// Returns what the generator printed.
Result<std::string> GeneratorPool::call(const std::string &Name,
                                        const std::string &Path,
                                        double Until) const {
  constexpr const char *TooLate = "its code was not generated in time";
  if (Bench->seconds() >= Until)
    return fail(TooLate);
  const Result<Endpoint> Place = Endpoint::open(Folder, Name);
  const Result<Descriptor> Socket = Place ? Place->connect() : Place.failure();
  if (!Socket)
    return Socket.failure();
  const Deadline Limit = Bench->deadlineAt(Until);
  if (const Status Sent = sendFrame(Socket->get(), Path, Limit); !Sent)
    return Sent.failure();
  std::string Output;
  while (!wasInterrupted() && !Limit.expired()) {
    if (!waitForInput(Socket->get(), Deadline(50)))
      continue;
    const Result<std::string> Byte = receiveBytes(Socket->get(), 1, Limit);
    if (Byte)
      Output += *Byte;
    else if (pathExists(objectPath(Path)))
      return Output;
    else
      return fail("its code could not be generated: ", Output);
  }
  return fail(TooLate);
}

Result<Generated> GeneratorPool::runOne(const Task &Given, unsigned Threads,
                                        double Until) const {
  const std::string Path = Bench->newPath();
  auto Object = std::make_shared<ScratchFile>(objectPath(Path));
  Result<std::vector<SiteReply>> Replies = Bench->exchange(
      {.Tasks = {Given}, .Assignments = {concat("THREADS=", Threads)}}, Path,
      [&] { return call(Names.at(Given.Where).front(), Path, Until); });
  if (!Replies)
    return Replies.failure();
  if (Replies->empty())
    return fail("the code of ", quoteFunction(Given.Where.Function),
                " depends on the rest of its file");
  return Generated{std::move(Replies->front()), std::move(Object)};
}

std::vector<Result<Generated>> GeneratorPool::run(std::span<const Task> Tasks,
                                                  double Until) const {
  std::vector<Result<Generated>> Made(Tasks.size(), Generated());
  const unsigned Cores = usableCores();
  parallelFor(Tasks.size(), Cores, [&](size_t I) {
    Made[I] =
        runOne(Tasks[I], std::max<size_t>(Cores / Tasks.size(), 1), Until);
  });
  return Made;
}

} // namespace optsched
