"""`hotspur view` starts, stops, fails clearly, and answers only those who may ask."""

import contextlib
import os
import re
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import Hotspur
from served import serving, viewing


@pytest.fixture(scope="module")
def result(executable, shared_folder, workloads):
    hotspur = Hotspur.in_new_folder(executable, shared_folder / "server")
    return hotspur.record(workloads.build("shared_work.c", "-pthread"))


@pytest.fixture(scope="module")
def server(result):
    with viewing(result) as running:
        yield running


@pytest.fixture
def browser(folder):
    """A program that passes its arguments to a pipe, one a line."""
    os.mkfifo(folder / "opened")
    (folder / "opened").chmod(0o666)
    (folder / "browser").write_text('#!/bin/sh\nprintf "%s\\n" "$@" >opened\n')
    (folder / "browser").chmod(0o755)
    return folder / "browser"


def test_a_request_needs_the_token(server):
    for path in ["/", "/api/info", "/api/report", "/api/nothing"]:
        for query in [
            "",
            "?token=",
            f"?token={server.token[:-1]}",
            f"?token={server.token}0",
        ]:
            response = server.fetch(path + query)
            assert response.status == 403 and "token" in response.body
    assert server.fetch(f"/api/info?token={server.token}").status == 200


def test_the_page_is_built_in_and_confined(server):
    page = server.fetch(f"/?token={server.token}&view=flame")
    if "built without" in page.body:
        pytest.skip("this build has no page, which needs Node.js")
    assert page.status == 200 and "app.js" in page.body
    policy = page.getheader("Content-Security-Policy")
    assert "default-src 'none'" in policy and "unsafe" not in policy
    assert page.getheader("Referrer-Policy") == "no-referrer" and not page.getheader("Set-Cookie")
    script = server.fetch("/app.js")
    assert script.getheader("Content-Type").startswith("text/javascript")
    assert script.body and server.token not in script.body
    licences = server.fetch("/licences.txt").body
    assert "Jason Miller" in licences and "PERMISSION & CONDITIONS" in licences


def test_the_command_line_gives_every_query_its_rules(server, result):
    (result.hotspur.folder / "classes.txt").write_text("spin shared\n")
    spin_s = result.rows("hotspots", "--classes", "classes.txt")[0]["spin_s"]
    with serving(result.hotspur, "view", result.path, "--classes", "classes.txt") as ruled:
        assert ruled.ask("report", view="hotspots")["rows"][0]["spin_s"] == spin_s > 0
        assert ruled.ask("timeline")["tracks"][0]["cpu"]["spin"]
        tree = ruled.ask("tree", view="bottom-up", sort="spin_s:asc")
    assert tree["measures"][0]["id"] == "spin_s"
    assert tree["nodes"][-1]["measures"][0] == tree["nodes"][-1]["spin"] == spin_s
    assert server.ask("tree", sort="spin_s")["nodes"][0]["spin"] == 0


@pytest.mark.parametrize(
    "host, origin, status",
    [
        ("localhost:9000", None, 200),
        ("127.0.0.1:9000", "http://127.0.0.1:9000", 200),
        ("[::1]:9000", None, 200),
        ("site.test", None, 403),
        ("localhost.site.test:9000", None, 403),
        ("127.0.0.1:9000", "http://site.test", 403),
        ("127.0.0.1:9000", "http://127.0.0.1:9001", 403),
        ("127.0.0.1:9000", "null", 403),
    ],
)
def test_a_forwarded_port_may_ask_and_another_site_may_not(server, host, origin, status):
    headers = {"Host": host, **({"Origin": origin} if origin else {})}
    assert server.fetch(f"/api/info?token={server.token}", headers=headers).status == status


def test_it_listens_on_loopback_alone(server):
    with open("/proc/net/tcp") as table:
        sockets = [line.split() for line in table]
    listening = [row[1] for row in sockets if row[3] == "0A"]
    port = f":{server.port:04X}"
    assert [address for address in listening if address.endswith(port)] == ["0100007F" + port]


def test_it_reads_no_file_but_the_result(server, result):
    rules = result.hotspur.folder / "rules.txt"
    rules.write_text("spin shared\n")
    for path in ["/rules.txt", "/../server/rules.txt", rules, f"/{result.path.name}"]:
        assert server.fetch(f"{path}?token={server.token}").status == 404
    assert "names a file" in server.ask("report", 400, classes=rules)["error"]
    assert "classes" not in [option["name"] for option in server.ask("info")["options"]]
    for method in ["PUT", "POST", "DELETE"]:
        assert server.fetch(f"/rules.txt?token={server.token}", method).status == 405


@pytest.mark.parametrize(
    "request_name, parameters, status, words",
    [
        ("report", {"view": "hotspot"}, 400, "hotspots"),
        ("report", {"colour": "red"}, 400, "colour"),
        ("report", {"filter": "thread"}, 400, "KEY=VALUE"),
        ("report", {"filter": "thread=\0"}, 400, "%00"),
        ("report", {"under": ["shared"] * 1001}, 400, "at most"),
        ("report", {"view": "callers", "function": "shard"}, 404, "shared"),
        ("tree", {"path": "nowhere"}, 404, "no such node"),
        ("tree", {"view": "callers"}, 400, "needs function=NAME"),
        ("timeline", {"width": 100000}, 400, "width takes a whole number from 1 to 8192"),
        ("report", {"filter": "a --b"}, 400, "filter='a --b'"),
        ("report", {"view": "summary", "group_by": "cpu"}, 400, "hotspots --group-by cpu'"),
        ("timeline", {"tracks": 999}, 400, "tracks"),
        ("timeline", {"from": 2, "to": 1}, 400, "before"),
        ("instance", {"id": 5}, 404, "no task"),
        ("nothing", {}, 404, "/api/report"),
    ],
)
def test_a_wrong_request_is_explained(server, request_name, parameters, status, words):
    error = server.ask(request_name, status, **parameters)["error"]
    assert words in error and "--" not in re.sub("'.*?'", "", error)


def test_an_oversized_request_is_refused(server):
    with contextlib.suppress(ConnectionError):  # It may hang up before all is sent.
        assert "64 KiB" in server.ask("info", 400, under="x" * 66000)["error"]
    assert server.ask("info")["views"]


def test_stalled_and_parallel_requests_hold_up_nobody(server):
    def whole_s(number):
        return server.ask("tree", to=100 + number % 7)["whole"]

    with contextlib.ExitStack() as stalled, ThreadPoolExecutor(8) as pool:
        for _ in range(6):
            connection = stalled.enter_context(socket.create_connection(("127.0.0.1", server.port)))
            connection.sendall(b"GET /api/info")
        assert set(pool.map(whole_s, range(80))) == {server.ask("tree")["whole"]}


def test_each_run_has_its_own_token_and_tells_how_to_forward_its_port(server, result):
    with serving(result.hotspur, "view") as other:
        assert other.ask("info")["name"] == result.path.name
        assert other.fetch(f"/api/info?token={server.token}").status == 403
    assert f"-L {other.port}:127.0.0.1:{other.port}" in other.errors


def test_a_busy_port_is_named(server, result):
    done = result.hotspur.run("view", result.path, "--port", server.port, status=1)
    assert f"port {server.port}" in done.stderr and "in use" in done.stderr and not done.stdout


def test_a_damaged_result_is_refused_or_served_with_a_warning(hotspur, result, folder):
    (folder / "text.hsp").write_text("no result at all, but long enough for a header")
    assert "text.hsp" in hotspur.run("view", "text.hsp", status=1).stderr
    (folder / "cut.hsp").write_bytes(result.path.read_bytes()[:-40])
    with viewing(hotspur.open("cut.hsp")) as cut:
        assert "cut short" in cut.ask("info")["warnings"][0]
        assert cut.ask("tree")["nodes"]
    assert "cut.hsp" in cut.errors and "incomplete" in cut.errors


def test_the_browser_gets_the_url_with_no_shell_between(hotspur, result, browser, folder):
    command = {"BROWSER": f"/no/such/browser:{browser} $HOME;"}
    with serving(hotspur, "view", result.path, env=command) as opened:
        assert (folder / "opened").read_text().splitlines() == ["$HOME;", opened.url]


def test_record_view_serves_the_result_and_keeps_the_status(hotspur, browser, folder):
    command = ["record", "--view", "--", "sh", "-c", "echo out; exit 3"]
    with serving(hotspur, *command, stream="stderr", status=3, env={"BROWSER": browser}) as opened:
        assert (folder / "opened").read_text().strip() == opened.url
        info = opened.ask("info")
        assert (info["name"], info["warnings"]) == ("r000.hsp", [])
        assert opened.process.stdout.readline() == "out\n"
