// Times two builds of a kernel in turns.
#ifndef EXAMPLES_RACE_H
#define EXAMPLES_RACE_H

#include <stdio.h>
#include <string.h>
#include <time.h>

enum { Calls = 500, Rounds = 100, StackPlaces = 4 };

/// Runs stock's build or OptSched's on the same input, and writes to \p Out.
typedef void Workload(int IsOurs, void *Out);

// The stack is aligned to 16 bytes, and at some of its four places in a cache
// line, wider spills split lines.
__attribute__((noinline)) static double nanoseconds(Workload *Run, int IsOurs,
                                                    void *Out, int StackPlace) {
  char Gap[16 + 16 * StackPlace];
  __asm__ volatile("" : : "r"(Gap) : "memory");
  struct timespec Start, End;
  clock_gettime(CLOCK_MONOTONIC, &Start);
  for (int Call = 0; Call < Calls; ++Call)
    Run(IsOurs, Out);
  clock_gettime(CLOCK_MONOTONIC, &End);
  return (1e9 * (double)(End.tv_sec - Start.tv_sec) +
          (double)(End.tv_nsec - Start.tv_nsec)) /
         Calls;
}

/// Prints the nanoseconds that each build takes for one of the workload's
/// \p Items. Fails if their results differ in any bit.
static int race(Workload *Run, int Items, void *Out, void *Expected,
                size_t Bytes) {
  Run(0, Expected);
  Run(1, Out);
  if (memcmp(Expected, Out, Bytes) != 0) {
    (void)fputs("The results differ.\n", stderr);
    return 1;
  }

  double Mean[] = {0, 0};
  for (int Place = 0; Place < StackPlaces; ++Place) {
    double Fastest[] = {1e9, 1e9};
    for (int Round = 0; Round < 2 * Rounds; ++Round) {
      const double Time = nanoseconds(Run, Round % 2, Out, Place) / Items;
      if (Time < Fastest[Round % 2])
        Fastest[Round % 2] = Time;
    }
    Mean[0] += Fastest[0] / StackPlaces;
    Mean[1] += Fastest[1] / StackPlaces;
  }
  printf("%.1f %.1f\n", Mean[0], Mean[1]);
  return 0;
}

#endif // EXAMPLES_RACE_H
