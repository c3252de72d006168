// Multi-word arithmetic on limbs of LIMB_BITS, which default to a pointer's.
#ifndef OPTSCHED_TEST_LIMBS_H
#define OPTSCHED_TEST_LIMBS_H

#include <stdint.h>

#ifndef LIMB_BITS
#define LIMB_BITS (8 * __SIZEOF_POINTER__)
#endif
#if LIMB_BITS == 64
typedef unsigned long long Limb;
typedef unsigned __int128 Wide;
#else
typedef unsigned Limb;
typedef unsigned long long Wide;
#endif

/// Odd, with limbs of each kind. It is cut to the size that is needed.
static const Limb Modulus[] = {(Limb)-1, (Limb)0x9e3779b97f4a7c15, 0, (Limb)-3,
                               1,        (Limb)0xf1bbcdcb7a44e8e1};

/// Each takes numbers of \p Size limbs. A result has a limb more for its carry,
/// or twice as many for a product, unless it is reduced by the modulus.
typedef void Kernel(Limb *R, const Limb *A, const Limb *B, long Size);
Kernel add5, subtract5, addAny, subtractAny, addProductAny, subtractProductAny,
    multiply3, multiply6, multiplyByColumns4, square4, multiplyBitInt,
    addModulo4, montgomery4, montgomery6;

#endif // OPTSCHED_TEST_LIMBS_H
