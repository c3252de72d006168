//===- ForgeTuned.cpp - Wrong edits under right checks --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Prints the tuned file of its first argument with a line of each entry
// changed, as the seed in its second says.
//
//===----------------------------------------------------------------------===//

#include "optsched/Support/Files.h"
#include "optsched/Support/Text.h"
#include "optsched/Tune/TunedFile.h"

#include <cstdlib>
#include <iostream>
#include <random>

using namespace optsched;

/// Drops a line, swaps two neighbouring numbers, or changes one a little.
static void forge(std::vector<std::string> &Lines, std::mt19937 &Random) {
  const size_t Place =
      Random() %
      (Random() % 3 ? Lines.size() : std::min<size_t>(Lines.size(), 2));
  std::vector<std::string> Words = split(Lines[Place], ' ');
  std::vector<std::string *> Numbers;
  for (std::string &Word : Words)
    if (Word.size() < 6 && parseInteger(Word))
      Numbers.push_back(&Word);
  const size_t Choice = Random() % 8;
  if (Numbers.empty() || Choice == 0) {
    Lines.erase(Lines.begin() + static_cast<ptrdiff_t>(Place));
    return;
  }
  const size_t At = Random() % Numbers.size();
  if (Choice < 4 && At > 0)
    std::swap(*Numbers[At], *Numbers[At - 1]);
  else
    *Numbers[At] = concat(std::abs(*parseInteger(*Numbers[At]) +
                                   static_cast<int>(Random() % 9) - 4));
  Lines[Place] = join(Words, " ");
}

// NOLINTNEXTLINE(bugprone-exception-escape)
int main(int Count, char **Arguments) {
  const Result<std::string> Bytes =
      readFile(Count == 3 ? Arguments[1] : "", SIZE_MAX);
  Result<TunedFile> File = parseTunedFile(Bytes ? *Bytes : "absent", "input");
  if (!File)
    return 1;
  std::mt19937 Random(std::atoi(Arguments[2]));
  for (TunedEntry &Entry : *File) {
    std::vector<std::string> Lines = split(Entry.Version1Lines, '\n');
    for (const Edit &Own : std::exchange(Entry.Edits.Recorded, {}))
      Lines.push_back(concat(Own));
    std::erase(Lines, "");
    forge(Lines, Random);
    Entry.Version1Lines = join(Lines, "\n") + "\n";
  }
  std::cout << formatTunedFile(*File);
}
