//===- Versions.c - The versions of a function take turns -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A program that was built to be tuned offers its hot functions as it starts.
// Each is then redirected to its dispatcher, which calls whichever version has
// the present slice. See Tune/Versions.h.
//
//===----------------------------------------------------------------------===//

#include "optsched/Tune/Versions.h"
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

struct Contest {
  struct SlicePlan *Plan;
  void **Entries;
};

struct ThreadTurn {
  struct Turn Shown;
  /// Null between slices.
  struct Slice *Now;
  const struct SlicePlan *Plan;
  uint64_t Began;
  uint64_t Entered;
};

static struct Contest Contests[MostGenerators];
static atomic_uint ContestCount;
static _Thread_local struct ThreadTurn Turns[MostGenerators]
    __attribute__((tls_model("initial-exec")));

static uint64_t nanoseconds(void) {
  struct timespec Time;
  clock_gettime(CLOCK_MONOTONIC, &Time);
  return (uint64_t)Time.tv_sec * 1000000000 + Time.tv_nsec;
}

/// Once the slices are used up, stock's version runs.
static void beginSlice(struct ThreadTurn *Own, const struct Contest *Held) {
  struct SlicePlan *Plan = Held->Plan;
  Own->Shown.Code = Held->Entries[0];
  if (Plan->SlicesTaken >= Plan->SliceCount)
    return;
  const uint64_t Number =
      __atomic_fetch_add(&Plan->SlicesTaken, 1, __ATOMIC_RELAXED);
  if (Number >= Plan->SliceCount)
    return;
  Own->Now = (struct Slice *)(Plan + 1) + Number;
  Own->Plan = Plan;
  Own->Shown = (struct Turn){Held->Entries[Own->Now->Code], Own->Now->StackGap};
  Own->Began = nanoseconds();
}

static struct Turn *enter(struct Offer *Taken) {
  struct ThreadTurn *Own = &Turns[Taken->Number];
  if (!Own->Now)
    beginSlice(Own, &Contests[Taken->Number]);
  if (Own->Now && Own->Now->Calls < Own->Plan->TimedCalls)
    Own->Entered = nanoseconds();
  return &Own->Shown;
}

static void leave(struct Turn *Shown, void *Gap) {
  (void)Gap;
  struct ThreadTurn *Own = (struct ThreadTurn *)Shown;
  struct Slice *Now = Own->Now;
  if (!Now)
    return;
  const uint64_t Calls = ++Now->Calls;
  const bool IsTimed = Calls <= Own->Plan->TimedCalls;
  // Otherwise the clock is read at powers of two, and then at every 256th call.
  const bool MayEnd = Now->Length
                          ? Calls >= Now->Length
                          : IsTimed || !(Calls & (Calls - 1)) || !(Calls % 256);
  if (!IsTimed && !MayEnd)
    return;
  const uint64_t Time = nanoseconds();
  if (IsTimed)
    Now->Inside += Time - Own->Entered;
  const uint64_t Spent =
      Own->Plan->TimedCalls == UINT64_MAX ? Now->Inside : Time - Own->Began;
  if (MayEnd && (Now->Length || Spent >= Own->Plan->SliceNanoseconds)) {
    Now->Wall = Time - Own->Began;
    Own->Now = NULL;
  }
}

static void require(bool Holds, const char *Step) {
  if (Holds)
    return;
  dprintf(STDERR_FILENO, "optsched: cannot %s: %s\n", Step, strerror(errno));
  _exit(1);
}

/// Code reaches 2 GiB, and without PIC only the lowest 2 GiB.
static char *mapArenaNear(char *Code) {
  const intptr_t Step = ArenaBytes / 4;
  char *Middle = Code - (uintptr_t)Code % Step;
  for (intptr_t Away = Step; Away <= 24 * Step; Away += Step)
    for (int Sign = -1; Sign <= 1; Sign += 2) {
      if ((intptr_t)Middle + Sign * Away <= 0)
        continue;
      char *Arena = mmap(
          Middle + Sign * Away, ArenaBytes, PROT_READ | PROT_WRITE,
          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1,
          0);
      if (Arena != MAP_FAILED)
        return Arena;
    }
  return NULL;
}

static void sendFrame(FILE *Link, const void *Bytes, uint32_t Size) {
  fwrite(&Size, sizeof(Size), 1, Link);
  fwrite(Bytes, 1, Size, Link);
  fflush(Link);
}

/// Adds a null pointer's worth of zeros.
static void *receiveFrame(int Socket, uint32_t *Size) {
  require(recv(Socket, Size, sizeof(*Size), MSG_WAITALL) == sizeof(*Size),
          "have the versions linked");
  char *Bytes = calloc(*Size + sizeof(void *), 1);
  require(!*Size || recv(Socket, Bytes, *Size, MSG_WAITALL) == *Size,
          "receive the versions");
  return Bytes;
}

/// Returns the versions' addresses.
static void **loadVersions(int Socket, const struct Offer *Taken) {
  char *Arena = mapArenaNear(Taken->Function);
  require(Arena != NULL, "find room for the versions");
  FILE *Link = fdopen(Socket, "w");
  sendFrame(Link, "", 0);
  const size_t ReferenceBytes = Taken->ReferenceCount * sizeof(void *);
  char **Addresses = (char **)malloc(sizeof(Arena) + ReferenceBytes);
  Addresses[0] = Arena;
  memcpy((void *)(Addresses + 1), Taken + 1, ReferenceBytes);
  sendFrame(Link, (void *)Addresses, sizeof(Arena) + ReferenceBytes);
  free((void *)Addresses);

  // The program has its own copy of the compiler's helpers, but hides it.
  void *Helpers = dlopen("libgcc_s.so.1", RTLD_NOW);
  uint32_t Size;
  char *Bytes;
  while (Bytes = receiveFrame(Socket, &Size), Size) {
    void *Address = dlsym(RTLD_DEFAULT, Bytes);
    Address = Address ? Address : dlsym(Helpers, Bytes);
    sendFrame(Link, (void *)&Address, sizeof(Address));
    free(Bytes);
  }
  free(Bytes);
  Bytes = receiveFrame(Socket, &Size);
  memcpy(Arena, Bytes, Size);
  free(Bytes);
  require(mprotect(Arena, ArenaBytes, PROT_READ | PROT_EXEC) == 0,
          "make the versions executable");
  void **Entries = (void **)receiveFrame(Socket, &Size);
  void **Tables = (void **)receiveFrame(Socket, &Size);
  void (*const Register)(void *) =
      (void (*)(void *))dlsym(Helpers, "__register_frame");
  for (void **Table = Tables; Register && *Table; ++Table)
    Register(*Table);
  free((void *)Tables);
  fclose(Link);
  return Entries;
}

/// Only x86-64 programs make offers.
static void redirect(char *From, const char *To) {
  const int32_t Distance = (int32_t)(To - (From + 5));
  char *Page = From - (uintptr_t)From % getpagesize();
  require(mprotect(Page, From + 5 - Page, PROT_READ | PROT_WRITE | PROT_EXEC) ==
              0,
          "redirect the function");
  *From = (char)0xe9;
  memcpy(From + 1, &Distance, sizeof(Distance));
  mprotect(Page, From + 5 - Page, PROT_READ | PROT_EXEC);
}

static void takeOffer(struct Offer *Taken, int Folder) {
  char Name[2 * GeneratorNameSize];
  snprintf(Name, sizeof(Name), "%s" CARD_SUFFIX, Taken->Generator);
  const int File = openat(Folder, Name, O_RDWR | O_CLOEXEC);
  struct stat Info;
  if (File < 0 || fstat(File, &Info) != 0)
    return;
  struct SlicePlan *Plan =
      mmap(NULL, Info.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, File, 0);
  close(File);
  Taken->Number = ContestCount++;
  if (Plan == MAP_FAILED || Taken->Number >= MostGenerators)
    return;
  // The folder's own path may be too long for an address.
  struct sockaddr_un Address = {.sun_family = AF_UNIX};
  snprintf(Address.sun_path, sizeof(Address.sun_path), "/proc/self/fd/%d/%s",
           Folder, Taken->Generator);
  const int Socket = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  require(connect(Socket, (struct sockaddr *)&Address, sizeof(Address)) == 0,
          "reach the generator");
  Contests[Taken->Number] = (struct Contest){Plan, loadVersions(Socket, Taken)};
  Taken->Enter = enter;
  Taken->Leave = leave;
  redirect(Taken->Function, Taken->Dispatcher);
}

int replacedAccess(const char *Path, int Mode) __asm__(OFFER_FUNCTION);
int replacedAccess(const char *Path, int Mode) {
  const char *FolderPath = getenv(VERSIONS_VARIABLE);
  if (!FolderPath ||
      strncmp(Path, GENERATOR_PREFIX, strlen(GENERATOR_PREFIX)) != 0)
    return faccessat(AT_FDCWD, Path, Mode, AT_EACCESS);
  const int Folder = open(FolderPath, O_PATH | O_CLOEXEC);
  takeOffer((struct Offer *)Path, Folder);
  close(Folder);
  return 0;
}
