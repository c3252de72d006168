"""Objects of the corpus depend on the source and the settings, and on nothing else."""

import os
import re
from collections import Counter

from bench.corpus import SETS, units
from bench.report import header, parallel_map, row
from bench.toolchain import read_stats, run, scratch_folder

from .modes import require

QUICK_SETS = {19: ["x86-kernels"], 22: ["rv64-general"]}


def build(tools, files, folder, *, plugin=True, flags=(), jobs=None):
    """Returns the objects' paths."""
    folder.mkdir()

    def build_one(unit):
        code = folder / unit.name.replace("/", "-")
        run([*tools.clang(plugin=plugin), *unit.flags, *flags, "-c", unit.source, "-o", code])
        return code

    return parallel_map(build_one, files, jobs or os.cpu_count(), folder.name)


def differing(first, second, view=lambda path: path.read_bytes()):
    return [a.name for a, b in zip(first, second, strict=True) if view(a) != view(b)]


def devices_in(stats):
    """Leaves out functions with forms, which are searched on the CPU and keep those results."""
    formed = {own["function"] for own in read_stats(stats, "function") if "form" in own}
    regions = read_stats(stats, "region")
    return Counter(own.get("device") for own in regions if own["function"] not in formed)


def check(tools, quick):
    files = units(tools, *(QUICK_SETS[tools.llvm] if quick else SETS))
    tools = tools.with_keys("EFFORT=FAST", "DEVICE=CPU", "SCOUTS=0")

    def instructions(path):
        plain = ["--no-addresses", "--no-show-raw-insn"]
        listing = run([tools.program("llvm-objdump"), "-d", *plain, path])
        # Debug information adds labels, and with them the names of branch targets. And LLVM's late
        # split of an x86 lea into two additions takes debug instructions for distance.
        lines = [line.split("<")[0] for line in listing.splitlines()[3:] if "\t" in line]
        return [line for line in lines if not re.search(r"\t((lea|add|sub)[lq]\s.*%|nop)", line)]

    def same(title, first, second, **how):
        changed = differing(first, second, **how)
        require(not changed, f"{title}: {changed} differ")
        row(title, f"{len(first)} of {len(first)}")

    header("Objects", "Identical")
    with scratch_folder() as scratch:
        os.environ["OPTSCHED_RUNTIME_DIR"] = str(scratch)
        stock = build(tools, files, scratch / "stock", plugin=False)
        off = build(tools.with_keys("USE_OPT_SCHED=NO"), files, scratch / "off")
        same("USE_OPT_SCHED NO and stock", stock, off)

        caching = tools.with_keys(f"CACHE_DIR={scratch}/cache")
        ours = build(caching, files, scratch / "cold", jobs=1)
        require(differing(stock, ours), "the plugin changed nothing")
        same("Warm and cold cache", ours, build(caching, files, scratch / "warm"))
        verify = ["-mllvm", "-verify-machineinstrs"]
        crowd = build(tools.with_keys("SCOUTS=2"), files, scratch / "crowd", flags=verify, jobs=16)
        same("-j16 with scouts and the verifier, and -j1", ours, crowd)

        # LLVM's own code sometimes depends on -g, and then so may the plugin's.
        stock_debug = build(tools, files, scratch / "stock-g", plugin=False, flags=["-g"])
        excused = differing(stock, stock_debug, instructions)
        debug = build(tools, files, scratch / "debug", flags=["-g"])
        pairs = [pair for pair in zip(ours, debug, strict=True) if pair[0].name not in excused]
        same("With and without -g, where stock's are", *zip(*pairs, strict=True), view=instructions)

        for server in ("SHARED", "PRIVATE"):
            stats = scratch / f"{server}.jsonl"
            served = tools.with_keys("DEVICE=OPENCL", f"SERVER={server}", f"STATS_FILE={stats}")
            same(
                f"OpenCL in a {server.lower()} server, and the CPU",
                ours,
                build(served, files, scratch / server),
            )
            devices = devices_in(stats)
            require("OPENCL" in devices and "CPU" not in devices, f"searched on {devices}")
        run([tools.optsched, "serve", "--stop"])
