"""Makes the first inputs of every fuzz target. Without recordings, they are the same every time."""

import shutil
import struct

import pdbs
from chains import build_id_of
from harness import PERF_DATA, ROOT, WORKLOADS, tool
from perf_file import KERNEL, KERNEL_NAME, MS, PerfFile

SMALL_ELF = ["-O2", "-w", "-nostdlib", "-shared", "-fPIC", "-Wl,-z,noseparate-code,-z,norelro"]
SECOND = 1_000_000_000

TEXTS = {
    "perf_map": ["10000 40 first\n0x10020 0x100 LazyCompile:*f /a.js:1:2\r\n10000 80 other\nx\n"],
    "kallsyms": ["ffffffff81000000 T _text\nffffffff81000040 t idle\nffffffffc0000000 t f\t[m]\n"],
    "class_table": [
        "\ufeffspin my_wait* # why\r\noverhead libgomp*!*a*b\nuser /usr/lib/\nruntime *operator!\n"
    ],
    "event_list": ["cycles:upp,{r01cb,cpu/event=0x3c,edge,name=x/k}:S,page-faults/period=5/"],
    "filters": [
        "\0text?view=hotspots&filter=function~^(a|m)[a-z]*.{1,3}&group-by=thread,line",
        "\0json?view=tasks&filter=meta.level >= 0x2&sort=count:asc&from=0.001&to=1e3",
        "\1csv?view=callers&function=f<int>(char const*) const&under=main",
    ],
    "http": [
        "\0/api/report?view=hotspots&filter=thread%3Dmain&limit=5\n127.0.0.1:80\nhttp://[::1]:80",
        "\0/api/timeline?from=0&to=0.1&width=40&tracks=1,2,3\nlocalhost",
        "\1/api/tree?view=top-down&path=0&expand=matches&search=a&sort=self_s",
        "\0/app.js",
    ],
    "demangle": [
        "_ZN2ns3vecIiSaIiEE4pushIJRKiEEEvDpOT_.isra.0.cold",
        "_ZN4core3fmt5write17h0123456789abcdefE.llvm.123",
        "_RNvMCs1_3appINtB2_4GridjE4step",
        "__physics_MOD_step._omp_fn.0",
        "@fast@8",
    ],
}


def elf_files(work):
    """By target. Each is of a few KiB, so that a change is likely to meet something."""
    count = 0

    def build(compiler, source, *flags):
        nonlocal count
        count += 1
        paths = [f"-ffile-prefix-map={path}=work" for path in [ROOT, work]]
        name = f"elf-{count}"
        tool(compiler, *SMALL_ELF, *paths, *flags, WORKLOADS / source, "-o", name, cwd=work)
        return work / name

    def copy(file, name, *options):
        tool("objcopy", *options, file, name, cwd=work)
        return work / name

    app = ["clang", "pdb/app.cpp", "-fms-extensions", "-fuse-ld=lld"]
    plain = build("gcc", "symbols/twins.c", "-g", "-fcf-protection")
    narrow = build(*app, "-m32", "-gdwarf-4")
    packed = build(*app, "-gdwarf-5", "-gsplit-dwarf", "-fdebug-prefix-map=.=work")
    tool("llvm-dwp", *work.glob("*.dwo"), "-o", work / "packed.dwp")
    unwinding = build("gcc", ROOT / "tests/fuzz/frames.s")
    dwarf = [plain, narrow, packed, build(*app, "-gdwarf-5", "-ffunction-sections")]
    dwarf += [
        build("gcc", "symbols/nested.c", *flags) for flags in [["-gdwarf-2"], ["-g", "-gdwarf64"]]
    ]
    dwarf += [build("gcc", "symbols/nested.c", "-gdwarf-4", "-gsplit-dwarf")]
    dwarf += [build("gcc", "symbols/nested.c", "-g", "-flto", "-frandom-seed=1")]

    tool("xz", copy(plain, "mini", "--only-keep-debug", "-g"))
    links = ["--add-gnu-debuglink", plain.name, "--add-section", ".gnu_debugdata=mini.xz"]
    others = [copy(plain, "linked", "-S", *links)]
    others += [copy(plain, way, f"--compress-debug-sections={way}") for way in ["zlib-gnu", "zstd"]]
    without_index = build("gcc", "symbols/nested.c", "-g", "-fno-asynchronous-unwind-tables")
    return {
        "elf": [plain, narrow, *others],
        "dwarf": dwarf,
        "eh_frame": [unwinding, copy(plain, "bare", "-S"), without_index],
    }


def windows_program(folder, source, bits):
    """Every path is relative, so that its PDB is the same wherever it is made."""
    shutil.copytree(pdbs.SOURCES, folder)
    options = ["-w", "-ffunction-sections", "-fno-rtti", "-fno-exceptions", "-std=c++17"]
    options += [*pdbs.DEBUG, f"--target={pdbs.TARGETS[bits]}", "-ffile-compilation-dir=."]
    tool(
        "clang",
        *options,
        "-mno-incremental-linker-compatible",
        "-c",
        source,
        "-o",
        "app.obj",
        cwd=folder,
    )
    flags = ["/debug", "/brepro", "/pdbaltpath:app.pdb", "/pdbsourcepath:C:\\w", "/export:start"]
    return pdbs.link(folder, "app.obj", bits=bits, flags=flags)


def windows_files(work):
    shutil.copytree(WORKLOADS / "symbols", work / "symbols")  # The sources include one of these.
    programs = [
        windows_program(work / f"pe-{i}", source, bits)
        for i, (source, bits) in enumerate([("app.cpp", 64), ("app.cpp", 32), ("names.cpp", 64)])
    ]
    unit = work / "frames.obj"
    tool("clang", "--target=x86_64-w64-mingw32", "-c", WORKLOADS / "windows/frames.s", "-o", unit)
    options = ["/dll", "/noentry", "/brepro", "/debug:symtab", "/force:unresolved"]
    tool("lld-link", *options, unit, f"/out:{work / 'frames.dll'}")
    return {
        "pe": [*programs, work / "frames.dll"],
        "pdata": [programs[0], work / "frames.dll"],
        "pdb": [program.with_suffix(".pdb") for program in programs],
        "demangle": [name for program in programs for name in pdbs.publics(program)],
    }


def perf_files(work, binary):
    path = f"/proc/self/cwd/work/{binary.name}"
    for order in "<>":
        file = PerfFile({"cpu-clock": (1, 0), "cycles": (0, 0)}, order)
        file.name(7, "app")
        file.map(7, 0x400000, 0x10000, path)
        file.map(7, 0x500000, 0x1000, "//anon")
        file.map(2**32 - 1, 2**64 - 2**31, 2**20, KERNEL_NAME + "_text", mode=KERNEL)
        file.build(path, build_id_of(binary))
        file.map(7, 0x600000, 0x1000, "[vdso]")
        file.sample(7, MS, 0x400410, 0x400500, 0x500010, 0x600010)
        file.add_kernels(7, file.pack("IIIIQ", 8, 7, 8, 7, MS), MS, 8)  # A fork.
        file.add_kernels(2, file.pack("QQ", 1, 3), MS, 7)  # Lost records.
        file.end_round()
        file.sample(8, 2 * MS, 2**64 - 2**31 + 5, event=2, mode=KERNEL)
        file.exit(7, 3 * MS)
        yield file.write(work / "made.data").read_bytes()
        attributes = [file.attribute(*event) for event in file.events.values()]
        pipe = [file.framed(64, one + file.pack("Q", i)) for i, one in enumerate(attributes, 1)]
        features = [file.framed(80, file.pack("Q", n) + it) for n, it in file.features().items()]
        header = file.pack("QQ", int.from_bytes(b"PERFILE2", "little"), 16)
        yield b"".join([header, *pipe, *features, *file.records])


def jitdump():
    def record(kind, time_ns, body):
        return struct.pack("<IIQ", kind, 16 + len(body), time_ns) + body

    def load(time_ns, start, number):
        body = struct.pack("<IIQQQQ", 7, 7, start, start, 128, number)
        return record(0, time_ns, body + b"f /a.js:1:2\0" + b"\x90" * 128)

    lines = b"".join(struct.pack("<QII", 0x10000 + 64 * i, i + 1, 0) + b"/a.js\0" for i in range(3))
    records = [
        record(2, SECOND, struct.pack("<QQ", 0x10000, 3) + lines),
        load(SECOND, 0x10000, 1),
        record(1, 60 * SECOND, struct.pack("<II5Q", 7, 7, 0x10200, 0x10000, 0x10200, 128, 1)),
        load(70 * SECOND, 0x10040, 2),
    ]
    return struct.pack("<6I2Q", 0x4A695444, 1, 40, 62, 0, 7, 0, 0) + b"".join(records)


def rings():
    """Two threads introduce themselves. The target's mutator adds records of every kind."""
    pid = 0x7FFF0000
    threads = [
        struct.pack("<4B3I6Q", 16, 0, 0, 4, 0, 0, 0, 0, 0, pid + i, 0, 0x60000, 0x80000)
        for i in range(2)
    ]
    tasks = b"".join(struct.pack("<II", kind | 900 * i << 8, 2) for i, kind in enumerate([1, 1, 2]))
    names = b"".join(
        struct.pack("<I4s", 4, name) for name in b"draw game %d%s a.cc load step".split()
    )
    first = threads[0] + tasks
    return struct.pack("<II32x", len(first) // 8, 2) + names + first + threads[1] + tasks


def perf_recordings(work):
    """What perf itself writes, here and elsewhere. Each run gives others."""
    program = work / "imported"
    tool("gcc", "-O2", "-pthread", WORKLOADS / "imported.c", "-o", program)
    ways = [
        ["--call-graph=dwarf,64"],
        ["-z", "-g", "--user-callchains"],
        ["-d", "-s", "--switch-events", "-e", "{cpu-clock,page-faults}:S"],
    ]
    for way in ways:
        tool("perf", "record", "-N", "-F", "100", *way, "-o", "real.data", program, cwd=work)
        yield (work / "real.data").read_bytes()
    yield from (path for path in sorted(PERF_DATA.glob("*.data*")) if path.stat().st_size < 30_000)


def make(folder, records):
    """Fills folder/TARGET/ with files named 0, 1 and so on. `records` adds perf's own."""
    shutil.rmtree(folder, ignore_errors=True)
    work = folder / "work"
    work.mkdir(parents=True)
    elf = elf_files(work)
    made = {
        "result": sorted((ROOT / "tests" / "golden").glob("*.hsp")),
        "perf_data": list(perf_files(work, elf["elf"][0])),
        "jitdump": [jitdump()],
        "rings": [rings()],
    }
    groups = [made, TEXTS, elf, windows_files(work)]
    for group in groups + ([{"perf_data": perf_recordings(work)}] if records else []):
        for target, seeds in group.items():
            (folder / target).mkdir(exist_ok=True)
            for number, seed in enumerate(seeds, len(list((folder / target).iterdir()))):
                if not isinstance(seed, bytes):
                    seed = seed.encode() if isinstance(seed, str) else seed.read_bytes()
                (folder / target / str(number)).write_bytes(seed)
