"""Builds a workload with GCC, at the same level and for the same processor as with LLVM."""

import re
from pathlib import Path

from .corpus import TARGETS, crate
from .frontend import digest, driver_flags, make_once, store
from .suite import Workload, locate
from .toolchain import Toolchain, run, scratch_folder

# GCC would ignore clang's hints, and so keep the loops that the workloads unroll.
HINTS = {
    r"unroll\s*$": "GCC unroll 256",
    r"unroll (\d+)": r"GCC unroll \1",
    r"nounroll": "GCC unroll 1",
    r"clang loop vectorize\(assume_safety\).*": "GCC ivdep",
}


def assembly_from_gcc(tools: Toolchain, workload: Workload, tune: str) -> Path:
    source = locate(workload.source)
    command = ["gcc", "-O3", "-w", "-DNDEBUG", *TARGETS["x86"].split(), *workload.flags]
    command += ["-fno-semantic-interposition", "-falign-functions=64", "-falign-loops=64"]
    command += [f"-mtune={tune or 'generic'}", "-ffunction-sections", "-fdata-sections"]
    command += ["-std=gnu++17"] if source.suffix == ".cpp" else []
    text = run([*command, *driver_flags(), f"-I{crate('ring')}/include", "-E", source])
    for theirs, ours in HINTS.items():
        text = re.sub(f"^#pragma {theirs}", f"#pragma {ours}", text, flags=re.M)

    def generate(output: Path) -> None:
        with scratch_folder() as scratch:
            translated = scratch / ("code.ii" if source.suffix == ".cpp" else "code.i")
            translated.write_text(text)
            run([*command, "-S", translated, "-o", output])

    return make_once(store(tools) / "variants/gcc" / f"{digest(*command, text)}.s", generate)
