"""How often the gate of `diff` fails a program against itself, and against a slower one."""

import itertools
import subprocess
from collections.abc import Iterator, Sequence

from harness import Bench, Figure

SLOW_COUNT = 10

Pair = tuple[Sequence[str], Sequence[str]]


def failures(bench: Bench, pairs: list[Pair]) -> list[str]:
    verdicts = []
    for before, after in pairs:
        words = ["diff", "--fail-above", "10", "--before", *before, "--after", *after]
        done = subprocess.run(
            [str(bench.hotspur), *words], cwd=bench.folder, capture_output=True, text=True
        )
        if done.returncode:
            verdicts.append(done.stderr)
    return verdicts


def run(bench: Bench) -> Iterator[Figure]:
    program = bench.build("bench/fixed_work.c")
    names: dict[str, list[str]] = {"first": [], "second": [], "slow": []}
    for number, (side, recorded) in itertools.product(range(SLOW_COUNT), names.items()):
        recorded.append(f"{side}-{number}.hsp")
        steps = "8000000" if side == "slow" else "6000000"
        bench.run(bench.hotspur, "record", "-q", "-o", recorded[-1], program, steps)

    for count, title in [(1, "one run"), (3, "three runs")]:
        sets = {
            side: [recorded[at : at + count] for at in range(SLOW_COUNT - count + 1)]
            for side, recorded in names.items()
        }
        pairs: list[Pair] = list(itertools.product(sets["first"], sets["second"]))
        pairs += [(after, before) for before, after in pairs]
        share = len(failures(bench, pairs)) / len(pairs)
        name = f"Itself fails the gate, {title} a side"
        yield Figure(name, f"{share:.1%} of {len(pairs)}", target="≤ 5%", is_met=share <= 0.05)

        pairs = list(itertools.product(sets["first"], sets["slow"]))
        share = sum("most in hottest" in verdict for verdict in failures(bench, pairs)) / len(pairs)
        name = f"20% slower is caught and named, {title} a side"
        yield Figure(name, f"{share:.1%} of {len(pairs)}", target="100%", is_met=share == 1)
