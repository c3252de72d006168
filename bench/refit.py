"""Refit the search's prices to the clock of this machine, on the `fit` half of the workloads.

Takes the keys in turn, times every value of each beside the best setting so far, and keeps one
that is faster by more than the noise. The result can be set in sched.ini as it is, or become the
first recipe in lib/Plan/Planner.cpp. Check it with `bench runtime --half report`.
"""

import argparse
from statistics import geometric_mean

from .report import header, percent_change, row
from .runtime import choose_workloads, measure, positive
from .stopwatch import PROCESSES, ROUNDS
from .toolchain import Toolchain
from .variants import build_all

VALUES = {
    "SPILL_PRICE": (10, 25, 100, 200),
    "GAP_PRICE": (0, 1, 6),
    "PRESSURE_PRICE": (2, 4, 16),
    "LOOKAHEAD": (14, 28, 128),
    "SPARE_REGISTERS": (1, 2),
}
# Another seed alone moves the mean by about this much.
NOISE = 0.005


def mean_times(
    tools: Toolchain, settings: list[list[str]], options: argparse.Namespace
) -> list[float]:
    workloads = choose_workloads("fit", options.only)
    stock = build_all(tools, workloads, plugin=False)
    builds = [build_all(tools.with_keys(*keys), workloads, plugin=True) for keys in settings]
    times = []
    for workload, base, *ours in zip(workloads, stock, *builds, strict=True):
        result = measure(workload, base, {str(n): built for n, built in enumerate(ours)}, options)
        times.append([figures.time_over_stock for figures in result.variants.values()])
    return [geometric_mean(column) for column in zip(*times, strict=True)]


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--keys", nargs="+", choices=VALUES, default=list(VALUES))
    parser.add_argument(
        "--only", nargs="+", default=[], metavar="NAME", help="workloads or code bases"
    )
    parser.add_argument("--rounds", type=positive, default=ROUNDS)
    parser.add_argument("--processes", type=positive, default=PROCESSES)


def main(tools: Toolchain, options: argparse.Namespace) -> None:
    header("Key", "So far", "Other values", "Chosen")
    chosen: list[str] = []
    for key in options.keys:
        settings = [chosen, *([*chosen, f"{key}={value}"] for value in VALUES[key])]
        so_far, *times = mean_times(tools, settings, options)
        fastest, value = min(zip(times, VALUES[key], strict=True))
        is_better = fastest < so_far - NOISE
        others = (f"{v}: {percent_change(t)}" for v, t in zip(VALUES[key], times, strict=True))
        row(key, percent_change(so_far), ", ".join(others), value if is_better else "AUTO")
        if is_better:
            chosen = [*chosen, f"{key}={value}"]
