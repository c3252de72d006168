"""Compiles a module, and collects what LLVM and the plugin said."""

from dataclasses import dataclass

from bench.toolchain import Record, read_stats, run

from .printed import Printed, add_spill_costs, read_assembly, read_remarks


@dataclass
class Build:
    printed: dict[str, Printed]
    stats: dict[str, Record]
    remarks: dict[str, Record]

    def reordered(self, name):
        return self.stats.get(name, {}).get("outcome") == "applied"


class Builder:
    def __init__(self, tools, configuration, units, folder):
        self.tools = tools.with_keys(*configuration.keys, "DEVICE=CPU", "THREADS=1")
        self.configuration = configuration
        self.folder = folder
        self.inputs = []
        for index, text in enumerate(units):
            path = folder / f"unit{index}.ll"
            path.write_text(text)
            if configuration.rdc:
                # opt adds the data layout, which lld insists on.
                run([tools.program("opt"), path, "-o", path.with_suffix(".bc")])
            self.inputs.append(path.with_suffix(".bc") if configuration.rdc else path)

    def run_llc(self, tools, plugin, assembly, record):
        flags = [*self.configuration.machine.flags, *["-enable-ipra"] * self.configuration.ipra]
        flags += [f"-pass-remarks-output={record}", "-pass-remarks-filter=regalloc|optsched"]
        run([*tools.llc(plugin=plugin), *flags, *self.inputs, "-o", assembly], timeout=600)

    def run_lld(self, tools, plugin, assembly, record):
        machine = self.configuration.machine
        command = [tools.program("ld.lld"), "-shared", "--lto-O3", "--lto-CGO3", "--lto-emit-asm"]
        command += [f"-plugin-opt=mcpu={machine.cpu}"]
        command += [f"-plugin-opt=-mattr={','.join(machine.features)}"]
        command += ["-plugin-opt=-amdgpu-internalize-symbols"]
        command += ["--opt-remarks-filename", record, "--opt-remarks-passes", "regalloc|optsched"]
        if plugin:
            # lld reads its options before it loads plugins.
            command = ["env", f"OPTSCHED_OPTIONS={' '.join(tools.keys)}", *command]
            command.append(f"--load-pass-plugin={tools.plugin}")
        run([*command, *self.inputs, "-o", assembly.with_suffix("")], timeout=600)
        # LLVM 19 writes to the very name that it is given, and 22 adds a suffix.
        written = [assembly.with_suffix(suffix) for suffix in (".lto.s", "")]
        next(path for path in written if path.exists()).replace(assembly)

    def build(self, label, *keys, plugin=True):
        assembly, record, stats = (self.folder / f"{label}.{end}" for end in ("s", "yaml", "jsonl"))
        stats.write_text("")
        tools = self.tools.with_keys(f"STATS_FILE={stats}", *keys)
        (self.run_lld if self.configuration.rdc else self.run_llc)(tools, plugin, assembly, record)
        printed = read_assembly(tools, self.configuration.machine, assembly)
        remarks = read_remarks(record)
        add_spill_costs(printed, remarks)
        claims = {
            remark["Function"]: remark
            for remark in remarks
            if (remark["Pass"], remark["Kind"], remark["Name"])
            == ("optsched", "Passed", "allocated")
        }
        records = {entry["function"]: entry for entry in read_stats(stats, "function")}
        return Build(printed, records, claims)

    def build_only(self, label, names, *keys):
        """Leaves LLVM's order in all functions but these, which `ours` must have compiled."""
        regions = read_stats(self.folder / "ours.jsonl", "region")
        chosen = [f"{r['function']}:{r['region']}" for r in regions if r["function"] in names]
        selection = ("SCHEDULE_SPECIFIC_REGIONS=YES", f"REGIONS_TO_SCHEDULE={','.join(chosen)}")
        return self.build(label, *selection, *keys)
