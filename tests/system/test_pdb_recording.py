"""A program with a PDB, recorded under Wine and resolved on either system."""

import shutil

import pytest

import pdbs
import wine
from harness import Hotspur

VIEWS = [
    ["hotspots"],
    ["source", "--function", "churn"],
    ["asm", "--function", "churn"],
]


@pytest.fixture(scope="module")
def windows(shared_folder):
    wine.skip_unless_available()
    home = shared_folder / "pdb földer"
    pdbs.build(home)
    with wine.running():
        yield wine.WindowsHotspur(wine.WINDOWS_BUILD / "hotspur.exe", home)


@pytest.fixture(scope="module")
def linux(executable, windows):
    return Hotspur(executable, windows.folder, privileged=True)


def assert_finds_the_loop(result):
    hotspots, source, asm = (result.rows(*view) for view in VIEWS)
    assert hotspots[0]["function"] == "churn"
    hottest = max(source, key=lambda row: row["self_s"])
    assert "the hot line" in hottest["text"]
    assert hottest["line"] == max(asm, key=lambda row: row["self_s"])["line"]
    assert any(stack[-2:] == ("start", "churn") for stack in result.stacks())


def own_rows(result, view):
    """Linux does not find the system's DLLs, which lie on Wine's drive C:."""
    return [row for row in result.rows(*view) if row.get("module", "app.exe") == "app.exe"]


def test_record_finds_the_pdb(windows, linux):
    assert_finds_the_loop(linux.open(windows.record("app.exe").path))


def test_both_systems_resolve_alike(windows, linux):
    recorded = windows.record("app.exe", options=["--no-resolve"])
    copy = linux.open(shutil.copy(recorded.path, windows.folder / "copy.hsp"))
    windows.run("resolve", recorded.path.name)
    linux.run("resolve", copy.path)
    assert_finds_the_loop(copy)
    for view in VIEWS:
        assert own_rows(recorded, view) == own_rows(copy, view)
