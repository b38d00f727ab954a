"""Scripts keep working: no released name vanishes or moves, and exit statuses keep their meaning.

At a release, HOTSPUR_RELEASE=1 adds the names that are new to tests/golden/public-names.json."""

import json
import os
import shutil

import pytest

import public_names
from harness import GOLDEN, Hotspur

RELEASED = GOLDEN / "public-names.json"


@pytest.fixture(scope="module")
def result(executable, shared_folder):
    path = shutil.copy(GOLDEN / "every-table.hsp", shared_folder / "compatible.hsp")
    return Hotspur(executable, shared_folder).open(path)


def breaches(released, current):
    """What was removed from each list, or has changed places in it."""
    found = []
    for title, old in released.items():
        new = current.get(title, [])
        found += [f"{title}: {name} is gone" for name in old if name not in new]
        kept = [name for name in old if name in new]
        if kept != [name for name in new if name in old]:
            found.append(f"{title}: the order was {kept}, and is {new}")
    return found


def test_additions_pass_and_removals_and_moves_do_not():
    released = {"columns": ["a", "b"]}
    assert not breaches(released, {"columns": ["a", "new", "b"], "more": ["c"]})
    assert all(breaches(released, new) for new in [{}, {"columns": ["a"]}, {"columns": ["b", "a"]}])


def test_no_released_name_vanishes_or_moves(result):
    current = public_names.collect(result)
    assert not breaches(json.loads(RELEASED.read_text()), current)
    if os.environ.get("HOTSPUR_RELEASE"):
        RELEASED.write_text(json.dumps(current, indent=1) + "\n")


@pytest.mark.parametrize(
    "status, command",
    [
        (0, "record -q true"),
        (1, "record -q false"),
        (125, "record -o missing/r.hsp true"),
        (125, "record --no-such-option true"),
        (126, "record /etc/passwd"),
        (127, "record no-such-command"),
        (0, "report RESULT"),
        (1, "report missing.hsp"),
        (2, "report no-such-view RESULT"),
        (2, "report hotspots RESULT --group-by no-such-key"),
        (0, "diff RESULT RESULT --fail-above 1"),
        (2, "export no-such-format RESULT"),
        (0, "verify RESULT"),
        (1, "verify /etc/passwd"),
        (1, "control RESULT status"),
        (2, "no-such-command"),
        (2, ""),
    ],
)
def test_exit_statuses(hotspur, result, status, command):
    words = [result.path if word == "RESULT" else word for word in command.split()]
    hotspur.run(*words, status=status)
