"""Draw the figures that `runtime --json` saved as an SVG bar chart, one workload to a row."""

import argparse
import json
import math
import sys
from pathlib import Path
from statistics import geometric_mean

from . import svg
from .report import percent_change
from .suite import HALVES

COLOURS = ("#0b6fc2", "#14733c", "#6b4fa1")
WIDTH, LEFT, RIGHT, TOP, BAR = 720, 170, 690, 46, 7


def draw(title: str, ratios: dict[str, list[float]], columns: list[str], step: int = 5) -> str:
    percents = [(ratio - 1) * 100 for own in ratios.values() for ratio in own]
    least = (math.floor(min(*percents, 0) / step) - 1) * step
    most = math.ceil(max(*percents, 0) / step) * step
    pitch = max(BAR * len(columns) + 3, 14)
    bottom = TOP + pitch * len(ratios)

    def across(percent: float) -> int:
        return round(LEFT + (RIGHT - LEFT) * (percent - least) / (most + step - least))

    shapes = [svg.text(10, 18, f"{title} Left is faster.")]
    for number, name in enumerate(columns):
        x = RIGHT - 90 * (len(columns) - number)
        shapes += [svg.box(x, 9, 10, 10, COLOURS[number]), svg.text(x + 14, 18, name)]
    for percent in range(least + step, most + step, step):
        x = across(percent)
        shapes.append(svg.line([(x, TOP - 4), (x, bottom)], "#e4e4e4" if percent else "#333"))
        shapes.append(svg.text(x, TOP - 9, f"{percent:+}%" if percent else "0", "middle"))
    for place, (name, own) in enumerate(ratios.items()):
        y = TOP + pitch * place
        shapes.append(svg.text(LEFT - 8, y + pitch - 6, name, "end"))
        ends = [across((ratio - 1) * 100) for ratio in own]
        for number, end in enumerate(ends):
            start, colour = min(end, across(0)), COLOURS[number]
            shapes.append(svg.box(start, y + BAR * number, abs(end - across(0)), BAR - 1, colour))
        label = ", ".join(map(percent_change, own))
        shapes.append(svg.text(max(*ends, across(0)) + 5, y + pitch - 6, label, colour="#666"))
    return svg.document(WIDTH + 50, bottom + 8, shapes)


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("figures", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--columns", nargs="+", default=["FAST", "WIDE"], metavar="VARIANT")
    parser.add_argument("--half", choices=HALVES, default="report")


def main(_: object, options: argparse.Namespace) -> None:
    results = [r for r in json.loads(options.figures.read_text()) if r["half"] == options.half]
    timed = list(results[0]["variants"]) if results else []
    if not set(options.columns) <= set(timed) or len(options.columns) > len(COLOURS):
        sys.exit(f"--columns takes up to {len(COLOURS)} of that half's variants: {timed}")
    changed, unchanged = {}, []
    for result in results:
        own = [result["variants"][name] for name in options.columns]
        if all(figures["same_as_stock"] for figures in own):
            unchanged.append([1.0] * len(own))
        else:
            changed[result["workload"]] = [figures["time_over_stock"] for figures in own]
    rows = dict(sorted(changed.items(), key=lambda item: item[1]))
    if unchanged:
        rows[f"{len(unchanged)} with stock's code"] = unchanged[0]
    columns = zip(*changed.values(), *unchanged, strict=True)
    rows[f"Geometric mean of all {len(results)}"] = list(map(geometric_mean, columns))
    options.output.write_text(draw("Change in run time from stock.", rows, options.columns))
