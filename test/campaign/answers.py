"""The corpus's libraries, built with the plugin, must give their published test vectors."""

import os
from pathlib import Path

from bench.corpus import units
from bench.frontend import driver_flags
from bench.report import header, parallel_map, row
from bench.toolchain import run, scratch_folder

from .modes import MODES
from .targets import EMULATORS, execute, link

DRIVER = Path(__file__).with_name("KnownAnswers.c")


def compile_libraries(tools, target, folder):
    def compile_unit(unit):
        code = folder / f"{unit.source.stem}.o"
        flags = [*unit.flags, "-mllvm", "-verify-machineinstrs"]
        run([*tools.clang(plugin=True), *flags, "-c", unit.source, "-o", code])
        return code

    files = units(tools, f"{target}-kernels", f"{target}-general")
    return parallel_map(compile_unit, files, os.cpu_count(), f"compiling for {target}")


def check(tools, quick):
    header("Known answers", "Mode", "Passed")
    for target in ["x86"] if quick else EMULATORS:
        for mode, keys in MODES.items():
            with scratch_folder() as folder:
                objects = compile_libraries(tools.with_keys(*keys), target, folder)
                inputs = [*driver_flags(), DRIVER, *objects, "-lstdc++", "-lm"]
                link(tools, target, inputs, folder / "answers")
                row(target, mode, ", ".join(execute(target, folder / "answers", 60).splitlines()))
