//===- Files.cpp - Files and folders --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Support/Files.h"
#include "optsched/Support/Hash.h"
#include "optsched/Support/Text.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <fcntl.h>
#include <filesystem>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace fs = std::filesystem;

namespace optsched {

Descriptor::~Descriptor() {
  if (Number >= 0)
    close(Number);
}

Descriptor Descriptor::aboveStandardStreams() && {
  if (Number < 0 || Number > STDERR_FILENO)
    return std::move(*this);
  return Descriptor(fcntl(Number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
}

Result<TemporaryFolder> TemporaryFolder::create() {
  std::error_code Ignored;
  std::string Path = fs::temp_directory_path(Ignored) / "optsched.XXXXXX";
  if (!mkdtemp(Path.data()))
    return fail("cannot create ", Path, ": ", systemError());
  return TemporaryFolder(std::move(Path));
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code Ignored;
  if (!Path.empty())
    fs::remove_all(Path, Ignored);
}

std::string systemError() { return std::generic_category().message(errno); }

bool pathExists(const std::string &Path) {
  return access(Path.c_str(), F_OK) == 0;
}

bool isFolder(const std::string &Path) {
  std::error_code Ignored;
  return fs::is_directory(Path, Ignored);
}

std::vector<std::string> listFolder(const std::string &Folder) {
  std::vector<std::string> Paths;
  std::error_code Error;
  for (fs::directory_iterator It(Folder, Error), End; !Error && It != End;
       It.increment(Error))
    Paths.push_back(It->path());
  std::ranges::sort(Paths);
  return Paths;
}

Status makeFolders(const std::string &Folder) {
  std::error_code Error;
  fs::create_directories(Folder, Error);
  if (Error && !isFolder(Folder))
    return fail("cannot create ", Folder, ": ", Error.message());
  return {};
}

std::string parentFolder(const std::string &Path) {
  const std::string Parent = fs::path(Path).parent_path();
  return Parent.empty() ? "." : Parent;
}

std::string expandHome(const std::string &Path) {
  const std::string Home = environmentVariable("HOME");
  if (!Home.empty() && (Path == "~" || Path.starts_with("~/")))
    return Home + Path.substr(1);
  return Path;
}

std::string safeFileName(std::string_view Name) {
  constexpr size_t MaxLength = 160;
  std::string Safe(Name.substr(0, MaxLength));
  for (char &C : Safe) {
    const bool IsFirst = &C == Safe.data();
    if (!std::isalnum(static_cast<unsigned char>(C)) && C != '_' &&
        (IsFirst || (C != '.' && C != '-')))
      C = '_';
  }
  if (Safe == Name && !Safe.empty())
    return Safe;
  return Safe + "-" + digest(Name).substr(0, 12);
}

Result<std::string> readFile(const std::string &Path, size_t MaxBytes) {
  const Descriptor File(open(Path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!File)
    return fail("cannot read ", Path, ": ", systemError());
  std::string Bytes;
  std::array<char, 16384> Chunk;
  while (const ssize_t Count = read(File.get(), Chunk.data(), Chunk.size())) {
    if (Count < 0 && errno != EINTR)
      return fail("cannot read ", Path, ": ", systemError());
    Bytes.append(Chunk.data(), std::max<ssize_t>(Count, 0));
    if (Bytes.size() > MaxBytes)
      return fail(Path, " is larger than the limit of ", MaxBytes, " bytes");
  }
  return Bytes;
}

Status writeAll(int File, std::string_view Bytes) {
  while (!Bytes.empty()) {
    const ssize_t Count = write(File, Bytes.data(), Bytes.size());
    if (Count < 0 && errno != EINTR)
      return fail(systemError());
    Bytes.remove_prefix(std::max<ssize_t>(Count, 0));
  }
  return {};
}

/// Writes a file that has no name until it is whole, so that a killed writer
/// leaves nothing behind. Not every file system can.
static bool writeThenLink(const std::string &Path, std::string_view Bytes) {
  const Descriptor File(
      open(parentFolder(Path).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666));
  return File && writeAll(File.get(), Bytes) &&
         linkat(AT_FDCWD, concat("/proc/self/fd/", File.get()).c_str(),
                AT_FDCWD, Path.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

Status writeFileAtomically(const std::string &Path, std::string_view Bytes) {
  if (!pathExists(Path) && writeThenLink(Path, Bytes))
    return {};
  const std::string Draft = concat(Path, ".tmp", syscall(SYS_gettid));
  const Descriptor File(
      open(Draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (File && writeAll(File.get(), Bytes) &&
      rename(Draft.c_str(), Path.c_str()) == 0)
    return {};
  Failure Cause = fail("cannot write ", Path, ": ", systemError());
  unlink(Draft.c_str());
  return Cause;
}

Status writeUsersFile(const std::string &Path, std::string_view Bytes) {
  std::error_code Error;
  if (!fs::is_other(Path, Error)) {
    const fs::path Target = fs::canonical(Path, Error);
    return writeFileAtomically(Error ? Path : Target.string(), Bytes);
  }
  const Descriptor File(open(Path.c_str(), O_WRONLY | O_CLOEXEC));
  if (!File || !writeAll(File.get(), Bytes))
    return fail("cannot write ", Path, ": ", systemError());
  return {};
}

Status appendLines(const std::string &Path, std::string_view Lines) {
  const Descriptor File(
      open(Path.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (!File)
    return fail("cannot write ", Path, ": ", systemError());
  flock(File.get(), LOCK_EX);
  const off_t OldSize = lseek(File.get(), 0, SEEK_END);

  // A line that someone else left unfinished must not swallow ours.
  char Last = '\n';
  const bool Unfinished = OldSize > 0 &&
                          pread(File.get(), &Last, 1, OldSize - 1) == 1 &&
                          Last != '\n';
  const Status Written =
      writeAll(File.get(), concat(Unfinished ? "\n" : "", Lines));
  if (!Written)
    std::ignore = ftruncate(File.get(), OldSize);
  // Closing is not enough: a child forked by another thread shares the lock.
  flock(File.get(), LOCK_UN);
  if (!Written)
    return fail("cannot write ", Path, ": ", Written.message());
  return {};
}

} // namespace optsched
