//===- Libraries.h - What the corpus's objects export -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_BENCH_WORKLOADS_LIBRARIES_H
#define OPTSCHED_BENCH_WORKLOADS_LIBRARIES_H

#include <blake3_impl.h>
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>
#include <stdint.h>
#include <string.h>
#include <xxhash.h>

void lbm(const double *Source, double *Target, long Cells);

// ring declares these only in Rust.
typedef struct {
  uint32_t RoundKeys[60];
  unsigned Rounds;
} AesKey;
int GFp_aes_nohw_set_encrypt_key(const uint8_t *Bytes, unsigned Bits,
                                 AesKey *Key);
void GFp_aes_nohw_encrypt(const uint8_t *In, uint8_t *Out, const AesKey *Key);
void GFp_aes_nohw_ctr32_encrypt_blocks(const uint8_t *In, uint8_t *Out,
                                       size_t Blocks, const AesKey *Key,
                                       const uint8_t *Counter);
void GFp_x25519_sc_mask(uint8_t *Scalar);
void GFp_x25519_sc_reduce(uint8_t *Scalar);
void GFp_x25519_sc_muladd(uint8_t *Out, const uint8_t *A, const uint8_t *B,
                          const uint8_t *C);
void GFp_x25519_scalar_mult_generic_masked(uint8_t *Out, const uint8_t *Scalar,
                                           const uint8_t *Point);
void GFp_x25519_public_from_private_generic_masked(uint8_t *Out,
                                                   const uint8_t *Scalar);
typedef uint8_t Poly1305State[512];
void GFp_poly1305_init(Poly1305State *State, const uint8_t *Key);
void GFp_poly1305_update(Poly1305State *State, const uint8_t *In, size_t Size);
void GFp_poly1305_finish(Poly1305State *State, uint8_t *Tag);

// The corpus leaves out the file of ring that defines this.
// NOLINTNEXTLINE(misc-definitions-in-headers)
int GFp_memcmp(const void *A, const void *B, size_t Size) {
  return memcmp(A, B, Size);
}

// sources/eigen.cpp. A fixed-size matrix is its columns, end to end.
#define EIGEN_PRODUCT(Name, N)                                                 \
  __asm__("_Z" Name "RKN5Eigen6MatrixIdLi" #N "ELi" #N "ELi0ELi" #N "ELi" #N   \
          "EEES3_RS1_")
void eigenMul6(const double *A, const double *B, double *C)
    EIGEN_PRODUCT("4mul6", 6);
void eigenMul7(const double *A, const double *B, double *C)
    EIGEN_PRODUCT("4mul7", 7);
void eigenSandwich5(const double *A, const double *B, double *C)
    EIGEN_PRODUCT("9sandwich5", 5);

typedef void Blake3HashMany(const uint8_t *const *, size_t, size_t,
                            const uint32_t *, uint64_t, bool, uint8_t, uint8_t,
                            uint8_t, uint8_t *);

/// Collects what stb_image_write produces.
typedef struct {
  int Size;
  uint8_t Bytes[1 << 18];
} ImageFile;

static inline void appendToImageFile(void *Context, void *Bytes, int Size) {
  ImageFile *File = Context;
  memcpy(File->Bytes + File->Size, Bytes, Size);
  File->Size += Size;
}

#endif // OPTSCHED_BENCH_WORKLOADS_LIBRARIES_H
