"""`rules`, `itemsets`, `bundles` and `pairs` as functions that return relations."""

import subprocess
import sys

import duckdb
import pytest
from helpers import EXAMPLES, create_transactions_table, list_table_names, parse_baskets

import apriori_sql
from apriori_sql import bundles, itemsets, mine, pairs, rules


@pytest.fixture(scope="module")
def shop_con():
    with duckdb.connect() as con:
        mine(con, file=EXAMPLES / "shop.csv")
        mine(con, "apriori_transactions", name="stores", by="store", min_support=0.03)
        yield con


def fetch_column(relation, name):
    return [value for (value,) in relation.select(name).fetchall()]


def can_open_for_writing(path):
    program = f"import duckdb; duckdb.connect({str(path)!r})"
    return subprocess.run([sys.executable, "-c", program], capture_output=True).returncode == 0


@pytest.mark.parametrize(
    ("function", "table", "sort_column"),
    [
        (rules, "rules", "lift"),
        (itemsets, "itemsets", "support"),
        (bundles, "bundles", "strength"),
        (pairs, "pairs", "strength"),
    ],
)
def test_listing_returns_the_stored_rows_in_descending_order(shop_con, function, table, sort_column):
    stored, relation = shop_con.table(f"stores_{table}"), function(shop_con, name="stores")
    assert set(relation.columns) - {"rule_id"} == set(stored.columns)
    assert sorted(relation.select(*stored.columns).fetchall()) == sorted(stored.fetchall())
    assert fetch_column(relation, sort_column) == sorted(fetch_column(stored, sort_column), reverse=True)
    assert fetch_column(function(shop_con, name="stores", reverse=True), sort_column) == sorted(
        fetch_column(stored, sort_column)
    )
    north_rows = [row for row in relation.fetchall() if row[0] == "north"]
    assert function(shop_con, name="stores", group="north", limit=2).fetchall() == north_rows[:2] != []


def test_bundles_and_pairs_apply_filters(shop_con):
    assert fetch_column(bundles(shop_con, item="eggs"), "items") == [["eggs", "flour", "sugar"], ["bacon", "eggs"]]
    assert fetch_column(bundles(shop_con, sort="size", reverse=True, min_size=3, max_size=4), "size") == [3, 4]
    all_pairs = pairs(shop_con).select("item_a, item_b, support").fetchall()
    expected = [row for row in all_pairs if "pasta" in row and "b" in (row[0][0], row[1][0]) and row[2] >= 0.02]
    assert (
        pairs(shop_con, item=["pasta", "b*"], min_support="2%").select("item_a, item_b, support").fetchall()
        == expected
        != []
    )


def test_relation_depends_on_no_temporary_table(shop_con):
    before = list_table_names(shop_con)
    relation = rules(shop_con, consequent="bas*", best_per_itemset=True, where="kappa > 0.1")
    assert list_table_names(shop_con) == before
    assert shop_con.cursor().sql(relation.sql_query()).fetchall() == relation.fetchall() != []


def test_relation_reads_its_own_run_after_the_default_database_changes(con):
    mine(con, parse_baskets("pq"))
    relation = itemsets(con)
    con.execute("attach ':memory:' as other; use other")
    mine(con, parse_baskets("r"))
    assert fetch_column(relation, "items") == [["p"], ["q"], ["p", "q"]]


def test_a_shared_label_matches_all_its_items_and_is_shown_with_each(con):
    create_transactions_table(con, parse_baskets("ac bc ab"))
    con.execute("create view named as select *, if(item = 'c', 'Cap', 'T-shirt') as name from transactions")
    mine(con, "named", label="name")
    assert fetch_column(itemsets(con, item="T-shirt", max_size=1), "items_labels") == [["T-shirt (a)"], ["T-shirt (b)"]]
    relation = rules(con, antecedent="T-shirt (b)", consequent="T-shirt").select("antecedent_labels, consequent_labels")
    assert relation.fetchall() == [(["T-shirt (b)"], ["T-shirt (a)"])]


def test_an_item_that_matches_nothing_is_a_warning(shop_con, caplog):
    assert pairs(shop_con, item="psata").fetchall() == []
    assert [(record.name, record.levelname) for record in caplog.records] == [("apriori_sql.notice", "WARNING")]
    assert "Did you mean 'pasta'" in caplog.text


@pytest.mark.parametrize(
    ("function", "options", "expected_message"),
    [
        (bundles, {"sort": "lift"}, "Did you mean 'adjusted_lift'"),
        (pairs, {"min_size": 2}, "no option 'min_size'"),
        (rules, {"where": "nope > 1"}, "Cannot use --where"),
        (itemsets, {"group": "north"}, "this run has none"),
        (rules, {"threads": 1}, "only with a database path"),
    ],
)
def test_invalid_option_raises_before_rows_are_fetched(shop_con, function, options, expected_message):
    with pytest.raises(apriori_sql.AprioriError, match=expected_message):
        function(shop_con, **options)


@pytest.mark.parametrize("function", [bundles, pairs])
def test_error_names_the_option_that_disabled_pairs(con, function):
    mine(con, parse_baskets("pq*2"), keep="closed")
    with pytest.raises(apriori_sql.AprioriError, match="--keep closed"):
        function(con)


def test_database_file_is_unlocked_when_the_relation_is_deleted(tmp_path):
    path = tmp_path / "shop.duckdb"
    mine(path, parse_baskets("pq"))
    relation = rules(path)
    mine(path, parse_baskets("pq"), name="later")
    assert (len(relation.fetchall()), can_open_for_writing(path)) == (2, False)
    del relation
    with pytest.raises(apriori_sql.UsageError) as raised:
        rules(path, sort="nope")
    assert can_open_for_writing(path), raised


def test_database_file_with_another_reader_is_opened_read_only(tmp_path):
    path = tmp_path / "shop.duckdb"
    mine(path, parse_baskets("pq"))
    program = f"import apriori_sql; print(len(apriori_sql.rules({str(path)!r})))"
    with duckdb.connect(path, read_only=True):
        assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "2\n"
        assert len(rules(path)) == 2
