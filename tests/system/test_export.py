"""`hotspur export`: each format holds what the report does. ui/tests has the browser's part."""

import json
import os
import shutil
from collections import Counter

import jsonschema
import pytest
from pytest import approx

import exports
from exports import ODD_FUNCTION, READERS, export
from harness import PERF_DATA, ROOT, tool

FRAME_COUNT = 20


@pytest.fixture(scope="module")
def result(executable, shared_folder, workloads, itt):
    return exports.record_everything(executable, shared_folder / "export", workloads, itt)


@pytest.fixture(scope="module")
def trace(result):
    return events_of(result)


def events_of(result, *options):
    return json.loads(export(result, "chrome", *options).read_text())["traceEvents"]


def having(events, **wanted):
    return [event for event in events if all(event.get(k) == v for k, v in wanted.items())]


def check_every_format(result, *options):
    """All formats have the same stacks, and the report's count for each function."""
    expected = Counter()
    for row in result.rows("hotspots", *options):
        expected[row["function"]] += row["samples"]
    read = {}
    for format, reader in READERS.items():
        more = ["--min-percent", "0"] if format == "svg" else []
        read[format] = reader(export(result, format, *options, *more))
    read["chunks"] = exports.read_chrome_chunks(result.hotspur.folder / "export.chrome")
    leaves = Counter()
    for stack, count in read["folded"].items():
        leaves[stack[-1]] += count
    assert leaves and leaves == +expected
    for format, stacks in read.items():
        assert stacks == read["folded"], format
    return read["folded"]


def test_every_format_has_the_reports_samples(result):
    stacks = check_every_format(result)
    assert stacks.total() == result.summary()["samples"]
    tails = {stack[-3:] for stack in stacks} | {stack[-2:] for stack in stacks}
    assert {("main", "physics", "integrate"), ("main", ODD_FUNCTION)} <= tails


@pytest.mark.parametrize(
    "options",
    [
        "--filter thread=worker",
        "--filter task=Physics --filter meta.level=cave --inline off",
        "--filter function!=integrate --under main --stack-mode user --attribution raw",
        "--filter frame>5 --stack-mode user+1",
    ],
)
def test_filters_and_options_apply_to_every_format(result, options):
    assert check_every_format(result, *options.split()).total() < result.summary()["samples"]


def test_a_time_range_cuts_samples_and_annotations(result):
    frames = result.rows("frames")
    span = ["--from", frames[5]["start_s"] - 1e-8, "--to", frames[15]["start_s"] - 1e-8]
    check_every_format(result, *span)
    events = events_of(result, *span)
    assert len(having(events, name="Physics")) == 10
    states = having(events, cat="state", ph="X")
    assert min(event["ts"] for event in states) == approx(span[1] * 1e6, abs=0.01)


def test_weighted_formats_have_all_the_time(result):
    seconds = result.stacks()
    nanoseconds = approx({stack: time_s * 1e9 for stack, time_s in seconds.items()})
    assert exports.read_pprof(export(result, "pprof"), value=1) == nanoseconds
    weighted = export(result, "speedscope", "--weighted")
    assert exports.read_speedscope(weighted, weighs=True) == nanoseconds
    both = "SELECT stack_id, weight FROM samples UNION ALL SELECT stack_id, weight FROM unsampled"
    assert exports.read_sqlite(export(result, "sqlite"), both) == nanoseconds
    microseconds = exports.read_folded(export(result, "folded", "--weighted"))
    assert microseconds.total() == approx(sum(seconds.values()) * 1e6, abs=len(seconds))


def test_time_that_is_left_out_is_named(result):
    times = result.times()
    if times.get("[kernel]", 0) < 0.06 * sum(times.values()):
        pytest.skip("the kernel was sampled, so nearly all time has samples")
    assert "--weighted" in result.hotspur.run("export", "folded", result.path).stderr
    weighted = result.hotspur.run("export", "folded", result.path, "--weighted")
    assert "--weighted" not in weighted.stderr and "[kernel] " in weighted.stdout


@pytest.mark.parametrize("time", ["wait", "wall"])
def test_waits_take_the_place_of_cpu_time(result, time):
    seconds = result.stacks("--time", time)
    assert any("work" in stack and "sem" in stack[-1] + stack[-2] for stack in seconds)
    nanoseconds = approx({stack: time_s * 1e9 for stack, time_s in seconds.items()})
    assert exports.read_pprof(export(result, "pprof", "--time", time), value=1) == nanoseconds
    path = export(result, "speedscope", "--time", time)
    assert exports.read_speedscope(path, weighs=True) == nanoseconds
    for format in ["folded", "chrome"]:
        microseconds = READERS[format](export(result, format, "--time", time))
        assert microseconds.total() == approx(sum(seconds.values()) * 1e6, rel=0.002)
    assert f"of {time} time" in export(result, "svg", "--time", time).read_text()


def test_keys_name_roots_and_frames(result):
    stacks = exports.read_folded(export(result, "folded", "--group-by", "thread,module"))
    roots = Counter()
    for stack, count in stacks.items():
        roots[stack[0]] += count
    rows = result.rows("hotspots", "--group-by", "thread")
    assert roots == {row["thread"]: row["samples"] for row in rows}
    assert any(stack[-1] == "exported" for stack in stacks)


def test_speedscope_follows_its_schema(result):
    path = ROOT / "ui/node_modules/speedscope/dist/release/file-format-schema.json"
    if not path.exists():
        pytest.skip("needs the viewer's development packages, which ./test installs")
    document = json.loads(export(result, "speedscope").read_text())
    jsonschema.validate(document, json.loads(path.read_text()))
    assert [p["name"] for p in document["profiles"]] == sorted(result.times(key="thread"))


def test_pprof_has_labels_lines_and_a_build_id(result):
    profile = exports.decode_pprof(export(result, "pprof"))
    strings = profile["string_table"]
    assert strings[0] == ""
    by_task = Counter()
    for sample in profile["sample"]:
        labels = {strings[label["key"][0]]: strings[label["str"][0]] for label in sample["label"]}
        by_task[labels.get("task")] += sample["value"][0]
    rows = result.rows("hotspots", "--group-by", "task")
    assert +by_task == {row["task"]: row["samples"] for row in rows if row["samples"]}
    lines = {n for at in profile["location"] for line in at["line"] for n in line["line"]}
    assert max(result.rows("hotspots", "--group-by", "line"), key=self_s_if_known)["line"] in lines
    program = profile["mapping"][0]
    assert strings[program["filename"][0]].endswith("/exported")
    assert strings[program["build_id"][0]] in tool("readelf", "-n", strings[program["filename"][0]])


def self_s_if_known(row):
    return row["self_s"] if row["line"] else 0


@pytest.mark.skipif(
    not os.environ.get("PPROF"), reason="set PPROF to a command, as 'go tool pprof'"
)
def test_pprof_itself_counts_the_samples(result):
    options = [
        "-top",
        "-sample_index=samples",
        "-nodefraction=0",
        export(result, "pprof"),
    ]
    top = tool(*os.environ["PPROF"].split(), *options)
    assert f"100% of {result.summary()['samples']} total" in top
    assert "integrate (inline)" in top


def test_a_trace_has_each_task_with_its_metadata(result, trace):
    begun = {e["args"]["instance_id"]: e for e in trace if "instance_id" in e.get("args", {})}
    ends = {int(event["id"], 16): event["ts"] for event in having(trace, ph="e")}
    for row in result.rows("instances"):
        event = begun[row["id"]]
        assert (event["name"], event["cat"]) == (row["task"], "game")
        assert event["ts"] == approx(row["start_s"] * 1e6, abs=1e-3)
        duration = event["dur"] if event["ph"] == "X" else ends[row["id"]] - event["ts"]
        assert duration == approx(row["duration_s"] * 1e6, abs=1e-3)
    values = [(e["args"]["bodies"], e["args"]["level"]) for e in having(trace, name="Physics")]
    assert values == [(100 + n, "cave" if n % 2 else "hill") for n in range(FRAME_COUNT)]
    assert [event["ph"] for event in having(trace, name="Fetch")] == list("bebe")
    assert having(trace, name="Upload")[0]["tid"] == having(trace, args={"name": "GPU"})[0]["tid"]


def test_a_trace_has_flows_markers_counters_and_frames(trace):
    start, finish = having(trace, name="is_dependent_on")
    for flow, phase, task in [(start, "s", "Load"), (finish, "f", "Decode")]:
        assert having(trace, name=task, ph="X", tid=flow["tid"], ts=flow["ts"])
        assert (flow["ph"], flow["id"]) == (phase, start["id"])
    assert start["tid"] == having(trace, args={"name": "worker"})[0]["tid"]
    assert [event["ph"] for event in having(trace, name="is_child_of")] == list("Xsf")
    assert having(trace, name="saved", ph="i", s="g")
    assert having(trace, name="build")[0]["args"] == {
        "value": "nightly",
        "scope": "global",
    }
    numbers = list(range(1, FRAME_COUNT + 1))
    assert [event["args"]["game"] for event in having(trace, name="alive", ph="C")] == numbers
    assert [event["args"]["frame"] for event in having(trace, cat="frame", ph="b")] == numbers


def test_a_threads_states_fill_its_life(result, trace):
    row = result.rows("threads", "--filter", "thread=worker")[0]
    lane = having(trace, args={"name": f"{row['thread']} state"})[0]["tid"]
    states = sorted(having(trace, tid=lane, ph="X"), key=lambda event: event["ts"])
    for one, following in zip(states, states[1:]):
        assert one["ts"] + one["dur"] == approx(following["ts"], abs=1e-3)
    assert sum(event["dur"] for event in states) == approx(row["lifetime_s"] * 1e6, abs=1)
    blocked = [event for event in states if event["name"].startswith("blocked")]
    tid = having(trace, args={"name": "worker"})[0]["tid"]
    short_s = sum(e["args"]["wait_s"] for e in having(trace, name="short waits", ph="b", tid=tid))
    assert sum(event["dur"] for event in blocked) / 1e6 + short_s == approx(row["wait_s"])
    assert having(states, name="blocked: semaphore") and having(states, name="running")


def test_a_filter_narrows_only_what_it_can_describe(result):
    events = events_of(result, "--filter", "meta.level=cave", "--filter", "function=integrate")
    assert [e["args"]["step"] for e in having(events, name="Physics")] == [0.5] * (FRAME_COUNT // 2)
    assert len(having(events, name="alive")) == FRAME_COUNT
    assert not having(events, name="Load") + having(events, ph="s") + having(events, name="running")


def test_a_folder_and_its_merge_export_alike(result, hotspur, workloads, itt):
    other = hotspur.record(workloads.build("annotations/exported.c", *itt))
    (hotspur.folder / "job.hsp").mkdir()
    for name, part in [("a", result), ("b", other)]:
        shutil.copy(part.path, hotspur.folder / "job.hsp" / f"{name}.hsp")
    hotspur.run("merge", "job.hsp", "-o", "merged.hsp")
    job, merged = hotspur.open("job.hsp"), hotspur.open("merged.hsp")
    stacks = check_every_format(job)
    assert stacks.total() == result.summary()["samples"] + other.summary()["samples"]
    assert exports.read_sqlite(export(merged, "sqlite")) == stacks
    tasks = having(events_of(merged), name="Physics")
    assert Counter(event["args"]["bodies"] for event in tasks)[100] == 2


def test_parts_with_equal_ids_stay_apart_in_a_trace(result, hotspur):
    shutil.copy(result.path, hotspur.folder / "copy.hsp")
    trace = json.loads(hotspur.run("export", "chrome", result.path, "copy.hsp").stdout)
    tasks = having(trace["traceEvents"], name="Physics")
    assert len({event["pid"] for event in tasks}) == len({event["tid"] for event in tasks}) == 2


@pytest.mark.skipif(not PERF_DATA.exists(), reason="needs ../shared/perf-data")
def test_a_perf_data_exports_any_of_its_events(hotspur):
    shutil.copy(PERF_DATA / "perf.data.lost_samples-4.4", hotspur.folder / "perf.data")
    result, event = hotspur.open("perf.data"), ["--event", "instructions"]
    assert check_every_format(result, *event).total() == 80  # By perf, in expected.tsv.
    assert exports.read_folded(export(result, "folded", *event, "--weighted")).total() == 1600240
    assert exports.read_pprof(export(result, "pprof"), value=1).total() == 1940291
    assert exports.read_sqlite(export(result, "sqlite")).total() == 14 + 97 + 80
    assert "input" in hotspur.run("export", "svg", "-o", "perf.data", status=1).stderr


@pytest.mark.parametrize("format", READERS)
def test_nothing_kept_is_still_a_valid_file(result, format):
    assert not READERS[format](export(result, format, "--filter", "thread=nobody"))


@pytest.mark.parametrize(
    "words, remedy",
    [
        ("", "folded, chrome, pprof, speedscope, svg, sqlite"),
        ("speedscop RESULT", "did you mean 'speedscope'"),
        ("pprof RESULT", "-o profile.pb.gz"),
        ("folded RESULT --filter thred=x", "function, module"),
        ("chrome RESULT --group-by thread", "folded, svg and pprof"),
        ("folded RESULT --event cycles", "cpu-clock"),
        ("folded RESULT -o new.hsp", "another name"),
    ],
)
def test_a_mistake_gets_the_valid_choices(result, hotspur, words, remedy):
    words = [result.path if word == "RESULT" else word for word in words.split()]
    done = hotspur.run("export", *words, status=2)
    assert remedy in done.stderr and not done.stdout and not os.listdir(hotspur.folder)


def test_an_export_never_replaces_its_input(result, hotspur):
    (hotspur.folder / "job").mkdir()
    part = hotspur.folder / "job" / "a.hsp"
    shutil.copy(result.path, part)
    part.chmod(0o666)
    (hotspur.folder / "soft").symlink_to(part)
    os.link(part, hotspur.folder / "hard")
    for source, output in [
        (part, part),
        (part, "soft"),
        ("job", "hard"),
        ("job", "job"),
    ]:
        assert "input" in hotspur.run("export", "folded", source, "-o", output, status=1).stderr
    assert part.read_bytes() == result.path.read_bytes()


def test_standard_output_and_devices_get_the_same_bytes(result, hotspur):
    with open(hotspur.folder / "piped", "wb") as piped:
        hotspur.run("export", "sqlite", result.path, "-o", "-", stdout=piped)
    assert (hotspur.folder / "piped").read_bytes() == export(result, "sqlite").read_bytes()
    assert "space" in hotspur.run("export", "svg", result.path, "-o", "/dev/full", status=1).stderr
