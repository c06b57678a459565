"""What the command line prints and exports."""

import csv
import io
import json
import os
import pty
import re
import subprocess
import sys
from contextlib import suppress
from datetime import date
from pathlib import Path
from types import SimpleNamespace

import duckdb
import pytest
from helpers import COMMAND, EXAMPLES, create_transactions_table, parse_baskets

import apriori_sql
from apriori_sql.cli.commands import create_app, run_command

SPECIAL_CHARACTER_ITEMS = ["nuts, salted", '6" pan', "thé"]


@pytest.fixture
def mined_shop(cli):
    return cli("mine", "shop.duckdb", "--file", EXAMPLES / "shop.csv")


def run_json_command(cli, *arguments):
    return json.loads(
        cli(arguments[0], "shop.duckdb", *arguments[1:], "--format", "json").stdout, parse_constant=pytest.fail
    )


def test_summary_goes_to_stdout_and_load_report_to_stderr(mined_shop):
    for expected in (
        "1,500 transactions",
        "needed 15 transactions",
        "Best rules",
        "one out): carrier bag",
        "apriori_rules",
    ):
        assert expected in mined_shop.stdout
    assert "long layout. Transaction: order_id. Items: product." in mined_shop.stderr


@pytest.mark.parametrize(
    ("arguments", "matches_filter"),
    [
        (
            ["--antecedent", "pasta", "--consequent", "bas*"],
            lambda rule: "pasta" in rule["antecedent"] and "basil" in rule["consequent"],
        ),
        (
            ["--item", "jam", "--item", "bread"],
            lambda rule: {"jam", "bread"} <= {*rule["antecedent"], *rule["consequent"]},
        ),
        (["--min-size", 3, "--max-size", 3], lambda rule: len(rule["antecedent"] + rule["consequent"]) == 3),
        (["--min-confidence", "75%", "--min-lift", 5], lambda rule: rule["confidence"] >= 0.75 and rule["lift"] >= 5),
        (["--where", "kappa > 0.4"], lambda rule: rule["kappa"] > 0.4),
    ],
)
def test_rules_command_applies_filters(mined_shop, cli, arguments, matches_filter):
    expected = [rule["rule_id"] for rule in run_json_command(cli, "rules", "--measure", "all") if matches_filter(rule)]
    assert [rule["rule_id"] for rule in run_json_command(cli, "rules", *arguments)] == expected != []


def test_sort_and_best_per_itemset(mined_shop, cli):
    sorted_rules = run_json_command(cli, "rules", "--sort", "p_value")
    assert [rule["p_value"] for rule in sorted_rules] == sorted(rule["p_value"] for rule in sorted_rules)
    best_by_itemset = {}
    for rule in sorted_rules:
        best_by_itemset.setdefault(frozenset(rule["antecedent"] + rule["consequent"]), rule)
    assert run_json_command(cli, "rules", "--sort", "p_value", "--best-per-itemset") == list(best_by_itemset.values())
    assert run_json_command(cli, "itemsets", "--limit", 1)[0]["items"] == ["carrier bag"]


def test_table_fits_the_terminal_width_and_counts_omitted_rows(mined_shop, cli):
    lines = cli("rules", "shop.duckdb", env={"COLUMNS": "72"}).stdout.splitlines()
    assert max(map(len, lines)) <= 72
    assert f"20 rows; {len(run_json_command(cli, 'rules')) - 20:,} more not shown" in lines[-1]


def test_exports_round_trip(cli):
    expected = sorted(
        items
        for (items,) in apriori_sql.mine(":memory:", [SPECIAL_CHARACTER_ITEMS] * 2).itemsets.select("items").fetchall()
    )
    apriori_sql.mine("shop.duckdb", [SPECIAL_CHARACTER_ITEMS] * 2, min_support=1)
    for name in ("a.csv", "a.json", "a.parquet", "a.md"):
        cli("itemsets", "shop.duckdb", "--output", name)
    assert len(expected) == 7
    assert (
        sorted(json.loads(row["items"]) for row in csv.DictReader(io.StringIO(Path("a.csv").read_text()))) == expected
    )
    assert sorted(row["items"] for row in json.loads(Path("a.json").read_text())) == expected
    assert sorted(items for (items,) in duckdb.sql("select items from 'a.parquet'").fetchall()) == expected
    assert len(Path("a.md").read_text().splitlines()) == 9
    assert "--overwrite" in cli("rules", "shop.duckdb", "--output", "a.csv", code=1).stderr
    cli("query", "shop.duckdb", "select error('no')", "--output", "a.csv", "--overwrite", code=1)
    assert Path("a.csv").read_text().startswith("items,")
    assert len(list(Path().iterdir())) == 5


def test_item_text_is_escaped_in_every_format(cli):
    apriori_sql.mine("shop.duckdb", [["=1+1", "[red]\x1b[2Jx|<b>"], ["z"]])
    assert "\n'=1+1," in cli("recommend", "shop.duckdb", "--basket", "[red]\x1b[2Jx|<b>", "--format", "csv").stdout
    assert cli("query", "shop.duckdb", "select '-a' as \"@b\", -1 as c", "--format", "csv").stdout == "'@b,c\n'-a,-1\n"
    assert "[red]\\x1b[2Jx" in cli("rules", "shop.duckdb").stdout
    assert r"x\|\<b\>" in cli("rules", "shop.duckdb", "--format", "markdown").stdout
    assert run_json_command(cli, "rules", "--measure", "conviction")[0]["conviction"] == "Infinity"
    assert run_json_command(cli, "query", "select ['-inf'::double] as a, {'NaN': 'nan'::double} as b") == [
        {"a": ["-Infinity"], "b": {"NaN": "NaN"}}
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\uff1d1+2", "'\uff1d1+2"),
        (" \uff20a", "' \uff20a"),
        ("x;=1+2;", "x;'=1+2;"),
        ('x;"+1;-2', "x;'\"+1;'-2"),
        ("x\n@a", "x\n'@a"),
        ("\tx", "'\tx"),
        ("a-b; c=d", "a-b; c=d"),
    ],
)
def test_csv_cells_are_escaped_against_formula_injection(cli, text, expected):
    name = text.replace('"', '""')
    stdout = cli("query", ":memory:", f"select '{text}' as \"{name}\", ['{text}'] as items", "--format", "csv").stdout
    (header, _), (cell, items) = csv.reader(io.StringIO(stdout))
    assert header == cell == expected
    assert json.loads(items) == [text]
    assert ";" not in items


def test_measure_below_1_is_not_rounded_to_1(cli):
    apriori_sql.mine("shop.duckdb", parse_baskets("pq*2999 p"))
    rows = [line.split() for line in cli("rules", "shop.duckdb").stdout.splitlines()[2:4]]
    assert {row[1]: row[4:6] for row in rows} == {"p": ["0.9997", "0.9997"], "q": ["0.9997", "1.000"]}


def test_bundles_and_pairs_are_printed_as_tables(mined_shop, cli):
    header, _, first, *_, last = cli("bundles", "shop.duckdb").stdout.splitlines()
    assert header.split() == ["rank", "items", "count", "support", "strength", "adjusted_lift"]
    assert re.match(r" +1 +basil, olive oil, parmesan, pasta, red wine, tomatoes +26 +0.0173 +1098.7", first)
    assert last == "7 rows."
    pair = cli("pairs", "shop.duckdb", "--item", "basil", "--item", "pasta").stdout.splitlines()[2].split()
    assert pair[:3] + pair[4:7] == ["basil", "pasta", "81", "3.924", "32.268", "2.510"]
    assert cli("pairs", "shop.duckdb", "--where", "is_link").stdout.splitlines()[-1].startswith("20 rows; 43 more")


def test_a_notice_is_printed_once(mined_shop, cli):
    assert mined_shop.stderr.count("long layout") == 1
    apriori_sql.mine("shop.duckdb", [["p"]], rules=False)
    assert cli("rules", "shop.duckdb", "--limit", 0).stderr == "This run was mined with --no-rules.\n"


def test_load_report_is_printed_even_if_mining_fails(cli):
    stderr = cli("mine", "shop.duckdb", "--file", EXAMPLES / "shop.csv", "--max-itemsets", 5, code=1).stderr
    assert stderr.index("long layout") < stderr.index("Error:")


def test_evaluate_says_how_many_rules_it_does_not_show(mined_shop, cli):
    last = cli("evaluate", "shop.duckdb", "apriori_transactions").stdout.splitlines()[-1]
    assert last.startswith(f"10 rows; {len(run_json_command(cli, 'rules')) - 10:,} more not shown")


def test_recommendations_keep_their_types_in_an_export(cli):
    apriori_sql.mine("shop.duckdb", [[date(2024, 1, 1), date(2024, 1, 2)]])
    cli("recommend", "shop.duckdb", "--basket", "2024-01-01", "--output", "a.parquet")
    assert duckdb.sql("select item, antecedent from 'a.parquet'").fetchall() == [(date(2024, 1, 2), [date(2024, 1, 1)])]


def test_commands_accept_threads_and_memory_limit(mined_shop, cli):
    settings_query = "select current_setting('threads') as threads, current_setting('memory_limit') as memory"
    rows = run_json_command(cli, "query", settings_query, "--threads", 3, "--memory-limit", "512MiB")
    assert rows == [{"threads": 3, "memory": "512.0 MiB"}]
    commands = "rules;itemsets;bundles;pairs;explain;evidence --item jam;recommend --basket jam;report --output a.html;"
    commands += "recommend --baskets apriori_transactions --format csv;evaluate apriori_transactions"
    for command, *arguments in map(str.split, commands.split(";")):
        assert "Out of memory" in cli(command, "shop.duckdb", *arguments, "--memory-limit", "100KB", code=1).stderr, (
            command
        )


def test_table_name_in_a_query_does_not_affect_error_classification(mined_shop, cli):
    assert "quotations does not exist" in cli("query", "shop.duckdb", "from quotations", code=1).stderr


def test_read_only_commands_work_with_a_concurrent_reader(mined_shop):
    with duckdb.connect("shop.duckdb", read_only=True):
        for command, code in (("bundles", 0), ("explain", 0), ("mine", 3)):
            assert subprocess.run([*COMMAND, command, "shop.duckdb"], capture_output=True).returncode == code


@pytest.mark.parametrize("output_format", ["table", "csv", "json", "markdown", "parquet"])
@pytest.mark.parametrize(
    "options", [{"min_support": 0.9}, {"by": "store", "label": "name"}], ids=["empty", "grouped with labels"]
)
def test_every_command_writes_every_format(cli, output_format, options):
    with duckdb.connect("shop.duckdb") as con:
        create_transactions_table(con, parse_baskets("pq*2 r s t"), groups=["north", "north", None, None, None])
        con.execute("alter table transactions add column name varchar; update transactions set name = 'Big ' || item")
        run = apriori_sql.mine(con, **options)
        assert "Tables:" in run.summary()
    commands = "rules;itemsets;bundles;pairs;runs;explain;recommend --basket p;"
    commands += "recommend --baskets transactions;evidence --item p;evaluate transactions"
    for index, (command, *arguments) in enumerate(map(str.split, commands.split(";"))):
        cli(command, "shop.duckdb", *arguments, "--format", output_format, "--output", f"out{index}")
        assert Path(f"out{index}").stat().st_size > 0
    if output_format != "parquet":
        assert ("Big p" in Path("out0").read_text()) == bool(run.rule_count)
    if output_format == "csv":
        assert "antecedent,consequent,support_count" in Path("out0").read_text()


def test_query_can_write_and_drop_removes_a_run_with_its_transactions(mined_shop, cli):
    cli("query", "shop.duckdb", "create table mine as from apriori_items limit 2")
    assert [run["name"] for run in run_json_command(cli, "runs")] == ["apriori"]
    cli("drop", "shop.duckdb", "--name", "apriori")
    assert (run_json_command(cli, "runs"), run_json_command(cli, "query", "show tables")) == (
        [],
        [{"name": "apriori_runs"}, {"name": "mine"}],
    )


def test_closed_pipe_exits_without_an_error(mined_shop):
    command = [*COMMAND, "query", "shop.duckdb", "from range(1000000)", "--format", "csv"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_a_terminal_shows_progress(tmp_path):
    reader_fd, terminal_fd = pty.openpty()
    command = [*COMMAND, "mine", tmp_path / "a.duckdb", "--file", EXAMPLES / "breakfast.csv"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=terminal_fd, env=os.environ | {"TERM": "xterm"}):
        os.close(terminal_fd)
        output = b""
        with suppress(OSError):  # Reading fails once the command has closed the terminal.
            while chunk := os.read(reader_fd, 4096):
                output += chunk
    assert b"0:00:0" in output


def test_a_wildcard_is_not_expanded_to_files_on_windows(mined_shop, monkeypatch, capsys):
    Path("basket.txt").touch()
    monkeypatch.setattr("typer.core.os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(sys, "argv", ["apriori-sql", "itemsets", "shop.duckdb", "--item", "bas*"])
    with pytest.raises(SystemExit):
        run_command()
    assert "basil" in capsys.readouterr().out


def test_help_has_examples_and_does_not_import_duckdb(cli):
    for command in create_app().registered_commands:
        assert f"apriori-sql {command.name} shop.duckdb" in cli(command.name, "--help").stdout
    assert apriori_sql.__version__ in cli("--version").stdout
    subprocess.run(
        [sys.executable, "-c", "import sys, apriori_sql.cli; assert 'duckdb' not in sys.modules"], check=True
    )


@pytest.mark.parametrize(
    ("arguments", "unused_module_pattern"),
    [
        # The summary's suggested command uses the loader's patterns for column names.
        (
            "mine shop.duckdb",
            r"rich|apriori_sql\.(loading\.(?!patterns|plan)|spark|reporting|analysis\.(explain|browse|recommend))",
        ),
        ("rules shop.duckdb --format csv", r"rich|apriori_sql\.(loading|mining|counting|analysis\.explain)"),
    ],
)
def test_a_command_imports_only_what_it_uses(cli, arguments, unused_module_pattern):
    with duckdb.connect("shop.duckdb") as con:
        create_transactions_table(con, parse_baskets("pq*2"))
        apriori_sql.mine(con)
    program = "import atexit, sys, apriori_sql.cli as cli; atexit.register(lambda: print(*sys.modules)); cli.main()"
    process = subprocess.run(
        [sys.executable, "-c", program, *arguments.split()], capture_output=True, text=True, check=True
    )
    imported_modules = process.stdout.splitlines()[-1].split()
    assert "duckdb" in imported_modules
    assert [name for name in imported_modules if re.match(unused_module_pattern, name)] == []
