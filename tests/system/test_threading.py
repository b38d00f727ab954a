"""--analysis threading, as an ordinary user, on threads that keep their own accounts."""

import json
import shutil
from pathlib import Path

import pytest
from pytest import approx

from harness import ROOT, RUSTC, WORKLOADS, Hotspur, tool, wait_until
from served import viewing
from service import recording, running

THREADING = ["--analysis", "threading"]
YAMA = Path("/proc/sys/kernel/yama/ptrace_scope")

# The function that waits, its reason, and how its object's name ends.
WAITS = [
    ("on_mutex", "mutex", "gate"),
    ("on_condition", "condition", "queue+0x68"),
    ("on_rwlock", "rwlock", "table_lock"),
    ("on_semaphore", "semaphore", "tickets"),
    ("on_barrier", "barrier", "meeting"),
    ("on_sleep", "sleep", ""),
    ("on_read", "I/O", "/blocking.fifo"),
    ("on_poll", "poll", "]"),
    ("on_join", "join", ""),
]


@pytest.fixture(scope="module")
def program(workloads):
    return workloads.build("blocking.c", "-pthread")


@pytest.fixture(scope="module")
def recorder(executable, shared_folder):
    return Hotspur.in_new_folder(executable, shared_folder / "threading")


@pytest.fixture(scope="module")
def reasons(recorder, program):
    return recorder.record(program, "reasons", options=THREADING)


@pytest.fixture(scope="module")
def crowd(recorder, program):
    return recorder.record(program, "crowd", options=THREADING)


def longest(rows, **wanted):
    fitting = [row for row in rows if all(row[key] == value for key, value in wanted.items())]
    return max(fitting, key=lambda row: row["wait_s"])


def thread_row(result, name):
    rows = [row for row in result.rows("threads") if row["thread"].startswith(f"{name} (")]
    return max(rows, key=lambda row: row["lifetime_s"])


def assert_blocked(seconds, truth, name, slack_s=0.002):
    """The delay of a thread's last wake-ups vanishes with it, and may count as blocked time."""
    blocked, ready = truth[f"{name}.blocked"], truth[f"{name}.ready"]
    assert 0.95 * blocked - slack_s <= seconds <= 1.05 * blocked + ready + slack_s, name


def share(rows, test):
    return sum(row["wait_s"] for row in rows if test(row)) / sum(row["wait_s"] for row in rows)


@pytest.mark.parametrize("function, reason, name", WAITS)
def test_a_wait_has_its_function_reason_object_and_time(reasons, function, reason, name):
    row = longest(reasons.rows("waits"), function=function)
    assert row["reason"] == reason
    assert (row["object"] or "").endswith(name) and bool(row["object"]) == bool(name)
    assert 1 <= row["count"] <= reasons.truth()[f"{function}.count"]
    assert_blocked(row["wait_s"], reasons.truth(), function)


def total_of_waits(result, column, condition):
    query = f"select total({column}) as total from waits where {condition}"
    answer = result.hotspur.run("sql", result.path, query, "--format", "json")
    return json.loads(answer.stdout)["rows"][0]["total"]


def test_a_page_fault_is_a_reason(hotspur, program):
    result = hotspur.record(program, "fault", options=THREADING)
    if not result.truth():
        pytest.skip("needs userfaultfd to hold a page back")
    row = longest(result.rows("waits"), function="on_fault")
    assert row["reason"] == "page fault"
    assert_blocked(row["wait_s"], result.truth(), "on_fault")


def test_a_wait_has_its_fiber(hotspur, program):
    result = hotspur.record(program, "fiber", options=THREADING)
    row = longest(result.rows("waits", "--group-by", "fiber,function"), reason="sleep")
    assert (row["fiber"], row["function"]) == ("fiber 1", "sleep_in_fiber")


def test_the_views_start_with_the_columns_that_scripts_rely_on(reasons):
    for view, columns in {
        "threads": "thread,process,cpu_s,wait_s,ready_s",
        "waits": "function,object,reason,wait_s,count",
        "locks": "object,waiter,holder,wait_s,count",
    }.items():
        assert ",".join(reasons.json(view)["columns"]).startswith(columns)


def test_a_frame_that_needs_rbp_is_unwound(reasons):
    stacks = reasons.stacks("--time", "wait", "--under", "sleep_in_alloca", "--stack-mode", "user")
    assert list(stacks) == [("on_alloca", "sleep_in_alloca")]


def test_unoptimised_code_has_whole_wait_stacks(hotspur, workloads):
    program = workloads.build("blocking.c", "-pthread", "-O0")
    result = hotspur.record(program, "reasons", options=THREADING)
    totals = result.times("--time", "wait", column="total_s")
    assert totals.get("[broken stack]", 0) < 0.05 * result.summary()["wait_s"]
    assert_blocked(totals["on_alloca"], result.truth(), "on_alloca")
    assert "main;reasons;hold_and_sleep" in longest(result.rows("locks"), object="gate")["holder"]


def test_an_itt_name_counts_until_it_is_destroyed(hotspur, workloads, itt, reasons):
    assert longest(reasons.rows("waits"), function="on_heap")["object"].startswith("0x")
    program = workloads.build("blocking.c", "-DWITH_ITT", *itt)
    result = hotspur.record(program, "reasons", options=THREADING)
    assert longest(result.rows("waits"), function="on_heap")["object"] == "asset cache"
    assert longest(result.rows("waits"), function="on_mutex")["object"] == "gate"


def test_a_holder_that_sleeps_is_shown_where_it_sleeps(reasons):
    row = longest(reasons.rows("locks"), object="gate")
    assert "on_mutex" in row["waiter"].split(";") and row["holder_state"] == "blocked"
    assert "hold_and_sleep" in row["holder"].split(";")


def test_every_view_of_wait_time_agrees(reasons):
    total_s = sum(row["wait_s"] for row in reasons.rows("waits"))
    assert reasons.summary()["wait_s"] == approx(total_s)
    assert sum(reasons.times("--time", "wait").values()) == approx(total_s)
    assert sum(reasons.stacks("--time", "wait").values()) == approx(total_s)
    wall = reasons.times("--time", "wall", key="reason")
    assert sum(wall.values()) - wall["running"] - wall["ready"] == approx(total_s)
    assert wall["running"] == approx(reasons.summary()["cpu_s"])


def test_a_range_cuts_waits_at_its_edges(reasons):
    middle = f"{reasons.summary()['elapsed_s'] / 2:.6f}"
    for view, column, options in [("waits", "wait_s", []), ("hotspots", "self_s", ["--time=wall"])]:
        before, after, whole = (
            sum(row[column] for row in reasons.rows(view, *options, *cut))
            for cut in [["--to", middle], ["--from", middle], []]
        )
        assert 0 < before < whole and before + after == approx(whole, abs=1e-6)


def test_the_source_view_puts_wait_time_on_the_call(reasons):
    rows = reasons.rows("source", "--function", "sleep_in_alloca", "--time", "wait")
    line = max(rows, key=lambda row: row["total_s"] or 0)
    assert "poll(NULL" in line["text"]
    assert_blocked(line["total_s"], reasons.truth(), "on_alloca")


def test_filters_and_keys_apply_to_waits(reasons):
    rows = reasons.rows("waits", "--filter", "reason=mutex", "--group-by", "thread")
    assert {row["reason"] for row in rows} == {"mutex"}
    assert {"on_mutex", "on_heap"} <= {row["thread"].split()[0] for row in rows}
    rows = reasons.rows("waits", "--filter", "function=on_rwlock")
    assert {row["function"] for row in rows} == {"on_rwlock"}


@pytest.mark.parametrize("name", ["hog_a", "hog_b", "latecomer"])
def test_a_threads_times_are_the_schedulers_and_add_up(crowd, name):
    row, truth = thread_row(crowd, name), crowd.truth()
    assert row["cpu_s"] + row["wait_s"] + row["ready_s"] == approx(row["lifetime_s"])
    assert row["cpu_s"] == approx(truth[f"{name}.cpu"], rel=0.1, abs=0.015)
    assert row["ready_s"] >= 0.5 * truth[f"{name}.ready"]
    assert row["wait_s"] <= truth[f"{name}.blocked"] + 0.5 * truth[f"{name}.ready"] + 0.002


def test_the_summary_finds_the_serial_start_and_the_oversubscription(crowd):
    summary, truth = crowd.summary(), crowd.truth()
    assert summary["usable_cpus"] == 1
    assert summary["cores_0_s"] >= 0.09 and summary["cores_1_s"] >= 0.35
    assert summary["cores_0_s"] + summary["cores_1_s"] == approx(summary["elapsed_s"], abs=0.001)
    assert summary["oversubscribed_s"] >= 0.1
    assert summary["serial_functions"].split(";")[0] == "prepare_alone"
    stretch = next(row for row in crowd.rows("serial") if row["function"] == "prepare_alone")
    assert stretch["duration_s"] >= 0.25 * truth["alone"]
    assert "Longest serial stretches" in crowd.text("summary")


def test_a_locks_wait_is_traced_to_the_code_inside_it(hotspur, program):
    result = hotspur.record(program, "turns", 5000, options=THREADING)
    rows = [row for row in result.rows("locks") if row["holder"] != "[unknown]"]
    assert {row["object"] for row in rows} >= {"gate"}
    assert share(rows, lambda row: "inside_lock" in row["holder"]) >= 0.8


def test_short_waits_are_estimated_without_bias(hotspur, program):
    result = hotspur.record(program, "brief", 100, options=THREADING)
    rows = result.rows("waits", "--under", "alternate")
    assert sum(row["count"] for row in rows) >= 0.5 * result.truth()["alternate.count"]
    assert sum(row["estimated_s"] for row in rows) > 0
    counts = {name: longest(rows, function=name)["count"] for name in ["short_a", "short_b"]}
    # Each wait that was seen stands for its neighbours, and a busy machine lets fewer be seen.
    seen_count = total_of_waits(result, "count", "not estimated and reason in ('sleep', 'poll')")
    margin = max(0.17, 3 / seen_count**0.5)
    assert counts["short_a"] / sum(counts.values()) == approx(0.25, abs=margin)


def test_a_flood_of_switches_is_counted_and_makes_a_small_result(hotspur, program):
    result = hotspur.record(program, "switches_on_one_cpu", 30000, options=THREADING)
    if result.summary()["lost_records"]:
        assert "switches were lost" in result.warnings("waits")
        return
    for name in ["ping", "pong"]:
        assert thread_row(result, name)["waits"] == approx(result.truth()[f"{name}.count"], abs=300)
    assert sum(row["count"] for row in result.rows("waits")) == result.summary()["waits"]
    assert result.path.stat().st_size < 400_000  # The records alone were 3.8 MB.


@pytest.mark.skipif(
    YAMA.exists() and YAMA.read_text().strip() != "0", reason="Yama hides others' system calls"
)
def test_threads_that_were_blocked_before_an_attach_show_their_deadlock(hotspur, program):
    with running(hotspur, program, "deadlock") as service:
        with recording(hotspur, "--pid", service.pid, *THREADING) as recorded:
            service.ask("go on")
            # The waits have not ended, and the result is still being written.
            wait_until(lambda: len(hotspur.open(recorded.name).rows("locks")) >= 2)
            result = recorded.stop()
    for waiter, mutex, holder in [("left", "right", "right"), ("right", "left", "left")]:
        row = longest(result.rows("locks"), object=mutex)
        assert f"{waiter}_first" in row["waiter"] and f"{holder}_first" in row["holder"]
        thread = thread_row(result, f"{waiter}_first")
        assert thread["wait_s"] == approx(thread["lifetime_s"]) and thread["waits"] == 1


def test_paused_time_is_left_out(hotspur, program):
    with recording(hotspur, *THREADING, "--", program, "deadlock") as recorded:
        for command in ["pause", "resume", "status"]:
            recorded.ask("go on")
            recorded.control(command)
        recorded.process.stdin.close()
        result = recorded.finish()
    summary, thread = result.summary(), thread_row(result, "left_first")
    assert summary["paused_s"] >= 0.1
    assert 0.2 <= thread["lifetime_s"] <= summary["elapsed_s"] - summary["paused_s"]
    waited_s = longest(result.rows("waits"), function="left_first")["wait_s"]
    assert 0.19 <= waited_s <= thread["lifetime_s"]


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_the_standard_librarys_frames_are_not_the_users(hotspur, workloads, level):
    result = hotspur.record(workloads.build("blocking.cpp", "-pthread", level), options=THREADING)
    pay, queue = (longest(result.rows("waits"), function=f"shop::{f}") for f in ["pay", "queue_up"])
    assert (pay["reason"], pay["object"]) == ("mutex", "shop::till+0x8")
    assert (queue["reason"], queue["object"]) == ("condition", "shop::opened")
    assert share(result.rows("locks"), lambda row: "shop::count_stock" in row["holder"]) >= 0.8


@pytest.mark.skipif(not shutil.which(RUSTC), reason="needs rustc")
def test_the_holder_of_a_rust_mutex_is_guessed_and_said_to_be(hotspur, folder):
    tool(RUSTC, "-O", "-g", WORKLOADS / "blocking.rs", cwd=folder)
    result = hotspur.record(folder / "blocking", options=THREADING)
    assert longest(result.rows("waits"), function="blocking::deposit")["reason"] == "mutex"
    assert share(result.rows("locks"), lambda row: "balance_books" in row["holder"]) >= 0.8
    assert "does not name its holder" in result.warnings("locks")


def test_the_ptrace_collector_finds_the_same_waits(hotspur, program):
    result = hotspur.record(program, "reasons", options=[*THREADING, "--collector", "ptrace"])
    for function, reason, _ in WAITS:
        row = longest(result.rows("waits"), function=function)
        assert row["reason"] == reason and row["wait_s"] >= 0.04
    assert "hold_and_sleep" in longest(result.rows("locks"), object="gate")["holder"]
    assert "samples the states" in result.warnings("waits")


def test_the_ptrace_collector_finds_oversubscription(hotspur, program):
    result = hotspur.record(program, "crowd", options=[*THREADING, "--collector", "ptrace"])
    assert result.summary()["oversubscribed_s"] >= 0.06


def test_waits_keep_their_times_where_memory_cannot_be_read(hotspur, workloads, program):
    prefix = [workloads.build("refuse.c"), "process_vm_readv"]
    result = hotspur.record(program, "reasons", options=THREADING, prefix=prefix)
    assert_blocked(thread_row(result, "on_sleep")["wait_s"], result.truth(), "on_sleep", 0.02)
    assert result.times("--time", "wait", column="total_s")["[broken stack]"] > 1


def test_a_result_without_the_analysis_says_so(hotspur, program):
    result = hotspur.record(program, "brief", 1)
    for view, *options in [["threads"], ["waits"], ["locks"], ["hotspots", "--time", "wall"]]:
        assert "--analysis threading" in result.warnings(view, *options)
    assert result.rows("waits") == result.rows("locks") == result.rows("serial") == []
    row = thread_row(result, "alternate")
    assert row["wait_s"] is row["ready_s"] is None and row["lifetime_s"] > 0
    assert "wait_s" not in result.summary()


def test_the_example_knows_its_waits(hotspur, workloads):
    example = workloads.build(ROOT / "examples" / "contention.c", "-pthread")
    result = hotspur.record(example, 30, options=THREADING)
    totals = result.times("--time", "wall", column="total_s")
    # On a busy machine some of these few waits go unseen, and may then be taken for each other.
    unseen_s = total_of_waits(result, "duration_s", "estimated or reason = 'unknown'")
    for function, seconds in result.truth().items():
        assert totals[function] == approx(seconds, rel=0.15, abs=0.05 + unseen_s)


def test_the_timeline_has_states_and_leads_from_a_wait_to_its_holder(reasons):
    with viewing(reasons) as server:
        tracks = {track["name"]: track for track in server.ask("tracks")["tracks"]}
        thread = thread_row(reasons, "on_mutex")
        track = tracks[thread["thread"]]
        drawing = server.ask("timeline", tracks=track["id"], width=500)
        seconds = {
            state: sum(percents) / 100 * drawing["to_s"] / 500
            for state, percents in drawing["tracks"][0]["states"].items()
        }
        assert sum(seconds.values()) == approx(thread["lifetime_s"], rel=0.01)
        own = reasons.rows("waits", "--filter", "thread=on_mutex", "--filter", "reason=mutex")
        assert seconds["mutex"] == approx(sum(row["wait_s"] for row in own), rel=0.02)

        wait = server.ask("wait", track=track["id"])["wait"]
        assert (wait["reason"], wait["object"]) == ("mutex", "gate")
        assert wait["wait_s"] == approx(own[0]["wait_s"], rel=0.02)
        assert "on_mutex" in [frame["function"] for frame in wait["frames"]]
        assert wait["holder"]["track"] == tracks[thread["process"]]["id"]
