"""Includes point one way, and only the OS files know the operating system."""

import re

from harness import ROOT

SOURCE = ROOT / "src"
OS_HEADERS = re.compile(r"#include <((?:sys|linux|asm)/.*|(?:unistd|pthread|fcntl|windows)\.h)>")


def declared_layers():
    """What each layer may include besides itself and base, by the table in ARCHITECTURE.md."""
    page = (ROOT / "ARCHITECTURE.md").read_text()
    table = page[page.index("| Layer |") :].split("\n\n")[0]
    layers = {}
    for name, cell in re.findall(r"^\| `(\w+)/` \|.*\|(.*)\|$", table, re.MULTILINE):
        is_all = cell.strip() == "all above but agent"
        layers[name] = set(layers) - {"agent"} if is_all else set(re.findall(r"\w+", cell))
        assert layers[name] <= set(layers) - {name}
    return layers


def sources():
    paths = sorted(SOURCE.rglob("*.[ch]"))
    assert paths
    return [(path.relative_to(SOURCE), path.read_text()) for path in paths]


def test_includes_point_one_way():
    layers = declared_layers()
    wrong = [
        f"{path} includes {header}"
        for path, text in sources()
        for header in re.findall(r'#include "(.*)"', text)
        if ".." in header
        or header.split("/")[0] not in ["base", path.parts[0], *layers[path.parts[0]]]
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
