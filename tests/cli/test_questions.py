"""At a terminal, an ambiguous file gets a numbered question."""

import os
import select
import shlex
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pytest
from helpers import COMMAND

pty = pytest.importorskip("pty")

PROMPT = "Enter to cancel: "
TIMEOUT_SECONDS = 30
# The dates are part of the key, and have two formats, so --date-order is required.
SALES = "order_id,item,date\n1,p,03/04/2024\n1,q,03/04/2024\n1,p,05-04-2024\n"
COLUMN_OPTIONS = ["--transaction", "order_id", "--transaction", "date", "--item", "item"]
# Replaces `load` with a function that needs two answers, whatever the loader's own questions are.
TWO_QUESTIONS_PROGRAM = """
import apriori_sql, apriori_sql.cli
from apriori_sql.loading.errors import AmbiguousError

def load_files(database, files, **options):
    for name in ("sheet", "padding"):
        if not options[name]:
            raise AmbiguousError(f"No {name}.", [(f"{value}:", [f"--{name}", value]) for value in "ab"])
    return options["sheet"] + options["padding"]

apriori_sql.load = load_files
apriori_sql.cli.main()
"""


@pytest.fixture(autouse=True)
def sales_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("sales.csv").write_text(SALES)


@contextmanager
def start_in_terminal(command_name, *arguments, program=COMMAND, **streams):
    """Yield the process, and the descriptor of the terminal that is its standard input and standard error."""
    terminal, device = pty.openpty()
    streams = {"stdin": device, "stdout": subprocess.DEVNULL, "stderr": device} | streams
    with subprocess.Popen([*program, command_name, *COLUMN_OPTIONS, *arguments], **streams) as process:
        try:
            yield process, terminal
        finally:
            process.kill()
            os.close(terminal)
            os.close(device)


def read_until(terminal, expected_text):
    output = b""
    while expected_text.encode() not in output:
        assert select.select([terminal], [], [], TIMEOUT_SECONDS)[0], output
        output += os.read(terminal, 1)
    return output.decode(errors="replace")


def fetch_first_month(table):
    with duckdb.connect("shop.duckdb") as con:
        return con.execute(f"select month(min(date)) from {table}").fetchall()[0][0]


@pytest.mark.parametrize(
    ("command", "table"),
    [
        ("load shop.duckdb sales.csv", "transactions"),
        ("load shop.duckdb -- sales.csv", "transactions"),
        ("mine shop.duckdb --file sales.csv", "apriori_transactions"),
    ],
)
def test_a_number_runs_the_printed_command(cli, command, table):
    with start_in_terminal(*command.split()) as (process, terminal):
        assert "  2. " in read_until(terminal, PROMPT)
        for invalid_answer in (b"0\n", b"\xff\n"):
            os.write(terminal, invalid_answer)
            assert "not one of the listed numbers" in read_until(terminal, PROMPT)
        os.write(terminal, b"2\n")
        read_until(terminal, "Running: apriori-sql ")
        printed_arguments = shlex.split(read_until(terminal, "\n"))
        assert process.wait(TIMEOUT_SECONDS) == 0
    assert "mdy" in printed_arguments
    assert fetch_first_month(table) == 3
    Path("shop.duckdb").unlink()
    cli(*printed_arguments)
    assert fetch_first_month(table) == 3


def test_a_second_question_follows_the_first():
    program = [sys.executable, "-c", TWO_QUESTIONS_PROGRAM]
    with start_in_terminal("load", "db", "sales.csv", program=program, stdout=subprocess.PIPE) as (process, terminal):
        for answer in (b"2\n", b"1\n"):
            read_until(terminal, PROMPT)
            os.write(terminal, answer)
        assert process.communicate(timeout=TIMEOUT_SECONDS)[0] == b"ba\n"


@pytest.mark.parametrize(("keys", "exit_code"), [(b"\n", 1), (b"\x04", 1), (None, 130)])
def test_cancelling_loads_nothing(keys, exit_code):
    with start_in_terminal("load", "shop.duckdb", "sales.csv") as (process, terminal):
        read_until(terminal, PROMPT)
        if keys:
            os.write(terminal, keys)
        else:
            process.send_signal(signal.SIGINT)
        assert process.wait(TIMEOUT_SECONDS) == exit_code
    assert not Path("shop.duckdb").exists()


@pytest.mark.parametrize("stream", ["stdin", "stderr"])
def test_there_is_no_question_without_a_terminal(stream):
    with start_in_terminal("load", "shop.duckdb", "sales.csv", **{stream: subprocess.PIPE}) as (process, _):
        assert process.wait(TIMEOUT_SECONDS) == 1


def test_there_is_no_question_about_a_pipe():
    os.mkfifo("pipe.csv")
    with start_in_terminal("load", "shop.duckdb", "pipe.csv") as (process, terminal):
        Path("pipe.csv").write_text(SALES)
        assert PROMPT not in read_until(terminal, "--date-order")
        assert process.wait(TIMEOUT_SECONDS) == 1
