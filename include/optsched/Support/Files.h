//===- Files.h - Files and folders ----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SUPPORT_FILES_H
#define OPTSCHED_SUPPORT_FILES_H

#include "optsched/Support/Result.h"

#include <string_view>
#include <vector>

namespace optsched {

/// Owns a file descriptor.
class Descriptor {
public:
  Descriptor() = default;
  explicit Descriptor(int Number) : Number(Number) {}
  Descriptor(Descriptor &&Other) noexcept
      : Number(std::exchange(Other.Number, -1)) {}
  Descriptor &operator=(Descriptor &&Other) noexcept {
    std::swap(Number, Other.Number);
    return *this;
  }
  ~Descriptor();

  explicit operator bool() const { return Number >= 0; }
  int get() const { return Number; }

  /// A host that was started with a standard stream closed hands out its
  /// number, which a child of forkIsolated() then puts to another use.
  Descriptor aboveStandardStreams() &&;

private:
  int Number = -1;
};

/// A private folder that is removed, with its contents, along with this object.
class TemporaryFolder {
public:
  static Result<TemporaryFolder> create();
  TemporaryFolder(TemporaryFolder &&Other) noexcept
      : Path(std::exchange(Other.Path, "")) {}
  ~TemporaryFolder();

  const std::string &path() const { return Path; }
  /// Returns the path of the folder, which then stays.
  std::string keep() { return std::exchange(Path, ""); }

private:
  explicit TemporaryFolder(std::string Path) : Path(std::move(Path)) {}
  std::string Path;
};

/// Describes errno.
std::string systemError();

bool pathExists(const std::string &Path);
bool isFolder(const std::string &Path);

/// The paths of a folder's entries, sorted; none if it cannot be read.
std::vector<std::string> listFolder(const std::string &Folder);
Status makeFolders(const std::string &Folder);
std::string parentFolder(const std::string &Path);

/// Replaces a leading `~` with $HOME, where that is set.
std::string expandHome(const std::string &Path);

/// Turns any name into one short, harmless path component. Distinct names stay
/// distinct, and names that are already harmless stay as they are.
std::string safeFileName(std::string_view Name);

/// Fails, without reading on, if the file holds over \p MaxBytes.
Result<std::string> readFile(const std::string &Path, size_t MaxBytes);

/// Readers see the old file or the whole new one, even if this process dies.
Status writeFileAtomically(const std::string &Path, std::string_view Bytes);

/// Likewise, but follows a link, and writes into a device or a pipe.
Status writeUsersFile(const std::string &Path, std::string_view Bytes);

/// Appends whole lines. Concurrent writers do not interleave, and a failed
/// write leaves no partial line.
Status appendLines(const std::string &Path, std::string_view Lines);

Status writeAll(int File, std::string_view Bytes);

} // namespace optsched

#endif // OPTSCHED_SUPPORT_FILES_H
