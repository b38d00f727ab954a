"""Long work shows its progress on a terminal, and Ctrl-C ends it without a trace."""

import fcntl
import os
import pty
import re
import select
import signal
import struct
import subprocess
import termios
from contextlib import contextmanager, suppress

import pytest

from framing import COMMIT, block, column, with_checksum
from harness import TIMEOUT_S, wait_until
from perf_file import MS, PerfFile

CONSTANT = 3
STATUS = re.compile(rb"\x1b7\x1b\[(\d+)G(?:\x1b\[2m)? *hotspur: ([^\x1b]*)\x1b8")
ERASURE = re.compile(rb"\x1b7\x1b\[(\d+)G\x1b\[K\x1b8")
ENDLESS_QUERY = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n"
ENDLESS_ROWS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n"


def result_of(blocks):
    return with_checksum(b"\x89HSP\r\n\x1a\n\1\0\0\0") + blocks + block(COMMIT, 0, b"")


@pytest.fixture(scope="module")
def inputs(shared_folder):
    """Rows of zeros take no room, so these are small, and take seconds to read."""
    folder = shared_folder / "long-work"
    (folder / "parts").mkdir(parents=True)
    (folder / "long.hsp").write_bytes(result_of(block("samples", 8192, b"") * 400_000))
    (folder / "short.hsp").write_bytes(result_of(block("samples", 1, b"")))
    stacks = block("stacks", 8192, b"") * 200
    for i in range(1000):
        anchor = block("anchors", 1, column("wall_ns", CONSTANT, bytes([i % 128 + 128, i // 128])))
        (folder / "parts" / f"{i}.hsp").write_bytes(result_of(anchor + stacks))
    return folder


class Terminal:
    """hotspur with a terminal of its own. It gets one CPU, so long work is long on any machine."""

    def __init__(self, hotspur, arguments, options):
        self.keyboard, own = pty.openpty()
        self.shown = b""

        def take_over():
            os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            fcntl.ioctl(2, termios.TIOCSCTTY, 0)

        options = {"stdout": own, "stderr": own, **options}
        self.process = hotspur.start(
            *arguments, start_new_session=True, preexec_fn=take_over, **options
        )
        os.close(own)

    def read(self):
        assert select.select([self.keyboard], [], [], TIMEOUT_S)[0], self.shown
        self.shown += os.read(self.keyboard, 1 << 16)

    def read_until(self, pattern):
        while not re.search(pattern, self.shown):
            self.read()

    def press_ctrl_c(self):
        os.write(self.keyboard, b"\x03")

    def wait(self):
        with suppress(OSError):  # That is how a terminal ends.
            while True:
                self.read()
        return self.process.wait(TIMEOUT_S)

    def lasting_text(self):
        """What stays, given that each status is erased before anything else is written."""
        shown = self.shown.replace(b"^C", b"")
        for status in STATUS.finditer(shown):
            after = STATUS.match(shown, status.end()) or ERASURE.match(shown, status.end())
            assert after and int(after[1]) <= int(status[1]), shown
        return ERASURE.sub(b"", STATUS.sub(b"", shown)).decode()


@contextmanager
def on_terminal(hotspur, *arguments, **options):
    terminal = Terminal(hotspur, arguments, options)
    with terminal.process:
        try:
            yield terminal
        finally:
            terminal.process.kill()
            os.close(terminal.keyboard)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    "command, status",
    [
        ("report hotspots {}/long.hsp", rb"reading samples \d+%"),
        ("export folded {}/long.hsp -o old.txt", rb"reading samples \d+%"),
        ("diff {0}/short.hsp {0}/long.hsp", rb"reading samples \d+%"),
        ("verify {}/long.hsp", rb"checking samples \d+%"),
        ("merge {}/parts -o new.hsp", rb"merging results \d+%"),
        ("resolve own.hsp", rb"hotspur: \w+"),
        ("sql {}/short.hsp QUERY", rb"hotspur: \w+"),
    ],
)
def test_ctrl_c_after_progress_leaves_no_trace(hotspur, inputs, command, status):
    (hotspur.folder / "old.txt").write_text("an earlier export")
    (hotspur.folder / "old.txt").chmod(0o666)
    if "own.hsp" in command:
        (hotspur.folder / "own.hsp").write_bytes((inputs / "long.hsp").read_bytes())
    before = contents(hotspur.folder)
    words = [ENDLESS_QUERY if word == "QUERY" else word.format(inputs) for word in command.split()]
    with on_terminal(hotspur, *words) as terminal:
        terminal.read_until(status + rb"[^\x1b]*\x1b8")
        terminal.press_ctrl_c()
        assert terminal.wait() == -signal.SIGINT
    assert terminal.lasting_text() == ""
    assert float(re.search(rb"([\d.]+) s$", STATUS.search(terminal.shown)[2])[1]) >= 0.5
    assert contents(hotspur.folder) == before


def piped_recording():
    recording = PerfFile()
    attribute = recording.attribute(*next(iter(recording.events.values())))
    recording.add(64, attribute + struct.pack("<Q", 1))
    recording.sample(7, MS, 0x1000)
    return b"PERFILE2" + struct.pack("<Q", 16) + b"".join(recording.records)


@contextmanager
def waiting_import(hotspur, *options):
    """An import whose pipe stays open, so it lasts until the test ends it."""
    with on_terminal(hotspur, "import", "-", *options, stdin=subprocess.PIPE) as terminal:
        terminal.process.stdin.buffer.write(piped_recording())
        terminal.process.stdin.flush()
        yield terminal


@pytest.mark.parametrize("options", [[], ["-o", "old.hsp", "--force"]])
def test_an_interrupted_import_leaves_no_result_and_keeps_the_old_one(hotspur, options):
    (hotspur.folder / "old.hsp").write_text("an earlier result")
    (hotspur.folder / "old.hsp").chmod(0o666)
    before = contents(hotspur.folder)
    with waiting_import(hotspur, *options) as terminal:
        terminal.read_until(rb"importing records")
        terminal.process.terminate()
        assert terminal.wait() == -signal.SIGTERM
    assert terminal.lasting_text() == ""
    assert contents(hotspur.folder) == before


def test_an_import_from_a_pipe_outlasts_one_ctrl_c_and_erases_its_status(hotspur):
    with waiting_import(hotspur) as terminal:
        terminal.read_until(rb"importing records")
        terminal.process.send_signal(signal.SIGINT)
        terminal.process.stdin.close()
        assert terminal.wait() == 0
    assert "1 sample" in terminal.lasting_text()
    hotspur.run("verify", "r000.hsp")


def test_rows_that_are_written_as_they_come_never_meet_the_status(hotspur, inputs):
    query = ["sql", inputs / "short.hsp", ENDLESS_ROWS, "--format", "csv"]
    with open(hotspur.folder / "rows.csv", "w") as rows:
        with on_terminal(hotspur, *query, stdout=rows) as to_file:
            with on_terminal(hotspur, *query, stdout=subprocess.PIPE) as to_pipe:
                assert to_pipe.process.stdout.readline().strip() == "i"
                to_file.read_until(rb"hotspur: [^\x1b]*\x1b8")
                wait_until(lambda: os.fstat(rows.fileno()).st_size)
                to_pipe.process.stdout.close()
                assert to_pipe.wait() == -signal.SIGPIPE
    assert to_pipe.lasting_text() == ""


def test_no_status_goes_to_a_file_or_a_dumb_terminal(hotspur, inputs):
    query = ["sql", inputs / "short.hsp", ENDLESS_QUERY]
    with hotspur.start(*query) as piped, on_terminal(hotspur, *query, env={"TERM": "dumb"}) as dumb:
        try:
            with on_terminal(hotspur, *query) as clock:
                clock.read_until(rb"(?s)hotspur: .*hotspur: ")
        finally:
            piped.terminate()
            dumb.process.terminate()
        assert piped.communicate(timeout=TIMEOUT_S) == ("", "")
        assert (dumb.wait(), dumb.shown) == (-signal.SIGTERM, b"")
