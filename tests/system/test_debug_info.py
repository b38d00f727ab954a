"""Inline chains and lines under real toolchains, against what the source says."""

import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

import chains
from chains import (
    SOURCES,
    Chosen,
    brief,
    build_id_of,
    instructions,
    line_of,
    markers,
    peer_chains,
    resolved,
)
from harness import RUSTC, tool

LIBC = Path("/lib/x86_64-linux-gnu/libc.so.6")


def build_nested(folder, compiler, *flags, name="app"):
    """Compiles in separate steps, so that .dwo files have the same names under every compiler."""
    for unit in ["other", "nested"]:
        tool(compiler, "-O2", "-g", *flags, "-w", "-c", SOURCES / f"{unit}.c", cwd=folder)
    tool(compiler, "-O2", "-g", "other.o", "nested.o", *flags, "-w", "-o", name, cwd=folder)
    return folder / name


def place(function, source, text):
    return (function, source, line_of(source, text))


IN_HOST = place("host", "nested.c", "from host")
NESTED_TRUTH = {
    1: [
        place("innermost", "inner.h", "MARK(1)"),
        place("middle", "nested.c", "from middle"),
        IN_HOST,
    ],
    2: [place("middle", "nested.c", "MARK(2)"), IN_HOST],
    3: [place("host", "nested.c", "MARK(3)")],
    4: [place("host", "nested.c", "MARK(4)")],
    5: [place("complain", "nested.c", "MARK(5)")],
    6: [place("other_helper", "other.c", "MARK(6)"), place("other_unit", "other.c", "from other")],
}


def marked_chains(hotspur, binary):
    marks = markers(binary)
    found = resolved(hotspur, binary, sum(marks.values(), []))
    return {mark: [found[address] for address in addresses] for mark, addresses in marks.items()}


def check_nested(hotspur, binary, is_lto=False):
    found = marked_chains(hotspur, binary)
    for mark, truth in NESTED_TRUTH.items():
        if is_lto and mark == 6:
            truth = [*truth, place("main", "nested.c", "+ other_unit")]
        for chain in found[mark]:
            assert brief(chain) == truth
            assert {Path(frame.file).parent for frame in chain} == {SOURCES}


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize(
    "flags",
    [
        "-gdwarf-3",
        "-gdwarf-4 -no-pie",
        "-gdwarf-5 -fuse-ld=gold",
        "-gdwarf-5 -gdwarf64",
        "-gdwarf-5 -fuse-ld=lld",
        "-fuse-ld=lld -no-pie",
        "-fuse-ld=lld -shared -fPIC",
        "-gdwarf-4 -gsplit-dwarf",
        "-gdwarf-5 -gsplit-dwarf -ffunction-sections",
        "-g1",
        "-O0",
        "-m32",
    ],
)
def test_chains_match_the_source(hotspur, folder, compiler, flags):
    check_nested(hotspur, build_nested(folder, compiler, *flags.split()))


@pytest.mark.parametrize("command", ["gcc -flto", "clang -flto -fuse-ld=lld"])
def test_lto_inlines_across_units(hotspur, folder, command):
    check_nested(hotspur, build_nested(folder, *command.split()), is_lto=True)


@pytest.mark.parametrize("method", ["zlib", "zlib-gnu", "zstd"])
def test_compressed_sections(hotspur, folder, method):
    binary = build_nested(folder, "gcc")
    tool("objcopy", f"--compress-debug-sections={method}", binary)
    assert re.search(r"\.zdebug_info|\.debug_info .* C ", tool("readelf", "-SW", binary))
    check_nested(hotspur, binary)


@pytest.mark.parametrize("compiler, version", [("gcc", 4), ("gcc", 5), ("clang", 4), ("clang", 5)])
def test_a_package_stands_in_for_split_units(hotspur, folder, compiler, version):
    binary = build_nested(
        folder, compiler, "-gsplit-dwarf", f"-gdwarf-{version}", "-ffunction-sections"
    )
    tool("llvm-dwp", "other.dwo", "nested.dwo", "-o", "app.dwp", cwd=folder)
    for unit in folder.glob("*.dwo"):
        unit.unlink()
    check_nested(hotspur, binary)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_without_split_units_names_and_lines_remain(hotspur, folder, compiler):
    binary = build_nested(folder, compiler, "-gsplit-dwarf")
    (folder / "kept").mkdir()
    shutil.move(folder / "nested.dwo", folder / "kept")
    address = markers(binary)[2][0]
    chosen = Chosen(hotspur, binary, [address])
    chosen.resolve()
    assert brief(chosen.chains()[address]) == [place("host", "nested.c", "MARK(2)")]
    assert "nested.dwo is missing" in hotspur.open(chosen.path).warnings()

    shutil.copy(folder / "other.dwo", folder / "nested.dwo")
    assert "nested.dwo was refused" in chosen.resolve()
    chosen.resolve("--search-dir", "kept")
    assert brief(chosen.chains()[address]) == NESTED_TRUTH[2]
    assert "nested.dwo" not in hotspur.open(chosen.path).warnings()


@pytest.mark.parametrize("options, link", [([], ".gnu_debugaltlink"), (["-5"], ".debug_sup")])
def test_dwz_shared_file(hotspur, folder, options, link):
    binary = build_nested(folder, "gcc")
    shutil.copy(binary, folder / "twin")
    tool("dwz", *options, "-m", "shared.debug", "app", "twin", cwd=folder)
    assert link in tool("readelf", "-SW", binary)
    (folder / "shared.debug").chmod(0o644)
    check_nested(hotspur, binary)

    (folder / "shared.debug").unlink()
    chosen = Chosen(hotspur, binary, markers(binary)[1])
    assert "shared.debug, which is missing" in chosen.resolve()
    assert chosen.functions() == {"host"}


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld"])
@pytest.mark.parametrize("command", ["gcc -gdwarf-4", "gcc -gdwarf-5", "clang -gdwarf-5"])
def test_discarded_code_claims_nothing(hotspur, workloads, command, linker):
    compiler, version = command.split()
    flags = [version, f"-fuse-ld={linker}", "-ffunction-sections", "-Wl,--gc-sections"]
    others = [SOURCES / "nested.c", SOURCES / "other.c"]
    binary = workloads.build("symbols/discarded.c", *others, *flags, compiler=compiler)
    assert "dead_function" not in tool("nm", binary)
    check_nested(hotspur, binary)
    code = instructions(binary)
    found = resolved(hotspur, binary, [instruction.address for instruction in code])
    for instruction in code:
        for frame in found[instruction.address]:
            assert "dead" not in frame.function
            assert not frame.file.endswith("discarded.c") or instruction.symbol == "keeps_the_unit"


def test_code_of_line_0_takes_its_neighbours_line(hotspur, workloads):
    binary = workloads.build("symbols/line_zero.c", "-gdwarf-4", compiler="clang")
    (address,) = markers(binary)[2]
    assert peer_chains(["llvm-symbolizer"], binary, [address])[address][0][2] == 0
    assert brief(marked_chains(hotspur, binary)[2][0]) == [place("main", "line_zero.c", "MARK(1)")]


@pytest.mark.parametrize(
    "command", ["g++", "clang++", "g++ -flto", "g++ -gsplit-dwarf -fdebug-types-section"]
)
def test_cpp_names_are_qualified(hotspur, workloads, command):
    compiler, *flags = command.split()
    binary = workloads.build("symbols/templates.cpp", *flags, compiler=compiler)
    found = marked_chains(hotspur, binary)
    names = {mark: [[frame.function for frame in chain] for chain in found[mark]] for mark in found}
    assert names[1] == [["geometry::Grid<int>::at", "geometry::sum<int>"]]
    assert found[1][0][0].parameters == "(int) const"
    assert names[2] == [["(anonymous namespace)::Hidden::step", "main"]]
    assert re.fullmatch(r"main::.+::operator\(\)", names[3][0][0])
    assert names[5] == [["Member::Member", "Implicit::Implicit", "main"]]
    assert sorted(map(len, names[4])) == [1, 2]
    inlined_or_not = {chain[0][:2] for chain in found[4]}
    assert inlined_or_not == {("(anonymous namespace)::both_ways", "(long)")}


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_intrinsics_and_wrappers_go_to_the_users_line(hotspur, workloads, compiler, level):
    binary = workloads.build("symbols/intrinsics.c", "-mavx", level, compiler=compiler)
    code = instructions(binary, "--disassemble=kernel")
    found = resolved(hotspur, binary, [instruction.address for instruction in code])
    assert {place[:2] for chain in found.values() for place in brief(chain)} == {
        ("kernel", "intrinsics.c")
    }
    assert all(chain[0].line for chain in found.values())
    roots = [instruction.address for instruction in code if "vsqrtps" in instruction.text]
    assert {found[address][0].line for address in roots} == {line_of("intrinsics.c", "_sqrt_ps")}
    assert found[markers(binary)[1][0]][0].line == line_of("intrinsics.c", "from kernel")

    flags = found[roots[0]][0].flags
    assert flags & (chains.BY_GCC if compiler == "gcc" else chains.BY_CLANG)
    assert bool(flags & chains.UNOPTIMISED) == (level == "-O0")


@pytest.mark.parametrize("mangling", [[], ["-Csymbol-mangling-version=v0"]])
def test_rust(hotspur, folder, mangling):
    tool(RUSTC, "-O", "-g", *mangling, "--crate-name=demo", SOURCES / "crate.rs", cwd=folder)
    binary = folder / "demo"
    (mark,) = markers(binary)[1]
    (root,) = [i.address for i in instructions(binary) if "sqrtps" in i.text and "host" in i.symbol]
    found = resolved(hotspur, binary, [mark, root])
    step = "<demo::shapes::Grid>::step" if mangling else "demo::shapes::Grid::step"
    assert brief(found[mark]) == [
        place(step, "crate.rs", "0x7a7a0001"),
        place("demo::host", "crate.rs", "Grid.step()"),
    ]
    assert brief(found[root]) == [place("demo::host", "crate.rs", "_mm_sqrt_ps(")]
    assert found[root][0].flags == chains.BY_RUSTC


def test_fortran(hotspur, workloads):
    binary = workloads.build("symbols/physics.f90", "-shared", "-fPIC")
    code = instructions(binary)
    root, division = (
        next(i.address for i in code if name in i.text) for name in ["sqrtss", "divss"]
    )
    found = resolved(hotspur, binary, [root, division])
    assert brief(found[root]) == [
        place("physics::speed", "physics.f90", "sqrt("),
        place("physics::advance", "physics.f90", "+ speed(x)"),
    ]
    assert brief(found[division]) == [place("scale_down", "physics.f90", "3.0 / x")]


def kind_of_difference(ours, llvm, gnu):
    """Compares files and lines. Names are left aside: each tool picks its own alias."""
    mine, by_llvm, by_gnu = ([place[1:] for place in chain] for chain in [ours, llvm, gnu])
    if mine == by_llvm == by_gnu:
        return "none"
    if not any(line for _, line in mine + by_llvm):
        return "padding, which has no line"
    if mine == by_llvm and [line for _, line in mine] == [line for _, line in by_gnu]:
        return "addr2line names the unit's file where DWARF 5 means the included one"
    if mine == [place for place in by_llvm if not place[0].endswith("intrin.h")]:
        return "we charge an intrinsic to the line that uses it"
    callees = [None] + [name for name, *_ in gnu]
    if mine == [
        place for place, (name, *_), callee in zip(by_llvm, gnu, callees) if name != callee
    ]:
        return "we show no call where gcc split a function and inlined one part into the other"
    return f"unexplained: {ours} {llvm} {gnu}"


def test_libc_agrees_with_llvm_symbolizer_and_addr2line(hotspur):
    build_id = build_id_of(LIBC)
    debug_file = Path(f"/usr/lib/debug/.build-id/{build_id[:2]}/{build_id[2:]}.debug")
    if not debug_file.exists():
        pytest.skip("libc6-dbg does not match the installed libc")
    addresses = [instruction.address for instruction in instructions(LIBC, "-j.text")[::60]]
    ours = resolved(hotspur, LIBC, addresses)
    llvm = peer_chains(["llvm-symbolizer"], debug_file, addresses)
    gnu = peer_chains(["addr2line"], debug_file, addresses)
    kinds = Counter(kind_of_difference(brief(ours[at]), llvm[at], gnu[at]) for at in addresses)
    assert not [kind for kind in kinds if kind.startswith("unexplained")]
    assert kinds["none"] > 0.85 * len(addresses) > 3000
    assert sum(len(chain) > 1 for chain in ours.values()) > 500
