"""`recommend`, and behaviour that it shares with `evaluate`, on known cases, edge cases and invalid input."""

import gzip

import duckdb
import pytest
from helpers import create_transactions_table, list_table_names, parse_baskets

import apriori_sql
from apriori_sql import evaluate, mine, recommend
from apriori_sql.analysis.recommender import Recommender


def get_items_and_reasons(rows):
    return [(row["item"], row["reason"]) for row in rows]


def test_recommend_ranks_items_by_confidence(con):
    mine(con, parse_baskets("pqr*2 pr q"), min_support=0.5, min_confidence=0.6)
    assert recommend(con, baskets=parse_baskets("p pqr z")).rows == 2
    recommendations = con.sql(
        "select transaction_id, rank, item, confidence from apriori_recommendations order by rank"
    )
    assert recommendations.fetchall() == [(1, 1, "r", 1), (1, 2, "q", 2 / 3)]
    assert "'z' is in no rule" in recommend(con, basket="z").notes[0]


def test_a_limit_is_filled_from_pairs_and_then_popular_items(con):
    mine(con, parse_baskets("pq*6 pr*2 s*9 t*3"), min_count=2)
    rows = recommend(con, basket="p", limit=3)
    assert get_items_and_reasons(rows) == [("q", "rule"), ("r", "pair"), ("s", "popular")]
    assert list(rows[2].values()) == ["s", 0.45, 1, 0.45, [], "popular"]
    assert get_items_and_reasons(recommend(con, basket="p", limit=3, fill=False)) == [("q", "rule")]


def test_empty_result_has_a_note_with_the_cause(con):
    mine(con, parse_baskets("pq*2 s*2"), min_count=2)
    assert "No rule leads from the basket" in recommend(con, basket="s").notes[0]
    assert "without --no-fill" in recommend(con, basket="s", limit=1, fill=False).notes[0]
    assert "no frequent item" in recommend(con, basket=list("pqs"), limit=1).notes[0]
    assert "No rule leads from any basket" in str(recommend(con, baskets=parse_baskets("s")))
    mine(con, parse_baskets("pq s"), min_count=2)
    assert "has no rules" in recommend(con, basket=[]).notes[0]
    assert recommend(con, baskets=parse_baskets("s"), limit=2).rows == 0
    result = evaluate(con, parse_baskets("s"), offers=1)
    assert (result.rows, result.hit_rate) == (0, None)
    assert "No basket has two items" in str(result)


def test_shared_label_is_rejected_and_output_labels_are_unambiguous(con):
    con.execute(
        "create table transactions as from (values (1, 1, 'shirt'), (1, 3, 'tie'), (2, 2, 'shirt'), (2, 4, 'hat')) "
        "t (transaction_id, item, name)"
    )
    mine(con, label="name")
    with pytest.raises(apriori_sql.AprioriError, match="several items: 1, 2"):
        recommend(con, basket="shirt")
    with pytest.raises(duckdb.Error, match="several items: 1, 2"):
        con.sql("from apriori_recommend(['shirt'])").fetchall()
    rows = recommend(con, basket="shirt (2)")
    assert [(row["item"], row["label"], row["antecedent_labels"]) for row in rows] == [(4, "hat", ["shirt (2)"])]
    assert con.sql("from apriori_recommend([2])").fetchall() == [tuple(rows[0].values())]
    recommend(con, baskets=[[3]])
    assert con.sql("select label from apriori_recommendations").fetchall() == [("shirt (1)",)]
    assert con.table("apriori_recommendations").columns[-1] == rows.columns[-1] == "reason"


@pytest.mark.parametrize(
    ("mined_type", "other_type", "taxonomy"),
    [
        ("integer", "double", None),
        ("decimal(9, 1)", "decimal(9, 2)", None),
        ("integer", "varchar", None),
        ("varchar", "double", None),
        ("integer", "double", "kinds"),
    ],
)
def test_items_of_another_type_are_compared_by_value(con, mined_type, other_type, taxonomy):
    create_transactions_table(con, [[0, 1], [0, 1]], item_type=mined_type)
    create_transactions_table(con, [[0, 1], [0], [7]], "later", item_type=other_type)
    con.execute("create table kinds as select 0 as item, 'round' as kind")
    rule_count = mine(con, taxonomy=taxonomy).rule_count
    assert f"{rule_count} of {rule_count} rules held" in str(evaluate(con, "later"))
    assert recommend(con, baskets="later").rows == 1
    assert evaluate(con, "later", offers=2).hit_rate == 1


def test_items_match_by_sql_equality(con):
    mine(con, [[0.0, 2.0]])
    assert recommend(con, baskets=[[-0.0]]).rows == 1
    mine(con, [[1, 2]])
    assert recommend(con, baskets=[["1", "01"], ["1.5"], ["pear"]]).rows == 1
    assert "2 of 2 rules held" in str(evaluate(con, [["1", "01", "2"]]))
    assert con.sql("select distinct new_antecedent_count from apriori_evaluation").fetchall() == [(1,)]


def test_compound_transaction_id_is_stored_as_a_struct(con):
    create_transactions_table(con, parse_baskets("pq pq p"), groups=["north", "south", "south"])
    mine(con, transaction=["store", "transaction_id"])
    recommend(con, baskets="transactions")
    rows = con.sql("select transaction_id, item from apriori_recommendations").fetchall()
    assert rows == [({"store": "south", "transaction_id": 1}, "q")]


def test_evaluate_and_recommend_repeat_the_join_of_the_run(con):
    create_transactions_table(con, parse_baskets("pq*2 p"))
    con.execute("create table products as from (values ('p', 'pasta'), ('q', 'basil')) t (item, name)")
    mine(con, join="products", item="name")
    assert "2 of 2 rules held" in str(evaluate(con, "transactions"))
    recommend(con, baskets="transactions")
    assert con.sql("select transaction_id, item from apriori_recommendations").fetchall() == [(2, "basil")]


def test_recommend_and_evaluate_work_per_group(con):
    create_transactions_table(con, parse_baskets("pq*2 pr*3"), groups=["north", "north", None, None, None])
    mine(con, by="store")
    assert [(row["store"], row["item"]) for row in recommend(con, basket="p")] == [("north", "q"), (None, "r")]
    assert [row["item"] for row in recommend(con, basket="p", group="store=NULL")] == ["r"]
    assert [row["item"] for row in recommend(con, basket=[], group="north", limit=5)] == ["p", "q"]
    create_transactions_table(con, parse_baskets("p p p"), "later", groups=["north", "west", None])
    recommend(con, baskets="later")
    rows = con.sql("select store, item from apriori_recommendations order by all").fetchall()
    assert rows == [("north", "q"), (None, "r")]
    assert "4 of 4 rules held" in str(evaluate(con, "transactions"))
    assert "0 of 4 rules held" in str(evaluate(con, "later"))


def test_recommend_and_evaluate_use_ancestors_after_the_taxonomy_is_dropped(con):
    create_transactions_table(con, parse_baskets("ax bx cx y"))
    con.execute("create table kinds as from (values ('a', 'fruit'), ('b', 'fruit'), ('c', 'fruit')) t (item, kind)")
    mine(con, taxonomy="kinds", min_count=2)
    con.execute("drop table kinds")
    assert [(row["item"], row["antecedent"]) for row in recommend(con, basket="a")] == [("x", ["kind=fruit"])]
    assert "2 of 2 rules held" in str(evaluate(con, "transactions"))


def test_mining_again_drops_evaluation_and_recommendation_tables(con):
    create_transactions_table(con, parse_baskets("pq*2"))
    mine(con)
    evaluate(con, "transactions")
    recommend(con, baskets="transactions")
    mine(con)
    assert not list_table_names(con) & {"apriori_evaluation", "apriori_recommendations"}


@pytest.mark.parametrize(
    "command", [lambda con: recommend(con, baskets="transactions"), lambda con: evaluate(con, "transactions", offers=1)]
)
def test_nothing_is_stored_if_the_run_is_replaced_concurrently(con, monkeypatch, command):
    create_transactions_table(con, parse_baskets("pq*2 p"))
    mine(con)
    query_top_recommendations = Recommender.query_top_recommendations

    def replace_run_then_select(*arguments):
        mine(con.cursor(), parse_baskets("xy"))
        return query_top_recommendations(*arguments)

    monkeypatch.setattr(Recommender, "query_top_recommendations", replace_run_then_select)
    with pytest.raises(apriori_sql.ConflictError, match="replaced"):
        command(con)
    assert not list_table_names(con) & {"apriori_evaluation", "apriori_recommendations"}


def test_memory_limit_is_lowered_only_if_no_other_connection_has_the_file_open(tmp_path):
    path = tmp_path / "shop.duckdb"
    with duckdb.connect(path) as con:
        create_transactions_table(con, parse_baskets("pq*2 p"))
        mine(con)
        ((default_limit,),) = con.sql("select current_setting('memory_limit')").fetchall()
        has_default_limit = f"current_setting('memory_limit') = '{default_limit}'"
        assert recommend(path, baskets="transactions", where=has_default_limit).rows == 1
    assert recommend(path, baskets="transactions", where="current_setting('memory_limit') like '% MiB'").rows == 1
    explicit_limit_options = {"memory_limit": "3GiB", "where": "current_setting('memory_limit') = '3.0 GiB'"}
    assert recommend(path, baskets="transactions", **explicit_limit_options).rows == 1


def test_format_1_run_falls_back_to_popular_items_without_pairs(data, tmp_path):
    path = tmp_path / "old.duckdb"
    path.write_bytes(gzip.decompress((data.parent / "formats/format-1.duckdb.gz").read_bytes()))
    assert [row["reason"] for row in recommend(path, basket="pasta", limit=3)] == ["rule", "popular", "popular"]
    assert recommend(path, baskets="transactions", limit=3).rows == 4500


def test_fallback_pairs_respect_min_lift(con):
    # p and q have a lift of exactly 2, and p and r of 1.
    baskets = parse_baskets("pq*2 pr*2 r*2 s*2")
    for min_lift, expected in ((2, ["q"]), (2.01, []), (1, ["q", "r"])):
        mine(con, baskets, min_lift=min_lift, min_confidence=1)
        recommendations = apriori_sql.recommend(con, basket="p", limit=3)
        assert ([row["item"] for row in recommendations if row["reason"] == "pair"], len(recommendations)) == (
            expected,
            3,
        )
