//===- Endpoint.h - Where the shared server listens -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A Unix socket in a folder that only this user can enter. Beside it lies a
// lock that the server holds while it lives, so when many compilers start a
// server at once, all but one of those exit.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SERVICE_ENDPOINT_H
#define OPTSCHED_SERVICE_ENDPOINT_H

#include "optsched/Support/Files.h"

namespace optsched {

class Endpoint {
public:
  /// Opens or creates the folder: $OPTSCHED_RUNTIME_DIR, else optsched in
  /// $XDG_RUNTIME_DIR, else /tmp/optsched-UID. Refuses one that is not private.
  static Result<Endpoint> open();

  /// The socket for this build and for the variables that select GPUs.
  static std::string ownName();
  /// The names of all sockets in the folder, whatever their build.
  std::vector<std::string> names() const;

  /// Fails at once if nobody listens, or if the listener is another user.
  Result<Descriptor> connect(const std::string &Name) const;

  /// Takes the lock. Returns a closed descriptor if another server has it.
  Result<Descriptor> lock() const;
  /// Only for the lock's holder. Replaces a stale socket.
  Result<Descriptor> listen() const;
  void removeSocket() const;

private:
  Endpoint(std::string Path, Descriptor Folder)
      : Path(std::move(Path)), Folder(std::move(Folder)) {}
  Result<Descriptor> attach(const std::string &Name, bool Bind) const;

  std::string Path;
  Descriptor Folder;
};

bool isPeerSameUser(int Socket);

} // namespace optsched

#endif // OPTSCHED_SERVICE_ENDPOINT_H
