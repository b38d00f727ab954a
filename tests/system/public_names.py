"""Asks an installed hotspur for every name that scripts and programs can depend on."""

import json
import re

from harness import ROOT
from served import viewing

# What the views need, to answer about tests/golden/every-table.hsp.
VIEW_OPTIONS = {
    "callers": ["--function", "step_physics"],
    "source": ["--function", "pack_slow"],
    "asm": ["--function", "pack_slow"],
    "hitches": ["--filter", "domain=Game"],
}


def section(text, title):
    """The indented lines under the heading of a help page that starts with `title`."""
    return re.search(rf"^{title}.*:\n((?: .*\n)+)", text, re.MULTILINE)[1]


def entries(text, title):
    return re.findall(r"^  (\S+)", section(text, title), re.MULTILINE)


def options(text):
    """Each spelling of each option, and "--name=choice" for the choices that it lists."""
    found = []
    for letter, name, value in re.findall(r"^  (?:(-\w), |    )(-[-\w]+) ?(\S*)", text, re.M):
        found += [name, *([f"{name}, {letter}"] if letter else [])]
        found += [f"{name}={choice}" for choice in value.split("|") if "|" in value]
    return found


def views(hotspur):
    return entries(hotspur.run("report", "--help").stdout, "Views")


def of_help(hotspur):
    commands = entries(hotspur.run("--help").stdout, "Commands")
    pages = {command: hotspur.run(command, "--help").stdout for command in commands}
    return {
        "commands": commands,
        **{f"options of {command}": options(page) for command, page in pages.items()},
        "options of VTune's syntax": options(hotspur.run("-help").stdout),
        "requests of control": re.findall(r"[a-z]+", pages["control"].split("\n")[0])[3:],
        "views": entries(pages["report"], "Views"),
        "keys": entries(pages["report"], "Keys"),
        "export formats": entries(pages["export"], "Formats"),
        "SQL tables": entries(pages["sql"], "Tables"),
    }


def of_reports(result, view_names, tables):
    def header(*words):
        return result.hotspur.run(*words, "--format", "csv").stdout.split("\n")[0].split(",")

    names = {
        "parts of a JSON report": list(result.json("hotspots")),
        "rows of summary": list(result.summary()),
        "columns of diff": header("diff", result.path, result.path),
    }
    for view in view_names:
        words = ["report", view, result.path, *VIEW_OPTIONS.get(view, [])]
        names[f"columns of {view}"] = header(*words)
    for table in tables:
        query = f"SELECT * FROM {table} LIMIT 1"
        names[f"columns of the SQL table {table}"] = header("sql", result.path, query)
    return names


def fields(value, prefix=""):
    """The paths in a JSON value, such as "tracks.name"."""
    if isinstance(value, list):
        return {path for item in value for path in fields(item, prefix)}
    if not isinstance(value, dict):
        return set()
    named = {prefix + key: item for key, item in value.items() if not key.isdigit()}
    return set(named).union(*(fields(item, f"{path}.") for path, item in named.items()))


def of_api(result):
    with viewing(result) as server:
        refusal = json.loads(server.fetch(f"/api/none?token={server.token}").body)["error"]
        tracks = server.ask("tracks")["tracks"]
        waiter = next(track for track in tracks if track["name"].startswith("worker"))
        task = result.rows("instances", "--filter", "task=Physics")[0]
        questions = {
            "info": {},
            "report": {"view": "hotspots"},
            "tree": {"view": "top-down", "search": "main"},
            "stacks": {"view": "top-down"},
            "tracks": {},
            "timeline": {"width": 50, "tracks": ",".join(str(track["id"]) for track in tracks)},
            "wait": {"track": waiter["id"], "from": waiter["start_s"], "to": waiter["end_s"]},
            "instance": {"id": task["id"]},
            "histogram": {"of": "tasks"},
        }
        return {
            "API routes": re.findall(r"/api/\w+", refusal),
            **{
                f"fields of /api/{route}": sorted(fields(server.ask(route, **parameters)))
                for route, parameters in questions.items()
            },
        }


def of_headers(prefix):
    """A program that was built with an old header also needs its layout and its entry point."""
    headers = sorted((prefix / "include").rglob("*.h"))
    text = "".join(header.read_text() for header in headers)
    macros = re.findall(r"^#(?:define|ifndef) (HOTSPUR_\w*[A-Z](?:\(.*?\))?)\s", text, re.M)
    layouts = re.findall(r"^(?:enum|struct hotspur_(?:site|agent)) {\n(.*?)^}", text, re.M | re.S)
    return {
        "headers": [str(header.relative_to(prefix / "include")) for header in headers],
        "macros": list(dict.fromkeys(macros)),
        "names that the header looks up": sorted(set(re.findall(r'"(hotspur_\w+)"', text, re.I))),
        "layout of the agent's interface": [
            line.strip(" ,;") for layout in layouts for line in layout.splitlines()
        ],
    }


def of_format():
    """From the manual, which test_result_file.py holds to the schema."""
    manual = (ROOT / "docs" / "format.md").read_text()
    tables = dict(re.findall(r"^\| `(\w+)` \| (?:list|keyed|events) \|(.*?)\|", manual, re.M))
    return {
        "tables of the format": list(tables),
        **{f"stored columns of {name}": re.findall(r"`(\w+)`", tables[name]) for name in tables},
    }


def collect(result):
    """Lists of names, by title. `result` is a copy of tests/golden/every-table.hsp."""
    names = of_help(result.hotspur)
    names.update(of_reports(result, names["views"], names["SQL tables"]))
    prefix = result.hotspur.executable.parents[1]
    return {**names, **of_api(result), **of_headers(prefix), **of_format()}
