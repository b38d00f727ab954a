"""A result of each released format opens, whole, with the answers that it gave when it was made."""

import json
import shutil

import pytest

from harness import ROOT

GOLDEN = ROOT / "tests" / "golden"
NAMES = sorted(path.stem for path in GOLDEN.glob("format-*.hsp"))


def test_the_current_format_has_a_golden_result(hotspur):
    version = int.from_bytes(hotspur.record("true").path.read_bytes()[8:12], "little")
    assert f"format-{version}" in NAMES


@pytest.mark.parametrize("name", NAMES)
def test_a_golden_result_gives_its_recorded_answers(hotspur, folder, name):
    result = hotspur.open(shutil.copy(GOLDEN / f"{name}.hsp", folder))
    hotspur.run("verify", result.path)
    for query, expected in json.loads((GOLDEN / f"{name}.json").read_text()).items():
        # A later release may add columns.
        rows = result.rows(*query.split())
        assert [{key: row[key] for key in expected[0]} for row in rows] == expected, query
