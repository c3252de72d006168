//===- Tools.c - Changing the commands of a user's build ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A cache cannot see which candidate is being built. It would return other
// code, and keep the candidate's for an ordinary build. So the caches that no
// variable turns off are taken out of the commands.
//
//===----------------------------------------------------------------------===//

#include "Watcher.h"
#include "optsched/Tune/Versions.h"

#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void restartWith(int Count, char **Words, char *Last) {
  char **Longer = (char **)calloc(Count + 2, sizeof(char *));
  memcpy((void *)Longer, (void *)Words, Count * sizeof(char *));
  Longer[Count] = Last;
  char Program[PATH_MAX];
  if (realpath("/proc/self/exe", Program))
    execv(Program, Longer);
  free((void *)Longer);
}

static bool isNamed(const char *Name) {
  return strcmp(program_invocation_short_name, Name) == 0;
}

/// It may go by the name ld.
static bool isLld(void) {
  char Program[PATH_MAX];
  return isNamed("ld.lld") || (realpath("/proc/self/exe", Program) &&
                               strcmp(strrchr(Program, '/'), "/lld") == 0);
}

/// A command that loads the plugin is not given it again.
static void keepOwnPlugin(int Count, char **Words) {
  for (int I = 1; I < Count && getenv(SUPPLIED_VARIABLE); ++I)
    if (fnmatch("*OptSched?(-+([0-9])).so*", Words[I], FNM_EXTMATCH) == 0 &&
        !strstr(Words[I], SUPPLIED_MARK)) {
      unsetenv(SUPPLIED_VARIABLE);
      unsetenv(CLANG_PLUGIN_VARIABLE);
      unsetenv(RUST_PLUGIN_VARIABLE);
    }
}

/// glibc passes the program's arguments.
__attribute__((constructor)) static void changeCommand(int Count,
                                                       char **Words) {
  if (!getenv(WATCH_VARIABLE) || !getenv(TIME_SHIFT_VARIABLE) || Count < 2)
    return;
  keepOwnPlugin(Count, Words);
  if (isNamed("sccache") && Words[1][0] != '-')
    execvp(Words[1], Words + 1);

  // The last one counts, and an empty one turns the cache off.
  char NoCache[] = "--thinlto-cache-dir=";
  if (strcmp(Words[Count - 1], NoCache) != 0 && isLld())
    restartWith(Count, Words, NoCache);

  // RUSTFLAGS would replace the flags that the project gives cargo.
  const char *Plugin = getenv(RUST_PLUGIN_VARIABLE);
  if (Plugin && isNamed("rustc") && getenv("CARGO_CRATE_NAME")) {
    char Flag[PATH_MAX];
    snprintf(Flag, sizeof(Flag), "-Zllvm-plugins=%s", Plugin);
    unsetenv(RUST_PLUGIN_VARIABLE);
    setenv("RUSTC_BOOTSTRAP", "1", /*replace=*/1);
    restartWith(Count, Words, Flag);
  }
}
