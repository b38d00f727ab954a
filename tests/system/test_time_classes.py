"""Effective, spin and overhead time, on programs and runtimes that wait in known ways."""

import pytest

from harness import margin

MODES = ["all", "user", "user+1"]


def shares(result, *options):
    """Of the CPU time, by class. They are the same in every stack mode."""
    found = []
    for mode in MODES:
        rows = result.rows("hotspots", "--group-by", "host", "--stack-mode", mode, *options)
        found.append(
            {
                name: rows[0][f"{name}_s"] / rows[0]["self_s"]
                for name in ["effective", "spin", "overhead"]
            }
        )
    assert found == [found[0]] * len(MODES)
    return found[0]


def record_wait(hotspur, workloads, scenario, *flags):
    return hotspur.record(workloads.build("classes/waits.c", "-pthread", *flags), scenario)


def assert_the_wait_is(result, name, *options):
    share = result.truth()["share"]
    found = shares(result, *options)
    assert found[name] == pytest.approx(share, abs=margin(share, 500))
    assert found[name] + found["effective"] == pytest.approx(1)


@pytest.mark.parametrize(
    "scenario, flags",
    [("spin_lock", ()), ("pause_loop", ()), ("pause_loop", ("-O0",)), ("backoff", ("-s",))],
)
def test_busy_waiting_is_spin(hotspur, workloads, scenario, flags):
    assert_the_wait_is(record_wait(hotspur, workloads, scenario, *flags), "spin")


def test_yielding_is_spin_with_its_time_in_the_kernel(hotspur, workloads):
    result = record_wait(hotspur, workloads, "yield_loop")
    if result.truth()["share"] < 0.45:
        pytest.skip("the machine is so busy that a thread that yields hardly runs")
    assert shares(result, "--under", "sched_yield")["spin"] == 1
    assert shares(result, "--under", "work")["effective"] == 1
    assert shares(result)["spin"] > result.truth()["share"] / 2


def test_work_that_pauses_now_and_then_is_effective(hotspur, workloads):
    assert shares(record_wait(hotspur, workloads, "busy_worker"))["effective"] > 0.97


def test_a_user_can_declare_a_wait(hotspur, workloads):
    result = record_wait(hotspur, workloads, "poll_flag")
    assert shares(result)["spin"] < 0.01
    rules = hotspur.folder / "rules.txt"
    rules.write_bytes("\ufeffspin waits!poll_*\r\n".encode())
    assert_the_wait_is(result, "spin", "--classes", rules)
    refusal = hotspur.run("report", result.path, "--classes", "absent.txt", status=None)
    assert refusal.returncode != 0 and "absent.txt" in refusal.stderr


def test_two_fibers_leave_the_loop_its_time(hotspur, workloads):
    result = record_wait(hotspur, workloads, "working_fibers")
    assert shares(result, "--under", "run_fiber")["spin"] == 0
    for mode in MODES:
        times = result.times("--stack-mode", mode, column="effective_s")
        assert times["busy_loop"] / sum(times.values()) > 0.8 * result.truth()["share"]


@pytest.mark.parametrize("scenario", ["switching_fibers", "context", "fiber"])
def test_a_fiber_switch_is_overhead(hotspur, workloads, scenario):
    if scenario == "switching_fibers":
        result = record_wait(hotspur, workloads, scenario)
    else:
        program = workloads.build("classes/boost_fibers.cpp", "-lboost_fiber", "-lboost_context")
        result = hotspur.record(program, scenario)
    found = shares(result, "--filter", "function!~pthread_spin")
    assert found["spin"] == 0 and found["overhead"] > 0.05
    assert shares(result, "--under", "work")["effective"] == 1


@pytest.mark.parametrize(
    "compiler, flag, module",
    [("g++", "-fopenmp", "libgomp"), ("clang++", "-fopenmp", "libomp"), ("g++", "-ltbb", "libtbb")],
)
def test_a_stripped_runtime_waits_and_what_it_runs_works(
    hotspur, workloads, compiler, flag, module
):
    result = hotspur.record(workloads.build("classes/imbalance.cpp", flag, compiler=compiler))
    rows = result.rows("hotspots")
    assert all(row["effective_s"] == row["self_s"] for row in rows if row["function"] == "work")
    runtime = [row for row in rows if row["module"].startswith(f"{module}.")]
    assert not any(row["effective_s"] for row in runtime)
    if sum(row["samples"] for row in runtime) < 50:
        pytest.skip("the runtime hardly waited, as on a machine with one free CPU")
    assert sum(row["spin_s"] - row["overhead_s"] for row in runtime) > 0
    assert shares(result)["spin"] > 0


def test_stack_modes_hide_the_c_library(hotspur, workloads):
    result = record_wait(hotspur, workloads, "spin_lock")
    spin_s = result.times()["pthread_spin_lock"]
    user = result.times("--stack-mode", "user", column="spin_s")
    assert user["spin_lock"] == pytest.approx(spin_s, rel=0.05) and "pthread_spin_lock" not in user
    plus_one = result.times("--stack-mode", "user+1")
    assert plus_one["pthread_spin_lock"] == pytest.approx(spin_s, rel=0.05)
    own = result.times("--stack-mode", "user", "--user-code", "libc.so*")
    assert own["pthread_spin_lock"] == spin_s
