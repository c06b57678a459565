"""Other threads and processes use the database concurrently."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import duckdb
import pytest
from helpers import create_transactions_table, fetch_results, list_table_names, parse_baskets

import apriori_sql
from apriori_sql import AprioriError, ConflictError, LimitError, mine
from apriori_sql.db.session import Session

BASKETS = parse_baskets("pq*3 pr qrs*2")
COMMANDS = {
    "mine": lambda db: fetch_results(mine(db, name="again")),
    "explain": lambda db: apriori_sql.explain(db).markdown(),
    "diagnose": lambda db: apriori_sql.explain(db, antecedent="p", consequent="q").markdown(),
    "evidence": lambda db: list(apriori_sql.evidence(db, antecedent="p", consequent="q")),
    "recommend": lambda db: list(apriori_sql.recommend(db, basket=["p"], limit=3)),
    "baskets": lambda db: fetch_result_table(db, apriori_sql.recommend(db, baskets="transactions")),
    "evaluate": lambda db: fetch_result_table(db, apriori_sql.evaluate(db, "transactions")),
}


def fetch_result_table(con, result):
    return con.sql(f"from {result.table} order by all").fetchall()


@contextmanager
def interleave_action(monkeypatch, con, should_run, action):
    """Call `action` with another cursor before statement n (from 1) of `con`, whenever `should_run(n)` is true."""
    fetch_sql, statement_count = Session.fetch_sql, 0

    def run_action_then_fetch(db, sql, context=""):
        nonlocal statement_count
        statement_count += db.connection is con
        if db.connection is con and should_run(statement_count):
            with con.cursor() as other_cursor:
                action(other_cursor)
        return fetch_sql(db, sql, context)

    with monkeypatch.context() as patch:
        patch.setattr(Session, "fetch_sql", run_action_then_fetch)
        yield


@pytest.mark.parametrize("command", COMMANDS)
def test_command_reads_one_snapshot_of_its_source(con, monkeypatch, command):
    """Swap the source between two versions before every statement, so that a mix of them changes the output."""
    versions = [BASKETS, parse_baskets("pq*9 pqs*4 qr*5 t*3")]
    for index, baskets in enumerate(versions):
        create_transactions_table(con, baskets, f"version_{index}")
    con.execute("update version_1 set transaction_id = transaction_id + 100")
    con.execute("create table transactions as from version_0")
    mine(con)
    swap_count = 0

    def swap_source(other_cursor):
        nonlocal swap_count
        swap_count += 1
        other_cursor.execute(
            f"begin; delete from transactions; insert into transactions from version_{swap_count % 2}; commit"
        )

    expected_outputs = [(swap_source(con), COMMANDS[command](con))[1] for _ in versions]
    with interleave_action(monkeypatch, con, lambda statement: True, swap_source):
        assert COMMANDS[command](con) in expected_outputs
    assert swap_count > 8


@pytest.mark.parametrize("command", sorted(COMMANDS.keys() - {"mine"}))
def test_a_command_never_mixes_two_runs(con, monkeypatch, command):
    create_transactions_table(con, BASKETS)
    expected_outputs = [(mine(con, min_count=min_count), COMMANDS[command](con))[1] for min_count in (3, 1)]
    for statement_number in (4, 9, 14, 22):
        mine(con, min_count=1)
        with interleave_action(
            monkeypatch, con, statement_number.__eq__, lambda other_cursor: mine(other_cursor, min_count=3)
        ):
            try:
                output = COMMANDS[command](con)
            except ConflictError:
                assert not list_table_names(con) & {"apriori_recommendations", "apriori_evaluation"}
                continue
        assert output in expected_outputs
        if list_table_names(con) & {"apriori_recommendations", "apriori_evaluation"}:
            assert output == expected_outputs[apriori_sql.open_run(con).record.options["min_count"] == 1]


def test_concurrent_inserts_do_not_change_supports(con):
    con.execute("create table transactions as select n // 2 transaction_id, n % 2 item from range(2000) t (n)")
    stop_event = threading.Event()

    def insert_until_stopped():
        with con.cursor() as other_cursor:
            while not stop_event.wait(0.002):
                other_cursor.execute(
                    "insert into transactions select max(transaction_id) + 1, unnest([0, 1]) from transactions"
                )

    with ThreadPoolExecutor() as pool:
        insert_future = pool.submit(insert_until_stopped)
        try:
            supports = [mine(con).itemsets.select("support").fetchall() for _ in range(3)]
        finally:
            stop_event.set()
        insert_future.result()
    assert supports == [[(1,)] * 3] * 3
    assert len(con.table("transactions")) > 2000


@pytest.mark.parametrize("connection_mode", ["cursors", "path"])
def test_threads_mine_under_different_names_in_a_new_database(con, tmp_path, connection_mode):
    def mine_in_thread(index):
        database = con.cursor() if connection_mode == "cursors" else tmp_path / "new.duckdb"
        return mine(database, BASKETS, name=f"reports.run_{index}").rule_count

    with ThreadPoolExecutor(6) as pool:
        assert len(set(pool.map(mine_in_thread, range(6)))) == 1
    assert len(apriori_sql.runs(con if connection_mode == "cursors" else tmp_path / "new.duckdb")) == 6


def test_a_conflict_in_the_callers_transaction_says_to_retry(con):
    create_transactions_table(con, BASKETS)
    mine(con)
    con.begin()
    con.sql("from transactions").fetchall()
    concurrent_results = fetch_results(mine(con.cursor(), min_count=3))
    with pytest.raises(ConflictError, match="retry"):
        mine(con)
    con.rollback()
    assert fetch_results(apriori_sql.open_run(con)) == concurrent_results


def test_replaced_or_dropped_run_raises_conflict_error(con):
    replaced_run = mine(con, BASKETS)
    dropped_run = mine(con, BASKETS)
    for call in (lambda: replaced_run.rules, replaced_run.summary):
        with pytest.raises(ConflictError, match="replaced"):
            call()
    apriori_sql.drop(con, "apriori")
    with pytest.raises(ConflictError, match="dropped"):
        len(dropped_run.itemsets)


def test_failed_run_keeps_a_new_file_that_another_thread_has_written(tmp_path):
    path = tmp_path / "new.duckdb"

    def mine_concurrently_then_yield_basket():
        with ThreadPoolExecutor() as pool:
            pool.submit(mine, path, BASKETS, name="concurrent").result()
        yield list(range(40))

    with pytest.raises(LimitError):
        mine(path, mine_concurrently_then_yield_basket())
    assert [run["name"] for run in apriori_sql.runs(path)] == ["concurrent"]


def is_locked(path):
    program = f"import duckdb; duckdb.connect({str(path)!r}, read_only=True)"
    return b"lock" in subprocess.run([sys.executable, "-c", program], capture_output=True).stderr


@pytest.mark.parametrize("file_name", ["shop.duckdb", "shop.data"])
def test_no_function_releases_the_callers_file_lock(tmp_path, file_name):
    path, csv_path = tmp_path / file_name, tmp_path / "rows.csv"
    csv_path.write_text("transaction_id,item\n1,p\n1,q\n2,p\n")
    valid_calls = [
        lambda: apriori_sql.load(path, csv_path),
        lambda: mine(path),
        lambda: apriori_sql.runs(path),
        lambda: apriori_sql.open_run(path).summary(),
        *(lambda name=name: getattr(apriori_sql, name)(path).fetchall() for name in ("rules", "bundles")),
        lambda: apriori_sql.explain(path),
        lambda: apriori_sql.evidence(path, rule=1),
        lambda: apriori_sql.recommend(path, basket=["p"]),
        lambda: apriori_sql.evaluate(path, "transactions"),
        lambda: apriori_sql.report(path, tmp_path / "page.html"),
        lambda: apriori_sql.drop(path, "apriori"),
    ]
    invalid_calls = [
        lambda: apriori_sql.load(tmp_path / "other.duckdb", path),
        lambda: mine([["p"]], save_sql=path, overwrite=True),
        lambda: mine([["p"]], join=path),
    ]
    with duckdb.connect(path):
        for valid_call in valid_calls:
            valid_call()
            assert is_locked(path)
        for invalid_call in invalid_calls:
            with pytest.raises(AprioriError):
                invalid_call()
            assert is_locked(path)
    assert not is_locked(path)


def test_an_attached_file_keeps_its_lock(con, tmp_path):
    path = tmp_path / "shop.duckdb"
    mine(path, BASKETS)
    con.execute(f"attach '{path}'")
    with suppress(AprioriError):
        apriori_sql.runs(path)
    assert is_locked(path)
