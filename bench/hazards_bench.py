"""What --analysis memory-access costs a target, beside a bare run and a plain recording."""

import os
import shutil
from collections.abc import Iterator
from statistics import median

from harness import ROOT, Bench, Figure, Word

ANALYSIS = ["--analysis", "memory-access"]
PAIR_COUNT = 11
LIMIT = 0.10


def slowdown(bench: Bench, measure: str, script: str) -> Figure:
    """`script` is for the shell. It is timed from inside, without the recorder's start."""
    timed: list[Word] = [
        "bash",
        "-c",
        f"echo start $EPOCHREALTIME; {script}; echo end $EPOCHREALTIME",
    ]
    ours, plain = [], []
    for _ in range(PAIR_COUNT):
        runs = [bench.run(*timed), bench.record(*timed), bench.record(*ANALYSIS, *timed)]
        bare_s, plain_s, ours_s = (run.numbers()["end"] - run.numbers()["start"] for run in runs)
        ours.append(ours_s / bare_s - 1)
        plain.append(plain_s / bare_s - 1)
    return Figure(
        f"Slowdown of {measure} (peer: a plain recording)",
        f"{median(ours):+.1%}",
        f"{median(plain):+.1%}",
        f"{bench.summary()['bursts']:,} bursts",
        f"≤ {LIMIT:.0%}",
        median(ours) <= LIMIT,
    )


def run(bench: Bench) -> Iterator[Figure]:
    kernels = bench.build("tests/workloads/hazards/kernels.c", "-DWIDTH=16", "-DCALL_COUNT=40000")
    shutil.copy(ROOT / "build" / "hotspur", bench.folder / "input")
    scripts = {
        "planted hazards": f"{kernels} >/dev/null",
        "`zstd -3`": "zstd -q -3 --single-thread -c input input input input >/dev/null",
    }
    for name, script in scripts.items():
        yield slowdown(bench, name, script)
        everywhere = f"{script} & " * len(os.sched_getaffinity(0)) + "wait"
        yield slowdown(bench, f"{name} on every core", everywhere)
