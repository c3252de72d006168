"""Compare the estimate of time with the clock, on the search's own winners for each x86 workload.

The winners come from searches with other seeds and prices. Both measures are ratios to stock. The
estimate is that for this machine's maker, summed over the workload's functions, whose blocks are
weighted by guessed frequencies. Stock itself is left out of the rank correlation.
"""

import argparse
import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import correlation, geometric_mean, median, quantiles

from .report import header, percent_change, row
from .runtime import SLOWER, choose_workloads, positive
from .stopwatch import PROCESSES, ROUNDS, time_libraries
from .suite import HALVES, Workload
from .toolchain import Toolchain, read_stats
from .variants import Built, build_all

Keys = tuple[str, ...]
Terms = tuple[float, ...]

# Of the terms in a stats file's "cores_after", as in include/optsched/Model/Metrics.h.
WEIGHTS = (1, 0.3, 0.3, 0.1)
SEARCHES = (
    *((f"RANDOM_SEED={seed}",) for seed in range(3)),
    *((f"LOOKAHEAD={entries}",) for entries in (12, 48, 128)),
    ("SPILL_PRICE=2", "GAP_PRICE=0", "PRESSURE_PRICE=0"),
    ("SPILL_PRICE=60", "GAP_PRICE=3", "PRESSURE_PRICE=8"),
    ("TRADE_SPILLS_PERCENT=0",),
    ("GUIDE_ALLOCATOR=NO",),
    ("LOCAL_SEARCH=NO",),
    ("EFFORT=DEEP",),
)
# Their time is spread over functions or branches whose frequencies the estimate cannot know.
SCATTERED = {
    *("x25519", "ed25519Scalars", "aesCtr", "poly1305", "eigenFixed", "xxh3"),
    *("jpegDecode", "jpegEncode", "lzCompress"),
}
MIN_RANKED = 5


@dataclass(frozen=True)
class Winner:
    workload: str
    keys: Keys
    clock: float
    terms: Terms
    stock_terms: Terms

    def estimate(self, weights: Terms = WEIGHTS) -> float:
        ours, stock = (
            sum(weight * term for weight, term in zip(weights, terms, strict=True))
            for terms in (self.terms, self.stock_terms)
        )
        return ours / stock


def terms_of(built: Built) -> Terms:
    """Generic code is judged on an Intel core, and then on one of AMD's."""
    core = -1 if "AuthenticAMD" in Path("/proc/cpuinfo").read_text() else 0
    functions = read_stats(built.stats, "function")
    return tuple(map(sum, zip(*(each["cores_after"][core] for each in functions), strict=True)))


def time_winners(
    tools: Toolchain,
    workloads: Sequence[Workload],
    searches: Sequence[Keys],
    options: argparse.Namespace,
) -> list[list[Winner]]:
    """Returns, for each workload, the winner of each search."""
    # The spill report has every function measured, even one that no search changed.
    tools = tools.with_keys("EFFORT=FAST", "PRINT_SPILL_COUNTS=YES")
    builds = [
        build_all(tools.with_keys(*keys), workloads, plugin=True)
        for keys in (("USE_OPT_SCHED=NO",), *searches)
    ]
    winners = []
    for workload, stock, *ours in zip(workloads, *builds, strict=True):
        distinct = list({built.library for built in ours} - {stock.library})
        libraries = [stock.library, *distinct]
        ratios = time_libraries(workload.name, libraries, options.rounds, options.processes)
        clocks = dict(zip(libraries, [1.0, *ratios], strict=True))
        winners.append(
            [
                Winner(workload.name, keys, clocks[built.library], terms_of(built), terms_of(stock))
                for keys, built in zip(searches, ours, strict=True)
            ]
        )
    return winners


def distinct_code(winners: Iterable[Winner]) -> list[Winner]:
    return list({each.terms: each for each in winners if each.terms != each.stock_terms}.values())


def ranks(values: Sequence[float]) -> list[float]:
    return [sum(other < value for other in values) + values.count(value) / 2 for value in values]


def spearman(winners: Sequence[Winner], weights: Terms = WEIGHTS) -> float | None:
    """There is no answer where the clock cannot tell them apart."""
    clocks = [each.clock for each in winners]
    if len(clocks) < MIN_RANKED or max(clocks) / min(clocks) < SLOWER:
        return None
    return correlation(ranks(clocks), ranks([each.estimate(weights) for each in winners]))


def median_spearman(results: Iterable[Sequence[Winner]], weights: Terms = WEIGHTS) -> float | None:
    known = [each for own in results if (each := spearman(own, weights)) is not None]
    return median(known) if known else None


def picked(winners: Sequence[Winner]) -> float:
    """The time of the winner that the estimate likes best."""
    return min([(1.0, 1.0), *((each.estimate(), each.clock) for each in winners)])[1]


def fastest(winners: Sequence[Winner]) -> float:
    return min([1.0, *(each.clock for each in winners)])


def print_row(name: str, count: int, rank_correlation: float | None, *times: float) -> None:
    shown = "" if rank_correlation is None else f"{rank_correlation:.2f}"
    row(name, count, shown, *map(percent_change, times))


def print_errors(winners: Sequence[Winner]) -> None:
    header("The clock is", "Winners", "Median error", "90th percentile")
    errors = [each.clock / each.estimate() for each in winners]
    for name, own in (
        ("Slower than estimated", [error for error in errors if error > 1]),
        ("Faster than estimated", [1 / error for error in errors if error <= 1]),
    ):
        if len(own) > 1:
            high = quantiles(own, n=10, method="inclusive")[-1]
            row(name, len(own), f"{median(own) - 1:.1%}", f"{high - 1:.1%}")


def estimable(half: str, only: list[str]) -> list[Workload]:
    return [each for each in choose_workloads(half, only) if only or each.name not in SCATTERED]


def add_timing_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--only", nargs="+", default=[], metavar="NAME", help="workloads or code bases"
    )
    parser.add_argument("--rounds", type=positive, default=ROUNDS)
    parser.add_argument("--processes", type=positive, default=PROCESSES)


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--half", choices=HALVES, default="fit")
    parser.add_argument("--json", type=Path, metavar="FILE", help="save each winner's figures")
    add_timing_options(parser)


def main(tools: Toolchain, options: argparse.Namespace) -> None:
    workloads = estimable(options.half, options.only)
    results = list(map(distinct_code, time_winners(tools, workloads, SEARCHES, options)))
    header("Workload", "Winners", "Spearman", "Best by estimate", "Best by clock")
    for workload, own in zip(workloads, results, strict=True):
        print_row(workload.name, len(own), spearman(own), picked(own), fastest(own))
    winners = [each for own in results for each in own]
    times = (geometric_mean(map(choice, results)) for choice in (picked, fastest))
    print_row("All (median correlation)", len(winners), median_spearman(results), *times)
    print_errors(winners)
    if options.json:
        options.json.write_text(json.dumps(winners, default=asdict, indent=2) + "\n")
