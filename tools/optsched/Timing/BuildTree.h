//===- BuildTree.h - The outputs of a user's build ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Every build tool remakes an output that is older than its sources. So making
// one look old rebuilds just that, with no knowledge of the tool and no source
// touched.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TOOL_TIMING_BUILDTREE_H
#define OPTSCHED_TOOL_TIMING_BUILDTREE_H

#include "optsched/Support/Result.h"

#include <filesystem>
#include <map>
#include <vector>

namespace optsched {

using FileTimes = std::map<std::string, std::filesystem::file_time_type>;

/// The working folder, and those that the words of \p Command name.
std::vector<std::string> foldersOf(const std::string &Command);

/// The files below \p Folders, apart from hidden ones.
Result<FileTimes> scanFolders(const std::vector<std::string> &Folders);

bool isElf(const std::string &Path);
/// Whether it is a program, a shared library or a board's image.
bool isRunnable(const std::string &Path);

/// What a build tool may know \p Binary as.
std::vector<std::string> targetsBehind(const std::string &Binary);

void makeOld(const std::string &Path);
bool looksOld(const std::string &Path);
/// Gives the file its time back, unless it was written since makeOld().
void undoAgeing(const std::string &Path, std::filesystem::file_time_type Stamp);

/// Replaces \p To, even if that is running, and gives it the time \p Stamp.
Status replaceFile(const std::string &From, const std::string &To,
                   std::filesystem::file_time_type Stamp);

} // namespace optsched

#endif // OPTSCHED_TOOL_TIMING_BUILDTREE_H
