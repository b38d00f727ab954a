"""`record --pid` and `--system` see processes that ran before, and leave them running."""

import os
import re
import signal
import subprocess

import pytest

from harness import Hotspur
from service import build_service, recording, running

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to be two users")


@pytest.fixture(params=["perf", "ptrace"])
def collector(request):
    return request.param


@pytest.fixture
def program(workloads):
    return build_service(workloads)


@pytest.fixture
def service(hotspur, program):
    with running(hotspur, program) as started:
        yield started


@pytest.fixture
def attach(hotspur, collector):
    def attach(pid, *options, **more):
        return recording(hotspur, "--collector", collector, "--pid", pid, *options, **more)

    return attach


def near(seconds):
    return pytest.approx(seconds, rel=0.3)


def totals(result):
    return result.times(column="total_s")


def test_only_the_time_attached_counts_with_new_threads_and_children(service, attach, program):
    service.ask("first")
    with attach(service.pid) as recorder:
        first_s, second_s = service.ask("first"), service.ask("thread")
        service.ask("child")
        result = recorder.stop()
    times = totals(result)
    assert times["first"] == near(first_s) and times["second"] == near(second_s + 0.3)
    assert any(stack[-3:] == ("main", "serve", "first") for stack in result.stacks())
    summary = result.summary()
    assert (summary["complete"], summary["processes"], summary["threads"]) == ("yes", 2, 3)
    assert (summary["command"], summary["attached"]) == (str(program), str(service.pid))
    assert "still running" not in result.warnings()
    assert service.ask("first") > 0


@pytest.mark.parametrize("ending", ["interrupt", "exit", "duration"])
def test_each_ending_finishes_the_result(hotspur, service, attach, collector, ending):
    if ending == "duration":
        options = ["--collector", collector, "--pid", service.pid, "--duration", "0.2"]
        hotspur.run("record", "-o", "r.hsp", *options)
        assert 0.2 <= hotspur.open("r.hsp").summary()["elapsed_s"] < 5
    else:
        with attach(service.pid) as recorder:
            if ending == "interrupt":
                recorder.process.send_signal(signal.SIGINT)
            else:
                service.process.stdin.close()
            recorder.finish()
    hotspur.run("verify", "r.hsp")
    assert ending == "exit" or service.ask("nothing") >= 0


def test_two_processes_at_once(hotspur, service, attach, program):
    with running(hotspur, program) as other, attach(f"{service.pid},{other.pid}") as recorder:
        first_s, second_s = service.ask("first"), other.ask("second")
        times = totals(recorder.stop())
    assert times["first"] == near(first_s) and times["second"] == near(second_s)


def test_a_process_whose_main_thread_has_gone(service, attach):
    service.ask("leave")
    service.ask("nothing")
    with attach(service.pid) as recorder:
        first_s = service.ask("first")
        assert totals(recorder.stop())["first"] == near(first_s)


def test_thousands_of_threads_and_those_born_meanwhile_count_once(hotspur, service, attach):
    service.ask("crowd")
    service.ask("breed")
    # Enough for the smallest rings, as another test may hold this user's own allowance.
    with attach(service.pid, prefix=["prlimit", f"--memlock={65536 * os.cpu_count()}"]) as recorder:
        used_s = service.ask("release")
        result = recorder.stop()
    assert result.summary()["threads"] > 2000
    sampled_s = result.summary()["samples"] / result.summary()["frequency_hz"]
    assert sampled_s < 1.3 * used_s + 0.1
    found_s = totals(result).get("breed", 0)
    if result.summary()["collector"] == "ptrace":  # It seldom catches 3 ms among so many threads.
        found_s += totals(result).get("[unsampled]", 0)
    assert 0.5 * used_s - 0.1 < found_s


def test_too_few_descriptors_are_named(hotspur, service):
    service.ask("crowd")
    options = ["--collector", "perf", "--pid", service.pid]
    done = hotspur.run("record", *options, prefix=["prlimit", "--nofile=256"], status=125)
    assert "2001 threads" in done.stderr and "ulimit -n" in done.stderr
    assert not list(hotspur.folder.glob("*.hsp"))


def test_a_process_that_cannot_be_recorded_gets_its_reason(hotspur, service):
    def refusal(pid):
        return hotspur.run("record", "--pid", pid, status=125).stderr

    with subprocess.Popen(["true"]) as zombie:
        os.waitid(os.P_PID, zombie.pid, os.WEXITED | os.WNOWAIT)
        assert "has exited" in refusal(zombie.pid)
    assert f"there is no process {zombie.pid}" in refusal(zombie.pid)
    service.ask("leave")
    service.ask("nothing")
    thread = (set(os.listdir(f"/proc/{service.pid}/task")) - {str(service.pid)}).pop()
    assert f"--pid {service.pid}" in refusal(thread)
    service.ask("private")
    assert "set-uid" in refusal(service.pid)
    assert "--duration" in hotspur.run("record", "--pid", "1", "sleep", status=125).stderr
    assert not list(hotspur.folder.glob("*.hsp"))


@needs_root
def test_another_users_process_is_refused(hotspur, executable, folder, program):
    with running(Hotspur(executable, folder, privileged=True), program) as service:
        assert "another user (root" in hotspur.run("record", "-p", service.pid, status=125).stderr


def test_a_process_in_other_namespaces_gets_its_own_names(hotspur, attach, program, workloads):
    if subprocess.run(["unshare", "-rmpf", "true"], **hotspur.process_options()).returncode:
        pytest.skip("needs user namespaces")
    outer = build_service(workloads, "-Dfirst=outer_first", "-Dsecond=outer_second", "-O1")
    script = 'mount --bind "$0" "$1" && exec "$1"'
    unshare = ["unshare", "-rmpf", "--kill-child", "sh", "-c", script, program, outer]
    with running(hotspur, *unshare) as service:
        with open(f"/proc/{service.pid}/task/{service.pid}/children") as children:
            pid = int(children.read())
        with attach(pid) as recorder:
            first_s = service.ask("first")
            service.process.stdin.close()
            result = recorder.finish()
    assert totals(result)["first"] == near(first_s) and "outer_first" not in totals(result)
    assert str(pid) in "".join(result.times(key="process"))


@needs_root
def test_the_whole_system_where_permitted(executable, folder, service):
    with recording(Hotspur(executable, folder, privileged=True), "--system") as recorder:
        first_s = service.ask("first")
        result = recorder.stop()
    times = result.times("--filter", f"process={service.pid}", column="total_s")
    assert times["first"] == near(first_s) and times["main"] >= times["first"]


def test_the_whole_system_is_refused_with_a_remedy(hotspur):
    with open("/proc/sys/kernel/perf_event_paranoid") as setting:
        if int(setting.read()) <= 0:
            pytest.skip("this machine permits it")
    stderr = hotspur.run("record", "--system", "--duration", "0.1", status=125).stderr
    assert "perf_event_paranoid" in stderr and "--pid" in stderr


@pytest.fixture
def agent_settings(hotspur):
    return dict(re.findall(r"export (\w+)=(\S+)", hotspur.run("doctor").stdout))


def task_counts(result):
    return {row["task"]: row["count"] for row in result.rows("tasks")}


@pytest.mark.parametrize("kind", ["header", "itt"])
def test_a_waiting_agent_serves_each_attach(
    hotspur, attach, workloads, agent_settings, request, kind
):
    flags = ("-DWITH_ITT", *request.getfixturevalue("itt")) if kind == "itt" else ()
    with running(hotspur, build_service(workloads, *flags), env=agent_settings) as service:
        for name in ["loads the agent.hsp", "finds it waiting.hsp"]:
            with attach(service.pid, name=name) as recorder:
                service.ask("tasks")
                service.ask("child tasks")
                result = recorder.stop()
            assert task_counts(result) == {"request": 2000}
            assert result.summary()["lost_annotations"] == 0
            service.ask("tasks")
            service.ask("name")
    assert "named long ago" in "".join(row["thread"] for row in result.rows("instances"))


def test_an_agent_outlives_a_killed_recorder_and_serves_one_at_a_time(
    hotspur, program, agent_settings
):
    with running(hotspur, program, env=agent_settings) as service:
        with recording(hotspur, "--pid", service.pid, name="killed.hsp"):
            service.ask("tasks")
            with recording(hotspur, "--pid", service.pid, name="second.hsp") as recorder:
                assert "another recording" in recorder.stop().warnings()
        with recording(hotspur, "--pid", service.pid) as recorder:
            service.ask("tasks")
            assert task_counts(recorder.stop()) == {"request": 1000}


def test_a_program_without_the_agent_is_told_how_to_load_it(hotspur, workloads, itt):
    with running(hotspur, build_service(workloads, "-DWITH_ITT", *itt)) as service:
        with recording(hotspur, "--pid", service.pid) as recorder:
            service.ask("tasks")
            assert "hotspur doctor" in recorder.stop().warnings()
