"""Compile the corpus to preprocessed source and bitcode, one folder for each set.

Third-party code comes from Debian's packages; `scripts/install-packages corpus` gets them.
The folder needs no headers afterwards, so it can be copied to another machine.
"""

import argparse
import os
import shutil
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from .report import parallel_map
from .toolchain import ROOT, Toolchain, run, scratch_folder

TARGETS = {
    "x86": "-march=x86-64-v3 -fPIC",
    "a64": "--target=aarch64-linux-gnu -mcpu=cortex-a55 -fPIC -idirafter /usr/include",
    "rv64": "--target=riscv64-linux-gnu -mcpu=sifive-u74 -fPIC -idirafter /usr/include",
    "i686": "--target=i686-linux-gnu -march=pentium4 -mfpmath=sse -fPIC -idirafter /usr/include",
    "m7": "--target=thumbv7em-linux-gnueabihf -mcpu=cortex-m7 -idirafter /usr/include",
    "a7": "--target=arm-linux-gnueabihf -mcpu=cortex-a7 -fPIC -idirafter /usr/include",
    "gcn": "--cuda-device-only --offload-arch=gfx906 -mcode-object-version=4 --rocm-path=/usr"
    " --no-gpu-bundle-output",
}
CPUS = [name for name in TARGETS if name != "gcn"]
CPU_SETS = [f"{cpu}-{kind}" for kind in ("kernels", "general") for cpu in CPUS]
SETS = [*CPU_SETS, "gcn"]
# It has only bitcode.
TRITON = "triton"
# The last release whose wheel holds whole kernels.
TRITON_WHEEL = "triton==3.1.0"
DEVICE_LIBRARIES = Path("/usr/lib/x86_64-linux-gnu/amdgcn/bitcode")
PREPROCESSED = {".c": ".i", ".cpp": ".ii", ".hip": ".hipi"}
CRATES = Path("/usr/share/cargo/registry")


@dataclass(frozen=True)
class Unit:
    """One preprocessed file of the corpus, with its bitcode beside it."""

    source: Path

    @property
    def name(self) -> str:
        return f"{self.source.parent.name}/{self.source.stem}"

    @property
    def bitcode(self) -> Path:
        return self.source.with_suffix(".bc")

    @property
    def target_flags(self) -> list[str]:
        target = self.source.parent.name.partition("-")[0]
        libraries = [f"--rocm-device-lib-path={self.source.parent / 'device-libs'}"]
        return TARGETS[target].split() + (libraries if target == "gcn" else [])

    @property
    def flags(self) -> list[str]:
        # The driver takes preprocessed HIP for a bundle, which this is not.
        # It also names a symbol after its command line, unless -cuid is given.
        hip = ["-xhip", "-nogpuinc", "-cuid=0"]
        return self.target_flags + (hip if self.source.suffix == ".hipi" else [])


def crate(name: str) -> Path:
    found = sorted(CRATES.glob(f"{name}-[0-9]*"))
    return found[-1] if found else sys.exit(f"librust-{name}-dev is not installed")


def sources_of(set_name: str) -> list[Path]:
    own = ROOT / "bench/sources"
    cpu, _, kind = set_name.partition("-")
    if cpu == "gcn":
        return [own / "rocprim.hip", own / "tiles.hip"]
    if kind == "general":
        return [own / f"{name}.c" for name in ("stb_image", "stb_vorbis", "stb_write", "xxhash")]
    blake3, ring = crate("blake3") / "c", crate("ring") / "crypto"
    sources = [ROOT / "examples/lbm.c", own / "eigen.cpp", blake3 / "blake3_portable.c"]
    if cpu != "rv64":
        sources += [ring / "curve25519/curve25519.c", ring / "fipsmodule/aes/aes_nohw.c"]
    if cpu in ("a64", "a7"):
        sources += [blake3 / "blake3_neon.c"]
    if cpu == "x86":
        sources += [blake3 / "blake3_sse41.c", blake3 / "blake3_avx2.c"]
        sources += [ring / "poly1305/poly1305_vec.c"]
    return sources


def build_set(tools: Toolchain, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if folder.name == "gcn":
        shutil.copytree(DEVICE_LIBRARIES, folder / "device-libs", dirs_exist_ok=True)

    def build_unit(source: Path) -> None:
        unit = Unit(folder / (source.stem + PREPROCESSED[source.suffix]))
        includes = ["-I/usr/include/eigen3", f"-I{crate('ring')}/include"]
        command = [
            *tools.clang(plugin=False),
            *unit.target_flags,
            "-DNDEBUG",
            *includes,
            str(source),
        ]
        run([*command, "-E", "-o", unit.source])
        run([*command, "-c", "-emit-llvm", "-o", unit.bitcode])

    parallel_map(build_unit, sources_of(folder.name), os.cpu_count(), f"building {folder.name}")
    (folder / "complete").touch()


def build_triton(tools: Toolchain, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with scratch_folder() as scratch:
        run([sys.executable, "-m", "venv", scratch])
        run([scratch / "bin/pip", "install", "--no-deps", TRITON_WHEEL])
        run([scratch / "bin/python", ROOT / "bench/sources/triton_kernels.py", scratch])
        for module in scratch.glob("*.ll"):
            target = ["-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx942"]
            run([tools.program("opt"), *target, module, "-o", folder / f"{module.stem}.bc"])
    (folder / "complete").touch()


def units(tools: Toolchain, *set_names: str) -> list[Unit]:
    """Builds the sets that are missing."""
    found = []
    for name in set_names:
        # Later clangs reject Debian 12's HIP headers, but their llc reads this bitcode.
        builder = replace(tools, llvm=19) if name == "gcn" else tools
        folder = tools.corpus / f"llvm-{builder.llvm}" / name
        if not (folder / "complete").exists():
            (build_triton if name == TRITON else build_set)(builder, folder)
        found += [Unit(path) for path in sorted(folder.glob("*.bc" if name == TRITON else "*.*i"))]
    return found


def dump_regions(tools: Toolchain, set_names: list[str], folder: Path) -> None:
    dumping = tools.with_keys(f"DUMP_REGIONS={folder}", "EFFORT=FAST", "DEVICE=CPU", "TRIALS=NO")
    llc = dumping.llc(plugin=True)
    parallel_map(
        lambda unit: run([*llc, unit.bitcode, "-o", os.devnull]),
        units(tools, *set_names),
        os.cpu_count(),
        "dumping regions",
    )


def add_sets_option(parser: argparse.ArgumentParser, default: list[str]) -> None:
    choices = {*SETS, *default}
    parser.add_argument("--sets", nargs="+", choices=choices, default=default, metavar="SET")


def add_options(parser: argparse.ArgumentParser) -> None:
    add_sets_option(parser, [*SETS, TRITON])


def main(tools: Toolchain, options: argparse.Namespace) -> None:
    print(f"{len(units(tools, *options.sets))} files are ready in {tools.corpus}")
