//===- Endpoint.h - Where the shared server listens -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A Unix socket in a folder that only this user can enter. Whoever answers
// there is the server. Nothing else marks one, so a server that cannot be
// reached stands in no successor's way.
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
  /// Likewise, for another folder and another name of its own.
  static Result<Endpoint> open(std::string Path, std::string Name);

  /// The socket for this build and for all that a server inherits which decides
  /// what it can do: the choice of GPUs, limits, control groups and namespaces.
  static std::string ownName();
  /// The names of all sockets in the folder, whatever their build.
  std::vector<std::string> names() const;

  /// Fails at once if nobody listens, or if the listener is another user.
  Result<Descriptor> connect(const std::string &Name) const;
  Result<Descriptor> connect() const { return connect(OwnName); }

  /// Replaces a stale socket. Returns a closed descriptor if a server answers.
  Result<Descriptor> listen();
  /// Whether the socket that listen() made is still in its place.
  bool isReachable() const;
  /// Spares a successor's.
  void removeSocket() const;

private:
  Endpoint(std::string Path, Descriptor Folder, std::string Name)
      : Path(std::move(Path)), Folder(std::move(Folder)),
        OwnName(std::move(Name)) {}
  Result<Descriptor> attach(const std::string &Name, bool Bind) const;
  uint64_t currentInode() const;

  std::string Path;
  Descriptor Folder;
  std::string OwnName;
  uint64_t SocketInode = 0;
};

bool isPeerSameUser(int Socket);

} // namespace optsched

#endif // OPTSCHED_SERVICE_ENDPOINT_H
