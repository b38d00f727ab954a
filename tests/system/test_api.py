"""The viewer's API says what the command line says, on real recordings."""

import shutil
from collections import Counter

import pytest
from pytest import approx

from harness import INCLUDE, ROOT, Hotspur, by
from served import serving, viewing

ID, COUNT, SLOW = 3, 4, 6


@pytest.fixture(scope="module")
def game(executable, shared_folder, workloads):
    hotspur = Hotspur.in_new_folder(executable, shared_folder / "api")
    return hotspur.record(workloads.build("game.c", INCLUDE))


@pytest.fixture(scope="module")
def server(game):
    with viewing(game) as running:
        yield running


@pytest.fixture
def scenario(hotspur, workloads, itt):
    program = workloads.build("annotations/itt_calls.c", *itt)
    return lambda name, *options: hotspur.record(program, name, options=options)


def with_paths(rows, key):
    """Rows in tree order, by the values of `key` from the top down."""
    found, path = {}, []
    for row in rows:
        path[row["depth"] :] = [row[key]]
        found[tuple(path)] = row
    return found


def whole_tree(server, view, **parameters):
    tree = server.ask("tree", view=view, expand="all", min_percent=0, limit="all", **parameters)
    return tree["nodes"]


def draw(server, kind, **parameters):
    track = by("kind", server.ask("tracks")["tracks"])[kind]
    drawing = server.ask("timeline", tracks=track["id"], **parameters)
    return {**drawing, **drawing["tracks"][0]}


def cpu_s(drawing):
    percents = sum(sum(drawing["cpu"][name]) for name in ["effective", "spin", "overhead"])
    return percents / 100 * (drawing["to_s"] - drawing["from_s"]) / drawing["width"]


def test_every_view_equals_the_command_lines(server, game):
    views = server.ask("info")["views"]
    assert {"summary", "asm", "tasks"} < {view["name"] for view in views}
    for view in views:
        function = {"function": "collide"} if view["needs_function"] else {}
        expected = game.json(view["name"], *(f"--function={name}" for name in function.values()))
        answer = server.ask("report", view=view["name"], **function)
        assert {name: answer[name] for name in expected} == expected
        assert set(answer["columns"]) <= set(by("id", answer["layout"]))
        assert len(answer["hints"]) == len(answer["rows"])


def test_a_report_takes_repeated_options_and_gives_shares(server, game):
    filters = ["task=Physics", "function!=integrate"]
    answer = server.ask("report", view="hotspots", filter=filters, under="main", from_=0.01)
    options = [*(f"--filter={text}" for text in filters), "--under=main", "--from=0.01"]
    assert answer["rows"] and answer["rows"] == game.rows("hotspots", *options)
    assert answer["whole_s"] == approx(sum(row["self_s"] for row in answer["rows"]))
    for row, hint in zip(answer["rows"], answer["hints"]):
        assert hint["percent"]["self_s"] == approx(
            100 * row["self_s"] / answer["whole_s"], abs=1e-3
        )
    assert by("title", server.ask("report", brief="on")["sections"])["Top tasks"]["table"]["rows"]


@pytest.mark.parametrize("view", ["top-down", "bottom-up"])
@pytest.mark.parametrize("mode", ["all", "user"])
def test_a_whole_tree_equals_the_command_lines(server, game, view, mode):
    nodes = whole_tree(server, view, group_by="function", stack_mode=mode)
    rows = game.rows(view, "--group-by=function", f"--stack-mode={mode}")
    assert {path: (n["self"], n["total"]) for path, n in with_paths(nodes, "name").items()} == {
        path: (row["self_s"], row["total_s"]) for path, row in with_paths(rows, "function").items()
    }
    for node, after in zip(nodes, [*nodes[1:], {"depth": 0}]):
        assert node["has_children"] == (after["depth"] > node["depth"])


@pytest.mark.parametrize("view", ["top-down", "bottom-up"])
def test_a_tree_opens_piece_by_piece(server, view):
    grouping = {"group_by": "task,function"}
    nodes = with_paths(whole_tree(server, view, **grouping), "key")
    deepest = max(nodes, key=len)
    piece = server.ask("tree", view=view, path=".".join(deepest[:-1]), **grouping)
    assert tuple(node["key"] for node in piece["trail"]) == deepest[:-1]
    assert by("key", piece["nodes"])[deepest[-1]] == {
        **nodes[deepest],
        "depth": 0,
        "is_hot": by("key", piece["nodes"])[deepest[-1]]["is_hot"],
    }
    opened = server.ask("tree", view=view, open=[".".join(deepest), "unknown"], **grouping)
    expected = [path for path in nodes if path[:-1] == deepest[: len(path) - 1]]
    assert list(with_paths(opened["nodes"], "key")) == expected


@pytest.mark.parametrize("key", ["task", "module"])
def test_groups_stand_above_the_frames(server, game, key):
    groups = server.ask("tree", view="bottom-up", group_by=f"{key},function")["nodes"]
    assert {node["name"]: node["self"] for node in groups} == {
        name: time_s for name, time_s in game.times(key=key).items() if time_s
    }
    assert {node["group"] for node in groups} == {key}


def test_what_a_tree_leaves_out_is_counted(server, game):
    tree = server.ask("tree", view="bottom-up", limit=2, unit="samples")
    assert tree["whole"] == game.summary()["samples"]
    assert len(tree["nodes"]) == 2
    assert sum(node["self"] for node in tree["nodes"]) + tree["more"]["size"] == tree["whole"]


def test_the_hot_path_and_a_search_lead_to_a_function(server, game):
    hot = server.ask("tree", expand="hot", filter="task=Shader")["nodes"]
    names = [node["name"] for node in hot if node["is_hot"]]
    assert names[names.index("main") :][:3] == ["main", "render", "compile_shader"]

    found = server.ask("tree", expand="matches", search="DRAW_")
    assert {node["name"] for node in found["nodes"] if node["is_match"]} == {
        "draw_near",
        "draw_far",
    }
    assert "physics" not in by("name", found["nodes"])
    totals = game.times(column="total_s")
    assert found["matched"]["size"] == approx(totals["draw_near"] + totals["draw_far"])


@pytest.mark.parametrize("role, function", [("caller", "collide"), ("callee", "render")])
def test_trees_of_neighbours_equal_the_callers_view(server, game, role, function):
    expected = Counter()
    for row in game.rows("callers", "--function", function):
        if row["role"] == role:
            expected[row["function"]] += row["total_s"]
    nodes = server.ask("tree", view=role + "s", function=function)["nodes"]
    assert expected and {node["name"]: node["total"] for node in nodes} == approx(dict(expected))


def test_a_rows_stacks_have_the_lines_of_the_calls(server):
    node = by("name", server.ask("tree", view="bottom-up")["nodes"])["collide"]
    answer = server.ask("stacks", view="bottom-up", path=node["key"])
    assert answer["time_s"] == node["self"] == approx(sum(s["time_s"] for s in answer["stacks"]))
    source = (ROOT / "tests/workloads/game.c").read_text().splitlines()
    leaf, *callers = answer["stacks"][0]["frames"][:3]
    calls = [source[frame["line"] - 1].strip() for frame in callers]
    assert (leaf["function"], calls) == ("collide", ["collide(0.0009);", "physics();"])


@pytest.mark.parametrize("filters", [[], ["task=Render"], ["function=collide"]])
def test_cpu_use_adds_up_to_the_reports_time(server, filters):
    expected_s = server.ask("report", view="hotspots", filter=filters)["whole_s"]
    for kind in ["all", "process", "thread"]:
        drawing = draw(server, kind, width=50, filter=filters)
        # A pixel is rounded to 0.05%, and the first samples reach back before the start.
        assert cpu_s(drawing) == approx(expected_s, abs=0.0005 * drawing["to_s"] + 0.01)


def test_each_task_is_drawn_at_its_time_and_depth(server, game):
    tasks = game.rows("instances")
    drawn = {}
    for task in tasks[::40] + [task for task in tasks if task["task"] == "Shader"]:
        start_s, end_s = task["start_s"], task["start_s"] + task["duration_s"]
        drawing = draw(server, "thread", from_=f"{start_s:.9f}", to=f"{end_s:.9f}")
        lane = drawing["lanes"][1 if task["parent_id"] else 0]
        start, duration, name, _, count, _ = by(ID, lane)[task["id"]]
        drawn[drawing["names"][str(name)]["name"]] = True
        assert (start, duration, count) == (start_s, task["duration_s"], 1)
        assert drawing["names"][str(name)] == {
            "name": task["task"],
            "domain": task["domain"],
        }
    assert len(drawn) == 4


def test_a_narrow_timeline_merges_tasks_and_loses_none(server, game):
    lanes = draw(server, "thread", width=20)["lanes"]
    assert all(len(lane) <= 20 for lane in lanes)
    assert sum(item[COUNT] for lane in lanes for item in lane) == len(game.rows("instances"))


def test_frames_markers_and_counters_are_drawn(server, game):
    frames = sorted(game.rows("frames"), key=lambda frame: frame["duration_s"])
    slow = [item[2] for item in draw(server, "frames", width=8192)["lanes"][0] if item[SLOW]]
    assert slow == sorted(frame["frame"] for frame in frames[-2:])
    markers = draw(server, "thread", width=8192)["markers"]
    assert [item[0] for item in markers] == [row["time_s"] for row in game.rows("markers")]
    plot = draw(server, "counter", width=1)["counter"]
    assert plot == {"min": [-150], "max": [49], "last": [-150]}


def test_an_instance_leads_to_its_parent_and_its_samples(server, game):
    shader = game.rows("instances", "--filter=own_task=Shader")[0]
    details = server.ask("instance", id=shader["id"])
    assert (details["instance"]["lane"], details["parent"]["name"]) == (1, "Render")
    render = server.ask("instance", id=details["parent"]["id"])
    assert render["metadata"] == [
        {"key": "level", "value": "1"},
        {"key": "pass", "value": "near"},
    ]

    inside = server.ask("report", view="hotspots", filter=render["samples"]["filter"])
    assert inside["rows"][0]["function"] == "compile_shader"
    assert inside["whole_s"] == approx(game.times(key="task")["Shader"] / 2, rel=0.3)
    assert server.ask("report", view="hotspots", **render["samples"])["rows"]


def test_a_histogram_counts_each_duration_in_its_bin(server, game):
    for of, text, view in [
        ("tasks", "own_task=Render", "instances"),
        ("frames", "domain=game", "frames"),
    ]:
        rows = game.rows(view, "--filter", text)
        histogram = server.ask("histogram", of=of, filter=text, bins=12)
        assert 1 < len(histogram["bins"]) <= 12 and histogram["count"] == len(rows) == 200
        for each in histogram["bins"]:
            inside = [row for row in rows if each["from_s"] <= row["duration_s"] < each["to_s"]]
            assert each["count"] == len(inside)
        slowest = max(rows, key=lambda row: row["duration_s"])
        assert histogram["slowest"]["start_s"] == slowest["start_s"]


def test_several_results_keep_their_instances_apart(game):
    twin = shutil.copy(game.path, game.path.with_name("twin.hsp"))
    with serving(game.hotspur, "view", game.path, twin) as both:
        threads = [track for track in both.ask("tracks")["tracks"] if track["kind"] == "thread"]
        assert len(threads) == 2
        for thread in threads:
            item = both.ask("timeline", tracks=thread["id"])["tracks"][0]["lanes"][0][0]
            assert both.ask("instance", id=item[ID])["instance"]["track"] == thread["id"]


def test_relations_give_the_places_of_their_other_ends(scenario):
    result = scenario("family")
    tasks = by("task", result.rows("instances"))
    with viewing(result) as server:
        read = server.ask("instance", id=tasks["read"]["id"])
    assert (read["group"], read["parent"]["kind"], read["parent"]["track"]) == (
        "Loading",
        "group",
        None,
    )
    assert read["metadata"] == [{"key": "file", "value": "map.bin"}]
    assert [(r["relation"], r["is_head"]) for r in read["relations"]] == [
        ("is_predecessor_to", True),
        ("is_dependent_on", False),
    ]
    for other in (relation["other"] for relation in read["relations"]):
        assert (other["name"], other["start_s"]) == (
            "upload",
            tasks["upload"]["start_s"],
        )
        assert other["track"] == read["instance"]["track"]


@pytest.mark.parametrize(
    "name, places",
    [
        (
            "overlapped",
            {"B": ("async", 0), "A": ("async", 1), "unended": ("thread", 0)},
        ),
        ("spans", {"Level 1": ("regions", 0), "Save": ("async", 0)}),
        (
            "tracks",
            {"submit": ("thread", 0), "draw": ("custom", 0), "shade": ("custom", 1)},
        ),
    ],
)
def test_each_kind_of_task_has_its_track(scenario, name, places):
    result = scenario(name)
    tasks = by("task", result.rows("instances"))
    with viewing(result) as server:
        tracks = by("id", server.ask("tracks")["tracks"])
        for task, expected in places.items():
            place = server.ask("instance", id=tasks[task]["id"])["instance"]
            assert (tracks[place["track"]]["kind"], place["lane"]) == expected


def test_pauses_add_up_to_the_summarys(scenario):
    result = scenario("paused", "--start-paused")
    with viewing(result) as server:
        pauses = server.ask("tracks")["pauses"]
    assert len(pauses) == 3
    assert sum(pause["duration_s"] for pause in pauses) == approx(result.summary()["paused_s"])


def test_odd_names_stay_text(scenario):
    result = scenario("bad_names")
    with viewing(result) as server:
        ids = [row["id"] for row in result.rows("instances")]
        names = [server.ask("instance", id=each)["instance"]["name"] for each in ids]
    assert names == [row["task"] for row in result.rows("instances")]
    assert "\\xff\\xfe\x1b[2J" in names


def test_one_busy_thread_is_one_core_at_any_zoom(hotspur):
    """Reads mix kernel time with samples, and the shell is a second thread that only waits."""
    script = "dd if=/dev/zero of=/dev/null bs=512 count=400000 2>/dev/null; true"
    with viewing(hotspur.record("sh", "-c", script)) as server:
        child = max(
            (track for track in server.ask("tracks")["tracks"] if track["kind"] == "thread"),
            key=lambda track: track["cpu_s"],
        )
        quarter_s = (child["end_s"] - child["start_s"]) / 4
        span = {"from_": child["start_s"] + quarter_s, "to": child["end_s"] - quarter_s}
        # The shell's own kernel time is spread thinly over its wait.
        assert draw(server, "all", width=4000, **span)["cpu"]["peak"] < 120


def unpack(text, width):
    """As docs/api.md says."""
    numbers, code, scale = [0] * width, 0, 1
    for character in text.encode():
        code, scale = code + (character - (93 if character >= 93 else 48)) * scale, scale * 32
        if character < 93:
            numbers.append(numbers[-width] + (-(code + 1) // 2 if code % 2 else code // 2))
            code, scale = 0, 1
    return [numbers[at : at + width] for at in range(width, len(numbers), width)]


def test_a_packed_timeline_has_the_same_numbers(server):
    ids = ",".join(str(track["id"]) for track in server.ask("tracks")["tracks"])
    plain, packed = (server.ask("timeline", tracks=ids, packed=on) for on in ["off", "on"])
    assert packed["names"] == plain["names"] != {}
    for track, other in zip(plain["tracks"], packed["tracks"], strict=True):
        for name in ["effective", "spin", "overhead"] if track["cpu"] else []:
            assert [one / 10 for [one] in unpack(other["cpu"][name], 1)] == track["cpu"][name]
        lanes = zip([track["markers"], *track["lanes"]], [other["markers"], *other["lanes"]])
        for items, text in lanes:
            whole = [[round(a * 1e9), round(b * 1e9), *rest, 0][:7] for a, b, *rest in items]
            assert unpack(text, 7) == whole
