"""Asks hotspur, and other tools, what chosen addresses of a binary mean."""

import re
from collections import namedtuple
from pathlib import Path

from harness import BUILD, WORKLOADS, line_holding, tool

SOURCES = WORKLOADS / "symbols"
ADDRESS_RESULT = BUILD / "tests" / "address_result"
UNNAMED, FOLDED, UNOPTIMISED, BY_GCC, BY_CLANG, BY_RUSTC = (1 << bit for bit in range(6))

Frame = namedtuple("Frame", "function parameters file line flags aliases")
Instruction = namedtuple("Instruction", "address symbol text")


def instructions(binary, *options):
    found, symbol = [], ""
    for line in tool("objdump", "-d", "--no-show-raw-insn", *options, binary).splitlines():
        if match := re.fullmatch(r"[0-9a-f]+ <(.*)>:", line):
            symbol = match[1]
        elif match := re.fullmatch(r" *([0-9a-f]+):\t(.*)", line):
            found.append(Instruction(int(match[1], 16), symbol, match[2]))
    return found


def markers(binary):
    """The addresses of the workload's MARK(N) instructions, as a list for each N."""
    found = {}
    for instruction in instructions(binary):
        if match := re.match(r"cmp +\$0x7a7a00(\w\w),", instruction.text):
            found.setdefault(int(match[1], 16), []).append(instruction.address)
    assert found
    return found


def build_id_of(binary):
    return re.search(r"Build ID: (\w+)", tool("readelf", "-n", binary))[1]


def line_of(source, text):
    return line_holding(SOURCES / source, text)


class Chosen:
    """A result with one sample at each of some addresses, and no names until it is resolved."""

    def __init__(self, hotspur, binary, addresses):
        self.hotspur = hotspur
        self.path = hotspur.folder / f"chosen-{len(list(hotspur.folder.glob('chosen-*')))}.hsp"
        listing = "\n".join(f"{address:x}" for address in addresses)
        tool(ADDRESS_RESULT, "write", binary, self.path, input=listing)
        self.path.chmod(0o666)

    def resolve(self, *options, **run_options):
        """Gives what the command said."""
        return self.hotspur.run("resolve", self.path, *options, **run_options).stderr

    def chains(self):
        """By address: the frames, innermost first."""
        found = {}
        listing = tool(ADDRESS_RESULT, "read", self.path, errors="backslashreplace")
        for row in listing.splitlines():
            address, function, parameters, file, line, flags, aliases = row.split("\t")
            frame = Frame(function, parameters, file, int(line), int(flags), aliases)
            found.setdefault(int(address, 16), []).append(frame)
        return found

    def functions(self):
        return {chain[-1].function for chain in self.chains().values()}


def resolved(hotspur, binary, addresses):
    """The chains of the addresses, which must resolve without a warning."""
    chosen = Chosen(hotspur, binary, addresses)
    assert "warning" not in chosen.resolve()
    return chosen.chains()


def brief(chain):
    return [(frame.function, Path(frame.file).name, frame.line) for frame in chain]


def peer_chains(command, binary, addresses):
    """As llvm-symbolizer or addr2line has them: (function, file name, line), innermost first."""
    listing = "\n".join(map(hex, addresses))
    lines = iter(filter(None, tool(*command, "-afi", "-e", binary, input=listing).splitlines()))
    found = {}
    for line in lines:
        if line.startswith("0x"):
            chain = found[int(line, 16)] = []
        else:
            file, number = re.match(r"(.*?):(\d+|\?)", next(lines)).groups()
            chain.append((line, Path(file).name, int(number.replace("?", "0"))))
    return found
