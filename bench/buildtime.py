"""Time a parallel build of the whole corpus from source: stock, cold cache and warm cache.

Each cold build starts its own server. Times are medians. CPU time covers the compilers, their
trials and their scouts, but not the server: it is what a build pays where no core is idle. Memory
is the largest rise in any one compiler's peak.
"""

import argparse
import os
import time
from pathlib import Path
from statistics import median

from .corpus import SETS, Unit, add_sets_option, units
from .report import header, parallel_map, row
from .toolchain import Toolchain, Usage, run, run_measured, scratch_folder

Build = tuple[float, list[Usage]]


def build(clang: list[str], files: list[Unit], jobs: int, folder: Path) -> Build:
    """Returns the wall time, and what each compiler used."""
    start = time.monotonic()
    usages = parallel_map(
        lambda unit: run_measured(
            [*clang, *unit.flags, "-c", unit.source, "-o", folder / unit.name.replace("/", "-")]
        ),
        files,
        jobs,
        "building",
    )
    return time.monotonic() - start, usages


def cpu_seconds(builds: list[Build]) -> float:
    return median(sum(usage.cpu_seconds for usage in usages) for _, usages in builds)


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
    header(f"Build, -j{options.jobs}", "Seconds", "Range", "Over stock", "CPU time", "More memory")
    stock = builds["Stock"]
    for title, results in builds.items():
        walls = [seconds for seconds, _ in results]
        pairs = zip(stock[0][1], results[0][1], strict=True)
        row(
            title,
            f"{median(walls):.1f}",
            f"{min(walls):.1f} to {max(walls):.1f}",
            f"{median(walls) / median(seconds for seconds, _ in stock):.2f}x",
            f"{cpu_seconds(results) / cpu_seconds(stock):.2f}x",
            f"{max(ours.megabytes - theirs.megabytes for theirs, ours in pairs):.0f} MB",
        )
