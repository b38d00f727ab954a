"""`control`, `--delay` and `--duration` choose what a recording holds."""

import os
import time

import pytest

from harness import Hotspur, wait_until
from served import viewing
from service import build_service, recording


@pytest.fixture
def program(workloads):
    return build_service(workloads)


def test_pause_resume_mark_snapshot_and_stop(hotspur, program):
    with recording(hotspur, "--start-paused", program) as recorder:
        assert "paused" in recorder.control("status").stdout
        recorder.ask("first")
        assert "recording" in recorder.control("resume").stdout
        recorder.control("mark", "<b>level 2")
        second_s = recorder.ask("second")
        recorder.control("mark")
        recorder.control("pause")
        recorder.ask("first")

        recorder.control("snapshot")
        growing = hotspur.open("r.hsp")
        assert growing.summary()["complete"] == "no"
        assert "still being recorded" in growing.warnings()
        growing_s = growing.times(column="total_s")["second"]

        recorder.control("stop")
        hotspur.run("verify", "r.hsp")
        result = recorder.finish()
    times = result.times(column="total_s")
    assert times["second"] == growing_s == pytest.approx(second_s, rel=0.3)
    assert "first" not in times
    begin, end = result.rows("markers")
    assert (begin["marker"], end["marker"]) == ("<b>level 2", "mark")
    assert begin["thread"] == "[no thread]"
    between = result.times("--from", begin["time_s"], "--to", end["time_s"], column="total_s")
    assert between["second"] == times["second"]
    assert "not being recorded" in hotspur.run("control", "r.hsp", "status", status=1).stderr


def test_the_viewer_reads_a_growing_result_again_for_each_page(hotspur, program):
    def functions():
        return {row["function"] for row in server.ask("report", view="hotspots")["rows"]}

    with recording(hotspur, program) as recorder:
        recorder.ask("first")
        recorder.control("snapshot")
        with viewing(hotspur.open("r.hsp")) as server:
            assert "still being recorded" in server.ask("info")["warnings"][0]
            recorder.ask("second")
            recorder.control("stop")
            assert "second" not in functions()
            assert not server.ask("info")["warnings"]
            assert "second" in functions()
        recorder.finish()


def is_alive(pid):
    try:
        with open(f"/proc/{pid}/stat") as stat:
            return stat.read().split()[2] != "Z"
    except OSError:
        return False


def test_a_duration_follows_the_delay_and_ends_the_command_with_its_children(hotspur):
    script = "sleep 1000 & echo child $!; while :; do :; done"
    result = hotspur.record("sh", "-c", script, options=["--delay", "1", "--duration", "0.5"])
    summary = result.summary()
    assert summary["complete"] == "yes" and 1.5 <= summary["elapsed_s"] < 10
    assert 0 < summary["cpu_s"] < summary["elapsed_s"] - 0.95
    assert result.times("--to", "1") == {}
    wait_until(lambda: not is_alive(int(result.truth()["child"])))


def test_only_a_recording_that_never_resumed_is_told_to(hotspur):
    never = hotspur.record("true", options=["--start-paused"])
    assert "hotspur control RESULT resume" in never.warnings()
    options = ["--delay", "0.5", "--duration", "0.1"]
    briefly = hotspur.record("sh", "-c", "while :; do :; done", options=options)
    assert not briefly.summary()["samples"] or "Resume it" not in briefly.warnings()


def test_a_command_that_ends_first_keeps_its_status(hotspur):
    started = time.monotonic()
    hotspur.record("sh", "-c", "exit 3", options=["--duration", "100"], status=3)
    assert time.monotonic() - started < 100


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to be two users")
def test_another_user_is_not_obeyed(hotspur, executable, folder, program):
    with recording(Hotspur(executable, folder, privileged=True), program) as recorder:
        assert "another user" in hotspur.run("control", "r.hsp", "pause", status=1).stderr
        assert "recording" in recorder.control("status").stdout
        recorder.stop()


@pytest.mark.parametrize(
    "words, status, remedy",
    [
        (["r.hsp"], 2, "pause|resume|mark"),
        (["r.hsp", "halt"], 2, "pause|resume|mark"),
        (["r.hsp", "mark", "a", "b"], 2, "quotes"),
        (["r.hsp", "mark", "x" * 2000], 2, "1024 bytes"),
        (["r.hsp", "stop"], 1, "there is no r.hsp"),
    ],
)
def test_a_wrong_request_gets_a_remedy(hotspur, words, status, remedy):
    assert remedy in hotspur.run("control", *words, status=status).stderr
