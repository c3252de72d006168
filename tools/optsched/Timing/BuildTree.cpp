//===- BuildTree.cpp - The outputs of a user's build ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Timing/BuildTree.h"
#include "optsched/Support/Files.h"

#include <fstream>
#include <iomanip>
#include <set>

namespace fs = std::filesystem;

namespace optsched {

std::vector<std::string> foldersOf(const std::string &Command) {
  std::vector<std::string> Folders{fs::current_path()};
  std::istringstream Words(Command);
  for (std::string Word; Words >> std::quoted(Word);) {
    Word = expandHome(Word.substr(Word.starts_with("-C") ? 2 : 0));
    if (isFolder(Word))
      Folders.push_back(fs::canonical(Word));
  }
  return Folders;
}

Result<FileTimes> scanFolders(const std::vector<std::string> &Folders) {
  constexpr size_t MaxFiles = 500000;
  FileTimes Files;
  std::error_code Error;
  for (const std::string &Folder : Folders)
    for (fs::recursive_directory_iterator
             It(Folder, fs::directory_options::skip_permission_denied, Error),
         End;
         It != End; It.increment(Error)) {
      // libtool keeps its outputs in a hidden folder.
      if (const std::string Name = It->path().filename();
          Name.starts_with('.') && Name != ".libs")
        It.disable_recursion_pending();
      else if (It->symlink_status(Error).type() == fs::file_type::regular)
        Files[It->path()] = It->last_write_time(Error);
      if (Files.size() > MaxFiles)
        return fail(Folder, " holds over ", MaxFiles,
                    " files; run this from the project's own folder");
    }
  return Files;
}

bool isElf(const std::string &Path) {
  std::string Magic(4, ' ');
  std::ifstream(Path).read(Magic.data(), std::ssize(Magic));
  return Magic == "\177ELF";
}

bool isRunnable(const std::string &Path) {
  static const std::set<fs::path> Images{".bin", ".hex", ".srec", ".uf2"};
  const fs::path Kind = fs::path(Path).extension();
  return Kind != ".o" && (Images.contains(Kind) || isElf(Path));
}

/// cargo goes by a record of its own, in a folder with the output's hash.
static std::optional<fs::path> cargoRecordOf(const fs::path &Output) {
  const std::string Stem = Output.stem();
  const size_t Dash = Stem.rfind('-');
  if (Dash == std::string::npos)
    return std::nullopt;
  for (const std::string &Unit :
       listFolder(Output.parent_path().parent_path() / ".fingerprint"))
    if (Unit.ends_with(Stem.substr(Dash)))
      for (const fs::path File : listFolder(Unit))
        if (File.extension() == ".json")
          return File.parent_path() / File.stem();
  return std::nullopt;
}

/// libtool makes its objects on the side, and its targets are text files.
std::vector<std::string> targetsBehind(const std::string &Binary) {
  const fs::path Path = Binary;
  const fs::path Folder = Path.parent_path();
  const std::string StandIn =
      (Folder.filename() == ".libs" ? Folder.parent_path() : Folder) /
      Path.filename().replace_extension(".lo");
  if (Path.extension() == ".o" && pathExists(StandIn))
    return {Binary, StandIn};
  return {Binary};
}

/// Ninja takes the epoch itself for a missing file.
static fs::file_time_type longAgo() {
  return std::chrono::file_clock::from_sys(std::chrono::sys_seconds() +
                                           std::chrono::days(4000));
}

void makeOld(const std::string &Path) {
  std::error_code Ignored;
  fs::last_write_time(Path, longAgo(), Ignored);
  if (const std::optional<fs::path> Record = cargoRecordOf(Path))
    fs::remove(*Record, Ignored);
}

bool looksOld(const std::string &Path) {
  std::error_code Ignored;
  return fs::last_write_time(Path, Ignored) == longAgo();
}

void undoAgeing(const std::string &Path, fs::file_time_type Stamp) {
  if (std::error_code Ignored; looksOld(Path))
    fs::last_write_time(Path, Stamp, Ignored);
}

Status replaceFile(const std::string &From, const std::string &To,
                   fs::file_time_type Stamp) {
  const std::string Draft = To + ".optsched";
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

} // namespace optsched
