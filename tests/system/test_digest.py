"""The summary of a large result comes from its digest, and is that of its samples."""

import shutil

import pytest

from framing import COMMIT, HEADER, block, blocks
from harness import ROOT, Hotspur

# No row is too small for this, but a summary with any such option is worked out anew.
ANEW = ("--min-percent", "0")


def record(hotspur, workloads, *options):
    """The workload has 131,072 stacks after about 600 samples."""
    program = workloads.build("thicket.c", f"-I{ROOT / 'include'}")
    options = ["--collector", "perf", "--frequency", 5000, *options]
    return hotspur.record(program, 600_000, 0.5, options=options)


@pytest.fixture(scope="module")
def recorded(executable, shared_folder, workloads):
    return record(Hotspur.in_new_folder(executable, shared_folder / "digest"), workloads)


def last_commit(result):
    """The tables in it."""
    names = [one.name for one in blocks(result.path.read_bytes())][::-1]
    names = names[names.index(COMMIT) + 1 :]
    return set(names[: names.index(COMMIT)] if COMMIT in names else names)


def check_summary(result):
    text = result.text("summary")
    assert text == result.text("summary", *ANEW)
    assert result.json("summary") == result.json("summary", *ANEW)
    return text


def test_the_digest_of_a_recording_gives_what_its_samples_do(recorded):
    assert last_commit(recorded) == {"digest", "digest_addresses", "digest_tops"}
    text = check_summary(recorded)
    assert "Top tasks, by CPU time" in text and "inner" in text and "polish [inlined]" in text


def test_a_merged_result_and_two_results_do_without(recorded, hotspur):
    copy = shutil.copy(recorded.path, hotspur.folder)
    hotspur.run("merge", copy, "-o", "merged.hsp")
    merged, other = hotspur.open("merged.hsp"), hotspur.record("true")
    check_summary(merged)
    assert merged.summary() == recorded.summary()
    both = {row["name"]: row["value"] for row in other.rows("summary", copy)}
    assert both["cpu_s"] == pytest.approx(recorded.summary()["cpu_s"] + other.summary()["cpu_s"])


def test_resolve_makes_the_digest_and_makes_it_again(hotspur, workloads):
    result = record(hotspur, workloads, "--no-resolve", "--no-sources")
    assert "digest" not in last_commit(result)
    for options in [[], ["--sources"]]:
        assert "is updated" in hotspur.run("resolve", result.path, *options).stderr
        assert "digest" in last_commit(result)
        assert "polish" in check_summary(result)


def test_a_summary_finds_damage_anywhere_or_says_that_it_did_not_look(recorded, hotspur):
    data = bytearray(recorded.path.read_bytes())
    tasks = next(one for one in blocks(data) if one.name == "tasks")
    end = max(one.end for one in blocks(data) if one.name == COMMIT)
    data[tasks.start + HEADER.size] ^= 1
    result = hotspur.open("damaged.hsp")
    result.path.write_bytes(data)
    assert (result.summary()["complete"], result.summary()["verified"]) == ("no", "yes")
    assert "'hotspur verify' checks all" not in result.text("summary")

    ballast = block("ballast", 0, bytes(16 << 20)) + block(COMMIT, 0, b"")
    result.path.write_bytes(data[:end] + ballast)
    assert result.summary()["verified"] == "no"
    assert "'hotspur verify' checks all" in " ".join(result.text("summary").split())
