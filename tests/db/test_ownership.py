"""A run writes only to the tables that it manages."""

import pytest
from database_helpers import fetch_table_contents
from helpers import create_transactions_table, list_table_names, parse_baskets

import apriori_sql
from apriori_sql import AprioriError, mine


@pytest.mark.parametrize("name", ["apriori_rules", "APRIORI_ITEMS", "apriori_measures", "apriori_runs"])
def test_unmanaged_table_with_a_result_table_name_is_not_replaced(con, name):
    con.execute(f"create table {name} as select 1 as mine")
    with pytest.raises(AprioriError, match="was not made by apriori-sql"):
        mine(con, [["p"]])
    assert fetch_table_contents(con) == {name: [(1,)]}


def test_table_replaced_or_renamed_by_the_user_becomes_unmanaged(con):
    mine(con, [["p", "q"]])
    con.execute("alter table apriori_items rename to other_items")
    con.execute("create or replace table apriori_rules as from apriori_rules")
    for name in ("other", "apriori"):
        with pytest.raises(AprioriError, match="left alone"):
            mine(con, [["p"]], name=name)
    apriori_sql.drop(con, "apriori")
    assert list_table_names(con) == {"other_items", "apriori_rules", "apriori_runs"}


def test_two_runs_never_share_a_table(con):
    mine(con, [["p"]], name="a")
    with pytest.raises(AprioriError, match="a_rule_items"):
        mine(con, [["p"]], name="a_rule")


def test_temporary_table_that_shadows_a_result_table_is_rejected(con):
    con.execute("create temp table apriori_rules as select 1")
    with pytest.raises(AprioriError, match="temporary table"):
        mine(con, [["p"]])


@pytest.mark.parametrize(
    "options", [{"query": "delete from transactions"}, {"where": "true); delete from transactions; select (1"}]
)
def test_query_and_where_cannot_modify_the_source(con, options):
    create_transactions_table(con, parse_baskets("pq"))
    with pytest.raises(apriori_sql.UsageError):
        mine(con, **options)
    assert len(con.table("transactions")) == 2


@pytest.mark.parametrize("suffix", ["pairs", "bundles", "readable"])
def test_unmanaged_pairs_bundles_or_readable_table_is_not_replaced(con, suffix):
    con.execute(f"create table apriori_{suffix} as select 1")
    with pytest.raises(AprioriError, match="rename or drop"):
        mine(con, [["p"]])
    assert con.sql(f"from apriori_{suffix}").fetchall() == [(1,)]
