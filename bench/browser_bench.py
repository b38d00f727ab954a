"""The viewer in Chromium, on a large result and one a tenth its size, beside speedscope."""

import csv
import subprocess
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from big_results import make_result
from harness import ROOT, Bench, Figure, Run, amount

SAMPLE_COUNT = 5_000_000
STACK_COUNT = 200_000
MS, MB = 1e-3, 1e6


def write_folded(bench: Bench, result: str) -> Path:
    """Each distinct stack once, with its milliseconds: the least that speedscope could be given."""
    options = ["--format", "csv", "--group-by", "function"]
    tree = bench.run(bench.hotspur, "report", "top-down", result, *options).output
    path = bench.folder / f"{result}.txt"
    stack: list[str] = []
    with path.open("w") as folded:
        for row in csv.DictReader(tree.splitlines()):
            stack[int(row["depth"]) :] = [row["function"]]
            if weight := round(float(row["self_s"]) / MS):
                folded.write(f"{';'.join(stack)} {weight}\n")
    return path


def measure(subject: str, path: Path) -> dict[str, float]:
    command = ["npm", "run", "--silent", "measure", "--", subject, str(path)]
    output = subprocess.check_output(command, cwd=ROOT / "ui", text=True)
    return Run(output, 0, 0, 0).numbers()


def measure_thrice(path: Path) -> dict[str, float]:
    runs = [measure("hotspur", path) for _ in range(3)]
    return {name: median(one[name] for one in runs) for name in runs[0]}


def run(bench: Bench) -> Iterator[Figure]:
    make_result(bench, "large.hsp", SAMPLE_COUNT, STACK_COUNT, "tasks")
    make_result(bench, "tenth.hsp", SAMPLE_COUNT // 10, STACK_COUNT // 10, "tasks")
    large, tenth = (measure_thrice(bench.folder / name) for name in ("large.hsp", "tenth.hsp"))
    peer = measure("speedscope", write_folded(bench, "large.hsp"))

    for title, name, scale, unit, limit in [
        ("The summary's first numbers", "first_numbers_s", 1, "s", None),
        ("The whole first screen, with its timeline", "first_screen_s", 1, "s", 2),
        ("A pan or zoom, from key to drawing: median", "median_move_s", MS, "ms", 50),
        ("The same: slowest of 48", "slowest_move_s", MS, "ms", 50),
        ("The tab's memory, at most", "tab_bytes", MB, "MB", 300),
    ]:
        yield Figure(
            title,
            amount(large[name] / scale, unit),
            f"speedscope: {amount(peer[name] / scale, unit)}" if name in peer else "",
            f"{large[name] / tenth[name]:.1f}× that at a tenth the size",
            f"< {limit} {unit}" if limit else "",
            large[name] / scale < limit if limit else None,
        )
