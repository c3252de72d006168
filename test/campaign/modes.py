"""The two ways in which generated programs are compiled."""

from bench.toolchain import read_stats, run

# The second applies a random legal order to every region, with no trial to refuse it.
MODES = {
    "search": ["DEVICE=CPU", "EFFORT=FAST", "REGION_MIN_SIZE=2", "SCOUTS=1"],
    "random": ["TEST_RANDOM_ORDERS=YES"],
}


def compile_in_mode(tools, mode, seed, arguments, folder):
    """Runs llc under the verifier, and returns the number of regions that it reordered."""
    stats = folder / f"{mode}.jsonl"
    stats.write_text("")
    ours = tools.with_keys(*MODES[mode], f"RANDOM_SEED={seed}", f"STATS_FILE={stats}")
    if mode == "search" and seed % 2:
        # A named cost function has every region searched, however little it promises.
        ours = ours.with_keys("SPILL_COST_FUNCTION=SLIL")
    run([*ours.llc(plugin=True), "-verify-machineinstrs", *arguments], timeout=600)
    return sum(region["outcome"] == "applied" for region in read_stats(stats, "region"))


def require(condition, complaint):
    if not condition:
        raise SystemExit(f"FAILED: {complaint}")
