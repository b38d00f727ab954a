"""Input past the limits of docs/limits.md is refused clearly, in little memory and CPU time."""

import bisect
import lzma
import re
import shutil
import struct
import zlib

import pytest

import framing
import pdbs
from chains import Chosen
from harness import ROOT, is_sanitized, tool
from perf_file import MS, PerfFile
from served import serving

MIB = 1 << 20
# ASan reserves terabytes. CPU time does not run on while the machine is busy with others.
CAPPED = (
    ["prlimit", "--cpu=60"] if is_sanitized() else ["prlimit", "--cpu=10", f"--data={200 * MIB}"]
)
NUMBERS, DIFFERENCES, BYTES = 0, 1, 2


@pytest.fixture
def result(folder):
    return shutil.copy(ROOT / "tests" / "golden" / "every-table.hsp", folder)


def refusal(hotspur, *arguments, status=1):
    return hotspur.run(*arguments, status=status, prefix=CAPPED).stderr


def leb(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + leb(number >> 7)


def zstd_of_one_byte(byte, size):
    """A frame of blocks that each repeat the byte 128 Ki times."""
    count, block = size >> 17, (1 << 17) << 3 | 2
    blocks = [(block | (i == count - 1)).to_bytes(3, "little") + byte for i in range(count)]
    return b"\x28\xb5\x2f\xfd\x00\x38" + b"".join(blocks)


def column(name, encoding, stored, plain_size=None):
    sizes = leb(plain_size or len(stored)) + leb(len(stored))
    return name.encode() + bytes([0, encoding]) + sizes + stored


def made_result(folder, *blocks, version=1):
    header = framing.with_checksum(b"\x89HSP\r\n\x1a\n" + struct.pack("<I", version))
    (folder / "made.hsp").write_bytes(header + b"".join(blocks) + framing.block("!commit", 0, b""))
    return folder / "made.hsp"


def inlined_chain(length):
    return [
        framing.block(
            "locations", length, column("caller", DIFFERENCES, b"\0" + b"\2" * (length - 1))
        )
    ]


BOMB = column("text", BYTES, zstd_of_one_byte(b"\0", 64 * MIB), 64 * MIB)
HOSTILE_RESULTS = {
    "unpack to 6400 MiB": [framing.block("strings", 1, BOMB)] * 100,
    "'strings' is malformed": [framing.block("strings", 1, column("text", BYTES, b"x", 255 * MIB))],
    "over 256 rows for each byte": [framing.block("stacks", 65536, b"")] * 1000,
    "times the size of the file": [framing.block("functions", 16384, b"")] * 1000,
    "'threads' is malformed": [
        framing.block("threads", 1, column("id", NUMBERS, leb(2**32 - 2)))
    ],
    "chain of over 4096": inlined_chain(4097),
}


@pytest.mark.parametrize("complaint", HOSTILE_RESULTS)
def test_a_result_that_claims_too_much_is_refused(hotspur, folder, complaint):
    path = made_result(folder, *HOSTILE_RESULTS[complaint])
    assert complaint in refusal(hotspur, "report", path)


def test_an_empty_text_from_the_pool_of_a_merged_result_is_read(hotspur, folder):
    named = framing.block("properties", 1, column("name", BYTES, b"\x011\0"))
    blocks = [framing.block("parts", 1, b""), framing.block("pool", 1, b""), named]
    hotspur.run("report", made_result(folder, *blocks, version=2))


def test_a_result_at_the_limit_opens(hotspur, folder):
    hotspur.run("report", made_result(folder, *inlined_chain(4096)), prefix=CAPPED)


@pytest.mark.parametrize(
    "pattern, complaint",
    [
        ("a" * 2001, "longer than 2000 bytes"),
        ("((a{99}){99}){99}", "repeats too much"),
        ("(" * 40 + "a" + ")+" * 40, "repeats too much"),
        (".{,9000}", "repeats too much"),
        ("(|)(\\1\\1)*", "too intricate for back-references"),
        ("(\\b(){,8}){3,}", "over 8 anchors"),
        ("(^)*" * 30, "over 8 anchors"),
        ("^" + "(a*)*" * 30, "over 8 anchors"),
        ("(\\b.?){60}", "over 8 anchors"),
    ],
    ids=lambda value: value[:16],
)
def test_a_costly_regular_expression_is_refused(hotspur, result, pattern, complaint):
    arguments = ["report", "hotspots", result, "--filter", f"function~{pattern}"]
    assert complaint in refusal(hotspur, *arguments, status=2)


@pytest.mark.parametrize(
    "pattern",
    [
        "|".join(f"^f{i}$" for i in range(200)) + "|^main$",
        "(" * 900 + "^main$" + ")" * 900,
        "^([[:alpha:]\\1]{4}::){0,20}[]m]a.{0,200}in\\b$",
        "^(x?)main\\1$",
    ],
    ids=["many names", "deep", "counts and brackets", "a back-reference"],
)
def test_a_large_but_cheap_regular_expression_works(hotspur, result, pattern):
    asked = hotspur.open(result)
    wanted = asked.rows("hotspots", "--filter", "function=main")
    assert wanted and asked.rows("hotspots", "--filter", f"function~{pattern}") == wanted


def test_too_many_options_are_refused(hotspur, folder, result):
    report = ["report", "hotspots", result]
    hotspur.run(*report, *["--filter", "function!~^x"] * 1000, prefix=CAPPED)
    assert "at most 1000" in refusal(hotspur, *report, *["--under", "main"] * 1001, status=2)
    keys = ",".join(f"meta.{i}" for i in range(17))
    assert "at most 16" in refusal(hotspur, *report, "--group-by", keys, status=2)
    with open(folder / "classes", "wb") as one_long_line:
        one_long_line.truncate(4096 * MIB)
    assert "larger than" in refusal(hotspur, *report, "--classes", "classes", status=None)


@pytest.mark.parametrize(
    "query, complaint",
    [
        ("select " + "(" * 50000 + "1" + ")" * 50000, "limit of SQLite"),
        ("select 1" + "+1" * 50000, "limit of SQLite"),
        ("select 1" + ",1" * 2000, "limit of SQLite"),
        ("select zeroblob(900000000)", "larger than 64 MiB"),
    ],
    ids=["brackets", "sum", "columns", "blob"],
)
def test_too_large_a_query_is_refused(hotspur, result, query, complaint):
    assert complaint in refusal(hotspur, "sql", result, query, status=None)


def test_many_columns_of_one_name_get_numbers(hotspur, result):
    query = "select 1" + ",1" * 1999
    names = hotspur.run("sql", result, query, "--format", "csv", prefix=CAPPED).stdout.split()[0]
    assert names.split(",") == ["1", *[f"1:{i}" for i in range(1, 2000)]]


def test_the_server_refuses_large_requests_and_goes_on(hotspur, result):
    with serving(hotspur, "view", result, "--no-open") as server:
        assert "1000" in server.ask("report", 400, filter=["cpu=1"] * 1001)["error"]
        assert (
            "back-ref"
            in server.ask("report", 400, view="hotspots", filter="file~(|)(\\1\\1)*")["error"]
        )
        assert server.ask("report", view="hotspots")["rows"]


def unit(entries):
    return struct.pack("<IHIB", len(entries) + 7, 4, 0, 8) + entries


def program_with(folder, sections, symbol="work"):
    """Its one function is at START."""
    lines = [
        f'.type "{symbol}", @function',
        f'"{symbol}": .fill 16, 1, 0x90',
        f'.size "{symbol}", 16',
    ]
    (folder / "made.s").write_text("\n".join(lines) + "\n")
    tool("as", "made.s", "-o", "made.o", cwd=folder)
    tool("ld", f"-Ttext={START:x}", f"-e{START}", "--build-id", "made.o", "-o", "made", cwd=folder)
    for name, contents in sections.items():
        (folder / name).write_bytes(contents)
    added = [f"--add-section={name}={name}" for name in sections]
    tool("objcopy", *added, *["--strip-all"] * (".gnu_debugdata" in sections), "made", cwd=folder)
    return folder / "made"


def resolution(hotspur, binary, address):
    """The warnings, and the names at the address."""
    chosen = Chosen(hotspur, binary, [address])
    said = chosen.resolve(prefix=CAPPED, status=None)
    return said, [frame.function for frame in chosen.chains()[address]]


START = 0x10000
CODE = struct.pack("<QQ", START, START + 16)
# A unit, a function and an inlined call with addresses; and a function with a list of ranges.
ABBREVIATIONS = b"".join(
    bytes([code, tag, 1, 0x11, 1, 0x12, 1, 0, 0]) for code, tag in [(1, 0x11), (2, 0x2E), (3, 0x1D)]
) + bytes([4, 0x2E, 0, 0x55, 0x17, 0, 0, 0])


def hostile_sections(kind):
    if kind == "deep entries":
        entries = b"\1" + CODE + b"\2" + CODE + (b"\3" + CODE) * 100_000
        return {".debug_abbrev": ABBREVIATIONS, ".debug_info": unit(entries)}
    if kind == "one long range list for all":
        info = unit(b"\1" + CODE + b"\4\0\0\0\0" * 100_000)
        return {
            ".debug_abbrev": ABBREVIATIONS,
            ".debug_info": info,
            ".debug_ranges": CODE * 100_000 + bytes(16),
        }
    if kind == "one long table of abbreviations for all":
        table = b"\x09\x24\0\0\0" * 400_000 + ABBREVIATIONS
        return {".debug_abbrev": table, ".debug_info": unit(b"\1" + CODE) * 20_000}
    if kind == "false size":
        return {".zdebug_info": b"ZLIB" + struct.pack(">Q", 2**60) + zlib.compress(b"x")}
    return {".gnu_debugdata": lzma.compress(bytes(16 * MIB), preset=0)}


@pytest.mark.parametrize(
    "kind, complaint",
    [
        ("deep entries", ".debug_info is damaged"),
        ("one long range list for all", ".debug_info is damaged"),
        ("one long table of abbreviations for all", ".debug_info is damaged"),
        ("false size", "over 1100 times its size"),
        ("xz bomb", "over 1100 times its size"),
    ],
)
def test_costly_debug_info_is_left_out_with_a_warning(hotspur, folder, kind, complaint):
    said, names = resolution(hotspur, program_with(folder, hostile_sections(kind)), START)
    assert complaint in said
    assert names == [f"made+{START:#x}" if kind == "xz bomb" else "work"]


@pytest.mark.parametrize(
    "symbol",
    [
        "x" * MIB,
        "_Z1f" + "P" * 8000 + "i",
        "_R" + "Nv" * 4000 + "C1a",
        "?f@@YAX" + "PEA" * 2500 + "H@Z",
        "?f@" + "?$a@V" * 1500,
    ],
    ids=["long", "C++ type", "Rust path", "MSVC type", "MSVC template"],
)
def test_a_long_or_deep_name_is_cut(hotspur, folder, symbol):
    _, (name,) = resolution(hotspur, program_with(folder, {}, symbol), START)
    assert name == "f" or (name.startswith(symbol[:120]) and len(name) < 140)


def test_a_type_of_a_pdb_that_holds_itself_ends(hotspur, folder):
    binary = pdbs.build(folder / "app", "names.cpp")
    pdb = binary.with_suffix(".pdb")
    listing = tool("llvm-pdbutil", "dump", "-types", pdb)
    indexes = iter(re.findall(r"(0x\w+) \| LF_POINTER \[size = 12\]", listing))
    pdb.write_bytes(
        re.sub(
            rb"(?<=\x0a\0\x02\x10).{4}",
            lambda _: struct.pack("<I", int(next(indexes), 16)),
            pdb.read_bytes(),
            flags=re.DOTALL,
        )
    )
    chosen = Chosen(hotspur, binary, pdbs.publics(binary).values())
    chosen.resolve(prefix=CAPPED)
    answer = hotspur.run("sql", chosen.path, "select * from functions", "--format", "csv").stdout
    assert "?" + "*" * 30 in answer


def test_a_pe_file_that_claims_billions_of_exports_is_named_as_damaged(hotspur, folder):
    binary = pdbs.build(folder / "app", flags=())
    data = bytearray(binary.read_bytes())
    # One function and one name become all ones, in a table that lies nowhere.
    (counts,) = re.finditer(rb"[\x01\x02]\0\0\0\x01\0\0\0(?=(..\0\0){3}app.exe)", data, re.DOTALL)
    struct.pack_into("<I4xI", data, counts.start() + 4, 2**32 - 1, 2**31)
    # With the code at address 0, what is read past the table looks like a name.
    struct.pack_into("<I", data, data.index(b".text\0") + 12, 0)
    binary.write_bytes(data)
    said, _ = resolution(hotspur, binary, pdbs.image_base(binary))
    assert "exports is damaged" in said


def test_a_perf_data_with_too_many_events_is_refused(hotspur, folder):
    file = PerfFile({f"e{i}": (4, i) for i in range(16385)})
    assert "16384" in refusal(hotspur, "import", file.write(folder / "made.data"))


def test_a_gigabyte_of_compressed_records_passes_through(hotspur, folder):
    file = PerfFile()
    file.sample(7, MS, 0x1000)
    # Each is of an unknown kind, and 0x8080 bytes long.
    file.add(81, zstd_of_one_byte(b"\x80", 1028 * MIB))
    hotspur.run("import", file.write(folder / "made.data"), "-o", "i.hsp", prefix=CAPPED)
    assert hotspur.open("i.hsp").summary()["samples"] == 1


@pytest.mark.skipif(is_sanitized(), reason="ASan does not run under a cap on memory")
@pytest.mark.parametrize("resource", ["as", "data"])
@pytest.mark.parametrize(
    "arguments",
    [
        ["report", "summary", "every-table.hsp"],
        ["report", "top-down", "every-table.hsp", "--filter", "function~.{0,400}"],
        ["export", "pprof", "every-table.hsp", "-o", "out.pb.gz"],
        [
            "sql",
            "every-table.hsp",
            "select length(printf('%.*c', 1e6, 'x')), count(*) from samples",
        ],
    ],
    ids=lambda command: command[1],
)
def test_under_any_cap_the_answer_is_right_or_memory_is_blamed(
    hotspur, result, arguments, resource
):
    def attempt(cap_kib, *words):
        return hotspur.run(*words, status=None, prefix=["prlimit", f"--{resource}={cap_kib << 10}"])

    caps = range(128, 64 << 10, 128)
    least = bisect.bisect(caps, False, key=lambda cap: attempt(cap, "--version").returncode == 0)
    wanted, failure_count = hotspur.run(*arguments), 0
    for cap in [*caps[least + 1 : least + 25], caps[-1]]:
        done = attempt(cap, *arguments)
        if done.returncode:
            assert done.returncode == 1 and "memory" in done.stderr, (cap, done.stderr)
            failure_count += 1
        else:
            assert (done.stdout, done.stderr) == (wanted.stdout, wanted.stderr), cap
    assert 0 < failure_count < 25
