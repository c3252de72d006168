// Races two builds of bignum.c.
#include "race.h"

#include <stdint.h>

enum { Limbs = 8, Products = 16 };

typedef void Multiply(uint64_t *Product, const uint64_t *A, const uint64_t *B);
Multiply stockBignum, optschedBignum;

static struct {
  uint64_t In[Products + 1][Limbs];
  uint64_t Out[Products][2 * Limbs], Expected[Products][2 * Limbs];
} Data;

static void multiply(int IsOurs, void *Out) {
  uint64_t(*Results)[2 * Limbs] = Out;
  for (int I = 0; I < Products; ++I)
    (IsOurs ? optschedBignum : stockBignum)(Results[I], Data.In[I],
                                            Data.In[I + 1]);
}

int main(void) {
  uint64_t Random = 1;
  for (int I = 0; I <= Products; ++I)
    for (int Limb = 0; Limb < Limbs; ++Limb)
      Data.In[I][Limb] = Random *= 0xd1342543de82ef95;
  return race(multiply, Products, Data.Out, Data.Expected, sizeof(Data.Out));
}
