"""The Windows build, under Wine: it records, and it reports as Linux does."""

import contextlib
import os
import re
import shutil
import signal

import pytest

import wine
from harness import INCLUDE, ROOT, TIMEOUT_S, WORKLOADS, Hotspur, Result, margin, tool
from served import viewing

SCENES = WORKLOADS / "windows" / "scenes.c"
# Wine's clock of a thread's CPU time moves in steps of 10 ms, for user and system time each.
CLOCK_SLACK_S = 0.06


@pytest.fixture(scope="module")
def home(shared_folder):
    wine.skip_unless_available()
    folder = shared_folder / "wörk 界 folder"
    folder.mkdir()
    with wine.running():
        yield folder


@pytest.fixture(scope="module")
def windows(home):
    return wine.WindowsHotspur(wine.unpack(home), home)


@pytest.fixture(scope="module")
def linux(executable, home):
    return Hotspur(executable, home, privileged=True)


def build(home, name, *arguments):
    tool(wine.MINGW, "-O2", "-g", INCLUDE, *arguments, "-o", home / name)
    return home / name


@pytest.fixture(scope="module")
def scenes(home):
    for fruit in ["pear", "plum"]:
        flags = ["-s", "-shared", f"-DRIPEN=ripen_{fruit}", "-Wl,--image-base=0x30000000"]
        build(home, f"{fruit}.dll", SCENES.with_name("plugin.c"), *flags)
    return build(home, "scènes.exe", SCENES, SCENES.with_name("frames.s"), "-municode").name


@pytest.fixture(scope="module")
def threads(windows, scenes):
    options = ["--analysis", "threading"]
    return windows.record(scenes, "child", "worker", "nap", "lock", options=options)


@pytest.fixture(scope="module")
def code(windows, scenes):
    return windows.record(scenes, "fibers", "yield", "frames", "plugins", "loader")


def line_of(mark):
    return next(n for n, text in enumerate(SCENES.read_text().splitlines(), 1) if mark in text)


def sample_count(result, *options):
    return sum(result.times(*options, column="samples").values())


def test_cpu_time_is_that_of_each_thread_and_child(threads):
    truth, by_thread = threads.truth(), threads.times(key="thread")
    worker = next(seconds for name, seconds in by_thread.items() if "wörker 世" in name)
    assert worker == pytest.approx(truth["worker"], abs=CLOCK_SLACK_S)
    assert max(by_thread.values()) == pytest.approx(truth["split"], abs=CLOCK_SLACK_S)
    assert len(threads.times("--under", "heavy", key="process")) == 2
    assert threads.summary()["collector"] == "windows"


def test_shares_lines_and_stacks_are_right(threads):
    times, options = threads.times(), ("--under", "middle")
    share = times["heavy"] / (times["heavy"] + times["light"])
    assert share == pytest.approx(0.75, abs=margin(0.75, sample_count(threads, *options)))
    lines = threads.rows("source", "--function", "heavy")
    assert max(lines, key=lambda row: row["self_s"] or 0)["line"] == line_of("heavy line")
    assert any("imul" in row["instruction"] for row in threads.rows("asm", "--function", "heavy"))
    for stack in threads.stacks(*options):
        assert stack[0] == "RtlUserThreadStart" and "split" in stack


def test_blocked_threads_give_waits_and_no_samples(threads):
    waits = threads.rows("waits", "--group-by", "function,reason")
    seconds = {(row["function"], row["reason"]): row["wait_s"] for row in waits}
    assert 0.1 < seconds["nap", "sleep"] < threads.summary()["elapsed_s"]
    assert seconds["enter_section", "mutex"] > 0.1
    assert seconds["join_worker", "other"] > 0.2
    assert threads.times(column="total_s").get("nap", 0) < CLOCK_SLACK_S


def test_a_sleep_gets_none_of_the_work_before_it_but_a_yield_keeps_its_own(windows, scenes):
    result = windows.record(scenes, "doze", "sleep0")
    dozing = result.times("--under", "work_and_sleep")
    assert dozing.get("NtDelayExecution", 0) < 0.2 * sum(dozing.values())
    assert result.times("--under", "sleep_for_no_time")["NtDelayExecution"] > 0


@pytest.mark.parametrize("mode", ["all", "user", "user+1"])
def test_fibers_have_their_own_stacks_and_no_spin(code, mode):
    loop_s = total_s = 0
    for entry in ["first_fiber", "second_fiber"]:
        rows = code.rows("hotspots", "--under", entry, "--stack-mode", mode)
        assert not any(row["spin_s"] for row in rows)
        assert {"wmain", "first_fiber", "second_fiber"} & {r["function"] for r in rows} == {entry}
        loop_s += sum(row["self_s"] for row in rows if row["function"] == "busy_loop")
        total_s += sum(row["self_s"] for row in rows)
    assert loop_s / total_s > 0.95 - margin(0.95, sample_count(code, "--under", "busy_loop"))


def test_each_sample_knows_its_fiber(code):
    entries = ["first_fiber", "second_fiber", "middle"]
    fibers = [list(code.times("--under", entry, key="fiber")) for entry in entries]
    assert all(len(names) == 1 for names in fibers)
    plain = list(code.times("--under", "odd_frames", key="fiber"))
    assert len({names[0] for names in [*fibers, plain]}) == 4


def test_switch_to_thread_is_spin(code):
    rows = code.rows("hotspots", "--under", "yield")
    assert sum(row["spin_s"] for row in rows) > 0.7 * sum(row["self_s"] for row in rows) > 0


def test_chained_entries_prologues_and_epilogues_unwind(code):
    callers = {
        "chained_frame": ("wmain", "odd_frames"),
        "pushes_and_pops": ("odd_frames", "all_prologue"),
        "leaf_without_entry": ("odd_frames", "all_prologue"),
    }
    stacks = [stack for stack in code.stacks() if stack[-1] in callers]
    assert {"chained_frame", "pushes_and_pops"} <= {stack[-1] for stack in stacks}
    for stack in stacks:
        assert stack[0] == "RtlUserThreadStart" and stack[-3:-1] == callers[stack[-1]]


def test_a_module_that_takes_anothers_place_keeps_its_own_samples(code):
    assert code.truth()["same_place"]
    rows = code.rows("hotspots", "--under", "reload_plugins")
    for fruit in ["pear", "plum"]:
        own = {row["function"]: row["self_s"] for row in rows if row["module"] == f"{fruit}.dll"}
        assert f"ripen_{fruit}" in own
        assert any(name.startswith(f"{fruit}.dll+0x") for name in own)  # It is not exported.
        assert sum(own.values()) < 0.2 + 2 * CLOCK_SLACK_S


def test_memory_hazards_are_found(windows, scenes):
    result = windows.record(scenes, "forward", options=["--analysis", "memory-access"])
    found = [(row["kind"], row["function"], row["line"]) for row in result.rows("hazards")]
    assert found == [("store-forward", "forward", line_of("forward line"))]


def test_arguments_and_the_exit_code_pass_through(windows, scenes):
    words = ["two words", "", 'qu"ote', "back\\", "a \\", "世界 é", "a&b", "*"]
    done = windows.run("record", "-q", "-o", "ré sult.hsp", scenes, "echo", *words, status=42)
    assert done.stdout.splitlines() == [f"[{word}]" for word in words]
    assert windows.open("ré sult.hsp").summary()["complete"] == "yes"


@pytest.mark.parametrize(
    "arguments, status, words",
    [
        (["record", "absent"], 127, "absent: command not found"),
        (["record", SCENES], 126, "cannot run"),
        (["record", "--pid", "999999"], 125, "no process 999999"),
        (["record", "-e", "cycles", "cmd"], 125, "only Linux offers"),
        (["record", "--system"], 125, "only Linux offers"),
        (["events"], 0, "only Linux offers"),
        (["report", "nö such.hsp"], 1, "nö such.hsp"),
    ],
)
def test_refusals_say_why(windows, arguments, status, words):
    done = windows.run(*arguments, status=status)
    assert words in (done.stderr if status else done.stdout)
    assert not list(windows.folder.glob("r0*.hsp"))


@contextlib.contextmanager
def serving_scene(starter, *arguments, **options):
    """Gives the process, and the id that Windows has for the scene."""
    quit_file = starter.folder / "quit"
    quit_file.unlink(missing_ok=True)
    with starter.start(*arguments, "serve", **options) as process:
        try:
            yield process, process.stdout.readline().split()[1]
        finally:
            quit_file.touch()
            process.communicate(timeout=TIMEOUT_S)


def wait_for_work(process):
    """Only lines that are written from now on count."""
    os.set_blocking(process.stdout.fileno(), False)
    process.stdout.buffer.read()
    os.set_blocking(process.stdout.fileno(), True)
    assert process.stdout.readline() and process.stdout.readline()


def wait_for_recording(windows, recorder, path):
    while windows.run("control", path, "status", status=None).returncode:
        assert recorder.poll() is None


def test_attach_and_control(windows, scenes):
    with serving_scene(windows.other(scenes)) as (target, pid):
        with windows.start("record", "-q", "-o", "live.hsp", "--pid", pid) as recorder:
            wait_for_recording(windows, recorder, "live.hsp")
            wait_for_work(target)
            for request in [["mark", "märk"], ["snapshot"]]:
                windows.run("control", "live.hsp", *request)
            assert windows.open("live.hsp").summary()["complete"] == "no"
            windows.run("control", "live.hsp", "stop")
            assert recorder.wait(TIMEOUT_S) == 0
        wait_for_work(target)
    result = windows.open("live.hsp")
    assert any("serve" in stack and stack[-1] == "heavy" for stack in result.stacks())
    assert [row["marker"] for row in result.rows("markers")] == ["märk"]


def test_a_snapshot_of_the_last_seconds(windows, scenes):
    with serving_scene(windows.other(scenes)) as (target, pid):
        with windows.start("record", "-q", "-o", "end.hsp", "--last=600", "-p", pid) as recorder:
            wait_for_recording(windows, recorder, "end.hsp")
            wait_for_work(target)
            assert "end-snapshot-1.hsp" in windows.run("control", "end.hsp", "snapshot").stdout
            windows.run("control", "end.hsp", "stop")
            assert recorder.wait(TIMEOUT_S) == 0
    for result in map(windows.open, ["end-snapshot-1.hsp", "end.hsp"]):
        assert result.summary()["complete"] == "yes" and "heavy" in result.times()


def test_ctrl_c_ends_the_command_and_finishes_the_result(windows, scenes):
    arguments = ["record", "-q", "-o", "stopped.hsp", scenes]
    with serving_scene(windows, *arguments, start_new_session=True) as (recorder, _):
        recorder.send_signal(signal.SIGINT)
        assert recorder.wait(TIMEOUT_S) != 125
    result = windows.open("stopped.hsp")
    assert result.summary()["complete"] == "yes" and "heavy" in result.times()


def test_no_thread_stays_suspended_when_the_recorder_is_killed(windows, scenes):
    with serving_scene(windows.other(scenes)) as (target, pid):
        for path in [f"killed-{number}.hsp" for number in range(4)]:
            with windows.start("record", "-q", "-o", path, "-F", "2000", "--pid", pid) as recorder:
                wait_for_recording(windows, recorder, path)
                recorder.kill()
            wait_for_work(target)


def test_wide_itt_calls_threads_and_fibers(windows):
    result = windows.record(build(windows.folder, "itt.exe", SCENES.with_name("itt.c")).name)
    tasks = {(row["task"], row["domain"]): row for row in result.rows("tasks")}
    assert {key: row["count"] for key, row in tasks.items()} == {
        ("early 世", "früh"): 1,
        ("on fiber", "früh"): 1,
        ("cached 😀", "late"): result.truth()["cached"],
    }
    assert tasks["on fiber", "früh"]["cpu_s"] > 0.08 > tasks["early 世", "früh"]["cpu_s"]
    assert "été.bin" in [row["value"] for row in result.rows("metadata")]
    assert {row["counter"] for row in result.rows("counters")} == {"zähler", "narrow"}
    instances = result.rows("instances", "--filter", "domain=late")
    assert all("räuber" in row["thread"] for row in instances)


# Without __clang__, the header takes clang for Microsoft's own compiler.
@pytest.mark.parametrize("flags", [["-xc"], ["-xc++"], ["-xc++", "-U__clang__"]])
def test_the_header_works_in_msvc_mode(windows, flags):
    folder = windows.folder
    (folder / "stdio.h").write_text(
        '#ifdef __cplusplus\nextern "C"\n#endif\nint printf(const char *, ...);\n'
    )
    target = ["--target=x86_64-pc-windows-msvc", "-fno-exceptions", "-Wall", "-Wextra", "-Werror"]
    source = WORKLOADS / "annotations" / "zones.c"
    includes = [INCLUDE, "-I."]
    tool("clang", *target, "-O2", *flags, *includes, "-c", source, "-o", "zones.obj", cwd=folder)
    build(folder, "zones.exe", folder / "zones.obj", "-Wl,--defsym=_fltused=0")
    result = windows.record("zones.exe")
    counts = {row["task"]: row["count"] for row in result.rows("tasks")}
    assert counts == {"load": 3, "parse": 2, "by hand": 1, "computed": 1}
    values = {str(row["value"]) for row in result.rows("metadata")}
    assert {"-1", "18446744073709551615", "0.1", "map.bin"} <= values


def test_either_system_reports_the_same(windows, linux, threads):
    shutil.copy(ROOT / "tests" / "golden" / "format-1.hsp", windows.folder / "linüx.hsp")
    regex = ["--filter", "function~^(he|li)[a-z]+$"]
    for path, requests in [
        (threads.path, [["summary"], ["top-down"], ["waits"], ["hotspots", *regex]]),
        ("linüx.hsp", [["summary"], ["bottom-up"], ["hotspots", "--group-by", "line,thread"]]),
    ]:
        assert windows.run("verify", path).stdout == linux.run("verify", path).stdout
        for view, *options in requests:
            ours, theirs = (side.open(path).csv(view, *options) for side in [windows, linux])
            assert ours and ours == theirs


def test_exports_and_sql_are_the_same(windows, linux, threads):
    for command in [
        ["export", "folded", threads.path],
        ["export", "chrome", threads.path.name],
        ["sql", threads.path, "select count(*) from samples"],
        ["-report", "hotspots", "-r", threads.path, "-format", "csv"],
    ]:
        assert windows.run(*command).stdout == linux.run(*command).stdout != ""
    windows.run("export", "sqlite", threads.path, "-o", "ëxport.db")
    assert (windows.folder / "ëxport.db").read_bytes().startswith(b"SQLite format 3")


@pytest.mark.parametrize("command", [["report", "top-down"], ["export", "chrome"]])
def test_a_closed_pipe_ends_a_command_quietly(windows, threads, command):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer) as pipe:
        done = windows.run(*command, threads.path.name, stdout=pipe, status=1)
    assert "cannot write" not in done.stderr


def test_both_systems_resolve_a_windows_result(windows, linux, scenes):
    bare = windows.record(scenes, "split", options=["--no-resolve"])
    lines = []
    for side in [windows, linux]:
        path = shutil.copy(bare.path, windows.folder / "cöpy.hsp")
        side.run("resolve", path, "--search-dir", ".")
        times = side.open(path).times("--filter", f"module={scenes}", key="line")
        lines.append({line: seconds for line, seconds in times.items() if seconds})
    assert lines[0] == lines[1]
    assert max(lines[0], key=lines[0].get) == line_of("heavy line")
    assert not list(windows.folder.glob(".hotspur-*"))


def test_the_viewer_serves(threads):
    with viewing(threads) as server:
        assert "<script" in server.fetch(f"/?token={server.token}").body
        assert server.fetch("/api/report?view=hotspots").status == 403
        assert "heavy" in str(server.ask("report", view="hotspots"))


def test_weights_and_waits_from_exact_cycle_counts(windows):
    folder = ROOT / "src" / "capture" / "windows"
    parts = [folder / f"{name}_windows.c" for name in ["sampler", "backlog", "images", "remote"]]
    libraries = [wine.WINDOWS_BUILD / "libhotspur_base.a", "-lntdll"]
    source = SCENES.with_name("simulated_sampler.c")
    flags = ["-O0", f"-I{ROOT / 'src'}", "-D_GNU_SOURCE", "-DWIN32_LEAN_AND_MEAN"]
    program = build(windows.folder, "simulated.exe", *flags, source, *parts, *libraries)
    seen = Result(windows, None, windows.other(program).run()).truth()
    for place in ["compute", "copy"]:
        assert seen[f"weighed {place}"] == pytest.approx(seen[f"true {place}"], rel=0.05)
    for place in ["read", "sleep"]:
        assert seen[f"waited {place}"] == pytest.approx(seen[f"true {place}"], rel=0.05)
        assert seen[f"weighed {place}"] < 0.01 * seen[f"true {place}"]
    assert 0 < seen["idle stops"] < 100  # In 10,000 ticks.
    assert seen["lagging read share"] < 0.05


def test_the_zip_has_notices_and_needs_only_windows_own_libraries(windows):
    folder = windows.executable.parent
    notices = (folder / "THIRD-PARTY-NOTICES.txt").read_text()
    assert "winpthreads" in notices and "were not found" not in notices
    assert [path.name for path in folder.glob("*.dll")] == ["libhotspur-agent.dll"]
    headers = tool("objdump", "-p", windows.executable, folder / "libhotspur-agent.dll")
    imported = {name.lower() for name in re.findall(r"DLL Name: (\S+)", headers)}
    assert "kernel32.dll" in imported
    assert not [name for name in imported if name.startswith(("lib", "zlib"))]
