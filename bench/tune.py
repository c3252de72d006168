"""Tune each workload by the clock, and time the replay with another stopwatch than the tuner's.

All variants are built from source by clang, as a user's would be, at the places in a cache line
that the linker happens to give. Workloads in which stock does not spill are left out.
With --placebo, count instead how often a gain is claimed when every candidate is stock.
"""

import argparse
import json
from pathlib import Path
from statistics import geometric_mean

from .corpus import TARGETS, crate
from .frontend import driver_flags, unscheduled_objects
from .report import header, percent_change, row
from .runtime import choose_workloads, positive
from .stopwatch import load, repeats_for_sample, time_libraries
from .suite import FOLDER, HALVES, Workload, locate
from .toolchain import Record, Toolchain, run, scratch_folder
from .variants import LINKING, build


def inputs(tools: Toolchain, workload: Workload) -> list[str | Path]:
    flags = [*TARGETS["x86"].split(), "-DNDEBUG", "-ffunction-sections", *workload.flags]
    flags += [*driver_flags(), f"-I{crate('ring')}/include", "-fuse-ld=lld", "-Wl,--gc-sections"]
    sources = [locate(workload.source), *unscheduled_objects(tools, workload)]
    return [*flags, *sources, "-Wl,--as-needed", "-lstdc++", "-lm"]


def link(tools: Toolchain, workload: Workload, path: Path, *keys: str) -> Path:
    exports = path.with_suffix(".exports")
    exports.write_text(f"{{ global: {workload.name}Workload; local: *; }};")
    clang = tools.with_keys(*keys).clang(plugin=bool(keys))
    linking = [*LINKING, f"-Wl,--version-script={exports}", "-o", str(path)]
    run([*clang, *inputs(tools, workload), *linking])
    return path


def tune(tools: Toolchain, workload: Workload, stock: Path, *options: str) -> Record:
    repeats = max(1, repeats_for_sample(load(str(stock), workload.name)) // 2)
    entry = [f"-DWORKLOAD={workload.name}Workload", f"-DREPEATS={repeats}", f"{FOLDER}/Entry.c"]
    command = [*tools.clang(plugin=False), *entry, *inputs(tools, workload)]
    keys = [f"--set={key}" for key in tools.keys]
    tuner = [str(tools.optsched), "tune", "--json", "--entry=workload", *options, *keys]
    record: Record = json.loads(run([*tuner, "--", *command]))
    return record


def count_false_gains(tools: Toolchain, workloads: list[Workload], budget: int, runs: int) -> None:
    claimed = 0
    with scratch_folder() as scratch:
        for number in range(runs):
            workload = workloads[number % len(workloads)]
            stock = link(tools, workload, scratch / "stock.so")
            record = tune(tools, workload, stock, "--placebo", f"--budget={budget}")
            claimed += any(function["changed"] for function in record["functions"])
    header("Runs", "Gains claimed")
    row(runs, claimed)


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--half", choices=HALVES, default="fit")
    parser.add_argument(
        "--only", nargs="+", default=[], metavar="NAME", help="workloads or code bases"
    )
    parser.add_argument("--budget", type=positive, default=60, help="seconds for each workload")
    parser.add_argument("--placebo", type=positive, metavar="RUNS")


def main(tools: Toolchain, options: argparse.Namespace) -> None:
    chosen = choose_workloads(options.half, options.only)
    workloads = [each for each in chosen if build(tools, each, plugin=False).spills]
    if options.placebo:
        count_false_gains(tools, workloads, options.budget, options.placebo)
        return
    header("Workload", "Candidates", "Claimed", "`DEEP`", "Tuned", "Tuned over `DEEP`")
    ratios = []
    for workload in workloads:
        with scratch_folder() as scratch:
            file = scratch / "optsched.tuned"
            stock = link(tools, workload, scratch / "stock.so")
            # A tuning that proves nothing writes nothing.
            file.touch()
            settings = ("--set=EFFORT=REPLAY", f"--budget={options.budget}", f"--output={file}")
            record = tune(tools, workload, stock, *settings)
            replay = ("EFFORT=REPLAY", f"TUNED_FILE={file}", "TUNED_STALE=ERROR")
            variants = [
                link(tools, workload, scratch / "deep.so", "EFFORT=DEEP"),
                link(tools, workload, scratch / "tuned.so", *replay),
            ]
            deep, tuned = time_libraries(workload.name, [stock, *variants], processes=21)
        ratios.append((record["time"][0], deep, tuned, tuned / deep))
        row(workload.name, record["candidates"], *map(percent_change, ratios[-1]))
    columns = list(zip(*ratios, strict=True))
    row("Geometric mean", "", *(percent_change(geometric_mean(own)) for own in columns))
    row("Over 1% slower", "", *(sum(ratio > 1.01 for ratio in own) for own in columns))
