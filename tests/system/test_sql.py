"""`hotspur sql` and the sqlite export: one schema, as in the manual, and nothing but reading."""

import csv
import io
import json
import os
import re
import sys

import pytest
from pytest import approx

import exports
from exports import ODD_FUNCTION, connect
from harness import ROOT, Hotspur, tool

MANUAL = (ROOT / "docs" / "sql.md").read_text()
SCHEMA = {
    table: re.findall(r"`(\w+)`", columns)
    for table, columns in re.findall(r"^\| `(\w+)` \| (`.*?) \|", MANUAL, re.MULTILINE)
}


@pytest.fixture(scope="module")
def result(executable, shared_folder, workloads, itt):
    return exports.record_everything(executable, shared_folder / "sql", workloads, itt)


@pytest.fixture(scope="module")
def database(result):
    return exports.export(result, "sqlite")


def ask(result, query, *options):
    done = result.hotspur.run("sql", result.path, query, "--format", "json", *options)
    return [tuple(row.values()) for row in json.loads(done.stdout)["rows"]]


def examples(language):
    return re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)


def test_both_have_the_manuals_tables_with_equal_rows(result, database):
    listing = (
        "SELECT t.name, c.name FROM sqlite_master AS t, pragma_table_info(t.name) AS c "
        "WHERE t.type = 'table'"
    )
    documented = [(table, column) for table, columns in SCHEMA.items() for column in columns]
    assert ask(result, listing) == documented
    with connect(database) as copy:
        assert copy.execute(listing).fetchall() == documented
        for table in SCHEMA:
            query = f"SELECT * FROM {table}"
            rows = copy.execute(query).fetchall()
            assert rows or table == "unsampled"
            assert ask(result, query) == rows, table


def test_the_sqlite3_shell_reads_the_export(result, database):
    said = tool("sqlite3", database, "PRAGMA integrity_check; SELECT count(*) FROM samples")
    assert said.split() == ["ok", str(result.summary()["samples"])]


@pytest.mark.parametrize(
    "options", [[], ["--filter", "task=Physics"], ["--filter", "thread=worker"]]
)
def test_annotations_are_those_of_the_reports(result, options):
    for view, query, columns in [
        (
            "instances",
            "id, name, parent_id, start_s, self_s FROM tasks",
            "id task parent_id start_s self_s",
        ),
        ("metadata", "key, value, time_s FROM metadata", "key value time_s"),
        (
            "relations",
            "head_id, relation, tail_id FROM relations",
            "head_id relation tail_id",
        ),
        ("markers", "id, name, scope, time_s FROM markers", "id marker scope time_s"),
    ]:
        rows = [tuple(row[c] for c in columns.split()) for row in result.rows(view, *options)]
        assert sorted(ask(result, f"SELECT {query}", *options), key=repr) == sorted(rows, key=repr)


def test_the_manuals_queries_give_the_reports_answers(result, database):
    answers = [ask(result, query) for query in examples("sql")]
    with connect(database) as copy:
        for query, answer in zip(examples("sql"), answers):
            assert len(copy.execute(query).fetchall()) == len(answer)
    self_times, totals, lines, levels, delays, waits = answers
    assert dict(self_times) == approx({name: s for name, s in result.times().items() if s})
    for name in ["main", "physics"]:
        assert dict(totals)[name] == sum(
            r["samples"] for r in result.rows("hotspots", "--under", name)
        )
    by_line = {
        (r["file"], r["line"]): r["samples"] for r in result.rows("hotspots", "--group-by", "line")
    }
    assert all(by_line[file, line] == count for file, line, count in lines if line)
    assert [row[:2] for row in levels] == [("cave", 10), ("hill", 10)]
    assert [row[:2] for row in delays] == [("Decode", "Load")] and delays[0][2] > 0
    assert sum(row[2] for row in waits) == approx(sum(r["wait_s"] for r in result.rows("waits")))
    assert ("worker", "semaphore") in [row[:2] for row in waits]


def test_the_manuals_script_reads_task_metadata(database):
    (script,) = examples("python")
    tasks = map(json.loads, tool(sys.executable, "-c", script, database).splitlines())
    assert [task["metadata"] for task in tasks] == [
        {"bodies": 100 + n, "step": 0.5, "level": "cave" if n % 2 else "hill"} for n in range(20)
    ]


@pytest.mark.parametrize(
    "tables",
    [
        "samples AS a JOIN tasks AS b ON b.id = a.task_id",
        "samples AS a JOIN stacks AS b ON b.id = a.stack_id",
        "tasks AS a JOIN metadata AS b ON b.task_id = a.id",
        "tasks AS a LEFT JOIN tasks AS b ON b.parent_id = a.id",
        "functions AS a LEFT JOIN samples AS b ON b.function_id = a.id",
        "stacks AS a JOIN stacks AS b ON b.parent_id = a.id || ''",
    ],
)
def test_a_join_by_id_scans_only_one_table(result, database, tables):
    query = f"SELECT * FROM {tables}"
    plan = [row[-1] for row in ask(result, f"EXPLAIN QUERY PLAN {query}")]
    assert ["INDEX 0:" in step for step in plan] == [True, False]
    with connect(database) as copy:
        rows = copy.execute(query).fetchall()
    assert rows and sorted(ask(result, query), key=repr) == sorted(rows, key=repr)


def test_joins_and_long_answers_span_many_blocks(executable, folder, workloads):
    """Every task is asked for by id, out of order, and twice in one row."""
    count = 60000
    source = folder / "many.c"
    source.write_text(
        "#include <hotspur/annotate.h>\n"
        f"int main(void) {{ for (int i = 0; i < {count}; i++) "
        '{ HOTSPUR_ZONE("step"); HOTSPUR_VALUE("i", i); } }'
    )
    result = Hotspur(executable, folder).record(workloads.build(source, f"-I{ROOT}/include"))
    rows = ask(
        result,
        f"SELECT m.value, n.value FROM tasks AS t JOIN metadata AS m ON m.task_id = t.id "
        f"JOIN tasks AS u ON u.id = 1 + m.value * 7919 % {count} "
        "JOIN metadata AS n ON n.task_id = u.id",
    )
    assert sorted(rows) == [(i, i * 7919 % count) for i in range(count)]


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM samples",
        "INSERT INTO tasks(id) VALUES (1) RETURNING id",
        "UPDATE sqlite_master SET sql = ''",
        "DROP TABLE samples",
        "CREATE TEMP TABLE copy AS SELECT * FROM samples",
        "ATTACH 'new.db' AS other",
        "VACUUM INTO 'new.db'",
        "PRAGMA query_only = OFF",
        "SELECT load_extension('./none.so')",
        "SELECT fts3_tokenizer('simple')",
        "SELECT writefile('new.db', 'x')",
        "SELECT readfile('none')",
        "SELECT 1; ATTACH 'new.db' AS other",
    ],
)
def test_a_query_can_only_read(result, hotspur, query):
    before = result.path.read_bytes()
    done = hotspur.run("sql", result.path, query, status=2)
    assert re.search("read-only|no such function|one statement", done.stderr) and not done.stdout
    assert not os.listdir(hotspur.folder) and result.path.read_bytes() == before


@pytest.mark.parametrize(
    "words, told",
    [
        (["SELECT * FROM sample"], ["did you mean 'samples'", *SCHEMA]),
        (
            ["SELECT t.nme FROM Tasks t, waits"],
            ["mean 'name'", *SCHEMA["tasks"], *SCHEMA["waits"]],
        ),
        (["SELEKT 1"], ["syntax error", *SCHEMA]),
        ([" "], ["empty", *SCHEMA]),
        (["SELECT ?"], ["parameter"]),
        (["SELECT 1", "--format", "xml"], ["text", "csv", "json"]),
        ([], ["needs a query"]),
    ],
)
def test_a_mistake_gets_the_valid_names(result, words, told):
    done = result.hotspur.run("sql", result.path, *words, status=2)
    assert [word for word in told if word not in done.stderr] == []


def test_a_failure_while_it_runs_is_reported(result):
    done = result.hotspur.run("sql", result.path, "SELECT json(name) FROM tasks", status=1)
    assert "malformed JSON" in done.stderr


def test_each_kind_of_value_has_a_form(result):
    query = "SELECT 1 AS a, 0.25 AS a, NULL AS b, x'00ff' AS c, -9e999 AS d, value"
    query += " FROM json_each('[7]');"
    done = result.hotspur.run("sql", result.path, query, "--format", "csv")
    assert done.stdout.splitlines() == ["a,a:1,b,c,d,value", "1,0.25,,00ff,'-inf,7"]
    empty = "SELECT id FROM tasks WHERE id = 'x' OR id = NULL OR id = 1.5"
    assert ask(result, empty) == []
    assert result.hotspur.run("sql", result.path, empty, "--format", "csv").stdout.split() == ["id"]
    text = result.hotspur.run("sql", result.path, "SELECT name FROM tasks").stdout
    assert "</script>\\x0a\\xff" in text.splitlines()


@pytest.mark.parametrize(
    "words, name",
    [
        (["report", "hotspots", "RESULT"], ODD_FUNCTION),
        (["report", "instances", "RESULT"], "@risk"),
        (["diff", "RESULT", "RESULT"], ODD_FUNCTION),
        (["diff", "RESULT", "RESULT", "--group-by", "task"], '=HYPERLINK("x","y")'),
        (["sql", "RESULT", "SELECT name FROM functions"], ODD_FUNCTION),
        (["sql", "RESULT", 'SELECT name AS "=1" FROM tasks'], "-2+3"),
    ],
)
def test_csv_runs_no_formula(result, words, name):
    words = [result.path if word == "RESULT" else word for word in words]
    text = result.hotspur.run(*words, "--format", "csv").stdout
    cells = [cell for row in csv.reader(io.StringIO(text)) for cell in row]
    assert f"'{name}" in cells
    assert not [cell for cell in cells if re.match(r"\s*([=+@]|-(?![\d.e-]+$))", cell)]
