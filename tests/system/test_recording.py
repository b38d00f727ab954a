"""Every thread, child and library is recorded, and the times are true."""

import os
import shutil
import signal
import subprocess
import time

import pytest

from harness import INCLUDE, NOBODY, ROOT, Hotspur, both_collectors, margin

SPLIT = ROOT / "examples" / "split.c"


@pytest.fixture
def lifecycle(workloads):
    return workloads.build("lifecycle.c", "-D_GNU_SOURCE", "-pthread")


def plugin(workloads, function):
    return workloads.build("plugin.c", "-shared", "-fPIC", f"-DNAME={function}", name="plugin.so")


def near(seconds):
    """For a function that burns that much CPU time, by its thread's own clock."""
    return pytest.approx(seconds, rel=0.2, abs=0.02)


def assert_total_is_true(result):
    # The workload cannot count its own exit.
    assert result.summary()["cpu_s"] == pytest.approx(result.truth()["cpu"], rel=0.03, abs=0.02)


def test_a_known_split_and_total(hotspur, workloads):
    result = hotspur.record(workloads.build(SPLIT), "1.5")
    truth, times, summary = result.truth(), result.times(), result.summary()
    for name, seconds in truth.items():
        true_share = seconds / sum(truth.values())
        expected = pytest.approx(true_share, abs=margin(true_share, summary["samples"]))
        assert times[name] / summary["cpu_s"] == expected
    assert summary["cpu_s"] == pytest.approx(sum(truth.values()), rel=0.03)
    assert (summary["collector"], summary["complete"]) == ("perf", "yes")


@both_collectors
def test_the_frequency_sets_the_samples_but_not_the_time(hotspur, workloads):
    summary = hotspur.record(workloads.build(SPLIT), "0.5", options=["-F", "200"]).summary()
    assert summary["samples"] == pytest.approx(100, rel=0.25)
    assert summary["cpu_s"] == pytest.approx(0.5, rel=0.06)


@both_collectors
def test_equal_threads_get_equal_time(hotspur, lifecycle):
    result = hotspur.record(lifecycle, "eight_threads")
    times = result.times(key="thread")
    for number in range(8):
        assert [time for name, time in times.items() if f"worker-{number}" in name] == [near(0.15)]
    assert_total_is_true(result)


@both_collectors
@pytest.mark.parametrize("scenario", ["lockstep", "lockstep_in_turns"])
def test_work_that_follows_the_clock_does_not_fool_the_timer(hotspur, lifecycle, scenario):
    result = hotspur.record(lifecycle, scenario, options=["-F", "1000"])
    totals = result.times(column="total_s")
    share = totals["first_quarter"] / (totals["first_quarter"] + totals["other_quarters"])
    truth = result.truth()["first_share"]
    assert share == pytest.approx(truth, abs=margin(0.25, sample_count=1000))


@both_collectors
def test_kernel_time_counts_for_an_ordinary_user(hotspur, lifecycle):
    result = hotspur.record(lifecycle, "half_in_kernel")
    assert result.times()["parent_work"] == near(0.5)
    assert result.times(key="module")["[kernel]"] == pytest.approx(0.5, abs=0.15)
    assert_total_is_true(result)


def test_kernel_time_goes_to_the_short_tasks_that_spent_it(hotspur, workloads):
    result = hotspur.record(workloads.build("kernel_tasks.c", INCLUDE))
    in_kernel = result.times("--filter", "module=[kernel]", key="task")
    assert in_kernel["read"] > 0.7 * sum(in_kernel.values()) > 0.15


@pytest.mark.skipif(os.geteuid() != 0, reason="kernel frames need root at the usual settings")
def test_kernel_frames_sit_on_their_callers_where_permitted(executable, folder, lifecycle):
    result = Hotspur(executable, folder, privileged=True).record(lifecycle, "half_in_kernel")
    in_kernel = result.stacks("--filter", "module=[kernel]")
    reading = [time for s, time in in_kernel.items() if "main" in s and "vfs_read" in s]
    assert sum(reading) == near(0.5)
    assert_total_is_true(result)


@both_collectors
def test_children_inherit_mappings_and_exec_replaces_them(hotspur, lifecycle, workloads):
    result = hotspur.record(lifecycle, "fork_and_exec", workloads.build(SPLIT), "0.5")
    rows = result.rows("hotspots", "--group-by", "function,module,process")
    found = {row["function"]: row for row in rows if row["self_s"] > 0.01}
    for name in ["parent_work", "child_work", "before_exec"]:
        assert found[name]["self_s"] == near(0.2)
        assert found[name]["module"] == "lifecycle" and "lifecycle" in found[name]["process"]
    assert len({found[name]["process"] for name in ["parent_work", "child_work", "physics"]}) == 3
    assert found["physics"]["module"] == "split" and "split" in found["physics"]["process"]


@both_collectors
def test_a_library_at_the_address_of_an_unloaded_one(hotspur, lifecycle, workloads):
    libraries = [plugin(workloads, name) for name in ["work_a", "work_b"]]
    result = hotspur.record(lifecycle, "swap_libraries", *libraries)
    assert result.truth()["same_address"] == 1
    times = result.times()
    assert (times["work_a"], times["work_b"]) == (near(0.3), near(0.1))


@both_collectors
def test_threads_that_load_and_unload_all_the_time(hotspur, lifecycle, workloads):
    result = hotspur.record(lifecycle, "loader_churn", plugin(workloads, "work_a"))
    totals = result.times(column="total_s")
    assert totals["run_plugin"] > 3 * totals.get("[broken stack]", 0)


@both_collectors
def test_workers_outlive_the_main_thread(hotspur, lifecycle):
    result = hotspur.record(lifecycle, "main_exits_first")
    assert result.times()["worker_work"] == near(0.3)


@both_collectors
def test_a_binary_that_is_deleted_while_it_runs(hotspur, lifecycle, folder):
    copy = shutil.copy(lifecycle, folder / "doomed")
    result = hotspur.record(copy, "delete_self", copy)
    assert not copy.exists()
    assert result.times()["parent_work"] == near(0.3)


@both_collectors
def test_many_short_processes(hotspur, lifecycle):
    result = hotspur.record(lifecycle, "short_processes", lifecycle, "two_milliseconds")
    times = result.times()
    assert times["child_work"] > 0.4 * 400 * 0.002
    assert times["[unsampled]"] > 0
    assert_total_is_true(result)


@pytest.mark.skipif(os.geteuid() != 0, reason="it needs a user whose locked memory no test shares")
@both_collectors
def test_thousands_of_threads_under_tight_limits(hotspur, lifecycle):
    limits = ["prlimit", "--nofile=256", "--memlock=65536"]
    result = hotspur.record(lifecycle, "many_threads", prefix=limits, user=NOBODY - 1)
    summary = result.summary()
    # Their stacks are freed in the exit, which the workload cannot count.
    assert summary["cpu_s"] == pytest.approx(result.truth()["cpu"], rel=0.1)
    assert 0 <= 2001 - len(result.times(key="thread")) <= summary["lost_records"]


def test_lost_samples_are_counted_and_their_time_is_kept(hotspur, lifecycle):
    arguments = ["record", "-F", "10000", "-o", "lossy.hsp", lifecycle, "until_input_ends"]
    with hotspur.start(*arguments, stdin=subprocess.PIPE) as recorder:
        recorder.stdout.readline()
        recorder.send_signal(signal.SIGSTOP)
        time.sleep(1)
        recorder.send_signal(signal.SIGCONT)
        cpu_s = float(recorder.communicate()[0].split()[-1])
    result = hotspur.open("lossy.hsp")
    summary = result.summary()
    assert summary["lost_samples"] > 1000
    assert "lost" in result.warnings()
    assert summary["cpu_s"] == pytest.approx(cpu_s, rel=0.03, abs=0.02)
    assert result.times()["[unsampled]"] > 0.3 * cpu_s


@both_collectors
def test_a_32_bit_program_gets_hotspots_and_a_warning(hotspur, workloads):
    program = workloads.build(SPLIT, "-m32")
    try:
        subprocess.run([program, "0"], stdout=subprocess.DEVNULL)
    except OSError:
        pytest.skip("this kernel does not run 32-bit programs")
    result = hotspur.record(program, "0.3")
    times = result.times()
    assert times["physics"] > times["audio"] > 0
    assert "32-bit" in result.warnings()


@both_collectors
def test_a_child_that_outlives_the_command_is_mentioned(hotspur):
    result = hotspur.record("sh", "-c", "sleep 0.5 >/dev/null 2>&1 &")
    assert "still running" in result.warnings()
