"""What real programs do that small ones do not: builds, servers, interpreters and optimisers."""

import os
import re
import shutil
import signal
import subprocess

import pytest

from harness import WORKLOADS, Hotspur, both_collectors, tool
from served import viewing
from service import Service, build_service, ended_afterwards, recording

RESHAPED = "lines/reshaped.c"


@pytest.fixture(scope="module")
def shared(executable, shared_folder):
    return Hotspur.in_new_folder(executable, shared_folder / "real")


@pytest.fixture(scope="module")
def reshaped(shared, workloads):
    program = workloads.build(RESHAPED, "-fopenmp", "-flto")
    assert "split_apart.part." in tool("nm", program)
    return shared.record(program)


def line_of(text):
    lines = (WORKLOADS / RESHAPED).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


@pytest.mark.parametrize("name", ["split_apart", "rejoined"])
def test_a_function_that_gcc_split_does_not_call_itself(reshaped, name):
    rows = reshaped.rows("callers", "--function", name)
    assert [row["function"] for row in rows if row["role"] == "caller"] == ["main"]
    assert name not in [row["function"] for row in rows if row["role"] == "callee"]


def test_a_call_that_never_returns_leads_nowhere(reshaped):
    rows = reshaped.rows("asm", "--function", "checked")
    call = next(row for row in rows if row["callee"] == "die")
    assert not call["self_s"]
    text = reshaped.text("asm", "--function", "checked")
    assert not re.search(rf"from (\d+, )*{call['block']}\b", text)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_the_lines_of_an_openmp_region_have_their_time(shared, workloads, reshaped, compiler):
    result = reshaped
    if compiler == "clang":
        result = shared.record(workloads.build(RESHAPED, "-fopenmp", compiler=compiler))
    rows = result.rows("source", "--function", "parallel")
    body = next(row for row in rows if row["line"] == line_of("in the region"))
    assert body["total_s"] == pytest.approx(0.2, rel=0.3)


@pytest.fixture(scope="module")
def build(shared):
    """The outer shell only waits, while the inner one starts 600 processes."""
    script = "for i in $(seq 200); do echo $i | sed s/1/x/ | sort; done >/dev/null"
    return shared.record("bash", "-c", 'sh -c "$0"; times', script)


def test_a_parent_is_not_charged_for_the_exits_of_its_descendants(build):
    own_s = sum(map(float, re.findall(r"m([\d.]+)s", build.recording.stdout.splitlines()[0])))
    times, summary = build.times(key="program"), build.summary()
    assert times["bash"] < own_s + 0.03 * summary["cpu_s"]
    assert sum(times.values()) == pytest.approx(summary["cpu_s"])
    assert summary["cpu_s"] >= 0.99 * (summary["user_s"] + summary["system_s"])


def test_programs_join_their_processes(build):
    processes = build.times(key="process")
    for program in ["sed", "sort"]:
        own = [time_s for name, time_s in processes.items() if name.startswith(f"{program} (")]
        assert len(own) > 100 and build.times(key="program")[program] == pytest.approx(sum(own))
    assert re.search(r"Top programs\n(.*\n){1,5}.* sed\n", build.text("summary"))


def test_the_timeline_has_no_more_cores_than_the_machine(build):
    with viewing(build) as server:
        track = server.ask("timeline", tracks=1, width=4000)["tracks"][0]
    assert 0 < track["cpu"]["peak"] <= 100 * os.cpu_count()


@both_collectors
def test_children_that_ran_before_are_recorded_or_missed_aloud(hotspur, workloads):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = ["sh", "-c", '"$0"; true', build_service(workloads)]
    parent = subprocess.Popen(command, **pipes, **hotspur.process_options(), start_new_session=True)
    with ended_afterwards(parent):
        try:
            worker = Service(parent)
            worker.ask("nothing")
            with recording(hotspur, "--pid", parent.pid, name="alone.hsp") as recorder:
                assert "1 child process was running" in recorder.stop().warnings()
            with recording(hotspur, "--pid", parent.pid, "--children") as recorder:
                first_s = worker.ask("first")
                result = recorder.stop()
        finally:
            os.killpg(parent.pid, signal.SIGKILL)
    assert result.times(column="total_s")["first"] == pytest.approx(first_s, rel=0.3)
    assert "--children" not in result.warnings()


def test_python_says_how_to_get_its_function_names(hotspur):
    result = hotspur.record("/usr/bin/python3", "-c", "for i in range(5000000): i * i")
    assert "python -X perf" in result.warnings()


def test_a_script_function_goes_by_its_own_name_and_has_its_runtimes_time(hotspur):
    if not shutil.which("node"):
        pytest.skip("Node.js is not installed")
    script = hotspur.folder / "parse.js"
    script.write_text(
        "const text = JSON.stringify(Array.from({ length: 200000 }, Math.random));\n"
        "function load() { JSON.parse(text); }\n"
        "while (process.cpuUsage().user < 500000) load();\n"
    )
    flags = ["--perf-prof", "--interpreted-frames-native-stack"]
    result = hotspur.record("node", *flags, script)
    shown = result.times("--stack-mode", "jit")
    load_s = sum(time_s for name, time_s in shown.items() if f"load {script}" in name)
    assert load_s > 0.3 * sum(shown.values())
    assert sum(result.times("--under", "load").values()) == pytest.approx(load_s, rel=0.05)
    assert "--stack-mode jit" in result.text("summary")


def test_short_options_combine(hotspur):
    assert not hotspur.run("record", "-qF100", "-qo", "short.hsp", "true").stderr
    assert hotspur.open("short.hsp").summary()["frequency_hz"] == 100
    assert "did you mean --quiet" in hotspur.run("record", "-quiet", "true", status=125).stderr


def test_start_up_helpers_have_whole_stacks(hotspur, workloads):
    library = workloads.build("plugin.c", "-shared", "-fPIC")
    result = hotspur.record(workloads.build("reloading.c"), library, options=["-F", 4000])
    stacks = result.stacks("--filter", f"module={library.name}")
    if not stacks:
        pytest.skip("no sample fell in the helpers")
    assert all("main" in stack for stack in stacks)
