"""JIT code gets the names and lines that its compiler announced, as they were at each sample."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from harness import WORKLOADS, margin, wait_until


@pytest.fixture
def jit(workloads):
    """Built with frame pointers, so that following rbp out of a loop would skip its caller."""
    return workloads.build("jit.c", "-fno-omit-frame-pointer")


@pytest.fixture
def itt_jit(workloads, itt):
    return workloads.build("jit_itt.c", *itt)


@pytest.fixture
def record(hotspur, folder):
    """Records a command after a line of shell in the same process, and removes its perf map."""

    def run(*command, before=":", **options):
        script = f'echo $$ >>pids; map=/tmp/perf-$$.map; {before}; exec "$@"'
        return hotspur.record("sh", "-c", script, "sh", *command, **options)

    yield run
    for pid in (folder / "pids").read_text().split():
        Path(f"/tmp/perf-{pid}.map").unlink(missing_ok=True)


def callers_of(result, function):
    """Self seconds of a function, by its caller. A broken stack has none.

    A few are left out: the last samples' code may be gone before the recorder can read it.
    """
    times = {}
    for stack, seconds in result.stacks().items():
        if stack[-1] == function:
            caller = stack[-2] if stack[0] == "_start" else None
            times[caller] = times.get(caller, 0) + seconds
    if times.get(None, 0) < 0.15 * sum(times.values()):
        times.pop(None, None)
    return times


def assert_true_split(result, a="loop_a", b="loop_b", slack=0.0):
    times, truth = result.times(), result.truth()
    share = truth["loop_a"] / (truth["loop_a"] + truth["loop_b"])
    total = times[a] + times[b]
    assert times[a] / total == pytest.approx(share, abs=margin(share, total * 1000) + slack)
    assert total > 0.8 * sum(truth.values())


def assert_each_loop_has_its_own_samples(result):
    """Each loop has a caller of its own, so a single sample with the wrong name shows."""
    assert_true_split(result)
    assert set(callers_of(result, "loop_a")) - {None} == {"run_a"}
    assert set(callers_of(result, "loop_b")) - {None} == {"run_b"}


def lines_of(result, function):
    rows = result.rows("hotspots", "--group-by", "file,line", "--filter", f"function={function}")
    return {(row["file"], row["line"]): row["self_s"] for row in rows if row["self_s"]}


def hottest(times):
    return max(times, key=times.get)


def unnamed(result):
    return hottest({name: s for name, s in result.times().items() if name.startswith("[jit]+0x")})


@pytest.mark.parametrize("way", ["dump", "dump,tsc", "dump,buffered", "dump,buffered,map"])
def test_a_jitdump_splits_a_reused_address_by_time(record, jit, way):
    result = record(jit, "alternate", way)
    assert_each_loop_has_its_own_samples(result)
    assert hottest(lines_of(result, "loop_b")) == ("loop_b.js", 20)
    assert "clash" not in result.warnings()
    result.hotspur.run("verify", result.path)


def test_the_last_seconds_are_split_alike(record, jit):
    result = record(jit, "alternate", "dump,buffered", options=["--last", "600"])
    assert_each_loop_has_its_own_samples(result)
    assert hottest(lines_of(result, "loop_b")) == ("loop_b.js", 20)


def test_each_loop_at_a_reused_address_has_its_own_instructions(record, jit):
    result = record(jit, "alternate", "dump,buffered")
    for name, counter in [("loop_a", "rcx"), ("loop_b", "rbp")]:
        rows = result.rows("asm", "--function", name)
        in_loop = [row for row in rows if row["line"] == 20]
        assert [row["instruction"].split()[0] for row in in_loop[:2]] == ["imul", "dec"]
        assert counter in in_loop[1]["instruction"]
        assert sum(row["self_s"] for row in rows) == pytest.approx(result.times()[name])
        assert sum(row["self_s"] for row in in_loop) > 0.9 * result.times()[name]


def test_names_outlast_no_resolve_and_resolve(record, jit):
    result = record(jit, "overwrite", "dump,buffered", options=["--no-resolve"])
    assert_true_split(result)
    result.hotspur.run("resolve", result.path)
    assert_each_loop_has_its_own_samples(result)
    assert hottest(lines_of(result, "loop_a")) == ("loop_a.js", 20)


def test_moved_code_takes_its_name_along(record, jit):
    result = record(jit, "move", "dump")
    assert_true_split(result, b=unnamed(result))
    assert hottest(lines_of(result, "loop_a")) == ("loop_a.js", 20)


def test_a_forked_child_has_its_parents_code_until_either_overwrites_it(record, jit):
    result = record(jit, "forks", "dump")
    rows = result.rows("hotspots", "--group-by", "process,function", "--filter", "module=[jit]")
    assert sorted(row["function"] for row in rows if row["self_s"]) == sorted(
        2 * ["loop_a", "loop_b"]
    )
    assert set(callers_of(result, "loop_a")) == {"run_a"}
    assert set(callers_of(result, "loop_b")) == {"run_b"}


def test_a_program_has_none_of_the_code_from_before_its_exec(record, jit):
    result = record(jit, "execs", "dump,map")
    assert set(callers_of(result, "loop_a")) == {"run_a"}
    assert set(callers_of(result, unnamed(result))) == {"run_b"}


def test_a_killed_recording_has_the_names(hotspur, jit):
    with hotspur.start("record", "-o", "killed.hsp", jit, "endless", "dump") as recorder:
        pid = int(recorder.stdout.readline())
        try:
            wait_until(lambda: "loop_b" in hotspur.open("killed.hsp").times())
            recorder.kill()
            recorder.wait()
        finally:
            os.kill(pid, signal.SIGKILL)
    result = hotspur.open("killed.hsp")
    assert result.summary()["complete"] == "no"
    assert set(callers_of(result, "loop_a")) == {"run_a"}


@pytest.mark.parametrize("way", ["map", "map,buffered", "dump,wallclock"])
def test_code_without_times_is_named_where_nothing_clashes(record, jit, way):
    result = record(jit, "apart", way)
    assert_each_loop_has_its_own_samples(result)
    assert "clash" not in result.warnings()


def test_a_clash_in_a_perf_map_is_flagged(record, jit):
    result = record(jit, "overwrite", "map,buffered")
    assert hottest(result.times()) == "loop_a or loop_b"
    assert "names clash" in result.warnings("hotspots")

    # Lines that are written at once show by their arrival which came when, but only roughly.
    result = record(jit, "overwrite", "map")
    assert hottest(result.times()).endswith("loop_b")
    assert "names clash" in result.warnings("hotspots")


def test_unannounced_code_has_whole_stacks_and_a_warning(record, jit):
    result = record(jit, "apart")
    assert "--perf-prof" in result.warnings()
    assert set(callers_of(result, unnamed(result))) == {"run_a", "run_b"}


EVERY_ADDRESS = "printf '%x ffffffff stale\\n' $(seq $((0x7e00 << 32)) $((1 << 31)) $((1 << 47)))"
LEFT_OVER = f"{EVERY_ADDRESS} >$map; touch -d '1 minute ago' $map"


def test_a_perf_map_of_an_earlier_process_is_ignored(record, jit):
    result = record(jit, "apart", before=LEFT_OVER)
    assert "stale" not in result.times()
    assert "left over from an earlier process" in result.warnings()


def test_a_perf_map_that_is_left_over_may_be_written_anew(record, jit):
    result = record(jit, "apart", "map,buffered", before=LEFT_OVER)
    assert_each_loop_has_its_own_samples(result)


@pytest.mark.parametrize("make", ["mkfifo $map", "echo '1 1 x' >real; ln -s $PWD/real $map"])
def test_a_perf_map_must_be_a_regular_file(record, jit, make):
    assert "not a readable, regular file" in record(jit, "apart", before=make).warnings()


def test_a_perf_map_of_another_user_is_ignored(hotspur, jit):
    if os.geteuid() != 0:
        pytest.skip("only root can give a file to another user")
    command = ["sh", "-c", f"echo $$; read go; exec {jit} apart"]
    with hotspur.start("record", "-o", "r.hsp", *command, stdin=subprocess.PIPE) as recorder:
        planted = Path(f"/tmp/perf-{int(recorder.stdout.readline())}.map")
        planted.write_text("1 1 planted\n")
        os.chown(planted, 12345, 12345)
        recorder.communicate("\n")
        planted.unlink()
    assert "that the process's user owns" in hotspur.open("r.hsp").warnings()


def test_a_huge_perf_map_without_lines_is_refused(record, jit):
    result = record(jit, "apart", before="truncate -s 100G $map; touch -d '1 hour' $map")
    assert "it is not a perf map" in result.warnings()


def test_a_perf_map_is_found_in_other_namespaces(hotspur, folder, jit):
    shutil.copy(jit, folder)
    script = "mount -t tmpfs none /tmp && exec ./jit apart map,buffered"
    command = ["unshare", "-rmpf", "sh", "-c", script]
    if subprocess.run(command, capture_output=True, **hotspur.process_options()).returncode:
        pytest.skip("an ordinary user cannot make namespaces here")
    assert_true_split(hotspur.record(*command))


def test_itt_splits_a_reused_address_by_time(hotspur, itt_jit):
    result = hotspur.record(itt_jit, "alternate")
    assert_each_loop_has_its_own_samples(result)
    assert hottest(lines_of(result, "loop_a")) == ("loops.js", 20)
    assert result.summary()["lost_annotations"] == 0


def test_itt_names_modules(hotspur, itt_jit):
    result = hotspur.record(itt_jit, "modules")
    rows = result.rows("hotspots", "--group-by", "function,module,file")
    assert {(row["function"], row["module"], row["file"]) for row in rows} >= {
        ("loop_a", "engine two", "a.js"),
        ("loop_b", "engine three", "b.js"),
    }


def test_itt_inlined_methods_are_frames_until_their_parent_is_compiled_again(hotspur, itt_jit):
    result = hotspur.record(itt_jit, "inlines")
    tails = {stack[-4:] for stack in result.stacks() if stack[-1] == "inner"}
    assert tails == {("run_a", "loop_a", "middle", "inner")}
    assert hottest(lines_of(result, "inner")) == ("parts.js", 200)
    assert [row["line"] for row in result.rows("asm", "--function", "inner")] == 3 * [200]
    assert_true_split(result, a="inner", b="loop_a")
    assert hottest(lines_of(result, "loop_a")) == ("loops.js", 20)


def test_itt_keeps_a_name_over_an_update_and_drops_it_at_an_unload(hotspur, itt_jit):
    result = hotspur.record(itt_jit, "update_and_unload")
    assert_true_split(result, b=unnamed(result))
    assert set(callers_of(result, "loop_a")) == {"run_a"}


@pytest.mark.parametrize("isa", ["SSE41", "AVX"])
def test_onednn_kernels_have_names_and_callers(hotspur, workloads, isa):
    """They keep no frame pointer, and one for AVX runs on a buffer from the heap."""
    program = workloads.build("jit_onednn.c", "-ldnnl")
    result = hotspur.record(program, env={"OMP_NUM_THREADS": "1", "DNNL_MAX_CPU_ISA": isa})
    kernels = result.times("--filter", "module=[jit]")
    assert "gemm" in hottest(kernels)
    assert not [name for name in kernels if name.startswith("[jit]+")]
    stacks = result.stacks("--filter", "module=[jit]")
    whole = {stack: seconds for stack, seconds in stacks.items() if stack[0] != "[broken stack]"}
    assert all("multiply" in stack and "dnnl_sgemm" in stack for stack in whole)
    assert sum(whole.values()) > 0.8 * sum(stacks.values()) > 0.2


@pytest.mark.parametrize("flag", ["--perf-prof", "--perf-basic-prof"])
def test_node_has_names_and_whole_stacks(record, folder, flag):
    if not shutil.which("node"):
        pytest.skip("Node.js is not installed")
    script = Path(shutil.copy(WORKLOADS / "jit.js", folder))
    result = record("node", flag, script)
    times, truth = result.times(), result.truth()

    def named(name):
        return {key: s for key, s in times.items() if f"{name} {script}:" in key}

    light, heavy = sum(named("light").values()), sum(named("heavy").values())
    share = truth["light"] / (truth["light"] + truth["heavy"])
    assert light / (light + heavy) == pytest.approx(share, abs=margin(share, 1000) + 0.03)
    summary = result.summary()
    assert summary["broken_stacks"] < 0.03 * summary["samples"]
    if flag == "--perf-prof":
        lines = enumerate(script.read_text().splitlines(), 1)
        line = next(number for number, text in lines if "heavy's line" in text)
        assert hottest(lines_of(result, hottest(named("heavy")))) == (str(script), line)

    # The comparison is so short that it is often sampled before or after it has its frame.
    sorting = {s: t for s, t in result.stacks().items() if s[-1] in named("compare")}
    if any("SortCompareUserFn" in "".join(stack) for stack in sorting):
        skipped = [t for stack, t in sorting.items() if "SortCompareUserFn" not in "".join(stack)]
        assert sum(skipped) < 0.05 * sum(sorting.values())
