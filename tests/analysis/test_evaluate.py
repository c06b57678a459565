"""`evaluate` on known cases and invalid input."""

import json

import duckdb
import pytest
from helpers import create_transactions_table, parse_baskets

import apriori_sql
from apriori_sql import evaluate, mine
from apriori_sql.transactions.transaction_set import TransactionSet


def test_groups_are_compared_by_value_and_incomparable_types_are_rejected(con):
    create_transactions_table(con, parse_baskets("pq*2 pr*2"), groups=["2024-03-01", "2024-03-01", None, None])
    mine(con, query="select * replace (store::date as store) from transactions", by="store")
    assert "4 of 4" in str(evaluate(con, query="select * replace (store::timestamp as store) from transactions"))
    assert "2 of 4" in str(
        evaluate(con, query="select * replace (coalesce(store, 'never') as store) from transactions")
    )
    with pytest.raises(apriori_sql.AprioriError, match="cannot be compared"):
        evaluate(con, query="select * replace (5 as store) from transactions")


def test_evaluate_needs_a_where_when_the_run_had_one(con):
    create_transactions_table(con, parse_baskets("pq*2 p*9"))
    mine(con, where="transaction_id < 2")
    with pytest.raises(apriori_sql.UsageError, match="--where"):
        evaluate(con, "transactions")
    assert "1 of 2 rules held" in str(evaluate(con, "transactions", where="true"))


def test_evaluate_uses_the_automatically_lowered_min_count(con):
    con.execute("create table transactions as select range as transaction_id, range::varchar as item from range(3000)")
    con.execute("insert into transactions select range, unnest(['p', 'q']) from range(20)")
    assert mine(con).groups.select("min_count").fetchall() == [(15,)]
    assert "2 of 2 rules held" in str(evaluate(con, "transactions"))
    assert "0 of 2 rules held" in str(evaluate(con, "transactions", where="transaction_id > 5"))


def test_evaluate_command_sorts_by_change_p_value_and_counts_omitted_rows(cli):
    with duckdb.connect("shop.duckdb") as con:
        create_transactions_table(con, parse_baskets("abc*30 xy*30"))
        create_transactions_table(con, parse_baskets("abc*30 xy*5 x*25"), "later")
        mine(con)
    result = cli("evaluate", "shop.duckdb", "later", "--offers", 1)
    assert "4 more not shown" in result.output
    assert "1 offer held it" in result.stdout
    rows = json.loads(cli("evaluate", "shop.duckdb", "later", "--format", "json").stdout)
    assert (len(rows), rows[0]["antecedent"], rows[0]["change_p_value"] < 1e-9) == (14, ["x"], True)


def test_evaluate_ignores_concurrently_inserted_rows(con, monkeypatch):
    create_transactions_table(con, parse_baskets("pq*2"))
    mine(con)
    build_baskets = TransactionSet.build_baskets

    def insert_rows_then_build(*arguments, **keywords):
        con.cursor().execute("insert into transactions values (9, 'p', null), (9, 'q', null)")
        return build_baskets(*arguments, **keywords)

    monkeypatch.setattr(TransactionSet, "build_baskets", insert_rows_then_build)
    summary = str(evaluate(con, "transactions", offers=1))
    assert "on 2 transactions" in summary
    assert "each of 2 baskets" in summary
