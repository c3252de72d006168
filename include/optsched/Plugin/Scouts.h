//===- Scouts.h - Working ahead of the compiler ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// LLVM compiles one function at a time, and would wait for each one's search
// and trials in turn. A scout is a forked copy of the compiler that does them
// for later functions meanwhile, on a core that is idle.
//
// The compiler still takes every step itself, but finds the results ready. They
// are keyed by content and checked as the cache's are. So scouts save only
// time: whatever one does or suffers, the object stays the same.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_SCOUTS_H
#define OPTSCHED_PLUGIN_SCOUTS_H

#include "optsched/Plugin/Scout.h"
#include "optsched/Service/SearchService.h"

#include "llvm/ADT/DenseSet.h"

#include <map>

namespace optsched {

class Scouts {
public:
  Scouts(const Config &C, SearchService &Service) : C(C), Service(Service) {}

  /// Null unless this process is a scout.
  Scout *self() const { return Self.get(); }

  /// The compiler calls this first for each function. Returns the scout that
  /// has searched it, or is doing so.
  std::optional<ScoutId> arriveAt(const llvm::Function &F);

  /// In place of arriveAt(), for a function that is left to LLVM.
  void passBy(const llvm::Function &F);

  bool hasReported(ScoutId Id) const;

  /// Waits for a scout's report on the function at hand, as long as it shows
  /// signs of life. If none comes, there will be no more scouts.
  std::optional<ScoutReport> collect(ScoutId Id);

  /// Starts as many scouts as there are cores and functions for. \p WillWait
  /// says that the compiler's own core is about to be idle. Returns true in a
  /// new scout, which must leave the scheduler at once.
  bool sendOut(llvm::MachineFunction &MF, bool WillWait);

  /// The compiler calls this last for each function.
  void leave(const llvm::Function &F);

  /// Ends all scouts for good. Returns whether there were any.
  bool dismiss();

private:
  static bool isOwnThread();
  bool areOut() const { return isOwnThread() && Board; }

  unsigned vacancies(bool WillWait);

  const Config &C;
  SearchService &Service;
  std::unique_ptr<FunctionBoard> Board;
  /// A scout that made for one of these would never get there.
  llvm::DenseSet<const llvm::Function *> Passed;
  std::map<ScoutId, Fork> Running;
  ScoutId NextId = 0;
  bool Dismissed = false;
  std::unique_ptr<Scout> Self;
};

} // namespace optsched

#endif // OPTSCHED_PLUGIN_SCOUTS_H
