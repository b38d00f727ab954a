"""The ptrace collector stands in where perf_event is refused, and finds the same."""

import errno
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

from harness import INCLUDE, ROOT, Hotspur, margin, wait_until
from service import build_service, ended_afterwards, recording, running

EXAMPLES = sorted((ROOT / "examples").glob("*.c"))
SHORTER = {"split": ["0.8"]}
# LeakSanitizer needs ptrace, and AddressSanitizer wants to be the first library.
LENIENT = {"ASAN_OPTIONS": "detect_leaks=0:verify_asan_link_order=0"}


@pytest.fixture
def ptrace(executable, folder):
    return Hotspur(executable, folder, collector="ptrace")


@pytest.fixture
def refusing(workloads):
    return lambda *calls: [word for call in calls for word in (workloads.build("refuse.c"), call)]


@pytest.fixture
def plain(workloads):
    return workloads.build("plain.c")


@pytest.fixture
def service(hotspur, workloads):
    with running(hotspur, build_service(workloads)) as started:
        yield started


def tracers_of(pid):
    statuses = [path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/status")]
    return {int(re.search(r"TracerPid:\s*(\d+)", status)[1]) for status in statuses}


def displaced_s(result):
    admitted = re.search(r"([\d.]+) s shows at system calls", result.warnings("hotspots"))
    return float(admitted[1]) if admitted else 0


def assert_agreement(hotspur, program, *arguments):
    """Both collectors watch one run, so they can differ only by sampling and what ptrace admits."""
    inner = ["record", "-q", "--collector", "ptrace", "-F", "1000"]
    command = [hotspur.executable, *inner, "--no-sources", "-o", "inner.hsp", program, *arguments]
    outer = hotspur.record(*command, options=["--collector", "perf", "--no-agent", "--no-sources"])
    only = ["--filter", f"process~^{program.name[:15]}"]
    perf, ptrace = (
        {row["function"]: row for row in result.rows("hotspots", "--group-by", "function", *only)}
        for result in (outer, hotspur.open("inner.hsp"))
    )
    perf_s, ptrace_s = (sum(row["self_s"] for row in rows.values()) for rows in (perf, ptrace))
    assert ptrace_s == pytest.approx(perf_s, rel=0.05, abs=0.03)
    displaced = displaced_s(hotspur.open("inner.hsp")) / perf_s
    for name in (perf.keys() | ptrace.keys()) - {"[kernel]", "[unsampled]"}:
        for column in ["self_s", "total_s"]:
            one, other = (rows.get(name, {}).get(column, 0) / perf_s for rows in (perf, ptrace))
            share = min(max((one + other) / 2, 0.05), 0.9)
            # The error of a difference is that of half as many samples.
            assert one == pytest.approx(other, abs=margin(share, perf_s * 500) + displaced), name


@pytest.mark.parametrize("source", EXAMPLES, ids=lambda source: source.stem)
def test_both_collectors_agree_on_every_example(hotspur, workloads, source):
    flags = [INCLUDE, "-D_GNU_SOURCE", "-pthread"]
    assert_agreement(hotspur, workloads.build(source, *flags), *SHORTER.get(source.stem, []))


def test_both_collectors_leave_page_faults_to_the_kernel(hotspur, workloads):
    assert_agreement(
        hotspur, workloads.build("waiting.c", "-D_GNU_SOURCE", "-pthread"), "fresh_pages"
    )


@pytest.mark.parametrize("step_count", [4000, 500000], ids=["often", "seldom"])
def test_time_that_moves_to_system_calls_is_admitted(ptrace, workloads, step_count):
    program = workloads.build("waiting.c", "-D_GNU_SOURCE", "-pthread")
    result = ptrace.record(program, "between_calls", step_count, options=["-F", "1000"])
    times = result.times()
    in_calls_s = times.get("getppid", 0) + times.get("clock_gettime", 0)
    assert in_calls_s == pytest.approx(displaced_s(result), abs=0.03)
    assert step_count == 4000 or times["between_calls"] > 0.4


def test_it_stands_in_by_itself_and_says_so_in_one_line(hotspur, refusing, plain):
    refusal = refusing("perf_event_open", "process_vm_readv")
    result = hotspur.record(plain, options=["-q", "--collector", "auto"], prefix=refusal)
    [line] = result.recording.stderr.splitlines()
    assert "ptrace" in line and "perf_event is refused" in line
    assert result.summary()["collector"] == "ptrace"
    assert any(stack[-2:] == ("main", "work") for stack in result.stacks())
    assert "ptrace works" in hotspur.run("doctor", prefix=refusal).stdout


def test_it_stands_in_where_every_cpu_seems_offline_as_in_gvisor(hotspur, refusing):
    refusal = {"prefix": refusing("perf_event_open"), "env": {"REFUSE_ERRNO": str(errno.ENODEV)}}
    result = hotspur.record("true", options=["--collector", "auto"], **refusal)
    assert result.summary()["collector"] == "ptrace"


def test_where_both_are_refused_each_has_its_remedy(hotspur, refusing, folder):
    options = {"prefix": refusing("perf_event_open", "ptrace"), "env": LENIENT}
    recorded = hotspur.run("record", "touch", "ran", status=125, **options).stderr
    for text in [recorded, hotspur.run("doctor", status=1, **options).stdout]:
        assert "--cap-add PERFMON" in text and "--cap-add SYS_PTRACE" in text
    assert not list(folder.iterdir())


@pytest.mark.parametrize("option", ["--system", "--event=page-faults", "--analysis=uarch"])
def test_what_needs_perf_event_is_refused(ptrace, option):
    assert "needs perf_event" in ptrace.run("record", option, "true", status=125).stderr


def test_an_event_names_the_reason_why_perf_event_is_refused(hotspur, refusing):
    options = ["--collector", "auto", "-e", "page-faults"]
    done = hotspur.run("record", *options, "true", status=125, prefix=refusing("perf_event_open"))
    assert "page-faults needs perf_event" in done.stderr and "seccomp" in done.stderr


def test_kernel_time_is_not_blamed_on_the_user(ptrace):
    result = ptrace.record(
        "dd", "if=/dev/zero", "of=/dev/null", "bs=1M", options=["--duration=0.3"]
    )
    assert "[kernel], which ptrace cannot sample" in result.warnings()


def test_it_needs_few_files_under_proc(ptrace, workloads):
    hider = workloads.build("sparse_proc.c", "-shared", "-fPIC", name="sparse_proc.so")
    split = workloads.build(ROOT / "examples" / "split.c")
    result = ptrace.record(split, "0.6", env={"LD_PRELOAD": str(hider), **LENIENT})
    truth, times = result.truth(), result.times()
    assert result.summary()["cpu_s"] == pytest.approx(sum(truth.values()), rel=0.1)
    assert times["physics"] == pytest.approx(truth["physics"], abs=0.6 * margin(0.5, 150))


def test_a_process_that_is_traced_already_names_its_tracer(ptrace, service, workloads):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [workloads.build("debugger.c"), str(service.pid)]
    with ended_afterwards(subprocess.Popen(command, **pipes)) as debugger:
        assert debugger.stdout.readline() == "seized 1\n"
        stderr = ptrace.run("record", "--pid", service.pid, status=125).stderr
    assert f"already traced by debugger (process {debugger.pid})" in stderr


def test_thousands_of_threads_need_few_descriptors_and_are_all_let_go(hotspur, service):
    service.ask("crowd")
    limits = ["prlimit", "--nofile=256", "--memlock=65536"]
    with recording(hotspur, "--collector", "auto", "--pid", service.pid, prefix=limits) as recorder:
        assert 0 not in tracers_of(service.pid)
        used_s = service.ask("thread")
        result = recorder.stop()
    assert result.summary()["threads"] == 2002
    assert result.times()["second"] == pytest.approx(used_s, rel=0.3)
    wait_until(lambda: tracers_of(service.pid) == {0})


def test_a_killed_tracer_frees_the_target_and_is_mentioned(ptrace, service):
    with recording(ptrace, "--pid", service.pid) as recorder:
        [tracer] = tracers_of(service.pid)
        assert f"PPid:\t{recorder.pid}\n" in Path(f"/proc/{tracer}/status").read_text()
        os.kill(tracer, signal.SIGKILL)
        assert service.ask("thread") > 0
        assert "nothing was sampled from then on" in recorder.stop().warnings()
