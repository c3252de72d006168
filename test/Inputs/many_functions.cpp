// Functions that are worth a search, with each kind of linkage and call.
#ifdef __HIP__
#define ENTRY __attribute__((global, amdgpu_flat_work_group_size(1, 256)))
#define CALLED __attribute__((device, noinline))
#define INLINED __attribute__((device, always_inline))
#else
#define ENTRY
#define CALLED __attribute__((noinline))
#define INLINED __attribute__((always_inline))
#endif

using Word = unsigned long;

template <int Size>
INLINED inline void multiply(Word *__restrict Out, const Word *In) {
  unsigned __int128 Sums[2 * Size] = {};
#pragma unroll
  for (int I = 0; I < Size; ++I)
#pragma unroll
    for (int J = 0; J < 5; ++J)
      Sums[I + J / 2] += static_cast<unsigned __int128>(In[I]) * In[Size + J];
#pragma unroll
  for (int I = 0; I < 2 * Size; ++I)
    Out[I] = static_cast<Word>(Sums[I] ^ Sums[I] >> 64);
}

extern "C" {

ENTRY void first(Word *__restrict Out, const Word *In) { multiply<6>(Out, In); }

ENTRY void tiny(Word *Out) { *Out = 1; }

CALLED static void local(Word *__restrict Out, const Word *In) {
  multiply<7>(Out, In);
}

CALLED inline void merged(Word *__restrict Out, const Word *In) {
  multiply<8>(Out, In);
}

ENTRY __attribute__((optnone)) void unoptimised(Word *Out, const Word *In) {
  multiply<4>(Out, In);
}

ENTRY void caller(Word *__restrict Out, const Word *In) {
  local(Out + 100, In);
  multiply<9>(Out, In);
  merged(Out + 200, In);
}

CALLED void pong(Word *Out, const Word *In);

CALLED void ping(Word *Out, const Word *In) {
  if (*In)
    pong(Out + 20, In + 1);
  multiply<4>(Out, In);
}

CALLED void pong(Word *Out, const Word *In) {
  ping(Out + 20, In + 1);
  multiply<5>(Out, In);
}

#ifndef __HIP__
void mayThrow();
extern Word Table[100];

void catching(Word *__restrict Out) {
  try {
    mayThrow();
  } catch (...) {
    *Table = 0;
  }
  multiply<10>(Out, Table);
}

void catchingAgain(Word *__restrict Out) {
  try {
    mayThrow();
  } catch (...) {
    *Table = 1;
  }
  multiply<11>(Out, Table);
}
#endif

ENTRY void last(Word *__restrict Out, const Word *In) {
  multiply<12>(Out + In[-1], In);
}
}
