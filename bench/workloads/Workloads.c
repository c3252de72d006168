//===- Workloads.c - Drives the corpus's libraries ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each repeats its work and returns a checksum of the output. This file is
// always compiled without the plugin.
//
//===----------------------------------------------------------------------===//

#include "Checksum.h"
#include "Libraries.h"

enum {
  InputBytes = 1 << 16,
  Side = 128,
  Cells = 400,
  Directions = 20,
  Halo = 111
};

static uint8_t Input[InputBytes];
static uint8_t Output[InputBytes];
static uint8_t Pixels[Side * Side * 3];

__attribute__((constructor)) static void makeInputs(void) {
  for (uint32_t I = 0; I < InputBytes; ++I)
    Input[I] = (I * 2654435761U) >> 23;
  for (uint32_t I = 0; I < sizeof(Pixels); ++I)
    Pixels[I] = I % 3 * 40 + I / 3 % Side + I / 3 / Side / 2 + Input[I] % 8;
}

uint64_t lbmWorkload(long Repeats) {
  static double Source[Cells * Directions];
  static double Target[(Cells + 2 * Halo) * Directions];
  for (int I = 0; I < Cells * Directions; ++I)
    Source[I] = 0.05 + Input[I] / 1e4;
  while (Repeats--)
    lbm(Source, Target, Cells);
  return checksum(Target, sizeof(Target));
}

static uint64_t hashChunks(Blake3HashMany *Hash, long Repeats) {
  enum { Count = 16 };
  const uint8_t *Chunks[Count];
  for (size_t I = 0; I < Count; ++I)
    Chunks[I] = Input + I * BLAKE3_CHUNK_LEN;
  while (Repeats--)
    Hash(Chunks, Count, BLAKE3_CHUNK_LEN / BLAKE3_BLOCK_LEN, IV, 0, true, 0,
         CHUNK_START, CHUNK_END, Output);
  return checksum(Output, (size_t)Count * BLAKE3_OUT_LEN);
}

uint64_t blake3PortableWorkload(long Repeats) {
  return hashChunks(blake3_hash_many_portable, Repeats);
}

uint64_t blake3Sse41Workload(long Repeats) {
  return hashChunks(blake3_hash_many_sse41, Repeats);
}

uint64_t blake3Avx2Workload(long Repeats) {
  return hashChunks(blake3_hash_many_avx2, Repeats);
}

/// One side of a key exchange.
uint64_t x25519Workload(long Repeats) {
  uint8_t Secret[32];
  memcpy(Secret, Input, sizeof(Secret));
  while (Repeats--) {
    GFp_x25519_sc_mask(Secret);
    GFp_x25519_public_from_private_generic_masked(Output, Secret);
    GFp_x25519_scalar_mult_generic_masked(Output + 32, Secret, Output);
    memcpy(Secret, Output + 32, sizeof(Secret));
  }
  return checksum(Secret, sizeof(Secret));
}

/// The scalar arithmetic of a signature.
uint64_t ed25519ScalarsWorkload(long Repeats) {
  for (long I = 0; I < Repeats; ++I) {
    memcpy(Output, Input + I % 512, 64);
    GFp_x25519_sc_reduce(Output);
    GFp_x25519_sc_muladd(Output + 64, Output, Output, Output);
  }
  return checksum(Output + 64, 32);
}

uint64_t aesCtrWorkload(long Repeats) {
  enum { Bytes = 4096 };
  AesKey Key;
  GFp_aes_nohw_set_encrypt_key(Input, 128, &Key);
  while (Repeats--)
    GFp_aes_nohw_ctr32_encrypt_blocks(Input, Output, Bytes / 16, &Key, Input);
  return checksum(Output, Bytes);
}

uint64_t poly1305Workload(long Repeats) {
  Poly1305State State;
  while (Repeats--) {
    GFp_poly1305_init(&State, Input);
    GFp_poly1305_update(&State, Input, 4096);
    GFp_poly1305_finish(&State, Output);
  }
  return checksum(Output, 16);
}

uint64_t eigenFixedWorkload(long Repeats) {
  static _Alignas(64) double Matrices[5][64];
  for (int I = 0; I < 128; ++I)
    Matrices[I / 64][I % 64] = Input[I] / 100.0;
  while (Repeats--) {
    eigenMul6(Matrices[0], Matrices[1], Matrices[2]);
    eigenMul7(Matrices[0], Matrices[1], Matrices[3]);
    eigenSandwich5(Matrices[0], Matrices[1], Matrices[4]);
  }
  return checksum(Matrices, sizeof(Matrices));
}

uint64_t xxh3Workload(long Repeats) {
  uint64_t Sum = 0;
  while (Repeats--)
    for (size_t Size = 16; Size <= 4096; Size += Size / 2)
      Sum += XXH3_64bits_withSeed(Input, Size, Repeats) +
             XXH3_128bits(Input, Size).low64;
  return Sum;
}

uint64_t jpegDecodeWorkload(long Repeats) {
  static ImageFile Jpeg;
  if (!Jpeg.Size)
    stbi_write_jpg_to_func(appendToImageFile, &Jpeg, Side, Side, 3, Pixels, 85);
  uint64_t Sum = 0;
  while (Repeats--) {
    int Shape[3];
    uint8_t *Image = stbi_load_from_memory(Jpeg.Bytes, Jpeg.Size, &Shape[0],
                                           &Shape[1], &Shape[2], 3);
    Sum += Repeats ? 0 : checksum(Image, sizeof(Pixels));
    stbi_image_free(Image);
  }
  return Sum;
}

uint64_t jpegEncodeWorkload(long Repeats) {
  static ImageFile File;
  while (Repeats--) {
    File.Size = 0;
    stbi_write_jpg_to_func(appendToImageFile, &File, Side, Side, 3, Pixels, 85);
  }
  return checksum(File.Bytes, File.Size);
}
