"""Opening and merging a job of 1,000 parts, which are copies of four that MPICH's ranks wrote."""

import shutil
from collections.abc import Iterator

from harness import Bench, Figure, Word, amount, times_as_much

RANK_COUNT = 4
PART_COUNT = 1000


def copy_parts(bench: Bench, name: str, count: int) -> None:
    parts = sorted((bench.folder / "job.hsp").glob("*.hsp"))
    (bench.folder / name).mkdir()
    for number in range(count):
        shutil.copy(parts[number % len(parts)], bench.folder / name / f"{number}.hsp")


def run(bench: Bench) -> Iterator[Figure]:
    solver = bench.build("tests/workloads/mpi_solver.c", compiler="mpicc.mpich")
    usage = bench.build("bench/usage.c")
    record: list[Word] = [bench.hotspur, "record", "-q", "-F", "10000", "-o", "job.hsp", solver]
    bench.run("mpirun.mpich", "-n", str(RANK_COUNT), *record)
    copy_parts(bench, "large.hsp", PART_COUNT)
    copy_parts(bench, "small.hsp", PART_COUNT // 10)

    def report(name: str) -> tuple[float, float]:
        quietly = ["sh", "-c", '"$@" >/dev/null', "sh"]
        runs = [
            bench.run(usage, *quietly, bench.hotspur, "report", "ranks", name) for _ in range(3)
        ]
        return min(run.wall_s for run in runs), runs[0].numbers()["peak_mb"]

    (large_s, large_mb), (small_s, _) = report("large.hsp"), report("small.hsp")
    yield times_as_much("`report ranks` on 1,000 parts (peer: on 100)", large_s, small_s, "s", 11)
    yield Figure("Its memory", amount(large_mb, "MB"), target="< 2 GB", is_met=large_mb < 2000)

    bench.run(bench.hotspur, "merge", "job.hsp", "-o", "merged.hsp")
    parts_kb = sum(part.stat().st_size for part in (bench.folder / "job.hsp").glob("*.hsp")) / 1000
    merged_kb = bench.size_bytes("merged.hsp") / 1000
    sizes = amount(merged_kb, "kB"), amount(parts_kb, "kB"), f"{parts_kb / merged_kb:.1f}× less"
    yield Figure("Four ranks merged (peer: their parts)", *sizes)
