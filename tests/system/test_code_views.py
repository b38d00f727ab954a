"""The source, asm and loops views: what a result embeds, and what they say is doubtful."""

import os
import re
import shutil
import subprocess

import pytest

from chains import ADDRESS_RESULT
from harness import WORKLOADS, tool, wait_until
from lines import LINES, OFTEN, line_with, marked_row, source_rows, total

LIBC = "/lib/x86_64-linux-gnu/libc.so.6"


@pytest.fixture
def project(folder):
    """A copy of the sources, which a test may edit or delete."""
    shutil.copy(WORKLOADS / "workload.h", folder)
    return shutil.copytree(LINES, folder / "project")


def build(project, *flags, compiler="gcc"):
    tool(compiler, "-O2", "-g", *flags, "calls.c", "-o", "calls", cwd=project)
    return project / "calls"


def first_text(result):
    return marked_row(source_rows(result, "three"), "calls.c", "first")["text"]


def test_views_work_with_binary_and_sources_gone(hotspur, project):
    result = hotspur.record(build(project), "three")
    shutil.rmtree(project)
    assert first_text(result) == "    work(0, 0.10); /* first */"
    assert "imul" in result.text("asm", "--function", "work")
    assert result.rows("loops")[0]["line"] == line_with("calls.c", "work burn")
    assert "changed" not in result.warnings("source", "--function", "three")


def test_source_shows_the_whole_function_and_no_other(hotspur, workloads):
    result = hotspur.record(workloads.build(LINES / "calls.c"), "three")
    texts = [row["text"] for row in result.rows("source", "--function", "three")]
    assert (texts[0], texts[-1], len(texts)) == ("KEEP static void three(void)", "}", 7)
    page = result.text("source", "--function", "three")
    assert f"hottest line is calls.c:{line_with('calls.c', 'first')}" in page and "in work" in page
    assert "This is 'work'" in result.text("source") and "This is" not in result.warnings("source")
    refused = hotspur.run("report", "asm", result.path, "--function", "thre", status=None)
    assert refused.returncode != 0 and "three" in refused.stderr


def test_overloads_show_together_or_alone(hotspur, workloads):
    result = hotspur.record(workloads.build(LINES / "calls.cpp"))
    for name, markers in [("twin", ["of int", "of double"]), ("twin(int)", ["of int"])]:
        rows = result.rows("source", "--function", name)
        hot = {row["line"] for row in rows if row["self_s"] > 0.01}
        assert hot == {line_with("calls.cpp", marker) for marker in markers}


def test_no_sources_leaves_the_text_out_until_it_is_asked_for(hotspur, project):
    result = hotspur.record(build(project), "three", options=["--no-sources"])
    assert first_text(result) == ""
    warnings = result.warnings("source", "--function", "three")
    assert "--no-sources" in warnings
    hotspur.run(*re.search(r"hotspur (resolve .*)", warnings)[1].split())
    assert "work(0" in first_text(result)
    before = result.path.read_bytes()
    hotspur.run("resolve", result.path, "--sources")
    assert result.path.read_bytes() == before


def test_a_moved_source_is_found_by_a_map(hotspur, project):
    result = hotspur.record(build(project, f"-ffile-prefix-map={project}=gone"), "three")
    assert first_text(result) == ""
    assert "--source-map" in result.warnings("source", "--function", "three")
    hotspur.run("resolve", result.path, "--source-map", f"gone={project}")
    assert "work(0" in first_text(result)


@pytest.mark.parametrize("compiler, evidence", [("gcc", "newer"), ("clang", "MD5")])
def test_an_edited_source_is_flagged(hotspur, project, compiler, evidence):
    program, source = build(project, compiler=compiler), project / "calls.c"
    source.write_text("\n\n" + source.read_text())
    os.utime(source, (0, program.stat().st_mtime + (10 if evidence == "newer" else -10)))
    result = hotspur.record(program, "three")
    warnings = result.warnings("source", "--function", "three")
    assert "calls.c changed after the build" in warnings and evidence in warnings


def test_an_edit_after_recording_changes_nothing(hotspur, project):
    result = hotspur.record(build(project), "three")
    (project / "calls.c").write_text("other text\n" * 100)
    hotspur.run("resolve", result.path)
    assert "work(0" in first_text(result)


def test_sources_from_other_editors_read_well(hotspur, project):
    source = project / "calls.c"
    text = source.read_bytes().replace(b"    work(0, 0.10); /*", b"\twork(0, 0.10); /* caf\xe9\x1b")
    text = text.replace(b"/* second", b"/* " + b"x" * 9000)
    source.write_bytes(b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"))
    result = hotspur.record(build(project), "three")
    assert first_text(result) == "\twork(0, 0.10); /* café\x1b first */"
    page = result.text("source", "--function", "three")
    assert "\x1b" not in page and max(map(len, page.splitlines())) < 600


def test_only_text_is_embedded(hotspur, project):
    program = build(project)
    (project / "calls.c").write_bytes(b"\x7fELF\0\0")
    assert "not a text file" in hotspur.record(program, "three").warnings("source")


def test_lines_that_were_never_read_are_not_blamed_on_the_build(hotspur, project):
    program = build(project)
    unresolved = hotspur.record(program, "three", options=["--no-resolve"])
    with hotspur.start(
        "record",
        "-o",
        "killed.hsp",
        "--",
        "sh",
        "-c",
        f"{program} three; cat",
        stdin=subprocess.PIPE,
    ) as recorder:
        killed = hotspur.open("killed.hsp")
        question = ["report", "source", killed.path, "--function", "work"]
        wait_until(lambda: hotspur.run(*question, status=None).returncode == 0)
        recorder.kill()
    for result in [unresolved, killed]:
        for view in ["source", "asm", "loops"]:
            warnings = result.warnings(view)
            assert "hotspur resolve" in warnings and "Build with" not in warnings
    assert "lines of calls were not read yet" in killed.warnings("source", "--function", "work")


def test_missing_lines_are_explained_and_resolve_adds_them(hotspur, project):
    program = build(project)
    tool("objcopy", "--only-keep-debug", program, project / "kept")
    tool("strip", "-g", program)
    result = hotspur.record(program, "three")
    for view in ["source", "asm", "loops"]:
        warnings = result.warnings(view, "--function", "work")
        assert "no line information" in warnings and "-g" in warnings and "debuginfo" in warnings
    assert total(result.rows("source", "--function", "work")) == result.times()["work"]
    hotspur.run("resolve", result.path, "--search-dir", project)
    hottest = max(result.rows("asm", "--function", "work"), key=lambda row: row["self_s"])
    assert hottest["line"] == result.rows("loops")[0]["line"] == line_with("calls.c", "work burn")


def test_unoptimised_code_is_flagged(hotspur, workloads):
    for flag, is_flagged in [("-O0", True), ("-O2", False)]:
        result = hotspur.record(workloads.build(LINES / "calls.c", flag), "ending")
        assert ("without optimisation" in result.warnings("source")) == is_flagged


def test_a_line_that_holds_a_loop_lists_its_instructions(hotspur, workloads):
    result = hotspur.record(workloads.build(LINES / "calls.c"), "ending")
    row = marked_row(source_rows(result, "work"), "calls.c", "work burn")
    assert "imul" in row["hot_instructions"] and "imul" in result.text("source")
    assert "whole loop" in result.warnings("source")


@pytest.mark.parametrize("flags, callee", [([], "printf@plt"), (["-fno-plt"], "printf@got")])
def test_asm_names_its_targets_in_both_syntaxes(hotspur, workloads, flags, callee):
    result = hotspur.record(workloads.build(LINES / "calls.c", *flags), "three")
    assert f"<{callee}>" in result.text("asm", "--function", "three")
    rows = result.rows("asm", "--function", "work", "--syntax", "att")
    blocks = {row["address"]: row["block"] for row in rows}
    jumps = re.findall(r"(0x\w+) <block (\d+)>", "\n".join(row["instruction"] for row in rows))
    assert jumps and all(blocks[target] == int(block) for target, block in jumps)
    assert all(row["target"] in blocks for row in rows if "<block" in row["instruction"])
    assert any(re.match(r"imul %r\w+, %r", row["instruction"]) for row in rows)


@pytest.mark.parametrize("flags", [[], ["-fno-plt", "-s", "-rdynamic"]])
def test_a_call_leads_to_the_function_that_has_its_samples(hotspur, workloads, flags):
    result = hotspur.record(workloads.build("call_kinds.c", *flags))
    calls = [
        row for row in result.rows("asm", "--function", "main") if "call" in row["instruction"]
    ]
    callees = {(row["callee"] or "").split("@")[0]: row["sampled_callee"] for row in calls}
    below = result.rows("callers", "--function", "main", "--inline", "off")
    called = {row["function"] for row in below if row["role"] == "callee"}
    assert callees["strtod"] in called and "@" not in callees["strtod"]
    assert not callees["puts"]
    own = {row["sampled_callee"] for row in calls if "@" not in (row["callee"] or "")}
    assert len(own) == 2 and own <= called


def test_32_bit_code_is_decoded_as_such(hotspur, workloads):
    result = hotspur.record(workloads.build(LINES / "calls.c", "-m32"), "ending", options=OFTEN)
    assert re.search(r"imul e\w+, e", result.text("asm", "--function", "work"))


def libc_result(hotspur, addresses):
    text = "".join(f"{address:x}\n" for address in addresses)
    tool(ADDRESS_RESULT, "write", LIBC, hotspur.folder / "libc.hsp", input=text)
    (hotspur.folder / "libc.hsp").chmod(0o666)
    hotspur.run("resolve", "libc.hsp")
    return hotspur.open("libc.hsp")


def exported_functions():
    lines = (line.split() for line in tool("nm", "-DS", "--defined-only", LIBC).splitlines())
    return {f[3].split("@")[0]: (int(f[0], 16), int(f[1], 16)) for f in lines if f[-2] in "TW"}


def test_asm_agrees_with_objdump_on_libc(hotspur):
    functions = exported_functions()
    extents = [functions[name] for name in ["malloc", "fnmatch", "getaddrinfo", "regcomp"]]
    result = libc_result(hotspur, [start for start, _ in extents])
    ours = {}
    for name in result.times("--inline", "off"):
        for row in result.rows("asm", "--function", name, "--inline", "off"):
            ours[int(row["address"], 16)] = row["instruction"].split()[0]
    for start, size in extents:
        extent = [f"--start-address={start}", f"--stop-address={start + size}"]
        listing = tool("objdump", "-d", "-Mintel", "--no-show-raw-insn", *extent, LIBC)
        for address, text in re.findall(r"^ +(\w+):\t(.*)", listing, re.M):
            is_padding = re.search(r"\bnop\b|xchg +ax,ax", text)
            mnemonic = "nop" if is_padding else text.split()[0].replace("movabs", "mov")
            assert ours[int(address, 16)] == mnemonic, text
    assert len(ours) > 2000


def test_a_function_outside_the_rule_names_the_command_that_adds_it(hotspur):
    result = libc_result(hotspur, {start for start, size in exported_functions().values() if size})
    warnings = result.warnings("loops")
    assert "not embedded" in warnings and "--all" in warnings
    names = sorted(result.times("--inline", "off"))
    name = next(name for name in names if not result.rows("asm", "--function", name))
    command = re.search(r"hotspur (resolve \S+ --f.*)", result.warnings("asm", "--function", name))
    hotspur.run(*command[1].split())
    assert total(result.rows("asm", "--function", name)) > 0
    assert "nowhere" in hotspur.run("resolve", result.path, "--function=nowhere", status=1).stderr


def test_results_of_one_build_share_their_rows(hotspur, workloads):
    program = workloads.build(LINES / "calls.c")
    one, two = (hotspur.record(program, "ending") for _ in range(2))
    for view in ["source", "asm"]:
        alone = [result.rows(view, "--function", "work") for result in [one, two]]
        both = one.rows(view, two.path, "--function", "work")
        assert len(both) == len(alone[0])
        assert total(both) == pytest.approx(sum(map(total, alone)), abs=1e-5)
