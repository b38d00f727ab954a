"""The man page is sound roff, and says all that --help does."""

import os
import re
import subprocess

from harness import tool


def words(text):
    return " ".join(text.split())


def test_groff_has_no_complaint(executable):
    page = executable.parents[1] / "share/man/man1/hotspur.1"
    done = subprocess.run(["groff", "-man", "-Tutf8", "-ww", "-z", page], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


def test_it_holds_each_command_s_help(hotspur):
    environment = {"PATH": os.environ["PATH"], "MANWIDTH": "1000", "LC_ALL": "C.UTF-8"}
    page = tool(
        "man", "-M", hotspur.executable.parents[1] / "share/man", "hotspur", env=environment
    )
    assert hotspur.run("--version").stdout.strip() in page
    sections = dict(re.findall(r"(?m)^(\S.*)\n((?: .*\n|\n)*)", page))

    for command in hotspur.commands():
        usage, text = hotspur.run(command, "--help").stdout.split("\n", 1)
        section = words(sections[f"HOTSPUR {command.upper()}"])
        assert section.endswith(words(text.replace("\nOptions:\n", "\n")))
        assert words(usage.removeprefix("Usage:").split("   or   ")[0]) in section
    vtune = hotspur.run("-help").stdout.split("Actions and options:")[1].split("Examples:")[0]
    assert words(vtune) in words(sections["VTUNE'S COMMAND LINE"])
