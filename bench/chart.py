"""Draws the chart of docs/performance.md from a run of programs.py. It needs matplotlib.

python bench/programs.py cuda --json times.json
python bench/chart.py times.json docs/programs.svg --hardware "an H100"
"""

from __future__ import annotations

import argparse
import json
from importlib import import_module
from pathlib import Path

from programs import OURS, Table, columns_of


def draw(table: Table, hardware: str, path: Path) -> None:
    """A row for each program, with a mark at each peer's time over ours."""
    pyplot = import_module("matplotlib.pyplot")
    # Text stays text, and the same times give the same file.
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": OURS})
    figure, axes = pyplot.subplots(figsize=(8, 1.5 + 0.3 * len(table)), layout="constrained")
    axes.set(xscale="log", yticks=range(len(table)), yticklabels=list(table))
    axes.axvline(1, color="black", linewidth=1, label=OURS)
    peers = [column for column in columns_of(table) if column != OURS]
    for peer, marker in zip(peers, "osD^", strict=False):
        marks = [(row[peer] / row[OURS], y) for y, row in enumerate(table.values()) if peer in row]
        axes.scatter(*zip(*marks, strict=True), marker=marker, label=peer, alpha=0.8, zorder=2)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter("")
    axes.set_xlabel(f"Time over outsize's on {hardware}. Left of the line, outsize loses.")
    axes.invert_yaxis()
    axes.grid(color="0.9")
    figure.legend(loc="outside upper center", ncols=len(peers) + 1, frameon=False)
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("times", type=Path)
    parser.add_argument("chart", type=Path)
    parser.add_argument("--hardware", required=True)
    options = parser.parse_args()
    draw(json.loads(options.times.read_text()), options.hardware, options.chart)


if __name__ == "__main__":
    main()
