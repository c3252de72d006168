"""Compare llvm-mca's cycles for the hot loops of CMSIS-DSP, on in-order cores.

The library is Arm's, under the Apache licence, and comes from its source package for Python. Its
plain C is built as its manual advises. A function's hot loop is its longest one that is a single
block in stock's code. OptSched does not unroll, so a turn has the same elements on both sides.
These figures leave out what runs before and after a loop.
"""

import argparse
import re
import sys
import tarfile
from pathlib import Path
from statistics import geometric_mean

from .corpus import TARGETS
from .cycles import Blocks, simulate, split_blocks
from .report import header, parallel_map, percent_change, row
from .toolchain import Toolchain, run, scratch_folder

PACKAGE, VERSION = "cmsisdsp", "1.10.3"
CORES = {
    "cortex-a55": "a64",
    "cortex-a53": "a64",
    "cortex-m7": "m7",
    "cortex-m55": "m7",
    "sifive-u74": "rv64",
}
HALVES = {
    "fit": ["BasicMath", "Distance", "Matrix", "Quaternion", "SVM", "Support"],
    "report": ["Bayes", "ComplexMath", "FastMath", "Filtering", "Statistics", "Transform"],
}
ITERATIONS = 100
# llvm-mca's first and last turns move a figure by less.
RESOLUTION = 0.01
NARROW = r"^(\t(?:ad[cd]|and|asr|bic|eor|ls[lr]|orr|ror|rsb|sbc|sub)s)"
Pair = tuple[str, list[str], list[str]]


def library(tools: Toolchain) -> Path:
    folder = tools.corpus / f"{PACKAGE}-{VERSION}"
    if not folder.exists():
        with scratch_folder() as scratch:
            run([sys.executable, "-m", "venv", scratch])
            wanted = ["--no-deps", f"--no-binary={PACKAGE}", f"{PACKAGE}=={VERSION}"]
            run([scratch / "bin/pip", "download", "-d", scratch, *wanted])
            with tarfile.open(next(scratch.glob("*.tar.gz"))) as archive:
                archive.extractall(tools.corpus)
    return folder


def sources(root: Path, half: str, only: str) -> list[Path]:
    folders = (root / f"Source/{name}Functions" for name in HALVES[half])
    return sorted(
        path
        for folder in folders
        for path in folder.glob("arm_*.c")
        if re.search(only, path.stem) and not re.search("f16|f64|_init_", path.stem)
    )


def triple(core: str) -> str:
    flag = TARGETS[CORES[core]].split()[0].removeprefix("--target=")
    return flag.replace("v7em", "v8.1m.main") if core == "cortex-m55" else flag


def loops_in(assembly: str) -> Blocks:
    """Each goes by the name of LLVM's own loop, and a pipelined twin takes its place."""
    loops = split_blocks(assembly, only_loops=True)
    twins = {
        (function, name.removesuffix(".pipelined")): code
        for (function, name), code in loops.items()
        if name.endswith(".pipelined")
    }
    return loops | twins


def hot_loops(tools: Toolchain, core: str, source: Path) -> list[Pair]:
    root = source.parents[2]
    flags = [f"--target={triple(core)}", f"-mcpu={core}", "-idirafter", "/usr/include"]
    flags += [
        "-ffast-math",
        "-DARM_MATH_LOOPUNROLL",
        "-DARM_MATH_AUTOVECTORIZE",
        "-D__GNUC_PYTHON__",
    ]
    flags += [f"-I{root}/Include", f"-I{root}/PrivateInclude", "-fno-discard-value-names"]
    stock, ours = (
        loops_in(run([*tools.clang(plugin=on), *flags, "-S", source, "-o", "-"]))
        for on in (False, True)
    )
    longest = {key[0]: key for key in sorted(stock, key=lambda key: len(stock[key]))}
    return [(function, stock[key], ours.get(key, [])) for function, key in longest.items()]


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--half", choices=HALVES, default="fit")
    parser.add_argument("--cores", nargs="+", choices=CORES, default=list(CORES))
    parser.add_argument("--only", default="", metavar="REGEX", help="names of source files")
    parser.add_argument("--each", action="store_true", help="list every loop")
    parser.add_argument("--wide", action="store_true", help="time Thumb's 32-bit encodings")
    parser.add_argument("--jobs", type=int)


def widened(block: list[str]) -> list[str]:
    """llvm-mca gives a 16-bit instruction that sets flags one more result, with no latency."""
    short = (re.sub(NARROW + r"\t(r\d), (\S+)$", r"\1\t\2, \2, \3", line) for line in block)
    return [re.sub(NARROW + r"(?=\t)", r"\1.w", line) for line in short]


def measure(tools: Toolchain, core: str, options: argparse.Namespace) -> None:
    files = sources(library(tools), options.half, options.only)
    found = parallel_map(lambda source: hot_loops(tools, core, source), files, options.jobs, core)
    pairs = [pair for own in found for pair in own]
    # LLVM names a block after another where it merges the two.
    names, *sides = zip(*(pair for pair in pairs if pair[2]), strict=True)
    if options.wide:
        sides = [tuple(map(widened, side)) for side in sides]
    model = [f"-mtriple={triple(core)}", f"-mcpu={core}"]
    stock, ours = (simulate(tools, model, list(side), ITERATIONS) for side in sides)
    ratios = [after / before for before, after in zip(stock, ours, strict=True)]
    if options.each:
        for name, before, after in zip(names, stock, ours, strict=True):
            row(name, before / ITERATIONS, after / ITERATIONS, percent_change(after / before))
    row(
        core,
        f"{len(names)} of {len(pairs)}",
        percent_change(geometric_mean(ratios)),
        sum(ratio < 1 - RESOLUTION for ratio in ratios),
        sum(ratio > 1 + RESOLUTION for ratio in ratios),
        percent_change(max(ratios)),
    )


def main(tools: Toolchain, options: argparse.Namespace) -> None:
    header("Core", "Loops found again", "Geometric mean", "Faster", "Slower", "Worst")
    for core in options.cores:
        measure(tools, core, options)
