"""A result of each released format opens, whole, with the answers that it gave when it was made."""

import json
import shutil

import pytest

from framing import blocks
from harness import GOLDEN

NAMES = sorted(path.stem for path in GOLDEN.glob("*.hsp"))
RELEASED_NAMES = json.loads((GOLDEN / "public-names.json").read_text())


def questions(name):
    """Expected rows, by a view and its options, or by a query in SQL."""
    return json.loads((GOLDEN / f"{name}.json").read_text())


def answer(result, question):
    if not question.startswith("SELECT"):
        return result.rows(*question.split())
    done = result.hotspur.run("sql", result.path, question, "--format", "json")
    return json.loads(done.stdout)["rows"]


def test_the_current_format_has_a_golden_result(hotspur):
    version = int.from_bytes(hotspur.record("true").path.read_bytes()[8:12], "little")
    assert f"format-{version}" in NAMES


def test_the_golden_results_cover_every_released_table_and_view():
    files = [(GOLDEN / f"{name}.hsp").read_bytes() for name in NAMES]
    stored = {block.name for data in files for block in blocks(data)}
    assert set(RELEASED_NAMES["tables of the format"]) <= stored
    asked = [question.split() for name in NAMES for question in questions(name)]
    assert set(RELEASED_NAMES["views"]) <= {words[0] for words in asked}
    assert set(RELEASED_NAMES["SQL tables"]) <= {words[-1] for words in asked}


def check_answers(result, name):
    result.hotspur.run("verify", result.path)
    for question, expected in questions(name).items():
        rows = answer(result, question)
        if question == "summary":  # A later release may add rows at its end.
            rows = rows[: len(expected)]
        assert len(rows) == len(expected), question
        for row, old in zip(rows, expected):  # A later release may add columns.
            assert {key: row[key] for key in old} == pytest.approx(old, rel=1e-9), question


@pytest.mark.parametrize("name", NAMES)
def test_a_golden_result_gives_its_recorded_answers(hotspur, folder, name):
    check_answers(hotspur.open(shutil.copy(GOLDEN / f"{name}.hsp", folder)), name)


def test_a_golden_result_that_is_merged_today_gives_them_too(hotspur, folder):
    hotspur.run("merge", shutil.copy(GOLDEN / "every-table.hsp", folder), "-o", "merged.hsp")
    check_answers(hotspur.open("merged.hsp"), "every-table")
