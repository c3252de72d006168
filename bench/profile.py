"""Build FFTW with a profile, and compare HOT_ONLY with a search of all that runs.

Every build is FFTW's own, with -fprofile-use, at -O3 for x86-64-v3. The profile comes from the
transforms that are timed. CPU time is that of `make`, with a cold cache. This takes minutes.
"""

import argparse
import os
import shlex
import sys
from pathlib import Path

from .corpus import TARGETS
from .packages import unpack_source
from .report import header, row
from .runtime import print_times
from .toolchain import ROOT, Toolchain, read_stats, run, run_measured, scratch_folder, stats_keys

WORKLOADS = ("complex64", "complex1000", "complex1024", "complex32x32", "real4096")
CONFIGURATION = ("--enable-avx2", "--disable-fortran", "--disable-doc", "--disable-shared")
TRAINING = """import ctypes, sys
for name in sys.argv[2:]:
    ctypes.CDLL(sys.argv[1])[name + "Workload"](ctypes.c_long(300000 if "x64" in name else 20000))
"""


def build(compiler: list[str], source: Path, library: Path) -> float:
    """Returns the CPU time."""
    make = ["make", "--silent", "-C", str(source), f"-j{os.cpu_count()}", "LIBTOOLFLAGS=--silent"]
    run([*make, "clean"])
    flags = [*compiler[1:], *TARGETS["x86"].split()]
    usage = run_measured([*make, f"CFLAGS={shlex.join(flags)}"])
    driver, archive = ROOT / "bench/workloads/packaged/Fftw.c", source / ".libs/libfftw3.a"
    run([compiler[0], *flags, "-shared", f"-I{source}/api", driver, archive, "-lm", "-o", library])
    return usage.cpu_seconds


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--effort", default="DEEP")


def main(tools: Toolchain, options: argparse.Namespace) -> None:
    with scratch_folder() as scratch:
        source, profile, clang = scratch / "fftw", scratch / "profile", tools.clang(plugin=False)
        unpack_source(tools, "fftw3", source)
        run(["env", "-C", source, "./configure", *CONFIGURATION, f"CC={clang[0]}"])
        build([*clang, f"-fprofile-generate={scratch}/raw"], source, scratch / "training.so")
        run([sys.executable, "-c", TRAINING, scratch / "training.so", *WORKLOADS])
        run([tools.program("llvm-profdata"), "merge", scratch / "raw", "-o", profile])

        use = f"-fprofile-use={profile}"
        libraries = [scratch / "stock.so"] * 2
        seconds = build([*clang, use], source, libraries[0])
        costs, searched = [], []
        for scope in ("YES", "HOT_ONLY"):
            stats = scratch / f"{scope}.jsonl"
            keys = (f"EFFORT={options.effort}", f"USE_OPT_SCHED={scope}", *stats_keys(stats))
            libraries.append(scratch / f"{scope}.so")
            ours = [*tools.with_keys(*keys).clang(plugin=True), use]
            costs.append(f"{build(ours, source, libraries[-1]) / seconds:.2f}x")
            functions = read_stats(stats, "function")
            searched.append(f"{sum('effort' in f for f in functions)} of {len(functions)}")

        header("Transform", "Stock again", "All that is not cold", "HOT_ONLY")
        print_times({name: name for name in WORKLOADS}, libraries)
        row("Functions searched", "", *searched)
        row("CPU time of the build", f"{seconds:.0f} s", *costs)
