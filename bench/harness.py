"""What the benchmarks share: building programs, measuring commands, and stating figures."""

import json
import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
NOBODY = 65534

Word = str | Path


@dataclass
class Figure:
    measure: str
    ours: str
    peer: str = ""
    outcome: str = ""
    target: str = ""
    is_met: bool | None = None


def amount(value: float, unit: str) -> str:
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


def times_less(measure: str, ours: float, peer: float, unit: str, target: float) -> Figure:
    """For a cost that should be at least `target` times below the peer's."""
    outcome, is_met = f"{peer / ours:,.1f}× less", peer / ours >= target
    return Figure(
        measure, amount(ours, unit), amount(peer, unit), outcome, f"≥ {target:g}×", is_met
    )


def times_as_much(measure: str, ours: float, peer: float, unit: str, limit: float) -> Figure:
    """For a cost that should be at most `limit` times the peer's."""
    outcome, is_met = f"{ours / peer:.2f}×", ours / peer <= limit
    return Figure(measure, amount(ours, unit), amount(peer, unit), outcome, f"≤ {limit:g}×", is_met)


@dataclass
class Run:
    output: str
    wall_s: float
    cpu_s: float  # With the children that it waited for.
    end_s: float  # On the monotonic clock.

    def numbers(self) -> dict[str, float]:
        """From a workload's lines of "NAME NUMBER"."""
        pairs = (line.rsplit(maxsplit=1) for line in self.output.splitlines())
        return {name: float(number) for name, number in pairs}


class Bench:
    """A scratch folder with an installed hotspur. Under root, commands run as an ordinary user."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.chmod(0o777)
        self.prefix = folder / "install"
        install: list[Word] = ["cmake", "--install", ROOT / "build", "--prefix", self.prefix]
        subprocess.run(install, check=True, stdout=subprocess.DEVNULL)
        self.hotspur = self.prefix / "bin" / "hotspur"

    def build(self, source: str, *flags: Word, compiler: str = "gcc") -> Path:
        """`source` is relative to the repository. The flags follow `-O2 -g`."""
        program = self.folder / Path(source).stem
        subprocess.run([compiler, "-O2", "-g", ROOT / source, *flags, "-o", program], check=True)
        return program

    def run(self, *command: Word, env: dict[str, str] | None = None) -> Run:
        user: dict[str, Any] = {}
        if os.geteuid() == 0:
            user = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
        variables = {
            "PATH": "/usr/local/bin:/usr/bin:/bin",
            "HOME": str(self.folder),
            **(env or {}),
        }
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            start_s = time.monotonic()
            process = subprocess.Popen(
                command, cwd=self.folder, env=variables, stdout=output, stderr=errors, **user
            )
            _, status, usage = os.wait4(process.pid, 0)
            end_s = time.monotonic()
            process.returncode = os.waitstatus_to_exitcode(status)
            stream = errors if process.returncode else output
            stream.seek(0)
            text = stream.read().decode(errors="replace")
        if process.returncode:
            raise RuntimeError(f"{command} exited with {process.returncode}:\n{text}")
        return Run(text, end_s - start_s, usage.ru_utime + usage.ru_stime, end_s)

    def record(self, *arguments: Word) -> Run:
        """Records into r.hsp, which `rows` and `summary` read."""
        return self.run(self.hotspur, "record", "-q", "--force", "-o", "r.hsp", *arguments)

    def rows(self, view: str, *options: str) -> list[dict[str, Any]]:
        report = self.run(self.hotspur, "report", view, "r.hsp", "--format", "json", *options)
        rows: list[dict[str, Any]] = json.loads(report.output)["rows"]
        return rows

    def summary(self) -> dict[str, Any]:
        return {row["name"]: row["value"] for row in self.rows("summary")}

    def size_bytes(self, name: str = "r.hsp") -> int:
        return (self.folder / name).stat().st_size
