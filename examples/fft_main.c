// Races two builds of fft.c.
#include "race.h"

enum { Transforms = 16, Floats = Transforms * 16 * 8 };

typedef void Fft(const void *In, const void *Twiddles, void *Out, long Count);
Fft stockFft, optschedFft;

// The gaps keep loads and stores from seeming to alias across pages.
static _Alignas(64) struct {
  float In[Floats + 256], Twiddles[Floats + 256], Out[Floats], Expected[Floats];
} Data;

static void transform(int IsOurs, void *Out) {
  (IsOurs ? optschedFft : stockFft)(Data.In, Data.Twiddles, Out, Transforms);
}

int main(void) {
  for (int I = 0; I < Floats; ++I) {
    Data.In[I] = (float)(I * 37 % 101) / 50 - 1;
    Data.Twiddles[I] = (float)(I * 53 % 103) / 51 - 1;
  }
  return race(transform, Transforms, Data.Out, Data.Expected, sizeof(Data.Out));
}
