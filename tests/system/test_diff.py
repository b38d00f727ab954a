"""`diff` tells a planted change from noise, across rebuilds."""

import csv
import io
import json
import shutil

import pytest

from harness import INCLUDE, WORKLOADS, Hotspur

INCLUDES = [INCLUDE, f"-I{WORKLOADS}"]
BEFORE = ["old-0.hsp", "old-1.hsp", "old-2.hsp"]
AFTER = ["new-0.hsp", "new-1.hsp"]


@pytest.fixture(scope="module")
def runs(executable, shared_folder, workloads):
    """Three runs of one build, and two slower ones of an edited copy under another name."""
    folder = shared_folder / "diff"
    hotspur = Hotspur.in_new_folder(executable, folder)
    edited = folder / "edited.c"
    source = (WORKLOADS / "pipeline.c").read_text()
    edited.write_text(source.replace("KEEP static void solve", "\n\n\nKEEP static void solve"))
    for name in BEFORE:
        hotspur.run("record", "-o", name, workloads.build("pipeline.c", *INCLUDES), "1")
    for name in AFTER:
        hotspur.run("record", "-o", name, workloads.build(edited, *INCLUDES), "1.5")
    return hotspur


def answer(runs, *arguments):
    return json.loads(runs.run("diff", *arguments, "--format", "json").stdout)


def by(key, runs, *arguments):
    return {row[key]: row for row in answer(runs, *arguments)["rows"]}


def test_a_slowdown_is_found_across_a_rebuild_and_equals_the_reports(runs):
    text = runs.run("diff", BEFORE[0], AFTER[0], "--format", "csv").stdout
    first, *others = csv.DictReader(io.StringIO(text))
    assert list(first)[:6] == [
        "function",
        "module",
        "before_s",
        "after_s",
        "delta_s",
        "significant",
    ]
    assert (first["function"], first["module"], first["significant"]) == ("solve", "edited", "yes")
    before_s, after_s = (runs.open(name).times()["solve"] for name in [BEFORE[0], AFTER[0]])
    assert [float(first[column]) for column in ["before_s", "after_s", "delta_s"]] == pytest.approx(
        [before_s, after_s, after_s - before_s], abs=1e-6
    )
    assert {row["function"]: row["significant"] for row in others}["emit"] == "no"


def test_lines_follow_an_edit_and_threads_lose_their_ids(runs):
    row = answer(runs, BEFORE[0], AFTER[0], "--group-by", "function,line")["rows"][0]
    line = (runs.folder / "edited.c").read_text().splitlines()[row["line"] - 1]
    assert "0.04 * slowdown" in line and row["before_s"] > 0.2
    assert list(by("thread", runs, BEFORE[0], AFTER[0], "--group-by", "thread")) == ["edited"]


def test_trees_tasks_and_several_runs_a_side(runs):
    sides = ["--before", *BEFORE, "--after", *AFTER]
    tree = by("function", runs, "top-down", *sides)
    assert tree["solve"]["depth"] == tree["main"]["depth"] + 1
    assert tree["main"]["significant"] == tree["solve"]["significant"] == "yes"
    mean_s = sum(runs.open(name).times(column="total_s")["solve"] for name in BEFORE) / 3
    assert tree["solve"]["before_s"] == pytest.approx(mean_s, abs=1e-6)
    assert by("task", runs, *sides, "--group-by", "task")["solve"]["significant"] == "yes"
    waited = by("task", runs, "tasks", BEFORE[0], AFTER[0])["solve"]
    assert waited["after_s"] == pytest.approx(runs.open(AFTER[0]).rows("tasks")[0]["total_s"])


def test_the_gate_fails_only_real_growth_above_its_limit(runs):
    def gate(*arguments, status):
        return runs.run("diff", *arguments, status=status).stderr

    assert "grew most in solve" in gate(BEFORE[0], AFTER[0], "--fail-above", "10", status=1)
    gate("--before", *BEFORE, "--after", *AFTER, "--fail-above", "10%", status=1)
    gate(BEFORE[0], AFTER[0], "--fail-above", "60", status=0)
    gate(AFTER[0], BEFORE[0], "--fail-above", "10", status=0)
    gate(BEFORE[0], BEFORE[1], "--fail-above", "10", status=0)
    gate(BEFORE[0], AFTER[0], "--fail-above", "30", "--filter", "task!=solve", status=0)
    assert "never fail" in gate(*BEFORE[:2], "--fail-above", "9", "--filter", "task=x", status=1)


@pytest.mark.parametrize("metric", ["elapsed", "task-p99", "frame-p50"])
def test_other_metrics_are_those_of_the_reports(runs, metric):
    result = runs.open(AFTER[0])
    frames = sorted(row["duration_s"] for row in result.rows("frames") if row["ended"] == "yes")
    expected_s = {
        "elapsed": result.summary()["elapsed_s"],
        "task-p99": result.rows("tasks")[0]["p99_s"],
        "frame-p50": frames[(len(frames) - 1) // 2],
    }[metric]
    verdict = runs.run("diff", BEFORE[0], AFTER[0], "--metric", metric).stderr
    assert float(verdict.split(" s to ")[1].split()[0]) == pytest.approx(expected_s, rel=1e-4)


def test_a_filter_follows_a_renamed_module(runs):
    sides = [BEFORE[0], AFTER[0]]
    old, new = (runs.open(side).rows("hotspots")[0]["module"] for side in sides)
    assert old != new
    whole = by("module", runs, *sides, "--group-by", "module")[new]
    for name in [old, new]:
        words = [*sides, "--group-by", "module", "--filter", f"module={name}"]
        (row,) = answer(runs, *words)["rows"]
        assert (row["before_s"], row["after_s"]) == (whole["before_s"], whole["after_s"])
        verdict = runs.run("diff", *words, "--fail-above", "1000").stderr
        assert float(verdict.split("from ")[1].split()[0]) == pytest.approx(whole["before_s"], 1e-4)


def test_an_event_is_compared_and_gated_by_its_counts(runs):
    for name, script in [("few.hsp", "true"), ("many.hsp", "env true;" * 10)]:
        runs.run("record", "-o", name, "-e", "page-faults/period=5/", "sh", "-c", script)
    words = ["few.hsp", "many.hsp", "--event", "page-faults"]
    for view in ["hotspots", "top-down"]:
        rows = [row for row in answer(runs, view, *words)["rows"] if not row.get("depth")]
        for side, name in [("before", "few.hsp"), ("after", "many.hsp")]:
            counted = sum(row["page-faults"] or 0 for row in runs.open(name).rows("hotspots"))
            assert sum(row[side] for row in rows) == counted > 0
    verdict = runs.run("diff", *words, "--fail-above", "50", status=1).stderr
    assert "count went from" in verdict and "page-faults grew most in" in verdict


def test_differences_in_recording_are_named_and_a_cut_run_cannot_pass(runs):
    runs.run("record", "-o", "other.hsp", "-F", "200", "true")
    warnings = "\n".join(answer(runs, BEFORE[0], "other.hsp")["warnings"])
    assert "frequency: 1000 in old-0.hsp, and 200 in other.hsp" in warnings
    assert "differently" not in "\n".join(answer(runs, *BEFORE[:2])["warnings"])
    cut = shutil.copy(runs.folder / AFTER[0], runs.folder / "cut.hsp")
    cut.write_bytes(cut.read_bytes()[:-10])
    assert "whole runs" in runs.run("diff", BEFORE[0], cut, "--fail-above", "99", status=1).stderr


@pytest.mark.parametrize(
    "words, remedy",
    [
        (["old-0.hsp"], "BEFORE AFTER"),
        (["--before", "old-0.hsp"], "--after"),
        (["asm", "old-0.hsp", "new-0.hsp"], "top-down"),
        (["old-0.hsp", "new-0.hsp", "--metric", "joy"], "task-p99"),
        (["old-0.hsp", "new-0.hsp", "--fail-above", "much"], "percentage"),
        (["old-0.hsp", "new-0.hsp", "--sort", "size"], "delta_s"),
        (["old-0.hsp", "new-0.hsp", "--group-by", "colour"], "function"),
    ],
)
def test_wrong_usage_lists_what_is_valid(runs, words, remedy):
    assert remedy in runs.run("diff", *words, status=2).stderr
