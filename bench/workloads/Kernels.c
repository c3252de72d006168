//===- Kernels.c - Drives the kernels that Kernel.h describes -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each workload repeats its kernel and returns a checksum of the output. This
// file is always compiled without the plugin.
//
//===----------------------------------------------------------------------===//

#include "Checksum.h"

enum { InputBytes = 1 << 17, OutputBytes = 1 << 15, Page = 4096 };

static _Alignas(Page) union {
  uint64_t Words[InputBytes / sizeof(uint64_t)];
  double Doubles[InputBytes / sizeof(double)];
  float Floats[InputBytes / sizeof(float)];
  uint8_t Text[InputBytes];
} Input;

// At the input's offset in a page, stores would seem to alias the next loads.
static _Alignas(Page) uint8_t OutputPages[Page / 2 + OutputBytes];
static uint8_t *const Output = OutputPages + Page / 2;

static uint64_t randomWord(void) {
  static uint64_t State;
  uint64_t X = State += 0x9e3779b97f4a7c15;
  X = (X ^ X >> 30) * 0xbf58476d1ce4e5b9;
  X = (X ^ X >> 27) * 0x94d049bb133111eb;
  return X ^ X >> 31;
}

static double randomReal(void) { return (int64_t)randomWord() * 0x1p-63; }

static void makeWords(void) {
  for (size_t I = 0; I < InputBytes / sizeof(uint64_t); ++I)
    Input.Words[I] = randomWord();
}

static void makeDoubles(void) {
  for (size_t I = 0; I < InputBytes / sizeof(double); ++I)
    Input.Doubles[I] = randomReal();
}

static void makeFloats(void) {
  for (size_t I = 0; I < InputBytes / sizeof(float); ++I)
    Input.Floats[I] = randomReal();
}

static void makeSmallIntegers(void) {
  for (size_t I = 0; I < InputBytes / sizeof(float); ++I)
    Input.Floats[I] = randomWord() % 255 + 1;
}

/// Words from a small vocabulary, so that it compresses.
static void makeText(void) {
  for (size_t I = 0; I < InputBytes - 16;) {
    uint64_t Letters = (randomWord() % 500 + 1) * 0x9e3779b97f4a7c15;
    for (int Left = 2 + Letters % 9; Left--; Letters /= 26)
      Input.Text[I++] = 'a' + Letters % 26;
    Input.Text[I++] = ' ';
  }
}

typedef void Kernel(const void *In, void *Out, long Count);

/// A library holds one workload, so the input is made only once.
static uint64_t repeat(Kernel *Run, void (*MakeInput)(void), long Count,
                       long Repeats) {
  if (!Input.Words[0])
    MakeInput();
  while (Repeats--)
    Run(&Input, Output, Count);
  return checksum(Output, OutputBytes);
}

#define WORKLOAD(Name, MakeInput, Count)                                       \
  Kernel Name;                                                                 \
  uint64_t Name##Workload(long Repeats) {                                      \
    return repeat(Name, MakeInput, Count, Repeats);                            \
  }

// The counts keep most of the data in the first-level cache.
WORKLOAD(biquadCascade, makeFloats, 1024)
WORKLOAD(blackScholes, makeFloats, 48)
WORKLOAD(blake2b, makeWords, 32)
WORKLOAD(blockThomas, makeDoubles, 24)
WORKLOAD(blur25, makeSmallIntegers, 44)
WORKLOAD(blur81, makeSmallIntegers, 44)
WORKLOAD(chacha20, makeWords, 64)
WORKLOAD(chacha20x8, makeWords, 16)
WORKLOAD(cholesky6, makeFloats, 16)
WORKLOAD(clenshaw, makeDoubles, 1024)
WORKLOAD(crc32, makeWords, 1024)
WORKLOAD(dct16, makeWords, 16)
WORKLOAD(deblock, makeWords, 32)
WORKLOAD(editDistance, makeWords, 512)
WORKLOAD(fft32x8, makeFloats, 4)
WORKLOAD(field448, makeWords, 64)
WORKLOAD(gemmTile, makeFloats, 256)
WORKLOAD(glmInverse, makeFloats, 128)
WORKLOAD(glmSimplex, makeFloats, 128)
WORKLOAD(goppa, makeWords, 32)
WORKLOAD(harmonics, makeFloats, 64)
WORKLOAD(heat9, makeDoubles, 34)
WORKLOAD(hexStiffness, makeDoubles, 16)
WORKLOAD(inverseDynamics, makeDoubles, 32)
WORKLOAD(keccak, makeWords, 16)
WORKLOAD(kyberNtt, makeWords, 4)
WORKLOAD(lorenz96, makeDoubles, 8)
WORKLOAD(lzCompress, makeText, 16384)
WORKLOAD(mhdFlux, makeDoubles, 20)
WORKLOAD(montgomery254, makeWords, 128)
WORKLOAD(nbody, makeDoubles, 4)
WORKLOAD(ntt16, makeWords, 64)
WORKLOAD(pcg64Fill, makeWords, 1024)
WORKLOAD(perlin, makeFloats, 128)
WORKLOAD(philox, makeWords, 512)
WORKLOAD(poseidon, makeWords, 8)
WORKLOAD(repulsion, makeDoubles, 27)
WORKLOAD(rigidBody, makeDoubles, 128)
WORKLOAD(roeFlux, makeDoubles, 128)
WORKLOAD(sha256x8, makeWords, 16)
WORKLOAD(sha512, makeWords, 32)
WORKLOAD(sipHash4, makeWords, 32)
WORKLOAD(skinning, makeFloats, 48)
WORKLOAD(sm3, makeWords, 32)
WORKLOAD(smooth125, makeSmallIntegers, 10)
WORKLOAD(smooth27, makeSmallIntegers, 10)
WORKLOAD(sort24, makeWords, 32)
WORKLOAD(speck128, makeWords, 64)
WORKLOAD(stockham8, makeDoubles, 15)
WORKLOAD(threefry, makeWords, 256)
WORKLOAD(verlet, makeDoubles, 32)
WORKLOAD(viterbi, makeWords, 48)
WORKLOAD(wave25, makeFloats, 14)
WORKLOAD(wilsonHop, makeFloats, 4)
WORKLOAD(winograd, makeFloats, 8)
WORKLOAD(xsimdSoftplus, makeFloats, 256)
