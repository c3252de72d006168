//===- DoctorToolchain.cpp - Can this clang use the plugin? ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Commands.h"
#include "optsched/Support/Installation.h"
#include "optsched/Support/Text.h"
#include "optsched/Support/Version.h"

namespace optsched {

/// Any record in the stats proves that the plugin ran.
static Status tryPlugin(const std::string &Clang, const std::string &Plugin,
                        const Deadline &Limit) {
  const Result<TemporaryFolder> Scratch = TemporaryFolder::create();
  if (!Scratch)
    return Scratch.failure();
  const std::string Stem = Scratch->path() + "/probe";
  if (Status Written =
          writeFileAtomically(Stem + ".c", "int f(int a) { return a * 7; }\n");
      !Written)
    return Written;
  // The user's config is checked separately.
  const Result<std::string> Ran =
      runCompiler(Clang,
                  {"-O2", "-fplugin=" + Plugin, "-mllvm",
                   "-optsched-set=STATS_FILE=" + Stem + ".jsonl", "-S",
                   Stem + ".c", "-o", Stem + ".s"},
                  Limit,
                  {"OPTSCHED_CFG=" + Scratch->path(),
                   "OPTSCHED_OPTIONS=DEVICE=CPU CACHE_DIR=NONE"});
  if (!Ran)
    return Ran.failure();
  if (!pathExists(Stem + ".jsonl"))
    return fail("it compiled without running the plugin. ", trim(*Ran));
  return {};
}

Findings checkToolchain(std::string Clang, int64_t TimeoutMs) {
  const unsigned Ours = pluginLlvmVersion();
  if (Clang.empty())
    Clang = usualClang(TimeoutMs);
  Deadline Limit(TimeoutMs);
  const auto TooSlow = [&]() -> Findings {
    return {{Finding::Problem, "clang-timeout", Clang + " did not end in time",
             "allow more seconds with --timeout"}};
  };
  const Result<std::string> Banner = runCompiler(Clang, {"--version"}, Limit);
  if (!Banner && Limit.expired())
    return TooSlow();
  const unsigned Theirs = Banner ? llvmVersionIn(*Banner) : 0;
  if (!Theirs)
    return {{Finding::Problem, "clang-missing",
             Banner ? Clang + " is not a clang" : Banner.message(),
             concat("install clang ", Ours, ", or name it with --clang")}};

  const Result<std::string> Plugin = findPlugin(Theirs);
  if (!Plugin && (Theirs == Ours || !Ours))
    return {{Finding::Problem, "plugin-missing", Plugin.message(),
             "keep bin/optsched and lib/OptSched.so under one prefix"}};
  if (!Plugin)
    return {{Finding::Problem, "clang-version-mismatch",
             concat(Clang, " is LLVM ", Theirs,
                    " but the plugin was built for LLVM ", Ours),
             howToBuildPlugin(Theirs)}};
  Limit = Deadline(TimeoutMs);
  const Status Loaded = tryPlugin(Clang, *Plugin, Limit);
  if (!Loaded && Limit.expired())
    return TooSlow();
  if (!Loaded)
    return {{Finding::Problem, "clang-cannot-load-plugins",
             concat(Clang, " cannot use ", *Plugin, ": ", Loaded.message()),
             "use a clang that is linked against libLLVM and built with plugin "
             "support, as Debian's and conda-forge's are"}};
  return {{Finding::Fine, "clang",
           concat(Clang, " (LLVM ", Theirs, ") runs ", *Plugin), ""}};
}

} // namespace optsched
