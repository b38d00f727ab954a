"""Every example in the manual and in --help runs as it is written."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import threading

import pytest

import manual
from harness import BUILD, INCLUDE, ROOT, TIMEOUT_S, Hotspur, tool
from perf_tool import skip_unless_perf_records
from served import URL, Server, viewing

PAGES = {
    path.name: path.read_text()
    for path in sorted([*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")])
}
# test_sql.py runs the queries and the script in sql.md. `js` shows the shape of an answer.
NOT_COMMANDS = {"text", "js"}
TESTED_ELSEWHERE = {"sql.md": {"sql", "python"}}

COMMANDS = sorted(path.stem.split("_")[0] for path in ROOT.glob("src/cli/*_command.c"))
HELP_MARKS = {
    "control": ["set-up: start_recording game.hsp"],
    "events": [f"not run ({word}): needs hardware counters" for word in ["cycles", "uarch"]],
    "import": ["set-up: perf record -B -o perf.data ./app; cp perf.data server.data; mkdir builds"],
    "merge": ["set-up: rm job.hsp; mkdir job.hsp; cp r000.hsp job.hsp/rank-00100-host.hsp"],
    "resolve": ["set-up: mkdir symbols"],
}

# All that is changed in an example: what a reader fills in, and what would take long.
STAND_INS = {
    r"\b4242\b": "$running",
    r"--function NAME": "r000.hsp --function parse",
    r"--duration \d+": "--duration 0.2",
    r"mpirun -n \d+": "mpirun -n 2",
    r"--port \d+": "--port 0",
    r"-- build/examples/hazards$": r"\g<0> 0.03",
    r"perf record": r"\g<0> --no-bpf-event",
}
PRELUDE = """
set -eEo pipefail
trap 'echo "FAILED: $BASH_COMMAND"' ERR
trap : INT
curl() { command curl --fail --silent --show-error --noproxy '*' "$@"; }
start_recording() {
    rm -f "$1"
    hotspur record -q -o "$1" -- sleep 100 &
    until hotspur control "$1" status 2>/dev/null; do sleep 0.05; done
}
sleep 100 >/dev/null 2>&1 &
running=$!
"""
LAST_LINE = "all examples ran\n"


@pytest.fixture(scope="module")
def recorded(executable, shared_folder, workloads):
    """The reader's program, and a result of it."""
    program = workloads.build("manual_app.c", INCLUDE, "-pthread", name="app")
    hotspur = Hotspur.in_new_folder(executable, shared_folder / "manual")
    return program, hotspur.record(program, "long", options=["--analysis", "threading"])


def furnish(folder, script, program, result):
    """Makes what a reader would have: programs, input, and each result that is only read."""
    for name in ["app", "game", "solver"]:
        (folder / name).symlink_to(program)
    (folder / "build" / "examples").mkdir(parents=True)
    for example in set(re.findall(r"build/examples/\w+", script)):
        shutil.copy(BUILD / example.removeprefix("build/"), folder / example)
    (folder / "run").symlink_to(result.hotspur.executable)
    (folder / "big.tar").write_bytes(os.urandom(300_000))
    (folder / "app.js").write_text("for (let i = 0, sum = 0; i < 2e7; i++) sum += Math.sqrt(i);")
    (folder / "Makefile").write_text("all:\n\t./app\n")

    read = {re.sub(r"[*?]", "1", name) for name in re.findall(r"[\w*?-]+\.hsp", script)}
    for name in sorted(read - set(re.findall(r"-o ([\w-]+\.hsp)", script)) | {"r000.hsp"}):
        shutil.copy(result.path, folder / name)
        (folder / name).chmod(0o666)


def look_and_interrupt(shell, url):
    server = Server(shell, url)
    assert server.ask("report", view="hotspots")["columns"]
    os.killpg(shell.pid, signal.SIGINT)


def run_script(hotspur, script):
    """Gives its output. A viewer is stopped as a reader would, with Ctrl-C."""
    path = f"{hotspur.executable.parent}:{hotspur.folder}/bin:{os.environ['PATH']}"
    shell = subprocess.Popen(
        ["bash", "-c", f"{PRELUDE}{script}\nprintf '\\n{LAST_LINE}'"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        start_new_session=True,
        **hotspur.process_options({"PATH": path, "BROWSER": "true"}),
    )
    watchdog = threading.Timer(TIMEOUT_S, os.killpg, [shell.pid, signal.SIGKILL])
    watchdog.start()
    lines = []
    with shell:
        try:
            for line in shell.stdout:
                lines.append(line)
                if line == LAST_LINE or line.startswith("FAILED: "):
                    break
                if url := URL.search(line):
                    look_and_interrupt(shell, url[0])
        finally:
            watchdog.cancel()
            os.killpg(shell.pid, signal.SIGKILL)
    return "".join(lines)


def check_script(hotspur, recorded, script):
    program, result = recorded
    if "perf record" in script:
        skip_unless_perf_records(hotspur, "-g", "--user-callchains")
    for pattern, stand_in in STAND_INS.items():
        script = re.sub(pattern, stand_in, script, flags=re.MULTILINE)
    furnish(hotspur.folder, script, program, result)
    with contextlib.ExitStack() as stack:
        if "127.0.0.1:PORT" in script:
            server = stack.enter_context(viewing(result))
            script = script.replace(":PORT", f":{server.port}")
            script = script.replace("token=T", f"token={server.token}")
        output = run_script(hotspur, script)
    assert output.endswith(LAST_LINE), output[-1500:]
    assert "Sanitizer" not in output and "runtime error" not in output, output


def code_in(language, page):
    return [it.code for it in manual.examples(PAGES[page]) if it.language == language]


@pytest.mark.parametrize("page", [page for page in PAGES if code_in("sh", page)])
def test_the_commands_of_a_page_succeed(hotspur, recorded, page):
    check_script(hotspur, recorded, "\n".join(code_in("sh", page)))


@pytest.mark.parametrize("command", COMMANDS)
def test_the_examples_in_help_succeed(hotspur, recorded, command):
    examples = hotspur.run(command, "--help").stdout.split("\nExamples:\n")[1]
    marks = "".join(f"<!-- {mark} -->\n" for mark in HELP_MARKS.get(command, []))
    check_script(hotspur, recorded, manual.marked_code(marks, examples))


@pytest.mark.parametrize("compiler", ["gcc -xc", "g++ -xc++"])
def test_the_c_examples_compile(compiler):
    sources = [source for page in PAGES for source in code_in("c", page)]
    assert sources
    for source in sources:
        flags = ["-Wall", "-Wextra", "-Werror", INCLUDE, "-c", "-o", os.devnull]
        tool(*compiler.split(), *flags, "-", input=source + "\n")


def test_no_example_is_left_out_without_a_reason():
    left_out = [
        f"{page}: ```{example.language} {example.code.splitlines()[0]}"
        for page, text in PAGES.items()
        for example in manual.examples(text)
        if example.language not in {"sh", "c", *NOT_COMMANDS, *TESTED_ELSEWHERE.get(page, [])}
    ]
    assert not left_out, "give each the language sh, c or text, or a mark"


def test_a_wrong_example_fails(hotspur, recorded):
    page = "<!-- not run (srun): no Slurm -->\n```sh\nsrun x\nhotspur report --no-such | cat\n```\n"
    (example,) = manual.examples(page)
    with pytest.raises(AssertionError, match="unknown option --no-such"):
        check_script(hotspur, recorded, example.code)
