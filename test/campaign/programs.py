"""Generated programs must print the same checksum with and without the plugin."""

import itertools
import os
import re
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bench.corpus import TARGETS
from bench.report import header, parallel_map, row
from bench.toolchain import describe_failure, run, scratch_folder

from . import hazards, limbs, loops, pressure
from .modes import COLUMNS, EDITS, MODES, cells, compile_in_mode, print_forms, require
from .targets import EMULATORS, execute, link, variant_flags


def write_csmith(seed, folder):
    # Csmith writes a file to its working directory. With half the default number of functions, a
    # program takes half the time.
    source = folder / "program.c"
    source.write_text(run(["env", "-C", folder, "csmith", "--seed", str(seed), "--max-funcs", "5"]))
    return ["-I/usr/include/csmith", source]


def write_generated(generator, seed, folder):
    source = folder / "program.cpp"
    source.write_text(generator.program(seed))
    return ["-std=c++20", source]


def write_hazards(seed, folder):
    # Once LLVM 22 has vectorised some checks, it loads their values a second time by itself.
    return ["-fno-slp-vectorize", *write_generated(hazards, seed, folder)]


def cause_of(error):
    complaint = re.search(r".*(Bad machine code|error:|ERROR:).*", str(error.stderr))
    status = getattr(error, "returncode", "timeout")
    return complaint[0][:200] if complaint else f"{Path(error.cmd[0]).name} ends with {status}"


@dataclass(frozen=True)
class Generator:
    title: str
    write: Callable[[int, Path], list]
    libraries: tuple[str, ...]
    # For each target, in full and in CI's slice.
    counts: tuple[int, int]
    # Some of Csmith's programs never end. Most of the others take milliseconds.
    may_hang: bool = False
    # The kinds of edit that a full run must make. Any other must make the first.
    needed: tuple[str, ...] = ("reordered",)
    # The targets that get no other cores and extensions.
    plain: tuple[str, ...] = ()

    def compare(self, tools, target, seed):
        """Returns each mode's counts of edits, or None if stock's program is at fault."""
        with scratch_folder() as folder:
            bitcode, code, program = (folder / name for name in ("p.bc", "p.o", "p"))
            variant = [] if target in self.plain else variant_flags(target, seed)
            flags = [*TARGETS[target].split(), *variant, "-c", "-emit-llvm"]
            arguments = ["-filetype=obj", bitcode, "-o", code]

            def output(seconds):
                link(tools, target, [code, *self.libraries], program)
                return execute(target, program, seconds)

            try:
                run([*tools.clang(plugin=False), *flags, *self.write(seed, folder), "-o", bitcode])
                run([*tools.llc(plugin=False), "-verify-machineinstrs", *arguments])
                expected = output(0.5 if self.may_hang else 60)
            except subprocess.SubprocessError as error:
                if not self.may_hang:
                    print(f"Stock fails on {target}, seed {seed}: {cause_of(error)}")
                return None
            edits = []
            for mode in MODES:
                case = f"{self.title}, {target}, seed {seed}, {mode}"
                before = code.read_bytes()
                try:
                    edits.append(compile_in_mode(tools, mode, seed, arguments, folder))
                    printed = expected if code.read_bytes() == before else output(60)
                except subprocess.CalledProcessError as error:
                    printed = describe_failure(error)
                if printed != expected:
                    # LLVM's own pipeliner can lose a value that is carried for several turns.
                    run([*tools.llc(plugin=False), "-O0", *arguments])
                    require(printed == output(60), f"{case}: {printed}")
                    print(f"Stock fails on {target}, seed {seed}: only our result is that of -O0")
                    return None
            return edits

    def check(self, tools, quick, first_seed, count, targets):
        header(self.title, "Programs that agree", *COLUMNS)
        wanted = count or self.counts[quick]
        everything = []
        for place, target in enumerate(EMULATORS):
            if target not in targets:
                continue
            # Each target gets other programs.
            seeds = itertools.count(first_seed + 100000 * place)
            results, tried = [], 0
            while len(results) < wanted:
                require(tried < 2 * wanted + 8, f"stock fails on most programs for {target}")
                batch = list(itertools.islice(seeds, wanted - len(results)))
                work = partial(self.compare, tools, target)
                results += filter(None, parallel_map(work, batch, os.cpu_count(), target))
                tried += len(batch)
            row(target, len(results), *cells(results))
            everything += results
        needed = self.needed[: 1 if quick or count else None]
        row("All", len(everything), *cells(everything, needed=needed))
        print_forms(everything)


CSMITH = Generator("Csmith", write_csmith, (), (100, 2), may_hang=True)
LIBRARIES = ("-lstdc++", "-lm")
PRESSURE = Generator(
    "High pressure", partial(write_generated, pressure), LIBRARIES, (750, 6), needed=EDITS[:-2]
)
LIMBS = Generator(
    "Multi-word arithmetic", partial(write_generated, limbs), (), (200, 2), needed=("rebuilt",)
)
HAZARDS = Generator("Hazards", write_hazards, LIBRARIES, (200, 3))
# qemu-i386 reads past the operands of some AVX instructions, and into the unmapped pages.
LOOPS = Generator(
    "Counted loops",
    partial(write_generated, loops),
    (),
    (200, 1),
    needed=("pipelined",),
    plain=("i686",),
)
