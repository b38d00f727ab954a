"""`hotspur report` as a user runs it, on a real recording."""

import fcntl
import os
import pty
import re
import shlex
import shutil
import struct
import termios

import pytest

from harness import Hotspur, margin

VIEWS = {
    "summary": "name,value",
    "hotspots": "function,module,self_s,total_s,samples,effective_s,spin_s,overhead_s",
    "top-down": "depth,function,module,self_s,total_s",
    "bottom-up": "depth,function,module,self_s,total_s",
    "callers --function shared": "role,function,file,line,total_s",
}


@pytest.fixture(scope="module")
def result(executable, workloads, shared_folder):
    hotspur = Hotspur.in_new_folder(executable, shared_folder / "report")
    return hotspur.record(workloads.build("shared_work.c", "-pthread"))


def on_terminal(result, columns, *arguments, env=None):
    screen, program = pty.openpty()
    fcntl.ioctl(program, termios.TIOCSWINSZ, struct.pack("HHHH", 40, columns, 0, 0))
    env = {"TERM": "xterm", "LANG": "C.UTF-8", **(env or {})}
    output = b""
    with result.hotspur.start("report", *arguments, result.path, stdout=program, env=env) as run:
        os.close(program)
        with open(screen, "rb", buffering=0) as stream, pytest.raises(OSError):
            while chunk := stream.read(4096):  # Linux ends a terminal's output with EIO.
                output += chunk
    assert run.returncode == 0
    return output.decode()


@pytest.mark.parametrize("view", VIEWS)
def test_csv_and_json_have_the_fixed_columns_and_the_same_rows(result, view):
    table, rows = result.json(*view.split()), result.csv(*view.split())
    assert ",".join(table["columns"]).startswith(VIEWS[view])
    assert list(rows[0]) == table["columns"]
    assert len(rows) == len(table["rows"])
    for row, typed in zip(rows, table["rows"]):
        assert {name: type(typed[name])(value) for name, value in row.items()} == typed


def test_every_grouping_adds_up_to_the_summary(result):
    summary = result.summary()
    assert summary["complete"] == "yes"
    for keys in ["function", "module", "file,line", "address", "cpu,thread,function", "host"]:
        rows = result.rows("hotspots", "--group-by", keys)
        assert sum(row["self_s"] for row in rows) == pytest.approx(summary["cpu_s"])
        assert sum(row["samples"] for row in rows) == summary["samples"]
    halves = [result.times("--to", "0.2"), result.times("--from", "0.2")]
    assert all(halves)
    assert sum(sum(half.values()) for half in halves) == pytest.approx(summary["cpu_s"])


@pytest.mark.parametrize("keys", ["thread", "thread,function", "function,thread"])
def test_grouping_by_thread_keeps_each_caller_with_its_share(result, keys):
    rows = result.rows("bottom-up", "--group-by", keys, "--filter", "function=shared")
    callers = {row["function"]: row for row in rows if row["depth"] == 1}
    assert set(callers) == {"load", "draw"}
    assert re.fullmatch(r"loader \(\d+\)", callers["load"]["thread"])
    share = callers["load"]["self_s"] / (callers["load"]["self_s"] + callers["draw"]["self_s"])
    assert share == pytest.approx(0.75, abs=margin(0.75, result.summary()["samples"]))


def test_a_hostile_thread_name_stays_text(result):
    options = ["hotspots", "--group-by", "thread", "--under", "draw"]
    assert result.rows(*options)[0]["thread"].startswith('="a",\033[1m\\xff')
    assert result.csv(*options)[0]["thread"].startswith('\'="a",\\x1b[1m\\xff')
    assert '="a",\\x1b[1m\\xff' in result.text(*options)


@pytest.mark.parametrize("view", VIEWS)
def test_text_fits_a_terminal_and_has_colour_only_there(result, view):
    wide = on_terminal(result, 100, *view.split())
    assert "\033[" in wide and "█" in wide  # A narrow one gives the bar's room to long names.
    plain = on_terminal(result, 60, *view.split(), env={"NO_COLOR": "1"})
    assert "\033" not in plain + result.text(*view.split())
    assert "shared" in plain
    assert max(map(len, plain.splitlines())) <= 60


def test_the_commands_that_summaries_suggest_work(result):
    text = result.recording.stderr + result.text("summary")
    commands = re.findall(r"(?m)^(?:Next:)? +hotspur (report .*)", text)
    assert len(commands) >= 4
    for command in commands:
        assert result.hotspur.run(*shlex.split(command)).stdout


def test_the_newest_result_is_the_default_and_a_folder_is_one_result(result, hotspur):
    assert "hotspur record" in hotspur.run("report", status=1).stderr
    (hotspur.folder / "job.hsp").mkdir()
    assert "holds no result" in hotspur.run("report", "job.hsp", status=1).stderr
    for name in ["z.hsp", "job.hsp/0.hsp", "job.hsp/1.hsp"]:
        shutil.copy(result.path, hotspur.folder / name)
    os.utime(hotspur.folder / "z.hsp", (0, 0))
    count = result.summary()["samples"]
    assert f"samples,{2 * count}\n" in hotspur.run("report", "--format", "csv").stdout
    assert f"{3 * count} samples" in hotspur.run("report", "z.hsp", "job.hsp").stdout


def test_a_run_that_never_resumed_is_told_so(hotspur):
    result = hotspur.record("sleep", "0.2", options=["--start-paused"])
    for view in ["summary", "hotspots"]:
        warnings = result.warnings(view)
        assert "recording was paused" in warnings and "longer run" not in warnings


def test_help_keeps_long_ids_apart_from_their_text(hotspur):
    assert "slowest_start_s  " in hotspur.run("report", "--help").stdout


def test_warnings_stay_out_of_csv(result, hotspur):
    (hotspur.folder / "cut.hsp").write_bytes(result.path.read_bytes()[:-10])
    done = hotspur.run("report", "hotspots", "--format", "csv")
    assert "incomplete" in done.stderr and "incomplete" not in done.stdout
    assert "shared" in done.stdout


@pytest.mark.parametrize(
    "arguments, status, remedy",
    [
        ("hotspot", 2, "did you mean 'hotspots'"),
        ("hotspots --format xml", 2, "text|csv|json"),
        ("hotspots --group-by nothing", 2, "function, module"),
        ("hotspots --limit -1", 2, "whole number"),
        ("callers", 2, "--function"),
        ("callers --function sharde", 1, "shared"),
        ("hotspots missing.hsp", 1, "missing.hsp"),
    ],
)
def test_bad_arguments_get_a_remedy(result, arguments, status, remedy):
    done = result.hotspur.run("report", *arguments.split(), status=status)
    assert remedy in done.stderr
    assert not done.stdout


def test_a_view_after_the_result_is_told_its_place(hotspur):
    done = hotspur.run("report", "r000.hsp", "threads", status=2)
    assert "hotspur report threads r000.hsp" in done.stderr
