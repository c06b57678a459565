"""Error messages and exit codes of the command line."""

import os
import subprocess

import duckdb
import pytest
from database_helpers import create_mined_database, list_sibling_files
from helpers import COMMAND


@pytest.fixture
def database(tmp_path):
    return create_mined_database(tmp_path)


@pytest.mark.parametrize(
    ("arguments", "code", "expected_message"),
    [
        ("mine shpo.duckdb", 1, "Did you mean 'shop.duckdb'"),
        ("rules missing/x.duckdb", 1, "no database"),
        ("mine new.duckdb --file nothing.csv", 1, "no file nothing.csv"),
        ("mine notes.csv", 1, "not a DuckDB database"),
        ("mine shop.duckdb notes.csv", 1, "--file"),
        ("mine shop.duckdb transaction", 1, "Did you mean 'transactions'"),
        ("mine shop.duckdb --item itme", 1, "Did you mean 'item'"),
        ("mine shop.duckdb --where nope>1", 1, "nope"),
        ("mine shop.duckdb --exclude pp", 1, "matches no item"),
        ("mine shop.duckdb --min-confidence 80", 2, "50%"),
        ("mine shop.duckdb --max-size 0", 2, "whole number"),
        ("mine shop.duckdb --top 5 --min-support 1%", 2, "--top"),
        ("mine shop.duckdb --top 5 --keep maximal", 2, "--keep maximal"),
        ("mine shop.duckdb --antecedent-has p --consequent-has p", 2, "twice"),
        ("mine shop.duckdb --by support", 2, "clash"),
        ("mine shop.duckdb --save-sql notes.csv", 1, "--overwrite"),
        ("rules shop.duckdb --name aprori", 1, "Did you mean 'apriori'"),
        ("rules shop.duckdb --sort lfit", 2, "Did you mean 'lift'"),
        ("rules shop.duckdb --output shop.duckdb --format csv --overwrite", 1, "never overwritten"),
        ("query shop.duckdb selec", 2, "not valid SQL"),
    ],
)
def test_invalid_command_prints_an_error_and_creates_no_file(database, cli, arguments, code, expected_message):
    (database.parent / "notes.csv").write_text("a,b\n1,2\n")
    result = cli(*arguments.split(), code=code)
    assert (expected_message in result.stderr, result.stdout) == (True, ""), result.stderr
    assert list_sibling_files(database) == ["notes.csv", "shop.duckdb"]


@pytest.mark.parametrize("arguments", ["--item a --item b", "--min-count 1 --min-count=2", "--rules --no-rules"])
def test_single_valued_option_cannot_be_repeated(cli, arguments):
    assert "Give it once" in cli("mine", "shop.duckdb", *arguments.split(), code=2).stderr


def test_a_newer_format_is_neither_read_nor_replaced(database, cli):
    cli("query", database, "update apriori_runs set format_version = 99")
    for command in (["rules"], ["mine"], ["drop", "--name", "apriori"]):
        assert "Upgrade apriori-sql" in cli(command[0], database, *command[1:], code=1).stderr


def test_readers_share_the_database_and_a_writer_gets_the_pid_of_the_lock_holder(database):
    with duckdb.connect(database, read_only=True):
        for command in (["rules"], ["query", "select 1"], ["explain"], ["recommend", "--basket", "p"], ["runs"]):
            assert subprocess.run([*COMMAND, command[0], database, *command[1:]], capture_output=True).returncode == 0
        process = subprocess.run([*COMMAND, "mine", database], capture_output=True, text=True)
    assert (process.returncode, f"PID {os.getpid()}" in process.stderr) == (3, True)
