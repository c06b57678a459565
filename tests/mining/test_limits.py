"""Inputs with a combinatorial number of itemsets or rules finish, or raise LimitError, in bounded memory."""

import random

import pytest
from helpers import create_transactions_table, list_table_names

import apriori_sql
from apriori_sql import LimitError, mine


@pytest.fixture
def low_memory_con(con):
    con.execute("set memory_limit = '300MB'; set temp_directory = ''")
    return con


def test_hint_does_not_count_pairs_if_every_item_is_unique(low_memory_con):
    run = mine(low_memory_con, query="select n // 150 as transaction_id, n as item from range(150000) t (n)")
    assert "Check --transaction and --item" in run.hint


def test_max_itemsets_is_enforced_before_pairs_are_stored(low_memory_con):
    rng = random.Random(0)
    with pytest.raises(LimitError, match="max-itemsets"):
        mine(low_memory_con, [rng.sample(range(3000), 400) for _ in range(60)], min_count=1, max_itemsets=100_000)
    assert not list_table_names(low_memory_con)


def test_non_redundant_does_not_enumerate_all_generalizations_of_a_long_rule(low_memory_con):
    parts = [f"part {index}" for index in range(26)]
    baskets = [[*parts, "glue"]] * 50 + [[part for part in parts if part != omitted_part] for omitted_part in parts]
    options = {"keep": "maximal", "consequent_has": "glue", "max_consequent": 1, "non_redundant": True}
    run = mine(low_memory_con, baskets, min_count=50, **options)
    assert run.rules.select("len(antecedent), confidence").fetchall() == [(26, 1)]


def test_top_reports_a_group_with_too_many_ties_and_accepts_min_count(low_memory_con):
    baskets = [list(range(24))] * 2 + [[1, 2]] * 40
    create_transactions_table(low_memory_con, baskets, item_type="integer", groups=["tiny"] * 2 + ["large"] * 40)
    with pytest.raises(LimitError, match=r"Largest contributors: tiny .* --min-count"):
        mine(low_memory_con, by="store", top=2)
    groups = mine(low_memory_con, by="store", top=2, min_count=3).groups.select("store, min_count, rules")
    assert groups.fetchall() == [("large", 40, 2), ("tiny", 3, 0)]


@pytest.mark.parametrize(("size", "options"), [(40, {"keep": "closed"}), (22, {"min_lift": 2}), (20, {})])
def test_rule_limit_is_enforced_for_one_long_itemset_in_little_memory(con, size, options):
    con.execute("set memory_limit = '100MB'; set temp_directory = ''")
    with pytest.raises(apriori_sql.LimitError, match="--max-consequent"):
        mine(con, [list(range(size))] * 5, **options)
