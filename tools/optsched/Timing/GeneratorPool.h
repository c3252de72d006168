//===- GeneratorPool.h - The compilers that a project's build left behind -===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TOOLS_OPTSCHED_TIMING_GENERATORPOOL_H
#define OPTSCHED_TOOLS_OPTSCHED_TIMING_GENERATORPOOL_H

#include "Timing/Workbench.h"
#include "optsched/Tune/Versions.h"

namespace optsched {

struct Generated {
  SiteReply Reply;
  std::shared_ptr<ScratchFile> Object;
};

/// They end with this object, or with the process.
class GeneratorPool {
public:
  static Result<GeneratorPool> create(Workbench &Bench);

  const std::string &folder() const { return Folder; }
  void learn(std::span<const SiteReply> Replies);
  /// What its files in the folder start with. Empty if it has no generator.
  std::string pathOf(const Site &Where) const;
  /// Several files may define a function, for programs that do not all run.
  /// Returns whether there is another generator, which is then the one in use.
  bool takeNext(const Site &Where);

  /// On all cores. A task that is not done by \p Until seconds fails.
  std::vector<Result<Generated>> run(std::span<const Task> Tasks,
                                     double Until = INFINITY) const;

private:
  GeneratorPool(Workbench &Bench, std::string Folder, Descriptor Lock)
      : Bench(&Bench), Folder(std::move(Folder)), Lock(std::move(Lock)) {}

  Result<std::string> call(const std::string &Name, const std::string &Path,
                           double Until) const;
  Result<Generated> runOne(const Task &Given, unsigned Threads,
                           double Until) const;

  Workbench *Bench;
  std::string Folder;
  Descriptor Lock;
  std::map<Site, std::vector<std::string>> Names;
};

} // namespace optsched

#endif // OPTSCHED_TOOLS_OPTSCHED_TIMING_GENERATORPOOL_H
