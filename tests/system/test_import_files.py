"""perf.data from other machines: real files, and made-up ones whose truth is known."""

import csv
import os
import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import NOBODY, PERF_DATA, tool
from perf_file import KERNEL, KERNEL_NAME, MS, PerfFile

PID, CODE, TEXT = 4100, 0x400000, 0xFFFFFFFF81000000


def expected_totals():
    totals = {}
    if PERF_DATA.exists():
        for row in csv.DictReader((PERF_DATA / "expected.tsv").open(), delimiter="\t"):
            totals.setdefault(row["file"], []).append(row)
    return totals


def real_file(hotspur, name):
    if not PERF_DATA.exists():
        pytest.skip("needs the recordings in ../shared/perf-data")
    return Path(shutil.copy(PERF_DATA / name, hotspur.folder))


def imported(hotspur, file, *options):
    path = file.write(hotspur.folder / "made.data") if isinstance(file, PerfFile) else file
    hotspur.run("import", path, "-o", "i.hsp", "--force", *options)
    return hotspur.open("i.hsp")


def samples(result, key):
    return {row[key]: row["samples"] for row in result.rows("hotspots", "--group-by", key)}


def one_program(**options):
    file = PerfFile(**options)
    file.name(PID, "app")
    file.map(PID, CODE, 0x10000, "/gone/app")
    return file


@pytest.mark.parametrize("name", expected_totals())
def test_a_real_file_has_its_totals_and_no_names_from_here(hotspur, name):
    result = imported(hotspur, real_file(hotspur, name))
    wanted, rows = expected_totals()[name], result.rows("events")
    assert sorted(row["samples"] for row in rows) == sorted(int(row["samples"]) for row in wanted)
    if wanted[0]["count"]:
        assert sorted(row["count"] for row in rows) == sorted(int(row["count"]) for row in wanted)
    summary = result.summary()
    assert summary["complete"] == "yes" and summary["lost_samples"] == 2 * ("lost" in name)
    names = [row["function"] for row in result.rows("hotspots")]
    assert names and all("+0x" in name or name.startswith("[") for name in names)


@pytest.mark.parametrize("name", ["perf.data.callgraph-3.8", "perf.data.branch-4.14"])
def test_a_real_file_has_the_modules_that_perf_sees(hotspur, name):
    if not shutil.which("perf"):
        pytest.skip("needs perf, from linux-perf")
    path = real_file(hotspur, name)
    script = tool("perf", "script", "-f", "-G", "-F", "ip,dso", "-i", path, cwd=hotspur.folder)
    theirs = [
        "[kernel]" if line.split()[0].startswith("ffff") else line.split("(")[1][:-1].split("/")[-1]
        for line in script.splitlines()
    ]
    ours = {
        name: count for name, count in samples(imported(hotspur, path), "module").items() if count
    }
    assert ours == {module: theirs.count(module) for module in theirs}


@pytest.mark.parametrize(
    "name", ["perf.data.group_desc-4.14", "sleep.compressed2.data", "sleep.compressed.pipe.data"]
)
def test_damage_gives_a_result_or_a_reason(hotspur, name):
    whole, path = real_file(hotspur, name).read_bytes(), hotspur.folder / "damaged.data"
    choices = random.Random(name)
    for attempt in range(16):
        data = bytearray(whole[: choices.randrange(len(whole))] if attempt % 4 == 0 else whole)
        for _ in range(attempt % 4 * 6):
            data[choices.randrange(len(data))] = choices.choice([0, 1, 0x7F, 0xFF])
        path.write_bytes(data)
        done = hotspur.run("report", path, status=None)
        assert done.returncode == 0 or (done.returncode == 1 and str(path) in done.stderr)


@pytest.mark.parametrize("order", "<>")
def test_either_byte_order_gives_the_same_stacks(hotspur, order):
    file = one_program(order=order, architecture="s390x")
    file.map(PID, 0x700000, 0x1000, "/gone/libc.so.6")
    file.sample(PID, 5 * MS, CODE + 0x2010, CODE + 0x1010, 0x700010, period=3 * MS)
    file.sample(PID, 9 * MS, CODE + 0x1020, 0xDEAD, CODE + 0x10)
    result = imported(hotspur, file)
    assert result.stacks() == {
        ("libc.so.6+0x0", "app+0x1000", "app+0x2000"): 0.003,
        ("[broken stack]", "app+0x1000"): 0.001,
    }
    assert (result.summary()["elapsed_s"], result.summary()["host"]) == (0.004, "elsewhere")
    assert list(samples(result, "cpu")) == [""]


def test_a_binary_of_another_architecture_gives_names_and_no_x86_code(hotspur):
    source, program = hotspur.folder / "arm.c", hotspur.folder / "arm"
    source.write_text("int triple(int x) { return 3 * x; }\nvoid _start(void) { triple(1); }\n")
    flags = ["--target=aarch64-linux-gnu", "-g", "-nostdlib", "-static", "-fuse-ld=lld"]
    tool("clang", *flags, "-Wl,--build-id=0xabcdef0123456789", source, "-o", program)
    vaddr = int(re.search(r"(\w+) T triple", tool("llvm-nm", program))[1], 16)
    segment = re.search(r"LOAD +(\w+) (\w+) .* R E", tool("llvm-readelf", "-lW", program))
    file = PerfFile(architecture="aarch64")
    file.map(PID, int(segment[2], 16), 0x1000, program, offset=int(segment[1], 16))
    file.build(program, "abcdef0123456789")
    file.sample(PID, MS, vaddr + 8)
    result = imported(hotspur, file)
    assert samples(result, "function")["triple"] == 1 and samples(result, "line")[1] == 1
    assembly = hotspur.run("report", "asm", result.path, "--function", "triple", status=None)
    assert not re.search(r"\b(e|r)[a-d]x\b", assembly.stdout)


def test_records_are_taken_in_order_of_time_across_rounds(hotspur):
    file = one_program()
    file.sample(PID, 30 * MS, CODE)
    file.sample(PID, 10 * MS, CODE)
    file.end_round()
    file.map(PID, CODE, 0x1000, "/gone/later.so", time_ns=20 * MS)  # From another CPU's ring.
    file.exit(PID, 40 * MS)
    file.sample(PID, 41 * MS, CODE)  # A thread is sampled while it is torn down.
    file.end_round()
    result = imported(hotspur, file)
    assert samples(result, "module").items() >= {"app": 1, "later.so": 2}.items()
    assert list(samples(result, "process").values()) == [3]


def test_the_core_types_of_a_hybrid_cpu_are_kept_apart(hotspur):
    file = one_program(events={"cpu_core/cycles/": (0, 4 << 32), "cpu_atom/cycles/": (0, 8 << 32)})
    for time_ns, event, period in [(1, 1, 500), (2, 2, 70), (3, 1, 500)]:
        file.sample(PID, time_ns, CODE, event=event, period=period)
    counts = {row["event"]: row["count"] for row in imported(hotspur, file).rows("events")}
    assert counts == {"cpu_core/cycles/": 1000, "cpu_atom/cycles/": 70}


def test_losses_throttles_and_unsupported_records_are_counted(hotspur):
    file = one_program()
    file.sample(PID, MS, CODE)
    file.sample(PID, 9 * MS - 1, CODE)
    file.add_kernels(2, file.pack("QQ", 1, 40), 9 * MS)
    file.add_kernels(13, file.pack("Q", 43))  # perf's closing sum, which has those 40 too.
    file.add_kernels(5, bytes(24), 10 * MS)
    file.add_kernels(17, bytes(24), 11 * MS)
    file.add(71, file.pack("Q32x", 16))
    file.records.append(b"\xff" * 16)  # The trace that follows such a record.
    file.add(200, bytes(8))
    file.add(200)
    file.add(9, bytes(8))
    file.sample(PID, 12 * MS, CODE)
    result = imported(hotspur, file)
    wanted = {"samples": 3, "lost_samples": 43, "throttles": 1, "unsupported_records": 5}
    assert result.summary().items() >= wanted.items()
    for part in ["2 of type 200", "(KSYMBOL)", "(AUXTRACE)", "damaged", "40 from 0.000 s to 0.008"]:
        assert part in result.warnings()


def kernel_file():
    file = one_program()
    file.map(2**32 - 1, TEXT, 0x100000, KERNEL_NAME + "_text", offset=TEXT, mode=KERNEL)
    file.map(2**32 - 1, TEXT + 0x200000, 0x1000, "/lib/modules/snd-hda.ko", mode=KERNEL)
    file.map(2**32 - 1, TEXT + 0x300000, 0x1000, "/lib/modules/unloaded.ko", mode=KERNEL)
    file.build(KERNEL_NAME, "12" * 20, KERNEL)
    for offset in [0x1004, 0x200004, 0x300004]:
        file.sample(PID, MS, TEXT + offset, mode=KERNEL)
    return file


def kallsyms(path, place):
    lines = {
        0: "T _text",
        0x1000: "T busy",
        0x200000: "t play\t[snd_hda]",
        0x300000: "t new\t[new]",
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{place(offset):016x} {rest}\n" for offset, rest in lines.items()))
    return path


def test_kernel_symbols_are_used_only_if_they_match(hotspur):
    def names(*options):
        result = imported(hotspur, kernel_file(), *options)
        return samples(result, "function"), result.warnings()

    unnamed, named = {"[kernel]": 3}, {"busy": 1, "play": 1, "[kernel]": 1}
    found, warnings = names()
    assert found == unnamed and "is not that of the running one" in warnings
    given = hotspur.folder / "kallsyms"
    assert names("--kallsyms", kallsyms(given, lambda offset: TEXT + offset))[0] == named
    found, warnings = names("--kallsyms", kallsyms(given, lambda offset: TEXT - 8 + offset))
    assert found == unnamed and "another boot" in warnings
    found, warnings = names("--kallsyms", kallsyms(given, lambda offset: 0))
    assert found == unnamed and "hides its addresses" in warnings

    cached = hotspur.folder / ".debug" / ".build-id" / "12" / ("12" * 19) / "kallsyms"
    kallsyms(cached, lambda offset: TEXT + offset)
    assert names()[0] == named
    kallsyms(cached, lambda offset: TEXT - 8 + offset)
    assert names()[0] == unnamed


@pytest.mark.parametrize("host", [os.uname().nodename, "elsewhere"], ids=["here", "elsewhere"])
def test_a_live_namesake_is_left_alone_and_only_this_hosts_perf_map_is_read(hotspur, host):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen(["cat"], **pipes, **hotspur.process_options()) as namesake:
        namesake.stdin.write(b".")
        assert namesake.stdout.read(1) == b"."
        maps = Path(f"/proc/{namesake.pid}/maps").read_text()
        vaddr = int(re.search(r"(?m)^(\w+)-\w+ r-xp", maps)[1], 16)
        file = PerfFile(host=host)
        file.sample(namesake.pid, MS, vaddr)
        perf_map = Path(f"/tmp/perf-{namesake.pid}.map")
        try:
            perf_map.write_text(f"{vaddr:x} 10 compiled\n")
            if os.geteuid() == 0:
                os.chown(perf_map, NOBODY, NOBODY)
            result = imported(hotspur, file)
        finally:
            perf_map.unlink()
    assert ("compiled" in samples(result, "function")) == (host != "elsewhere")
    assert samples(result, "module")["[jit]"] == 1
    assert "cat" not in "".join([*samples(result, "thread"), *samples(result, "process")])


def test_a_local_file_does_not_name_another_machines_samples(hotspur):
    file = PerfFile()
    file.map(PID, CODE, 0x100000, hotspur.executable)
    file.sample(PID, MS, CODE + 0x40000)
    result = imported(hotspur, file)
    assert samples(result, "function")["hotspur+0x40000"] == 1
    assert "may come from another machine" in result.warnings()


def test_a_file_in_file_mode_can_come_through_a_pipe(hotspur):
    file = one_program()
    file.sample(PID, MS, CODE)
    path = file.write(hotspur.folder / "made.data")
    with subprocess.Popen(["cat", path], stdout=subprocess.PIPE) as cat:
        assert "app+0x0" in hotspur.run("report", "hotspots", "-", stdin=cat.stdout).stdout


def test_a_failed_import_says_why_and_loses_nothing(hotspur):
    file = one_program()
    file.add(76, bytes(40))
    empty = file.write(hotspur.folder / "empty.data")
    kept = hotspur.folder / "kept.hsp"
    kept.write_text("precious text")
    kept.chmod(0o666)
    for arguments, status, reason in [
        (["absent.data"], 1, "cannot open absent.data"),
        ([kept], 1, "not a perf.data"),
        ([empty, "-o", kept], 1, "already exists"),
        ([empty, "-o", kept, "--force"], 1, "no samples, but records that are not supported"),
        ([empty, "-o", empty, "--force"], 2, "is the file to import"),
        ([empty, "--kallsyms", "absent"], 1, "no such file"),
        ([], 2, "name one file"),
    ]:
        assert reason in hotspur.run("import", *arguments, status=status).stderr
    assert kept.read_text() == "precious text"
    assert sorted(hotspur.folder.iterdir()) == [empty, kept]


def test_missing_binaries_with_little_time_share_one_warning(hotspur):
    result = imported(hotspur, real_file(hotspur, "perf.data.callgraph-3.8"))
    warnings = result.json("summary")["warnings"]
    missing = [warning for warning in warnings if "was not found" in warning]
    assert "/chrome " in missing[0] and len(missing) <= 6
    assert any("more modules" in warning and "x11vnc" in warning for warning in warnings)


def test_an_id_that_is_reused_counts_as_another_process(hotspur, folder):
    file = PerfFile()
    for start_ns in [10 * MS, 100 * MS, 200 * MS]:
        file.fork(7, start_ns)
        file.name(7, "short", start_ns)
        file.sample(7, start_ns + MS, 0x1000)
        file.exit(7, start_ns + 2 * MS)
    file.write(folder / "reused.data")
    summary = hotspur.open("reused.data").summary()
    assert (summary["processes"], summary["threads"]) == (4, 4)  # With their parent.


def test_a_thread_that_is_its_own_parent_starts_once(hotspur, folder):
    file = PerfFile()
    file.fork(1, MS)
    file.sample(1, 2 * MS, 0x1000)
    file.write(folder / "own.data")
    result = hotspur.open("own.data")
    assert result.summary()["samples"] == 1
    count = hotspur.run("sql", result.path, "select count(*) from threads", "--format", "csv")
    assert count.stdout.split()[1] == "1"
