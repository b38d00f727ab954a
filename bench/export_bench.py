"""Exports and SQL on a made-up result with annotations, beside one a third of its size."""

from collections.abc import Iterator

from big_results import make_result
from harness import Bench, Figure, Word, amount, times_as_much

SAMPLE_COUNT = 1_200_000
STACK_COUNT = 20_000
FORMATS = ["folded", "svg", "pprof", "speedscope", "chrome", "sqlite"]
JOIN = "SELECT count(*) FROM tasks AS t JOIN tasks AS parent ON parent.id = t.parent_id"


def run(bench: Bench) -> Iterator[Figure]:
    make_result(bench, "tasks.hsp", SAMPLE_COUNT // 4, STACK_COUNT, "tasks")
    make_result(bench, "small.hsp", SAMPLE_COUNT, STACK_COUNT)
    make_result(bench, "large.hsp", SAMPLE_COUNT * 3, STACK_COUNT)
    usage = bench.build("bench/usage.c")

    def measure(*words: Word) -> tuple[float, float]:
        done = bench.run(usage, "sh", "-c", '"$@" >/dev/null', "sh", bench.hotspur, *words)
        return done.wall_s, done.numbers()["peak_mb"]

    for format in FORMATS:
        _, small_mb = measure("export", format, "small.hsp", "-o", "-")
        large_s, large_mb = measure("export", format, "large.hsp", "-o", "-")
        name = f"`{format}` of 3.6 million samples"
        yield Figure(name, amount(large_s, "s"))
        yield times_as_much("Its memory (peer: a third of them)", large_mb, small_mb, "MB", 1.5)

    trace_s, trace_mb = measure("export", "chrome", "tasks.hsp")
    yield Figure("`chrome` of 1.2 million tasks", f"{amount(trace_s, 's')}, {trace_mb:.0f} MB")
    count_s, _ = measure("sql", "large.hsp", "SELECT sum(cpu_s) FROM samples")
    yield Figure("`sql`: a sum over 3.6 million samples", amount(count_s, "s"))
    scan_s, _ = measure("sql", "tasks.hsp", "SELECT count(parent_id) FROM tasks")
    join_s, _ = measure("sql", "tasks.hsp", JOIN)
    name = "`sql`: 1.2 million tasks joined to their parents (peer: one scan)"
    yield times_as_much(name, join_s, scan_s, "s", 10)
