//===- Watcher.h - What optsched tells its build watcher ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The watcher is preloaded into the user's build and runs. It is made of
// FileTimes.c, Tools.c and Versions.c.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TOOL_TIMING_WATCHER_H
#define OPTSCHED_TOOL_TIMING_WATCHER_H

#include <stdbool.h>
#include <time.h>

/// A folder for the files below. A run has none.
#define WATCH_VARIABLE "OPTSCHED_WATCH"
/// The paths whose times a build tool asked for, each ended by a null byte.
#define EXAMINED_LOG "examined"
/// Likewise, the files of code that the build wrote.
#define MADE_LOG "made"
/// Holds an empty file for each file that is to be made again.
#define DUE_FOLDER "due"
/// Its name: the inode, and the seconds and nanoseconds of the file's time.
#define DUE_NAME_FORMAT "%llu-%lld-%ld"

/// The seconds by which code is backdated. An ordinary build has none.
#define TIME_SHIFT_VARIABLE "OPTSCHED_TIME_SHIFT"
/// With this, clang changes its own command.
#define CLANG_PLUGIN_VARIABLE "CCC_OVERRIDE_OPTIONS"
/// A plugin for each crate that cargo compiles.
#define RUST_PLUGIN_VARIABLE "OPTSCHED_RUST_PLUGIN"

/// Comes before the name of a plugin that `optsched` supplies, so that it can
/// be told from the build's own.
#define SUPPLIED_MARK "/./"

/// For fnmatch(): the files of code that no magic number tells. libtool's
/// targets are text files that stand for its objects.
#define CODE_NAME_PATTERN "*.@(bin|hex|srec|uf2|s|S|lo)"

/// The shift takes the start of the measuring to this second of 1970.
enum { BackdatedStart = 24 * 60 * 60 };

static inline bool isBackdatedTime(time_t Time) {
  return Time >= BackdatedStart / 2 && Time < 365 * BackdatedStart;
}

#endif // OPTSCHED_TOOL_TIMING_WATCHER_H
