"""Names, lines and inline chains from PDBs, against the source and against other tools."""

import hashlib
import random
import re
import shutil
from pathlib import Path

import pytest

import chains
import pdbs
from chains import Chosen, brief, instructions, markers, resolved
from harness import ROOT, tool
from pdbs import BY_MICROSOFT, SOURCES, line_of


def place(function, source, text):
    return (function, source, line_of(source, text))


IN_HOST = place("host", "app.cpp", "from host")
TRUTH = {
    1: [
        place("geometry::Grid::at", "shapes.h", "MARK(1)"),
        place("geometry::sum", "shapes.h", "from sum"),
        IN_HOST,
    ],
    2: [place("geometry::sum", "shapes.h", "MARK(2)"), IN_HOST],
    3: [place("host", "app.cpp", "MARK(3)")],
    4: [place("host", "app.cpp", "uses the intrinsic")],
    5: [place("host", "app.cpp", "MARK(5)")],
    6: [place("(anonymous namespace)::hidden<int, float>", "app.cpp", "MARK(6)")],
    7: [place("exported", "app.cpp", "MARK(7)")],
}


@pytest.fixture(scope="module")
def built(shared_folder):
    """Its own path to its PDB leads nowhere, as on another machine."""
    return pdbs.build(shared_folder / "pdb", flags=["/debug", r"/pdbaltpath:C:\Build\App.pdb"])


@pytest.fixture
def app(built, folder):
    (folder / "bin").mkdir()
    shutil.copy(built.with_suffix(".pdb"), folder / "bin")
    return Path(shutil.copy(built, folder / "bin"))


class Marked(Chosen):
    """A result with one sample at each of app.cpp's marks."""

    def __init__(self, hotspur, binary):
        self.marks = {mark: address for mark, (address,) in markers(binary).items()}
        super().__init__(hotspur, binary, self.marks.values())
        self.result = hotspur.open(self.path)

    def by_mark(self):
        found = self.chains()
        return {mark: found[address] for mark, address in self.marks.items()}

    def assert_resolves(self, *options, **run_options):
        assert "warning" not in self.resolve(*options, **run_options)
        assert {mark: brief(chain) for mark, chain in self.by_mark().items()} == TRUTH

    def assert_has_only_exports(self):
        names = {name for name in self.functions() if not name.startswith("app.exe+0x")}
        assert names == {"exported"}


def move(path, folder):
    folder.mkdir(parents=True, exist_ok=True)
    return path.rename(folder / path.name)


@pytest.mark.parametrize("bits", [64, 32])
def test_chains_and_parameters_are_those_of_the_source(hotspur, bits):
    marked = Marked(hotspur, pdbs.build(hotspur.folder, bits=bits))
    marked.assert_resolves()
    found = marked.by_mark()
    parameters = ["(int, char const*) const", "(geometry::Grid const&, int)", "(int)"]
    assert [frame.parameters for frame in found[1]] == parameters
    assert found[5][0].parameters == "(double, int (*)(char&&))"
    assert found[1][0].file == str(SOURCES / "shapes.h")


def test_every_instruction_agrees_with_llvm_symbolizer(hotspur):
    """In a PDB, version 14 often gives an inlined function the line of its next row. So the lines
    are compared with what it reads from DWARF for the same code."""
    source, flags = ROOT / "bench" / "large_pdb.cpp", [*pdbs.DEBUG, "-DCOUNT=15"]
    binary = pdbs.build(hotspur.folder, source, flags)
    twin = pdbs.build(hotspur.folder / "twin", source, [*flags, "-gdwarf"], flags=["/debug:dwarf"])
    padding = re.compile(r"int3|nop|xchg +%ax")
    addresses = [each.address for each in instructions(binary) if not padding.search(each.text)]
    ours = resolved(hotspur, binary, addresses)
    by_pdb, by_dwarf = (pdbs.symbolizer_chains(each, addresses) for each in [binary, twin])

    def names(chain):
        return [re.sub(r"\W|anonymous.namespace", "", name) for name, _, _ in chain]

    compared = [address for address in addresses if all(line for *_, line in by_dwarf[address])]
    assert len(compared) > 1000 and max(len(ours[address]) for address in compared) >= 4
    for address in compared:
        chain = brief(ours[address])
        assert names(chain) == names(by_pdb[address]), hex(address)
        assert chain[-1][1:] == by_pdb[address][-1][1:], hex(address)
        assert [frame[1:] for frame in chain] == [frame[1:] for frame in by_dwarf[address]]


def test_calls_through_thunks_and_import_slots_are_named(hotspur):
    def add_jump_table(assembly):
        jumps = '.text\n.fill 5,1,0xcc\n.byte 0xe9\n.long "?churn@@YAII@Z"-.-4\n'
        return jumps.replace(".long ", ".Ljump: .long ") + assembly.replace(
            'callq\t"?churn@@YAII@Z"', "callq\t.Ljump-1"
        )

    binary = pdbs.build_edited(hotspur.folder, add_jump_table)
    chosen = Chosen(hotspur, binary, [pdbs.publics(binary)["start"], pdbs.code_start(binary) + 5])
    chosen.resolve("--all")
    assert chosen.functions() == {"start", "churn@thunk"}
    listing = hotspur.open(chosen.path).text("asm", "--function", "start")
    for name in ["churn@thunk", "GetTickCount@thunk", "ExitProcess@iat"]:
        assert name in listing


def test_folded_functions_say_so(hotspur):
    binary = pdbs.build(hotspur.folder, flags=["/debug", "/opt:icf"])
    ((frame,),) = resolved(hotspur, binary, [pdbs.publics(binary)["?twin_two@@YAHH@Z"]]).values()
    assert {frame.function, frame.aliases} == {"twin_one", "twin_two"}
    assert frame.flags & chains.FOLDED


def test_separated_code_belongs_to_its_function(hotspur, app):
    addresses = pdbs.publics(app)
    parent, part = addresses["?twin_one@@YAHH@Z"], addresses["?churn@@YAII@Z"]
    pdbs.separate(app.with_suffix(".pdb"), "churn", parent - pdbs.code_start(app))
    chosen = Chosen(hotspur, app, [part])
    chosen.resolve("--all")
    ((frame,),) = chosen.chains().values()
    assert frame.function == "twin_one" and frame.line >= line_of("app.cpp", "unsigned churn")
    rows = hotspur.open(chosen.path).csv("asm", "--function", "twin_one")
    assert {parent, part} <= {int(row["address"], 16) for row in rows}


@pytest.mark.parametrize("bits", [64, 32])
def test_publics_read_as_llvm_undname_has_them(hotspur, bits):
    binary = pdbs.build(hotspur.folder, "names.cpp", ["-O0"], bits)
    addresses = pdbs.publics(binary)
    found = resolved(hotspur, binary, addresses.values())
    ours = {symbol: found[address][0] for symbol, address in addresses.items()}
    plain = {frame.function for symbol, frame in ours.items() if symbol[0] != "?"}
    assert plain >= {"c_standard", "c_fast", "c_vector", "c_plain", "_c_underscored", "start"}

    def words(text):
        text = re.sub(
            r"`(adjustor|vtordisp)\{.*?\}'|\b(class|struct|union|enum|__cdecl)\b", "", text
        )
        text = re.sub(r"`int +([\w:]+)\(.*?\)'::`\d+'", r"\1", text)
        text = re.sub(r"<lambda_(\d+)>", r"{lambda#\1}", text).replace("__int64", "long long")
        text = text.replace("std::nullptr_t", "decltype(nullptr)").replace("&int ", "&")
        return re.sub(r"\s|__thiscall|\[thunk\]:", "", text.replace("(void)", "()"))

    decorated = [symbol for symbol in ours if symbol[0] == "?" and "deduced" not in symbol]
    brevity = ["--no-access-specifier", "--no-calling-convention", "--no-member-type"]
    assert len(decorated) > 25
    listing = tool("llvm-undname", *brevity, *decorated).strip().split("\n\n")
    for symbol, theirs in map(str.splitlines, listing):
        assert words(theirs).endswith(words(ours[symbol].function + ours[symbol].parameters))
        assert ours[symbol].parameters
    assert {"deduced<7>", "pointers", "outer::inner::Box<char>::fill<-300>"} <= {
        frame.function for frame in ours.values()
    }


def test_without_its_pdb_a_binary_has_its_exports_and_advice(hotspur, app):
    app.with_suffix(".pdb").unlink()
    marked = Marked(hotspur, app)
    assert r"C:\Build\App.pdb" in marked.resolve()
    marked.assert_has_only_exports()
    warnings = marked.result.warnings("source", "--function", "exported")
    assert all(flag in warnings for flag in ["/Zi", "/Z7", "/Zo", "/DEBUG"])


def test_an_optimised_msvc_build_without_inline_sites_is_told_of_zo(hotspur):
    def as_msvc(assembly):
        return re.sub(r'"[^"]*clang version[^"]*"', '"Microsoft (R) Optimizing Compiler"', assembly)

    marked = Marked(hotspur, pdbs.build_edited(hotspur.folder, as_msvc))
    marked.resolve()
    assert "/Zo" in marked.result.warnings("source", "--function", "host")


def test_only_an_unoptimised_build_is_told_of_o2(hotspur, app):
    slow = pdbs.build(hotspur.folder / "slow", compiler_flags=[*pdbs.DEBUG, "-O0"])
    for binary in [app, slow]:
        marked = Marked(hotspur, binary)
        marked.resolve()
        assert ("/O2" in marked.result.warnings("source", "--function", "host")) == (binary == slow)


@pytest.mark.parametrize("keeps_binary", [True, False])
def test_search_dir_finds_a_pdb_by_any_name(hotspur, app, keeps_binary):
    marked = Marked(hotspur, app)
    move(app.with_suffix(".pdb"), hotspur.folder / "kept/deep").rename(hotspur.folder / "kept/x")
    if not keeps_binary:
        app.unlink()
    marked.assert_resolves("--search-dir", "kept")


@pytest.mark.parametrize(
    "variable, below",
    [
        ("srv*{}*https://symbols.invalid", "app.PDB/{key}"),
        ("/nowhere;cache*{};srv*https://symbols.invalid", "ap/app.pdb/{key}"),
        ("Z:{}", ""),
    ],
)
def test_nt_symbol_path_leads_to_pdbs_and_binaries(hotspur, app, variable, below):
    marked, store, pdb = Marked(hotspur, app), hotspur.folder / "my store", app.with_suffix(".pdb")
    move(pdb, store / below.format(key=pdbs.store_key(pdb)))
    move(app, store / "APP.EXE" / "5F0000006000")
    marked.assert_resolves("--all", env={"_NT_SYMBOL_PATH": variable.format(store)})
    assert marked.result.csv("asm", "--function", "host")


@pytest.mark.parametrize("difference", ["guid", "age"])
def test_the_pdb_of_another_build_is_refused(hotspur, app, built, difference):
    data = bytearray(app.read_bytes())
    data[data.index(b"RSDS") + (4 if difference == "guid" else 20)] ^= 2
    app.write_bytes(data)
    marked = Marked(hotspur, app)
    assert re.search(r"bin/app\.pdb was refused.*does not match", marked.resolve())
    assert "app.pdb" in marked.result.warnings()
    marked.assert_has_only_exports()


@pytest.mark.parametrize("kept_share", [0, 0.001, 0.5, 0.99])
def test_a_truncated_pdb_is_named(hotspur, app, kept_share):
    pdb = app.with_suffix(".pdb")
    pdb.write_bytes(pdb.read_bytes()[: int(pdb.stat().st_size * kept_share)])
    marked = Marked(hotspur, app)
    assert re.search(r"warning: .*bin/app\.pdb.*(corrupt|empty)", marked.resolve())
    marked.assert_has_only_exports()


def test_a_pdb_with_a_ruined_block_gives_a_warning_or_the_truth(hotspur, app):
    pdb, noise = app.with_suffix(".pdb"), random.Random(1)
    whole, warned_count = pdb.read_bytes(), 0
    for start in range(0, len(whole), 4096):
        for filler in [bytes(4096), noise.randbytes(4096)]:
            pdb.write_bytes(whole[:start] + filler + whole[start + 4096 :])
            marked = Marked(hotspur, app)
            if "app.pdb" not in marked.resolve():
                marked.assert_resolves()
                continue
            warned_count += 1
            for mark, chain in marked.by_mark().items():
                host = chain[-1].function
                assert host == TRUTH[mark][-1][0] or host.startswith("app.exe+0x")
    assert warned_count >= 10


@pytest.mark.parametrize("kind, algorithm", enumerate(["md5", "sha1", "sha256"], 1))
def test_sources_of_windows_are_found_and_checked(hotspur, kind, algorithm):
    text = (SOURCES / "app.cpp").read_bytes()
    digest = hashlib.new(algorithm, text.replace(b"\n", b"\r\n")).hexdigest()

    def as_on_windows(assembly):
        stated = rf'"c:\\work\\my app\\src\\app.cpp" "{digest}" {kind}'
        return re.sub(r'(?<=\.cv_file\t1 )".*', lambda _: stated, assembly)

    binary = pdbs.build_edited(hotspur.folder, as_on_windows)
    copy = hotspur.folder / "checkout/Src/App.cpp"
    copy.parent.mkdir(parents=True)
    for options, extra in [
        (["--source-map", "C:\\Work\\My App\\=checkout"], b""),
        (["--source-dir", "checkout"], b""),
        (["--source-map", "c:/work/my app=checkout"], b"// changed\n"),
    ]:
        copy.write_bytes(text + extra)
        marked = Marked(hotspur, binary)
        marked.resolve(*options)
        report = marked.result.json("source", "--function", "exported")
        assert any("MARK(7)" in row["text"] for row in report["rows"])
        assert ("changed after the build" in "".join(report["warnings"])) == bool(extra)


def breakpad_answers(path):
    """From a .sym file: the name of the function and the line at the start of each line record."""
    files, answers, name = {}, {}, ""
    for kind, *fields in (line.replace("FUNC m ", "FUNC ").split(" ") for line in path.open()):
        if kind == "FILE":
            files[fields[0]] = re.split(r"[\\/]", fields[-1].strip())[-1].lower()
        elif kind == "FUNC":
            name = " ".join(fields[3:])
        elif re.fullmatch("[0-9a-f]+", kind) and int(fields[0], 16) and int(fields[1]) < 0xF00F00:
            answers[int(kind, 16)] = (name, files[fields[2].strip()], int(fields[1]))
    return answers


@pytest.mark.parametrize("name", ["dump_syms_regtest64.exe", "basic32.dll"])
def test_pdbs_from_microsofts_tools_agree_with_dump_syms(hotspur, name):
    if not (BY_MICROSOFT / name).exists():
        pytest.skip(f"needs the test data of mozilla/dump_syms in {BY_MICROSOFT}")
    for suffix in [".pdb", Path(name).suffix]:
        binary = Path(shutil.copy((BY_MICROSOFT / name).with_suffix(suffix), hotspur.folder))
    answers = breakpad_answers((BY_MICROSOFT / name).with_suffix(".sym"))
    base = pdbs.image_base(binary)
    found = resolved(hotspur, binary, [base + rva for rva in answers])
    assert len(answers) > 3000 and any(len(chain) > 1 for chain in found.values())
    for rva, (function, file, line) in answers.items():
        chain = found[base + rva]
        assert (file, line) in [(name.lower(), line) for _, name, line in brief(chain)], hex(rva)
        last_name = re.findall(r"[A-Za-z_]\w+", re.sub(r"<.*>|\{.*\}", "", chain[-1].function))
        assert not last_name or last_name[-1] in function, hex(rva)
