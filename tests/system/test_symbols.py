"""Names from symbol tables and separate debug files, and what happens where there are none."""

import os
import re
import shutil
import subprocess

import pytest

import chains
from chains import SOURCES, Chosen, instructions, markers, resolved
from harness import Hotspur, tool


def build_pair(folder, *flags, compiler="gcc"):
    """caller.c, and library.c as its library."""
    common = [compiler, "-O2", "-g", "-w", *flags]
    order = ["-fno-toplevel-reorder"] if compiler == "gcc" else []
    tool(*common, *order, "-shared", "-fPIC", SOURCES / "library.c", "-o", "libwork.so", cwd=folder)
    links = ["-L.", "-lwork", f"-Wl,-rpath,{folder}"]
    tool(*common, SOURCES / "caller.c", *links, "-o", "caller", cwd=folder)
    return folder / "caller", folder / "libwork.so"


def build_busy(folder, name, *flags):
    tool("gcc", "-O2", "-g", SOURCES / "busy.c", *flags, "-o", folder / name)
    (folder / name).chmod(0o777)
    return folder / name


def symbol_address(binary, name):
    return int(re.search(rf"^(\w+) . {name}$", tool("nm", binary), re.MULTILINE)[1], 16)


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "-no-pie -fno-pie",
        "-Wl,-z,now",
        "-fcf-protection -Wl,-z,ibtplt",
        "-fuse-ld=gold",
        "-fuse-ld=lld",
        "-fuse-ld=lld -fcf-protection -Wl,-z,force-ibt",
        "-m32",
        "-m32 -no-pie -fno-pie",
    ],
)
def test_every_kind_of_stub_is_named(hotspur, folder, flags):
    caller, _ = build_pair(folder, *flags.split())
    code = instructions(caller)
    (call,) = [
        i for i in code if i.symbol == "call_often" and re.match(r"call(?!.*pc_thunk)", i.text)
    ]
    stub = int(call.text.split()[1], 16)
    sections = [f"-j{name}" for name in re.findall(r"\.plt\S*", tool("readelf", "-SW", caller))]
    found = resolved(hotspur, caller, [i.address for i in instructions(caller, *sections)])
    assert found[stub][0].function == "trivial@plt"
    names = {chain[0].function for chain in found.values()}
    assert "strlen@plt" in names or "strtol@plt" in names
    assert all(name.endswith("@plt") or name == ".plt" for name in names)


def test_stubs_of_indirect_functions_are_named(hotspur, workloads):
    binary = workloads.build("symbols/busy.c", "-static")
    found = resolved(hotspur, binary, [i.address for i in instructions(binary, "-j.plt")])
    assert {"memcpy@plt", "strlen@plt"} <= {chain[0].function for chain in found.values()}


def test_a_stub_is_under_its_true_caller(hotspur, folder):
    caller, _ = build_pair(folder)
    stacks = hotspur.record(caller, options=["-F", "4000"]).stacks()
    in_stub = [stack for stack in stacks if stack[-1] == "trivial@plt"]
    if not in_stub:
        pytest.skip("this CPU took no interrupt on the stub's jump")
    assert {stack[-2] for stack in in_stub} == {"call_often"}


@pytest.mark.parametrize("flags", ["-pie", "-no-pie"])
def test_lld_load_bias(hotspur, folder, flags):
    caller, _ = build_pair(folder, "-fuse-ld=lld", *{"-no-pie"} & {flags}, compiler="clang")
    stacks = hotspur.record(caller, 200_000_000).stacks()
    assert max(stacks, key=stacks.get)[-3:] == ("main", "exported_entry", "hidden_hot")


def test_stripped_code_never_takes_a_neighbours_name(hotspur, folder):
    caller, library = build_pair(folder)
    start = symbol_address(library, "hidden_hot")
    assert symbol_address(library, "exported_cold") < start
    tool("strip", library)
    result = hotspur.record(caller, 200_000_000)
    times = result.times()
    assert max(times, key=times.get) == f"libwork.so+{start:#x}"
    assert "exported_cold" not in times and "exported_entry" in result.times(column="total_s")
    assert re.search(r"libwork\.so has no symbols.* -g ", result.warnings())


def test_code_without_symbols_or_unwind_entries_is_not_scattered(hotspur, folder):
    _, library = build_pair(folder, "-fno-asynchronous-unwind-tables", "-g0")
    addresses = [i.address for i in instructions(library) if i.symbol == "hidden_hot"]
    tool("strip", library)
    chosen = Chosen(hotspur, library, addresses)
    chosen.resolve()
    assert chosen.functions() == {f"libwork.so+{addresses[0] & ~0xFFF:#x}"}


def test_a_system_program_without_symbols_names_its_package(hotspur):
    program = os.path.realpath(shutil.which("bzip2"))
    chosen = Chosen(hotspur, program, [i.address for i in instructions(program, "-j.text")])
    chosen.resolve()
    if "main" in chosen.functions() or not shutil.which("dpkg"):
        pytest.skip("needs Debian's bzip2 without its debug package")
    assert "bzip2-dbgsym" in hotspur.open(chosen.path).warnings()


def test_embedded_symbols(hotspur, folder):
    _, library = build_pair(folder)
    marks = markers(library)
    tool("objcopy", "--only-keep-debug", library, folder / "mini")
    tool("objcopy", "-S", "--keep-symbol=hidden_hot", folder / "mini")
    tool("xz", folder / "mini")
    tool("objcopy", "-S", "--add-section", f".gnu_debugdata={folder}/mini.xz", library)
    found = resolved(hotspur, library, [marks[1][0], marks[2][0]])
    assert [chain[0].function for chain in found.values()] == ["hidden_hot", "exported_entry"]


def split_off_debug_file(binary):
    debug_file = binary.with_suffix(".debug")
    tool("objcopy", "--only-keep-debug", binary, debug_file)
    tool("objcopy", "-S", f"--add-gnu-debuglink={debug_file}", binary)
    return debug_file


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_debug_link_with_several_code_segments(hotspur, folder, build_id):
    flags = ["-ffunction-sections", "-c"]
    tool(
        "objcopy",
        "--rename-section",
        ".text.first_build=.far",
        build_busy(folder, "busy.o", *flags),
    )
    binary = folder / "app"
    links = ["-Wl,--section-start=.far=0x800000", f"-Wl,--build-id={build_id}"]
    tool("gcc", folder / "busy.o", *links, "-o", binary)
    assert symbol_address(binary, "first_build") == 0x800000
    debug_file = split_off_debug_file(binary)
    result = hotspur.record(binary)
    stacks = result.stacks()
    assert max(stacks, key=stacks.get)[-3:] == ("main", "run", "first_build")
    assert str(SOURCES / "busy.c") in result.times(key="file")

    tool(
        "objcopy",
        "--only-keep-debug",
        build_busy(folder, "next", "-DNAME=second_build"),
        debug_file,
    )
    result = hotspur.record(binary)
    assert not {"first_build", "second_build"} & set(result.times())
    reason = "CRC" if build_id == "none" else "build id"
    assert re.search(rf"app\.debug was refused.*{reason}", result.warnings())


def test_folded_code_is_counted_once_and_marked(hotspur, workloads):
    flags = ["-ffunction-sections", "-fuse-ld=lld", "-Wl,--icf=all"]
    binary = workloads.build("symbols/twins.c", *flags, compiler="clang")
    assert symbol_address(binary, "twin_idle") == symbol_address(binary, "twin_busy")
    ((frame,),) = resolved(hotspur, binary, markers(binary)[1]).values()
    assert frame.flags & chains.FOLDED
    assert {frame.function, frame.aliases} == {"twin_idle", "twin_busy"}
    result = hotspur.record(binary)
    times = result.times()
    assert max(times, key=times.get) == frame.function and frame.aliases not in times
    assert frame.aliases in result.text("hotspots") + result.warnings("hotspots")


def test_libc_goes_by_its_public_names_and_has_lines(hotspur, workloads):
    binary = workloads.build("symbols/allocating.c", "-fno-builtin")
    result = hotspur.record(binary)
    rows = result.rows("hotspots", "--group-by", "function,file", "--filter", "module~^libc")
    places = {(row["function"], os.path.basename(row["file"] or "")) for row in rows}
    names = {name for name, _ in places}
    if "_int_malloc" not in names:
        pytest.skip("libc6-dbg does not match the installed libc")
    assert {("malloc", "malloc.c"), ("free", "malloc.c")} <= places
    assert not [name for name in names if re.search(r"__GI_|__libc_malloc|\.part|\.cold|@@", name)]


def test_names_that_explode_are_short_and_distinct(hotspur, workloads):
    binary = workloads.build("symbols/explosion.cpp", "-g0", "-fno-ipa-icf")
    frames = [chain[0] for chain in resolved(hotspur, binary, markers(binary)[1]).values()]
    assert len({frame.function for frame in frames}) == 2
    for frame in frames:
        assert frame.function.startswith("hot<pair<pair<") and len(frame.function) < 200
        assert frame.aliases in tool("nm", binary) and frame.aliases.startswith("_Z3hot")


def test_a_binary_that_is_deleted_or_rebuilt_keeps_its_names(hotspur, folder):
    binary = build_busy(folder, "app")
    build_busy(folder, "next", "-DNAME=second_build")
    result = hotspur.record(binary, "mv next app; sleep 0.5")
    assert "first_build" in result.times() and "second_build" not in result.times()
    assert str(SOURCES / "busy.c") in result.times(key="file")


def test_a_binary_that_is_overwritten_gives_no_names_of_the_new_build(hotspur, folder):
    build_busy(folder, "app")
    build_busy(folder, "next", "-DNAME=second_build")
    result = hotspur.record("sh", "-c", "./app 'sleep 0.5' && cat next >app")
    assert "second_build" not in result.times()
    assert "app changed during the recording" in result.warnings()


def test_a_mount_namespace_gives_the_names_of_what_ran(hotspur, folder):
    build_busy(folder, "app")
    build_busy(folder, "next", "-DNAME=second_build")
    command = ["unshare", "-rmpf", "sh", "-c", "mount --bind next app && exec ./app 'sleep 0.5'"]
    if subprocess.run(command, capture_output=True, **hotspur.process_options()).returncode:
        pytest.skip("an ordinary user cannot make namespaces here")
    times = hotspur.record(*command).times()
    assert "second_build" in times and "first_build" not in times


def test_kernel_functions_are_named_for_root(executable, folder):
    with open("/proc/kallsyms") as listing:
        symbols = [line.split() for line in listing]
    if os.geteuid() != 0 or not any(int(symbol[0], 16) for symbol in symbols):
        pytest.skip("the kernel's addresses are hidden")
    hotspur = Hotspur(executable, folder, privileged=True)
    command = ["dd", "if=/dev/zero", "of=/dev/null", "bs=64k", "count=50000"]
    result = hotspur.record(*command, options=["--no-resolve"])
    hotspur.run("resolve", result.path)
    rows = [row for row in result.rows("hotspots") if "kernel" in row["module"] and row["samples"]]
    if not rows:
        pytest.skip("root cannot sample the kernel here")
    assert rows[0]["function"] in {symbol[2].split(".")[0] for symbol in symbols}
