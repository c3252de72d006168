//===- BuildTree.h - The outputs of a user's build ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// They are known only from watching the build itself; Preload/FileTimes.c says
// how. No folder is searched, so no other file is ever touched.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TOOL_TIMING_BUILDTREE_H
#define OPTSCHED_TOOL_TIMING_BUILDTREE_H

#include "optsched/Support/Files.h"

#include <filesystem>
#include <set>

namespace optsched {

using Paths = std::set<std::string>;

/// Tells the build watcher what to do, and reads what it saw.
class BuildWatch {
public:
  /// \p Folder is for its own files.
  explicit BuildWatch(std::string Folder);

  /// Starts the logs anew, for a build that is to make \p Due again.
  Status begin(const Paths &Due) const;
  /// The files of code whose times an ordinary build asked for.
  Paths examined() const;
  /// The files of code that the build wrote, and that are still there.
  Paths made() const;

  /// Has a build watched.
  std::string watchAssignment() const;
  /// Has a watched build backdate its code, and any command see the true times.
  std::string shiftAssignment() const;
  /// For a file whose time the build set after writing it.
  void backdate(const std::string &Path) const;

private:
  Paths readLog(const char *Name) const;

  std::string Folder;
  std::chrono::seconds Shift;
};

/// The lowest time if there is no such file.
std::filesystem::file_time_type timeOf(const std::string &Path);
bool isBackdated(const std::string &Path);

/// Whether it is named like a board's image. It may as well be data.
bool isImage(const std::string &Path);
/// Whether it is a program, a shared library or an image.
bool isRunnable(const std::string &Path);
/// An object or an archive, whose symbols a linker needs.
bool isLinkable(const std::string &Path);

/// The file that holds the symbols of a build's \p Target.
std::string binaryBehind(const std::string &Target);

/// Replaces \p To, even if that is running, and gives it the time \p Stamp.
Status replaceFile(const std::string &From, const std::string &To,
                   std::filesystem::file_time_type Stamp);

/// Fails if another optsched works in, above or below the working folder. The
/// descriptors hold the locks.
Result<std::vector<Descriptor>> lockWorkingFolder();
/// While the descriptor lives, the watcher of another optsched ends any build
/// tool that comes to the backdated files in \p Folder.
Descriptor claimFolder(const std::string &Folder);

} // namespace optsched

#endif // OPTSCHED_TOOL_TIMING_BUILDTREE_H
