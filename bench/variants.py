"""Builds a workload into a library, with GCC, stock LLVM, or a plugin and its keys.

Builds are kept in the corpus, in a folder for each plugin and list of keys. A key that names a
file counts by that name alone.
"""

import functools
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .frontend import bitcode, digest, make_once, store, unscheduled_objects
from .gcc import assembly_from_gcc
from .report import parallel_map
from .spills import count_spills
from .suite import Workload
from .toolchain import Toolchain, run, scratch_folder, stats_keys

# Otherwise a change in one place would move all later code and data across cache lines.
ALIGN_CODE = ("-align-all-functions=6", "-align-loops=64")
LINKING = ("-shared", "-fuse-ld=lld", "-Wl,--gc-sections,-z,defs,-z,separate-loadable-segments")


@dataclass(frozen=True)
class Built:
    """Builds of the same code have the same library. Only the plugin writes stats."""

    library: Path
    assembly: Path
    stats: Path

    @property
    def is_from_gcc(self) -> bool:
        return self.assembly.parent.name == "gcc"

    @property
    def spills(self) -> int:
        return count_spills(self.assembly.read_text())


@functools.cache
def release_digest(plugin: Path, server: Path) -> str:
    """The server counts too, since it may run the search."""
    return digest(plugin, server if server.exists() else "")


def link(tools: Toolchain, workload: Workload, assembly: Path) -> Path:
    clang, others = tools.clang(plugin=False), unscheduled_objects(tools, workload)
    with scratch_folder() as scratch:
        code, exports = scratch / "code.o", scratch / "exports"
        run([*clang, "-c", assembly, "-o", code])
        exports.write_text(f"{{ global: {workload.name}Workload; local: *; }};")
        inputs = [*others, code]
        command = [*clang, *LINKING, f"-Wl,--version-script={exports},--as-needed"]
        return make_once(
            store(tools) / "libraries" / f"{workload.name}-{digest(*LINKING, *inputs)}.so",
            lambda output: run([*command, *inputs, "-lstdc++", "-lm", "-o", output]),
        )


def build(tools: Toolchain, workload: Workload, *, plugin: bool, tune: str = "") -> Built:
    """May be called from several threads."""
    source = bitcode(tools, workload, tune)
    variant = "".join(["stock", *tools.llc_flags])
    if plugin:
        variant = digest(release_digest(tools.plugin, tools.optsched), *tools.keys)
    name = f"{workload.name}-{digest(source.parent.name, *ALIGN_CODE)}"
    assembly = store(tools) / "variants" / variant / f"{name}.s"
    stats = assembly.with_suffix(".jsonl")

    def generate(output: Path) -> None:
        stats.unlink(missing_ok=True)
        llc = tools.with_keys(*stats_keys(stats)).llc(plugin=plugin)
        run([*llc, *ALIGN_CODE, source, "-o", output])

    make_once(assembly, generate)
    return Built(link(tools, workload, assembly), assembly, stats)


def build_with_gcc(tools: Toolchain, workload: Workload, tune: str) -> Built:
    assembly = assembly_from_gcc(tools, workload, tune)
    return Built(link(tools, workload, assembly), assembly, assembly.with_suffix(".jsonl"))


def build_all(
    tools: Toolchain, workloads: Sequence[Workload], *, plugin: bool, tune: str = ""
) -> list[Built]:
    return parallel_map(
        lambda workload: build(tools, workload, plugin=plugin, tune=tune),
        workloads,
        os.cpu_count(),
        "building workloads",
    )
