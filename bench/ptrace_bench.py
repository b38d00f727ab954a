"""The ptrace collector, beside the perf collector."""

from collections.abc import Iterator
from statistics import median

from harness import Bench, Figure, times_as_much

COLLECTORS = ["ptrace", "perf"]


def time_taken(bench: Bench) -> Iterator[Figure]:
    """Runs alternate, so that a noisy spell hits all alike."""
    gaps = bench.build("bench/gaps.c")
    ways = [["--collector", name] for name in COLLECTORS] + [["--collector=ptrace", "-F", "1000"]]
    rounds = [
        [bench.run(gaps).numbers()["usually_taken"]]
        + [bench.record(*way, gaps).numbers()["usually_taken"] for way in ways]
        for _ in range(5)
    ]
    alone, *shares = (100 * median(column) for column in zip(*rounds))
    ours, peer, as_often = (share - alone for share in shares)
    name = "Time taken from the target at the default rate"
    if min(ours, peer, as_often) <= 0:
        yield Figure(name, "lost in noise; use a quiet machine")
        return
    yield Figure(name, f"{ours:.2f}%", f"{peer:.2f}%", "", "< 5%", ours < 5)
    yield times_as_much("The same, to the perf collector's", ours, peer, "%", 4)
    yield times_as_much("The same with both at 1 kHz", as_often, peer, "%", 4)


def idle_threads(bench: Bench) -> Iterator[Figure]:
    program = bench.build("bench/idle_threads.c", "-pthread")
    shares, found = [], []
    for name in COLLECTORS:
        truth = bench.record("--collector", name, program).numbers()
        summary = bench.summary()
        shares.append(summary["recorder_cpu_s"] / summary["elapsed_s"])
        totals = {row["function"]: row["total_s"] for row in bench.rows("hotspots")}
        found.append(totals["burst"] / truth["burst"])
    name = "Recorder's share of a core, 2,000 mostly idle threads"
    yield Figure(name, f"{shares[0]:.1%}", f"{shares[1]:.1%}", "", "< 10%", max(shares) < 0.1)
    yield Figure("Time found of 50 ms bursts among them", f"{found[0]:.1%}", f"{found[1]:.1%}")


def run(bench: Bench) -> Iterator[Figure]:
    yield from time_taken(bench)
    yield from idle_threads(bench)
