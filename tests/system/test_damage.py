"""Results that are cut short or have a flipped byte: an answer is right, or says why not."""

import re

import pytest

from faults import TRIES_ALL, chance, check_reports_what_is_committed, every_table
from framing import COMMIT, FILE_HEADER_BYTES, HEADER, blocks, committed_blocks
from harness import GOLDEN, Hotspur, is_sanitized
from public_names import VIEW_OPTIONS, of_help

REASON = re.compile("incomplete|damaged|cut short|empty|copied whole|not a hotspur result")
EVENT_TABLES = re.findall(
    r"(?m)^\| `(\w+)` \| events", (GOLDEN.parents[1] / "docs" / "format.md").read_text()
)


class Subject:
    """A sound result, and its answers to every view, SQL table and export."""

    def __init__(self, hotspur, path):
        self.hotspur, self.path, self.data = hotspur, path, path.read_bytes()
        self.blocks = list(blocks(self.data))
        names, csv = of_help(hotspur), ("--format", "csv")
        self.questions = [
            *(("report", view, path, *VIEW_OPTIONS.get(view, []), *csv) for view in names["views"]),
            *(("sql", path, f"SELECT * FROM {table}", *csv) for table in names["SQL tables"]),
            *(("export", format, path, "-o", "-") for format in names["export formats"]),
            ("diff", path, path, *csv),
            ("-report", "hotspots", "-r", path),
        ]
        self.answers = {question: hotspur.run(*question) for question in self.questions}
        assert not any(REASON.search(done.stderr) for done in self.answers.values())

    def wrong_answers(self, data, questions):
        self.path.write_bytes(data)
        self.hotspur.run("verify", self.path, status=1)
        for question in questions:
            done = self.hotspur.run(*question, status=None)
            assert done.returncode in [0, 1, 2], (question, done.stderr)
            is_same = done.returncode == 0 and done.stdout == self.answers[question].stdout
            if not is_same and not REASON.search(done.stderr):
                yield f"{' '.join(map(str, question))}: {done.stderr}"

    def some_questions(self, random, count):
        return self.questions if TRIES_ALL else random.sample(self.questions, count)


@pytest.fixture(scope="module", params=["recording", "merged"])
def subject(executable, shared_folder, request):
    if request.param == "merged" and is_sanitized() and not TRIES_ALL:
        pytest.skip("it is slow with sanitizers, so that needs HOTSPUR_FAULTS=all")
    hotspur = Hotspur(executable, shared_folder)
    path = every_table(shared_folder, f"subject-{request.param}.hsp")
    if request.param == "merged":
        second = hotspur.record("true").path
        hotspur.run("merge", every_table(shared_folder), second, "-o", path, "--force")
    return Subject(hotspur, path)


def test_a_result_that_is_cut_after_a_commit(subject):
    ends = [block.end for block in subject.blocks if block.name == COMMIT]
    for end in ends if TRIES_ALL else ends[:1] + ends[2:3]:
        assert not list(subject.wrong_answers(subject.data[:end], subject.questions)), end


def test_a_cut_at_or_in_any_block_loses_only_what_follows_the_last_commit(subject):
    def answer(end):
        subject.path.write_bytes(subject.data[:end])
        done = subject.hotspur.run("sql", subject.path, counts, "--format", "csv", status=None)
        assert REASON.search(done.stderr), end
        return done.returncode, done.stdout

    counts = "SELECT (SELECT total(weight) FROM samples), (SELECT count(*) FROM tasks)"
    random, committed = chance("cuts"), answer(FILE_HEADER_BYTES)
    for block in subject.blocks:
        inside = random.randrange(block.start + 1, block.end)
        for end in [block.start, inside][: 2 if TRIES_ALL or random.random() < 0.2 else 1]:
            assert answer(end) == committed, end
        if block.name == COMMIT:
            committed = answer(block.end)
    assert committed[0] == 0


def test_a_cut_recording_has_all_that_its_headers_count(hotspur, folder):
    data = (GOLDEN / "format-1.hsp").read_bytes()
    result = hotspur.open("cut.hsp")
    commits = [block.end for block in committed_blocks(data) if block.name == COMMIT]
    for end in [0, 5, FILE_HEADER_BYTES, commits[0] - 1, *commits, len(data) - 1, len(data)]:
        result.path.write_bytes(data[:end])
        cpu_s = check_reports_what_is_committed(result)
    assert cpu_s > 0


def flipped(data, start, end, random):
    damaged = bytearray(data)
    damaged[random.randrange(start, end)] ^= random.randrange(1, 256)
    return damaged


def test_a_flipped_byte_in_any_block(subject):
    random, wrong = chance("flips"), []
    for block in subject.blocks if TRIES_ALL else random.sample(subject.blocks, 30):
        data = flipped(subject.data, block.start, block.end, random)
        wrong += subject.wrong_answers(data, subject.some_questions(random, 1))
    for start in range(FILE_HEADER_BYTES):
        data = flipped(subject.data, start, start + 1, random)
        wrong += subject.wrong_answers(data, subject.questions[:1])
    assert not wrong


@pytest.mark.parametrize("table", [*EVENT_TABLES, "task_stacks"])
def test_a_flipped_byte_among_events(subject, table):
    """These blocks are checked only when a query reads them, so each reader must tell of it."""
    random = chance(table)
    found = [block for block in subject.blocks if block.name == table]
    for block in found[:1]:  # A table that is newer than the golden result has none.
        data = flipped(subject.data, block.start + HEADER.size, block.end, random)
        assert not list(subject.wrong_answers(data, subject.some_questions(random, 4)))


@pytest.mark.parametrize("command", [["resolve", "--all"], ["merge", "--force", "-o", "out.hsp"]])
def test_no_command_passes_a_flawed_result_off_as_sound(hotspur, folder, command):
    data, random = (GOLDEN / "format-1.hsp").read_bytes(), chance("passing off")
    samples, stacks = ([b for b in blocks(data) if b.name == n][1] for n in ["samples", "stacks"])
    for flawed in [
        data[: samples.end],
        *(flipped(data, b.start + HEADER.size, b.end, random) for b in [samples, stacks]),
    ]:
        path = every_table(folder, "in.hsp")
        path.write_bytes(flawed)
        done = hotspur.run(*command, path, status=None)
        if done.returncode:
            assert REASON.search(done.stderr) and path.read_bytes() == flawed
        else:
            assert (
                hotspur.open("out.hsp" if "-o" in command else path).summary()["complete"] == "no"
            )
