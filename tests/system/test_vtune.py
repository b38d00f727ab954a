"""VTune's command line gives the answers of our own commands, in VTune's columns."""

import csv
import io
import re
import socket
import subprocess

import pytest

from harness import INCLUDE, PERF_DATA, ROOT, TIMEOUT_S, Hotspur
from service import Service, build_service, ended_afterwards, running

TIMES = ["CPU Time", "CPU Time:Effective Time", "CPU Time:Spin Time", "CPU Time:Overhead Time"]
DETAILS = ["Module", "Function (Full)", "Source File", "Start Address"]
USER_PLUS_ONE = ("--stack-mode", "user+1")
CALL_GRAPH = PERF_DATA / "perf.data.callgraph-3.8"


def table(hotspur, report, *options):
    text = hotspur.run("-report", report, "-format", "csv", *options).stdout
    return list(csv.DictReader(io.StringIO(text), delimiter="\t"))


def column(rows, key, value):
    return {row[key]: float(row[value]) for row in rows}


def close(expected):
    return pytest.approx(expected, abs=2e-6)


def collected(executable, shared_folder, name, *runs):
    hotspur = Hotspur.in_new_folder(executable, shared_folder / name)
    hotspur.outputs = [hotspur.run("-collect", *run) for run in runs]
    return hotspur


@pytest.fixture(scope="module")
def split(executable, shared_folder, workloads):
    """A longer run in r000hs, and a shorter in r001hs."""
    program = workloads.build(ROOT / "examples" / "split.c")
    runs = [("hotspots", "--", program, "0.5"), ("hotspots", program, "0.2")]
    return collected(executable, shared_folder, "vtune-split", *runs)


def test_collect_prints_the_summary_and_our_commands_open_its_folder(split):
    done, ours = split.outputs[0], split.open("r000hs").summary()
    assert re.search(r"^physics [\d.]+$", done.stdout, re.MULTILINE)
    assert f"\n    CPU Time: {ours['cpu_s']:.3f}s\n" in done.stdout
    assert re.search(r"^Function +Module +CPU Time +% of CPU Time\(%\)\n[- ]+\n", done.stdout, re.M)
    assert "Collection started" in done.stderr and "Collection started" not in done.stdout
    assert "split 0.2" in split.run("report").stdout
    split.run("verify", "r000hs")

    rows = table(split, "summary", "-r", "r000hs")
    (elapsed,) = [row for row in rows if row["Metric Name"] == "Elapsed Time"]
    assert float(elapsed["Metric Value"]) == close(ours["elapsed_s"])


def test_hotspots_has_vtunes_columns_and_our_numbers(split, workloads):
    rows = table(split, "hotspots", "-r", "r000hs")
    assert list(rows[0]) == ["Function", *TIMES, *DETAILS]
    ours = split.open("r000hs").times(*USER_PLUS_ONE)
    assert column(rows, "Function", "CPU Time") == close({f: s for f, s in ours.items() if s})
    (physics,) = [row for row in rows if row["Function"] == "physics"]
    assert (physics["Module"], physics["Source File"]) == ("split", "split.c")
    symbols = subprocess.check_output(["nm", workloads.build(ROOT / "examples" / "split.c")])
    assert f"{int(physics['Start Address'], 16):016x} T physics".encode() in symbols


def test_every_spelling_and_name_gives_the_same_report(split):
    plain = "-report hotspots -result-dir r001hs -format csv -csv-delimiter semicolon -limit 2"
    expected = split.run(*plain.split()).stdout
    assert expected.startswith("Function;CPU Time;") and len(expected.splitlines()) == 3
    for name, words in [
        (
            "vtune",
            "--report=hotspots --result-dir=r001hs/ --format=csv --csv-delimiter=; --limit=2",
        ),
        ("amplxe-cl", "-q -form csv -c-d semicolon -lim 2 -R hotspots"),
    ]:
        (split.folder / name).symlink_to(split.executable)
        assert Hotspur(split.folder / name, split.folder).run(*words.split()).stdout == expected


def test_the_flame_graph_converters_command_gives_our_stacks(split):
    done = split.run(
        *["-R", "top-down", "-call-stack-mode", "all", "-column=CPU Time:Self,Module"],
        *["-report-out", "stacks.csv", "-filter", "Function Stack", "-format", "csv"],
        *["-csv-delimiter", "comma", "-r", "r000hs"],
    )
    header, total, *lines = (split.folder / "stacks.csv").read_text().splitlines()
    assert (header, total) == ("Function Stack,CPU Time:Self,Module", "Total,0.0,[Unknown]")
    stacks, path = {}, []
    for line in lines:
        indent, name, self_s = re.match(r"( +)(.*),([\d.]+),", line).groups()
        path[len(indent) - 1 :] = [name]
        if float(self_s):
            stacks[tuple(path)] = float(self_s)
    assert stacks == close(split.open("r000hs").stacks()) and done.stdout == ""


def test_the_other_reports_agree_with_our_views(split):
    result = split.open("r001hs")
    selves, totals = result.times(*USER_PLUS_ONE), result.times(*USER_PLUS_ONE, column="total_s")
    cpu_s = result.summary()["cpu_s"]

    tree = column(table(split, "top-down"), "Function Stack", "CPU Time:Total")
    (main,) = [percent for name, percent in tree.items() if name.strip() == "main"]
    assert (tree["Total"], main) == close((100, 100 * totals["main"] / cpu_s))

    rows = table(split, "callstacks", "-filter", "function=render")
    assert [(r["Function"], r["Function Stack"]) for r in rows[:2]] == [
        ("render", ""),
        ("", "main"),
    ]
    assert [float(row["CPU Time"]) for row in rows[:3]] == close([selves["render"]] * 2 + [0])

    text = split.run("-R", "gprof-cc", "-format", "csv").stdout
    entries = {row[4]: row for row in csv.reader(io.StringIO(text), delimiter="\t")}
    assert float(entries["main"][3]) == close(totals["main"] - selves["main"])
    assert float(entries["  render"][2]) == close(selves["render"]) and entries["render"][0]

    bins = table(split, "timeline", "-report-knob", "column-by=CPUTime", "-report-knob=bin-count=4")
    assert [row["timeBin"] for row in bins] == list("0123")
    assert sum(float(row["CPU Time:Self"]) for row in bins) == pytest.approx(cpu_s, abs=1e-5)

    lines = table(split, "hotspots", "-source-object", "function=render")
    (hot,) = [row for row in lines if "SCRAMBLE(3)" in row["Source"]]
    ours = {row["line"]: row["self_s"] for row in result.rows("source", "--function", "render")}
    assert float(hot["CPU Time"]) == close(ours[int(hot["Source Line"])])
    code = table(
        split, "hotspots", "-source-object=function=render", "-group-by=basic-block,address"
    )
    assert any("imul" in row["Assembly"] for row in code)


def test_rows_and_columns_are_chosen_by_vtunes_names(split):
    def functions(*options):
        return [row["Function"] for row in table(split, "hotspots", *options)]

    either = ("-filter", "Function=audio", "-filter", "function=render")
    assert functions(*either, "-sort-desc", "Function") == ["render", "audio"]
    assert functions(*either, "-s", "Function", "-filter", "Source File=split.c")[0] == "audio"
    assert "render" not in functions("-filter", "function!=render")
    assert functions("-cumulative-threshold-percent", "1") == functions()[:1]
    assert functions("-time-filter", "1000:") == []
    assert list(table(split, "hotspots", "-column", "spin")[0]) == ["Function", TIMES[2]]

    (thread,) = table(split, "hotspots", "-group-by", "process,thread")
    assert (thread["Process"], thread["Thread"]) == ("split", f"split (TID: {thread['TID']})")
    assert functions("-filter", f"Thread={thread['Thread']}") == functions()
    assert "CPU Time:Spin Time:Self\n" in split.run("-R", "hotspots", "-column=?").stdout


def test_two_results_give_the_first_less_the_second(split):
    both = ("-r", "r000hs", "-r", "r001hs")
    first, second = (split.open(name).times()["physics"] for name in ["r000hs", "r001hs"])
    (row,) = [row for row in table(split, "hotspots", *both) if row["Function"] == "physics"]
    times = [float(row[f"{side}:CPU Time"]) for side in ["Result 1", "Result 2", "Difference"]]
    assert times == close([first, second, first - second])

    saved = split.open("r000hs").summary()["cpu_s"] - split.open("r001hs").summary()["cpu_s"]
    assert float(table(split, "top-down", *both)[0]["Difference:CPU Time:Total"]) == close(saved)
    facts = column(table(split, "summary", *both), "Metric Name", "Difference:Metric Value")
    assert facts["CPU Time"] == close(saved)


@pytest.mark.parametrize(
    "words, status, message",
    [
        ("-collect gpu-offload true", 2, "hotspots, threading"),
        ("-collect hotspots -no-follow-child true", 2, "-no-follow-child is not supported"),
        ("-collect hotspots -knob sampling-interval=fast true", 2, "milliseconds"),
        ("-collect hotspots -group-by module true", 2, "-group-by does not apply"),
        ("-collect hotspots -format xml true", 2, "text|csv"),
        ("-collect hotspots ./absent", 1, "absent"),
        ("-collect hotspots -r r000hs true", 1, "already holds a result"),
        ("-collect hotspots", 2, "name the command"),
        ("-collect hotspots -R summary true", 2, "second action"),
        ("-R hotspot", 2, "did you mean 'hotspots'"),
        ("-R hotspots -sort Module", 2, "-sort-asc or -sort-desc"),
        ("-R hotspots -frobnicate", 2, "unknown option -frobnicate"),
        ("-R hotspots -group-by core", 2, "source-line"),
        ("-R hotspots -column CPI", 2, "Start Address"),
        ("-R hotspots -filter module", 2, "COLUMN=VALUE"),
        ("-R hotspots -r absent", 1, "absent"),
        ("-R hotspots -report-output r001hs/result.hsp", 2, "choose another"),
        ("-R timeline -report-knob column-by=OvertimeBandwidth", 2, "column-by=CPUTime"),
        ("-R callstacks -r r000hs -r r001hs", 2, "compare two"),
        ("-command cancel", 2, "mark, pause"),
        ("-command stop", 1, "not being recorded"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(split, words, status, message):
    def files():
        return {path: path.stat().st_mtime_ns for path in split.folder.rglob("*")}

    before = files()
    done = split.run(*words.split(), status=status)
    assert message in done.stderr and done.stdout == "" and files() == before


def test_vtunes_own_folder_is_named_as_closed(hotspur):
    (hotspur.folder / "r000hs" / "data.0").mkdir(parents=True)
    (hotspur.folder / "r000hs" / "r000hs.vtune").write_text("<?xml?>")
    for words in [
        "-report summary",
        "-finalize -r r000hs",
        "-import r000hs",
        "-collect hotspots -r r000hs true",
        "report r000hs",
        "report r000hs/r000hs.vtune",
        "import r000hs",
    ]:
        assert "closed format" in hotspur.run(*words.split(), status=1).stderr, words


def test_options_of_collect(hotspur):
    (hotspur.folder / "work").mkdir()
    done = hotspur.run(
        *"-c threading -k sampling-interval=4 -k stack-size=0 -verbose -no-summary -q".split(),
        *["-r", "deep/er/run@@{at}", "-app-working-dir", "work", "sh", "-c", "pwd; exit 3"],
    )
    assert done.stdout == f"{hotspur.folder}/work\n"
    assert all(word in done.stderr for word in ["stack-size", "-verbose", "exited with 3"])
    assert hotspur.open("deep/er/run00tr").summary()["frequency_hz"] == 250
    hotspur.run("-c", "hotspots", "-return-app-exitcode", "sh", "-c", "exit 3", status=3)


def test_tasks_waits_and_events(executable, shared_folder, workloads):
    game = workloads.build("game.c", INCLUDE)
    contention = workloads.build(ROOT / "examples" / "contention.c", "-pthread")
    faults = workloads.build("faults.c", "-pthread")
    events = ("-knob", "event-config=page-faults:sa=1")
    runs = [("hotspots", game), ("threading", contention, "10"), ("hotspots", *events, faults)]
    hotspur = collected(executable, shared_folder, "vtune-kinds", *runs)

    rows = table(hotspur, "hotspots", "-r", "r000hs", "-group-by", "task")
    ours = hotspur.open("r000hs").rows("tasks")
    assert ours and "Top Tasks" in hotspur.outputs[0].stdout
    assert "[Outside any task]" in [row["Task Type"] for row in rows]
    for task in ours:
        (row,) = [row for row in rows if row["Task Type"] == task["task"]]
        found = [float(row[name]) for name in ["Task Time", "Task Count", "Average Task Time"]]
        assert found == close([task["total_s"], task["count"], task["total_s"] / task["count"]])

    waits = table(hotspur, "hotspots", "-r", "r001tr", "-group-by", "sync-obj")
    wait_s = sum(row["wait_s"] for row in hotspur.open("r001tr").rows("waits"))
    assert 0 < sum(float(row["Wait Time"]) for row in waits) == pytest.approx(wait_s, abs=1e-4)

    counts = column(table(hotspur, "hw-events"), "Function", "Hardware Event Count:page-faults")
    assert (
        0 < counts["touch_many"] == hotspur.open("r002hs").times(column="page-faults")["touch_many"]
    )


def test_an_attached_collection_takes_commands(hotspur, workloads):
    name = f"served-{hotspur.folder.name[-8:]}"
    with running(hotspur, build_service(workloads, name=name)) as service:
        started = hotspur.start("-collect", "hotspots", "-start-paused", "-target-process", name)
        with ended_afterwards(started):
            assert any("Collection started" in line for line in started.stderr)
            assert "paused" in hotspur.run("-command", "status").stdout
            service.ask("first")
            for command in ["resume", "mark"]:
                hotspur.run("-C", command, "-r", "r000hs")
            service.ask("second")
            hotspur.run("-command", "detach")
            assert started.wait(TIMEOUT_S) == 0
        hotspur.run("-c", "hotspots", "-target-pid", service.pid, "-resume-after=.1", "-d", "0.1")
        service.ask("nothing")
    functions = column(table(hotspur, "hotspots", "-r", "r000hs"), "Function", "CPU Time")
    assert "second" in functions and "first" not in functions
    assert len(hotspur.open("r000hs").rows("markers")) == 1
    assert hotspur.open("r001hs").summary()["paused_s"] > 0.05


def test_a_launched_command_is_ended_by_stop_and_not_by_detach(hotspur, workloads):
    started = hotspur.start("-collect", "hotspots", build_service(workloads), stdin=subprocess.PIPE)
    with ended_afterwards(started):
        assert any("Collection started" in line for line in started.stderr)
        assert "attached" in hotspur.run("-command", "detach", status=1).stderr
        Service(started).ask("nothing")
        hotspur.run("-command", "stop")
        assert started.wait(TIMEOUT_S) == 0


def test_ranks_share_one_folder_for_their_host(hotspur, workloads):
    program = workloads.build("plain.c")
    for job in "ab":
        variables = [{"PMI_RANK": str(r), "PMI_SIZE": "2", "PMI_JOBID": job} for r in range(2)]
        ranks = [hotspur.start("-c", "hotspots", "-trace-mpi", program, env=v) for v in variables]
        outputs = [rank.communicate(timeout=TIMEOUT_S) for rank in ranks]
        assert [rank.returncode for rank in ranks] == [0, 0], outputs
    names = sorted(path.name for path in hotspur.folder.glob("r*"))
    assert names == [f"r00{number}hs.{socket.gethostname()}" for number in range(2)]
    assert hotspur.open(names[0]).summary()["complete"] == "yes"
    for result in [("-r", "r000hs"), ()]:
        rows = table(hotspur, "hotspots", "-group-by", "rank", *result)
        assert sorted(row["Rank"] for row in rows) == ["0", "1"]


def test_finalize_finds_symbols_in_a_search_folder(hotspur, workloads):
    program = workloads.build("plain.c")
    subprocess.run(["strip", program, "-o", hotspur.folder / "bare"], check=True)
    hotspur.run("-collect", "hotspots", "./bare")
    assert "work" not in column(table(hotspur, "hotspots"), "Function", "CPU Time")
    hotspur.run("-finalize", "-search-dir", f"sym:r={program.parent}")
    assert "work" in column(table(hotspur, "hotspots"), "Function", "CPU Time")


@pytest.mark.skipif(not CALL_GRAPH.exists(), reason="needs the shared perf.data files")
def test_import_gives_perfs_count_of_cycles(hotspur):
    hotspur.run("-import", CALL_GRAPH.resolve(), "-r", "old")
    rows = table(hotspur, "hw-events", "-r", "old", "-group-by", "module")
    expected = (CALL_GRAPH.parent / "expected.tsv").read_text()
    count = sum(int(row["Hardware Event Count:cycles"]) for row in rows)
    assert re.search(rf"^{CALL_GRAPH.name}\tcycles\t\d+\t{count}$", expected, re.MULTILINE)
