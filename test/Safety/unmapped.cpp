// Memory that nothing writes may still be given up, so no load sinks below a
// call. A C++ reference is dereferenceable only when it is passed.
// RUN: ours TRADE_SPILLS_PERCENT=0 -S %s $VERIFY -o ours.s && runs_like_stock ours.s %s

#include <cstdio>
#include <sys/mman.h>

struct Key {
  long Words[12];
};

static void *Page;

[[gnu::noinline]] void useKey(const Key &__restrict Secret) {
  long Held[12];
#pragma unroll
  for (int I = 0; I < 12; ++I)
    Held[I] = Secret.Words[I];
  mprotect(Page, sizeof(Key), PROT_NONE);
#pragma unroll
  for (const long Word : Held)
    std::printf("%ld\n", Word);
}

int main() {
  Page =
      mmap(nullptr, sizeof(Key), PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  useKey(*static_cast<Key *>(Page));
}
