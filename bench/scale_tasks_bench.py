"""Long recordings: that time follows the work, no task is lost, and memory and size stay level."""

import os
from collections.abc import Iterator
from dataclasses import dataclass

from harness import ROOT, Bench, Figure, Word, amount, times_as_much

INCLUDE = f"-I{ROOT / 'include'}"
MILLION = 1_000_000
MEMORY_LIMIT_MB = 200
BYTES_A_SAMPLE = 8
SHORT_S, LONG_S = 5, 45
ENDLESS_QUERY = (
    "with recursive c(x) as (select 1 union all select x + 1 from c)"
    " select max(length(hex(x * x))) from c"
)


@dataclass
class Cost:
    task_count: int
    lost_count: int
    wall_s: float
    peak_mb: float


def cost(bench: Bench, usage: Word, program: Word, task_count: int) -> Cost:
    record: list[Word] = [bench.hotspur, "record", "--force", "-o", "r.hsp"]
    run = bench.run(usage, *record, program, str(task_count))
    summary = bench.summary()
    lost_count = task_count - summary["tasks"] + summary["lost_annotations"]
    return Cost(task_count, lost_count, run.wall_s, run.numbers()["peak_mb"])


def growth(kind: str, small: Cost, large: Cost) -> Iterator[Figure]:
    measure = f"Recording {large.task_count // MILLION:,} million {kind} (peer: a tenth of them)"
    yield times_as_much(measure, large.wall_s, small.wall_s, "s", 11)
    yield Figure(
        "The recorder's peak memory",
        amount(large.peak_mb, "MB"),
        amount(small.peak_mb, "MB"),
        f"{large.peak_mb / small.peak_mb:.2f}×",
        f"< {MEMORY_LIMIT_MB} MB",
        large.peak_mb < MEMORY_LIMIT_MB,
    )
    is_met = large.lost_count == small.lost_count == 0
    yield Figure("Tasks lost", f"{large.lost_count:,}", f"{small.lost_count:,}", "", "0", is_met)


def tasks(bench: Bench, kind: str, source: str, task_count: int) -> Iterator[Figure]:
    usage, program = bench.build("bench/usage.c"), bench.build(source, INCLUDE)
    counts = [task_count // 10, task_count]
    if os.environ.get("HOTSPUR_BENCH_TENFOLD"):
        counts.append(task_count * 10)
    costs = [cost(bench, usage, program, count) for count in counts]
    for small, large in zip(costs, costs[1:]):
        yield from growth(kind, small, large)


def steady_run(bench: Bench, duration_s: int) -> tuple[int, int]:
    bench.record("--duration", str(duration_s), "sqlite3", ":memory:", ENDLESS_QUERY)
    return bench.size_bytes(), bench.summary()["samples"]


def sample_size(measure: str, size_bytes: int, sample_count: int) -> Figure:
    each = size_bytes / sample_count
    return Figure(
        measure, amount(each, "B"), target=f"< {BYTES_A_SAMPLE}", is_met=each < BYTES_A_SAMPLE
    )


def samples(bench: Bench) -> Iterator[Figure]:
    short_bytes, short_count = steady_run(bench, SHORT_S)
    long_bytes, long_count = steady_run(bench, LONG_S)
    measure = f"A sample on disk: what SQLite's result grows by from {SHORT_S} s to {LONG_S} s"
    yield sample_size(measure, long_bytes - short_bytes, long_count - short_count)
    measure = f"The same: the whole result of {LONG_S} s, with its names and code"
    yield sample_size(measure, long_bytes, long_count)


def run(bench: Bench) -> Iterator[Figure]:
    yield from tasks(bench, "back-to-back tasks", "bench/task_pairs.c", 100 * MILLION)
    kind = "tasks with values, counters, markers and frames"
    yield from tasks(bench, kind, "bench/task_mixture.c", 20 * MILLION)
    yield from samples(bench)
