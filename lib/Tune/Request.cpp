//===- Request.cpp - What the tuner asks of a compile ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Tune/Request.h"
#include "optsched/Support/Archive.h"
#include "optsched/Support/Files.h"
#include "optsched/Support/Hash.h"
#include "optsched/Support/Text.h"
#include "optsched/Support/Version.h"

namespace optsched {

constexpr size_t MaxExchangeBytes = 1 << 30;

const Task *Request::taskFor(const Site &Where) const {
  const auto Own = std::ranges::find_if(Tasks, [&](const Task &T) {
    return T.Where.isSameFunction(Where) &&
           T.Where.Function == Where.Function &&
           whyUnfit(T.Where, Where).empty();
  });
  return Own == Tasks.end() ? nullptr : &*Own;
}

Status writeRequest(const std::string &Path, const Request &Wanted) {
  return writeFileAtomically(Path, seal(buildIdentity(), serialize(Wanted)));
}

Result<Request> readRequest(const std::string &Path) {
  const Result<std::string> Bytes = readFile(Path, MaxExchangeBytes);
  if (!Bytes)
    return Bytes.failure();
  if (std::optional<Request> Wanted =
          deserialize<Request>(unseal(buildIdentity(), *Bytes).value_or("")))
    return std::move(*Wanted);
  return fail("this plugin, ", buildIdentity(),
              ", is of another build than the optsched that is measuring");
}

std::string repliesPath(const std::string &Path) { return Path + ".replies"; }

std::string objectPath(const std::string &Path) { return Path + ".o"; }

Status appendReply(const std::string &Path, const SiteReply &Answer) {
  return appendLines(repliesPath(Path),
                     percentEncode(serialize(Answer)) + "\n");
}

Result<std::vector<SiteReply>> readReplies(const std::string &Path) {
  std::vector<SiteReply> Replies;
  if (!pathExists(repliesPath(Path)))
    return Replies;
  const Result<std::string> Text =
      readFile(repliesPath(Path), MaxExchangeBytes);
  if (!Text)
    return Text.failure();
  for (const std::string &Line : split(*Text, '\n'))
    if (auto Answer = deserialize<SiteReply>(percentDecode(Line)))
      Replies.push_back(std::move(*Answer));
  return Replies;
}

} // namespace optsched
