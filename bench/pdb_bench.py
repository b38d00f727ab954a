"""Resolving addresses by a large PDB, beside llvm-symbolizer."""

import random
import shutil
import struct
import subprocess
from collections.abc import Iterator
from pathlib import Path

from harness import ROOT, Bench, Figure, times_as_much

UNIT_COUNT = 600
CODE_VADDR = 0x140001000
CLANG = ["clang", "--target=x86_64-pc-windows-msvc", "-std=c++17", "-O2", "-g", "-gcodeview"]
LINK = ["lld-link", "/debug", "/nodefaultlib", "/entry:start", "/subsystem:console"]


def build_program(bench: Bench) -> Path:
    units = [bench.folder / f"unit{number}.obj" for number in range(UNIT_COUNT)]
    subprocess.run([*CLANG, "-c", ROOT / "bench" / "large_pdb.cpp", "-o", units[0]], check=True)
    for unit in units[1:]:
        shutil.copy(units[0], unit)
    subprocess.run([*LINK, "/out:large.exe", *units], check=True, cwd=bench.folder)
    return bench.folder / "large.exe"


def code_bytes(program: Path) -> int:
    data = program.read_bytes()
    size: int = struct.unpack_from("<I", data, data.index(b".text\0") + 8)[0]
    return size


def run(bench: Bench) -> Iterator[Figure]:
    program = build_program(bench)
    size_mb = program.with_suffix(".pdb").stat().st_size / 1e6
    for count in [100, 50_000]:
        offsets = sorted(random.Random(1).sample(range(code_bytes(program)), count))
        listing = "\n".join(hex(CODE_VADDR + offset) for offset in offsets)
        (bench.folder / "addresses").write_text(listing)
        result = bench.folder / f"{count}.hsp"
        write = [ROOT / "build" / "tests" / "address_result", "write", program, result]
        subprocess.run(list(map(str, write)), input=listing, text=True, check=True)
        result.chmod(0o666)
        ours = bench.run(bench.hotspur, "resolve", "-q", result)
        peer = bench.run("sh", "-c", 'exec llvm-symbolizer -e "$0" <addresses', program)
        name = f"Resolving {count:,} addresses by a PDB of {size_mb:.0f} MB"
        yield times_as_much(name, ours.wall_s, peer.wall_s, "s", 1)
