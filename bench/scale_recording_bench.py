"""Recording many threads, processes and samples, and large programs, beside perf."""

import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import ROOT, Bench, Figure, Word, amount, times_as_much
from record_bench import COMPILE, PERF_RECORD

# Adds 200,000 processes and 10 million samples, which take ten minutes more.
IS_LONG = bool(os.environ.get("HOTSPUR_BENCH_TENFOLD"))
PERF_STACKS = ["-F", "1000", "--call-graph", "dwarf", "--user-callchains"]
MEMORY_LIMIT_MB = 200
HIGHEST_RATE_HZ = 50_000
CHROMIUM = [
    *("chromium", "--headless", "--no-sandbox", "--disable-gpu", "--user-data-dir=profile"),
    *("--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"),
    *("--screenshot=page.png", "busy_page.html"),
]
NO_BUS = {"DBUS_SYSTEM_BUS_ADDRESS": "disabled:", "DBUS_SESSION_BUS_ADDRESS": "disabled:"}


@dataclass
class Recording:
    wall_s: float
    own_cpu_s: float  # With resolving.
    numbers: dict[str, float]  # The target's CPU time, and the recorder's memory.
    summary: dict[str, Any]


class Rig:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self.usage = bench.build("bench/usage.c")
        self.peak_memory = bench.build("bench/peak_memory.c")

    def record(self, *command: Word, rate_hz: int = 1000) -> Recording:
        bench = self.bench
        options: list[Word] = ["-q", "--force", "-o", "r.hsp", "-F", str(rate_hz)]
        recorder: list[Word] = [self.peak_memory, bench.hotspur, "record", *options]
        run = bench.run(*recorder, self.usage, *command, env=NO_BUS)
        numbers = run.numbers()
        return Recording(run.wall_s, numbers["own_cpu_s"], numbers, bench.summary())


def memory(measure: str, recording: Recording) -> Figure:
    resident_mb, anonymous_mb = (recording.numbers[f"{k}_mb"] for k in ("resident", "anonymous"))
    return Figure(
        measure,
        amount(resident_mb, "MB"),
        outcome=f"{amount(anonymous_mb, 'MB')} anonymous",
        target=f"< {MEMORY_LIMIT_MB} MB",
        is_met=resident_mb < MEMORY_LIMIT_MB,
    )


def completeness(recording: Recording, kind: str, count: int) -> Figure:
    """`usage` and `crowd` are one thread and one process each."""
    summary = recording.summary
    seen, lost = summary[kind] - 2, summary["lost_records"] + summary["lost_samples"]
    error = summary["cpu_s"] / recording.numbers["cpu_s"] - 1
    return Figure(
        "Those in the result, and its CPU time to `getrusage`",
        f"{seen:,}, {error:+.2%}",
        outcome=f"{lost:,} records counted as lost",
        target="all or counted; within 3%",
        is_met=(seen == count or lost > 0) and abs(error) <= 0.03,
    )


def crowd(rig: Rig, program: Path, kind: str, counts: list[int], at_once: int) -> Iterator[Figure]:
    smaller = None
    for count in counts:
        command: list[Word] = [program, kind, str(count), str(at_once)]
        bare_s = rig.bench.run(*command).wall_s
        recording = rig.record(*command)
        perf_s = rig.bench.run(*PERF_RECORD, *PERF_STACKS, *command).wall_s
        outcome = f"{recording.wall_s / bare_s:.2f}× and {perf_s / bare_s:.2f}× the bare run"
        name = f"**{count:,} {kind}**, from start to finished result"
        yield Figure(name, amount(recording.wall_s, "s"), amount(perf_s, "s"), outcome)
        yield completeness(recording, kind, count)
        if smaller:
            name = "The recorder's CPU time (peer: a tenth as many)"
            yield times_as_much(name, recording.own_cpu_s, smaller.own_cpu_s, "s", 11)
        yield memory("Its memory", recording)
        smaller = recording


def samples(rig: Rig) -> Iterator[Figure]:
    program, thread_count = rig.bench.build("bench/many_stacks.c", "-pthread"), 2
    smaller = None
    for count in [100_000, 1_000_000] + [10_000_000] * IS_LONG:
        seconds = count / HIGHEST_RATE_HZ / thread_count
        recording = rig.record(program, str(thread_count), str(seconds), rate_hz=HIGHEST_RATE_HZ)
        taken, lost = recording.summary["samples"], recording.summary["lost_samples"]
        yield memory(f"Memory for **{taken:,} samples** ({lost:,} more were lost)", recording)
        if smaller:
            ours, peer = (one.numbers["anonymous_mb"] for one in (recording, smaller))
            yield times_as_much("Its anonymous part (peer: a tenth as many)", ours, peer, "MB", 1.5)
            name = "The recorder's CPU time (peer: a tenth as many)"
            yield times_as_much(name, recording.own_cpu_s, smaller.own_cpu_s, "s", 11)
        smaller = recording


def large_programs(rig: Rig) -> Iterator[Figure]:
    for source in ("tests/workloads/regex.cpp", "bench/busy_page.html"):
        shutil.copy(ROOT / source, rig.bench.folder)
    for name, command in (("clang", COMPILE.split()), ("Chromium", CHROMIUM)):
        recording = rig.record(*command, rate_hz=10_000)
        yield memory(f"Memory for **{name}**, {recording.summary['samples']:,} samples", recording)


def run(bench: Bench) -> Iterator[Figure]:
    rig, program = Rig(bench), bench.build("bench/crowd.c", "-pthread")
    yield from crowd(rig, program, "threads", [500, 5_000, 50_000], 5_000)
    yield from crowd(rig, program, "processes", [2_000, 20_000] + [200_000] * IS_LONG, 2)
    yield from samples(rig)
    yield from large_programs(rig)
