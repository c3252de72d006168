"""Random IR from llvm-stress must pass the machine verifier wherever it does with stock."""

import os
import subprocess
from functools import partial

from bench.report import header, parallel_map, row
from bench.toolchain import run, scratch_folder

from .modes import COLUMNS, MODES, cells, compile_in_mode

TARGETS = {
    "x86, AVX-512": ["-mtriple=x86_64", "-mcpu=x86-64-v4"],
    "32-bit x86": ["-mtriple=i686", "-mcpu=pentium4"],
    "Cortex-M7": ["-mtriple=thumbv7em-none-eabihf", "-mcpu=cortex-m7"],
    "Cortex-M55": ["-mtriple=thumbv8.1m.main-none-eabihf", "-mcpu=cortex-m55"],
    "Cortex-A7": ["-mtriple=thumbv7-linux-gnueabihf", "-mcpu=cortex-a7"],
    "AArch64": ["-mtriple=aarch64", "-mcpu=cortex-a55"],
    # LLVM drops the undef flags of a short forward branch, and then passes its verifier by luck.
    "RISC-V with vectors": [
        "-mtriple=riscv64",
        "-mcpu=sifive-x280",
        "-mattr=-short-forward-branch-opt",
    ],
    "AMDGPU gfx90a": ["-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx90a"],
    "AMDGPU gfx1100": ["-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx1100"],
}


def without_allocas(module):
    """AMDGPU allows no stack slot in the default address space, so those become arguments."""
    lines = module.splitlines()
    slots = [line for line in lines if " = alloca " in line]
    arguments = "".join(f"ptr {slot.split()[0]}, " for slot in slots)
    kept = "\n".join(line for line in lines if line not in slots)
    return kept.replace("(ptr %0", f"({arguments}ptr %0", 1)


def compare(tools, flags, seed):
    """Returns each mode's counts of edits, or None if stock itself fails."""
    with scratch_folder() as folder:
        module = folder / "stress.ll"
        text = run([tools.program("llvm-stress"), f"-seed={seed}", "-size=400"])
        module.write_text(without_allocas(text) if "amdgcn" in flags[0] else text)
        arguments = [*flags, module, "-o", os.devnull]
        try:
            run([*tools.llc(plugin=False), "-verify-machineinstrs", *arguments], timeout=20)
        except subprocess.SubprocessError:
            return None
        return [compile_in_mode(tools, mode, seed, arguments, folder) for mode in MODES]


def check(tools, quick):
    header("llvm-stress", "Modules verified", *COLUMNS)
    for name, flags in TARGETS.items():
        seeds = range(1, 5 if quick else 201)
        done = parallel_map(partial(compare, tools, flags), seeds, os.cpu_count(), name)
        results = [counts for counts in done if counts]
        row(name, len(results), *cells(results))
