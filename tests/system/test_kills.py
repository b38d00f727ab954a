"""SIGKILL at random moments harms neither the target, nor what was committed, nor a later run."""

import contextlib
import ctypes
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from faults import (
    TRIES_ALL,
    chance,
    check_reports_what_is_committed,
    copy_of,
    every_table,
    long_perf_data,
)
from harness import INCLUDE, both_collectors, wait_until

# For each moment, collector and kind of target: 208 kills of the recorder in all, or else 48.
KILL_COUNT = 13 if TRIES_ALL else 3
PR_SET_CHILD_SUBREAPER = 36
# Temporary files go where they are seen. LeakSanitizer has a process that a kill would orphan.
ENVIRONMENT = {"TMPDIR": ".", "ASAN_OPTIONS": "detect_leaks=0"}


def children():
    lists = Path("/proc/self/task").glob("*/children")
    return {int(pid) for path in lists for pid in path.read_text().split()}


@contextlib.contextmanager
def no_orphan_stays():
    """Adopts what a killed process leaves. Each must end by itself, and none by a signal."""

    def have_ended():
        for pid in children() - earlier:
            ended_pid, status = os.waitpid(pid, os.WNOHANG)
            assert not ended_pid or os.WIFEXITED(status)
        return not children() - earlier

    earlier = children()
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        yield
        wait_until(have_ended)
    finally:
        for pid in children() - earlier:
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0)


def names_in(folder):
    """Replacing a file takes two steps, between which its whole successor has a hidden name."""
    return {name for name in os.listdir(folder) if not name.startswith(".hotspur-draft-")}


class Victim:
    """Records survivor.c. Its methods return when they have reached some point in a phase."""

    def __init__(self, hotspur, survivor):
        self.hotspur = hotspur
        self.recorder = hotspur.start(
            *["record", "-q", "-o", "r.hsp", survivor],
            stdin=subprocess.PIPE,
            env=ENVIRONMENT,
        )
        self.output = ""
        self.control = None

    def begin_start_up(self):
        pass

    def begin_sampling(self):
        self.output += self.recorder.stdout.readline()

    def begin_commit(self):
        time.sleep(0.05)
        self.control = self.hotspur.start("control", "r.hsp", "snapshot")

    def begin_resolving(self):
        self.control.wait()
        self.recorder.stdin.close()
        self.output += self.recorder.stdout.readline()

    def end(self):
        """Lets the target finish, which must not have noticed anything."""
        self.recorder.wait()
        self.recorder.stdin.close()
        self.output += self.recorder.stdout.read()
        assert self.output in ["", "started\nfailures 0\n"]
        assert self.recorder.stderr.read() == ""
        if self.control:
            self.control.communicate()
            assert self.control.returncode in [0, 1]


PHASES = [Victim.begin_start_up, Victim.begin_sampling, Victim.begin_commit, Victim.begin_resolving]


def durations_s(hotspur, survivor):
    """Of each phase, in a recording that is left alone. It must be complete."""
    victim, moments = Victim(hotspur, survivor), []
    for begin in [*PHASES, Victim.end]:
        begin(victim)
        moments.append(time.monotonic())
    assert victim.recorder.returncode == 0 and victim.control.returncode == 0
    hotspur.run("verify", "r.hsp")
    (hotspur.folder / "r.hsp").unlink()
    return [end - start for start, end in zip(moments, moments[1:])]


@both_collectors
@pytest.mark.parametrize("flags", [[], ["-DHOTSPUR_DISABLE"]], ids=["annotated", "plain"])
def test_a_killed_recorder(hotspur, folder, workloads, flags, request):
    survivor = workloads.build("survivor.c", INCLUDE, "-pthread", *flags)
    random, result, kept_s = chance(request.node.name), hotspur.open("r.hsp"), 0
    for phase, duration_s in [*enumerate(durations_s(hotspur, survivor))] * KILL_COUNT:
        with no_orphan_stays():
            victim = Victim(hotspur, survivor)
            for begin in PHASES[: phase + 1]:
                begin(victim)
            time.sleep(random.uniform(0, min(duration_s, 0.3)))
            victim.recorder.kill()
            victim.end()
        assert names_in(folder) <= {"r.hsp"}
        if victim.output or result.path.exists():
            kept_s += check_reports_what_is_committed(result)
            result.path.unlink()
    assert kept_s > 0
    durations_s(hotspur, survivor)


def kills(hotspur, *command, reset):
    """Runs the command to its end, and then yields after each kill of another run."""
    reset()
    start_s = time.monotonic()
    hotspur.run(*command, env=ENVIRONMENT)
    duration_s, names, random = (
        time.monotonic() - start_s,
        names_in(hotspur.folder),
        chance(command),
    )
    yield
    for _ in range(3 * KILL_COUNT):
        reset()
        with no_orphan_stays(), hotspur.start(*command, env=ENVIRONMENT) as process:
            time.sleep(random.uniform(0, duration_s))
            process.kill()
        assert names_in(hotspur.folder) <= names
        yield


def test_a_killed_resolve_leaves_the_old_result_or_the_new(hotspur, folder, workloads):
    old = hotspur.record(workloads.build("imported.c", "-pthread"), options=["--no-resolve"]).path
    result, answers = hotspur.open("r.hsp"), []
    for _ in kills(hotspur, "resolve", result.path, reset=lambda: copy_of(old, result.path)):
        if result.path.read_bytes() != old.read_bytes():
            hotspur.run("verify", result.path)
            answers.append(result.times(key="line"))
    assert len(answers[0]) > 1 and all(answer == answers[0] for answer in answers)


@pytest.mark.parametrize("command", [["merge", "--force"], ["export", "sqlite"], ["export", "svg"]])
def test_a_killed_merge_or_export_leaves_the_old_file_or_the_new(hotspur, folder, command):
    source, path = every_table(folder), folder / "out"
    old = copy_of(__file__, path).read_bytes()
    runs = kills(hotspur, *command, source, "-o", path, reset=lambda: copy_of(__file__, path))
    states = [path.read_bytes() for _ in runs]
    assert states[0] != old and set(states) <= {states[0], old}


def test_a_killed_import_leaves_what_it_committed(hotspur, folder):
    source, result = long_perf_data(folder / "perf.data", 120_000), hotspur.open("r.hsp")
    command = ["import", "-q", source, "-o", result.path]
    for _ in kills(hotspur, *command, reset=lambda: result.path.unlink(missing_ok=True)):
        if result.path.exists():
            check_reports_what_is_committed(result)
