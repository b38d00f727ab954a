"""Resolving inlines and lines, beside `perf report --inline --sort srcline`."""

import os
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import ROOT, Bench, Figure, times_less

PART_COUNT = 12
PERF_RECORD = ["perf", "record", "-q", "-e", "cpu-clock", "-F", "1000", "-o", "perf.data"]
PERF_REPORT = ["perf", "report", "--stdio", "--inline", "--sort", "srcline"]


def build_program(bench: Bench) -> Path:
    def compile_part(part: int) -> Path:
        output = bench.folder / f"part{part}.o"
        command = ["g++", "-O2", "-g", "-c", f"-DPART={part}", "-o", str(output)]
        subprocess.run([*command, ROOT / "bench" / "large.cpp"], check=True)
        return output

    program = bench.folder / "large"
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        parts = list(pool.map(compile_part, range(PART_COUNT)))
    subprocess.run(["g++", *parts, "-o", program], check=True)
    return program


def run(bench: Bench) -> Iterator[Figure]:
    program = build_program(bench)
    bench.record("--no-resolve", program)
    resolve = bench.run(bench.hotspur, "resolve", "r.hsp")
    report = bench.run(bench.hotspur, "report", "hotspots", "r.hsp", "--group-by", "file,line")
    ours_s = resolve.wall_s + report.wall_s

    # The peer has it easier: it records no stacks, so it looks up only the sampled addresses.
    bench.run(*PERF_RECORD, program)
    size_mb = program.stat().st_size / 1e6
    name = f"Resolving and reporting lines, {size_mb:.0f} MB of C++ (peer: no stacks)"
    yield times_less(name, ours_s, bench.run(*PERF_REPORT).wall_s, "s", 20)
    cores = resolve.cpu_s / resolve.wall_s
    yield Figure("Cores that `resolve` keeps busy", f"{cores:.2f}")
