// The time of paced() rises steeply with the size of its own code, which a good
// schedule shrinks. Without an argument, the program prints that size. With
// $WRONG set, smaller code gives another result.
#include <cstdio>
#include <cstdlib>
#include <thread>

static long StockSize;
static thread_local const char *Start;
static thread_local long Size;

[[gnu::noinline]] static void begin() {
  Start = static_cast<const char *>(__builtin_return_address(0));
}

[[gnu::noinline]] static void finish(unsigned long &Digest) {
  Size = static_cast<const char *>(__builtin_return_address(0)) - Start;
  double Turns = 1e4;
  for (int I = 0; StockSize && I < 8; ++I)
    Turns *= static_cast<double>(Size) / static_cast<double>(StockSize);
  for (long Left = Turns < 3e4 ? static_cast<long>(Turns) : 30000; Left; --Left)
    asm volatile("");
  Digest += Size < StockSize && getenv("WRONG");
  if (Digest % 64 == 0)
    throw Digest + 1;
}

[[gnu::noinline]] unsigned long paced(unsigned long *__restrict Out,
                                      const unsigned long *Factors) {
  begin();
  unsigned __int128 Sums[11] = {0};
#pragma unroll
  for (int I = 0; I < 6; ++I)
#pragma unroll
    for (int J = 0; J < 6; ++J)
      Sums[I + J] +=
          static_cast<unsigned __int128>(Factors[I]) * Factors[6 + J];
#pragma unroll
  for (int I = 0; I < 11; ++I)
    Out[I] = static_cast<unsigned long>(Sums[I] ^ (Sums[I] >> 64));
  finish(Out[5]);
  return Out[5];
}

static void work(unsigned long *Digest) {
  unsigned long Factors[12] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
  for (unsigned long Product[11]; Factors[0] < 4000; ++Factors[0])
    try {
      *Digest = *Digest * 3 + paced(Product, Factors);
    } catch (const unsigned long Thrown) {
      *Digest += Thrown;
    }
}

int main(int Count, char **Arguments) {
  StockSize = Count > 1 ? atol(Arguments[1]) : 0;
  unsigned long Digests[2] = {};
  std::thread Other(work, &Digests[1]);
  work(&Digests[0]);
  Other.join();
  if (StockSize)
    printf("%lx %lx\n", Digests[0], Digests[1]);
  else
    printf("%ld\n", Size);
}
