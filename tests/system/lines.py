"""What the tests of the source, asm and loops views share."""

from pathlib import Path

from harness import WORKLOADS

LINES = WORKLOADS / "lines"
OFTEN = ["-F", "4000"]


def line_with(source, marker):
    """The number of the one line of a workload that ends in that comment."""
    lines = (LINES / source).read_text().splitlines()
    (number,) = [n for n, text in enumerate(lines, 1) if text.rstrip(" */").endswith(f" {marker}")]
    return number


def source_rows(result, function, *options):
    """By the file's base name and the line."""
    rows = result.rows("source", "--function", function, *options)
    return {(Path(row["file"] or "").name, row["line"]): row for row in rows}


def marked_row(rows, source, marker):
    return rows[source, line_with(source, marker)]


def total(rows, column="self_s"):
    return sum(row[column] for row in rows)
