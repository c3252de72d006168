"""The targets, and the settings that a seed picks for one module."""

import random
from dataclasses import dataclass

RDNA = ("gfx1010", "gfx1030", "gfx1100", "gfx1151", "gfx1200")
GPUS = ("gfx803", "gfx906", "gfx908", "gfx90a", "gfx942", "gfx950", *RDNA)
WITH_XNACK = ("gfx906", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1010")
WITH_UNIFIED_AGPRS = ("gfx90a", "gfx942", "gfx950")
WITH_AGPRS = ("gfx908", *WITH_UNIFIED_AGPRS)
CPUS = {
    "x86-64-v3": ("x86_64-linux-gnu", ()),
    "atom": ("x86_64-linux-gnu", ()),
    "pentium4": ("i686-linux-gnu", ()),
    "cortex-m7": ("thumbv7em-none-eabihf", ()),
    "cortex-a7": ("thumbv7-linux-gnueabihf", ()),
    "cortex-a55": ("aarch64-linux-gnu", ()),
    "sifive-u74": ("riscv64-linux-gnu", ("+d",)),
    "cortex-a72": ("aarch64-linux-gnu", ()),
}
# On these, faster code may spill more by default.
JUDGED_BY_TIME = tuple(cpu for cpu in CPUS if cpu != "cortex-a72")
# The slower an effort, the fewer modules it gets.
# Without a GPU these take many seconds for a region, so they get small modules.
SLOW_EFFORTS = ("MAX", "WIDE")
EFFORTS = (*("FAST", "DEEP") * 3, "FAST", *SLOW_EFFORTS)


def targets(llvm):
    """`+spills` is TRADE_SPILLS_PERCENT=0, and `+ipra` is -enable-ipra.

    With `+rdc`, lld compiles two units, as for -fgpu-rdc.
    """
    gpus = [gpu for gpu in GPUS if gpu != "gfx950" or llvm >= 22]
    cpus = [*CPUS, *(f"{cpu}+spills" for cpu in JUDGED_BY_TIME)]
    # On 32-bit x86, LLVM itself crashes under it where a callee returns on the x87.
    with_ipra = [f"{cpu}+ipra" for cpu in cpus if not cpu.startswith("pentium4")]
    return [*gpus, "gfx906+rdc", "gfx1100+rdc", *cpus, *with_ipra]


@dataclass(frozen=True)
class Machine:
    triple: str
    cpu: str
    features: tuple[str, ...]

    @property
    def is_gpu(self):
        return self.cpu in GPUS

    @property
    def is_rdna(self):
        return self.cpu in RDNA

    @property
    def wave_size(self):
        return 32 if "+wavefrontsize32" in self.features else 64

    @property
    def flags(self):
        return [f"-mtriple={self.triple}", f"-mcpu={self.cpu}", f"-mattr={','.join(self.features)}"]


@dataclass(frozen=True)
class Configuration:
    target: str
    seed: int
    machine: Machine
    effort: str

    @property
    def name(self):
        return f"{self.target}:{self.seed}"

    @property
    def keys(self):
        return [f"EFFORT={self.effort}", *["TRADE_SPILLS_PERCENT=0"] * ("+spills" in self.target)]

    @property
    def judges_by_time(self):
        return self.machine.cpu in JUDGED_BY_TIME and "+spills" not in self.target

    @property
    def ipra(self):
        return self.target.endswith("+ipra")

    @property
    def rdc(self):
        return self.target.endswith("+rdc")


def gpu_features(gpu, dice):
    features = []
    if gpu in WITH_XNACK:
        features += dice.choice([[], ["+xnack"], ["-xnack"]])
    if gpu in RDNA:
        features.append(dice.choice(["+wavefrontsize32", "+wavefrontsize64"]))
        features += dice.choice([[], ["+cumode"]])
    return tuple(features)


def configure(target, seed):
    cpu = target.split("+")[0]
    if cpu in CPUS:
        triple, features = CPUS[cpu]
    else:
        triple, features = "amdgcn-amd-amdhsa", gpu_features(cpu, random.Random(f"{target}{seed}"))
    return Configuration(target, seed, Machine(triple, cpu, features), EFFORTS[seed % len(EFFORTS)])


def plan(llvm, quick):
    """The slice has one module for each target, and one at WIDE."""
    fast = len(EFFORTS) - len(SLOW_EFFORTS)
    if quick:
        spread = [configure(target, index % fast) for index, target in enumerate(targets(llvm))]
        return [configure("gfx906", EFFORTS.index("WIDE")), *spread]
    return [configure(target, seed) for target in targets(llvm) for seed in range(len(EFFORTS))]
