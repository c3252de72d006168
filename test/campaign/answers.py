"""The corpus's libraries, built with the plugin, must give their published test vectors."""

from pathlib import Path

from bench.report import header, row
from bench.runtime import compile_libraries, driver_flags
from bench.toolchain import scratch_folder

from .modes import MODES
from .targets import EMULATORS, execute, link

DRIVER = Path(__file__).with_name("KnownAnswers.c")


def check(tools, quick):
    header("Known answers", "Mode", "Passed")
    for target in ["x86"] if quick else EMULATORS:
        for mode, keys in MODES.items():
            with scratch_folder() as folder:
                objects = compile_libraries(
                    tools.with_keys(*keys),
                    target,
                    folder / "objects",
                    plugin=True,
                    flags=["-mllvm", "-verify-machineinstrs"],
                )
                inputs = [*driver_flags(), DRIVER, *objects, "-lstdc++", "-lm"]
                link(tools, target, inputs, folder / "answers")
                row(target, mode, ", ".join(execute(target, folder / "answers", 60).splitlines()))
