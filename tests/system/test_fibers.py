"""Fibers are told apart without annotations, and tasks follow them."""

import pytest

from harness import INCLUDE, both_collectors

LIBRARIES = ["ucontext", "boost_context", "boost_fiber"]


@pytest.fixture
def program(workloads):
    flags = [INCLUDE, "-pthread", "-lboost_context", "-lboost_fiber"]
    return workloads.build("annotations/fibers.cpp", *flags)


def owners(result, function, key):
    """The values of a key among the samples of a function."""
    return set(result.times("--filter", f"function={function}", key=key))


@pytest.mark.parametrize("library", LIBRARIES)
def test_fibers_need_no_annotation(hotspur, program, library):
    result = hotspur.record(program, library, options=["--no-agent"])
    [red], [blue] = owners(result, "red_work", "fiber"), owners(result, "blue_work", "fiber")
    assert red and blue and red != blue


@pytest.mark.parametrize(
    "scenario", [*LIBRARIES, "on_thread_stack", "across_threads", "named", "hand_made"]
)
def test_a_suspended_task_keeps_its_own_end_and_samples(hotspur, program, scenario):
    result = hotspur.record(program, scenario)
    rows = {row["id"]: row for row in result.rows("instances") if row["task"] != "schedule"}
    assert len(rows) == 2 + 2 * 300 and all(row["ended"] == "yes" for row in rows.values())
    for row in rows.values():
        parent = rows[row["parent_id"]]["task"] + " turn" if row["parent_id"] else None
        assert parent == (row["task"] if row["task"].endswith("turn") else None)
    assert owners(result, "red_work", "task") == {"red turn"}
    assert owners(result, "blue_work", "task") == {"blue turn"}
    assert "red_work" not in result.times("--filter", "task=blue")
    if scenario == "named":
        [name] = owners(result, "red_work", "fiber")
        assert "red fiber" in name
    if scenario == "across_threads":
        assert len(owners(result, "red_work", "thread")) >= 3


@both_collectors
def test_thousands_of_fibers_that_no_sample_saw(hotspur, program):
    rows = {row["id"]: row for row in hotspur.record(program, "crowd", 1, 2).rows("instances")}
    outer = [row for row in rows.values() if row["task"] == "blue"]
    turns = [row for row in rows.values() if row["task"] == "blue turn"]
    assert len({row["fiber"] for row in outer}) == 2000 and not any(
        row["parent_id"] for row in outer
    )
    assert len(turns) == 4000 and all(
        rows[row["parent_id"]]["fiber"] == row["fiber"] for row in turns
    )


@pytest.mark.parametrize("library, turn_count", zip(LIBRARIES, [300000, 10000000, 2000000]))
def test_a_stack_in_the_middle_of_a_switch_is_whole(hotspur, program, library, turn_count):
    options = ["--no-agent", "-F", "4000"]
    summary = hotspur.record(program, library, 1, turn_count, options=options).summary()
    assert summary["samples"] > 50
    assert summary["broken_stacks"] <= 2 + 0.01 * summary["samples"]
