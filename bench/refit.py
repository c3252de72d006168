"""Refit the search's prices and the estimate's weights to the clock of this machine.

Only the `fit` half of the workloads is used. The prices are taken in turn: the search runs with
each value beside the best setting so far, the winners are timed, and a value stays if it is faster
by more than the noise. That repeats until a round changes nothing. The weights are then fitted to
all those winners, since they show what the search makes of the model's blind spots.

Prices can be set in sched.ini as they are, or become the first recipe in lib/Plan/Planner.cpp. The
weights belong in include/optsched/Model/Metrics.h. Build again and refit until nothing changes, and
only then check with `bench runtime --half report`.
"""

import argparse
import itertools
import math
from collections.abc import Sequence
from statistics import geometric_mean, mean, median

from .calibrate import (
    SEARCHES,
    WEIGHTS,
    Keys,
    Terms,
    Winner,
    add_timing_options,
    distinct_code,
    estimable,
    median_spearman,
    time_winners,
)
from .report import header, percent_change, row
from .toolchain import Toolchain

PRICES = {
    "LOOKAHEAD": (16, 36, 64),
    "SPILL_PRICE": (10, 20, 80),
    "GAP_PRICE": (0, 1, 2),
    "PRESSURE_PRICE": (0, 2, 4),
    "SPARE_REGISTERS": (1, 2),
}
WEIGHT_CHOICES = ((1,), (0, 0.1, 0.2, 0.3, 0.5), (0, 0.1, 0.2, 0.3, 0.5), (0, 0.1, 0.25, 0.5, 1))
# Another seed alone moves the mean by about this much.
NOISE = 0.005
# One workload that the model cannot explain must not decide the weights.
LARGEST_ERROR = 0.15


def fit_prices(tools: Toolchain, options: argparse.Namespace) -> list[list[Winner]]:
    """Returns all the winners that were timed, for each workload."""
    workloads = estimable("fit", options.only)
    timed = time_winners(tools, workloads, SEARCHES, options)
    header("Key", "So far", "Other values", "Chosen")
    chosen: dict[str, int] = {}
    before = None
    while chosen != before:
        before = dict(chosen)
        for key in options.keys:
            settings = [chosen, *({**chosen, key: value} for value in PRICES[key])]
            searches: list[Keys] = [tuple(f"{k}={v}" for k, v in s.items()) for s in settings]
            winners = time_winners(tools, workloads, searches, options)
            for known, new in zip(timed, winners, strict=True):
                known.extend(new)
            so_far, *times = (
                geometric_mean(each.clock for each in own) for own in zip(*winners, strict=True)
            )
            values = dict(zip(PRICES[key], times, strict=True))
            if min(times) < so_far - NOISE:
                chosen[key] = min(values, key=values.__getitem__)
            others = ", ".join(f"{value}: {percent_change(time)}" for value, time in values.items())
            row(key, percent_change(so_far), others, chosen.get(key, "AUTO"))
    return timed


def log_error(winner: Winner, weights: Terms) -> float:
    return math.log(winner.clock / winner.estimate(weights))


def mean_error(results: Sequence[Sequence[Winner]], weights: Terms) -> float:
    """How far estimates stray within a workload, where stock's error is zero."""
    spreads = []
    for winners in results:
        errors = [0.0, *(log_error(each, weights) for each in winners)]
        centre = median(errors)
        spreads.append(mean(min(abs(error - centre), LARGEST_ERROR) for error in errors))
    return mean(spreads)


def fit_weights(results: Sequence[Sequence[Winner]]) -> None:
    best = min(itertools.product(*WEIGHT_CHOICES), key=lambda each: mean_error(results, each))
    header("Weights", "Crowded", "Slots", "Splits", "Mean error", "Median Spearman")
    for name, weights in (("Present", WEIGHTS), ("Fitted", best)):
        error, rank_correlation = mean_error(results, weights), median_spearman(results, weights)
        row(name, *weights[1:], f"{error:.2%}", f"{rank_correlation or math.nan:.2f}")

    header("Blind spot", "Search", "Estimate", "Clock")
    worst = [max(own, key=lambda each: log_error(each, best)) for own in results if own]
    for each in sorted(worst, key=lambda each: -log_error(each, best))[:5]:
        times = map(percent_change, (each.estimate(best), each.clock))
        row(each.workload, " ".join(each.keys), *times)


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--keys", nargs="+", choices=PRICES, default=list(PRICES))
    add_timing_options(parser)


def main(tools: Toolchain, options: argparse.Namespace) -> None:
    fit_weights(list(map(distinct_code, fit_prices(tools, options))))
