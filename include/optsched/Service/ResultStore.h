//===- ResultStore.h - The results for one function -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SERVICE_RESULTSTORE_H
#define OPTSCHED_SERVICE_RESULTSTORE_H

#include "optsched/Service/Cache.h"

#include <map>

namespace optsched {

/// The solved jobs and trials of one function, in front of the cache. One
/// process can hand them to another, with or without a cache.
class ResultStore {
public:
  struct Entry {
    std::string Payload;
    /// It came from the cache, and was not worked out for this function.
    bool Cached = false;
  };

  explicit ResultStore(const Cache &Disk) : Disk(Disk) {}

  bool hasCache() const { return Disk.isEnabled(); }

  /// A miss has an empty payload.
  Entry load(const std::string &Key);
  void store(const std::string &Key, std::string Payload);

  /// All that was loaded or stored.
  std::string pack() const;
  /// Damaged bytes add nothing.
  void unpack(std::string_view Bytes);

private:
  const Cache &Disk;
  std::map<std::string, Entry> Entries;
};

} // namespace optsched

#endif // OPTSCHED_SERVICE_RESULTSTORE_H
