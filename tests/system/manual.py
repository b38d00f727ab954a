"""Finds the examples in a page of the manual. ARCHITECTURE.md describes the marks."""

import re
from dataclasses import dataclass

PIECE = re.compile(
    r"^(?P<marks>(?: *<!--.*-->\n)*)(?P<indent> *)```(?P<language>\w*)\n(?P<code>(?s:.*?))^ *```$"
    r"|^(?P<row>\|.*)",
    re.MULTILINE,
)
NOT_RUN = re.compile(r"<!-- not run(?: \((.+?)\))?: \S.* -->")
SET_UP = re.compile(r"<!-- set-up: (.+) -->")
# In a table. Capitals and ... stand for what the reader fills in.
WHOLE_COMMAND = re.compile(r"`(hotspur report(?:(?!\b[A-Z]+\b|\.\.\.)[^`])*)`")


@dataclass
class Example:
    language: str
    code: str


def without(lines, word):
    kept = [line for line in lines if word not in line]
    assert kept != lines, f"a mark names '{word}', which no line of its example holds"
    return kept


def marked_code(marks, code):
    """What remains to be run, after its set-up."""
    lines = re.split(r"(?<!\\)\n", code.rstrip("\n"))
    set_up = []
    for mark in map(str.strip, marks.splitlines()):
        if found := SET_UP.fullmatch(mark):
            set_up.append(found[1])
        elif found := NOT_RUN.fullmatch(mark):
            lines = without(lines, found[1] or "")
        else:
            assert "not run" not in mark and "set-up" not in mark, f"cannot read the mark {mark}"
    return "\n".join(set_up + lines) if lines else ""


def examples(page):
    """In the order of the page."""
    found = []
    for piece in PIECE.finditer(page):
        if piece["row"]:
            found += [Example("sh", command) for command in WHOLE_COMMAND.findall(piece["row"])]
        elif code := marked_code(piece["marks"], piece["code"]):
            found.append(Example(piece["language"], code))
    return found
