//===- Config.h - Everything a compile is configured by -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_CONFIG_CONFIG_H
#define OPTSCHED_CONFIG_CONFIG_H

#include "optsched/Config/Options.h"
#include "optsched/Config/Settings.h"
#include "optsched/Support/Finding.h"

namespace optsched {

/// What the command line says. Empty strings are unset.
struct ConfigSources {
  std::string Folder;
  /// These replace the folder's files of the same purpose.
  std::string SchedFile;
  std::string HotFunctionsFile;
  std::string MachineModelFile;
  std::string OccupancyLimitsFile;
  /// Each is KEY=VALUE.
  std::vector<std::string> Assignments;
  /// What freeze() gave when the flags were printed, if they were.
  std::vector<std::string> Frozen;
};

/// A file that is too long to be put into flags. Empty if there is none.
struct ListFile {
  std::string Path;
  std::string Digest;
};

struct Config {
  Settings Values;
  HotFunctionList HotFunctions;
  std::map<std::string, uint32_t, std::less<>> OccupancyLimits;
  std::optional<MachineModel> Model;
  /// Where those three came from.
  ListFile HotFile, OccupancyFile, ModelFile;
  ListFile TunedFile;
  Findings Warnings;
  /// The files that were read, and a digest of all that the config says.
  std::vector<std::string> Files;
  std::string Fingerprint;

  /// What all that means.
  Options Parsed;
};

/// Later wins: defaults; sched.ini from the named folder, else $OPTSCHED_CFG,
/// else ~/.optsched-cfg; $OPTSCHED_OPTIONS; the assignments.
Result<Config> loadConfig(const ConfigSources &Sources);

/// A compiler cache sees only the command line. So this describes all that can
/// change an object, for ConfigSources::Frozen, and names the files in use.
ConfigSources freeze(const Config &C, ConfigSources Sources);

/// The files, other than sched.ini, that can change an object.
std::vector<std::string> filesInUse(const Config &C);

/// An option of LLVM's that does nothing by itself. Linkers and rustc read
/// options before they load the plugin, so this takes a fingerprint into the
/// keys of their caches, and the plugin's own options to it.
constexpr const char *FingerprintCarrier = "print-bpi-func-name";

std::string writeCarrier(const std::string &Fingerprint,
                         const std::vector<std::string> &Options);

/// The options in the last carrier among \p Arguments.
std::vector<std::string>
carriedOptions(const std::vector<std::string> &Arguments);

/// Fails if keys contradict each other.
Result<Options> optionsOf(const Config &C);

/// The parsers behind loadConfig(). Each adds to \p Into.
Status parseSchedIni(std::string_view Bytes, const std::string &FileName,
                     Config &Into);
Status parseHotFunctions(std::string_view Bytes, const std::string &FileName,
                         Config &Into);
Status parseOccupancyLimits(std::string_view Bytes, const std::string &FileName,
                            Config &Into);

} // namespace optsched

#endif // OPTSCHED_CONFIG_CONFIG_H
