//===- Endpoint.cpp - Where the shared server listens ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Service/Endpoint.h"
#include "optsched/Support/Hash.h"
#include "optsched/Support/Text.h"
#include "optsched/Support/Version.h"

#include <fcntl.h>
#include <filesystem>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

namespace optsched {

Result<Endpoint> Endpoint::open() {
  std::string Path = environmentVariable("OPTSCHED_RUNTIME_DIR");
  if (Path.empty()) {
    const std::string Xdg = environmentVariable("XDG_RUNTIME_DIR");
    Path =
        isFolder(Xdg) ? Xdg + "/optsched" : concat("/tmp/optsched-", geteuid());
  }
  return open(std::move(Path), ownName());
}

Result<Endpoint> Endpoint::open(std::string Path, std::string Name) {
  mkdir(Path.c_str(), 0700);
  Descriptor Folder(::open(Path.c_str(), O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  struct stat Info{};
  if (!Folder || fstat(Folder.get(), &Info) != 0)
    return fail("cannot open ", Path, ": ", systemError());
  if (Info.st_uid != geteuid() || (Info.st_mode & 077))
    return fail(Path, " must belong to this user and have mode 700");
  return Endpoint(std::move(Path), std::move(Folder), std::move(Name));
}

/// A server is bound by its starter's limits, has the memory and the devices of
/// its control groups, and ends with its namespaces.
static std::string confinement() {
  const Result<std::string> Groups = readFile("/proc/self/cgroup", 1 << 16);
  std::string Text = Groups ? *Groups : "";
  std::error_code Ignored;
  for (const char *Namespace : {"cgroup", "mnt", "pid"})
    Text += std::filesystem::read_symlink(concat("/proc/self/ns/", Namespace),
                                          Ignored);
  for (const auto Resource : {RLIMIT_AS, RLIMIT_CPU, RLIMIT_DATA, RLIMIT_FSIZE,
                              RLIMIT_NOFILE, RLIMIT_NPROC, RLIMIT_STACK}) {
    rlimit Limit{};
    getrlimit(Resource, &Limit);
    Text += concat(" ", Limit.rlim_cur);
  }
  return Text;
}

constexpr size_t NameDigits = 16;
constexpr std::string_view NameSuffix = ".socket";

std::string Endpoint::ownName() {
  std::string Identity = buildIdentity() + confinement();
  // Each decides which devices a process gets, or how they are numbered.
  for (const char *Variable :
       {"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER", "CUDA_MPS_PIPE_DIRECTORY",
        "ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL", "POCL_DEVICES",
        "RUSTICL_ENABLE", "OCL_ICD_VENDORS", "OCL_ICD_FILENAMES",
        "OCL_ICD_PLATFORM_SORT", "OPENCL_VENDOR_PATH", "OPTSCHED_OPENCL_LOADER",
        "SLURM_JOB_ID", "SLURM_JOB_GPUS", "SLURM_STEP_GPUS"})
    if (const char *Value = std::getenv(Variable))
      Identity += concat("\n", Variable, "=", Value);
  return concat(digest(Identity).substr(0, NameDigits), NameSuffix);
}

std::vector<std::string> Endpoint::names() const {
  std::vector<std::string> Names;
  for (const std::string &Entry : listFolder(Path))
    if (const std::string Name = Entry.substr(Entry.rfind('/') + 1);
        Name.size() == NameDigits + NameSuffix.size() &&
        Name.ends_with(NameSuffix))
      Names.push_back(Name);
  return Names;
}

Result<Descriptor> Endpoint::attach(const std::string &Name, bool Bind) const {
  sockaddr_un Address{};
  Address.sun_family = AF_UNIX;
  std::string Full = Path + "/" + Name;
  // An address holds about 100 bytes. The open folder has a short name too.
  if (Full.size() >= sizeof(Address.sun_path))
    Full = concat("/proc/self/fd/", Folder.get(), "/", Name);
  Full.copy(Address.sun_path, sizeof(Address.sun_path) - 1);
  Descriptor Socket =
      Descriptor(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0))
          .aboveStandardStreams();
  const auto *Generic = reinterpret_cast<const sockaddr *>(&Address);
  if (!Socket ||
      (Bind ? bind : ::connect)(Socket.get(), Generic, sizeof(Address)) != 0)
    return fail("cannot use ", Path, "/", Name, ": ", systemError());
  return Socket;
}

Result<Descriptor> Endpoint::connect(const std::string &Name) const {
  Result<Descriptor> Socket = attach(Name, /*Bind=*/false);
  if (Socket && !isPeerSameUser(Socket->get()))
    return fail("the server at ", Path, " belongs to another user");
  return Socket;
}

uint64_t Endpoint::currentInode() const {
  struct stat Info{};
  fstatat(Folder.get(), OwnName.c_str(), &Info, AT_SYMLINK_NOFOLLOW);
  return Info.st_ino;
}

Result<Descriptor> Endpoint::listen() {
  // Of many that start at once, all but one find that one. Without the lock a
  // second may start, and the first then retires.
  const Descriptor Lock(openat(Folder.get(), ".", O_DIRECTORY | O_CLOEXEC));
  lockIfSoonFree(Lock.get());
  if (connect())
    return Descriptor();
  unlinkat(Folder.get(), OwnName.c_str(), 0);
  Result<Descriptor> Socket = attach(OwnName, /*Bind=*/true);
  if (Socket && ::listen(Socket->get(), SOMAXCONN) != 0)
    return fail("cannot listen in ", Path, ": ", systemError());
  SocketInode = currentInode();
  return Socket;
}

bool Endpoint::isReachable() const { return currentInode() == SocketInode; }

void Endpoint::removeSocket() const {
  if (isReachable())
    unlinkat(Folder.get(), OwnName.c_str(), 0);
}

bool isPeerSameUser(int Socket) {
  ucred Peer{};
  socklen_t Size = sizeof(Peer);
  return getsockopt(Socket, SOL_SOCKET, SO_PEERCRED, &Peer, &Size) == 0 &&
         Peer.uid == geteuid();
}

} // namespace optsched
