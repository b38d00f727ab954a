"""Recording and reporting, beside `perf record --call-graph dwarf,65528` and `perf report`."""

import math
import shutil
from collections.abc import Iterator
from statistics import median

from harness import ROOT, Bench, Figure, Word, times_as_much, times_less

PERF_RECORD = ["perf", "record", "-q", "-e", "cpu-clock", "-o", "perf.data"]
# Recent kernels give an ordinary user no stacks without --user-callchains. Its rings are as ours.
PERF_STACKS = ["-F", "1000", "--call-graph", "dwarf,65528", "--user-callchains", "-m", "4M"]
COMPILE = "clang++ -O2 -DWIDE_TOO -c regex.cpp -o /dev/null"
WANTED_CPU_S = 10


def whole_share(bench: Bench) -> float:
    summary = bench.summary()
    return float(1 - summary["broken_stacks"] / summary["samples"])


def perf_whole_share(bench: Bench) -> float:
    """A whole stack has reached the C library's start-up code."""
    script = bench.run("perf", "script", "-F", "ip,sym", "--no-inline", "--max-stack", "4096")
    stacks = [stack for stack in script.output.split("\n\n") if stack.strip()]
    return sum("__libc_start" in stack for stack in stacks) / len(stacks)


def whole_stacks(measure: str, ours: float, peer: float, target: float) -> Figure:
    return Figure(measure, f"{ours:.2%}", f"{peer:.2%}", "", f"≥ {target:.1%}", ours >= target)


def compiler(bench: Bench) -> Iterator[Figure]:
    usage = bench.build("bench/usage.c")
    shutil.copy(ROOT / "tests" / "workloads" / "regex.cpp", bench.folder)
    count = max(1, round(WANTED_CPU_S / bench.run(*COMPILE.split()).cpu_s))
    workload: list[Word] = [usage, "sh", "-c", "; ".join([COMPILE] * count)]

    recording = bench.record(*workload)
    report = bench.run(usage, "sh", "-c", f"{bench.hotspur} report bottom-up r.hsp >/dev/null")
    perf_recording = bench.run(*PERF_RECORD, *PERF_STACKS, *workload)
    perf_report = bench.run(
        usage, "sh", "-c", "perf report --stdio --no-children --no-inline >/dev/null"
    )
    target, summary = recording.numbers(), bench.summary()

    name = f"Whole stacks, clang ({summary['samples']:,} samples)"
    yield whole_stacks(name, whole_share(bench), perf_whole_share(bench), 0.995)
    delay_s = report.end_s - target["end_s"]
    perf_delay_s = perf_report.end_s - perf_recording.numbers()["end_s"]
    yield times_less("Target's exit to a bottom-up report", delay_s, perf_delay_s, "s", 20)
    size_mb, perf_size_mb = bench.size_bytes() / 1e6, bench.size_bytes("perf.data") / 1e6
    yield times_less("File size", size_mb, perf_size_mb, "MB", 200)
    peak_mb, perf_peak_mb = report.numbers()["peak_mb"], perf_report.numbers()["peak_mb"]
    yield times_less("Report memory", peak_mb, perf_peak_mb, "MB", 10)

    own = recording.cpu_s / target["cpu_s"] - 1
    perf_own = perf_recording.cpu_s / perf_recording.numbers()["cpu_s"] - 1
    name = "Recorder's CPU time, with resolving, to the target's"
    yield Figure(name, f"{own:.1%}", f"{perf_own:.1%}", "", "< 4%", own < 0.04)
    sampling = summary["recorder_cpu_s"] / target["cpu_s"]
    yield Figure("The part of that before the target's exit", f"{sampling:.1%}")
    error = summary["cpu_s"] / target["cpu_s"] - 1
    name = "Total CPU time, to `getrusage`"
    yield Figure(name, f"{error:+.2%}", "", "", "within 3%", abs(error) <= 0.03)

    bench.record("sh", "-c", f'for i in $(seq "$(nproc)"); do {COMPILE} & done; wait')
    lost = bench.summary()["lost_samples"]
    yield Figure("Lost samples with every core busy", str(lost), "", "", "0", lost == 0)


def recursion(bench: Bench) -> Iterator[Figure]:
    workload: list[Word] = [bench.build("tests/workloads/stacks.c"), "two_callers"]
    bench.record(*workload)
    bench.run(*PERF_RECORD, *PERF_STACKS, *workload)
    name = "Whole stacks, recursion 3,000 deep"
    yield whole_stacks(name, whole_share(bench), perf_whole_share(bench), 0.95)
    totals = {row["function"]: row["total_s"] for row in bench.rows("hotspots")}
    share = totals["seldom"] / (totals["seldom"] + totals["often"])
    yield known_share("Share of one of its two callers", share, 0.25, bench)


def known_share(measure: str, share: float, truth: float, bench: Bench) -> Figure:
    margin = 1.96 * math.sqrt(truth * (1 - truth) / bench.summary()["samples"])
    target = f"{truth:.1%} ± {margin:.1%}"
    return Figure(measure, f"{share:.1%}", "", "", target, abs(share - truth) <= margin)


def split(bench: Bench) -> Iterator[Figure]:
    truth = bench.record(bench.build("examples/split.c"), "4").numbers()
    times = {row["function"]: row["self_s"] for row in bench.rows("hotspots")}
    for name, seconds in truth.items():
        share, true_share = times[name] / sum(times.values()), seconds / sum(truth.values())
        yield known_share(f"5:3:2 split, `{name}`", share, true_share, bench)


def time_taken(bench: Bench) -> Iterator[Figure]:
    """Runs alternate, so that a noisy spell hits all alike."""
    gaps = bench.build("bench/gaps.c")
    rounds = [
        [
            bench.run(gaps).numbers()["taken"],
            bench.record("-F", "4000", gaps).numbers()["taken"],
            bench.run(*PERF_RECORD, "-F", "4000", gaps).numbers()["taken"],
        ]
        for _ in range(5)
    ]
    alone, ours, peer = (100 * median(shares) for shares in zip(*rounds))
    name = "Time taken from the target at 4 kHz (peer: no stacks)"
    yield times_as_much(name, ours - alone, peer - alone, "%", 1.5)


def empty_run(bench: Bench) -> Iterator[Figure]:
    """Runs alternate, and each writes a new file."""
    usage = bench.build("bench/usage.c")

    def wall_s(*command: Word) -> float:
        """Timed by a small parent, as forking this process can take as long as the run."""
        return bench.run(usage, *command).numbers()["wall_s"]

    stacks = ["--call-graph", "dwarf", "--user-callchains"]
    rounds = [
        [
            wall_s(bench.hotspur, "record", "-o", f"{i}.hsp", "--", "true"),
            wall_s("perf", "record", "-o", f"{i}.data", "--", "true"),
            wall_s("perf", "record", "-o", f"{i}-stacks.data", *stacks, "--", "true"),
        ]
        for i in range(21)
    ]
    ours, plain, with_stacks = (1000 * median(times) for times in zip(*rounds))
    yield times_less("`record` of `true`, with its summary", ours, plain, "ms", 10)
    yield times_less("The same (peer: with `--call-graph dwarf`)", ours, with_stacks, "ms", 10)


def run(bench: Bench) -> Iterator[Figure]:
    for part in (compiler, recursion, split, time_taken, empty_run):
        yield from part(bench)
