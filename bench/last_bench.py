"""That `--last` costs the same however long the run is."""

from collections.abc import Iterator

from harness import ROOT, Bench, Figure, amount, times_as_much


def run(bench: Bench) -> Iterator[Figure]:
    program = bench.build("bench/task_frames.c", f"-I{ROOT / 'include'}", "-pthread")
    usage = bench.build("bench/usage.c")

    def measure(run_s: int) -> tuple[float, float, float]:
        words = ["record", "-q", "--force", "-o", "r.hsp", "-F", "10000", "--last", "1"]
        done = bench.run(usage, bench.hotspur, *words, program, str(run_s))
        return done.numbers()["peak_mb"], bench.size_bytes() / 1e6, done.wall_s - run_s

    short_mb, short_file_mb, _ = measure(4)
    long_mb, long_file_mb, writing_s = measure(40)
    yield times_as_much("Peak memory after 40 s (peer: after 4 s)", long_mb, short_mb, "MB", 1.5)
    yield times_as_much("The result's size", long_file_mb, short_file_mb, "MB", 1.5)
    yield Figure(f"Writing its {bench.summary()['tasks']:,} tasks", amount(writing_s, "s"))
