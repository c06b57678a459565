"""Small data sets for tests, and conversions of a run's results to the oracle's format."""

import json
import sys
from pathlib import Path

import oracle
import pytest

from apriori_sql.api.mining import mine_and_summarize
from apriori_sql.options.mining import MineOptions

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
COMMAND = [sys.executable, "-m", "apriori_sql"]


def parse_baskets(text):
    """Return one basket per word, with one item per letter: `pq*2 r` is two baskets {p, q} and one basket {r}."""
    words = (word.partition("*") for word in text.split())
    return [list(letters) for letters, _, repeat_count in words for _ in range(int(repeat_count or 1))]


def generate_baskets(rng, items, count, density):
    """Return skewed baskets in which some items imply others, so that perfect extensions and duplicates are common."""
    probabilities = {item: min(1, density * rng.choice([0.4, 1, 1, 2])) for item in items}
    implications = [rng.sample(items, 2) for _ in range(rng.randrange(3))]
    baskets = []
    for _ in range(count):
        basket = {item for item in items if rng.random() < probabilities[item]}
        basket |= {implied for item, implied in implications if item in basket}
        baskets += [basket] * rng.choice([1, 1, 1, 2, 5])
    return baskets


def create_transactions_table(con, baskets, name="transactions", item_type="varchar", groups=None, repeat=False):
    """Create the table (transaction_id, item, store). `groups` has each basket's store, and ids restart in each store.

    An empty basket is one row with a NULL item. With `repeat`, the rows of every third basket are duplicated.
    """
    groups = groups or [None] * len(baskets)
    rows = [
        {"transaction_id": groups[:index].count(groups[index]), "item": item, "store": groups[index]}
        for index, basket in enumerate(baskets)
        for item in (sorted(basket) * (1 + (repeat and index % 3 == 0)) or [None])
    ]
    rows_type = f"struct(transaction_id integer, item {item_type}, store varchar)[]"
    con.execute(
        f"create or replace table {name} as select unnest(?::json::{rows_type}, recursive := true)", [json.dumps(rows)]
    )


def fetch_results(run, where="true"):
    """Return the itemsets and rules of `run` in the format of `oracle.mine_itemsets_and_rules`."""
    itemset_rows = run.itemsets.filter(where).select("items, support_count").fetchall()
    count_columns = "support_count, antecedent_count, consequent_count"
    rule_rows = run.rules.filter(where).select(f"antecedent, consequent, {count_columns}").fetchall()
    itemsets = {frozenset(items): count for items, count in itemset_rows}
    rules = {(frozenset(left), frozenset(right)): tuple(counts) for left, right, *counts in rule_rows}
    assert (len(itemsets), len(rules)) == (len(itemset_rows), len(rule_rows)), "a row is duplicated"
    assert all(side == sorted(side) for row in itemset_rows + rule_rows for side in row if isinstance(side, list))
    return itemsets, rules


def fetch_itemset_strings(run):
    """Return, for example, {"pq": 2} if the itemset {p, q} has a support count of 2."""
    return {"".join(items): count for items, count in run.itemsets.select("items, support_count").fetchall()}


def fetch_rule_strings(run):
    """Return, for example, {"pq>r"} for the rule {p, q} => {r}."""
    rows = run.rules.select("antecedent, consequent").fetchall()
    return {f"{''.join(left)}>{''.join(right)}" for left, right in rows}


def list_table_names(con):
    query = "select table_name from duckdb_tables() union all select view_name from duckdb_views() where not internal"
    return {name for (name,) in con.execute(query).fetchall()}


def mine_with_tuning(tuning, database, source=None, **options):
    return mine_and_summarize(database, source, MineOptions.parse(options), False, tuning)[0]


def assert_pairs_and_bundles(run, baskets, row_counts, where="true"):
    """Assert that the run's pairs and bundles equal those that the oracle derives from the run's itemsets."""
    itemsets, _ = fetch_results(run, where)
    expected = oracle.score_pairs(baskets, row_counts, itemsets)
    rows = run.pairs.filter(where).select("item_a, item_b, support_count, expected_count, strength, is_link").fetchall()
    assert sorted(row[:3] for row in rows) == sorted((*sorted(pair), itemsets[pair]) for pair in expected)
    for item_a, item_b, _, *scores in rows:
        assert tuple(scores) == pytest.approx(expected[frozenset((item_a, item_b))], abs=1e-7)
    bundles = run.bundles.filter(where).order("rank").select("rank, items, support_count, strength").fetchall()
    assert bundles == [
        (rank, items, count, pytest.approx(strength))
        for rank, (items, count, strength) in enumerate(oracle.select_bundles(itemsets, expected), 1)
    ]
