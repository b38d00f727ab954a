"""`hotspur resolve`: finding files later, refusing wrong ones, and surviving damaged ones."""

import contextlib
import http.server
import os
import random
import re
import shutil
import socket
import subprocess
import threading
import urllib.parse

import pytest

from chains import SOURCES, Chosen, build_id_of, instructions, markers
from harness import tool


def build(path, *flags):
    path.parent.mkdir(exist_ok=True)
    tool("gcc", "-O2", "-g", SOURCES / "nested.c", SOURCES / "other.c", *flags, "-o", path)
    return path


class Stripped:
    """A stripped binary, its debug file out of the way, and a result with an inlined address."""

    def __init__(self, hotspur, *flags):
        self.binary = build(hotspur.folder / "app", *flags)
        self.address = markers(self.binary)[1][0]
        self.debug_file = hotspur.folder / "store" / "deep" / "anything.bin"
        self.debug_file.parent.mkdir(parents=True)
        tool("objcopy", "--only-keep-debug", self.binary, self.debug_file)
        tool("strip", self.binary)
        self.chosen = Chosen(hotspur, self.binary, [self.address] * 10)

    def functions(self):
        return {frame.function for frame in self.chosen.chains()[self.address]}


INLINED = {"innermost", "middle", "host"}


def test_finds_a_debug_file_by_build_id_whatever_its_name(hotspur, folder):
    app = Stripped(hotspur)
    (folder / "store" / "circle").symlink_to(folder / "store")
    os.mkfifo(folder / "store" / "pipe")
    assert "app has no symbols" in app.chosen.resolve()
    assert not app.functions() & INLINED
    assert "app: names and lines" in app.chosen.resolve("--search-dir", "store")
    assert app.functions() == INLINED
    assert "no symbols" not in hotspur.open(app.chosen.path).warnings()
    hotspur.run("verify", app.chosen.path)


def test_a_debug_file_alone_is_enough(hotspur):
    app = Stripped(hotspur)
    app.binary.unlink()
    assert "app was not found" in app.chosen.resolve()
    app.chosen.resolve("--search-dir", "store")
    assert app.functions() == INLINED


def test_is_idempotent_and_never_loses_anything(hotspur):
    app = Stripped(hotspur)
    app.chosen.resolve("--search-dir", "store")
    before = app.chosen.path.read_bytes()
    assert "nothing to add" in app.chosen.resolve("--search-dir", "store")
    app.chosen.resolve()
    app.binary.unlink()
    app.chosen.resolve()
    assert app.chosen.path.read_bytes() == before


@pytest.mark.parametrize("build_id, reason", [("sha1", "build id is"), ("none", "size or time")])
def test_refuses_another_build_by_name(hotspur, folder, build_id, reason):
    binary = build(folder / "app", f"-Wl,--build-id={build_id}")
    chosen = Chosen(hotspur, binary, markers(binary)[3])
    (folder / "kept").mkdir()
    shutil.copy2(binary, folder / "kept")
    build(binary, f"-Wl,--build-id={build_id}", "-Dhost=renamed")
    assert re.search(rf"{binary} was refused.*{reason}", chosen.resolve())
    assert not {"host", "renamed"} & chosen.functions()
    chosen.resolve("--search-dir", "kept")
    assert chosen.functions() == {"host"}


def test_names_a_wrong_build_in_the_search_folder(hotspur, folder):
    app = Stripped(hotspur)
    build(folder / "wrong" / "app", "-Dhost=renamed")
    assert "wrong/app was refused" in app.chosen.resolve("--search-dir", "wrong")
    assert "renamed" not in app.functions()


def test_resolves_what_record_left_and_every_part_of_a_folder(hotspur, workloads, folder):
    result = hotspur.record(workloads.build("symbols/busy.c"), options=["--no-resolve"])
    assert "first_build" not in result.times()
    total = sum(result.times().values())
    (folder / "parts").mkdir()
    (folder / "parts").chmod(0o777)
    for name in ["0.hsp", "1.hsp"]:
        shutil.copy(result.path, folder / "parts" / name).chmod(0o666)
    hotspur.run("resolve", "parts")
    for name in ["0.hsp", "1.hsp"]:
        times = hotspur.open(f"parts/{name}").times()
        assert max(times, key=times.get) == "first_build"
        assert sum(times.values()) == pytest.approx(total)


def source_text(hotspur, path, function="host"):
    rows = hotspur.open(path).rows("source", "--function", function)
    return "\n".join(row["text"] or "" for row in rows)


@pytest.mark.parametrize("prefix", ["gone", "/gone/away", "."])
@pytest.mark.parametrize("option", ["--source-map", "--source-dir"])
def test_finds_sources_that_moved(hotspur, folder, prefix, option):
    project = shutil.copytree(SOURCES, folder / "project")
    flags = ["-O2", "-g", f"-ffile-prefix-map={project}={prefix}"]
    tool("gcc", *flags, "nested.c", project / "other.c", "-o", "../app", cwd=project)
    marks = markers(folder / "app")
    chosen = Chosen(hotspur, folder / "app", marks[3] + marks[6])
    chosen.resolve()
    assert "MARK(3)" not in source_text(hotspur, chosen.path)
    chosen.resolve(option, f"{prefix}=project" if option == "--source-map" else "project")
    shutil.rmtree(project)
    assert "MARK(3)" in source_text(hotspur, chosen.path)
    assert "from other_unit" in source_text(hotspur, chosen.path, "other_unit")


def test_prefers_the_source_that_was_compiled(hotspur, folder):
    project = shutil.copytree(SOURCES, folder / "project")
    tool("clang", "-O2", "-gdwarf-5", "nested.c", "other.c", "-o", "../app", cwd=project)
    shutil.copytree(SOURCES, folder / "backup")
    (project / "nested.c").write_text("edited\n" * 100)
    chosen = Chosen(hotspur, folder / "app", markers(folder / "app")[3])
    chosen.resolve("--source-dir", "backup")
    assert "MARK(3)" in source_text(hotspur, chosen.path)


def test_keeps_to_an_earlier_no_sources_unless_asked(hotspur, folder):
    tool(
        "gcc",
        "-O2",
        "-g",
        shutil.copy(SOURCES / "busy.c", folder),
        f"-I{SOURCES}",
        "-oapp",
        cwd=folder,
    )
    result = hotspur.record("./app", options=["--no-sources"])
    hotspur.run("resolve", result.path)
    assert "BURN" not in source_text(hotspur, result.path, "first_build")
    hotspur.run("resolve", result.path, "--sources")
    assert "BURN" in source_text(hotspur, result.path, "first_build")


def test_leaves_a_running_recording_alone(hotspur):
    command = ["record", "-o", "live.hsp", "sh", "-c", "echo ready; read line"]
    with hotspur.start(*command, stdin=subprocess.PIPE) as recorder:
        recorder.stdout.readline()
        assert "still being recorded" in hotspur.run("resolve", "live.hsp", status=1).stderr
        recorder.communicate("\n")
    hotspur.run("verify", "live.hsp")


@pytest.mark.parametrize(
    "arguments, status, words",
    [
        ([], 2, "name the result"),
        (["absent.hsp"], 1, "absent.hsp"),
        (["r.hsp", "--source-map", "old"], 2, "OLD=NEW"),
        (["r.hsp", "--search-dir", "absent"], 1, "no such folder"),
    ],
)
def test_wrong_arguments(hotspur, arguments, status, words):
    assert words in hotspur.run("resolve", *arguments, status=status).stderr


def test_a_truncated_debug_file_is_named(hotspur, folder):
    app = Stripped(hotspur)
    contents = app.debug_file.read_bytes()
    (folder / "app.debug").write_bytes(contents)
    tool("objcopy", "--add-gnu-debuglink=app.debug", "app", cwd=folder)
    (folder / "app.debug").write_bytes(contents[: len(contents) // 2])
    app.chosen.resolve()
    assert "app.debug is truncated" in hotspur.open(app.chosen.path).warnings()


def test_a_truncated_binary_still_runs_and_is_named(hotspur, workloads, folder):
    (folder / "app").write_bytes(workloads.build("symbols/busy.c").read_bytes()[:-3000])
    (folder / "app").chmod(0o755)
    result = hotspur.record("./app")
    assert "app is truncated" in result.warnings()
    times = result.times()
    assert max(times, key=times.get).startswith("app+0x")


def section_ranges(binary):
    rows = re.findall(r"\] (\S+) +\S+ +\w+ (\w+) (\w+) ", tool("readelf", "-SW", binary))
    return {name: (int(offset, 16), int(size, 16)) for name, offset, size in rows}


@pytest.mark.parametrize("section", [".debug_info", ".debug_abbrev", ".debug_line", ".debug_str"])
def test_a_damaged_section_is_named_and_names_remain(hotspur, folder, section):
    binary = build(folder / "app")
    chosen = Chosen(hotspur, binary, markers(binary)[1])
    offset, size = section_ranges(binary)[section]
    with open(binary, "r+b") as file:
        file.seek(offset)
        file.write(b"\xee" * size)
    chosen.resolve()
    assert re.search(r"app: the section \S+ is damaged", hotspur.open(chosen.path).warnings())
    assert chosen.functions() == {"host"}


@pytest.mark.parametrize(
    "command", ["g++ -gdwarf-4", "g++ -flto", "clang++", "clang++ -gsplit-dwarf"]
)
def test_survives_random_damage(hotspur, folder, command):
    tool(*command.split(), "-O2", "-g", SOURCES / "templates.cpp", "-o", "app", cwd=folder)
    binary = folder / "app"
    addresses = [instruction.address for instruction in instructions(binary)]
    chosen = Chosen(hotspur, binary, addresses)
    unresolved = chosen.path.read_bytes()
    victim = next(folder.glob("*.dwo"), binary)
    sound = victim.read_bytes()
    ranges = [
        span for name, span in section_ranges(victim).items() if re.search("debug|sym|plt", name)
    ]
    chance = random.Random(1)
    for _ in range(15):
        damaged = bytearray(sound)
        for offset, size in chance.choices(ranges, k=6):
            damaged[offset + chance.randrange(size)] = chance.choice(
                [0, 255, chance.randrange(256)]
            )
        victim.write_bytes(damaged)
        chosen.path.write_bytes(unresolved)
        assert "is updated" in chosen.resolve()


@contextlib.contextmanager
def debuginfod(files):
    """A server on the loopback that has these files, by path. Gives its URL and its requests."""
    requests = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            body = files.get(urllib.parse.unquote(self.path), b"")
            self.send_response(200 if body else 404)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()


def test_debuginfod_serves_resolve_and_is_never_asked_by_record(hotspur, workloads):
    app = Stripped(hotspur)
    files = {f"/buildid/{build_id_of(app.binary)}/debuginfo": app.debug_file.read_bytes()}
    with debuginfod(files) as (url, requests):
        hotspur.record(workloads.build("symbols/busy.c", "-s"), env={"DEBUGINFOD_URLS": url})
        assert not requests
        assert "asking debuginfod" in app.chosen.resolve(env={"DEBUGINFOD_URLS": url})
    assert app.functions() == INLINED


def test_debuginfod_serves_the_binary_and_its_sources(hotspur, folder):
    binary = build(folder / "app", f"-ffile-prefix-map={SOURCES}=/gone")
    chosen = Chosen(hotspur, binary, markers(binary)[3])
    base = "/buildid/" + build_id_of(binary)
    files = {
        f"{base}/executable": binary.read_bytes(),
        f"{base}/source/gone/nested.c": (SOURCES / "nested.c").read_bytes(),
    }
    binary.unlink()
    with debuginfod(files) as (url, _):
        chosen.resolve(env={"DEBUGINFOD_URLS": url})
    assert "MARK(3)" in source_text(hotspur, chosen.path)


def test_a_silent_server_times_out_and_an_interruption_changes_nothing(hotspur):
    app = Stripped(hotspur)
    before = app.chosen.path.read_bytes()
    with socket.create_server(("127.0.0.1", 0)) as silent:
        env = {"DEBUGINFOD_URLS": f"http://127.0.0.1:{silent.getsockname()[1]}"}
        with hotspur.start("resolve", app.chosen.path, env=env) as process:
            assert "asking debuginfod" in process.stderr.readline()
            process.kill()
        assert app.chosen.path.read_bytes() == before
        said = app.chosen.resolve(env={**env, "DEBUGINFOD_TIMEOUT": "2"})
    assert "waiting for the debug info of app" in said and "timed out" in said
