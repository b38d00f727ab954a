"""Builds workloads, runs hotspur on them, and reads its reports."""

import csv
import io
import json
import math
import os
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("HOTSPUR_BUILD", ROOT / "build"))
WORKLOADS = ROOT / "tests" / "workloads"
GOLDEN = ROOT / "tests" / "golden"
ITT = ROOT / "build-tools" / "ittapi"
INCLUDE = f"-I{ROOT / 'include'}"  # Finds hotspur/annotate.h.
SHARED = ROOT.parent / "shared"  # Real files from other tools. Tests skip where it is absent.
PERF_DATA = SHARED / "perf-data"
NOBODY = 65534
TIMEOUT_S = 120
RUSTC = "/usr/bin/rustc" if Path("/usr/bin/rustc").exists() else "rustc"

COMPILERS = {".c": "gcc", ".s": "gcc", ".cpp": "g++", ".f90": "gfortran"}

# Runs a test once under each collector. HOTSPUR_COLLECTOR sets the collector of all other tests.
both_collectors = pytest.mark.parametrize("hotspur", ["perf", "ptrace"], indirect=True)


def is_sanitized(option="SANITIZE"):
    return f"HOTSPUR_{option}:BOOL=ON" in (BUILD / "CMakeCache.txt").read_text()


def tool(*command, **options):
    """Runs another program, which must succeed, and gives its output."""
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, timeout=TIMEOUT_S, **options
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_S
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def by(key, rows):
    return {row[key]: row for row in rows}


def line_holding(path, text):
    """The number of the one line of a file that holds the text."""
    lines = path.read_text().splitlines()
    (number,) = [number for number, line in enumerate(lines, 1) if text in line]
    return number


def margin(share, sample_count):
    """How far a measured share may be from the true one: 4.5 sigma, and 2% for the machine."""
    return 4.5 * math.sqrt(share * (1 - share) / sample_count) + 0.02


class Workloads:
    """Compiles each program once for each set of flags."""

    def __init__(self, folder):
        self.folder = folder
        self.built = {}

    def build(self, source, *flags, compiler=None, name=None):
        """`source` is under tests/workloads, or absolute. The flags follow `-O2 -g`."""
        source = WORKLOADS / source
        key = (source, flags, compiler, name)
        if key not in self.built:
            output = Path(self.folder, f"build-{len(self.built)}", name or source.stem)
            output.parent.mkdir(exist_ok=True)
            compiler = compiler or COMPILERS[source.suffix]
            tool(compiler, "-O2", "-g", source, *flags, "-o", output, cwd=output.parent)
            self.built[key] = output
        return self.built[key]


class Hotspur:
    """Runs hotspur in one folder. Under root it runs as nobody, unless `privileged`."""

    def __init__(self, executable, folder, privileged=False, collector=None):
        self.collector = collector or os.environ.get("HOTSPUR_COLLECTOR")
        self.executable = executable
        self.folder = folder
        self.privileged = privileged

    @classmethod
    def in_new_folder(cls, executable, folder):
        """For a recording that several tests share."""
        folder.mkdir()
        folder.chmod(0o777)
        return cls(executable, folder)

    @staticmethod
    def install(prefix):
        """The checkout may be closed to other users, so tests run an installed copy."""
        tool("cmake", "--install", BUILD, "--prefix", prefix)
        return prefix / "bin" / "hotspur"

    def process_options(self, env=None):
        kept = {name: os.environ[name] for name in ["PATH"]}
        options = {"cwd": self.folder, "env": {**kept, "HOME": str(self.folder), **(env or {})}}
        if os.geteuid() == 0 and not self.privileged:
            options.update(user=NOBODY, group=NOBODY, extra_groups=[])
        return options

    def start(self, *arguments, env=None, prefix=(), **options):
        """`prefix` is a command that runs hotspur, such as prlimit."""
        if self.collector and arguments[:1] == ("record",) and "--collector" not in arguments:
            arguments = ("record", "--collector", self.collector, *arguments[1:])
        streams = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
        }
        return subprocess.Popen(
            list(map(str, [*prefix, self.executable, *arguments])),
            text=True,
            errors="backslashreplace",
            **{**streams, **self.process_options(env), **options},
        )

    def run(self, *arguments, status=0, input=None, **options):
        """Gives the finished process. `status` is the exit status to expect, or None for any."""
        if input is not None:
            options["stdin"] = subprocess.PIPE
        with self.start(*arguments, **options) as process:
            try:
                stdout, stderr = process.communicate(input, timeout=TIMEOUT_S)
            finally:
                process.kill()
        assert "Sanitizer" not in (stderr or "") and "runtime error" not in (stderr or ""), stderr
        assert status is None or process.returncode == status, stderr
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def record(self, *command, options=(), **run_options):
        path = self.folder / f"test-{len(list(self.folder.glob('test-*.hsp')))}.hsp"
        done = self.run("record", "-o", path, *options, "--", *command, **run_options)
        return Result(self, path, done)

    def commands(self):
        """As --help lists them."""
        listed = self.run("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
        return [line.split()[0] for line in listed.splitlines()]

    def open(self, path):
        return Result(self, self.folder / path)


class Result:
    """A result file, and the `record` process that made it."""

    def __init__(self, hotspur, path, recording=None):
        self.hotspur = hotspur
        self.path = path
        self.recording = recording

    def truth(self):
        """What the workload measured itself, from its lines of "NAME NUMBER"."""
        pairs = (line.rsplit(maxsplit=1) for line in self.recording.stdout.splitlines())
        return {name: float(number) for name, number in pairs}

    def text(self, view, *options, **run_options):
        return self.hotspur.run("report", view, self.path, *options, **run_options).stdout

    def csv(self, view, *options):
        return list(csv.DictReader(io.StringIO(self.text(view, "--format", "csv", *options))))

    def json(self, view, *options):
        return json.loads(self.text(view, "--format", "json", *options))

    def rows(self, view, *options):
        return self.json(view, *options)["rows"]

    def warnings(self, view="summary", *options):
        return "\n".join(self.json(view, *options)["warnings"])

    def summary(self):
        return {row["name"]: row["value"] for row in self.rows("summary")}

    def times(self, *options, key="function", column="self_s"):
        """Seconds by the value of one key."""
        rows = self.rows("hotspots", "--group-by", key, *options)
        return {row[key]: row[column] for row in rows}

    def stacks(self, *options):
        """Self seconds by stack: a tuple of function names, root first."""
        times, path = {}, []
        for row in self.rows("top-down", "--group-by", "function", *options):
            path[row["depth"] :] = [row["function"]]
            if row["self_s"]:
                times[tuple(path)] = times.get(tuple(path), 0) + row["self_s"]
        return times
