"""Live recordings of events, against what the workload counted itself. Software events take the
same path as hardware ones."""

import os

import pytest

from harness import WORKLOADS, Hotspur
from sysfs_tree import make_sysfs

CPUS = sorted(os.sched_getaffinity(0))
PERIOD = 31
SOFTWARE = 1
# Software events, by their numbers, stand in for the CPU's: faults, and two that never happen.
STAND_INS = {
    "topdown-retiring": "event=2",
    "topdown-be-bound": "event=5",
    "topdown-bad-spec": "event=7",
    "topdown-fe-bound": "event=8",
}


def record_all(hotspur, *command, **options):
    """Counts by function are exact only without losses, which a starved recorder may have."""
    for _ in range(4):
        result = hotspur.record(*command, **options)
        if result.summary()["lost_samples"] == 0:
            return result
    pytest.skip("the recorder keeps losing samples on this machine")


@pytest.fixture(scope="module")
def program(workloads):
    return workloads.build("faults.c", "-pthread")


@pytest.fixture(scope="module")
def result(executable, shared_folder, program):
    options = ["-e", "page-faults,context-switches", "-e", "major-faults,cpu-clock,migrations"]
    hotspur = Hotspur.in_new_folder(executable, shared_folder / "events")
    return record_all(hotspur, program, CPUS[0], CPUS[0], options=options)


def near(truth):
    return pytest.approx(truth, abs=PERIOD + 1)


def by_name(rows, key="function"):
    return {row[key]: row for row in rows}


def test_counts_are_the_programs_own(result):
    truth = result.truth()
    rows = result.rows("events", "--group-by", "function", "--filter", "event=page-faults")
    for name in ["touch_many", "touch_few"]:
        row = by_name(rows)[name]
        assert row["count"] == near(truth[name]) and row["count"] == row["samples"] * PERIOD
    totals = by_name(result.rows("events"), "event")
    assert list(totals) == [
        "cpu-clock",
        "page-faults",
        "context-switches",
        "major-faults",
        "migrations",
    ]
    assert totals["page-faults"]["count"] == sum(row["count"] for row in rows)
    assert [row["precision"] for row in totals.values()][:2] == ["skidding", "precise"]


def test_switches_are_counted_also_where_the_kernel_may_not_be_sampled(result):
    rows = result.rows("hotspots", "--group-by", "thread", "--filter", "thread=napper")
    # It may be switched out a few more times between its own count and its end.
    assert 0 <= rows[0]["context-switches"] - result.truth()["switches"] <= 25


def test_counts_leave_the_time_alone(result):
    summary, rows = result.summary(), result.rows("hotspots")
    assert sum(row["self_s"] for row in rows) == pytest.approx(summary["cpu_s"])
    assert by_name(rows)["compute"].get("page-faults") <= PERIOD
    assert summary["samples"] == sum(row["samples"] for row in result.rows("events"))
    ranked = result.rows("hotspots", "--sort", "page-faults")
    assert ranked[0]["function"] == "touch_many"
    assert by_name(ranked)["compute"]["self_s"] == by_name(rows)["compute"]["self_s"]


@pytest.mark.parametrize("key", ["thread", "process", "task", "cpu"])
def test_other_keys_than_the_events_own_count_the_clocks_samples(result, key):
    clock = by_name(result.rows("events"), "event")["cpu-clock"]
    rows = result.rows("hotspots", "--group-by", key)
    assert sum(row["samples"] for row in rows) == clock["samples"]


def test_every_view_has_the_count_down_to_the_instruction(result):
    count = by_name(result.rows("hotspots"))["touch_many"]["page-faults"]
    for view in ["top-down", "bottom-up", "loops"]:
        rows = [row for row in result.rows(view) if row["function"] == "touch_many"]
        assert max(row["page-faults"] for row in rows) == count, view
    both = by_name(result.rows("top-down"))["measure"]["page-faults_total"]
    assert both >= count + result.truth()["touch_few"] - PERIOD - 1
    subject = ("--function", "touch_many")
    assert by_name(result.rows("callers", *subject))["measure"]["page-faults"] == count

    lines = (WORKLOADS / "faults.c").read_text().splitlines()
    (line,) = [row for row in result.rows("source", *subject) if row["page-faults"]]
    assert "the store" in lines[line["line"] - 1] and line["page-faults"] == count
    # Corrected attribution would move a timer's sample off the store.
    (store,) = [row for row in result.rows("asm", *subject) if row["page-faults"]]
    assert store["instruction"].startswith("mov byte ptr [") and store["page-faults"] == count


def test_text_marks_skid_and_never_calls_a_count_time(result):
    text = result.text("asm", "--event", "page-faults")
    assert "This is 'touch_many'" in text and "page-faults in" in text.splitlines()[0]
    assert "~context-switches" in text and "~page-faults" not in text
    done = result.hotspur.run("report", "hotspots", result.path, "--event", "cycles", status=2)
    assert "page-faults" in done.stderr


def test_a_fault_names_its_address(result):
    truth = result.truth()
    rows = result.rows("accesses", "--filter", "function=touch_few")
    assert len(rows) * PERIOD == near(truth["touch_few"])
    for row in rows:
        assert truth["touch_few_start"] <= int(row["data_address"], 16) < truth["touch_few_end"]


def test_a_group_is_read_at_its_leaders_samples(hotspur, program):
    group = "{page-faults/period=100/,minor-faults}:S"
    if hotspur.run("events", "-e", group, status=None).returncode:
        pytest.skip("reading a group at each sample needs Linux 6.12")
    result = record_all(hotspur, program, CPUS[0], CPUS[0], options=["-e", group])
    row = by_name(result.rows("hotspots"))["touch_many"]
    assert row["page-faults"] == pytest.approx(result.truth()["touch_many"], abs=101)
    assert row["minor-faults"] == pytest.approx(row["page-faults"], abs=20)


def test_the_clock_is_not_dropped_from_a_group_in_silence(hotspur):
    done = hotspur.run("record", "-e", "{cpu-clock,page-faults}:S", "true", status=125)
    assert "task-clock" in done.stderr


def test_each_kind_of_core_counts_what_ran_on_it(hotspur, folder, program):
    if len(CPUS) < 2:
        pytest.skip("needs two CPUs")
    units = {
        name: {"type": SOFTWARE, "cpus": cpu, "events": STAND_INS}
        for name, cpu in zip(["cpu_core", "cpu_atom"], CPUS)
    }
    env = make_sysfs(folder, units)
    result = record_all(hotspur, program, *CPUS[:2], options=["--analysis", "uarch"], env=env)
    rows = by_name(result.rows("uarch"))
    for function, own, other in [("touch_many", "core", "atom"), ("touch_few", "atom", "core")]:
        row = rows[function]
        assert row[f"cpu_{own}/topdown-retiring/"] == near(result.truth()[function])
        assert row[f"cpu_{other}/topdown-retiring/"] == 0
        assert row["retiring"] == pytest.approx(0.5, abs=0.03)
        assert row["retiring"] + row["backend_bound"] == pytest.approx(1)
        assert row["frontend_bound"] == row["bad_speculation"] == 0


def test_shares_that_cannot_be_sampled_are_given_for_the_whole_run(hotspur, folder, program):
    # The cycles that would read this group are refused, as no such unit has them.
    events = {"slots": "event=2", **STAND_INS}
    env = make_sysfs(folder, {"cpu_core": {"type": SOFTWARE, "cpus": "0-9999", "events": events}})
    result = hotspur.record(program, options=["--analysis", "uarch"], env=env)
    (row,) = result.rows("uarch")
    assert row["function"] == "[unsampled]" and row["retiring"] == pytest.approx(0.5, abs=0.03)
    assert row["cpu_core/slots/"] > result.truth()["touch_many"] + result.truth()["touch_few"]
    assert "only for the whole run" in result.warnings()


@pytest.mark.parametrize(
    "options",
    [("-e", "cycles"), ("-e", "r01cb"), ("-e", "ld_blocks.store_forward"), ("--analysis", "uarch")],
)
def test_without_counters_it_says_so_and_names_memory_access(hotspur, folder, options):
    env = make_sysfs(folder, {})
    done = hotspur.run("record", *options, "--", "touch", "ran", env=env, status=125)
    assert "no hardware counters" in done.stderr and "--analysis memory-access" in done.stderr
    assert [path.name for path in folder.iterdir()] == ["sys"]


def test_the_list_the_doctor_and_the_view_say_so_too(hotspur, folder, result):
    env = make_sysfs(folder, {})
    listing = hotspur.run("events", env=env).stdout
    assert "page-faults" in listing and "memory-access" in listing and "cycles" not in listing
    assert "memory-access" in hotspur.run("doctor", env=env).stdout
    assert "memory-access" in result.warnings("uarch")


def record_on_hardware(hotspur, program, *options):
    if hotspur.run("events", *options, status=None).returncode:
        pytest.skip("needs hardware counters")
    result = hotspur.record(program, options=options)
    rows = result.rows("events", "--filter", "event=cycles", "--filter", "function=compute")
    if sum(row["samples"] for row in rows) < 20:
        pytest.skip("the counters here raise too few samples")
    return result


def test_hardware_counts_cycles_and_instructions_where_they_are_spent(hotspur, program):
    result = record_on_hardware(hotspur, program, "-e", "cycles,instructions")
    row = by_name(result.rows("hotspots"))["compute"]
    # Its loop has three instructions, and waits three or four cycles for a multiplication.
    assert any(0.3 < (value or 0) < 6 for name, value in row.items() if name.endswith("cpi"))


def test_hardware_shares_out_the_slots(hotspur, program):
    result = record_on_hardware(hotspur, program, "--analysis", "uarch")
    row = by_name(result.rows("uarch"))["compute"]
    if row.get("backend_bound") is None:
        pytest.skip("this core has no top-down events that can be sampled")
    assert row["backend_bound"] > row["bad_speculation"]
