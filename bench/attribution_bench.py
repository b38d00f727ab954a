"""How much of a loop's time lands on its slow line, corrected and as the timer leaves it."""

from collections.abc import Iterator

from harness import ROOT, Bench, Figure

SOURCE = "tests/workloads/lines/stalls.c"

# Scenario, function, the comment on the slow line, and the share that it must have.
LOOPS = [
    ("chase", "chase_counted", "counted load", 0.85),
    ("chase", "chase_around", "around load", 0.85),
    ("avx", "avx_stream", "stream slow", 0.80),
    ("avx", "avx_chain", "chain slow", 0.80),
]


def share(bench: Bench, function: str, marker: str, attribution: str) -> float:
    lines = (ROOT / SOURCE).read_text().splitlines()
    rows = bench.rows("source", "--function", function, "--attribution", attribution)
    slow = [row for row in rows if row["line"] and marker in lines[row["line"] - 1]]
    return float(sum(row["self_s"] for row in slow) / sum(row["self_s"] for row in rows))


def run(bench: Bench) -> Iterator[Figure]:
    for compiler in ["gcc", "clang"]:
        program = bench.build(SOURCE, compiler=compiler)
        for scenario, function, marker, target in LOOPS:
            bench.record("-F", "4000", program, scenario)
            ours, raw = (share(bench, function, marker, way) for way in ["corrected", "raw"])
            yield Figure(
                f"On the slow line of {function}, {compiler} (peer: raw samples)",
                f"{ours:.1%}",
                f"{raw:.1%}",
                target=f"at least {target:.0%}",
                is_met=ours >= target,
            )
