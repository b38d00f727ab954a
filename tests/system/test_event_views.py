"""The views of events, on recordings from machines with hardware counters."""

import csv
import re

import pytest

from harness import PERF_DATA

BUSY = "perf.data.busy.1-3.8"


@pytest.fixture
def imported(hotspur):
    if not PERF_DATA.exists():
        pytest.skip("needs the recordings in ../shared/perf-data")

    def load(name):
        (hotspur.folder / "perf.data").write_bytes((PERF_DATA / name).read_bytes())
        hotspur.run("import", "perf.data", "-o", "imported.hsp")
        return hotspur.open("imported.hsp")

    return load


def expected_counts(name):
    with open(PERF_DATA / "expected.tsv") as file:
        rows = csv.DictReader(file, delimiter="\t")
        return {row["event"]: int(row["count"]) for row in rows if row["file"] == name}


def test_six_events_are_columns_that_add_up_to_perfs_totals(imported):
    result, expected = imported(BUSY), expected_counts(BUSY)
    assert {row["event"]: row["count"] for row in result.rows("events")} == expected
    for view, is_counted in [
        ("hotspots", lambda row: True),
        ("top-down", lambda row: True),
        ("bottom-up", lambda row: row["depth"] == 0),
    ]:
        rows = list(filter(is_counted, result.rows(view)))
        assert {event: sum(row[event] for row in rows) for event in expected} == expected, view


def test_a_tree_and_the_list_agree_on_every_count(imported):
    result = imported("perf.data.i686-3.4")
    listed = {(row["function"], row["module"]): row for row in result.rows("hotspots")}
    tops = [row for row in result.rows("bottom-up") if row["depth"] == 0]
    assert len(tops) > 20
    for row in tops:
        own = listed[row["function"], row["module"]]
        assert {name: own[name] for name in row if name != "depth"} | {"depth": 0} == row


def test_cpi_and_miss_rates_follow_from_the_totals(imported):
    result, count = imported(BUSY), expected_counts(BUSY)
    expected = {
        "cpi": count["cycles"] / count["instructions"],
        "cache_miss_rate": count["cache-misses"] / count["cache-references"],
        "branch_miss_rate": count["branch-misses"] / count["branches"],
    }
    for view in ["hotspots", "uarch"]:
        (row,) = result.rows(view, "--group-by", "host")
        assert {name: row[name] for name in expected} == pytest.approx(expected, abs=1e-6)
    assert "retiring" not in row and "no top-down events" in result.warnings("uarch")
    ranked = [row["cpi"] for row in result.rows("hotspots", "--sort", "cpi", "--limit", "5")]
    assert ranked[0] == max(row["cpi"] or 0 for row in result.rows("hotspots"))


def test_without_a_clock_rows_are_ranked_by_cycles_and_nothing_is_seconds(imported):
    name = "perf.data.callgraph-3.8"
    result = imported(name)
    rows = result.rows("hotspots")
    assert rows[0]["cycles"] == max(row["cycles"] for row in rows) > 0
    assert {row[column] for row in rows for column in row if column.endswith("_s")} == {0}
    assert result.summary()["cpu_s"] == 0 and "No clock" in result.warnings("hotspots")
    for view in ["hotspots", "top-down", "bottom-up"]:
        text = result.text(view, "--group-by", "process,function").split("warning:")[0]
        assert f"{expected_counts(name)['cycles']} cycles in 1768 samples" in text
        assert not re.search(r"\d\.\d+ ?(s|ms|us)\b", text), view
    assert "~cycles" in result.text("summary").split("Top functions")[1]


def test_precise_loads_show_address_level_and_latency(imported):
    result = imported("perf.data.weight_struct")
    # As 'perf script -F addr,data_src,weight' prints them.
    rows = [(r["data_address"], r["level"], r["max_latency"]) for r in result.rows("accesses")]
    assert len(rows) == 14
    assert rows[:2] == [("0xffffc36ac0131180", "LFB", 249), ("0x448253ad3300", "L3", 240)]
    slow = result.rows("events", "--group-by", "level", "--filter", "latency>200")
    assert {row["level"]: row["samples"] for row in slow} == {"LFB": 2, "L3": 1}
    assert {row["precision"] for row in slow} == {"precise"}


def test_kinds_of_core_stay_apart(imported):
    name = "perf.data.hybrid_topology"
    (row,) = imported(name).rows("hotspots", "--group-by", "host", "--filter", "event=cycles")
    ((event, count),) = expected_counts(name).items()
    assert (row[event], row[event.replace("core", "atom")]) == (count, 0)
