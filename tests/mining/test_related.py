"""`mine --related`, and the commands that use its table, compared with the brute-force oracle."""

import csv
import hashlib
import random
from collections import Counter, defaultdict
from dataclasses import replace
from fractions import Fraction
from math import fsum
from pathlib import Path

import duckdb
import oracle
import pytest
from helpers import EXAMPLES, create_transactions_table, list_table_names, mine_with_tuning, parse_baskets

from apriori_sql import AprioriError, LimitError, evaluate, mine, recommend, related
from apriori_sql.api import recommending
from apriori_sql.counting.tuning import Tuning

ITEMS = [f"i{index:02}" for index in range(70)]
SMALL_BATCHES = Tuning(max_pair_buckets=300, max_slice_occurrences=200)
OPTION_SETS = [
    {},
    {"exclude": ["i00", "i03"]},
    {"consequent_from": ["i0*", "i4*"], "antecedent_from": ["i0*", "i1*"]},
    {"join": "shelves", "across": "shelf"},
    {"taxonomy": "shelves"},
    {"min_lift": 1.5},
]


def generate_shop_baskets(rng, count):
    weights = [1 / (index + 3) for index in range(len(ITEMS))]
    return [set(rng.choices(ITEMS, weights, k=rng.choice([0, 1, 2, 3, 5, 9, 17]))) for _ in range(count)]


def get_shelf(item):
    return int(item[1:]) % 4 or None


def find_expected_lists(baskets, options):
    def is_allowed(item, related_item):
        if "across" in options:
            return get_shelf(item) is None or get_shelf(item) != get_shelf(related_item)
        return "consequent_from" not in options or (item[1] in "01" and related_item[1] in "04")

    return oracle.find_related_items([basket - {*options.get("exclude", ())} for basket in baskets], is_allowed)


def mine_random_shop(con, seed, tuning):
    """Return the run, its options, and the baskets of each store."""
    rng, options = random.Random(seed), OPTION_SETS[seed % len(OPTION_SETS)]
    baskets = generate_shop_baskets(rng, 700)
    stores = [rng.choice(["north", "north", "south"]) if seed % 4 == 1 else None for _ in baskets]
    create_transactions_table(con, baskets, groups=stores, repeat=True)
    con.execute("create table shelves as select distinct item, nullif(item[2:]::int % 4, 0) as shelf from transactions")
    by = "store" if any(stores) else None
    run = mine_with_tuning(tuning, con, related=True, by=by, min_support=0.1, max_size=2, **options)
    baskets_by_store = defaultdict(list)
    for store, basket in zip(stores, baskets, strict=True):
        baskets_by_store[store].append(basket)
    return run, options, baskets_by_store


@pytest.mark.parametrize("seed", range(12))
def test_related_items_match_the_oracle(con, get_strategies, seed):
    has_batches = seed >= 6 or seed == 1
    run, options, baskets_by_store = mine_random_shop(con, seed, SMALL_BATCHES if has_batches else Tuning())
    assert seed != 6 or {"batches of prefix items", "merged lists of related items"} <= get_strategies()
    for store, baskets in baskets_by_store.items():
        counts, total = Counter(item for basket in baskets for item in basket), len(baskets)
        expected = [
            (
                item,
                rank,
                other,
                count,
                pytest.approx(
                    (count / total, count / counts[item], count * total / counts[item] / counts[other], score)
                ),
            )
            for item, entries in sorted(find_expected_lists(baskets, options).items())
            for rank, (other, count, score) in enumerate(entries, 1)
        ]
        columns = "item, rank, related_item, pair_count, (support, confidence, lift, score)"
        assert related(con, group=store).select(columns).fetchall() == expected
    assert seed % 6 or run.related.aggregate("max(rank)").fetchall() == [(50,)]


def recommend_by_brute_force(baskets, options, cart, limit):
    """Return [(item, antecedent, reason)] for `cart`."""
    counts = Counter(item for basket in baskets for item in basket)
    contributions = defaultdict(list)
    for item, entries in options["lists"].items():
        for other, count, score in entries if item in cart else ():
            lift = Fraction(count * len(baskets), counts[item] * counts[other])
            if other not in cart and lift >= options.get("min_lift", 0):
                contributions[other].append((-score, item))
    ranked = sorted(contributions, key=lambda item: (round(fsum(score for score, _ in contributions[item]), 13), item))
    popular = [
        item
        for item in sorted(counts, key=lambda item: (-counts[item], item))
        if 10 * counts[item] >= len(baskets)
        and item not in {*cart, *ranked, *options.get("exclude", ())}
        and ("consequent_from" not in options or item[1] in "04")
    ]
    rows = [(item, [min(contributions[item])[1]], "related") for item in ranked]
    return [*rows, *((item, [], "popular") for item in popular)][:limit]


@pytest.mark.parametrize(("seed", "limit"), [(0, 1), (1, 3), (2, 5), (3, 60), (5, 4)])
def test_recommendations_and_hit_rate_match_the_oracle(con, get_strategies, monkeypatch, seed, limit):
    monkeypatch.setattr(recommending, "DEFAULT_TUNING", SMALL_BATCHES)
    _, options, baskets_by_store = mine_random_shop(con, seed, Tuning())
    carts = [*generate_shop_baskets(random.Random(-1), 60), {"unknown"}]
    store = "south" if "south" in baskets_by_store else None
    baskets = baskets_by_store[store]
    options = options | {"lists": find_expected_lists(baskets, options)}
    create_transactions_table(con, carts, "carts", groups=[store] * len(carts))
    recommend(con, baskets="carts", limit=limit, sort="lift")
    assert seed or "whole lists of related items" in get_strategies()
    hits = []
    for index, cart in enumerate(carts):
        expected = recommend_by_brute_force(baskets, options, cart, limit)
        rows = con.sql(f"from apriori_recommendations where transaction_id = {index} order by rank")
        assert rows.select("item, antecedent, reason").fetchall() == expected
        if index % 15 == 0:
            single = recommend(con, basket=list(cart), limit=limit, sort="lift", group=store)
            columns = ["item", "antecedent", "reason", "confidence", "lift", "support"]
            assert [tuple(map(row.get, columns)) for row in single] == rows.select(*columns).fetchall()
        if len(cart) > 1:
            hidden = min(cart, key=lambda item: hashlib.md5(f"{index}:{item}".encode()).hexdigest())
            hits.append(
                hidden in [item for item, *_ in recommend_by_brute_force(baskets, options, cart - {hidden}, limit)]
            )
    assert evaluate(con, "carts", offers=limit).hit_rate == pytest.approx(sum(hits) / len(hits))


def test_without_a_limit_or_with_no_fill_only_rules_are_recommended(con):
    mine(con, file=EXAMPLES / "shop.csv", name="plain")
    mine(con, "plain_transactions", related=True)
    for options in ({}, {"limit": 3, "fill": False}):
        assert recommend(con, basket="pasta", **options) == recommend(con, basket="pasta", name="plain", **options)


def test_a_list_of_mostly_popular_items_points_to_related(con):
    baskets = parse_baskets("pq*5 r*5 s*5 t*5")
    mine(con, baskets)
    assert "Mine with --related" in recommend(con, basket="p", limit=3).notes[0]
    assert "Mine with --related" in str(recommend(con, baskets=baskets, limit=3))
    assert not recommend(con, basket="p", limit=2).notes
    mine(con, baskets, related=True)
    assert not recommend(con, basket="p", limit=3).notes


def test_scores_are_identical_with_any_thread_count_and_batch_size():
    query = "select range // 30 as transaction_id, hash(range) % 300 as item from range(300000)"
    tables = []
    for threads, tuning in ((1, Tuning()), (4, replace(SMALL_BATCHES, max_pair_buckets=20_000))):
        with duckdb.connect(config={"threads": threads}) as con:
            run = mine_with_tuning(tuning, con, query=query, related=True, max_size=1)
            tables.append(run.related.order("all").fetchall())
    assert tables[0] == tables[1]
    assert len(tables[0]) == 300 * 50


def test_transactions_over_the_length_limit_are_named(con):
    con.execute("""
        create table transactions as
        select 'bulk' as transaction_id, range as item from range(5001)
        union all select 'repeats', range % 2 from range(6000) union all select 'small', range from range(2)""")
    with pytest.raises(LimitError, match=r"up to 5,000 distinct items.* 1 longer one: bulk \(5,001 items\)\. "):
        mine(con, related=True, max_size=1)
    assert len(mine(con, related=True, max_size=1, where="transaction_id != 'bulk'").related) == 2


def test_the_table_exists_only_with_the_option(con):
    run = mine(con, parse_baskets("pq*2 r"), related=True)
    assert run.record.format_version == 3
    assert "2 of the run's 3 items have a list" in run.summary()
    assert not mine(con, parse_baskets("pq*2"), related=True, exclude=["p", "q"]).related.fetchall()
    run = mine(con, parse_baskets("pq*2"))
    assert "apriori_related" not in list_table_names(con)
    for get_rows in (lambda: run.related, lambda: related(con)):
        with pytest.raises(AprioriError, match="has no related items"):
            get_rows()
    con.execute("create table apriori_related as select 1 as transaction_id, 'p' as item")
    assert mine(con, "apriori_related").itemset_count == 1
    with pytest.raises(AprioriError, match="apriori_related exists and was not made by apriori-sql"):
        mine(con, parse_baskets("pq"), related=True)


def test_a_saved_script_rebuilds_the_table(con, tmp_path):
    create_transactions_table(con, generate_shop_baskets(random.Random(0), 200))
    expected = mine_with_tuning(
        SMALL_BATCHES, con, related=True, max_size=1, save_sql=tmp_path / "run.sql"
    ).related.fetchall()
    con.execute("delete from apriori_related")
    con.execute((tmp_path / "run.sql").read_text())
    assert con.table("apriori_related").fetchall() == expected


def test_online_retail_gives_a_doormat_five_doormats(cli, data):
    arguments = ["--where", "Quantity > 0", "--label", "Description", "--related", "--max-size", 1]
    cli("mine", "shop.duckdb", "--file", data / "online_retail.csv.gz", *arguments)
    result = cli("related", "shop.duckdb", "--per-item", 5, "--output", "related.csv")
    assert "3,634 of the run's 3,829 items have a list" in result.stderr
    with Path("related.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["item"] == "48138"]
    assert [row["related_label"].split()[0] for row in rows] == ["DOORMAT"] * 5
    assert rows[0]["pair_count"] == "157"
    # This item is below the support, so only NAME_related knows its label.
    assert "related" in cli("recommend", "shop.duckdb", "--basket", "DOORMAT TOPIARY", "--limit", 1).stdout
    assert "DOORMAT TOPIARY" in cli("related", "shop.duckdb", "--item", "DOORMAT TOP*").stdout
    assert "Did you mean" in cli("related", "shop.duckdb", "--item", "DOORMAT TOPIARI").stderr
