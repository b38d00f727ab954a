"""Files that the local perf records, beside what perf itself reads from them."""

import collections
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from harness import TIMEOUT_S, Hotspur
from perf_tool import recording, skip_unless_perf_records
from served import serving

FLAGS = ("-fno-omit-frame-pointer", "-pthread")
# With copies this small, perf's ring holds a whole run, so a stall loses nothing.
DWARF = ("--call-graph", "dwarf,3072", "--user-callchains")
CHAINS = ("-g", "--user-callchains")
AS_PERF = ("--inline", "off", "--attribution", "raw")


@pytest.fixture(scope="module")
def program(workloads, executable, shared_folder):
    if not shutil.which("perf"):
        pytest.skip("needs perf, from linux-perf")
    skip_unless_perf_records(Hotspur(executable, shared_folder))
    return workloads.build("imported.c", *FLAGS)


def perf(hotspur, *arguments):
    options = {"capture_output": True, "text": True, **hotspur.process_options()}
    done = subprocess.run(["perf", *map(str, arguments)], timeout=TIMEOUT_S, **options)
    if done.returncode == -signal.SIGSEGV:
        pytest.skip("perf itself crashed, as 6.1 does now and then on a recording from a pipe")
    assert done.returncode == 0, done.stderr
    return done.stdout


def record_as_pipe(hotspur, program, *options):
    with open(hotspur.folder / "perf.data", "wb") as file:
        command = ["perf", *recording(*options, output="-"), program]
        subprocess.run(
            command, stdout=file, check=True, timeout=TIMEOUT_S, **hotspur.process_options()
        )


def imported(hotspur, *options, **run_options):
    hotspur.run("import", "perf.data", "-o", "i.hsp", "--force", *options, **run_options)
    return hotspur.open("i.hsp")


def perf_samples(hotspur):
    """Samples by module and function."""
    report = ["report", "-f", "--stdio", "--no-children", "--no-inline", "--no-group", "-g", "none"]
    text = perf(hotspur, *report, "-F", "sample,dso,sym", "-t", "\t")
    counts = collections.Counter()
    for line in text.split("# Samples:")[1].splitlines()[1:]:
        if line and not line.startswith("#"):
            count, module, function = (field.strip() for field in line.split("\t")[:3])
            counts[module, function[4:]] += int(count)
    return counts


def our_samples(result):
    rows = result.rows("hotspots", *AS_PERF)
    return {(row["module"], row["function"]): row["samples"] for row in rows if row["samples"]}


def within(module, counts):
    """Code without a name counts as one, with stubs, which perf names unreliably."""
    kept = collections.Counter()
    for (owner, function), count in counts.items():
        is_stub = "@" in function or "0x" in function or function == "_init"
        if owner == module:
            kept["unnamed" if is_stub else function] += count
    return kept


def assert_agrees_with_perf(hotspur, result):
    theirs, ours = perf_samples(hotspur), our_samples(result)
    assert within("imported", ours) == within("imported", theirs)
    assert ours["imported", "heavy"] > 0
    assert sum(ours.values()) == sum(theirs.values())
    assert result.summary()["complete"] == "yes"


def callers_of(function, result):
    return {stack[:-1] for stack in result.stacks("--inline", "off") if stack[-1] == function}


@pytest.mark.parametrize(
    "options",
    [(), CHAINS, DWARF, ("-z", *DWARF), ("--buildid-mmap",), ("--threads", *CHAINS)],
    ids=["plain", "chains", "copies", "compressed", "buildid-mmap", "folder"],
)
def test_a_file_agrees_with_perf_function_by_function(hotspur, program, options):
    perf(hotspur, *recording(*options), program)
    result = imported(hotspur)
    assert_agrees_with_perf(hotspur, result)
    summary = result.summary()
    assert summary["cpu_s"] == pytest.approx(summary["samples"] / 1000)
    assert summary["host"] == os.uname().nodename and str(program) in summary["command"]
    if "--user-callchains" not in options:
        assert callers_of("heavy", result) == {("[broken stack]",)}
        assert "has no callers" in result.warnings()
        return
    ((root, *_, main, middle),) = callers_of("heavy", result)
    assert (main, middle) == ("main", "middle") and root != "[broken stack]"
    ((root, *_, worker),) = callers_of("light", result)
    assert worker == "worker" and root != "[broken stack]"


def test_copies_are_unwound_without_frame_pointers_and_get_lines(hotspur, program, workloads):
    perf(hotspur, *recording(*DWARF), workloads.build("imported.c", "-pthread"))
    result = imported(hotspur)
    ((root, *_, main, middle),) = callers_of("heavy", result)
    assert (root, main, middle) == ("_start", "main", "middle")
    hottest = max(result.rows("source", "--function", "heavy"), key=lambda row: row["self_s"] or 0)
    assert "BURN(0.06)" in hottest["text"]


@pytest.mark.parametrize("options", [CHAINS, DWARF], ids=["chains", "copies"])
def test_a_stack_that_perf_cut_is_broken_and_says_why(hotspur, program, options):
    perf(hotspur, *recording(*options), program, "deep")
    result = imported(hotspur)
    deep = [stack for stack in callers_of("light", result) if "descend" in stack]
    assert deep and all(set(stack) == {"[broken stack]", "descend"} for stack in deep)
    assert ("max_stack" if options == CHAINS else "dwarf,65528") in result.warnings()


@pytest.mark.parametrize("options", [DWARF, ("-z", *CHAINS)], ids=["copies", "compressed"])
def test_pipe_mode_is_read_from_a_file_and_from_a_pipe(hotspur, program, options):
    record_as_pipe(hotspur, program, *options)
    result = imported(hotspur)
    assert {stack[-1] for stack in callers_of("heavy", result)} == {"middle"}
    if "-z" not in options:  # perf 6.1 cannot read that back.
        assert_agrees_with_perf(hotspur, result)
    with subprocess.Popen(["cat", hotspur.folder / "perf.data"], stdout=subprocess.PIPE) as cat:
        hotspur.run("import", "-", stdin=cat.stdout)
    assert our_samples(hotspur.open("r000.hsp")) == our_samples(result)


@pytest.mark.parametrize("events", ["cpu-clock,page-faults", "{cpu-clock,page-faults}:S"])
def test_each_event_has_the_totals_that_perf_gives(hotspur, program, events):
    perf(hotspur, *recording("-e", events), program)
    theirs = {}
    for line in perf(hotspur, "script", "-F", "period,event").splitlines():
        period, event = line.split()
        samples, count = theirs.get(event[:-1], (0, 0))
        theirs[event[:-1]] = (samples + 1, count + int(period))
    rows = imported(hotspur).rows("events")
    assert {row["event"]: (row["samples"], row["count"]) for row in rows} == theirs
    if len(theirs) < 2:
        pytest.skip("perf itself recorded no page fault in this run")
    assert [row["precision"] for row in rows] == ["skidding", "precise"]


def test_a_whole_system_has_our_process_and_the_running_kernel(executable, folder, program):
    hotspur = Hotspur(executable, folder, privileged=True)
    skip_unless_perf_records(hotspur, "-a")
    # Other tests may run the same program, so this one gets a name of its own.
    own = shutil.copy(program, folder / "sampled-by-all")
    script = f"{own}; exec dd if=/dev/urandom of=/dev/null bs=1M count=20"
    perf(hotspur, *recording("-a", "-g", "-N"), "sh", "-c", script)
    result = imported(hotspur)
    theirs = within("sampled-by-all", perf_samples(hotspur))
    assert within("sampled-by-all", our_samples(result)) == theirs and theirs["heavy"]
    if re.search(r"ffff\w+ T _text\n", Path("/proc/kallsyms").read_text()):
        assert any("read" in name for name in result.times("--filter", "process~^dd"))
        assert "Kernel code gets no names" not in result.warnings()


def test_a_rebuilt_binary_gives_no_names_but_a_kept_copy_does(hotspur, program, workloads):
    path = hotspur.folder / "imported"
    shutil.copy(program, path)
    perf(hotspur, *recording(*DWARF), path)
    path.unlink()
    shutil.copy(workloads.build("imported.c", *FLAGS, "-DRENAMED"), path)
    assert "heavy" in imported(hotspur).times()  # From ~/.debug.

    shutil.rmtree(hotspur.folder / ".debug")
    result = imported(hotspur)
    assert list(within("imported", our_samples(result))) == ["unnamed"]
    assert "does not match the recorded build" in result.warnings()
    hotspur.run("resolve", result.path, "--search-dir", program.parent)
    assert "heavy" in result.times()
    assert "middle" in imported(hotspur, "--search-dir", program.parent).times()


def test_without_build_ids_a_changed_file_gives_no_names(hotspur, program, workloads):
    path = shutil.copy(program, hotspur.folder / "imported")
    record_as_pipe(hotspur, path)
    shutil.copyfile(workloads.build("imported.c", *FLAGS, "-DRENAMED"), path)  # The same inode.
    os.utime(path, (0, (hotspur.folder / "perf.data").stat().st_mtime + 1))
    result = imported(hotspur)
    hotspur.run("resolve", result.path)
    assert list(within("imported", our_samples(result))) == ["unnamed"]
    assert "the file has changed since" in result.warnings()


def test_a_cut_or_unfinished_file_gives_what_it_has(hotspur, program):
    # On one CPU, the file has the mappings before the samples.
    perf(hotspur, *recording(*DWARF), "taskset", "-c", min(os.sched_getaffinity(0)), program)
    path = hotspur.folder / "perf.data"
    whole, count = path.read_bytes(), imported(hotspur).summary()["samples"]

    path.write_bytes(whole[: len(whole) * 3 // 4])
    result = imported(hotspur)
    assert count / 2 < result.summary()["samples"] < count and result.summary()["complete"] == "no"
    assert "cut short at byte" in result.warnings() and "middle" in result.times()

    data_end = sum(int.from_bytes(whole[at : at + 8], "little") for at in (40, 48))
    path.write_bytes(whole[:48] + bytes(8) + whole[56:data_end])  # As a killed perf leaves it.
    result = imported(hotspur)
    assert result.summary()["samples"] == count and "perf was killed" in result.warnings()


def test_report_and_view_take_the_file_itself(hotspur, program):
    perf(hotspur, *recording(*DWARF), program)
    before = sorted(hotspur.folder.iterdir())
    env = {"TMPDIR": str(hotspur.folder)}
    assert "hotspur report bottom-up perf.data" in hotspur.run("report", env=env).stdout
    with serving(hotspur, "view", "perf.data", "--no-open", env=env) as server:
        assert server.ask("info")["name"] == "perf.data"
    assert sorted(hotspur.folder.iterdir()) == before
    assert hotspur.open("perf.data").rows("bottom-up") == imported(hotspur).rows("bottom-up")
    assert "hotspur import" in hotspur.run("resolve", "perf.data", status=1).stderr
