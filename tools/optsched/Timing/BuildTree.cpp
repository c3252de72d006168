//===- BuildTree.cpp - The outputs of a user's build ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Timing/BuildTree.h"
#include "Timing/Preload/Watcher.h"

#include <array>
#include <elf.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <fstream>
#include <sys/file.h>
#include <sys/stat.h>

namespace fs = std::filesystem;

namespace optsched {

/// Far enough for an ELF file's type.
static std::string firstBytes(const std::string &Path) {
  std::string Bytes(EI_NIDENT + 2, '\0');
  std::ifstream(Path).read(Bytes.data(), std::ssize(Bytes));
  return Bytes;
}

static bool holdsCode(const std::string &Path) {
  const std::string Start = firstBytes(Path);
  return Start.starts_with(ELFMAG) || Start.starts_with("!<arch>") ||
         fnmatch(CODE_NAME_PATTERN, Path.c_str(), FNM_EXTMATCH) == 0;
}

bool isImage(const std::string &Path) {
  return fnmatch("*.@(bin|hex|srec|uf2)", Path.c_str(), FNM_EXTMATCH) == 0 &&
         !firstBytes(Path).starts_with(ELFMAG);
}

bool isRunnable(const std::string &Path) {
  // The type is in either of two bytes, by the file's byte order.
  if (const std::string Start = firstBytes(Path); Start.starts_with(ELFMAG))
    return (Start[EI_NIDENT] | Start[EI_NIDENT + 1]) != ET_REL;
  return isImage(Path);
}

bool isLinkable(const std::string &Path) {
  const std::string Start = firstBytes(Path);
  return Start.starts_with("!<arch>\n") ||
         (Start.starts_with(ELFMAG) && !isRunnable(Path));
}

BuildWatch::BuildWatch(std::string Folder)
    : Folder(std::move(Folder)), Shift(std::time(nullptr) - BackdatedStart) {}

Status BuildWatch::begin(const Paths &Due) const {
  std::error_code Ignored;
  fs::remove_all(Folder, Ignored);
  if (Status Made = makeFolders(Folder + "/" DUE_FOLDER); !Made)
    return Made;
  for (const std::string &Path : Due) {
    struct stat Info;
    if (stat(Path.c_str(), &Info) != 0)
      continue;
    std::array<char, 64> Name;
    std::snprintf(Name.data(), Name.size(), DUE_NAME_FORMAT,
                  static_cast<unsigned long long>(Info.st_ino),
                  static_cast<long long>(Info.st_mtime), Info.st_mtim.tv_nsec);
    if (!std::ofstream(concat(Folder, "/" DUE_FOLDER "/", Name.data())))
      return fail("cannot write in ", Folder, ": ", systemError());
  }
  return {};
}

Paths BuildWatch::readLog(const char *Name) const {
  Paths Logged;
  std::ifstream Log(concat(Folder, "/", Name));
  for (std::string Path; std::getline(Log, Path, '\0');)
    Logged.insert(Path);
  std::erase_if(Logged, [](const std::string &Path) {
    return !pathExists(Path) || !holdsCode(Path);
  });
  return Logged;
}

Paths BuildWatch::examined() const { return readLog(EXAMINED_LOG); }
Paths BuildWatch::made() const { return readLog(MADE_LOG); }

std::string BuildWatch::watchAssignment() const {
  return WATCH_VARIABLE "=" + Folder;
}

std::string BuildWatch::shiftAssignment() const {
  return concat(TIME_SHIFT_VARIABLE "=", Shift.count());
}

void BuildWatch::backdate(const std::string &Path) const {
  if (std::error_code Ignored; !isBackdated(Path))
    fs::last_write_time(Path, timeOf(Path) - Shift, Ignored);
}

fs::file_time_type timeOf(const std::string &Path) {
  std::error_code Ignored;
  return fs::last_write_time(Path, Ignored);
}

bool isBackdated(const std::string &Path) {
  struct stat Info;
  return stat(Path.c_str(), &Info) == 0 && isBackdatedTime(Info.st_mtime);
}

std::string binaryBehind(const std::string &Target) {
  if (!Target.ends_with(".lo"))
    return Target;
  const fs::path Object = fs::path(Target).replace_extension(".o");
  const fs::path Shared = Object.parent_path() / ".libs" / Object.filename();
  return pathExists(Shared) ? Shared : Object;
}

Status replaceFile(const std::string &From, const std::string &To,
                   fs::file_time_type Stamp) {
  std::string Draft = parentFolder(To) + "/.optsched-XXXXXX";
  if (!Descriptor(mkstemp(Draft.data())))
    return fail("cannot replace ", To, ": ", systemError());
  std::error_code Error;
  if (fs::copy_file(From, Draft, fs::copy_options::overwrite_existing, Error))
    fs::last_write_time(Draft, Stamp, Error);
  if (!Error)
    fs::rename(Draft, To, Error);
  if (!Error)
    return {};
  const Failure Cause =
      fail("cannot copy ", From, " to ", To, ": ", Error.message());
  fs::remove(Draft, Error);
  return Cause;
}

Result<std::vector<Descriptor>> lockWorkingFolder() {
  std::vector<Descriptor> Locks;
  for (fs::path Folder = fs::current_path();; Folder = Folder.parent_path()) {
    const int Kind = Locks.empty() ? LOCK_EX : LOCK_SH;
    Locks.emplace_back(open(Folder.c_str(), O_RDONLY | O_CLOEXEC));
    if (flock(Locks.back().get(), Kind | LOCK_NB) != 0 && errno == EWOULDBLOCK)
      return fail("another optsched tune or compare is using ", Folder.string(),
                  "; wait for it to end, or use a copy of the project");
    if (!Folder.has_relative_path())
      return Locks;
  }
}

Descriptor claimFolder(const std::string &Folder) {
  Descriptor Claim(open(Folder.c_str(), O_RDONLY | O_CLOEXEC));
  struct flock Lock = {.l_type = F_RDLCK};
  fcntl(Claim.get(), F_OFD_SETLK, &Lock);
  return Claim;
}

} // namespace optsched
