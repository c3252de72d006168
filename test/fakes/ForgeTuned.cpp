//===- ForgeTuned.cpp - Wrong edits under right checks --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Prints the tuned file of its first argument with a few numbers changed, as
// the seed in its second says.
//
//===----------------------------------------------------------------------===//

#include "optsched/Support/Files.h"
#include "optsched/Tune/TunedFile.h"

#include <cstdlib>
#include <iostream>
#include <random>

using namespace optsched;

static void forge(Schedule &Edits, std::mt19937 &Random) {
  const auto Pick = [&](auto &Items) -> auto & {
    return Items[Random() % Items.size()];
  };
  const auto Shift = [&](uint32_t &Number) { Number += Random() % 9 - 4; };
  if (!Edits.Rewrites.empty() && Random() % 3) {
    Rewrite &Edit = Pick(Edits.Rewrites);
    const uint32_t Choice = Random() % 4;
    Edit.DropsOriginals ^= Choice == 0;
    Shift(Choice == 1                            ? Pick(Edit.Steps)
          : Choice == 2 && !Edit.Readers.empty() ? Pick(Edit.Readers)
                                                 : Edit.Before);
  } else if (!Edits.Reorders.empty()) {
    Edits.Rewrites.clear();
    Reorder &Edit = Pick(Edits.Reorders);
    const size_t Place = Random() % (Edit.Sequence.size() - 1);
    std::swap(Edit.Sequence[Place], Edit.Sequence[Place + 1]);
    if (Random() % 4 == 0)
      Shift(Random() % 2 ? Edit.Where : Pick(Edit.Sequence));
    if (Random() % 4 == 0)
      Edit.GuidedBanks = Random() % 8;
  }
}

// NOLINTNEXTLINE(bugprone-exception-escape)
int main(int Count, char **Arguments) {
  const Result<std::string> Bytes =
      readFile(Count == 3 ? Arguments[1] : "", SIZE_MAX);
  Result<TunedFile> File = parseTunedFile(Bytes ? *Bytes : "absent", "input");
  if (!File)
    return 1;
  std::mt19937 Random(std::atoi(Arguments[2]));
  for (auto &[Where, Entry] : *File)
    forge(Entry.Edits, Random);
  std::cout << formatTunedFile(*File);
}
