"""`record` as a command: its statuses, streams, files, signals and failures."""

import fcntl
import os
import pty
import signal
import subprocess
import termios
import time
from pathlib import Path

import pytest

from harness import ROOT, TIMEOUT_S, wait_until


@pytest.fixture
def worker(workloads):
    """It works until its input ends."""
    return [workloads.build("lifecycle.c", "-D_GNU_SOURCE", "-pthread"), "until_input_ends"]


@pytest.mark.parametrize("script, status", [("exit 0", 0), ("exit 7", 7), ("kill -SEGV $$", 139)])
def test_the_exit_status_is_the_targets(hotspur, script, status):
    assert hotspur.record("sh", "-c", script, status=status).summary()["complete"] == "yes"


def test_the_target_keeps_its_streams_and_gets_no_others(hotspur):
    script = "cat; echo oops >&2; ls /proc/$$/fd"
    done = hotspur.run("record", "-q", "sh", "-c", script, input="text\n")
    assert (done.stdout.split(), done.stderr) == (["text", "0", "1", "2"], "oops\n")


def test_the_target_keeps_its_signals_and_limits(hotspur):
    script = "grep -E '^Sig(Blk|Ign)' /proc/self/status; ulimit -n"
    limit = ["prlimit", "--nofile=100:1000"]
    alone = subprocess.run([*limit, "sh", "-c", script], capture_output=True, text=True)
    assert hotspur.run("record", "sh", "-c", script, prefix=limit).stdout == alone.stdout


def test_results_are_numbered_and_the_newest_is_reported(hotspur, folder):
    for word in ["first", "second"]:
        assert "hotspur report" in hotspur.run("record", "echo", word).stderr
    assert sorted(path.name for path in folder.iterdir()) == ["r000.hsp", "r001.hsp"]
    assert "echo second" in hotspur.run("report").stdout


def test_an_existing_file_is_replaced_only_by_force_and_only_by_a_result(hotspur, folder):
    path = folder / "kept.hsp"
    path.write_text("precious")
    path.chmod(0o666)
    assert "--force" in hotspur.run("record", "-o", path, "true", status=125).stderr
    hotspur.run("record", "-o", path, "--force", "no-such-command", status=127)
    assert path.read_text() == "precious"
    hotspur.run("record", "-o", path, "--force", "true")
    hotspur.run("verify", path)
    assert list(folder.iterdir()) == [path]


@pytest.mark.parametrize(
    "arguments, status, words",
    [
        (["no-such-command"], 127, "no-such-command: command not found"),
        (["/etc/passwd"], 126, "chmod +x"),
        (["/etc"], 126, "folder"),
        ([], 125, "name the command"),
        (["-o", "missing/r.hsp", "touch", "ran"], 125, "cannot create missing/r.hsp"),
        (["-o", "/proc/r.hsp", "touch", "ran"], 125, "cannot create /proc/r.hsp"),
        (["-o", ".", "--force", "touch", "ran"], 125, "not a regular file"),
        (["-F", "0", "true"], 125, "--frequency takes a whole number"),
        (["--frequncy", "10", "true"], 125, "did you mean --frequency"),
        (["--collector", "magic", "true"], 125, "auto|perf"),
    ],
)
def test_bad_input_is_explained_and_leaves_nothing(hotspur, folder, arguments, status, words):
    assert words in hotspur.run("record", *arguments, status=status).stderr
    assert not list(folder.iterdir())


def test_a_refused_perf_event_is_explained(hotspur, workloads, folder):
    refusal = [workloads.build("refuse.c"), "perf_event_open"]
    done = hotspur.run("record", "--collector", "perf", "touch", "ran", prefix=refusal, status=125)
    assert "perf_event is refused" in done.stderr and "seccomp" in done.stderr
    assert not list(folder.iterdir())
    assert "seccomp" in hotspur.run("doctor", prefix=refusal).stdout


def test_doctor_says_what_is_limited_and_how_to_get_it(hotspur, workloads):
    assert "perf_event works" in hotspur.run("doctor").stdout
    refusal = [workloads.build("refuse.c"), "process_vm_readv"]
    assert "allow process_vm_readv" in hotspur.run("doctor", prefix=refusal).stdout


def test_when_the_disk_fills_the_target_finishes_and_the_start_is_kept(hotspur, workloads):
    split = workloads.build(ROOT / "examples" / "split.c")
    result = hotspur.record(split, "3", prefix=["prlimit", "--fsize=7000"], status=125)
    assert "cannot write" in result.recording.stderr and "ulimit -f" in result.recording.stderr
    assert sum(result.truth().values()) > 2.9
    assert result.summary()["complete"] == "no"
    assert result.times()["physics"] > 0


def test_a_killed_recorder_leaves_the_target_running_and_a_named_result(hotspur, worker, folder):
    def has_samples():
        return hotspur.open("killed.hsp").summary()["samples"] > 0

    with hotspur.start("record", "-o", "killed.hsp", *worker, stdin=subprocess.PIPE) as recorder:
        recorder.stdout.readline()
        wait_until(has_samples)
        recorder.kill()
        assert recorder.communicate()[0].startswith("cpu "), "the target ran to its end"
    result = hotspur.open("killed.hsp")
    assert result.summary()["complete"] == "no"
    assert result.times()["early_work"] > 0
    assert "incomplete" in hotspur.run("verify", "killed.hsp", status=1).stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_request_to_end_reaches_the_target_and_the_result_is_finished(hotspur, worker, number):
    default_signals = ["env", "--default-signal"]
    with hotspur.start(
        "record", *worker, stdin=subprocess.PIPE, prefix=default_signals
    ) as recorder:
        recorder.stdout.readline()
        recorder.send_signal(number)
        assert recorder.wait(TIMEOUT_S) == 128 + number
    hotspur.run("verify", "r000.hsp")


def catches_ctrl_c(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    caught = int(status.split("SigCgt:")[1].split()[0], 16)
    return caught >> (signal.SIGINT - 1) & 1


def stop_while_finishing(recorder):
    """False if the recorder was quicker."""
    while recorder.poll() is None and not catches_ctrl_c(recorder):
        pass
    if recorder.poll() is not None:
        return False
    os.kill(recorder.pid, signal.SIGSTOP)
    os.waitid(os.P_PID, recorder.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
    return catches_ctrl_c(recorder)


@pytest.mark.parametrize("options", [[], ["--last", "5"]])
def test_one_ctrl_c_lets_the_result_be_finished(hotspur, worker, options):
    arguments = ["record", "-F", "10000", "--force", "-o", "r.hsp", *options, *worker]
    for _ in range(20):
        with hotspur.start(
            *arguments, stdin=subprocess.PIPE, prefix=["env", "--default-signal"]
        ) as recorder:
            recorder.stdout.readline()
            time.sleep(0.05)
            recorder.stdin.close()
            is_stopped = stop_while_finishing(recorder)
            if is_stopped:
                recorder.send_signal(signal.SIGINT)
            recorder.send_signal(signal.SIGCONT)
            said = recorder.stderr.read()
        if is_stopped:
            break
    assert "another Ctrl-C" in said and recorder.returncode == 0
    hotspur.run("verify", "r.hsp")


def test_a_target_that_ignores_ctrl_c_is_terminated(hotspur):
    with hotspur.start("record", "sh", "-c", "trap '' INT; echo ready; exec sleep 60") as recorder:
        recorder.stdout.readline()
        recorder.send_signal(signal.SIGINT)
        assert recorder.wait(TIMEOUT_S) == 128 + signal.SIGTERM
    hotspur.run("verify", "r000.hsp")


def test_stopping_and_continuing_the_target_does_not_end_the_recording(hotspur, worker):
    with hotspur.start("record", *worker, stdin=subprocess.PIPE) as recorder:
        pid = int(recorder.stdout.readline().split()[1])
        os.kill(pid, signal.SIGSTOP)
        time.sleep(0.1)
        os.kill(pid, signal.SIGCONT)
        recorder.communicate()
    assert recorder.returncode == 0
    assert hotspur.open("r000.hsp").times()["late_work"] > 0


def test_a_terminal_shows_progress_and_after_ctrl_c_a_summary(hotspur, worker):
    keyboard, terminal = pty.openpty()
    with hotspur.start(
        "record",
        *worker,
        prefix=["env", "--default-signal"],
        stdin=terminal,
        stdout=terminal,
        stderr=terminal,
        start_new_session=True,
        preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
    ) as recorder:
        os.close(terminal)
        shown = b""
        while shown.count(b"samples") < 2:
            shown += os.read(keyboard, 4096)
        os.write(keyboard, b"\x03")
        while b"hotspur report" not in shown:
            shown += os.read(keyboard, 4096)
        assert recorder.wait(TIMEOUT_S) == 128 + signal.SIGINT
    os.close(keyboard)
    assert b"early_work" in shown
    hotspur.run("verify", "r000.hsp")


def test_every_command_has_help_with_examples(hotspur):
    overview = hotspur.run("--help").stdout
    listing = overview.split("Commands:\n")[1].split("\n\n")[0]
    commands = [line.split()[0] for line in listing.splitlines()]
    assert {"record", "report", "verify", "doctor"} <= set(commands)
    for command in commands:
        assert f"Examples:\n  hotspur {command}" in hotspur.run(command, "--help").stdout
    assert "did you mean 'record'" in hotspur.run("recrod", status=2).stderr
