"""How true the threading analysis is, and what it costs."""

from collections.abc import Iterator
from statistics import median

from harness import Bench, Figure, Word

THREADING = ["--analysis", "threading"]
RUN_COUNT = 5
ROUND_TRIP_COUNT = "50000"
IDLE_THREAD_COUNT = 2000


def error_figure(measure: str, ours: float, truth: float) -> Figure:
    error = ours / truth - 1
    return Figure(
        measure, f"{ours:.4f} s", f"{truth:.4f} s", f"{error:+.1%}", "within 5%", abs(error) <= 0.05
    )


def wait_s(bench: Bench, function: str) -> float:
    return float(sum(row["wait_s"] for row in bench.rows("waits", "--under", function)))


def known_waits(bench: Bench, program: Word) -> Iterator[Figure]:
    truth = bench.record(*THREADING, program, "reasons").numbers()
    names = [name.removesuffix(".blocked") for name in truth if name.endswith(".blocked")]
    times = {name: wait_s(bench, name) for name in names}
    worst = max(names, key=lambda name: abs(times[name] / truth[f"{name}.blocked"] - 1))
    measure = f"The worst of {len(names)} kinds of wait (peer: the scheduler's account)"
    yield error_figure(measure, times[worst], truth[f"{worst}.blocked"])

    truth = bench.record(*THREADING, program, "brief", "1000").numbers()
    totals = {row["function"]: row["total_s"] for row in bench.rows("hotspots", "--time", "wall")}
    measure = "One of two functions with waits of 1 ms (peer: its own clock)"
    yield error_figure(measure, totals["short_a"], truth["short_a"])


def holders(bench: Bench, program: Word) -> Iterator[Figure]:
    for hold_us in [5000, 500, 50]:
        truth = bench.record(*THREADING, program, "turns", str(hold_us)).numbers()
        rows = bench.rows("locks")
        blocked_s = sum(seconds for name, seconds in truth.items() if name.endswith(".blocked"))
        total_s = sum(row["wait_s"] for row in rows)
        yield error_figure(f"Waits for a mutex that is held for {hold_us} µs", total_s, blocked_s)
        traced = sum(row["wait_s"] for row in rows if "inside_lock" in row["holder"]) / total_s
        measure = "The part of that traced to the holder's function"
        yield Figure(measure, f"{traced:.1%}", target="≥ 80%", is_met=traced >= 0.8)


def switches(bench: Bench, program: Word, scenario: str, where: str) -> Iterator[Figure]:
    command = [program, scenario, ROUND_TRIP_COUNT]
    perf = ["perf", "record", "-q", "-F", "1000", "--switch-events", "-o", "perf.data", "--"]
    runs = [
        (bench.run(*command), bench.run(*perf, *command), bench.record(*THREADING, *command))
        for _ in range(RUN_COUNT)
    ]
    bare, peer, ours = (median(run[i].numbers()["elapsed"] for run in runs) for i in range(3))
    count = 2 * int(ROUND_TRIP_COUNT)
    yield Figure(
        f"Slowing of {count / bare:,.0f} switches a second, {where}",
        f"{ours / bare - 1:+.1%}",
        f"{peer / bare - 1:+.1%}",
        f"{(ours - peer) / bare * 100:+.1f} points",
        "≤ +5 points",
        (ours - peer) / bare <= 0.05,
    )
    size, peer_size = (bench.size_bytes(name) / count for name in ["r.hsp", "perf.data"])
    yield Figure("File size for each switch", f"{size:.2f} B", f"{peer_size:.2f} B")


def idle_threads(bench: Bench, program: Word) -> Iterator[Figure]:
    bench.record(*THREADING, program, "idle", str(IDLE_THREAD_COUNT))
    summary = bench.summary()
    cost = summary["recorder_cpu_s"] / summary["elapsed_s"]
    measure = f"The recorder's use of a core, with {IDLE_THREAD_COUNT:,} mostly idle threads"
    yield Figure(measure, f"{cost:.1%}", target="< 10%", is_met=cost < 0.1)
    known = 1 - summary["unknown_wait_s"] / summary["wait_s"]
    yield Figure("The part of their wait time that has a stack", f"{known:.1%}")


def run(bench: Bench) -> Iterator[Figure]:
    program = bench.build("tests/workloads/blocking.c", "-pthread")
    yield from known_waits(bench, program)
    yield from holders(bench, program)
    yield from switches(bench, program, "switches", "on any CPU")
    yield from switches(bench, program, "switches_on_one_cpu", "on one CPU")
    yield from idle_threads(bench, program)
