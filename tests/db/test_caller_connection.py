"""Mining on a connection that the caller owns: its transaction, settings and search path."""

import duckdb
import pytest
from database_helpers import create_mined_database, fetch_table_contents
from helpers import create_transactions_table, fetch_results

import apriori_sql
from apriori_sql import AprioriError, mine


def test_the_callers_transaction_is_joined_and_left_open(con):
    settings = con.sql("select name, value from duckdb_settings()").fetchall()
    baskets = [list(range(start, start + 3)) for start in range(300)]
    expected = fetch_results(mine(con, baskets, min_count=1, keep="closed", non_redundant=True, name="kept"))
    before = fetch_table_contents(con)
    con.begin()
    create_transactions_table(con, baskets, item_type="integer")
    run = mine(con, min_count=1, keep="closed", non_redundant=True)
    assert fetch_results(run) == expected
    assert run.measures.aggregate("min(rule_id), max(rule_id)").fetchall() == [(1, run.rule_count)]
    with pytest.raises(apriori_sql.LimitError):
        mine(con, max_itemsets=1, min_count=1)
    assert "held" in str(apriori_sql.evaluate(con, "transactions"))
    con.rollback()
    assert fetch_table_contents(con) == before
    assert con.sql("select name, value from duckdb_settings()").fetchall() == settings


def test_setting_options_are_rejected_on_a_callers_connection(con):
    with pytest.raises(apriori_sql.UsageError, match="keeps its own settings"):
        mine(con, [["p"]], threads=1)


def test_read_only_connection_is_rejected_before_mining(tmp_path):
    database = create_mined_database(tmp_path)
    with duckdb.connect(database, read_only=True) as con, pytest.raises(AprioriError, match="read-only"):
        mine(con)


@pytest.mark.parametrize(
    "setting", ["default_order = 'desc'", "integer_division = true", "ieee_floating_point_ops = false"]
)
def test_settings_that_would_change_the_results_are_rejected(con, setting):
    con.execute(f"set {setting}")
    with pytest.raises(AprioriError, match=f"RESET SESSION {setting.split()[0]}"):
        mine(con, [["p"]])


def test_mining_works_with_lock_configuration(con):
    con.execute("set lock_configuration = true")
    assert mine(con, [[item, item + 1] for item in range(300)], min_count=1).itemset_count == 601


def test_run_leaves_no_session_setting_that_overrides_a_global_one(con):
    mine(con, [[item, item + 1] for item in range(300)], min_count=1)
    con.execute("set global perfect_ht_threshold = 7")
    assert con.sql("select current_setting('perfect_ht_threshold')").fetchall() == [(7,)]


def test_runs_with_the_same_name_in_two_databases_are_independent(con):
    con.execute("attach ':memory:' as other")
    default_run, attached_run = mine(con, [["p"]], name="weekly"), mine(con, [["p", "q"]], name="other.weekly")
    assert "3 itemsets" in attached_run.summary()
    con.execute("use other")
    assert (len(default_run.itemsets), len(attached_run.itemsets)) == (1, 3)
    con.execute("use memory")
    apriori_sql.drop(con, attached_run.name)
    assert len(default_run.itemsets) == 1


def test_source_name_is_resolved_through_the_search_path(con):
    con.execute("attach ':memory:' as other; create schema first; create schema last")
    create_transactions_table(con, [["p"]], "other.transactions")
    create_transactions_table(con, [["q"]], "last.transactions")
    con.execute("set search_path = 'memory.first,other.main,memory.last'")
    assert mine(con).items.select("item").fetchall() == con.sql("select item from transactions").fetchall()
