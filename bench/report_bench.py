"""Queries on large made-up results, beside SQLite grouping as many rows."""

import sqlite3
import time
from collections.abc import Iterator

from harness import ROOT, Bench, Figure, amount, times_as_much

SAMPLE_COUNT = 5_000_000
STACK_COUNT = 100_000
SQLITE_ROW_COUNT = 500_000


def make_result(bench: Bench, name: str, sample_count: int, stack_count: int, *more: str) -> None:
    libraries = [ROOT / "build" / f"libhotspur_{layer}.a" for layer in ("store", "base")]
    flags = ["-I", ROOT / "src", "-D_GNU_SOURCE", *libraries, "-lzstd", "-ldeflate", "-lm"]
    writer = bench.build("bench/big_result.c", *map(str, flags))
    bench.run(writer, name, str(sample_count), str(stack_count), *more)


def report_s(bench: Bench, *arguments: str) -> float:
    """The whole command: opening, the query and its text."""
    return min(bench.run(bench.hotspur, "report", *arguments).wall_s for _ in range(3))


def sqlite_row_ns() -> float:
    database = sqlite3.connect(":memory:")
    database.execute("create table samples (thread, function, weight)")
    rows = ((i % 16, i * 7919 % 20000, 1000000) for i in range(SQLITE_ROW_COUNT))
    database.executemany("insert into samples values (?, ?, ?)", rows)
    start_s = time.monotonic()
    database.execute("select function, sum(weight) from samples group by function").fetchall()
    return (time.monotonic() - start_s) * 1e9 / SQLITE_ROW_COUNT


def run(bench: Bench) -> Iterator[Figure]:
    make_result(bench, "large.hsp", SAMPLE_COUNT, STACK_COUNT)
    make_result(bench, "small.hsp", SAMPLE_COUNT // 10, STACK_COUNT // 10)
    make_result(bench, "varied.hsp", SAMPLE_COUNT, STACK_COUNT * 10)

    large_s = report_s(bench, "hotspots", "large.hsp")
    name = "`hotspots` on 5 million samples, for each (peer: SQLite, self time only)"
    ours_ns, peer_ns = large_s * 1e9 / SAMPLE_COUNT, sqlite_row_ns()
    outcome = f"{peer_ns / ours_ns:.1f}× less"
    yield Figure(
        name,
        amount(ours_ns, "ns"),
        amount(peer_ns, "ns"),
        outcome,
        "≤ 20 ns",
        ours_ns <= 20,
    )
    name = "The same, against a result a tenth the size"
    yield times_as_much(name, large_s, report_s(bench, "hotspots", "small.hsp"), "s", 10)
    name = "`summary`, against a result a tenth the size"
    summary_s = report_s(bench, "summary", "large.hsp")
    yield times_as_much(name, summary_s, report_s(bench, "summary", "small.hsp"), "s", 3)
    regroup_s = report_s(bench, "hotspots", "large.hsp", "--group-by", "thread,function")
    yield Figure("`hotspots`, grouped by thread and function", amount(regroup_s, "s"))
    varied_s = report_s(bench, "bottom-up", "varied.hsp")
    yield Figure("`bottom-up` on 5 million samples of 1 million stacks", amount(varied_s, "s"))
