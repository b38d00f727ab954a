"""--analysis memory-access: planted hazards with their two lines, and clean twins."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from harness import BUILD, ROOT, WORKLOADS, Hotspur, tool

ANALYSIS = ("--analysis", "memory-access")
KERNELS, THREADS = "hazards/kernels.c", "hazards/threads.cpp"
CPU_FLAGS = Path("/proc/cpuinfo").read_text().split()
WIDTHS = {8: "sse2", 16: "sse2", 32: "avx2", 64: "avx512f"}
KERNEL_SECONDS = "0.05"

# By function: the kind, and the data.
PLANTED = {
    "forward": ("store-forward", "stack"),
    "straddle": ("store-forward", "heap"),
    "dependent": ("store-forward", None),
    "unrolled": ("store-forward", "table"),
    "alias": ("4k-alias", "heap"),
    "split": ("line-split", "table"),
    "page_split": ("line-split", "table"),
}


def marks(source):
    """The numbers of the lines with a comment "@NAME", by name."""
    lines = enumerate((WORKLOADS / source).read_text().splitlines(), 1)
    return {m[1]: n for n, line in lines if (m := re.search(r"[*/] @([a-z_-]+)", line))}


def build_kernels(workloads, width, compiler="gcc", *flags):
    if WIDTHS[width] not in CPU_FLAGS:
        pytest.skip(f"this CPU has no {WIDTHS[width]}")
    flags = (f"-DWIDTH={width}", f"-m{WIDTHS[width]}", *flags)
    return workloads.build(KERNELS, *flags, compiler=compiler)


def own_rows(result, *options):
    """Without the system's code, whose hazards differ from one version to the next."""
    rows = result.rows("hazards", *options)
    return [row for row in rows if row["module"] in ("kernels", "threads", "hazards")]


def check_kernels(result, width):
    lines, rows = marks(KERNELS), own_rows(result)
    found = {(row["function"], row["kind"], row["line"], row["other_line"]) for row in rows}
    planted = {
        (name, kind, lines[name], lines.get(f"{name}-other")) for name, (kind, _) in PLANTED.items()
    }
    if width == 64:  # Half of each of two whole lines.
        planted.add(("straddle", "line-split", lines["straddle"], None))
    assert found == planted
    for row in rows:
        assert "[" in row["instruction"] and row["size_bytes"] == width
        assert PLANTED[row["function"]][1] in (row["data"], None)


@pytest.fixture(scope="module")
def shared_hotspur(executable, shared_folder):
    return Hotspur.in_new_folder(executable, shared_folder / "hazards")


@pytest.fixture(scope="module")
def kernels(shared_hotspur, workloads):
    program = build_kernels(workloads, 16)
    return shared_hotspur.record(program, KERNEL_SECONDS, options=ANALYSIS)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("width", WIDTHS)
def test_finds_each_planted_hazard_and_none_in_the_twins(hotspur, workloads, compiler, width):
    program = build_kernels(workloads, width, compiler)
    result = hotspur.record(program, KERNEL_SECONDS, options=ANALYSIS)
    check_kernels(result, width)
    assert result.recording.stdout == tool(program)


def test_the_ptrace_collector_finds_the_same(hotspur, workloads):
    options = (*ANALYSIS, "--collector", "ptrace", "-F", "1000")
    check_kernels(hotspur.record(build_kernels(workloads, 16), "0.08", options=options), 16)


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_tells_false_from_true_sharing(hotspur, workloads, compiler):
    program = workloads.build(THREADS, "-pthread", compiler=compiler)
    rows = own_rows(hotspur.record(program, "0.1", options=ANALYSIS))
    names = {line: name for name, line in marks(THREADS).items()}
    found = {(r["kind"], names.get(r["line"]), names.get(r["other_line"]), r["data"]) for r in rows}
    assert found == {
        ("false-sharing", "left", "right", "shared::pair"),
        ("false-sharing", "right", "left", "shared::pair"),
        ("true-sharing", "together", "together", "shared::total"),
        ("false-sharing", "darts", "darts", "heap"),
        ("false-sharing", "reader", "writer", "stack"),
        ("false-sharing", "writer", "reader", "stack"),
    }


def test_a_row_tells_sizes_alignment_frequency_and_remedy(kernels):
    rows = own_rows(kernels)
    assert [row["self_s"] for row in rows] == sorted((row["self_s"] for row in rows), reverse=True)
    by_function = {row["function"]: row for row in rows}
    forward, split, page = (by_function[name] for name in ["forward", "split", "page_split"])
    assert (forward["access"], forward["other_access"]) == ("load", "store")
    assert (forward["other_size_bytes"], forward["other_alignment_bytes"]) == (4, 4)
    assert forward["held_percent"] > 90 and "one 16-byte store" in forward["remedy"]
    assert "modelled" in forward["evidence"] and "not counted" in forward["evidence"]
    assert split["held_percent"] == pytest.approx(100 * 16 / 64, abs=3)
    assert (split["alignment_bytes"], split["region"]) == (4, "global")
    assert split["page_splits"] < split["hits"] / 10 and page["page_splits"] == page["hits"]


def test_the_copies_of_an_unrolled_load_are_one_row(kernels):
    (hazard,) = own_rows(kernels, "--function", "unrolled")
    marked = [row for row in kernels.rows("asm", "--function", "unrolled") if row["hazards"]]
    assert hazard["copies"] == len(marked) > 1
    assert set(hazard["addresses"].split()) == {row["address"] for row in marked}
    assert hazard["self_s"] == pytest.approx(sum(row["self_s"] for row in marked))


def test_source_and_assembly_mark_only_the_accesses(kernels):
    (hazard,) = own_rows(kernels, "--function", "forward")
    (marked,) = [row for row in kernels.rows("asm", "--function", "forward") if row["hazards"]]
    assert marked["hazards"] == "store-forward" and marked["stride"] == "+16"
    for column in ["address", "instruction", "self_s"]:
        assert marked[column] == hazard[column]
    source = kernels.rows("source", "--function", "forward")
    assert [row["line"] for row in source if row["hazards"]] == [hazard["line"]]
    text = kernels.text("source", "--function", "forward")
    assert "! store-forward" in text and "! causes the store-forward" in text


def test_strides_are_those_of_the_source(kernels):
    def strides(function):
        rows = kernels.rows("strides", "--function", function)
        return {(row["access"], row["stride_bytes"], row["pattern"]) for row in rows}

    assert strides("alias") == {("load", 16, "sequential"), ("store", 16, "sequential")}
    assert strides("straddle") == {("load", 32, "strided"), ("store", 32, "strided")}
    assert strides("page_split") == {("store", 0, "fixed")}
    (loop,) = kernels.rows("loops", "--function", "straddle")
    assert loop["strides"] == "store +32, load +32"


def test_filters_choose_instructions_and_bursts(kernels):
    def functions(*options):
        return {row["function"] for row in own_rows(kernels, *options)}

    assert functions("--filter", "function~split") == {"split", "page_split"}
    assert functions("--filter", "kind=4k-alias") == {"alias"}
    assert functions("--under", "alias") == {"alias"}
    assert functions("--filter", "thread~kernels") == set(PLANTED)
    assert functions("--from", "1000") == set()


def test_groups_add_up_their_hazards(kernels):
    splits = own_rows(kernels, "--filter", "kind=line-split")
    groups = own_rows(kernels, "--group-by", "kind,module")
    (group,) = [row for row in groups if row["kind"] == "line-split"]
    assert group["hazards"] == len(splits) == 2
    assert group["self_s"] == pytest.approx(sum(row["self_s"] for row in splits))


def test_the_summary_counts_and_lists_hazards(kernels):
    summary = kernels.summary()
    assert summary["hazards"] == len(kernels.rows("hazards"))
    assert 0 < summary["bursts"] <= summary["samples"]
    assert 0 < summary["unknown_accesses"] < summary["burst_accesses"] / 4
    for text in [kernels.text("summary"), kernels.recording.stderr]:
        assert "Memory hazards" in text and "hotspur report hazards" in text


def test_resolve_names_the_data_later(hotspur, workloads):
    program = build_kernels(workloads, 16)
    result = hotspur.record(program, "0.03", options=(*ANALYSIS, "--no-resolve"))
    assert "table" not in {row["data"] for row in result.rows("hazards")}
    hotspur.run("resolve", result.path)
    assert {row["data"] for row in own_rows(result, "--function", "page_split")} == {"table"}


def test_a_result_without_bursts_names_the_option(hotspur):
    result = hotspur.record("true")
    for view in ["hazards", "strides"]:
        assert result.rows(view) == [] and "--analysis memory-access" in result.warnings(view)


def test_the_example_has_hazards_in_its_slow_functions_alone(hotspur, workloads):
    program = workloads.build(ROOT / "examples" / "hazards.c", "-pthread")
    rows = own_rows(hotspur.record(program, "0.08", options=ANALYSIS))
    found = {(row["function"], row["kind"]) for row in rows}
    assert found <= {
        ("pack_slow", "store-forward"),
        ("scale_slow", "4k-alias"),
        ("sum_slow", "line-split"),
        ("count_slow", "false-sharing"),
    }
    assert len(found) >= 3  # A pause of the machine can use up the time of one.


@pytest.mark.parametrize("subject, burst_count", [("arithmetic", 80), ("python", 60)])
def test_emulation_agrees_with_single_steps(workloads, subject, burst_count):
    if subject == "python":
        command = [sys.executable, "-c", "while True: sorted(map(str, range(999)))"]
    else:
        command = [workloads.build("hazards/arithmetic.c")]
    oracle = [BUILD / "tests" / "burst_oracle", str(burst_count), *command]
    done = subprocess.run(oracle, capture_output=True, text=True, timeout=120)
    if done.returncode == 77:
        pytest.skip("this system refuses ptrace")
    counts = {name: int(number) for name, number in map(str.split, done.stdout.splitlines())}
    assert counts["wrong"] == 0, done.stderr
    assert counts["steps"] > 1000 and counts["known"] > 0.9 * 16 * counts["steps"]
