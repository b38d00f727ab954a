"""The views and keys of annotations, on a frame loop that knows where its time went."""

import json

import pytest

from harness import INCLUDE, Hotspur, margin

COLUMNS = {
    "tasks": "task domain count total_s self_s cpu_s min_s p50_s p99_s max_s",
    "instances": "id task parent_id group thread start_s duration_s",
    "frames": "domain frame start_s duration_s",
    "hitches": "function module slow_s usual_s delta_s",
    "markers": "marker domain scope thread time_s",
    "counters": "counter domain count min max last",
    "metadata": "owner owner_id key value",
    "relations": "head tail head_id tail_id relation",
}
SHADER_FRAMES = {42, 142}
# A sample at the very edge of a task may fall on its other side.
STRAY_S = 0.005


@pytest.fixture(scope="module")
def game(executable, shared_folder, workloads):
    hotspur = Hotspur.in_new_folder(executable, shared_folder / "game")
    return hotspur.record(workloads.build("game.c", INCLUDE))


def assert_time(game, measured_s, *functions):
    truth = game.truth()
    whole_s, share = sum(truth.values()), sum(truth[name] for name in functions)
    share /= whole_s
    # Short pieces of work can fall in step with the timer, so this allows twice the usual.
    assert abs(measured_s / whole_s - share) < 2 * margin(share, 1000 * whole_s)


@pytest.mark.parametrize("view", COLUMNS)
def test_each_view_has_its_columns_in_every_format(game, view):
    header = game.text(view, "--format", "csv").splitlines()[0].split(",")
    assert header[: len(COLUMNS[view].split())] == COLUMNS[view].split()
    assert game.json(view)["columns"] == header
    assert max(map(len, game.text(view, env={"COLUMNS": "80"}).splitlines()[1:])) <= 80


def test_samples_know_their_tasks_and_metadata(game):
    physics = game.times("--filter", "task=Physics")
    assert {name for name in game.truth() if physics.get(name, 0) > STRAY_S} == {
        "integrate",
        "collide",
    }
    assert_time(game, sum(physics.values()), "integrate", "collide")
    rows = game.rows("hotspots", "--group-by", "task,meta.level,function")
    rows = [row for row in rows if row["function"] in game.truth() and row["self_s"] > STRAY_S]
    assert {tuple(row.values())[:3] for row in rows} == {
        ("Physics", None, "integrate"),
        ("Collide", None, "collide"),
        ("Render", 1, "draw_near"),
        ("Render", 2, "draw_far"),
        ("Shader", 1, "compile_shader"),
    }
    tasks = {row["task"]: row for row in game.rows("tasks")}
    assert tasks["Physics"]["count"] == 200
    assert tasks["Physics"]["cpu_s"] == pytest.approx(sum(physics.values()))


def test_a_frame_narrows_trees_and_source(game):
    stacks = game.stacks("--filter", "frame=42", "--stack-mode", "user")
    assert max(stacks, key=stacks.get) == ("_start", "main", "render", "compile_shader")

    def source_s(*options):
        rows = game.rows("source", "--function", "render", *options)
        return sum(row["total_s"] for row in rows if "compile_shader(" in (row["text"] or ""))

    assert source_s("--filter", "frame=42") == pytest.approx(source_s() / 2, rel=0.2)
    assert source_s("--filter", "frame=43") < STRAY_S
    assert source_s("--stack-mode", "user") == pytest.approx(source_s(), abs=STRAY_S)


def test_hitches_name_what_the_slow_frames_ran(game):
    # On a busy machine, any frame may be among the slowest.
    slow = {row["frame"] for row in game.rows("frames", "--sort", "duration_s", "--limit", "2")}
    shader_s = game.truth()["compile_shader"] / 2
    delta_s = shader_s * (len(slow & SHADER_FRAMES) / 2 - len(SHADER_FRAMES - slow) / 198)
    rows = {row["function"]: row for row in game.rows("hitches")}
    assert rows["compile_shader"]["total_delta_s"] == pytest.approx(delta_s, abs=0.2 * shader_s)
    assert abs(rows["integrate"]["delta_s"]) < 0.1 * shader_s


def test_the_text_shows_the_tree_the_slowest_and_the_way_on(game):
    text = game.text("tasks")
    tree, slowest = text.split("By nesting")[1].split("Slowest instances")
    assert tree.index("Physics") < tree.index("Collide") and "Shader" in slowest
    summary = game.text("summary")
    assert "Top tasks" in summary and "200 frames" in summary and "report hitches" in summary


def test_a_list_longer_than_a_batch_is_whole(hotspur, workloads):
    count = 270_000
    result = hotspur.record(workloads.build("many_zones.c", INCLUDE), count)
    kept_count = result.summary()["tasks"]
    assert kept_count == count or result.summary()["lost_annotations"]
    lines = result.text("instances", "--format", "csv").splitlines()[1:]
    assert len({line.split(",")[0] for line in lines}) == len(lines) == kept_count
    assert len(json.loads(result.text("instances", "--format", "json"))["rows"]) == kept_count
