"""A recorded program's system calls, signals and privileges are what they would be without us."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from harness import TIMEOUT_S, both_collectors, wait_until
from service import Recording, ended_afterwards

pytestmark = both_collectors

WAITS = ["epoll_wait", "poll", "nanosleep", "sigtimedwait", "semtimedop", "recv"]


@pytest.fixture
def waiting(workloads):
    return workloads.build("waiting.c", "-D_GNU_SOURCE", "-pthread")


def truth_at_a_high_rate(hotspur, *command):
    return hotspur.record(*command, options=["-F", "10000", "--no-resolve"]).truth()


def status_of(pid):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return {name: value.strip() for name, value in (line.split(":", 1) for line in lines)}


def test_waits_neither_fail_nor_end_early(hotspur, waiting):
    truth = truth_at_a_high_rate(hotspur, waiting, "brief_waits")
    assert [truth[f"{wait} failures"] for wait in WAITS] == [0] * len(WAITS)
    assert truth["epoll_wait shortest"] >= 0.001 and truth["sigtimedwait shortest"] >= 0.001


def test_ignored_signals_neither_end_waits_nor_prolong_them_for_ever(hotspur, waiting):
    truth = hotspur.record(waiting, "waits_among_ignored_signals").truth()
    for wait in WAITS:  # A socket's timeout is counted in ticks.
        assert truth[f"{wait} failures"] == 0 and truth[f"{wait} shortest"] > 0.019


def test_a_timeout_does_not_start_again_at_an_ignored_signal(hotspur, waiting):
    assert 0.2 <= hotspur.record(waiting, "one_ignored_signal").truth()["shortest"] <= 0.28


def test_the_end_of_a_child_does_not_end_another_threads_wait(hotspur, waiting):
    truth = truth_at_a_high_rate(hotspur, waiting, "children_beside_waiting_threads")
    assert truth == {"failures": 0}


def test_handlers_get_every_signal_and_still_end_a_wait(hotspur, waiting):
    truth = truth_at_a_high_rate(hotspur, waiting, "caught_signals")
    assert truth == {"caught": 200, "sum": sum(range(201)), "interrupted": 1}


def test_large_reads_and_writes_are_whole(hotspur, waiting):
    assert truth_at_a_high_rate(hotspur, waiting, "large_transfers") == {"short": 0, "wrong": 0}


def test_job_control_works(hotspur, waiting):
    truth = truth_at_a_high_rate(hotspur, waiting, "job_control")
    assert truth == dict.fromkeys(["stopped", "silent", "continued", "busy", "ended"], 1)


def test_threads_that_hold_the_runtimes_locks_do_not_hang(hotspur, workloads):
    plugin = workloads.build("plugin.c", "-shared", "-fPIC", "-DNAME=work_a", name="plugin.so")
    result = hotspur.record(workloads.build("throwing.cpp", "-pthread"), plugin, options=["-F4000"])
    totals = result.times(column="total_s")
    assert totals["churn"] > 3 * totals.get("[broken stack]", 0)


def start_on_request(hotspur, waiting):
    arguments = ["record", "-q", "-F", "4000", "-o", "r.hsp", waiting, "on_request"]
    # Buffers grow with the CPUs.
    few_cpus = ["taskset", "-c", ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))]
    process = hotspur.start(*arguments, prefix=few_cpus, stdin=subprocess.PIPE)
    return Recording(hotspur, "r.hsp", process)


def test_a_stopped_recorder_holds_up_nothing_and_counts_what_it_lost(hotspur, waiting):
    recorder = start_on_request(hotspur, waiting)
    with ended_afterwards(recorder.process) as process:
        pid = int(process.stdout.readline())
        process.send_signal(signal.SIGSTOP)
        assert [recorder.ask("") for _ in range(12)] == [pid] * 12
        process.send_signal(signal.SIGCONT)
        process.stdin.close()
        result = recorder.finish()
    summary = result.summary()
    assert summary["lost_samples"] > 0 and "lost" in result.warnings()
    assert summary["cpu_s"] > 13 * 0.02


def test_a_killed_recorder_leaves_a_stopped_target_stopped_and_then_free(hotspur, waiting):
    recorder = start_on_request(hotspur, waiting)
    with ended_afterwards(recorder.process) as process:
        pid = int(process.stdout.readline())
        os.kill(pid, signal.SIGSTOP)
        try:
            process.kill()
            process.wait(TIMEOUT_S)
            wait_until(lambda: status_of(pid)["TracerPid"] == "0")
            wait_until(lambda: status_of(pid)["State"].startswith("T"))
        finally:
            os.kill(pid, signal.SIGCONT)
        assert recorder.ask("") == pid


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to make a set-uid program")
def test_a_set_uid_program_keeps_its_privileges(hotspur, waiting, folder):
    program = Path(shutil.copy(waiting, folder / "privileged"))
    os.chown(program, 65533, -1)
    program.chmod(0o4755)
    alone = subprocess.check_output([program, "identity"], text=True, **hotspur.process_options())
    if "euid 65533" not in alone:
        pytest.skip("set-uid has no effect here")
    result = hotspur.record("sh", "-c", "./privileged identity; true")
    assert result.recording.stdout == alone
    assert "privileged was not sampled" in result.warnings()


def test_a_debugger_can_trace_its_child(hotspur, workloads):
    result = hotspur.record(workloads.build("debugger.c"))
    assert result.truth()["traced"] == 1
    assert result.times()["work"] == pytest.approx(0.3, rel=0.3)


def test_leak_sanitizer_can_stop_its_program(hotspur, workloads):
    program = workloads.build("plain.c", "-fsanitize=address")
    assert hotspur.record(program).times()["work"] > 0
