"""Stacks are whole and right, or they say that they are broken."""

import os
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from harness import WORKLOADS, margin, wait_until

BROKEN = "[broken stack]"
FRAME_POINTERS = ("-fno-omit-frame-pointer", "-momit-leaf-frame-pointer")
NO_EH_FRAME = ("-fno-asynchronous-unwind-tables",)


@pytest.fixture
def record(hotspur, workloads):
    def record_scenario(scenario, *flags, compiler=None, **options):
        program = workloads.build("stacks.c", *flags, compiler=compiler)
        return hotspur.record(program, scenario, **options)

    return record_scenario


def stacks_in(result, leaf):
    stacks = {s: t for s, t in result.stacks("--inline", "off").items() if s[-1] == leaf}
    assert stacks
    return stacks


def share(stacks, test):
    return sum(time for stack, time in stacks.items() if test(stack)) / sum(stacks.values())


def from_main(stack):
    return stack[stack.index("main") :] if stack[0] == "_start" and "main" in stack else stack


def assert_whole_or_marked(result, expected, least_whole):
    stacks = stacks_in(result, expected[-1])
    assert all(from_main(stack) == expected or stack[0] == BROKEN for stack in stacks)
    assert share(stacks, lambda stack: stack[0] != BROKEN) >= least_whole


@pytest.mark.parametrize(
    "scenario, seldom", [("two_callers", "seldom"), ("quick_callers", "seldom_and_shifted")]
)
def test_two_callers_of_a_deep_recursion_keep_their_shares(record, scenario, seldom):
    result = record(scenario)
    stacks = stacks_in(result, "bottom")
    whole = {stack: time for stack, time in stacks.items() if stack[0] != BROKEN}
    assert share(stacks, lambda stack: stack in whole) >= 0.9
    assert all(stack.count("descend") == 3000 and stack[0] == "_start" for stack in whole)
    assert share(whole, lambda stack: seldom in stack) == pytest.approx(0.25, abs=0.08)
    assert result.summary()["stitched_stacks"] > 0.9 * result.summary()["samples"]


def perf_event_count(pid):
    count = 0
    for descriptor in Path(f"/proc/{pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            count += "perf_event" in str(descriptor.readlink())
    return count


@pytest.mark.parametrize("scenario", ["goes_deep", "starts_deep_child"])
def test_a_fitted_copy_grows_again_when_the_program_changes(hotspur, workloads, scenario):
    program, path = workloads.build("stacks.c"), hotspur.folder / "fitted.hsp"
    command = ["record", "--collector", "perf", "-F", "4000", "-o", path, program, scenario]
    full_count = 4 * os.cpu_count()  # Two rings for each CPU, and an event that writes to each.
    # With much above main(), the full copy is always longer than a fitted one.
    with hotspur.start(*command, stdin=subprocess.PIPE, env={"PADDING": "x" * 8192}) as recorder:
        wait_until(lambda: perf_event_count(recorder.pid) > full_count)
        recorder.communicate()
    result = hotspur.open(path)
    if result.summary()["lost_samples"]:
        pytest.skip("the recorder had no CPU for too long")
    stacks = stacks_in(result, "bottom")
    assert all(stack.count("descend") == 100 for stack in stacks if stack[0] != BROKEN)
    assert share(stacks, lambda stack: stack[0] != BROKEN) >= 0.5
    assert result.summary()["stitched_stacks"] < 0.5 * 0.6 * 4000
    assert sum(stacks.values()) == pytest.approx(0.6, rel=0.4)


def test_a_deep_stack_is_marked_broken_where_memory_cannot_be_read(record, workloads):
    result = record("two_callers", prefix=[workloads.build("refuse.c"), "process_vm_readv"])
    assert all(stack[0] == BROKEN for stack in stacks_in(result, "bottom"))
    assert result.summary()["broken_stacks"] > 0.9 * result.summary()["samples"]
    assert "hotspur doctor" in result.warnings("top-down")


def test_a_stack_past_the_depth_limit_is_marked_broken(record):
    result = record("too_deep", prefix=["prlimit", "--stack=33554432"], options=["-F", "100"])
    totals = result.times(column="total_s")
    assert totals[BROKEN] >= totals["bottom"] > 0


@pytest.mark.parametrize(
    "expected",
    [
        ("main", "huge_frame"),
        ("main", "huge_frame_by_pointer", "huge_frame"),
        ("main", "untouched_frame", "bottom"),
    ],
)
def test_a_frame_that_the_copy_does_not_hold(record, expected):
    assert_whole_or_marked(record(expected[1]), expected, least_whole=0.8)


@pytest.mark.parametrize("flags", [(), FRAME_POINTERS])
def test_a_stack_takes_no_callers_from_a_like_one_before_it(record, flags):
    result = record("twins", *flags, options=["--frequency", 2000])
    for colour in ["red", "blue"]:
        expected = ("main", "twins", f"{colour}_twin", *["relay"] * 8, f"{colour}_work")
        assert_whole_or_marked(result, expected, 0.9)


def test_a_realigned_frame(record):
    expected = ("main", "realigned_frame", "realigned", "bottom")
    assert_whole_or_marked(record("realigned_frame"), expected, least_whole=1)


def test_a_call_that_ends_its_function(record):
    expected = ("main", "ends_in_call", "never_returns", "bottom")
    assert_whole_or_marked(record("ends_in_call"), expected, least_whole=1)


@pytest.mark.parametrize(
    "compiler, flags",
    [
        ("gcc", ()),
        ("gcc", FRAME_POINTERS),
        ("gcc", ("-static",)),
        ("gcc", NO_EH_FRAME),
        ("gcc", (*NO_EH_FRAME, "-gz")),
        ("clang", (*FRAME_POINTERS, "-fuse-ld=lld")),
    ],
)
def test_prologues_and_epilogues_keep_every_caller(record, compiler, flags):
    result = record("short_calls", *flags, compiler=compiler, options=["-F", "4000"])
    assert_whole_or_marked(result, ("main", "short_calls", "middle"), least_whole=1)
    stacks = result.stacks("--inline", "off")
    assert all(s[-3:-1] == ("short_calls", "middle") for s in stacks if s[-1] == "tiny_leaf")


def test_frame_pointers_serve_code_without_unwind_entries(record):
    result = record("ends_in_call", "-g0", *NO_EH_FRAME, "-fno-omit-frame-pointer", "-O0")
    expected = ("main", "ends_in_call", "never_returns", "bottom")
    assert_whole_or_marked(result, expected, least_whole=0.95)


@pytest.mark.parametrize(
    "scenario, callers, least_whole",
    [("in_handler", (), 1), ("on_signal_stack", ("on_signal_stack",), 0.8)],
)
def test_a_signal_handler_sits_on_the_function_it_interrupted(
    record, scenario, callers, least_whole
):
    stacks = stacks_in(record(scenario), "bottom")
    for stack in stacks:
        assert stack[-2] == "handler"
        if stack[0] != BROKEN:
            assert from_main(stack)[:-3] == ("main", *callers, "in_handler", "interrupted")
    assert share(stacks, lambda stack: stack[0] != BROKEN) >= least_whole


def test_assembly_without_unwind_entries_gets_no_invented_callers(record):
    result = record("without_rules")
    stacks = stacks_in(result, "bare_loop")
    assert set(stacks) == {(BROKEN, "bare_loop")}
    assert sum(stacks.values()) > 0.8 * result.summary()["cpu_s"]
    assert "stacks" in result.warnings(), "the module where they broke is named"


def test_the_vdso_is_unwound_to_main(record):
    result = record("read_clock")
    in_vdso = result.stacks("--filter", "module=[vdso]", "--inline", "off")
    assert in_vdso
    assert all(from_main(stack)[:2] == ("main", "read_clock") for stack in in_vdso)


def test_each_fiber_has_its_own_stack(record):
    result = record("two_fibers")
    times = {}
    for colour in ["red", "blue"]:
        [(stack, times[colour])] = stacks_in(result, f"{colour}_work").items()
        assert stack[0] != BROKEN and stack[1:] == (f"{colour}_fiber", f"{colour}_work")
    expected = pytest.approx(0.5, abs=margin(0.5, result.summary()["samples"]))
    assert times["red"] / sum(times.values()) == expected


def test_a_constructor_is_unwound_to_the_loader(hotspur, workloads):
    library = workloads.build("plugin.c", "-shared", "-fPIC", "-DAT_LOAD", name="libearly.so")
    program = workloads.build("stacks.c", "-Wl,--no-as-needed", library)
    result = hotspur.record(program)
    assert all(stack[0] != BROKEN for stack in stacks_in(result, "plugin_work"))
    assert result.times(key="module", column="total_s")["ld-linux-x86-64.so.2"] > 0.15


def test_a_real_compiler_has_whole_stacks(hotspur):
    source = (WORKLOADS / "regex.cpp").read_text()
    result = hotspur.record("clang++", "-fsyntax-only", "-xc++", "-", input=source)
    summary = result.summary()
    assert summary["samples"] > 200
    assert summary["broken_stacks"] <= 0.03 * summary["samples"]
