// An entry point for `optsched compare` and `optsched tune`: it runs fft.c for
// a moment, and returns a checksum of the result.
#include <stdint.h>
#include <string.h>

enum { Transforms = 16, Floats = Transforms * 16 * 8, Calls = 100 };

void fft(const void *In, const void *Twiddles, void *Out, long Count);

// The gaps keep loads and stores from seeming to alias across pages.
static _Alignas(64) struct {
  float In[Floats + 256], Twiddles[Floats + 256], Out[Floats];
} Data;

uint64_t workload(void) {
  for (int I = 0; I < Floats; ++I) {
    Data.In[I] = (float)(I % 128) / 64 - 1;
    Data.Twiddles[I] = (float)(I % 32) / 16 - 1;
  }
  for (int Call = 0; Call < Calls; ++Call)
    fft(Data.In, Data.Twiddles, Data.Out, Transforms);

  uint64_t Checksum = 0;
  for (int I = 0; I < Floats; ++I) {
    uint32_t Bits = 0;
    memcpy(&Bits, &Data.Out[I], sizeof(Bits));
    Checksum = Checksum * 31 + Bits;
  }
  return Checksum;
}
