"""Builds Windows programs with PDBs by clang and lld-link, and looks into those."""

import re
import struct
from pathlib import Path

from harness import SHARED, WORKLOADS, line_holding, tool

SOURCES = WORKLOADS / "pdb"
BY_MICROSOFT = SHARED / "pdb"
TARGETS = {64: "x86_64-pc-windows-msvc", 32: "i686-pc-windows-msvc"}
IMPORTS = {64: "ExitProcess\nGetTickCount", 32: "ExitProcess@4\nGetTickCount@0"}
DEBUG = ("-O2", "-g", "-gcodeview")


def compile_unit(folder, source, *flags, bits=64, output="app.obj"):
    options = ["-w", "-ffunction-sections", "-fno-rtti", "-fno-exceptions", "-std=c++17"]
    target = f"--target={TARGETS[bits]}"
    tool("clang", target, *options, *flags, "-c", SOURCES / source, "-o", folder / output)
    return folder / output


def link(folder, *inputs, bits=64, flags=("/debug",)):
    (folder / "kernel32.def").write_text(f"LIBRARY kernel32.dll\nEXPORTS\n{IMPORTS[bits]}\n")
    machine = "i386:x86-64" if bits == 64 else "i386"
    tool("llvm-dlltool", "-k", "-m", machine, "-d", "kernel32.def", "-l", "k.lib", cwd=folder)
    options = ["/nodefaultlib", "/entry:start", "/subsystem:console", "/out:app.exe"]
    tool("lld-link", *options, *flags, *inputs, "k.lib", cwd=folder)
    return folder / "app.exe"


def build(folder, source="app.cpp", compiler_flags=DEBUG, bits=64, flags=("/debug",)):
    folder.mkdir(exist_ok=True)
    unit = compile_unit(folder, source, *compiler_flags, bits=bits)
    return link(folder, unit, bits=bits, flags=flags)


def build_edited(folder, edit, compiler_flags=DEBUG):
    """Of app.cpp, with its assembly passed through `edit`."""
    assembly = compile_unit(folder, "app.cpp", *compiler_flags, "-S", output="app.s")
    assembly.write_text(edit(assembly.read_text()))
    return link(folder, compile_unit(folder, assembly))


def line_of(source, text):
    return line_holding(SOURCES / source, text)


def image_base(binary):
    return int(re.search(r"ImageBase: (\w+)", tool("llvm-readobj", "-h", binary))[1], 16)


def code_start(binary):
    return image_base(binary) + 0x1000


def store_key(pdb):
    """The name of its folder in a symbol store."""
    summary = tool("llvm-pdbutil", "dump", "-summary", pdb)
    guid = re.search(r"GUID: \{(.*)\}", summary)[1].replace("-", "")
    return guid + format(int(re.search(r"Age: (\d+)", summary)[1]), "X")


def publics(binary):
    """The address of each public symbol in the first section."""
    listing = tool("llvm-pdbutil", "dump", "-publics", binary.with_suffix(".pdb"))
    found = re.findall(r"S_PUB32 .*?`(.*)`\n.*addr = 0001:(\d+)", listing)
    start = code_start(binary)
    return {symbol: start + int(offset) for symbol, offset in found}


def symbolizer_chains(binary, addresses):
    """As llvm-symbolizer has them: (function, file name, line), innermost first."""
    command = ["llvm-symbolizer", "--functions=short", "--addresses", "-e", binary]
    found = {}
    for answer in tool(*command, input="\n".join(map(hex, addresses))).strip().split("\n\n"):
        address, *lines = answer.splitlines()
        places = [line.replace("\\", "/").rsplit(":", 2) for line in lines[1::2]]
        found[int(address, 16)] = [
            (name, Path(file).name, int(line)) for name, (file, line, _) in zip(lines[::2], places)
        ]
    return found


def separate(pdb, name, parent_offset):
    """Turns a function's record into one of code separated from another, as only MSVC writes."""
    data = bytearray(pdb.read_bytes())
    (body,) = [
        match.end()
        for match in re.finditer(rb"\x10\x11(?=.{35}" + name.encode() + rb"\0)", data, re.DOTALL)
    ]
    scope, end, _, size, _, _, _, offset, section = struct.unpack_from("<8IH", data, body)
    fields = (0x1132, scope, end, size, 0, offset, parent_offset, section, section)
    struct.pack_into("<H6I2H", data, body - 2, *fields)
    pdb.write_bytes(data)
