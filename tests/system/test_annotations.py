"""What a program says through Intel's stub, or through hotspur/annotate.h, is in the result."""

import pytest

from harness import INCLUDE, ROOT, WORKLOADS, by, tool


@pytest.fixture
def record(hotspur, workloads, itt):
    program = workloads.build("annotations/itt_calls.c", *itt)
    return lambda scenario, *options: hotspur.record(program, scenario, options=options)


def work(result, *options):
    """The workload's busy functions that have samples."""
    return {name for name in result.times(*options) if name.endswith("_work")}


def test_the_agent_lays_out_its_types_as_the_stub_does(workloads, itt):
    program = workloads.build("annotations/itt_layout.c", f"-I{ROOT / 'src'}", *itt)
    checks = tool(program, env={"INTEL_LIBITTNOTIFY64": "never-loaded"}).splitlines()
    assert checks == ["magic 1", "lists 1", "slots 1", "counter 1"]


def test_tasks_nest_and_have_their_own_samples(record):
    result = record("nested")
    instances = by("id", result.rows("instances"))
    pairs = {
        (row["task"], instances.get(row["parent_id"], {}).get("task")) for row in instances.values()
    }
    expected = {("Update", None), ("Physics", "Update"), ("Collide", "Physics")}
    assert pairs == expected | {("Render", "Update")}

    tasks = by("task", result.rows("tasks"))
    assert {row["count"] for row in tasks.values()} == {2}
    assert 0.2 <= tasks["Update"]["total_s"] <= result.truth()["update_s"]
    nested_s = tasks["Physics"]["total_s"] + tasks["Render"]["total_s"]
    assert tasks["Update"]["self_s"] == pytest.approx(
        tasks["Update"]["total_s"] - nested_s, abs=1e-5
    )

    assert work(result, "--filter", "task=Physics") == {"physics_work"}
    assert work(result, "--filter", "task=Update") == {"physics_work", "render_work"}
    levels = result.times("--filter", "function=render_work", key="meta.level")
    assert {str(level) for level in levels} == {"1", "2"}


def test_overlapped_tasks_pair_by_id_and_strays_disturb_nothing(record):
    result = record("overlapped")
    tasks = by("task", result.rows("instances"))
    assert {name: row["ended"] for name, row in tasks.items()} == {
        "A": "yes",
        "B": "yes",
        "sound": "yes",
        "unended": "no",
    }
    end_s = {name: row["start_s"] + row["duration_s"] for name, row in tasks.items()}
    assert tasks["A"]["start_s"] < tasks["B"]["start_s"] < end_s["A"] < end_s["B"] - 0.009
    assert tasks["sound"]["duration_s"] >= 0.01
    summary = result.summary()
    assert (summary["stray_ends"], summary["unended_tasks"]) == (3, 1)


def test_groups_parents_and_relations(record):
    result = record("family")
    tasks = by("task", result.rows("instances"))
    assert {name: row["group"] or None for name, row in tasks.items()} == {
        "read": "Loading",
        "decompress": "Loading",
        "upload": "Loading",
        "reused id": "Loading",
        "render_work": None,
    }
    assert tasks["reused id"]["parent_id"] == tasks["upload"]["id"]
    assert {(row["head"], row["relation"], row["tail"]) for row in result.rows("relations")} == {
        ("read", "is_child_of", "Loading"),
        ("read", "is_predecessor_to", "upload"),
        ("upload", "is_child_of", "Loading"),
        ("upload", "is_dependent_on", "read"),
        ("reused id", "is_child_of", "upload"),
    }
    [late] = result.rows("metadata")
    assert (late["owner_id"], late["value"]) == (tasks["read"]["id"], "map.bin")


def test_metadata_of_every_type(record):
    rows = by("key", record("metadata").csv("metadata"))
    assert {key: row["value"] for key, row in rows.items()} == {
        "u64": str(2**64 - 1),
        "s64": str(-(2**63)),
        "u32": str(2**32 - 1),
        "s32": "-32",
        "u16": "65535",
        "s16": "-16",
        "float": "0.1",
        "double": "-2.5",
        "shorts": "1,-2,3",
        "floats": "0.1,2",
        "part": "abc",
        "%s has %d": "it has 7",
        "build": "release",
        "type": "mutex",
        "name": "world lock",
    }
    assert (rows["u64"]["owner"], rows["build"]["scope"]) == ("owner", "global")


def test_counters_markers_and_calls_that_are_only_counted(record):
    result = record("counters_and_markers")
    counters = {
        row["counter"]: (row["domain"], row["count"], row["min"], row["last"])
        for row in result.rows("counters")
    }
    assert counters == {
        "made early": ("game", 8000, 2, 8000),
        "heat": ("game", 2, -1.5, 0.25),
        "debt": ("game", 1, -5, -5),
    }
    markers = by("marker", result.rows("markers"))
    assert (markers["start"]["scope"], markers["finish"]["scope"]) == ("global", "thread")
    assert "a name longer than the kernel's limit" in markers["finish"]["thread"]
    assert [(row["owner"], row["value"]) for row in result.rows("metadata")] == [("heat", "kelvin")]
    assert "__itt_suppress_push" in result.text("summary")


def test_frames_regions_and_events(record):
    result = record("spans")
    frames = {(row["domain"], row["frame"]): row["duration_s"] for row in result.rows("frames")}
    assert frames.pop(("audio", 1)) == pytest.approx(0.002)
    assert set(frames) == {("game", 1), ("game", 2), ("game", 3)}
    assert min(frames.values()) >= 0.005
    assert work(result, "--filter", "region=Level 1") == {"physics_work"}
    assert work(result, "--filter", "task=Save") == {"render_work"}


def test_a_track_has_its_own_nesting_and_clock(record):
    tasks = by("task", record("tracks").rows("instances"))
    assert tasks["draw"]["duration_s"] == pytest.approx(0.020)
    assert tasks["shade"]["duration_s"] == pytest.approx(0.003)
    assert tasks["shade"]["start_s"] - tasks["draw"]["start_s"] == pytest.approx(0.002, abs=2e-6)
    assert (tasks["draw"]["parent_id"], tasks["shade"]["parent_id"]) == (None, tasks["draw"]["id"])
    assert "Queue 0" in tasks["draw"]["track"] and not tasks["submit"]["track"]


def test_bad_names_are_kept_or_counted(record):
    result = record("bad_names")
    around, *inside = sorted(result.rows("instances"), key=lambda row: row["id"])
    assert around["task"] == "around" and around["ended"] == "yes"
    assert [row["parent_id"] for row in inside] == [around["id"]] * 4
    assert inside[0]["task"].startswith("x" * 65536)
    assert "\x1b" not in result.text("tasks")
    summary = result.summary()
    assert (summary["cut_texts"], summary["null_handles"], summary["lost_annotations"]) == (2, 4, 0)


def test_pause_resume_and_detach(record):
    result = record("paused", "--start-paused")
    [task] = result.rows("instances")
    assert task["task"] == "named while paused" and task["duration_s"] >= 0.1
    assert work(result) == {"physics_work"}
    assert result.summary()["cpu_s"] < 0.14  # Of 0.2, and 0.05 outside pauses.
    assert "__itt_detach" in result.warnings()


def test_an_ignored_thread_is_left_out_and_said_to_be(record):
    result = record("ignored")
    assert [row["task"] for row in result.rows("tasks")] == ["kept"]
    assert work(result) == {"physics_work"}
    assert "__itt_thread_ignore" in result.warnings()


def test_no_agent_records_samples_alone(record):
    result = record("nested", "--no-agent")
    assert result.rows("tasks") == []
    assert len(work(result)) == 3


STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Werror", INCLUDE]


@pytest.mark.parametrize(
    "compiler, flags",
    [
        ("gcc", ["-std=c99"]),
        ("clang", ["-std=c11", "-O0"]),
        ("g++", ["-std=c++11", "-Wold-style-cast", "-Wzero-as-null-pointer-constant"]),
    ],
)
def test_our_header(hotspur, workloads, compiler, flags):
    program = workloads.build("annotations/zones.c", *STRICT, *flags, compiler=compiler)
    assert tool(program) == "evaluated 0\n"
    result = hotspur.record(program)
    assert result.truth() == {"evaluated": 4}
    tasks = {(row["task"], row["domain"]): row["count"] for row in result.rows("tasks")}
    counts = {"load": 3, "parse": 2, "by hand": 1, "computed": 1}
    assert tasks == {(name, "engine"): count for name, count in counts.items()}
    assert {(row["owner"], row["key"], row["value"]) for row in result.csv("metadata")} == {
        *(("load", "level", level) for level in ["-1", "0", "1"]),
        ("parse", "size", str(2**64 - 1)),
        ("parse", "scale", "0.1"),
        ("parse", "file", "map.bin"),
    }
    assert sorted(row["domain"] for row in result.rows("frames")) == ["audio"] + ["display"] * 3
    assert {row["counter"]: row["last"] for row in result.rows("counters")} == {
        "heat": 0.5,
        "loads": 6,
    }
    [marker] = result.rows("markers")
    assert marker["marker"] == "ready" and "loader" in marker["thread"]


def test_our_header_can_be_compiled_away(workloads):
    program = workloads.build("annotations/zones.c", *STRICT, "-DHOTSPUR_DISABLE")
    assert b"HOTSPUR_AGENT" not in program.read_bytes() and b"by hand" not in program.read_bytes()


def test_an_install_offers_the_header_to_pkg_config_and_cmake(executable, folder):
    prefix, source = executable.parents[1], WORKLOADS / "annotations" / "zones.c"
    flags = tool("pkg-config", "--cflags", prefix / "share" / "pkgconfig" / "hotspur.pc").split()
    tool("gcc", *flags, source, "-o", folder / "zones")
    (folder / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.20)\nproject(user C)\n"
        "find_package(hotspur 0.1 REQUIRED)\n"
        f"add_executable(zones {source})\ntarget_link_libraries(zones hotspur::annotate)\n"
    )
    tool("cmake", "-G", "Ninja", "-S", folder, "-B", folder / "b", f"-DCMAKE_PREFIX_PATH={prefix}")
    tool("cmake", "--build", folder / "b")
    assert tool(folder / "zones") == tool(folder / "b" / "zones") == "evaluated 0\n"


def test_onetbb_describes_its_tasks_and_groups(hotspur, workloads):
    flags = ["-DTBB_USE_PROFILING_TOOLS=1", "-ltbb"]
    result = hotspur.record(workloads.build("annotations/tbb.cpp", *flags))
    tasks = result.times("--filter", "function=chunk_work", key="task")
    assert tasks["tbb_parallel_for"] > 0.9 * sum(tasks.values())
    assert "tbb_parallel_for" in {row["group"] for row in result.rows("instances")}
    assert result.summary()["lost_annotations"] == 0


def test_openmp_reports_its_regions_as_frames(hotspur, workloads):
    result = hotspur.record(workloads.build("annotations/openmp.c", "-fopenmp", compiler="clang"))
    regions = [row for row in result.rows("frames") if "$omp$parallel" in row["domain"]]
    assert [row["frame"] for row in sorted(regions, key=lambda row: row["start_s"])] == [
        1,
        2,
        3,
        4,
        5,
    ]
    assert min(row["duration_s"] for row in regions) >= 0.01


def test_onednn_reports_each_primitive(hotspur, workloads):
    program = workloads.build("annotations/dnnl.cpp", "-ldnnl")
    result = hotspur.record(program, env={"OMP_NUM_THREADS": "1"})
    assert by("task", result.rows("tasks"))["matmul"]["count"] == 7
