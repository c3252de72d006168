"""The two ways in which generated programs are compiled."""

from collections import Counter
from dataclasses import replace

from bench.report import header, row
from bench.toolchain import read_stats, run

# The second makes random legal edits of every kind, with no trial to refuse them.
MODES = {
    "search": ["DEVICE=CPU", "EFFORT=FAST", "REGION_MIN_SIZE=2", "SCOUTS=1"],
    "random": ["TEST_RANDOM_ORDERS=YES"],
}


REWRITES = ("hoisted", "sunk", "recomputed", "joined")
EDITS = ("reordered", *REWRITES, "reassociated", "guided", "exact memory", "pipelined", "rebuilt")
COLUMNS = [f"{edit.capitalize()}: by search, at random" for edit in EDITS]


def count_edits(stats):
    regions, functions = read_stats(stats, "region"), read_stats(stats, "function")
    for function in functions:
        require(
            function["outcome"] not in ("check-failed", "internal-error"),
            f"{function['function']} ended as {function['outcome']}",
        )
    return Counter(
        (f"form {function['form']}" for function in functions if "form" in function),
        reordered=sum(region["outcome"] == "applied" for region in regions),
        reassociated=sum(region.get("reassociated", 0) for region in regions),
        guided=sum(region.get("guided", 0) for region in regions),
        pipelined=sum(function.get("form") == "pipelined" for function in functions),
        rebuilt=sum(own.get("form", "llvm") not in ("llvm", "pipelined") for own in functions),
        **{"exact memory": sum(region.get("exact_memory", 0) for region in regions)},
        **{name: sum(function[name] for function in functions) for name in REWRITES},
    )


def totals_of(results):
    """For each mode, the sum of the programs' counts."""
    return [sum(counts, Counter()) for counts in zip(*results, strict=True)]


def print_forms(results):
    totals = totals_of(results)
    header("Functions", "By search", "At random")
    for form in sorted({kind for total in totals for kind in total} - set(EDITS)):
        row(f"In the {form}", *(total[form] for total in totals))


def cells(results, *, needed=("reordered",)):
    totals = totals_of(results)
    for edit in needed:
        require(any(total[edit] for total in totals), f"no edit of the kind '{edit}' was made")
    return [", ".join(str(total[edit]) for total in totals) for edit in EDITS]


def compile_in_mode(tools, mode, seed, arguments, folder):
    """Runs llc under the verifier, and returns how many edits of each kind it made."""
    stats = folder / f"{mode}.jsonl"
    stats.write_text("")
    # --set can name another device or effort.
    ours = replace(tools, keys=(*MODES[mode], *tools.keys))
    ours = ours.with_keys(f"RANDOM_SEED={seed}", f"STATS_FILE={stats}")
    if mode == "search" and seed % 3 == 0:
        # A named cost function has every region searched, however little it promises.
        ours = ours.with_keys("SPILL_COST_FUNCTION=SLIL")
    run([*ours.llc(plugin=True), "-verify-machineinstrs", *arguments], timeout=600)
    return count_edits(stats)


def require(condition, complaint):
    if not condition:
        raise SystemExit(f"FAILED: {complaint}")
