"""Time lands on the line and the instruction that took it."""

from pathlib import Path

import pytest

from harness import RUSTC, margin, tool
from lines import LINES, OFTEN, line_with, marked_row, source_rows, total

needs_avx = pytest.mark.skipif(
    " avx " not in Path("/proc/cpuinfo").read_text(), reason="this CPU has no AVX"
)


def check_three_calls(result, source):
    rows = source_rows(result, "three")
    truth = result.truth()
    found = {marker: marked_row(rows, source, marker) for marker in truth}
    assert len(found) == 3
    found_s = total(found.values(), "total_s")
    assert found_s > 0.8 * sum(truth.values())
    for marker, row in found.items():
        share = truth[marker] / sum(truth.values())
        assert row["total_s"] / found_s == pytest.approx(share, abs=margin(share, 700))
        assert "work" in row["callee"] and marker in row["text"]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize(
    "source, flags",
    [
        ("calls.c", "-gdwarf-4 -no-pie"),
        ("calls.c", "-gdwarf-5 -fuse-ld=gold -gz"),
        ("calls.c", "-gdwarf-5 -fuse-ld=lld"),
        ("calls.c", "-gdwarf-4 -fuse-ld=lld -no-pie -gsplit-dwarf"),
        ("calls.c", "-gdwarf-5 -gsplit-dwarf"),
        ("calls.c", "-flto"),
        ("calls.cpp", "-lstdc++"),
    ],
)
def test_three_calls_on_consecutive_lines(hotspur, workloads, compiler, source, flags):
    linker = ["-fuse-ld=lld"] if (compiler, flags) == ("clang", "-flto") else []
    program = workloads.build(LINES / source, *flags.split(), *linker, compiler=compiler)
    check_three_calls(hotspur.record(program, "three", options=OFTEN), source)


def test_three_calls_in_fortran(hotspur, workloads):
    program = workloads.build(LINES / "calls.f90", "-fno-inline")
    check_three_calls(hotspur.record(program, options=OFTEN), "calls.f90")


def test_three_calls_in_rust(hotspur, folder):
    tool(RUSTC, "-O", "-g", LINES / "calls.rs", cwd=folder)
    check_three_calls(hotspur.record(folder / "calls", options=OFTEN), "calls.rs")


@pytest.fixture(params=["gcc", "clang"])
def record(request, hotspur, workloads):
    def record_scenario(source, scenario):
        program = workloads.build(LINES / source, compiler=request.param)
        return hotspur.record(program, scenario, options=OFTEN)

    return record_scenario


def test_a_call_that_never_returns_keeps_its_line(record):
    rows = source_rows(record("calls.c", "ending"), "ending")
    row = marked_row(rows, "calls.c", "last call")
    assert row["total_s"] > 0.07 and row["callee"] == "leave"


def test_call_lines_show_their_cost_inlined_or_not(record):
    result = record("calls.c", "mixed")
    rows = source_rows(result, "mixed")
    plain, inlined = (marked_row(rows, "calls.c", f"{kind} call") for kind in ["plain", "inlined"])
    spin = marked_row(rows, "inlined.h", "header spin")
    assert (plain["callee"], inlined["callee"]) == ("work", "from_header")
    assert plain["total_s"] > 0.07 and plain["self_s"] < 0.005
    assert inlined["total_s"] == pytest.approx(spin["total_s"], abs=0.002)
    assert spin["self_s"] > 0.02 and "SPIN" in spin["text"]

    folded = source_rows(result, "mixed", "--inline", "off")
    assert marked_row(folded, "calls.c", "inlined call")["self_s"] >= spin["self_s"]
    assert {file for file, _ in folded} <= {"calls.c", ""}
    assert marked_row(source_rows(result, "from_header"), "inlined.h", "header spin") == spin

    loop = result.rows("loops", "--function", "mixed")[0]
    assert (loop["function"], loop["host"], loop["host_line"]) == (
        "from_header",
        "mixed",
        inlined["line"],
    )

    instructions = result.rows("asm", "--function", "mixed")
    (call,) = [row for row in instructions if row["callee"] == "work"]
    assert call["total_s"] == pytest.approx(plain["total_s"], abs=0.002)
    assert call["line"] == plain["line"]
    assert total(instructions) == pytest.approx(total(rows.values()), abs=1e-5)
    assert total(instructions) == pytest.approx(total(instructions, "raw_s"), abs=1e-5)


def test_recursion_counts_once_on_a_line(record):
    result = record("calls.c", "recursion")
    rows = source_rows(result, "ping")
    whole_s = result.times(column="total_s")["ping"]
    for marker in ["down", "bottom"]:
        assert 0.95 * whole_s < marked_row(rows, "calls.c", marker)["total_s"] <= whole_s
    assert max(row["total_s"] for row in result.rows("asm", "--function", "ping")) <= whole_s


def share_of(result, function, marker, *options):
    rows = source_rows(result, function, *options)
    return marked_row(rows, "stalls.c", marker)["self_s"] / total(rows.values())


def test_a_pointer_chase_is_charged_to_its_load(record):
    result = record("stalls.c", "chase")
    for shape in ["counted", "around"]:
        function = f"chase_{shape}"
        assert share_of(result, function, f"{shape} load") >= 0.85
        rows = result.rows("asm", "--function", function)
        loads = [row for row in rows if "qword ptr" in row["instruction"]]
        assert total(loads) >= 0.85 * total(rows)
        raw = result.rows("asm", "--function", function, "--attribution", "raw")
        assert [row["self_s"] for row in raw] == [row["raw_s"] for row in rows]


@needs_avx
def test_an_avx_loop_is_charged_to_its_slow_line(record):
    result = record("stalls.c", "avx")
    for shape in ["stream", "chain"]:
        assert share_of(result, f"avx_{shape}", f"{shape} slow") >= 0.80
    hottest = result.rows("loops", "--function", "avx_stream")[0]
    assert (hottest["vector_bits"], hottest["line"]) == (256, line_with("stalls.c", "stream loop"))


def test_scalar_loops_nest_and_a_switch_stays_in_its_loop(record):
    result = record("stalls.c", "scalar")
    loops = result.rows("loops")
    by_address = {row["address"]: row for row in loops}
    inner = next(row for row in loops if row["function"] == "scalar_nest")
    outer = by_address[inner["parent"]]
    assert inner["line"] == line_with("stalls.c", "inner loop") and inner["vector_bits"] == 0
    assert outer["line"] == line_with("stalls.c", "outer loop")
    assert outer["total_s"] >= inner["total_s"] > 0.08 > outer["self_s"]

    switches = result.rows("loops", "--function", "interpret")
    assert total(switches) > 0.98 * result.times()["interpret"]
    assert line_with("stalls.c", "switch loop") in [row["line"] for row in switches]
    assert total(loops) <= result.summary()["cpu_s"]


@pytest.mark.parametrize("options", [[], ["--from", "0.15"], ["--attribution", "raw"]])
def test_source_agrees_with_hotspots(hotspur, workloads, options):
    result = hotspur.record(workloads.build(LINES / "stalls.c"), "scalar", options=OFTEN)
    only = ["--filter", "function=interpret"]
    expected = result.rows("hotspots", "--group-by", "line", *only, *options)
    rows = result.rows("source", "--function", "interpret", *options)
    times = {row["line"]: row["self_s"] for row in rows if row["self_s"]}
    assert times and times == {row["line"]: row["self_s"] for row in expected if row["self_s"]}
