"""A disk that fills: the command says so, the target runs on, and nothing is lost."""

import subprocess

import pytest

from faults import check_reports_what_is_committed, copy_of, every_table, long_perf_data
from harness import INCLUDE, Hotspur
from public_names import of_help

PAGE_BYTES = 4096
# Runs a command on a tmpfs of $0 bytes that has a copy of this folder, and then copies that back.
# A size of 0 would mean no limit, so a file of ballast takes one page.
ON_SMALL_DISK = """
mount -t tmpfs -o size=$0 none ../small && cp -r . ../small && echo >../small/.ballast || exit 99
(cd ../small && exec "$@")
status=$?
rm -f ./* ../small/.ballast && cp -r ../small/. . && exit $status
"""


class Disk:
    """A folder in which commands have only so much room."""

    def __init__(self, executable, folder, is_real):
        self.folder, self.is_real = folder / "disk", is_real
        for path in [self.folder, folder / "small"]:
            path.mkdir()
            path.chmod(0o777)
        self.hotspur = Hotspur(executable, self.folder)
        self.reason = "No space left" if is_real else "File too large"

    def files(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir()}

    def prefix(self, room_bytes):
        if not self.is_real:
            return ["prlimit", f"--fsize={room_bytes}", "--core=0"]
        used_pages = 1 + sum(-(-len(data) // PAGE_BYTES) for data in self.files().values())
        size_bytes = (used_pages + room_bytes // PAGE_BYTES) * PAGE_BYTES
        return ["unshare", "-rm", "sh", "-c", ON_SMALL_DISK, size_bytes]

    def fail(self, room_bytes, *command, status=1):
        prefix = self.prefix(room_bytes)
        done = self.hotspur.run(*command, prefix=prefix, status=status, env={"TMPDIR": "."})
        assert self.reason in done.stderr or "a folder with room" in done.stderr  # From SQLite.
        return done

    def rooms(self, name, *command):
        """Too small ones, for a command that writes that file."""
        before = self.files()
        self.hotspur.run(*command)
        size_bytes = (self.folder / name).stat().st_size
        (self.folder / name).unlink()
        if name in before:
            (self.folder / name).write_bytes(before[name])
            (self.folder / name).chmod(0o666)
        return [0, size_bytes // 2, size_bytes * 19 // 20]


@pytest.fixture(params=["tmpfs", "ulimit"])
def disk(executable, folder, request):
    disk = Disk(executable, folder, is_real=request.param == "tmpfs")
    trial = ["unshare", "-rm", "mount", "-t", "tmpfs", "none", "."]
    if disk.is_real and subprocess.run(trial, **disk.hotspur.process_options()).returncode:
        pytest.skip("an ordinary user may not mount a tmpfs here, so the limit on files stands in")
    return disk


@pytest.fixture(scope="module")
def game(workloads):
    return workloads.build("engine.c", INCLUDE, "-pthread", "-lm")


@pytest.mark.parametrize("collector", ["perf", "ptrace"])
def test_record(disk, game, collector):
    command = [
        "record",
        "--collector",
        collector,
        "-o",
        "r.hsp",
        "sh",
        "-c",
        f"{game} 20; echo end",
    ]
    assert not disk.fail(0, *command, status=125).stdout and not disk.files()
    result = disk.hotspur.open("r.hsp")
    for room_bytes in [PAGE_BYTES, 2 * PAGE_BYTES]:
        assert disk.fail(room_bytes, *command, status=125).stdout.endswith("end\n")
        assert list(disk.files()) == ["r.hsp"]
        check_reports_what_is_committed(result)
        result.path.unlink()


def test_record_keeps_the_result_that_it_cannot_replace(disk):
    before = {"r.hsp": every_table(disk.folder, "r.hsp").read_bytes()}
    disk.fail(0, "record", "--force", "-o", "r.hsp", "true", status=125)
    assert disk.files() == before


def test_import(disk, folder):
    command = ["import", long_perf_data(folder / "perf.data", 20_000), "-o", "r.hsp"]
    result = disk.hotspur.open("r.hsp")
    for room_bytes in disk.rooms("r.hsp", *command):
        is_kept = "all samples are saved" in disk.fail(room_bytes, *command).stderr
        assert list(disk.files()) == ["r.hsp"] * is_kept
        if is_kept:
            assert check_reports_what_is_committed(result) == pytest.approx(20)
            result.path.unlink()


def check_changes_nothing(disk, name, *command):
    before = disk.files()
    for room_bytes in disk.rooms(name, *command):
        disk.fail(room_bytes, *command)
        assert disk.files() == before


def test_resolve(disk, game):
    disk.hotspur.run("record", "--no-resolve", "-o", "r.hsp", game, "3")
    check_changes_nothing(disk, "r.hsp", "resolve", "r.hsp")


def test_merge_and_export(disk, folder):
    source = every_table(folder)
    copy_of(__file__, disk.folder / "out")
    check_changes_nothing(disk, "out", "merge", source, "-o", "out", "--force")
    check_changes_nothing(disk, "out", "-report", "hotspots", "-r", source, "-report-output", "out")
    for format in of_help(disk.hotspur)["export formats"]:
        check_changes_nothing(disk, "out", "export", format, source, "-o", "out")


def test_a_report_on_a_perf_data_needs_room_for_its_import(disk, folder):
    disk.fail(PAGE_BYTES, "report", long_perf_data(folder / "perf.data", 20_000))
    assert not disk.files()


@pytest.mark.parametrize("format", ["text", "csv", "json"])
def test_a_report_says_that_its_output_was_lost(hotspur, folder, format):
    with open("/dev/full", "w") as full:
        command = ["report", "hotspots", every_table(folder), "--format", format]
        assert "No space left" in hotspur.run(*command, stdout=full, status=1).stderr
