"""A run that fails or is interrupted leaves the previous results unchanged."""

import resource
import signal
import subprocess
import sys
from contextlib import suppress

import duckdb
import pytest
from database_helpers import create_mined_database, fetch_table_contents, list_sibling_files, read_table_contents
from helpers import COMMAND, create_transactions_table, fetch_results, parse_baskets

import apriori_sql
from apriori_sql import AprioriError, mine
from apriori_sql.db import ownership
from apriori_sql.db.files import write_atomically
from apriori_sql.db.session import Session

# Half a million itemsets, so that a signal can arrive while they are being stored.
LARGE_RUN_ARGUMENTS = [
    "--query",
    "select n // 19 as transaction_id, n % 19 as item from range(38) t (n)",
    "--max-consequent",
    "1",
]


@pytest.fixture
def database(tmp_path):
    return create_mined_database(tmp_path)


@pytest.mark.parametrize("stop_signal", [signal.SIGKILL, signal.SIGINT])
@pytest.mark.parametrize("statement_fragment", ["temp table _apriori_keyed", 'apriori_rules" as'])
def test_killed_or_interrupted_run_leaves_the_previous_results(database, stop_signal, statement_fragment):
    before = read_table_contents(database)
    program = (
        "import logging, signal, sys; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "from apriori_sql.cli import main; logging.basicConfig(stream=sys.stdout);"
        "logging.getLogger('apriori_sql.sql').setLevel('DEBUG'); main()"
    )
    command = [sys.executable, "-u", "-c", program, "mine", database, *LARGE_RUN_ARGUMENTS]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert any(statement_fragment in line for line in process.stdout)
        process.send_signal(stop_signal)
        _, stderr = process.communicate()
    assert process.returncode == (130 if stop_signal == signal.SIGINT else -stop_signal)
    assert "Traceback" not in stderr
    assert read_table_contents(database) == before


def test_a_full_disk_leaves_the_previous_results(database):
    before = read_table_contents(database)

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (database.stat().st_size + 10**6,) * 2)

    process = subprocess.run(
        [*COMMAND, "mine", database, *LARGE_RUN_ARGUMENTS], preexec_fn=limit_file_size, capture_output=True, text=True
    )
    assert (process.returncode, "disk is full" in process.stderr, "Traceback" in process.stderr) == (1, True, False), (
        process.stderr
    )
    assert (read_table_contents(database), list_sibling_files(database)) == (before, ["shop.duckdb"])


def test_running_out_of_memory_leaves_the_previous_results(database, cli):
    before = read_table_contents(database)
    assert "--memory-limit" in cli("mine", database, *LARGE_RUN_ARGUMENTS, "--memory-limit", "4MB", code=1).stderr
    assert (read_table_contents(database), list_sibling_files(database)) == (before, ["shop.duckdb"])


def test_error_at_any_statement_leaves_all_tables_unchanged(con, monkeypatch):
    create_transactions_table(con, parse_baskets("pq*3 pr"))
    mine(con)
    before, fetch_sql, failure_count = fetch_table_contents(con), Session.fetch_sql, 0

    def fetch_or_fail(db, sql, context=""):
        nonlocal statements_until_failure
        statements_until_failure -= 1
        return fetch_sql(db, "select error('no')" if statements_until_failure == 0 else sql, context)

    monkeypatch.setattr(Session, "fetch_sql", fetch_or_fail)
    while True:
        statements_until_failure = failure_count + 1
        try:
            mine(con, min_count=3)
            break
        except AprioriError:
            failure_count += 1
            assert fetch_table_contents(con) == before
    assert failure_count > 40


def test_interrupt_between_two_writes_never_commits_a_partial_run(con, monkeypatch):
    expected = fetch_results(mine(con, parse_baskets("pq")))
    create_table = ownership.create_managed_table

    def create_table_then_interrupt(*arguments):
        create_table(*arguments)
        raise KeyboardInterrupt

    monkeypatch.setattr(ownership, "create_managed_table", create_table_then_interrupt)
    con.begin()
    with pytest.raises(KeyboardInterrupt):
        mine(con, parse_baskets("rs"))
    with suppress(duckdb.Error):
        con.commit()
    assert fetch_results(apriori_sql.open_run(con)) == expected


def test_hint_is_computed_outside_the_write_transaction(con, monkeypatch):
    in_transaction, restore_checkpoint = [], Session.restore_checkpoint

    def record_then_restore(db, checkpoint):
        in_transaction.append(db.in_transaction)
        restore_checkpoint(db, checkpoint)

    monkeypatch.setattr(Session, "restore_checkpoint", record_then_restore)
    assert "most frequent pair" in mine(con, parse_baskets("pq r*9"), min_support=0.5).hint
    assert set(in_transaction) == {False}


def test_atomic_write_does_not_overwrite_a_concurrently_created_file(tmp_path):
    with (
        pytest.raises(AprioriError, match="appeared"),
        write_atomically(tmp_path / "run.sql", overwrite=False) as temp_path,
    ):
        temp_path.write_text("ours")
        (tmp_path / "run.sql").write_text("theirs")
    assert (tmp_path / "run.sql").read_text() == "theirs"
