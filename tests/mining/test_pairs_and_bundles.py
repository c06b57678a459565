"""Pairs, links and bundles, on known data and compared with the brute-force oracle."""

import random

import oracle
import pytest
from helpers import EXAMPLES, assert_pairs_and_bundles, create_transactions_table, mine_with_tuning
from mining_helpers import generate_independent_baskets

from apriori_sql import mine
from apriori_sql.counting.tuning import Tuning


def fetch_bundles(run):
    return run.bundles.order("rank").select("items, support_count, round(strength, 2)").fetchall()


def test_example_shop_gives_its_seven_planted_bundles(con):
    run = mine(con, file=EXAMPLES / "shop.csv", min_count=15)
    assert [(len(items), count, strength) for items, count, strength in fetch_bundles(run)] == [
        *[(6, 26, 1098.73), (6, 25, 982.36), (5, 16, 668.15), (4, 46, 665.17)],
        *[(5, 17, 609.78), (3, 44, 239.57), (2, 49, 46.44)],
    ]
    assert len(run.pairs.filter("is_link")) == 63
    pairs = run.pairs.filter("item_b = 'pasta' and item_a in ('basil', 'carrier bag')").order("item_a")
    assert pairs.select(
        "support_count, round(lift, 4), round(expected_count, 4), round(adjusted_lift, 4)"
    ).fetchall() == [
        (81, 3.9235, 32.2675, 2.5103),
        (122, 1.499, 108.4315, 1.1251),
    ]
    summary = run.summary()
    assert summary.index("basil + olive oil + parmesan + pasta + red wine + tomatoes") < summary.index("=>")
    rules = [
        set(line.partition("  (")[0].strip().replace(" => ", " + ").split(" + "))
        for line in summary.split("\n")
        if "=>" in line
    ]
    assert len(rules) > 2
    assert all(sum(len(rule & set(items)) > 1 for rule in rules) < 2 for items, *_ in fetch_bundles(run))


def test_groceries_gives_its_known_bundles(con, data):
    run = mine(con, file=data / "groceries.csv", min_count=10)
    assert (len(run.pairs.filter("is_link")), len(run.bundles)) == (26, 21)
    assert fetch_bundles(run)[:4] == [
        (["bottled beer", "liquor", "red/blush wine"], 19, 207.78),
        (["ham", "processed cheese", "white bread"], 19, 107.88),
        (["other vegetables", "root vegetables"], 466, 69.26),
        (["rolls/buns", "sausage"], 301, 68.19),
    ]


@pytest.mark.parametrize("mean_length", [3, 12])
def test_independent_baskets_of_mixed_sizes_have_no_bundle(con, mean_length):
    run = mine(
        con,
        list(map(set, generate_independent_baskets(random.Random(mean_length), 8000, 120, mean_length))),
        min_count=30,
        max_size=3,
    )
    assert run.pairs.aggregate("median(lift) > 1.2, count(*) > 200").fetchall() == [(True, True)]
    assert not fetch_bundles(run)
    assert "No items meet clearly more often than chance" in run.summary()


@pytest.mark.parametrize("seed", range(12))
def test_planted_bundles_match_the_oracle(con, get_strategies, seed):
    rng = random.Random(seed)
    planted = [rng.sample(range(22), rng.randint(2, 5)) for _ in range(rng.randint(3, 9))]
    baskets = list(map(set, generate_independent_baskets(rng, 500, 30, 1.5)))
    baskets += [{*bundle, rng.randrange(30)} for bundle in planted for _ in range(rng.choice([25, 25, 50]))]
    groups = [rng.choice(["north", "north", "south"]) for _ in baskets] if seed % 3 == 0 else None
    create_transactions_table(con, baskets, item_type="integer", groups=groups)
    tuning = Tuning(first_bundle_candidates=2) if seed % 2 else Tuning()
    run = mine_with_tuning(tuning, con, min_count=8, by="store" if groups else None, rules=seed % 4 > 0)
    assert len(run.bundles) > 1
    assert ("iterations of bundles" in get_strategies()) == bool(seed % 2)
    for group in set(groups or [None]):
        group_baskets = [basket for index, basket in enumerate(baskets) if not groups or groups[index] == group]
        assert_pairs_and_bundles(
            run, group_baskets, list(map(len, group_baskets)), f"store = '{group}'" if group else "true"
        )


@pytest.mark.parametrize("first_batch_size", [7, 20_000])
def test_at_most_100_bundles_are_stored_and_ties_are_ordered_by_items(con, first_batch_size):
    baskets = [[3 * index, 3 * index + 1, 3 * index + 2] for index in range(130)] * 10
    run = mine_with_tuning(Tuning(first_bundle_candidates=first_batch_size), con, baskets, min_count=5)
    assert [items for items, *_ in fetch_bundles(run)] == baskets[:100]


@pytest.mark.parametrize("options", [{"keep": "closed"}, {"consequent_has": "q"}, {"max_size": 1}])
def test_commands_name_the_option_that_disabled_pairs(cli, options):
    mine("shop.duckdb", [["p", "q"]] * 3, **options)
    for command in ("bundles", "pairs"):
        assert next(iter(options)).replace("_", "-") in cli(command, "shop.duckdb", code=1).stderr


def test_an_item_is_never_paired_with_its_own_ancestor(con):
    con.execute("create table kinds as from values ('p', 'x'), ('q', 'y') t (item, kind)")
    baskets = [{"p", "q"}] * 30 + [{"r", "s"}] * 60
    run = mine(con, baskets, taxonomy="kinds")
    extended_baskets, ancestor_pairs = oracle.add_ancestors(baskets, [("p", "kind=x"), ("q", "kind=y")])
    assert ancestor_pairs.isdisjoint(map(frozenset, run.pairs.select("item_a, item_b").fetchall()))
    assert_pairs_and_bundles(run, extended_baskets, [2] * 90)
