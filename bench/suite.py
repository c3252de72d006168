"""The workloads whose run time is measured, and the half that each belongs to.

Weights are fitted on `fit`. Nothing may be tuned on `report`, which shows whether a gain carries
over to other code. So a code base lies wholly in one half, and never moves.
"""

import sys
from dataclasses import dataclass
from pathlib import Path

from .corpus import crate
from .toolchain import ROOT

FOLDER = ROOT / "bench/workloads"
HALVES = ("fit", "report")

# GCC accepts these spellings too.
SCALAR = ("-fno-tree-vectorize", "-fno-tree-slp-vectorize")
AVX512 = ("-march=x86-64-v4", "-mprefer-vector-width=512")
NO_ERRNO = ("-fno-math-errno",)


@dataclass(frozen=True)
class Workload:
    """The scheduled code is whatever the entries, which may be globs, reach in the source.

    The driver exports it as NAMEWorkload. Helpers are linked in too, but never scheduled.
    """

    name: str
    half: str
    code_base: str
    source: str
    entries: tuple[str, ...]
    driver: str
    helpers: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()


def locate(source: str) -> Path:
    """A source is a path in this project, or CRATE:PATH."""
    package, _, path = source.rpartition(":")
    return (crate(package) if package else ROOT) / path


def library(name: str, code_base: str, source: str, entries: str, *helpers: str) -> Workload:
    """The corpus's libraries all belong to `fit`, since the first weights were tuned on them."""
    driver = "bench/workloads/Workloads.c"
    return Workload(name, "fit", code_base, source, tuple(entries.split()), driver, helpers)


def kernels(half: str, file: str, *names: str, flags: tuple[str, ...] = ()) -> list[Workload]:
    source, driver = f"bench/workloads/{file}.cpp", "bench/workloads/Kernels.c"
    code_base = Path(file).name.lower()
    return [Workload(name, half, code_base, source, (name,), driver, flags=flags) for name in names]


BLAKE3_SSE41 = "blake3:c/blake3_sse41.c"
CURVE25519 = "ring:crypto/curve25519/curve25519.c"
STB_JPEG = "bench/workloads/packaged/StbJpeg.c"
STB_WRITE = "bench/sources/stb_write.c"

WORKLOADS = (
    library("lbm", "lbm", "examples/lbm.c", "lbm"),
    library("blake3Portable", "blake3", "blake3:c/blake3_portable.c", "blake3_hash_many_*"),
    library("blake3Sse41", "blake3", BLAKE3_SSE41, "blake3_hash_many_*"),
    library("blake3Avx2", "blake3", "blake3:c/blake3_avx2.c", "blake3_hash_many_*", BLAKE3_SSE41),
    library("x25519", "ring", CURVE25519, "*_sc_mask *_generic_masked"),
    library("ed25519Scalars", "ring", CURVE25519, "*_sc_reduce *_sc_muladd"),
    library("aesCtr", "ring", "ring:crypto/fipsmodule/aes/aes_nohw.c", "*_encrypt_key *_ctr32_*"),
    library("poly1305", "ring", "ring:crypto/poly1305/poly1305_vec.c", "GFp_poly1305_*"),
    library("eigenFixed", "eigen", "bench/sources/eigen.cpp", "_Z4mul* _Z9sandwich5*"),
    library("xxh3", "xxhash", "bench/sources/xxhash.c", "XXH3_64bits_withSeed XXH3_128bits"),
    library("jpegDecode", "stb", STB_JPEG, "stbi_load_from_memory stbi_image_free", STB_WRITE),
    library("jpegEncode", "stb", STB_WRITE, "stbi_write_jpg_to_func"),
    *kernels("fit", "packaged/Pcg", "pcg64Fill"),
    *kernels("fit", "plain/Alignment", "editDistance", flags=SCALAR),
    *kernels("fit", "plain/Biquad", "biquadCascade", flags=SCALAR),
    *kernels("fit", "plain/Blake2", "blake2b"),
    *kernels("fit", "plain/Blur", "blur25", "blur81", flags=("-ffast-math",)),
    *kernels("fit", "plain/ChaCha", "chacha20", "chacha20x8"),
    *kernels("fit", "plain/Fourier", "fft32x8"),
    *kernels("fit", "plain/Gemm", "gemmTile"),
    *kernels("fit", "plain/Goppa", "goppa"),
    *kernels("fit", "plain/Gravity", "nbody", flags=NO_ERRNO),
    *kernels("fit", "plain/Heat", "heat9"),
    *kernels("fit", "plain/Lorenz", "lorenz96"),
    *kernels("fit", "plain/Repulsion", "repulsion", flags=SCALAR),
    *kernels("fit", "plain/Series", "clenshaw", "harmonics"),
    *kernels("fit", "plain/Skinning", "skinning"),
    *kernels("fit", "plain/Sort", "sort24", flags=SCALAR),
    *kernels("fit", "plain/Stiffness", "hexStiffness", flags=SCALAR),
    *kernels("fit", "plain/Viterbi", "viterbi", flags=AVX512),
    *kernels("fit", "plain/Wilson", "wilsonHop", flags=AVX512),
    *kernels("fit", "plain/Winograd", "winograd"),
    *kernels("report", "packaged/Glm", "glmInverse", "glmSimplex"),
    *kernels("report", "packaged/Random123", "philox", "threefry"),
    *kernels("report", "packaged/Xsimd", "xsimdSoftplus"),
    *kernels("report", "plain/Cholesky", "cholesky6"),
    *kernels("report", "plain/Crc", "crc32"),
    *kernels("report", "plain/Dct", "dct16"),
    *kernels("report", "plain/Deblock", "deblock"),
    *kernels("report", "plain/Fields", "field448", "montgomery254"),
    *kernels("report", "plain/Keccak", "keccak"),
    *kernels("report", "plain/Kyber", "kyberNtt", flags=AVX512),
    *kernels("report", "plain/Lz", "lzCompress"),
    *kernels("report", "plain/Ntt", "ntt16"),
    *kernels("report", "plain/Options", "blackScholes", flags=NO_ERRNO),
    *kernels("report", "plain/Perlin", "perlin"),
    *kernels("report", "plain/Plasma", "mhdFlux", flags=AVX512 + NO_ERRNO),
    *kernels("report", "plain/Poseidon", "poseidon", flags=SCALAR),
    *kernels("report", "plain/RigidBody", "rigidBody"),
    *kernels("report", "plain/Robot", "inverseDynamics", flags=SCALAR),
    *kernels("report", "plain/Roe", "roeFlux", flags=SCALAR + NO_ERRNO),
    *kernels("report", "plain/Sha2", "sha256x8", "sha512"),
    *kernels("report", "plain/SipHash", "sipHash4"),
    *kernels("report", "plain/Sm3", "sm3"),
    *kernels("report", "plain/Smoother", "smooth27", "smooth125", flags=("-ffast-math",)),
    *kernels("report", "plain/Speck", "speck128"),
    *kernels("report", "plain/Tridiagonal", "blockThomas", flags=SCALAR),
    *kernels("report", "plain/Wave", "wave25"),
    *kernels("report", "plain/Stockham", "stockham8"),
    *kernels("report", "plain/Verlet", "verlet"),
)


def select(*names: str) -> list[Workload]:
    """Each name is that of a half, a code base or a workload."""
    return [each for each in WORKLOADS if {each.half, each.code_base, each.name} & set(names)]


def runnable(workloads: list[Workload]) -> list[Workload]:
    """Leaves out, with a note, those that need AVX-512 if this processor lacks it."""
    features = set(Path("/proc/cpuinfo").read_text().split())
    if features >= {"avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl"}:
        return workloads
    left_out = [each for each in workloads if AVX512[0] in each.flags]
    for each in left_out:
        print(f"{each.name} is left out, since this processor lacks AVX-512", file=sys.stderr)
    return [each for each in workloads if each not in left_out]
