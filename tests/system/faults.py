"""What the tests of kills, damage and full disks share.

HOTSPUR_FAULTS=all makes them try many more cases, and HOTSPUR_SEED=N others."""

import os
import random
import shutil

import pytest

from framing import FILE_HEADER_BYTES, committed_blocks, is_finished
from harness import GOLDEN
from perf_file import MS, PerfFile

TRIES_ALL = os.environ.get("HOTSPUR_FAULTS") == "all"


def chance(name):
    return random.Random(f"{name} {os.environ.get('HOTSPUR_SEED')}")


def copy_of(source, path):
    """One that an ordinary user may replace."""
    shutil.copy(source, path)
    path.chmod(0o666)
    return path


def every_table(folder, name="every-table.hsp"):
    return copy_of(GOLDEN / "every-table.hsp", folder / name)


def long_perf_data(path, sample_count):
    """A millisecond each, with ever new stacks."""
    file = PerfFile()
    for number in range(sample_count):
        chain = [0x1000 + number % prime for prime in [251, 127, 7]]
        file.sample(7 + number % 3, number * MS + number * number % 997, *chain)
        if number % 1000 == 999:
            file.end_round()
    return file.write(path)


def check_reports_what_is_committed(result):
    """For a recording whose writer was stopped at any point. Gives its committed CPU seconds."""
    data = result.path.read_bytes()
    committed = committed_blocks(data)
    if not committed:
        refusal = result.hotspur.run("report", result.path, status=1).stderr
        assert ("cut short" if 0 < len(data) < FILE_HEADER_BYTES else "empty") in refusal
        return 0
    report = result.json("summary")
    summary = {row["name"]: row["value"] for row in report["rows"]}
    assert (summary["complete"] == "yes") == is_finished(data)
    assert ("incomplete" in "".join(report["warnings"])) != is_finished(data)
    cpu_s = sum(block.weight for block in committed if block.name == "samples") / 1e9
    assert summary["cpu_s"] == pytest.approx(cpu_s, abs=1e-6)
    assert sum(result.times().values()) == pytest.approx(cpu_s, abs=1e-4)
    task_count = sum(block.row_count for block in committed if block.name == "tasks")
    assert not task_count or sum(row["count"] for row in result.rows("tasks")) == task_count
    return cpu_s
