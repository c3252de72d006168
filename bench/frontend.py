"""Compiles each workload to bitcode once, so that a variant of it costs only llc.

Files are named after a digest of their inputs, so an edit never meets a stale one. Packages'
headers are not part of the digest: delete the corpus after upgrading them.
"""

import hashlib
import os
import threading
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from . import corpus
from .corpus import TARGETS, Unit, crate
from .report import parallel_map
from .suite import FOLDER, HALVES, Workload, locate, select
from .toolchain import Toolchain, run

SETS = [f"x86-{half}" for half in HALVES]
LOCKS: defaultdict[Path, threading.Lock] = defaultdict(threading.Lock)


def digest(*parts: str | Path) -> str:
    """A path stands for its file's contents."""
    contents = (part.read_bytes() if isinstance(part, Path) else part.encode() for part in parts)
    return hashlib.sha256(b"\0".join(contents)).hexdigest()[:12]


def make_once(path: Path, make: Callable[[Path], object]) -> Path:
    """Makes the file under another name first, so that an interrupted run leaves no part of it."""
    with LOCKS[path]:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            partial = path.with_name(f"{path.name}.{os.getpid()}")
            make(partial)
            partial.rename(path)
    return path


def store(tools: Toolchain) -> Path:
    return tools.corpus / f"llvm-{tools.llvm}" / "runtime"


def driver_flags() -> list[str]:
    """For code that includes workloads/Libraries.h."""
    return [f"-I{FOLDER}", f"-I{crate('blake3')}/c", "-I/usr/include/eigen3"]


def compile_source(tools: Toolchain, source: str, suffix: str, *flags: str) -> Path:
    path = locate(source)
    flags = (*TARGETS["x86"].split(), "-DNDEBUG", "-c", *flags)
    command = [*tools.clang(plugin=False), *flags, *driver_flags(), f"-I{crate('ring')}/include"]
    key = digest(*flags, path, *sorted(FOLDER.glob("*.h")))
    return make_once(
        store(tools) / "sources" / f"{path.stem}-{key}{suffix}",
        lambda output: run([*command, path, "-o", output]),
    )


def unscheduled_objects(tools: Toolchain, workload: Workload) -> list[Path]:
    """Has a section for each symbol, so that the linker can drop the other workloads."""
    return [
        compile_source(tools, source, ".o", "-ffunction-sections", "-fdata-sections")
        for source in (workload.driver, *workload.helpers)
    ]


def bitcode(tools: Toolchain, workload: Workload, tune: str = "") -> Path:
    """Holds only what the workload can reach, so that no other code is searched or counted."""
    flags = [*workload.flags, *([f"-mtune={tune}"] if tune else [])]
    whole = compile_source(tools, workload.source, ".bc", "-emit-llvm", *flags)
    entries = ",".join(workload.entries)
    pruning = ["-passes=internalize,globaldce", f"-internalize-public-api-list={entries}"]
    return make_once(
        store(tools) / "bitcode" / digest(whole.name, entries) / f"{workload.name}.bc",
        lambda output: run([tools.program("opt"), *pruning, whole, "-o", output]),
    )


def units(tools: Toolchain, set_name: str) -> list[Unit]:
    """Like the corpus's, but also knows the halves, whose units have only bitcode."""
    if set_name not in SETS:
        return corpus.units(tools, set_name)
    workloads = select(set_name.removeprefix("x86-"))
    return parallel_map(
        lambda each: Unit(bitcode(tools, each)), workloads, os.cpu_count(), f"building {set_name}"
    )
