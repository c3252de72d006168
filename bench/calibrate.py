"""Compare the trials' cycle estimate with the clock, on many orders of each x86 workload.

The orders come from searches with trades that let refused candidates through, and from LLVM's other
schedulers. Both measures are ratios to stock. The estimate is the sum over the workload's
functions, whose blocks are weighted by guessed frequencies.
"""

import argparse
import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import correlation, geometric_mean, median, quantiles

from .frontend import bitcode, digest, make_once, store
from .report import header, parallel_map, percent_change, row
from .runtime import SLOWER, choose_workloads, positive
from .stopwatch import PROCESSES, ROUNDS, time_libraries
from .suite import HALVES, Workload
from .toolchain import Toolchain, read_stats, run
from .variants import ALIGN_CODE, Built, link, release_digest

FEW_SPILLS, FEW_CYCLES = "TRADE_CYCLES_PERCENT=1000", "TRADE_SPILLS_PERCENT=1000"
EITHER = f"{FEW_SPILLS} {FEW_CYCLES}"
UNSEARCHED = "USE_OPT_SCHED=NO"
TOP_DOWN = "-misched-prera-direction=topdown"
ILP, BURR = "-pre-RA-sched=list-ilp", "-pre-RA-sched=list-burr"
# Keys and llc's options. A search from a worse order also yields some that lose to stock.
ORDERS = (
    "RANDOM_SEED=0",
    f"{FEW_SPILLS} RANDOM_SEED=1",
    f"{FEW_CYCLES} RANDOM_SEED=2",
    f"{EITHER} RANDOM_SEED=3 USE_TWO_PASS=YES",
    f"{EITHER} SPILL_COST_FUNCTION=SLIL",
    f"{EITHER} SPILL_COST_FUNCTION=SUM LATENCY_PRECISION=UNIT",
    f"{EITHER} ACO_ENABLED=NO LOCAL_SEARCH=NO HEURISTIC=LUC_NID",
    f"{UNSEARCHED} {ILP}",
    f"{UNSEARCHED} {BURR}",
    f"{UNSEARCHED} {TOP_DOWN}",
    f"{UNSEARCHED} {TOP_DOWN} -misched-regpressure=false",
    f"{FEW_SPILLS} {ILP}",
    f"{FEW_SPILLS} {BURR} SPILL_COST_FUNCTION=SLIL",
    f"{FEW_SPILLS} {TOP_DOWN} -misched-regpressure=false",
    "TEST_RANDOM_ORDERS=YES",
)
# Their time is spread over functions or branches whose frequencies the estimate cannot know.
SCATTERED = {"x25519", "aesCtr", "poly1305", "xxh3", "jpegDecode", "jpegEncode", "lzCompress"}
# As in lib/Select/Policy.cpp and lib/Plan/TargetModel.cpp.
CYCLE_RESOLUTION, ESTIMATE_ERROR, WORTHWHILE, LEAST_GAIN = 0.002, 0.02, 0.02, 0.05
NOISE, ATTEMPTS, MIN_RANKED = 0.01, 3, 5


@dataclass(frozen=True)
class Order:
    keys: str
    clock: float
    estimate: float
    spills: float
    weighted_spills: float

    @property
    def accepted(self) -> bool:
        """The default rule, for the workload as a whole."""
        leaner = self.spills < 1 or self.weighted_spills < 1 - WORTHWHILE
        gains = leaner or self.estimate < 1 - LEAST_GAIN
        spills_more = max(self.spills, self.weighted_spills) > 1
        doubted = max(CYCLE_RESOLUTION, ESTIMATE_ERROR * min(1.5 - 2 * self.weighted_spills, 1))
        return gains and not spills_more and self.estimate <= 1 + doubted


def build(tools: Toolchain, workload: Workload, settings: str) -> Built:
    flags = [each for each in settings.split() if each.startswith("-")]
    if tools.llvm < 20:
        flags = ["-misched-topdown" if flag == TOP_DOWN else flag for flag in flags]
    # The spill report has every function measured, even one that no search changed.
    keys = [each for each in settings.split() if not each.startswith("-")]
    tools = tools.with_keys("EFFORT=FAST", "PRINT_SPILL_COUNTS=YES", *keys)
    source = bitcode(tools, workload)
    release = release_digest(tools.plugin, tools.optsched)
    name = digest(release, source.parent.name, *tools.keys, *flags, *ALIGN_CODE)
    assembly = store(tools) / "orders" / f"{workload.name}-{name}.s"
    stats = assembly.with_suffix(".jsonl")

    def generate(output: Path) -> None:
        stats.unlink(missing_ok=True)
        llc = tools.with_keys(f"STATS_FILE={stats}").llc(plugin=True)
        run([*llc, *flags, *ALIGN_CODE, source, "-o", output])

    make_once(assembly, generate)
    return Built(link(tools, workload, assembly), assembly, stats)


def over_stock(built: Built, stock: Built) -> Iterator[float]:
    for field in ("cycles_after", "spills_after", "weighted_spills_after"):
        ours, base = (
            sum(function[field] for function in read_stats(each.stats, "function"))
            for each in (built, stock)
        )
        yield ours / base if base else 1 + ours


def time_quietly(name: str, libraries: list[Path], options: argparse.Namespace) -> list[float]:
    """Times again while the first library disagrees with its own copy."""
    attempts = []
    for _ in range(ATTEMPTS):
        again, *ratios = time_libraries(
            name, [libraries[0], *libraries], options.rounds, options.processes
        )
        attempts.append((abs(again - 1), ratios))
        if abs(again - 1) <= NOISE:
            break
    return min(attempts)[1]


def measure(tools: Toolchain, workload: Workload, options: argparse.Namespace) -> list[Order]:
    """Returns the distinct orders other than stock's."""
    stock = build(tools, workload, UNSEARCHED)
    builds = parallel_map(
        lambda settings: build(tools, workload, settings),
        ORDERS,
        options.jobs,
        f"building {workload.name}",
    )
    distinct = {built.library: (keys, built) for keys, built in zip(ORDERS, builds, strict=True)}
    distinct.pop(stock.library, None)
    if not distinct:
        return []
    clocks = time_quietly(workload.name, [stock.library, *distinct], options)
    return [
        Order(keys, clock, *over_stock(built, stock))
        for (keys, built), clock in zip(distinct.values(), clocks, strict=True)
    ]


def ranks(values: Sequence[float]) -> list[float]:
    return [sum(other < value for other in values) + values.count(value) / 2 for value in values]


def spearman(orders: list[Order]) -> float | None:
    """Stock counts as an order. There is no answer where the clock cannot tell them apart."""
    clocks = [1.0, *(order.clock for order in orders)]
    estimates = [1.0, *(order.estimate for order in orders)]
    if len(clocks) < MIN_RANKED or max(clocks) / min(clocks) < SLOWER:
        return None
    return correlation(ranks(clocks), ranks(estimates)) if len(set(estimates)) > 1 else 0.0


def pick(orders: list[Order]) -> float:
    """The time of the order that the estimate likes best."""
    return min([(1.0, 1.0), *((order.estimate, order.clock) for order in orders)])[1]


def fastest(orders: list[Order]) -> float:
    return min([1.0, *(order.clock for order in orders)])


def mistakes(orders: list[Order]) -> tuple[int, int]:
    return (
        sum(order.accepted and order.clock > SLOWER for order in orders),
        sum(not order.accepted and order.clock < 1 / SLOWER for order in orders),
    )


def print_row(
    name: str, orders: list[Order], rank_correlation: float | None, *times: float
) -> None:
    shown = "" if rank_correlation is None else f"{rank_correlation:.2f}"
    row(name, len(orders), shown, *map(percent_change, times), *mistakes(orders))


def summarise(results: list[list[Order]]) -> None:
    orders = [order for own in results for order in own]
    known = [each for each in map(spearman, results) if each is not None]
    times = (geometric_mean(map(choice, results)) for choice in (pick, fastest))
    print_row("All (median correlation)", orders, median(known) if known else None, *times)
    header("The clock is", "Orders", "Median error", "90th percentile")
    errors = [order.clock / order.estimate for order in orders]
    for name, own in (
        ("Slower than estimated", [error for error in errors if error > 1]),
        ("Faster than estimated", [1 / error for error in errors if error <= 1]),
    ):
        if len(own) > 1:
            high = quantiles(own, n=10, method="inclusive")[-1]
            row(name, len(own), f"{median(own) - 1:.1%}", f"{high - 1:.1%}")


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--half", choices=HALVES, default="fit")
    parser.add_argument(
        "--only", nargs="+", default=[], metavar="NAME", help="workloads or code bases"
    )
    parser.add_argument("--json", type=Path, metavar="FILE", help="save each order's figures")
    parser.add_argument("--jobs", type=positive, default=1, help="builds at a time")
    parser.add_argument("--rounds", type=positive, default=ROUNDS)
    parser.add_argument("--processes", type=positive, default=PROCESSES)


def main(tools: Toolchain, options: argparse.Namespace) -> None:
    choices = ("Best by estimate", "Best by clock")
    header("Workload", "Orders", "Spearman", *choices, "Accepted, slower", "Refused, faster")
    results = {}
    for workload in choose_workloads(options.half, options.only):
        if options.only or workload.name not in SCATTERED:
            orders = results[workload.name] = measure(tools, workload, options)
            print_row(workload.name, orders, spearman(orders), pick(orders), fastest(orders))
    summarise(list(results.values()))
    if options.json:
        options.json.write_text(json.dumps(results, default=asdict, indent=2) + "\n")
