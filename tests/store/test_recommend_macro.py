"""The table macro NAME_recommend."""

import duckdb
import pytest
from helpers import create_transactions_table, list_table_names, parse_baskets

import apriori_sql
from apriori_sql import mine


def fetch_items(con, relation_sql):
    return [item for (item,) in con.sql(f"select item from {relation_sql}").fetchall()]


def list_macros(con):
    return con.sql("select function_name from duckdb_functions() where not internal").fetchall()


def test_the_macro_is_replaced_and_dropped_with_its_run(con):
    mine(con, parse_baskets("pq"), name="shop.weekly")
    mine(con, parse_baskets("pr"), name="shop.weekly")
    assert fetch_items(con, "shop.weekly_recommend(['p'])") == ["r"]
    apriori_sql.drop(con, "shop.weekly")
    assert not list_macros(con)


def test_macro_works_in_a_lateral_join(con):
    mine(con, [[1, 2], [3, 4]])
    query = "select cart, item from (values ([1]), ([1, 4])) as carts (cart), apriori_recommend(cart) order by all"
    assert con.sql(query).fetchall() == [([1], 2), ([1, 4], 2), ([1, 4], 3)]


@pytest.mark.parametrize("column", ["basket", "priority", "member", "grp"])
def test_a_group_column_may_have_a_name_that_our_sql_uses(con, column):
    create_transactions_table(con, parse_baskets("pq p"), groups=["north", "north"])
    con.execute(f"alter table transactions rename store to {column}")
    mine(con, by=column, label="item")
    assert con.sql("select * from apriori_recommend(['p'])").fetchall()[0][:2] == ("north", "q")
    assert con.sql("from apriori_readable").fetchall()[0][0] == "north"
    assert apriori_sql.recommend(con, baskets="transactions", limit=2).rows == 1
    assert apriori_sql.evaluate(con, "transactions", offers=1).hit_rate == 1


@pytest.mark.parametrize("has_run", [False, True])
def test_a_users_macro_is_never_replaced_or_dropped(con, has_run):
    if has_run:
        mine(con, parse_baskets("pq"))
    con.execute("create or replace macro Apriori_Recommend(basket) as table select 'mine' as item")
    before = list_table_names(con)
    with pytest.raises(apriori_sql.AprioriError, match="apriori_recommend exists and was not made by apriori-sql"):
        mine(con, parse_baskets("xy"))
    assert list_table_names(con) == before
    if has_run:
        assert sorted(fetch_items(con, "apriori_items")) == ["p", "q"]
        apriori_sql.drop(con, "apriori")
    assert fetch_items(con, "apriori_recommend([])") == ["mine"]


def test_macro_reads_only_the_tables_of_its_own_run(con, tmp_path):
    mine(tmp_path / "first.duckdb", parse_baskets("pq")).close()
    (tmp_path / "first.duckdb").rename(tmp_path / "renamed.duckdb")
    mine(con, parse_baskets("pr"))
    con.execute(f"""attach '{tmp_path / "renamed.duckdb"}' as "it""s" """)
    with pytest.raises(duckdb.Error, match="its own database"):
        fetch_items(con, """ "it""s".apriori_recommend(['p'])""")
    con.execute("""create temp table apriori_rules as from apriori_rules; use "it""s" """)
    assert fetch_items(con, "apriori_recommend(['p'])") == ["q"]


def test_a_run_stored_in_an_attached_database_has_its_macro_there(con, tmp_path):
    con.execute(f"attach '{tmp_path / 'results.duckdb'}' as other")
    mine(con, parse_baskets("pq"), name="other.main.weekly")
    con.execute("detach other")
    with duckdb.connect(tmp_path / "results.duckdb") as direct_con:
        assert fetch_items(direct_con, "weekly_recommend(['p'])") == ["q"]
