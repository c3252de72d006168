"""Time real x86 workloads built with and without the plugin, and check their outputs.

Three libraries are loaded into one process: stock, a second copy of stock, and OptSched's.
Each round times all three in a shuffled order. Where a process's code and stack
happen to lie can move a ratio by several percent, so a figure is the median over fresh
processes of their rounds' median. Stock against its own copy shows the noise.
"""

import argparse
import ctypes
import multiprocessing
import os
import random
import shutil
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import geometric_mean, median

from .corpus import crate, units
from .report import header, parallel_map, percent_change, progress, row
from .toolchain import ROOT, Toolchain, run, scratch_folder

WORKLOADS = (
    "lbm",
    "blake3Portable",
    "blake3Sse41",
    "blake3Avx2",
    "x25519",
    "ed25519Scalars",
    "aesCtr",
    "poly1305",
    "eigenFixed",
    "xxh3",
    "jpegDecode",
    "jpegEncode",
)
SAMPLE_SECONDS = 0.004
Workload = Callable[[int], int]


def compile_libraries(
    tools: Toolchain, target: str, folder: Path, *, plugin: bool, flags: list[str] | None = None
) -> list[Path]:
    """Compiles a target's corpus to objects in the folder."""
    folder.mkdir()
    parallel_map(
        lambda unit: run(
            [
                *tools.clang(plugin=plugin),
                *unit.flags,
                *(flags or []),
                *("-c", unit.source, "-o", folder / f"{unit.source.stem}.o"),
            ]
        ),
        units(tools, f"{target}-kernels", f"{target}-general"),
        os.cpu_count(),
        f"compiling for {target}",
    )
    return sorted(folder.iterdir())


def driver_flags() -> list[str]:
    """For code that includes workloads/Libraries.h."""
    return [f"-I{ROOT}/bench/workloads", f"-I{crate('blake3')}/c", "-I/usr/include/eigen3"]


def build_library(tools: Toolchain, folder: Path, tune: str, *, plugin: bool) -> Path:
    flags = [f"-mtune={tune}"] if tune else []
    objects = compile_libraries(tools, "x86", folder, plugin=plugin, flags=flags)
    library = folder / "workloads.so"
    driver = [*driver_flags(), "-fPIC", str(ROOT / "bench/workloads/Workloads.c")]
    linking = ["-shared", "-Wl,-Bsymbolic", "-lstdc++", "-lm", "-o", str(library)]
    run([*tools.clang(plugin=False), *driver, *objects, *linking])
    return library


def load(library: Path, name: str) -> Workload:
    function = getattr(ctypes.CDLL(str(library)), f"{name}Workload")
    function.argtypes, function.restype = [ctypes.c_long], ctypes.c_uint64
    return lambda repeats: int(function(repeats))


def seconds_for(workload: Workload, repeats: int) -> float:
    start = time.perf_counter()
    workload(repeats)
    return time.perf_counter() - start


def compare(name: str, libraries: list[Path], rounds: int) -> list[float]:
    """Returns the time of each library after the first, over the first's."""
    versions = [load(library, name) for library in libraries]
    if len({version(3) for version in versions}) != 1:
        sys.exit(f"{name} gives another result with OptSched")
    repeats = 1
    while seconds_for(versions[0], repeats) < SAMPLE_SECONDS:
        repeats *= 2
    samples: list[list[float]] = [[] for _ in versions]
    for _ in range(rounds):
        for index in random.sample(range(len(versions)), len(versions)):
            samples[index].append(seconds_for(versions[index], repeats))
    return [median(a / b for a, b in zip(own, samples[0], strict=True)) for own in samples[1:]]


def compare_in_new_process(name: str, libraries: list[Path], rounds: int) -> list[float]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(compare, name, libraries, rounds).result()


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rounds", type=int, default=41)
    parser.add_argument("--processes", type=int, default=7)
    parser.add_argument("--tune", default="", help="a value for -mtune, such as native")


def main(tools: Toolchain, options: argparse.Namespace) -> None:
    with scratch_folder() as scratch:
        stock = build_library(tools, scratch / "stock", options.tune, plugin=False)
        ours = build_library(tools, scratch / "ours", options.tune, plugin=True)
        libraries = [stock, Path(shutil.copy(stock, scratch / "copy.so")), ours]
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
        header("Workload", "Stock again", "OptSched")
        results = []
        for name in WORKLOADS:
            runs = [
                compare_in_new_process(name, libraries, options.rounds)
                for _ in progress(range(options.processes), name)
            ]
            results.append([median(column) for column in zip(*runs, strict=True)])
            row(name, *map(percent_change, results[-1]))
        means = (geometric_mean(column) for column in zip(*results, strict=True))
        row("Geometric mean", *map(percent_change, means))
