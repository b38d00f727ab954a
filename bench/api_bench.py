"""The viewer's API on a large made-up result, and on one a tenth its size."""

import json
import random
import statistics
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from big_results import make_result
from harness import Bench, Figure, amount

SAMPLE_COUNT = 5_000_000
STACK_COUNT = 100_000
WIDTH = 1600
MOVE_COUNT = 60
MS, KB, MB = 1e-3, 1e3, 1e6

# The title, the name in measure(), the unit and its size, and the limit in that unit.
FIGURES = [
    ("From `hotspur view` to the summary and the whole timeline", "first", "s", 1, 2),
    (
        "A pan or zoom of all 20 tracks, 1,600 pixels wide: median",
        "median_move",
        "ms",
        MS,
        50,
    ),
    (f"The same: slowest of {MOVE_COUNT}", "slowest_move", "ms", MS, 50),
    ("The same: largest answer", "move_bytes", "kB", KB, None),
    ("Bottom-up, by function", "function", "ms", MS, 300),
    ("Regrouped by thread and function", "thread", "ms", MS, 300),
    ("Regrouped by task and function", "task", "ms", MS, 300),
    ("Filtered to a quarter of the run", "range", "ms", MS, 300),
    ("The flame graph of a tree that is known", "flame", "ms", MS, None),
    ("A task's details", "instance", "ms", MS, None),
    ("The statistics of every task", "tasks", "s", 1, None),
    ("The server's memory after the first screen", "memory_bytes", "MB", MB, None),
]


class Server:
    def __init__(self, url: str) -> None:
        self.origin, self.token = url.strip().split("/?")
        self.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def fetch(self, request: str) -> bytes:
        with self.opener.open(f"{self.origin}/api/{request}&{self.token}") as response:
            return bytes(response.read())

    def time_s(self, request: str) -> float:
        start_s = time.monotonic()
        self.fetch(request)
        return time.monotonic() - start_s


def first_screen(server: Server) -> tuple[str, float]:
    """Asks as the page does. Gives a request for the whole timeline, and the run's length."""
    with ThreadPoolExecutor() as pool:
        summary = pool.submit(server.fetch, "report?view=summary&brief=on")
        listing: dict[str, Any] = json.loads(server.fetch("tracks?"))
        ids = ",".join(str(track["id"]) for track in listing["tracks"])
        timeline = f"timeline?width={WIDTH}&tracks={ids}"
        server.fetch(timeline)
        summary.result()
    return timeline, listing["duration_s"]


def moves(timeline: str, run_s: float) -> list[str]:
    """From the whole run down to a millisecond, each at a random place."""
    chance = random.Random(1)
    lengths_s = [run_s * (MS / run_s) ** (i / (MOVE_COUNT - 1)) for i in range(MOVE_COUNT)]
    ranges = [(chance.uniform(0, run_s - length_s), length_s) for length_s in lengths_s]
    return [f"{timeline}&from={start:.9f}&to={start + length:.9f}" for start, length in ranges]


def resident_bytes(pid: int) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return 1024 * float(status.split("RssAnon:")[1].split()[0])


def measure(bench: Bench, result: str) -> dict[str, float]:
    start_s = time.monotonic()
    command = [str(bench.hotspur), "view", "--no-open", str(bench.folder / result)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            assert process.stdout
            server = Server(process.stdout.readline().decode())
            timeline, run_s = first_screen(server)
            found = {"first": time.monotonic() - start_s}
            found["memory_bytes"] = resident_bytes(process.pid)
            moves_s = [server.time_s(move) for move in moves(timeline, run_s)]
            tree = "tree?view=bottom-up"
            return found | {
                "median_move": statistics.median(moves_s),
                "slowest_move": max(moves_s),
                "move_bytes": max(len(server.fetch(move)) for move in moves(timeline, run_s)),
                "function": server.time_s(tree),
                "flame": server.time_s("tree?view=top-down&expand=all"),
                "thread": server.time_s(f"{tree}&group-by=thread,function"),
                "task": server.time_s(f"{tree}&group-by=task,function"),
                "range": server.time_s(f"{tree}&from={run_s / 4}&to={run_s / 2}"),
                "instance": server.time_s("instance?id=1000000"),
                "tasks": server.time_s("report?view=tasks"),
            }
        finally:
            process.terminate()


def run(bench: Bench) -> Iterator[Figure]:
    make_result(bench, "large.hsp", SAMPLE_COUNT, STACK_COUNT, "tasks")
    make_result(bench, "tenth.hsp", SAMPLE_COUNT // 10, STACK_COUNT // 10, "tasks")
    large, tenth = measure(bench, "large.hsp"), measure(bench, "tenth.hsp")
    for title, name, unit, scale, limit in FIGURES:
        yield Figure(
            title,
            amount(large[name] / scale, unit),
            f"a tenth the size: {amount(tenth[name] / scale, unit)}",
            f"{large[name] / tenth[name]:.1f}×",
            f"< {limit} {unit}" if limit else "",
            large[name] / scale < limit if limit else None,
        )
