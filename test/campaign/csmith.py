"""Random C programs must print the same checksum with and without the plugin."""

import itertools
import os
import subprocess
from functools import partial

from bench.corpus import TARGETS
from bench.report import header, parallel_map, row
from bench.toolchain import run, scratch_folder

from .modes import COLUMNS, MODES, cells, compile_in_mode, require
from .targets import execute, link

PROGRAMS = {"x86": 2000, "a64": 300, "rv64": 300, "i686": 300, "m7": 300, "a7": 300}
QUICK_PROGRAMS = {"x86": 8, "a64": 4, "rv64": 4, "i686": 4, "m7": 4, "a7": 4}
# Half the default number of functions, which halves the time for each program.
SHAPE = ["--max-funcs", "5"]
# Some programs never end. Most of the others take milliseconds.
STOCK_SECONDS = 0.5


def compare(tools, target, seed):
    """Returns each mode's counts of edits, or None if stock's program fails."""
    with scratch_folder() as folder:
        source, bitcode, code, program = (folder / n for n in ("p.c", "p.bc", "p.o", "p"))
        # Csmith writes a file to its working directory.
        source.write_text(run(["env", "-C", folder, "csmith", "--seed", str(seed), *SHAPE]))
        flags = [*TARGETS[target].split(), "-I/usr/include/csmith", "-c", "-emit-llvm"]
        run([*tools.clang(plugin=False), *flags, source, "-o", bitcode])
        arguments = ["-filetype=obj", bitcode, "-o", code]
        run([*tools.llc(plugin=False), *arguments])
        link(tools, target, [code], program)
        try:
            expected = execute(target, program, STOCK_SECONDS)
        except subprocess.SubprocessError:
            return None
        edits = []
        for mode in MODES:
            edits.append(compile_in_mode(tools, mode, seed, arguments, folder))
            link(tools, target, [code], program)
            try:
                printed = execute(target, program, 60)
            except subprocess.SubprocessError as error:
                printed = str(error)
            require(printed == expected, f"{target}, seed {seed}, {mode}: {printed}")
        return edits


def check(tools, quick):
    header("Csmith", "Programs that agree", *COLUMNS)
    for target, wanted in (QUICK_PROGRAMS if quick else PROGRAMS).items():
        seeds = itertools.count(1)
        results = []
        while len(results) < wanted:
            batch = list(itertools.islice(seeds, wanted - len(results)))
            done = parallel_map(partial(compare, tools, target), batch, os.cpu_count(), target)
            results += [counts for counts in done if counts]
        row(target, len(results), *cells(results))
