"""Plot real spills against llc's time, for each effort and device, as an SVG file."""

import argparse
import math
from pathlib import Path

from . import svg
from .corpus import SETS
from .report import header, row
from .spills import Outcome, compile_set
from .toolchain import Toolchain

EFFORTS = ("FAST", "WIDE", "DEEP", "MAX")
# A CPU takes many minutes for the others.
CPU_EFFORTS = ("FAST", "DEEP")
COLOURS = {"CPU": "#b3572c", "CUDA": "#0b6fc2", "OPENCL": "#14733c"}
LEFT, RIGHT, TOP, BOTTOM = 70, 610, 40, 300
Point = tuple[float, int]


def efforts_on(device: str) -> tuple[str, ...]:
    return CPU_EFFORTS if device == "CPU" else EFFORTS


def draw(title: str, stock_spills: int, curves: dict[str, list[Point]]) -> str:
    slowest = max(time for curve in curves.values() for time, _ in curve)
    doublings = max(1, math.ceil(math.log2(slowest) + 0.1))
    step = 10 ** math.floor(math.log10(stock_spills))
    steps = stock_spills // step + 1
    shapes: list[str] = []

    def place(time: float, spills: float) -> tuple[int, int]:
        x = LEFT + (RIGHT - LEFT) * math.log2(time) / doublings
        return round(x), round(BOTTOM - (BOTTOM - TOP) * spills / (steps * step))

    def text(x: int, y: int, words: object, anchor: str = "middle", fill: str = "#333") -> None:
        shapes.append(svg.text(x, y, words, anchor, fill))

    for level in range(0, (steps + 1) * step, step):
        shapes.append(svg.line([place(1, level), place(2**doublings, level)], "#ddd"))
        text(LEFT - 8, place(1, level)[1] + 4, level, "end")
    for power in range(doublings + 1):
        text(place(2**power, 0)[0], BOTTOM + 18, f"{2**power}x")
    text(LEFT, 22, f"Spills and reloads in {title}", "start")
    text((LEFT + RIGHT) // 2, BOTTOM + 40, "llc's time over stock")
    stock = place(1, stock_spills)
    text(stock[0] + 10, stock[1], "stock", "start")
    for number, (device, curve) in enumerate(curves.items()):
        points = [place(*point) for point in curve]
        shapes.append(svg.line([stock, *points], COLOURS[device]))
        text(RIGHT, TOP + 20 + 16 * number, device, "end", COLOURS[device])
        for effort, (x, y) in zip(efforts_on(device), points, strict=True):
            shapes.append(f'<circle cx="{x}" cy="{y}" r="4" fill="{COLOURS[device]}"/>')
            text(x, y + (-9, 18, 32)[number], effort, fill=COLOURS[device])
    return svg.document(640, 350, shapes)


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("output", type=Path)
    parser.add_argument("--of", choices=SETS, default="x86-kernels", help="the set")
    parser.add_argument("--devices", nargs="+", choices=COLOURS, default=list(COLOURS))
    parser.add_argument("--repeats", type=int, default=3, help="the fastest counts; MAX runs once")


def main(tools: Toolchain, options: argparse.Namespace) -> None:
    def fastest(how: Toolchain, repeats: int, *, plugin: bool) -> Outcome:
        runs = [compile_set(how, options.of, plugin=plugin) for _ in range(repeats)]
        return min(runs, key=lambda outcome: outcome.seconds)

    stock = fastest(tools, options.repeats, plugin=False)
    curves: dict[str, list[Point]] = {device: [] for device in options.devices}
    header("Device", "Effort", "Spills", "llc time")
    for device, curve in curves.items():
        on_device = tools.with_keys(f"DEVICE={device}", "FALLBACK=ERROR")
        # This starts the server and opens the device.
        compile_set(on_device.with_keys("EFFORT=FAST"), options.of, plugin=True)
        for effort in efforts_on(device):
            repeats = 1 if effort == "MAX" else options.repeats
            ours = fastest(on_device.with_keys(f"EFFORT={effort}"), repeats, plugin=True)
            curve.append((ours.seconds / stock.seconds, ours.spills))
            row(device, effort, ours.spills, f"{curve[-1][0]:.2f}x")
    options.output.write_text(draw(options.of, stock.spills, curves))
