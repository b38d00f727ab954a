"""Reads each format of `hotspur export` back, as weights by stack: a tuple of names, root first."""

import ast
import gzip
import json
import re
import sqlite3
import subprocess
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path
from xml.etree import ElementTree

from harness import Hotspur

SVG = "{http://www.w3.org/2000/svg}"
ODD_FUNCTION = "=SUM(1;2)<b>&]]>"


def record_everything(executable, folder, workloads, itt):
    program = workloads.build("annotations/exported.c", *itt)
    hotspur = Hotspur.in_new_folder(executable, folder)
    return hotspur.record(program, options=["--analysis", "threading"])


def export(result, format, *options):
    path = result.hotspur.folder / f"export.{format}"
    result.hotspur.run("export", format, result.path, "-o", path, *options)
    return path


def connect(path):
    database = sqlite3.connect(path)
    database.text_factory = lambda data: data.decode(errors="backslashreplace")
    return closing(database)


def read_folded(path):
    stacks = Counter()
    for line in path.read_text().splitlines():
        stack, count = line.rsplit(" ", 1)
        frames = (frame.replace("(1:2)", "(1;2)") for frame in stack.split(";"))
        stacks[tuple(frames)] += int(count)
    return stacks


def read_svg(path):
    """Sample counts. A frame's caller is the one below it, by the drawing alone."""
    stacks, rows = Counter(), defaultdict(list)
    boxes = [(group[1].attrib, group[0].text) for group in ElementTree.parse(path).iter(f"{SVG}g")]
    for rect, title in sorted(boxes, key=lambda box: -int(box[0]["y"])):
        name, count = re.fullmatch(r"(.*) \((\d+) samples?, [^(]*\)", title).groups()
        x, y, width = float(rect["x"]), int(rect["y"]), float(rect["width"])
        below = [stack for start, end, stack in rows[y + 16] if start <= x + width / 2 < end]
        stack = (*below[0], name) if below else ()
        rows[y].append((x, x + width, stack))
        stacks[stack] += int(count)
        stacks[stack[:-1]] -= int(count) if stack else 0
    return +stacks


def read_speedscope(path, weighs=False):
    document, stacks = json.loads(path.read_text()), Counter()
    names = [frame["name"] for frame in document["shared"]["frames"]]
    for profile in document["profiles"]:
        assert profile["endValue"] - profile["startValue"] == sum(profile["weights"])
        for sample, weight in zip(profile["samples"], profile["weights"], strict=True):
            stacks[tuple(names[frame] for frame in sample)] += weight if weighs else 1
    return stacks


def chain(links, at):
    """`links` gives a name and a parent for each id."""
    names = []
    while at:
        name, at = links[at]
        names.append(name)
    return tuple(reversed(names))


def read_chrome(path):
    document, stacks = json.loads(path.read_text()), Counter()
    links = {id: (f["name"], f.get("parent")) for id, f in document["stackFrames"].items()}
    for sample in document["samples"]:
        stacks[chain(links, str(sample["sf"]))] += sample["weight"]
    return stacks


def read_chrome_chunks(path):
    stacks, links = Counter(), defaultdict(dict)
    for event in json.loads(path.read_text())["traceEvents"]:
        if event["name"] == "ProfileChunk":
            profile, known = event["args"]["data"]["cpuProfile"], links[event["id"]]
            for node in profile["nodes"]:
                assert node["id"] not in known
                known[node["id"]] = (
                    node["callFrame"]["functionName"],
                    node.get("parent"),
                )
            stacks.update(chain(known, node)[1:] for node in profile["samples"])
    return stacks


def decode_pprof(path):
    """Each message as lists of values by field, as protoc reads it."""
    text = subprocess.run(
        ["protoc", "--decode=Profile", "profile.proto"],
        cwd=Path(__file__).parent,
        input=gzip.decompress(path.read_bytes()),
        stdout=subprocess.PIPE,
        check=True,
    ).stdout.decode()
    open_messages = [defaultdict(list)]
    for line in map(str.strip, text.splitlines()):
        if line == "}":
            open_messages.pop()
        elif line.endswith("{"):
            open_messages.append(defaultdict(list))
            open_messages[-2][line.split()[0]].append(open_messages[-1])
        else:
            field, value = line.split(": ", 1)
            assert not field.isdigit()
            value = ast.literal_eval(f"b{value}").decode() if value[0] == '"' else json.loads(value)
            open_messages[-1][field].append(value)
    return open_messages[0]


def read_pprof(path, value=0):
    profile, stacks = decode_pprof(path), Counter()
    names = {f["id"][0]: profile["string_table"][f["name"][0]] for f in profile["function"]}
    lines = {location["id"][0]: location["line"] for location in profile["location"]}
    for sample in profile["sample"]:
        frames = [names[n["function_id"][0]] for at in sample["location_id"] for n in lines[at]]
        stacks[tuple(reversed(frames))] += sample["value"][value]
    return +stacks


def read_sqlite(path, rows="SELECT stack_id, 1 FROM samples"):
    stacks = Counter()
    with connect(path) as database:
        query = (
            "SELECT s.id, f.name, s.parent_id FROM stacks AS s "
            "JOIN frames ON frames.id = s.frame_id JOIN functions AS f ON f.id = frames.function_id"
        )
        links = {id: (name, parent) for id, name, parent in database.execute(query)}
        for stack, weight in database.execute(rows):
            stacks[chain(links, stack)] += weight
    return +stacks


READERS = {
    "folded": read_folded,
    "svg": read_svg,
    "speedscope": read_speedscope,
    "chrome": read_chrome,
    "pprof": read_pprof,
    "sqlite": read_sqlite,
}
