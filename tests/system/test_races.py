"""Gives each threaded part enough work to use its threads. `./test --threads` runs this under
ThreadSanitizer, whose reports fail a command."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from faults import every_table, long_perf_data
from harness import INCLUDE, Hotspur, both_collectors, is_sanitized
from public_names import VIEW_OPTIONS, views
from served import serving

pytestmark = pytest.mark.skipif(not is_sanitized("THREADS"), reason="./test --threads runs these")

SAMPLE_COUNT = 150_000


def viewing(result):
    """At Ctrl-C, the server does not wait for its threads."""
    env = {"TSAN_OPTIONS": "report_thread_leaks=0"}
    return serving(result.hotspur, "view", result.path, "--no-open", env=env)


def ask_all_at_once(result, requests):
    """Gives the answers, which must be those that each request gets alone."""

    def ask(request):
        return server.ask(request[0], **request[1])

    with viewing(result) as server, ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(ask, [request for request in requests for _ in range(2)]))
        assert answers[::2] == answers[1::2] == [ask(request) for request in requests]
    return answers[::2]


TIMELINE = [("tracks", {}), ("timeline", {"width": 500, "tracks": "1,2,3"})]
TREES = [
    (route, {"view": view, "limit": 5})
    for route in ["tree", "stacks", "report"]
    for view in ["top-down", "bottom-up"]
]


@both_collectors
def test_a_recording_that_is_steered_and_viewed_meanwhile(hotspur, workloads):
    survivor = workloads.build("survivor.c", INCLUDE, "-pthread")
    result, analyses = hotspur.open("r.hsp"), "hotspots,threading,memory-access"
    command = ["record", "-o", result.path, "--analysis", analyses, survivor, "30"]
    with hotspur.start(*command, stdin=subprocess.PIPE) as recorder:
        recorder.stdout.readline()
        hotspur.run("control", result.path, "snapshot")
        with viewing(result) as server, ThreadPoolExecutor(4) as pool:
            for request in ["mark", "snapshot", "pause"]:
                asked = [pool.submit(server.ask, route) for route in ["info", "tracks"] * 2]
                hotspur.run("control", result.path, request)
                assert all(answer.result() for answer in asked)
        errors = recorder.communicate()[1]
    assert recorder.returncode == 0, errors
    assert result.rows("tasks")[0]["count"] > 0
    ask_all_at_once(result, [*TIMELINE, ("histogram", {"of": "tasks"})])


def test_resolving_many_functions_with_compressed_debug_info(hotspur, workloads):
    """The debug info is that of libc."""
    engine = workloads.build("engine.c", INCLUDE, "-pthread", "-lm")
    result = hotspur.record(engine, "20", options=["--no-resolve"])
    hotspur.run("resolve", result.path, "--all")
    assert len(result.times()) > 10


def test_code_that_is_compiled_meanwhile(hotspur, workloads):
    result = hotspur.record(
        workloads.build("jit.c", "-fno-omit-frame-pointer"), "alternate", "dump,buffered"
    )
    assert {"loop_a", "loop_b"} <= set(result.times())


@pytest.fixture(scope="module")
def large(executable, shared_folder):
    hotspur = Hotspur(executable, shared_folder)
    source = long_perf_data(shared_folder / "large.data", SAMPLE_COUNT)
    hotspur.run("import", "-q", source, "-o", "large.hsp")
    return hotspur.open("large.hsp")


def test_queries_that_share_their_work_among_threads(large):
    assert large.summary()["samples"] == SAMPLE_COUNT
    assert len(large.times(key="thread")) == 3
    large.hotspur.run("sql", large.path, "SELECT count(DISTINCT stack_id) FROM samples")
    large.hotspur.run("export", "pprof", large.path, "-o", "large.pb.gz", "--to", "40")
    flat = [("report", {"view": "hotspots", "group_by": key}) for key in ["function", "process"]]
    assert all(ask_all_at_once(large, [*TIMELINE, *TREES[:3], *flat]))


def test_every_view_at_once(hotspur, folder):
    def parameters(view):
        words = VIEW_OPTIONS.get(view, [])
        return {"view": view, **{name[2:]: value for name, value in zip(words[::2], words[1::2])}}

    requests = [("report", parameters(view)) for view in views(hotspur)]
    assert all(ask_all_at_once(hotspur.open(every_table(folder)), [*requests, *TIMELINE, *TREES]))
