"""Importing a perf.data with stack copies and reporting it, beside `perf report`."""

import shutil
from collections.abc import Iterator

from harness import ROOT, Bench, Figure, Word, times_less

RECORD = ["perf", "record", "-q", "-e", "cpu-clock", "--user-callchains", "-m", "4M"]
COMPILE = "clang++ -O2 -DWIDE_TOO -c regex.cpp -o /dev/null"
PERF_REPORT = "perf report --stdio --no-children --no-inline"


def cost(bench: Bench, usage: Word, script: str, run_count: int) -> tuple[float, float]:
    """The least wall time, and the peak memory of the largest process."""
    runs = [bench.run(usage, "sh", "-c", f"{script} >/dev/null") for _ in range(run_count)]
    return min(run.wall_s for run in runs), runs[0].numbers()["peak_mb"]


def compare(bench: Bench, usage: Word, name: str, *recording: Word) -> Iterator[Figure]:
    bench.run(*RECORD, *recording)
    ours = (
        f"{bench.hotspur} import -q --force -o r.hsp perf.data && {bench.hotspur} report bottom-up"
    )
    time_s, peak_mb = cost(bench, usage, ours, 3)
    perf_time_s, perf_peak_mb = cost(bench, usage, PERF_REPORT, 1)
    name += f" ({bench.size_bytes('perf.data') / 1e6:,.0f} MB)"
    yield times_less(f"Import and report, {name}", time_s, perf_time_s, "s", 5)
    yield times_less("Its memory", peak_mb, perf_peak_mb, "MB", 5)


def run(bench: Bench) -> Iterator[Figure]:
    usage, split = bench.build("bench/usage.c"), bench.build("examples/split.c")
    shutil.copy(ROOT / "tests" / "workloads" / "regex.cpp", bench.folder)
    whole = ["-F", "1000", "--call-graph", "dwarf,65528"]
    usual = ["-F", "4000", "--call-graph", "dwarf"]
    yield from compare(bench, usage, "clang with 64 KiB copies", *whole, *COMPILE.split())
    yield from compare(bench, usage, "clang with 8 KiB copies", *usual, *COMPILE.split())
    yield from compare(bench, usage, "`split` with 8 KiB copies", *usual, split, "3")
