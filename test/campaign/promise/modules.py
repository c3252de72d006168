"""Generates a module of functions that call each other."""

import random
from dataclasses import dataclass, field

from . import bodies
from .configurations import SLOW_EFFORTS, WITH_AGPRS

# Stands for a callee that the compiler cannot see.
UNKNOWN = "?"
BOUNDS = [None, None, (1, 1024), (1, 256), (128, 768), (64, 64), (256, 256), (1024, 1024)]
# What clang infers. Without it, every caller holds v31 and so needs 32 VGPRs.
NO_IMPLICIT_INPUTS = " ".join(
    f'"amdgpu-no-{name}"'
    for name in (
        *(f"{kind}-id-{axis}" for kind in ("workitem", "workgroup") for axis in "xyz"),
        *("dispatch-ptr", "dispatch-id", "queue-ptr", "implicitarg-ptr"),
    )
)


@dataclass
class Function:
    name: str
    callees: list[str] = field(default_factory=list)
    # Nothing in the module calls a root. On a GPU it is a kernel.
    root: bool = False
    bounds: tuple[int, int] | None = None
    text: str = ""


class Generator:
    def __init__(self, configuration):
        self.configuration = configuration
        self.gpu = configuration.machine.is_gpu
        self.dice = random.Random(configuration.name)
        self.functions = {}
        self.small = configuration.effort in SLOW_EFFORTS
        body = self.new_body()
        self.real, self.pointer = body.real, body.pointer
        self.parameters = f"{self.pointer} noalias %in, {self.pointer} noalias %out, i32 %n"
        self.callee_lds = self.gpu and self.chance(0.25)
        # Whether the module has recursion and unknown callees.
        self.opaque = self.chance(0.4) and not self.small
        self.attributes = f'nounwind "target-cpu"="{configuration.machine.cpu}"'
        self.attributes += f' "target-features"="{",".join(configuration.machine.features)}"'

    def new_body(self):
        return bodies.Body(self.dice, self.gpu)

    def chance(self, probability):
        return self.dice.random() < probability

    def work(self, body, shape=None):
        light = [bodies.mixing, bodies.mixing, bodies.streaming]
        if not self.gpu:
            light = [bodies.updating, bodies.updating, bodies.updating, bodies.mixing]
        shape = shape or self.dice.choice(light)
        # Enough values to cost waves, even in the large register files of gfx10 and later.
        scale = 2 if self.configuration.machine.is_rdna else 1
        sizes = {
            bodies.mixing: (10, 19) if self.gpu else (3, 10),
            bodies.updating: (3, 7),
            bodies.streaming: (10, 32),
            bodies.crowded: (44 * scale, 64 * scale) if self.gpu else (20, 40),
        }
        size = self.dice.randint(*sizes[shape])
        if self.small:
            shape, size = (bodies.mixing if self.gpu else bodies.updating), self.dice.randint(4, 6)
        if self.chance(0.15):
            return bodies.in_loop(body, lambda: shape(body, size))
        return shape(body, size)

    def use_lds(self, body, name, value):
        """Returns the variable's definition."""
        size = self.dice.choice([512, 2048, 6000, 10000, 16384])
        address = body.value(f"getelementptr float, ptr addrspace(3) @{name}.lds, i32 %n")
        body.do(f"store volatile float {value}, ptr addrspace(3) {address}")
        return f"@{name}.lds = internal addrspace(3) global [{size} x i8] undef, align 4\n"

    def call(self, body, callee):
        target = f"@{callee}"
        if callee == UNKNOWN:
            target = "@external"
            if self.chance(0.6):
                target = body.value(f"load volatile ptr, {self.pointer} @table")
        arguments = f"{self.pointer} {body.source}, {self.pointer} {body.sink}, i32 %n"
        return body.value(f"call {self.real} {target}({arguments})")

    def hold_across_calls(self, body, callees):
        """Volatile accesses keep the values live, in whatever registers the callees leave."""
        if self.gpu:
            count = self.dice.randint(*self.dice.choice([(6, 16), (6, 16), (32, 46)]))
        else:
            registers = 16 if self.configuration.machine.triple.startswith("x86") else 32
            count = registers - self.dice.randint(2, 9)
        held = [body.load(volatile=True) for _ in range(count)]
        result = body.total([self.call(body, callee) for callee in callees])
        for index, value in enumerate(held):
            body.store(body.combine("fmul", value, result), index, volatile=True)
        return result

    def define_callee(self, function, body, result, preamble=""):
        body.do(f"ret {self.real} {result}")
        linkage = self.dice.choice(["internal", "internal", "hidden", "dso_local", "weak_odr"])
        if self.configuration.rdc:
            linkage = "hidden"
        attributes = f"noinline {self.attributes}"
        if not self.opaque:
            attributes += " norecurse"
        if self.gpu and not self.opaque:
            attributes += f" {NO_IMPLICIT_INPUTS}"
        head = f"{linkage} {self.real} @{function.name}({self.parameters}) {attributes}"
        self.define(function, preamble, head, body)

    def define(self, function, preamble, head, body):
        function.text = "\n".join([f"{preamble}define {head} {{", *body.lines, "}\n"])
        self.functions[function.name] = function

    def add_leaf(self, name):
        body = self.new_body()
        result = self.work(body, bodies.crowded if self.chance(0.1) else None)
        lds = self.use_lds(body, name, result) if self.callee_lds and self.chance(0.5) else ""
        self.define_callee(Function(name), body, result, lds)

    def add_fat(self):
        """Its registers pin the occupancy of every caller."""
        registers = ["v63", "v100", "v127", "s90"]
        registers += ["a60"] * (self.configuration.machine.cpu in WITH_AGPRS)
        body = self.new_body()
        body.do(f'call void asm sideeffect "", "~{{{self.dice.choice(registers)}}}"()')
        self.define_callee(Function("fat"), body, "0.0")

    def add_middle(self, name, callees):
        body = self.new_body()
        results = [self.work(body)] if self.chance(0.5) else []
        if name in callees or "pong" in callees:
            stop = body.value("icmp eq i32 %n, 0")
            body.do(f"br i1 {stop}, label %stop, label %deeper")
            body.label("stop")
            body.do(f"ret {self.real} {body.total([body.load(), *results])}")
            body.label("deeper")
        results.append(self.hold_across_calls(body, callees))
        self.define_callee(Function(name, callees), body, body.total(results))

    def kernel_attributes(self, function, plain_bounds):
        bounds = plain_bounds or self.dice.choice(BOUNDS)
        function.bounds = bounds or (1, 1024)
        attributes = ['"amdgpu-flat-work-group-size"="{},{}"'.format(*bounds)] if bounds else []
        if not plain_bounds and self.chance(0.25):
            waves = self.dice.choice(["2", "4", "6", "8", "1,3", "2,4", "4,6", "4,8"])
            attributes.append(f'"amdgpu-waves-per-eu"="{waves}"')
        if not self.opaque:
            attributes.append(NO_IMPLICIT_INPUTS.replace('"amdgpu-no-workitem-id-x"', ""))
        return " ".join(attributes)

    def add_root(self, name, callees, shape=None, plain_bounds=None):
        """With `plain_bounds`, only those and its registers limit a kernel's occupancy."""
        function, body = Function(name, callees, root=True), self.new_body()
        if self.gpu:
            lane = body.value("call i32 @llvm.amdgcn.workitem.id.x()")
            body.source, body.sink = body.address("%in", lane), body.address("%out", lane)
        results = [self.work(body, shape)] if shape or self.chance(0.2) else []
        if "fat" in callees:
            self.call(body, "fat")
        elif callees:
            results.append(self.hold_across_calls(body, callees))
        result = body.total(results)
        body.store(result, 255)
        has_lds = self.gpu and not plain_bounds and self.chance(0.3)
        lds = self.use_lds(body, name, result) if has_lds else ""
        body.do("ret void")
        head = f"void @{name}({self.parameters}) {self.attributes}"
        if self.gpu:
            head = (
                f"protected amdgpu_kernel {head} {self.kernel_attributes(function, plain_bounds)}"
            )
        self.define(function, lds, head, body)

    def add_functions(self):
        small = self.small
        callable_ = [f"leaf{index}" for index in range(1 if small else 3 if self.gpu else 8)]
        for name in callable_:
            self.add_leaf(name)
        for index in range(self.dice.randint(0, 0 if small else 2)):
            self.add_middle(f"chain{index}", [callable_[-1]])
            callable_.append(f"chain{index}")
        if self.opaque:
            kind = self.dice.choice(["recursive", "ping", "forward"])
            callee = {"recursive": "recursive", "ping": "pong", "forward": UNKNOWN}[kind]
            self.add_middle(kind, [callee, self.dice.choice(callable_)])
            if kind == "ping":
                self.add_middle("pong", ["ping"])
            callable_ += [kind, UNKNOWN]
        roots = [([name],) for name in callable_] + [([], bodies.crowded, (256, 256))]
        if not small:
            roots += [(self.dice.sample(callable_, 2),), ([], bodies.crowded)]
            roots += [([], bodies.streaming), *[([], bodies.streaming, (1, 1024))] * 2]
        if self.gpu and self.chance(0.4):
            self.add_fat()
            roots.append((["fat"], bodies.crowded))
        for index, arguments in enumerate(roots):
            self.add_root(f"root{index}", *arguments)

    def units(self):
        """One text, or the roots and their callees apart."""
        functions = list(self.functions.values())
        # LLVM compiles callees first only under IPRA, whatever their place in the module.
        self.dice.shuffle(functions)
        head = f'target triple = "{self.configuration.machine.triple}"\n'
        head += "declare i32 @llvm.amdgcn.workitem.id.x()\n" * self.gpu
        table = ""
        if self.opaque:
            head += f"declare {self.real} @external({self.parameters})\n"
            table = f"@table = protected {'addrspace(1) ' * self.gpu}global ptr @leaf0\n"
        callees = [function for function in functions if not function.root]
        if not self.configuration.rdc:
            return [head + table + "".join(function.text for function in functions)]
        declared = [f"declare hidden {self.real} @{f.name}({self.parameters})\n" for f in callees]
        roots = [function.text for function in functions if function.root]
        imported = "@table = external protected addrspace(1) global ptr\n" * self.opaque
        return [
            "".join([head, imported, *declared, *roots]),
            "".join([head, table, *(function.text for function in callees)]),
        ]


def generate(configuration):
    """Returns the functions by name, and the text of each unit."""
    generator = Generator(configuration)
    generator.add_functions()
    return generator.functions, generator.units()
