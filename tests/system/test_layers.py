"""Includes point one way, and only the OS files know the operating system."""

import re

from harness import ROOT

SOURCE = ROOT / "src"

# What each layer may include, besides itself and base.
ALLOWED = {
    "base": "",
    "wire": "",
    "agent": "wire",
    "store": "",
    "object": "",
    "isa": "",
    "unwind": "object",
    "symbols": "object",
    "capture": "wire isa",
    "analysis": "isa",
    "record": "wire store object isa unwind symbols capture analysis",
    "profile": "store",
    "query": "profile isa analysis",
    "render": "query profile",
    "sql": "query profile",
    "export": "query profile render sql",
    "server": "query render profile",
    "cli": "wire store object isa unwind symbols capture analysis record profile query render "
    "sql export server",
}
OS_HEADERS = re.compile(r"#include <((?:sys|linux|asm)/.*|(?:unistd|pthread|fcntl|windows)\.h)>")


def sources():
    paths = sorted(SOURCE.rglob("*.[ch]"))
    assert paths
    return [(path.relative_to(SOURCE), path.read_text()) for path in paths]


def test_includes_point_one_way():
    wrong = [
        f"{path} includes {header}"
        for path, text in sources()
        for header in re.findall(r'#include "(.*)"', text)
        if ".." in header
        or header.split("/")[0] not in ["base", path.parts[0], *ALLOWED[path.parts[0]].split()]
    ]
    assert not wrong


def test_os_headers_stay_in_os_files():
    wrong = [
        f"{path} includes {header}"
        for path, text in sources()
        for header in OS_HEADERS.findall(text)
        if path.parts[0] not in ["base", "capture", "agent"]
        or not path.stem.endswith(("_linux", "_windows"))
    ]
    assert not wrong
