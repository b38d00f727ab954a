"""Text files that users write read the same however they were saved."""

import codecs
import os
import subprocess
from pathlib import Path

import pytest

from harness import NOBODY, Hotspur, tool
from perf_file import MS, PerfFile

NAME = "café_œuvre"  # Latin-1 has the first of these letters, and Windows-1252 both.
WAYS = {
    "UTF-8": str.encode,
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "Notepad": lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
    "UTF-16BE": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "unmarked UTF-16": lambda text: text.encode("utf-16-le"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "no final newline": lambda text: text.rstrip().encode(),
}
LIST_WAYS = {
    **WAYS,
    "blanks": lambda text: ("\n" + text).replace("\n", " \t\n  ").encode(),
    "tabs": lambda text: text.replace(" ", "\t").encode(),
}
SOURCE = f"""\
/* One loop. */
__attribute__((noinline)) void {NAME}(void)
{{
    for (volatile int i = 0; i < 1 << 26; i++) {{}} /* 5 € */
}}
int main(void) {{ {NAME}(); return 0; }}
"""


@pytest.fixture(scope="module")
def unresolved(executable, shared_folder):
    """clang notes the checksum of the source, which the copies must pass for."""
    source = shared_folder / "saved.c"
    source.write_bytes(SOURCE.encode())
    tool("clang", "-O1", "-g", source, "-o", source.with_suffix(""))
    source.unlink()
    return Hotspur(executable, shared_folder).record(source.with_suffix(""))


@pytest.mark.parametrize("way", LIST_WAYS)
def test_a_class_table(unresolved, folder, way):
    table = folder / "classes"
    table.write_bytes(LIST_WAYS[way](f"overhead other\n# A note.\nspin {NAME}\n"))
    assert unresolved.times("--classes", table, column="spin_s")[NAME] == unresolved.times()[NAME]


@pytest.mark.parametrize("way", WAYS)
def test_a_source_file(hotspur, unresolved, folder, way):
    result = hotspur.open("copy.hsp")
    result.path.write_bytes(unresolved.path.read_bytes())
    result.path.chmod(0o666)
    (folder / "saved.c").write_bytes(WAYS[way](SOURCE))
    hotspur.run("resolve", result.path, "--source-dir", folder)
    report = result.json("source", "--function", NAME)
    shown = {row["line"]: row["text"] for row in report["rows"] if row["line"]}
    assert 4 in shown and shown == {line: SOURCE.split("\n")[line - 1] for line in shown}
    assert way == "no final newline" or not any("changed" in text for text in report["warnings"])


@pytest.mark.parametrize("way", LIST_WAYS)
def test_a_perf_map(hotspur, folder, way):
    """It is longer than the pieces in which it is read."""
    starts = range(0x10000, 0x10000 + 16 * 20000, 16)
    names = {start: f"{NAME}_{start}" for start in [starts[0], starts[15000], starts[-1]]}
    lines = [f"{start:x} 10 {names.get(start, 'cold')}\n" for start in starts]
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as owner:  # It reserves an id.
        file = PerfFile(host=os.uname().nodename)
        for start in names:
            file.sample(owner.pid, MS, start)
        perf_map = Path(f"/tmp/perf-{owner.pid}.map")
        try:
            perf_map.write_bytes(LIST_WAYS[way]("".join(lines)))
            if os.geteuid() == 0:
                os.chown(perf_map, NOBODY, NOBODY)
            report = hotspur.open(file.write(folder / "perf.data")).json("hotspots")
        finally:
            perf_map.unlink()
    assert {row["function"] for row in report["rows"] if row["samples"]} == set(names.values())
    assert not any("not read in full" in text for text in report["warnings"])
