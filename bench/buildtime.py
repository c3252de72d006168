"""Time a parallel build of the whole corpus from source: stock, cold cache and warm cache.

Each cold build starts its own server. Times are medians; memory is the largest rise in any one
compiler's peak.
"""

import argparse
import os
import time
from pathlib import Path
from statistics import median

from .corpus import SETS, Unit, add_sets_option, units
from .report import header, parallel_map, row
from .toolchain import Toolchain, run, run_measured, scratch_folder

Build = tuple[float, list[float]]


def build(clang: list[str], files: list[Unit], jobs: int, folder: Path) -> Build:
    """Returns the wall time, and each compiler's peak memory."""
    start = time.monotonic()
    usages = parallel_map(
        lambda unit: run_measured(
            [*clang, *unit.flags, "-c", unit.source, "-o", folder / unit.name.replace("/", "-")]
        ),
        files,
        jobs,
        "building",
    )
    return time.monotonic() - start, [usage.megabytes for usage in usages]


def add_options(parser: argparse.ArgumentParser) -> None:
    add_sets_option(parser, SETS)
    parser.add_argument("-j", "--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--repeats", type=int, default=3)


def main(tools: Toolchain, options: argparse.Namespace) -> None:
    files = sorted(units(tools, *options.sets), key=lambda unit: -unit.source.stat().st_size)
    builds: dict[str, list[Build]] = {"Stock": [], "Cold cache": [], "Warm cache": []}
    for _ in range(options.repeats):
        with scratch_folder() as scratch:
            os.environ["OPTSCHED_RUNTIME_DIR"] = str(scratch)
            caching = tools.with_keys(f"CACHE_DIR={scratch}/cache")
            for title, results in builds.items():
                clang = caching.clang(plugin=title != "Stock")
                results.append(build(clang, files, options.jobs, scratch))
            run([tools.optsched, "serve", "--stop"])
    header(f"Build, -j{options.jobs}", "Seconds", "Over stock", "More memory")
    stock_seconds = median(seconds for seconds, _ in builds["Stock"])
    for title, results in builds.items():
        seconds = median(seconds for seconds, _ in results)
        rise = max(b - a for a, b in zip(builds["Stock"][0][1], results[0][1], strict=True))
        row(title, f"{seconds:.2f}", f"{seconds / stock_seconds:.2f}x", f"{rise:.0f} MB")
