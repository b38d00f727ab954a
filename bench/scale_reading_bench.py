"""Reports on made-up results as their samples, stacks and tasks grow tenfold."""

import sqlite3
import time
from collections.abc import Iterator
from dataclasses import dataclass

from big_results import make_result
from harness import Bench, Figure, amount

MILLION = 1_000_000
SQLITE_ROW_COUNT = 500_000
TASKS_PER_SAMPLE = 4
GROUP_BY_LIMIT_NS = 20
SUMMARY_LIMIT = 3
# Ten times the work, with a tenth for noise.
LINEAR_LIMIT = 11

# No stored sums can answer for a time range, so every sample is read.
EVERY_SAMPLE = "hotspots --to 1000000"
BY_THREAD = "hotspots --group-by thread,function"
OF_SAMPLES = ["summary", EVERY_SAMPLE, BY_THREAD, "bottom-up"]
OF_TASKS = ["summary", "tasks", "task-tree", "instances", "tasks --filter task=task_21"]
TITLES = {EVERY_SAMPLE: "`hotspots`, reading every sample", BY_THREAD: "`hotspots` by thread"}


@dataclass(frozen=True)
class Size:
    sample_count: int
    stack_count: int
    has_tasks: bool = False


@dataclass
class Cost:
    wall_s: float
    peak_mb: float

    def __str__(self) -> str:
        return f"{amount(self.wall_s, 's')}, {amount(self.peak_mb, 'MB')}"


def with_tasks(task_count: int) -> Size:
    return Size(task_count // TASKS_PER_SAMPLE, MILLION // 10, True)


STEPS = [
    ("1 to 10 million samples", Size(MILLION, MILLION // 10), Size(10 * MILLION, MILLION // 10)),
    (
        "10 to 100 million samples",
        Size(10 * MILLION, MILLION // 10),
        Size(100 * MILLION, MILLION // 10),
    ),
    ("0.1 to 1 million stacks", Size(10 * MILLION, MILLION // 10), Size(10 * MILLION, MILLION)),
    ("1 to 10 million stacks", Size(10 * MILLION, MILLION), Size(10 * MILLION, 10 * MILLION)),
    ("10 to 100 million tasks", with_tasks(10 * MILLION), with_tasks(100 * MILLION)),
]


def cost_of(bench: Bench, question: str) -> Cost:
    """Of the whole command, with its text. A short one gets the best of five runs."""
    command = [f"{bench.folder}/usage", str(bench.hotspur), "report", *question.split(), "big.hsp"]
    runs = [bench.run(*command)]
    while len(runs) < 5 and sum(one.wall_s for one in runs) < 2:
        runs.append(bench.run(*command))
    peak_mb = runs[0].output.rpartition("peak_mb ")[2].split()[0]  # After the report's own text.
    return Cost(min(one.wall_s for one in runs), float(peak_mb))


def measure(bench: Bench, size: Size) -> dict[str, Cost]:
    more = ["tasks"] if size.has_tasks else []
    make_result(bench, "big.hsp", size.sample_count, size.stack_count, *more)
    costs = {one: cost_of(bench, one) for one in (OF_TASKS if size.has_tasks else OF_SAMPLES)}
    (bench.folder / "big.hsp").unlink()
    return costs


def sqlite_row_ns() -> float:
    database = sqlite3.connect(":memory:")
    database.execute("create table samples (thread, function, weight)")
    rows = ((i % 16, i * 7919 % 20000, 1000000) for i in range(SQLITE_ROW_COUNT))
    database.executemany("insert into samples values (?, ?, ?)", rows)
    start_s = time.monotonic()
    database.execute("select function, sum(weight) from samples group by function").fetchall()
    return (time.monotonic() - start_s) * 1e9 / SQLITE_ROW_COUNT


def group_by_figures(costs: dict[Size, dict[str, Cost]]) -> Iterator[Figure]:
    peer_ns = sqlite_row_ns()
    for question, stack_count in [
        (EVERY_SAMPLE, MILLION // 10),
        (BY_THREAD, MILLION // 10),
        (EVERY_SAMPLE, MILLION),
    ]:
        size = Size(10 * MILLION, stack_count)
        ours_ns = costs[size][question].wall_s * 1e9 / size.sample_count
        yield Figure(
            f"{TITLES[question]}: each of 10 million samples of {stack_count:,} stacks",
            amount(ours_ns, "ns"),
            f"SQLite, self time only: {amount(peer_ns, 'ns')}",
            f"{peer_ns / ours_ns:.1f}× less",
            f"≤ {GROUP_BY_LIMIT_NS} ns",
            ours_ns <= GROUP_BY_LIMIT_NS,
        )


def run(bench: Bench) -> Iterator[Figure]:
    bench.build("bench/usage.c")
    sizes = dict.fromkeys(size for _, *pair in STEPS for size in pair)
    costs = {size: measure(bench, size) for size in sizes}
    yield from group_by_figures(costs)
    for title, smaller, larger in STEPS:
        for question, cost in costs[larger].items():
            before = costs[smaller][question]
            ratio = cost.wall_s / before.wall_s
            limit = SUMMARY_LIMIT if question == "summary" else LINEAR_LIMIT
            name = f"{title}: {TITLES.get(question, f'`{question}`')}"
            yield Figure(
                name, str(cost), str(before), f"{ratio:.1f}×", f"≤ {limit}×", ratio <= limit
            )
