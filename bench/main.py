"""Runs each NAME_bench.py, whose `run(bench)` gives figures, and prints or stores the tables."""

import argparse
import importlib
import re
import sys
import tempfile
import time
import traceback
from pathlib import Path

from harness import ROOT, Bench, Figure

PAGE = ROOT / "docs" / "benchmarks.md"


def table(figures: list[Figure]) -> str:
    lines = ["| Measure | hotspur | Peer | Outcome | Target | Met |", "|---|---|---|---|---|---|"]
    for figure in figures:
        met = {True: "yes", False: "**no**", None: ""}[figure.is_met]
        cells = [figure.measure, figure.ours, figure.peer, figure.outcome, figure.target, met]
        lines.append("| " + " | ".join(cells) + " |")
    return "\n".join(lines) + "\n"


def store(name: str, text: str) -> None:
    marker = f"<!-- bench/run --write {name} -->\n"
    page, count = re.subn(
        re.escape(marker) + r"(\|.*\n)*", lambda _: marker + text, PAGE.read_text()
    )
    if count != 1:
        sys.exit(f"{PAGE} needs one line that reads: {marker}")
    PAGE.write_text(page)


def measure(name: str, writes: bool) -> bool:
    """A failure must not cost the other figures."""
    start_s = time.monotonic()
    try:
        with tempfile.TemporaryDirectory(prefix="hotspur-bench-") as folder:
            text = table(list(importlib.import_module(f"{name}_bench").run(Bench(Path(folder)))))
    except Exception:
        traceback.print_exc()
        return False
    print(f"\n## {name} ({time.monotonic() - start_s:.0f} s)\n\n{text}", flush=True)
    if writes:
        store(name, text)
    return True


def main() -> None:
    known = sorted(p.stem.removesuffix("_bench") for p in (ROOT / "bench").glob("*_bench.py"))
    parser = argparse.ArgumentParser(prog="bench/run")
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(known))
    parser.add_argument("--write", action="store_true", help=f"put the tables in {PAGE.name}")
    arguments = parser.parse_args()
    for name in arguments.names:
        if name not in known:
            parser.error(f"no benchmark is called {name}; choose from {', '.join(known)}")
    failed = [name for name in arguments.names or known if not measure(name, arguments.write)]
    if failed:
        sys.exit(f"These failed, and their tables are unchanged: {', '.join(failed)}")


if __name__ == "__main__":
    main()
