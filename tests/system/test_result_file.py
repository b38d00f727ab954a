"""Result files from the outside: cut, damaged, foreign, newer, and as the manual describes them."""

import re
import struct

import pytest

from framing import block, blocks, column, with_checksum
from harness import ROOT, Hotspur
from perf_file import MS, PerfFile


@pytest.fixture(scope="module")
def recorded(executable, shared_folder, workloads):
    split = workloads.build(ROOT / "examples" / "split.c")
    return Hotspur(executable, shared_folder).record(split, "2")


def opened(hotspur, data):
    (hotspur.folder / "edited.hsp").write_bytes(data)
    return hotspur.open("edited.hsp")


def test_block_headers_add_up_to_the_reported_time(recorded):
    total_ns = sum(b.weight for b in blocks(recorded.path.read_bytes()) if b.name == "samples")
    assert total_ns / 1e9 == pytest.approx(recorded.summary()["cpu_s"], abs=1e-6)
    assert "ok" in recorded.hotspur.run("verify", recorded.path).stdout


def test_a_file_cut_after_any_commit_reports_all_before_it_with_names(hotspur, recorded):
    data, total_ns = recorded.path.read_bytes(), 0
    for name, _, end, _, total in blocks(data):
        total_ns += total if name == "samples" else 0
        if name == "!commit":
            result = opened(hotspur, data[: end + 30])
            summary = result.summary()
            assert summary["complete"] == "no" and "incomplete" in result.warnings("hotspots")
            assert summary["cpu_s"] == pytest.approx(total_ns / 1e9, abs=1e-6)
            assert total_ns == 0 or result.times()["physics"] > 0
    assert total_ns > 0
    assert "incomplete" in hotspur.run("verify", "edited.hsp", status=1).stderr


def test_a_damaged_block_of_samples_costs_only_itself(hotspur, recorded):
    data = bytearray(recorded.path.read_bytes())
    _, _, end, _, lost_ns = next(b for b in blocks(data) if b.name == "samples")
    data[end - 1] ^= 1
    result = opened(hotspur, data)
    expected_s = recorded.summary()["cpu_s"] - lost_ns / 1e9
    assert sum(result.times().values()) == pytest.approx(expected_s, abs=1e-4)
    assert result.summary()["complete"] == "no" and "damaged" in result.warnings("hotspots")
    assert "damaged" in hotspur.run("verify", "edited.hsp", status=1).stderr


def test_unknown_tables_and_columns_are_skipped(hotspur, recorded):
    data = recorded.path.read_bytes()
    index_start = list(blocks(data))[-1].start
    future = column("colour", 9, b"?") + column("text", 2, b"\x05hello\0")
    more = block("auras", 1, b"anything") + block("notes", 1, future) + block("!commit", 0, b"")
    result = opened(hotspur, data[:index_start] + more)
    assert result.times() == recorded.times()
    assert "hello" in result.warnings()


@pytest.mark.parametrize(
    "data, words",
    [
        (b"", "empty"),
        (b"some text, long enough to have a header\n", "not a hotspur result"),
        (b"\x89HSP\r\n", "copied whole"),
        (with_checksum(b"\x89HSP\r\n\x1a\n" + struct.pack("<I", 99)), "upgrade hotspur"),
    ],
)
@pytest.mark.parametrize("command", ["verify", "report"])
def test_what_cannot_be_read_is_explained(hotspur, command, data, words):
    path = opened(hotspur, data).path
    message = hotspur.run(command, path, status=1).stderr
    assert words in message and path.name in message


def perf_data(folder):
    file = PerfFile()
    file.sample(1, MS, 0x1000)
    return file.write(folder / "perf.data")


@pytest.mark.parametrize("command", [["verify"], ["resolve"], ["merge", "-o", "merged.hsp"]])
def test_a_perf_data_in_place_of_a_result_is_sent_to_import(hotspur, folder, command):
    done = hotspur.run(*command, perf_data(folder).name, status=1)
    assert "hotspur import perf.data" in done.stderr


def test_a_result_that_is_named_twice_counts_once(hotspur, recorded, folder):
    def summary(*names):
        report = hotspur.open(names[0]).json("summary", *names[1:])
        return {row["name"]: row["value"] for row in report["rows"]}["samples"], report["warnings"]

    (folder / "job").mkdir()
    for name in ["job/a.hsp", "copy.hsp"]:
        (folder / name).write_bytes(recorded.path.read_bytes())
    (folder / "link.hsp").symlink_to("job/a.hsp")
    count, _ = summary("copy.hsp")
    assert summary("job/a.hsp", "job", "link.hsp")[0] == count
    assert summary(perf_data(folder), "./perf.data")[0] == 1
    twice, warnings = summary("job", "copy.hsp")
    assert twice == 2 * count and "counts twice" in "".join(warnings)
    sides = ["--before", "copy.hsp", "copy.hsp", "--after", "job/a.hsp", "link.hsp"]
    assert hotspur.run("diff", *sides).stdout == hotspur.run("diff", "copy.hsp", "job/a.hsp").stdout


def test_the_manual_lists_every_table_and_column():
    declared = (ROOT / "src" / "store" / "tables.h").read_text().replace("\\\n", " ")
    manual = (ROOT / "docs" / "format.md").read_text()
    tables = re.findall(r'T\((\w+),\s+\w+,\s+"(\w+)",\s+(\w+)\)', declared)
    assert tables
    for macro, table, kind in tables:
        columns = re.search(rf"#define {macro}_COLUMNS.*", declared)[0]
        line = re.search(rf"^\| `{table}` \| {kind.lower()} \|(.*?)\|", manual, re.MULTILINE)
        assert line, table
        assert re.findall(r"`(\w+)`", line[1]) == re.findall(r"X\(row, \w+, (\w+),", columns)
