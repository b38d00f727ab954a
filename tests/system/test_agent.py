"""The agent loses nothing in silence, and harms neither the target nor the recorder."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from harness import INCLUDE, ROOT, Hotspur, tool

CLOCK_SOURCE = Path("/sys/devices/system/clocksource/clocksource0/current_clocksource")


@pytest.fixture
def program(workloads, itt):
    return workloads.build("annotations/itt_lives.c", *itt)


def counts(result):
    return {row["task"]: row["count"] for row in result.rows("tasks")}


def test_the_agent_needs_only_libc_and_exports_only_its_entries(executable):
    agent = executable.parents[1] / "lib" / "hotspur" / "libhotspur-agent.so"
    needed = [
        line.split()[1] for line in tool("objdump", "-p", agent).splitlines() if "NEEDED" in line
    ]
    assert set(needed) <= {"libc.so.6", "ld-linux-x86-64.so.2"}
    exported = tool("nm", "-D", "--defined-only", "--format=just-symbols", agent).split()
    assert "__itt_api_init" in exported and len(exported) < 6


# A shell in between leaves the stub to make the first handles itself.
@pytest.mark.parametrize("launcher", [[], ["sh", "-c", '"$0" "$@"']], ids=["preloaded", "late"])
def test_names_survive_constructors_unloading_fork_and_exec(
    hotspur, workloads, itt, program, launcher
):
    flags = ["-shared", "-fPIC", "-Wl,--exclude-libs,ALL", *itt]
    library = workloads.build("annotations/itt_library.c", *flags, name="libown.so")
    result = hotspur.record(*launcher, program, "names", library)
    assert counts(result) == {
        "from constructor": 3,
        "in library": 1,
        "shared name": 2,
        "in child": 1000,
        "in parent": 1000,
    }
    assert result.truth() == {"same_handle": 1}


def test_records_survive_sigkill(hotspur, program):
    result = hotspur.record(program, "killed", status=128 + signal.SIGKILL)
    assert counts(result) == {"done": 1000, "cut short": 1}


def test_a_daemon_that_drops_descriptors_user_and_environment(executable, folder, program):
    result = Hotspur(executable, folder, privileged=True).record(program, "daemonized")
    assert counts(result) == {"before": 1, "after": 1}
    assert result.truth() == {"next_descriptor": 3}


def test_a_process_in_its_own_pid_namespace(hotspur, program):
    unshare = ["unshare", "--user", "--pid", "--fork"]
    if subprocess.run([*unshare, "true"], **hotspur.process_options()).returncode:
        pytest.skip("this machine allows no user namespaces")
    assert counts(hotspur.record(*unshare, program, "early_task")) == {"from constructor": 1}


def test_a_small_address_space_is_enough(hotspur, program):
    result = hotspur.record("prlimit", "--as=100000000", "--fsize=5000000", program, "early_task")
    assert counts(result) == {"from constructor": 1}


def test_preloading_is_undone_before_main(hotspur, program):
    alone = hotspur.record(program, "environment")
    assert alone.truth() == {"preloaded": 1, "children get 'nothing'": 1}
    behind_a_shell = hotspur.record("sh", "-c", f"LD_PRELOAD=libm.so.6 {program} environment")
    assert behind_a_shell.truth() == {"preloaded": 0, "children get 'libm.so.6'": 1}


def test_a_sanitized_program_is_not_preloaded(hotspur, workloads, itt):
    sanitized = workloads.build("annotations/itt_lives.c", "-fsanitize=address", *itt)
    result = hotspur.record(sanitized, "environment")
    assert result.truth()["preloaded"] == 0 and counts(result) == {"from constructor": 1}


def test_a_program_without_annotations_gets_no_code_and_no_descriptor(hotspur):
    listing = hotspur.record("sh", "-c", "cat /proc/$$/maps; ls -l /proc/$$/fd/").recording.stdout
    assert "libc" in listing and "libhotspur" not in listing and "socket" not in listing


def test_a_program_that_could_not_reach_the_agent_is_told_of(hotspur, program):
    result = hotspur.record("env", "-i", program, "early_task")
    assert counts(result) == {} and "INTEL_LIBITTNOTIFY64" in result.warnings()


def test_without_its_agent_hotspur_still_samples(executable, folder, program):
    result = Hotspur(shutil.copy(executable, folder), folder).record(program, "early_task")
    assert "libhotspur-agent.so" in result.warnings()


def test_many_threads_lose_nothing(hotspur, program):
    result = hotspur.record(program, "threads")
    assert counts(result) == {"flood": 450000, "short life": 42000}


def test_a_thread_whose_start_was_lost_keeps_its_tasks(hotspur, program):
    result = hotspur.record(program, "unseen_threads")
    summary = result.summary()
    assert summary["lost_records"] > 0 and summary["lost_annotations"] == 0
    assert (counts(result)["short life"], summary["threads"]) == (60000, 6001)


def test_a_full_ring_drops_counts_and_keeps_the_nesting(hotspur, program):
    result = hotspur.record(program, "outrun", "stop")
    assert result.truth() == {"errno_kept": 1}
    kept = counts(result)
    lost_count = result.summary()["lost_annotations"]
    assert 0 < lost_count and lost_count - 2 * (1500000 - kept["flood"]) in [2, 3]
    rows = {row["task"]: row for row in result.rows("instances", "--filter", "task!=flood")}
    assert {name: row["ended"] for name, row in rows.items()} == {
        "around": "yes",
        "ends in the gap": "no",
        "afterwards": "yes",
    }
    assert rows["afterwards"]["parent_id"] == rows["around"]["id"]


def test_a_dead_recorder_hangs_nothing_and_leaves_no_file(hotspur, program):
    done = hotspur.run("record", "-o", "r.hsp", program, "outrun", "kill", status=-signal.SIGKILL)
    assert done.stdout == "errno_kept 1\n"
    assert os.listdir(hotspur.folder) == ["r.hsp"]


def test_a_signal_handler_may_annotate(hotspur, program):
    result = hotspur.record(program, "signals")
    kept, truth = counts(result), result.truth()
    assert kept["interrupted"] == truth["interrupted"]
    dropped_count = result.summary()["lost_annotations"] / 2
    assert kept["from constructor"] + dropped_count == truth["handled"] + 1


def test_a_counter_that_jumps_gives_way_to_the_system_clock(hotspur, program):
    result = hotspur.record(program, "skewed_counter", status=None)
    if result.recording.returncode == 77:
        pytest.skip("this kernel cannot trap rdtsc")
    [moved] = result.rows("tasks", "--filter", "task=moved")
    assert moved["count"] == 10 and moved["min_s"] >= 0.005
    assert moved["total_s"] <= result.truth()["moved_s"]
    # With a slower clock source, the agent may never have used the counter.
    if CLOCK_SOURCE.read_text() == "tsc\n":
        assert "time-stamp counter" in result.warnings()


@pytest.mark.parametrize("seed", range(4))
def test_junk_in_the_rings_is_counted_and_harms_nothing(hotspur, workloads, seed):
    flags = [INCLUDE, f"-I{ROOT / 'src'}"]
    result = hotspur.record(workloads.build("annotations/scribbler.c", *flags), seed)
    hotspur.run("verify", result.path)
    assert result.summary()["lost_annotations"] > 0
    assert result.times()["honest_work"] > 0.05
    assert "honest" in [row["marker"] for row in result.rows("markers")]
    for view in ["tasks", "instances", "frames", "counters", "metadata", "relations", "hitches"]:
        result.text(view)
