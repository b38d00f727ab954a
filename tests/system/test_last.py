"""`--last` keeps the end of a run, and `--max-size` its start."""

import time

import pytest

from harness import ROOT, both_collectors
from served import viewing
from service import build_service, recording

HEADER = f"-I{ROOT / 'include'}"


def column(result, query):
    return result.hotspur.run("sql", result.path, query, "--format", "csv").stdout.split()[1:]


@both_collectors
def test_only_the_final_seconds_are_kept(hotspur, workloads, itt):
    program = workloads.build("annotations/eras.c", "-pthread", *itt)
    result = hotspur.record(program, options=["--last", "0.6", "--analysis", "threading"])
    hotspur.run("verify", result.path)
    summary = result.summary()
    assert summary["elapsed_s"] == pytest.approx(0.6) and summary["earlier_s"] > 1.8
    assert summary["complete"] == "yes" and "by --last" in result.text("summary")

    readings = [list(map(float, line.split())) for line in result.recording.stdout.splitlines()]
    end_s, cpu_s = readings[-1]
    first_cpu_s = next(used_s for time_s, used_s in readings if time_s >= end_s - 0.6)
    assert summary["cpu_s"] == pytest.approx(cpu_s - first_cpu_s, abs=0.15)
    assert result.rows("source", "--function", "late_work")

    # Nothing of the earlier threads or their stacks is left.
    threads = result.rows("threads")
    assert [row["lifetime_s"] for row in threads] == pytest.approx([0.6, 0.6], abs=0.1)
    assert len(column(result, "select id from threads")) == 2
    assert "early_work" not in result.times(column="total_s")

    # What began long before holds on: tasks, a wait, metadata and the values of counters.
    tasks = {row["task"]: row for row in result.rows("tasks")}
    assert set(tasks) == {"Run", "Late", "Idle"}
    run, late = tasks["Run"], tasks["Late"]
    assert run["total_s"] <= 0.6
    assert run["self_s"] == pytest.approx(run["total_s"] - late["total_s"], abs=1e-5)
    assert run["cpu_s"] > late["cpu_s"] > 0.4 * summary["cpu_s"]
    assert "began before" in result.warnings("tasks")
    waits = {row["task"]: row["wait_s"] for row in result.rows("waits", "--group-by", "task")}
    assert 0.5 < waits["Idle"] <= 0.6
    assert [(row["key"], row["value"]) for row in result.rows("metadata")] == [("build", "r42")]
    counters = {row["counter"]: (row["min"], row["last"]) for row in result.rows("counters")}
    assert counters == {"level": (7, 7), "era": (1, 2)}


def test_a_run_that_is_shorter_is_kept_whole(hotspur, workloads):
    result = hotspur.record(workloads.build("many_zones.c", HEADER), 50000, options=["--last", 60])
    summary = result.summary()
    assert (summary["tasks"], summary["earlier_s"]) == (50000, 0)
    assert "--last" not in result.text("summary")


def test_a_snapshot_is_a_result_of_its_own_and_the_recording_goes_on(hotspur, workloads):
    (hotspur.folder / "r-snapshot-1.hsp").write_text("taken")
    with recording(hotspur, "--last", "600", build_service(workloads)) as recorder:
        assert "holds the samples in memory" in hotspur.open("r.hsp").warnings()
        recorder.ask("first")
        assert "wrote r-snapshot-2.hsp" in recorder.control("snapshot").stdout
        assert "first" in hotspur.open("r.hsp").times()
        recorder.control("pause")
        recorder.ask("first")
        recorder.control("resume")
        recorder.ask("second")
        assert "wrote r-snapshot-3.hsp" in recorder.control("snapshot").stdout
        result = recorder.stop()
    early, late = hotspur.open("r-snapshot-2.hsp"), hotspur.open("r-snapshot-3.hsp")
    hotspur.run("verify", early.path)
    assert "second" not in early.times() and "on request" in early.text("summary")
    assert early.times()["first"] == late.times()["first"] == result.times()["first"]
    assert late.times()["second"] == result.times()["second"]
    assert late.summary()["paused_s"] == result.summary()["paused_s"] > 0.25
    assert any("BURN" in row["text"] for row in late.rows("source", "--function", "second"))
    assert (hotspur.folder / "r-snapshot-1.hsp").read_text() == "taken"


def test_snapshots_that_overlap_are_not_added_up_silently(hotspur, workloads):
    with recording(hotspur, "--last", "0.25", build_service(workloads)) as recorder:
        for _ in range(2):
            recorder.ask("first")
            recorder.control("snapshot")
        recorder.stop()
    hotspur.run("merge", "r-snapshot-1.hsp", "r-snapshot-2.hsp", "-o", "apart.hsp")

    with recording(hotspur, "--last", "1", "sleep", "600", name="s.hsp") as recorder:
        time.sleep(1.1)
        recorder.control("snapshot")
        final = recorder.stop()
    snapshot = hotspur.open("s-snapshot-1.hsp")
    if final.summary()["earlier_s"] > snapshot.summary()["earlier_s"] + 0.99:
        pytest.skip("the machine stalled between the snapshot and the end")
    assert "counts twice" in snapshot.warnings("summary", "s.hsp")
    hotspur.run("merge", snapshot.path, "s.hsp", "-o", "both.hsp", status=1)


def test_the_viewer_follows_the_result_from_one_snapshot_to_the_next(hotspur, workloads):
    with recording(hotspur, "--last", "600", build_service(workloads)) as recorder:
        recorder.control("snapshot")
        with viewing(hotspur.open("r.hsp")) as server:
            recorder.ask("second")
            recorder.control("snapshot")
            server.ask("info")
            rows = server.ask("report", view="hotspots")["rows"]
        recorder.stop()
    assert "second" in {row["function"] for row in rows}


def test_a_snapshot_that_fails_says_why_and_loses_nothing(hotspur, workloads):
    with recording(hotspur, "--last", "600", build_service(workloads)) as recorder:
        recorder.ask("first")
        hotspur.folder.chmod(0o555)
        try:
            assert "still being recorded" in recorder.control("snapshot", status=1).stderr
        finally:
            hotspur.folder.chmod(0o777)
        result = recorder.stop()
    assert "first" in result.times() and "a snapshot on request failed" in result.warnings()


def test_a_slow_frame_is_in_a_snapshot(hotspur, workloads):
    game = workloads.build("game.c", HEADER)
    done = hotspur.run("record", "-o", "g.hsp", "--last", "2", "--slow-frame", "0.14", game)
    assert "wrote g-snapshot-1.hsp after frame" in done.stderr
    snapshot = hotspur.open("g-snapshot-1.hsp")
    assert max(row["duration_s"] for row in snapshot.rows("frames")) > 0.14
    assert "after frame" in snapshot.text("summary")
    assert "had not ended" in snapshot.warnings("tasks")
    assert "had not ended" not in hotspur.open("g.hsp").warnings("tasks")

    hotspur.run("record", "-o", "calm.hsp", "--last", "600", "--slow-frame", "60", game)
    assert not list(hotspur.folder.glob("calm-*"))
    assert "--slow-frame" not in hotspur.open("calm.hsp").warnings()


def test_slow_frame_says_when_the_program_has_no_frames(hotspur):
    result = hotspur.record("true", options=["--last", "5", "--slow-frame", "0.05"])
    assert "--slow-frame had no frames" in result.warnings()


def test_each_rank_writes_its_part_of_a_snapshot(hotspur, workloads):
    rank = {"PMI_RANK": "0", "PMI_SIZE": "2"}
    with recording(hotspur, "--last", "600", build_service(workloads), env=rank) as recorder:
        recorder.ask("first")
        recorder.control("snapshot")
        recorder.stop()
    names = [[path.name for path in hotspur.folder.glob(f"{f}/*.hsp")] for f in ["r.hsp", "r-*"]]
    assert names[0] == names[1] and len(names[0]) == 1
    assert "first" in hotspur.open("r-snapshot-1.hsp").times()


@pytest.mark.parametrize("options", [[], ["--last", "600"]])
def test_a_flood_of_tasks_stays_within_max_size(hotspur, workloads, options):
    program = workloads.build("many_zones.c", HEADER)
    script = f"{program} 3000000; echo ended; exit 3"
    result = hotspur.record("sh", "-c", script, options=["--max-size", "200K", *options], status=3)
    assert result.recording.stdout == "ended\n"
    assert 20_000 < result.path.stat().st_size <= 200 * 1024
    hotspur.run("verify", result.path)
    assert "--max-size" in result.warnings()
    summary = result.summary()
    assert 0 < summary["tasks"] < 3000000 and summary["lost_annotations"] == 0


def test_a_full_result_is_finished_while_the_command_runs_on(hotspur, workloads):
    options = ["--max-size", "16K", "-F", "20000"]
    with recording(hotspur, *options, build_service(workloads)) as recorder:
        while hotspur.run("verify", "r.hsp", status=None).returncode != 0:
            recorder.ask("first")
        assert recorder.ask("second") > 0.25
        recorder.process.stdin.close()
        result = recorder.finish()
    assert result.path.stat().st_size <= 16 * 1024
    assert "first" in result.times() and "second" not in result.times()


def test_duration_ends_the_command_of_a_full_result(hotspur, workloads):
    script = f"{workloads.build('many_zones.c', HEADER)} 300000; sleep 30; echo outlived"
    result = hotspur.record("sh", "-c", script, options=["--max-size", "16K", "--duration", "1"])
    assert result.recording.stdout == ""


@pytest.mark.parametrize(
    "options, remedy",
    [
        ("--last 0", "above 0"),
        ("--last soon", "in seconds"),
        ("--slow-frame 0.05", "--last 5"),
        ("--last 5 --slow-frame 33", "Both are seconds"),
        ("--max-size 500", "16K or more"),
        ("--max-size 5X", "500M"),
    ],
)
def test_a_wrong_limit_is_refused_before_the_command_runs(hotspur, options, remedy):
    done = hotspur.run("record", *options.split(), "echo", "ran", status=None)
    assert done.returncode in (2, 125) and remedy in done.stderr and not done.stdout
