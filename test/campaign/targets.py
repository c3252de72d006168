"""Links and runs programs for each CPU, natively or under qemu-user."""

from bench.corpus import TARGETS
from bench.toolchain import run

EMULATORS = {
    "x86": [],
    "a64": ["qemu-aarch64"],
    "rv64": ["qemu-riscv64"],
    "i686": ["qemu-i386"],
    # An A-profile core runs what is compiled for a Cortex-M7, and the C library as well.
    "m7": ["qemu-arm"],
    "a7": ["qemu-arm"],
}


def link(tools, target, inputs, program):
    flags = [*TARGETS[target].split(), "-fuse-ld=lld", *(["-static"] if EMULATORS[target] else [])]
    run([*tools.clang(plugin=False), *flags, *inputs, "-o", program])


def execute(target, program, timeout):
    return run([*EMULATORS[target], program], timeout=timeout)
