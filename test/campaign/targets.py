"""Links and runs programs for each CPU, natively or under qemu-user."""

from pathlib import Path

from bench.corpus import TARGETS
from bench.toolchain import run

EMULATORS = {
    "x86": [],
    "a64": ["qemu-aarch64"],
    "rv64": ["qemu-riscv64", "-cpu", "rv64,v=true,vext_spec=v1.0"],
    "i686": ["qemu-i386"],
    # An A-profile core runs what is compiled for a Cortex-M7, and the C library as well.
    "m7": ["qemu-arm"],
    "a7": ["qemu-arm"],
}

HAS_AVX512 = "avx512vl" in Path("/proc/cpuinfo").read_text()
# For Atom, LLVM turns some moves into a lea that its own verifier rejects, with or without us.
ATOM = "-march=atom -Xclang -target-feature -Xclang -lea-uses-ag"
VARIANTS = {
    "x86": ["", "-march=x86-64", "-march=x86-64-v4" if HAS_AVX512 else ATOM],
    "a64": ["", "-mcpu=neoverse-v1"],
    "rv64": ["", "-march=rv64gcv"],
    "i686": ["", "-march=haswell"],
    "a7": ["-marm", "-mthumb", "-mcpu=cortex-a57"],
}


def variant_flags(target, seed):
    """Other cores and extensions, which the emulator runs as well."""
    variants = VARIANTS.get(target, [""])
    return variants[seed // 3 % len(variants)].split()


def link(tools, target, inputs, program):
    flags = [*TARGETS[target].split(), "-fuse-ld=lld", *(["-static"] if EMULATORS[target] else [])]
    run([*tools.clang(plugin=False), *flags, *inputs, "-o", program])


def execute(target, program, timeout):
    return run([*EMULATORS[target], program], timeout=timeout)
