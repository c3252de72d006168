//===- KnownAnswers.c - Published test vectors ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Prints the name of each test that passes, and exits with 1 at the first that
// does not.
//
//===----------------------------------------------------------------------===//

#include "Libraries.h"

#include <stdio.h>
#include <stdlib.h>

static void expect(const char *Name, bool Holds) {
  (void)fprintf(Holds ? stdout : stderr, Holds ? "%s\n" : "%s is wrong\n",
                Name);
  if (!Holds)
    exit(1);
}

static uint8_t *fromHex(const char *Hex, uint8_t *Bytes) {
  for (size_t I = 0; Hex[2 * I]; ++I)
    Bytes[I] = strtoul((char[]){Hex[2 * I], Hex[2 * I + 1], 0}, NULL, 16);
  return Bytes;
}

static bool equalsHex(const uint8_t *Bytes, const char *Hex) {
  uint8_t Expected[32];
  return memcmp(Bytes, fromHex(Hex, Expected), strlen(Hex) / 2) == 0;
}

/// The BLAKE3 team's vector for 1024 bytes, in every lane.
static void testBlake3(const char *Name, Blake3HashMany *Hash) {
  enum { Lanes = 15 };
  uint8_t Chunk[BLAKE3_CHUNK_LEN];
  uint8_t Hashes[Lanes][BLAKE3_OUT_LEN];
  const uint8_t *Inputs[Lanes];
  for (size_t I = 0; I < sizeof(Chunk); ++I) {
    Chunk[I] = I % 251;
    Inputs[I % Lanes] = Chunk;
  }
  Hash(Inputs, Lanes, BLAKE3_CHUNK_LEN / BLAKE3_BLOCK_LEN, IV, 0, false, 0,
       CHUNK_START, CHUNK_END | ROOT, Hashes[0]);
  bool Right = true;
  for (size_t I = 0; I < Lanes; ++I)
    Right &= equalsHex(
        Hashes[I],
        "42214739f095a406f3fc83deb889744ac00df831c10daa55189b5d121c855af7");
  expect(Name, Right);
}

#ifndef __riscv
/// RFC 7748, sections 5.2 and 6.1.
static void testX25519(void) {
  uint8_t Scalar[32];
  uint8_t Point[32];
  uint8_t Product[32];
  uint8_t Public[32];
  GFp_x25519_sc_mask(fromHex(
      "a546e36bf0527c9d3b16154b82465edd62144c0ac1fc5a18506a2244ba449ac4",
      Scalar));
  GFp_x25519_scalar_mult_generic_masked(
      Product, Scalar,
      fromHex(
          "e6db6867583030db3594c1a424b15f7c726624ec26b3353b10a903a6d0ab1c4c",
          Point));
  GFp_x25519_sc_mask(fromHex(
      "77076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a",
      Scalar));
  GFp_x25519_public_from_private_generic_masked(Public, Scalar);
  expect(
      "X25519",
      equalsHex(
          Product,
          "c3da55379de9c6908e94ea4df28d084f32eccf03491c71f754b4075577a28552") &&
          equalsHex(Public, "8520f0098930a754748b7ddcb43ef75a0dbf3a0d26381af4eb"
                            "a4a98eaa9b4e6a"));
}

/// FIPS 197, appendix C.1.
static void testAes(void) {
  uint8_t Bytes[16];
  uint8_t Block[16];
  AesKey Key;
  GFp_aes_nohw_set_encrypt_key(
      fromHex("000102030405060708090a0b0c0d0e0f", Bytes), 128, &Key);
  GFp_aes_nohw_encrypt(fromHex("00112233445566778899aabbccddeeff", Bytes),
                       Block, &Key);
  expect("AES", equalsHex(Block, "69c4e0d86a7b0430d8cdb78070b4c55a"));
}
#endif

#ifdef __x86_64__
/// RFC 8439, section 2.5.2.
static void testPoly1305(void) {
  static const char Message[] = "Cryptographic Forum Research Group";
  uint8_t Key[32];
  uint8_t Tag[16];
  Poly1305State State;
  GFp_poly1305_init(
      &State,
      fromHex(
          "85d6be7857556d337f4452fe42d506a80103808afb0db2fd4abff6af4149f51b",
          Key));
  GFp_poly1305_update(&State, (const uint8_t *)Message, strlen(Message));
  GFp_poly1305_finish(&State, Tag);
  expect("Poly1305", equalsHex(Tag, "a8061dc1305136c6c22b8baf0c0127a9"));
}
#endif

/// The buffer and values of xxHash's own sanity check.
static void testXxHash(void) {
  uint8_t Buffer[2048];
  uint64_t Generator = 2654435761U;
  for (size_t I = 0; I < sizeof(Buffer); ++I) {
    Buffer[I] = Generator >> 56;
    Generator *= 11400714785074694797U;
  }
  expect("xxHash",
         XXH64(Buffer, 222, 0) == 0xB641AE8CB691C174 &&
             XXH3_64bits(Buffer, sizeof(Buffer)) == 0xDD59E2C3A5F038E0);
}

/// Small whole numbers make the product exact.
static void testEigen(void) {
  enum { Side = 7 };
  _Alignas(64) double Matrices[3][64];
  for (int I = 0; I < 128; ++I)
    Matrices[I / 64][I % 64] = I * I % 23;
  eigenMul7(Matrices[0], Matrices[1], Matrices[2]);
  bool Right = true;
  for (int I = 0; I < Side * Side; ++I) {
    double Sum = 0;
    for (int K = 0; K < Side; ++K)
      Sum +=
          Matrices[0][K * Side + I % Side] * Matrices[1][I / Side * Side + K];
    Right &= Sum == Matrices[2][I];
  }
  expect("Eigen", Right);
}

/// An image must come back from its file within \p Tolerance.
static void expectImage(const char *Name, ImageFile *File,
                        const uint8_t *Pixels, size_t Size, int Tolerance) {
  int Shape[3];
  uint8_t *Decoded = stbi_load_from_memory(File->Bytes, File->Size, &Shape[0],
                                           &Shape[1], &Shape[2], 3);
  bool Right = Decoded != NULL;
  for (size_t I = 0; Right && I < Size; ++I)
    Right = abs(Decoded[I] - Pixels[I]) <= Tolerance;
  expect(Name, Right);
  stbi_image_free(Decoded);
  File->Size = 0;
}

static void testImages(void) {
  enum { Side = 64 };
  static ImageFile File;
  uint8_t Pixels[Side * Side * 3];
  for (size_t I = 0; I < sizeof(Pixels); ++I)
    Pixels[I] = I % 3 * 40 + I / 3 % Side + I / 3 / Side;
  stbi_write_png_to_func(appendToImageFile, &File, Side, Side, 3, Pixels, 0);
  expectImage("PNG", &File, Pixels, sizeof(Pixels), 0);
  stbi_write_jpg_to_func(appendToImageFile, &File, Side, Side, 3, Pixels, 100);
  expectImage("JPEG", &File, Pixels, sizeof(Pixels), 4);
}

int main(void) {
  testBlake3("BLAKE3", blake3_hash_many_portable);
#ifdef __x86_64__
  testBlake3("BLAKE3 SSE4.1", blake3_hash_many_sse41);
  testBlake3("BLAKE3 AVX2", blake3_hash_many_avx2);
  testPoly1305();
#endif
#ifdef __aarch64__
  testBlake3("BLAKE3 NEON", blake3_hash_many_neon);
#endif
#ifndef __riscv
  testX25519();
  testAes();
#endif
  testXxHash();
  testEigen();
  testImages();
  return 0;
}
