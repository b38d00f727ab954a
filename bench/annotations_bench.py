"""What annotations cost the program and the disk, and that none is lost."""

import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from harness import ROOT, Bench, Figure, amount, times_as_much, times_less

ITT = ROOT / "build-tools" / "ittapi"
INCLUDE = f"-I{ROOT / 'include'}"
TASK_COUNT = 5_000_000
HANDLE_COUNT = 50_000
REPEAT_COUNT = 5
BYTES_A_TASK = 6


def none_lost(measure: str, count: int) -> Figure:
    return Figure(measure, f"{count:,}", target="0", is_met=count == 0)


def size(bench: Bench, measure: str) -> Figure:
    each = bench.size_bytes() / bench.summary()["tasks"]
    return Figure(
        measure, amount(each, "B"), target=f"≤ {BYTES_A_TASK}", is_met=each <= BYTES_A_TASK
    )


def pairs(bench: Bench, program: Path, way: str, limit: float) -> Iterator[Figure]:
    """The pair's time is by the wall clock, so it includes any wait for the recorder."""
    runs, lost_count = [], 0
    for _ in range(REPEAT_COUNT):
        runs.append(bench.record(program, str(TASK_COUNT)).numbers())
        lost_count += TASK_COUNT - bench.summary()["tasks"]
    ours, peer = (median(run[name] for run in runs) for name in ("pair_ns", "rdtsc_ns"))
    yield times_as_much(f"A task through {way}, beside two `rdtsc`", ours, peer, "ns", limit)
    yield none_lost(f"Tasks lost, of {REPEAT_COUNT} × 5 million through {way}", lost_count)
    idle_ns = bench.run(program, str(TASK_COUNT)).numbers()["pair_ns"]
    yield Figure(f"A task through {way}, not recorded", amount(idle_ns, "ns"))


def beside_uftrace(bench: Bench, program: Path) -> Figure:
    ours = bench.record(program, str(TASK_COUNT)).numbers()["pair_ns"]
    traced = bench.build("bench/traced_calls.c", "-pg")
    peer = bench.run("uftrace", "record", "--no-event", traced, str(TASK_COUNT)).numbers()[
        "pair_ns"
    ]
    measure = "A task through our header, beside a call under uftrace"
    return Figure(measure, amount(ours, "ns"), amount(peer, "ns"), f"{peer / ours:.1f}× less")


def handles(bench: Bench, program: Path) -> Figure:
    arguments = ["0", str(HANDLE_COUNT)]
    ours = median(
        bench.record(program, *arguments).numbers()["handles_s"] for _ in range(REPEAT_COUNT)
    )
    # The stub makes handles only if a collector is named, and loads none before the first task.
    alone = bench.run(program, *arguments, env={"INTEL_LIBITTNOTIFY64": "never-loaded"})
    measure = "50,000 handles before the first task, beside the stub's own list"
    return times_less(measure, ours * 1000, alone.numbers()["handles_s"] * 1000, "ms", 50)


def frames(bench: Bench) -> Iterator[Figure]:
    program = bench.build("bench/task_frames.c", INCLUDE, "-pthread")
    bench.record(program, "3")
    yield size(bench, "A task on disk: nested, of mixed names and lengths, on two threads")
    bench.record("-F", "10000", program, "3")
    summary = bench.summary()
    measure = f"Samples lost at 10 kHz, of {summary['samples']:,}, in that program"
    yield none_lost(measure, summary["lost_samples"])
    yield none_lost("Annotations lost meanwhile", summary["lost_annotations"])


def run(bench: Bench) -> Iterator[Figure]:
    program = bench.build("bench/task_pairs.c", INCLUDE)
    yield from pairs(bench, program, "our header", 1.5)
    yield size(bench, "A task on disk: back to back")
    yield beside_uftrace(bench, program)
    yield from frames(bench)

    stub = ITT / "lib" / "libittnotify.a"
    if not stub.exists():
        print("Without conda-forge's ittapi-static, Intel's stub is not measured.", file=sys.stderr)
        return
    program = bench.build("bench/task_pairs.c", "-DWITH_ITT", f"-I{ITT / 'include'}", stub)
    yield from pairs(bench, program, "Intel's stub", 2)
    yield handles(bench, program)
