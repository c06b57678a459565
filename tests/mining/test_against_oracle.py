"""Seeded random data and options, compared with brute force."""

import random
import re
from collections import Counter
from dataclasses import replace

import oracle
import pytest
from helpers import (
    ROOT,
    assert_pairs_and_bundles,
    create_transactions_table,
    fetch_results,
    generate_baskets,
    mine_with_tuning,
)
from random_options import generate_options

import apriori_sql
from apriori_sql.counting.tuning import Tuning

SPARSE = Tuning(max_dense_items=0, min_pairs_per_bucket=0.5)
# Each tuning makes small data take code paths that are meant for large data. The set names those paths.
TUNINGS = [
    (Tuning(), {"dense", "bitmaps from masks", "given itemsets", "rules", "all subsets", "needed subsets"}),
    (
        Tuning(max_candidates=6, max_counted_chunks=20, rules_per_batch=100, max_expansion_ratio=0),
        {
            "batches of dense prefix items",
            "batches of equivalence classes",
            "batches of given itemsets",
            "batches of rules",
            "too many pairs to cache",
        },
    ),
    (
        replace(SPARSE, occurrences_per_slice=60, rows_per_partition=70),
        {"partitions by range", "sparse", "pairs in an array", "bitmaps from lists", "bitmaps from slices"},
    ),
    (
        replace(SPARSE, min_pairs_per_bucket=1e9, max_pair_buckets=20, long_basket_length=3),
        {"pairs in a hash table", "batches of prefix items", "long baskets"},
    ),
    (
        replace(SPARSE, min_masked_occurrences=0, masked_item_count=3),
        {"bitmaps from masks of frequent items"},
    ),
]
# The strategies that have a separate test, below or among the tests of findings and offers.
OTHER_STRATEGIES = {
    "shared buckets",
    "recounted prefix items",
    "another seed",
    "postponed rules",
    "iterations of bundles",
    "more candidates per antecedent",
}
OTHER_STRATEGIES |= {"smaller slices", "partitions by hash", "rules in one statement", "a pause after several levels"}
OTHER_STRATEGIES |= {"cached pairs", "pairs for a lower count", "equivalent items"}
OTHER_STRATEGIES |= {"itemset totals", "batches of itemset totals", "compared baskets", "slices of compared baskets"}
OTHER_STRATEGIES |= {"merged lists of related items", "whole lists of related items"}


def choose_tuning(rng):
    return rng.choice(TUNINGS)[0]


def check_random_run(con, tuning, rng):
    items = list(range(rng.randint(5, 8)))
    baskets = [*generate_baskets(rng, items, rng.randint(5, 45), rng.choice([0.3, 0.5])), set(items), set()]
    groups = [rng.choice(["north", "south", None]) for _ in baskets] if rng.random() < 0.3 else None
    create_transactions_table(con, baskets, item_type="integer", groups=groups, repeat=True)
    options, across, related = generate_options(rng, items), {}, set()
    if rng.random() < 0.25:
        categories = {item: rng.choice([1, 2, 3, 4, None]) for item in items}
        categories |= dict.fromkeys(options.get("antecedent_has", ()) if "consequent_has" in options else ())
        con.execute(
            "create or replace table categories as select unnest(?) item, unnest(?) kind",
            [items, [*categories.values()]],
        )
        across, related = {"join": "categories", "across": "kind"}, oracle.find_same_category_pairs(categories)
    run = mine_with_tuning(tuning, con, by="store" if groups else None, **options, **across)
    assert run.transactions == len(baskets)
    for group in set(groups or [None]):
        group_baskets = {
            number: basket for number, basket in enumerate(baskets) if not groups or groups[number] == group
        }
        where = "true" if not groups else f"store = '{group}'" if group else "store is null"
        assert fetch_results(run, where) == oracle.mine_itemsets_and_rules(
            group_baskets.values(), related, **options
        ), (options, across)
        if options.keys().isdisjoint({"keep", "antecedent_has", "consequent_has"}):
            sizes = [len(basket) * (1 + (number % 3 == 0)) for number, basket in group_baskets.items()]
            assert_pairs_and_bundles(run, list(group_baskets.values()), sizes, where)


@pytest.mark.parametrize("number", range(len(TUNINGS)))
def test_any_combination_of_options_on_every_path(con, get_strategies, number):
    tuning, expected = TUNINGS[number]
    for seed in range(30):
        check_random_run(con, tuning, random.Random(1000 * number + seed))
    assert get_strategies() >= expected


def test_every_path_has_a_test():
    source = "".join(path.read_text() for path in (ROOT / "apriori_sql").rglob("*.py"))
    logged = {
        name for call in re.findall(r"strategy_logger\.debug\((.*)\)", source) for name in re.findall('"(.*?)"', call)
    }
    assert logged == OTHER_STRATEGIES.union(*(expected for _, expected in TUNINGS))


@pytest.mark.parametrize("seed", range(40))
def test_taxonomy_with_any_options(con, seed):
    rng = random.Random(seed)
    tuning = choose_tuning(rng)
    baskets = [*generate_baskets(rng, list("abcdef"), 25, 0.3), set("abcdef")]
    rows = [(item, rng.choice("xyz"), rng.choice(["u", "v", None])) for item in "abcdea"]
    con.execute("create table categories (item varchar, kind varchar, aisle varchar)")
    con.executemany("insert into categories values (?, ?, ?)", rows)
    create_transactions_table(con, baskets)
    lineages = [(item, f"kind={kind}", *([f"aisle={aisle}"] if aisle else [])) for item, kind, aisle in rows]
    extended, related = oracle.add_ancestors(baskets, lineages)
    options = generate_options(rng, list("abcdef"))
    if "consequent_from" in options:
        options["consequent_from"].append("kind=*")
    run = mine_with_tuning(tuning, con, taxonomy="categories", **options)
    assert fetch_results(run) == oracle.mine_itemsets_and_rules(extended, related, **options), options
    if options.keys().isdisjoint({"keep", "antecedent_has", "consequent_has"}):
        assert_pairs_and_bundles(run, extended, list(map(len, baskets)))
    assert any("1 of 6 items are not in the taxonomy" in note for note in run.notes)


def create_chain_taxonomy(con, items):
    """Create `categories`, whose three upper levels are identical, and return its rows for the oracle."""
    rows = [(item, index // 2, *[index // 3] * 3) for index, item in enumerate(items)]
    con.execute(f"create table categories as from (values {str(rows)[1:-1]}) t (item, w, x, y, z)")
    return [(item, *map("{}={}".format, "wxyz", ancestors, strict=True)) for item, *ancestors in rows]


@pytest.mark.parametrize("seed", range(12))
def test_equivalent_categories_with_any_options(con, get_strategies, seed):
    rng, items = random.Random(seed), list("abcdefg")
    baskets = [basket | {"h"} for basket in [*generate_baskets(rng, items, 20, 0.3), set(items)]]
    extended, related = oracle.add_ancestors(baskets, create_chain_taxonomy(con, "abcdef"[: 3 + seed % 4]))
    create_transactions_table(con, baskets)
    options = {
        name: value for name, value in generate_options(rng, items).items() if not name.endswith(("_has", "_from"))
    }
    run = mine_with_tuning(choose_tuning(rng), con, taxonomy="categories", **options)
    assert "equivalent items" in get_strategies()
    assert fetch_results(run) == oracle.mine_itemsets_and_rules(extended, related, **options), options
    if "keep" not in options:
        assert_pairs_and_bundles(run, extended, list(map(len, baskets)))


@pytest.mark.parametrize("limit", ["max_itemsets", "max_rules"])
def test_variants_of_equivalent_categories_count_exactly_toward_the_limits(con, limit):
    create_chain_taxonomy(con, "abcdef")
    create_transactions_table(con, generate_baskets(random.Random(0), list("abcdef"), 30, 0.4))
    run = apriori_sql.mine(con, taxonomy="categories")
    count = run.itemset_count if limit == "max_itemsets" else run.rule_count
    assert apriori_sql.mine(con, taxonomy="categories", **{limit: count}).rule_count == run.rule_count
    with pytest.raises(apriori_sql.LimitError, match=f"at least {count:,} "):
        apriori_sql.mine(con, taxonomy="categories", **{limit: count - 1})


def test_a_taxonomy_keeps_perfect_extensions_of_unrelated_items(con):
    con.execute("create table categories as select 'spare' as item, 'other' as kind")
    parts = [f"part {index:02}" for index in range(40)]
    run = apriori_sql.mine(con, [parts] * 9 + [["spare"]], taxonomy="categories", keep="closed", rules=False)
    assert fetch_results(run)[0] == {frozenset(parts): 9, frozenset(["spare"]): 1, frozenset(["kind=other"]): 1}


@pytest.mark.parametrize("item_count", [62, 63, 64, 65, 125, 126, 127, 128, 252, 253])
def test_item_counts_at_the_edges_of_words(con, item_count):
    rng = random.Random(item_count)
    baskets = [{item, (item + 1) % item_count, rng.randrange(item_count)} for item in range(item_count)] * 2
    create_transactions_table(con, baskets, item_type="integer")
    assert fetch_results(apriori_sql.mine(con, min_count=2)) == oracle.mine_itemsets_and_rules(baskets, min_count=2)


@pytest.mark.parametrize("dense_items", [0, 252])
@pytest.mark.parametrize("basket_count", [62, 63, 64, 126, 127, 1008, 1009, 2500])
def test_basket_counts_at_the_edges_of_words_and_chunks(con, basket_count, dense_items):
    numbers = random.Random(basket_count).sample(range(4096), basket_count)
    baskets = [{12} | {bit for bit in range(12) if number >> bit & 1} for number in numbers]
    create_transactions_table(con, baskets, item_type="integer")
    options = {"min_support": 0.125, "min_confidence": 0.9}
    assert fetch_results(
        mine_with_tuning(Tuning(max_dense_items=dense_items), con, **options)
    ) == oracle.mine_itemsets_and_rules(baskets, **options)


@pytest.mark.parametrize("seed", range(4))
def test_a_search_that_pauses_counts_the_same_candidates(con, get_strategies, seed):
    rng = random.Random(seed)
    baskets = [{item for item in range(11) if rng.random() < 0.65} for _ in range(80)]
    create_transactions_table(con, baskets, item_type="integer")
    options = {"min_count": 4, "max_consequent": 1, "keep": ["all", "closed"][seed % 2]}
    expected, level_counts = oracle.mine_itemsets_and_rules(baskets, **options), []
    for candidates in (10**6, 400, 100, 20):
        run = mine_with_tuning(Tuning(max_candidates=candidates), con, **options)
        assert fetch_results(run) == expected
        level_counts.append(run.levels.select("level, candidates, frequent").fetchall())
        ((seconds, min_seconds),) = run.levels.aggregate("sum(seconds), min(seconds)").fetchall()
        assert 0 <= min_seconds < seconds < run.record.seconds
    assert level_counts == level_counts[:1] * 4
    assert "a pause after several levels" in get_strategies()


def test_a_prefix_item_with_hundreds_of_extensions(con):
    baskets = [{0, 1 + item, 1 + (item + 1) % 140} for item in range(140)]
    baskets += [{item} for item in range(1, 300) for _ in range(150 if item < 141 else 2)]
    create_transactions_table(con, baskets, item_type="integer")
    run = apriori_sql.mine(con, min_count=1, min_confidence=0, max_size=3)
    expected = {items for basket in baskets for items in oracle.iter_subsets(basket)}
    assert fetch_results(run)[0] == {items: oracle.count_support(baskets, items) for items in expected}


@pytest.mark.parametrize("seed", range(6))
def test_the_hash_filter_keeps_every_frequent_pair(con, get_strategies, seed):
    rng = random.Random(seed)
    common = list(range(5))
    baskets = [{*rng.sample(range(5, 300), 4), rng.choice(common), rng.choice(common)} for _ in range(3000)]
    baskets += [{*rng.sample(range(300), 3), rng.choice(common)} for _ in range(40)] * 25
    groups = [rng.choice(["north", "north", "south"]) for _ in baskets] if seed % 2 else None
    create_transactions_table(con, baskets, item_type="integer", groups=groups)
    tuning = replace(
        SPARSE, masked_item_count=6, min_masked_occurrences=0, hashed_widths=(64,), max_pair_buckets=40_000
    )
    run = mine_with_tuning(tuning, con, min_count=16, by="store" if groups else None)
    ((candidates, method),) = run.levels.filter("level = 2").select("candidates, method").fetchall()
    assert "PCY" in method
    assert candidates < 35_000
    assert get_strategies() >= {"shared buckets", "recounted prefix items"}
    for group in set(groups or [None]):
        group_baskets = [basket for number, basket in enumerate(baskets) if not groups or groups[number] == group]
        counts = Counter(items for basket in group_baskets for items in oracle.iter_subsets(basket))
        itemsets, _ = fetch_results(run, f"store = '{group}'" if group else "true")
        assert itemsets == {items: count for items, count in counts.items() if count >= 16}


def test_pair_bucket_numbers_may_exceed_32_bits(con):
    con.execute(
        "create table transactions as select n // 3 as transaction_id, n % 99000 as item from range(198000) t (n)"
    )
    run = apriori_sql.mine(con, min_count=2, min_confidence=1)
    triples = "count(*) filter (items[-1] // 3 = items[1] // 3 and support_count = 2)"
    assert run.itemsets.aggregate(f"count(*), {triples}").fetchall() == [(7 * 33000, 7 * 33000)]
    assert run.rule_count == 12 * 33000


@pytest.mark.parametrize("in_transaction", [False, True])
def test_long_baskets_with_repeated_rows_in_several_slices(con, in_transaction):
    rng = random.Random(2)
    baskets = [
        set(range(400)),
        *({item, 400 + item % 3, *rng.sample(range(403, 410), 2)} for item in list(range(400)) * 3),
    ]
    baskets += [set(range(0, 410, 2))]
    create_transactions_table(con, baskets, item_type="integer", repeat=True)
    if in_transaction:
        con.begin()
    counts = Counter(items for basket in baskets[1:-1] for items in oracle.iter_subsets(basket))
    for items in counts:
        counts[items] += (items <= baskets[0]) + (items <= baskets[-1])
    itemsets, _ = fetch_results(mine_with_tuning(Tuning(occurrences_per_slice=1500), con, min_count=4, rules=False))
    assert itemsets == {items: count for items, count in counts.items() if count >= 4}


@pytest.mark.parametrize("key", ["transaction_id::varchar", "(transaction_id - 5)::bigint * 200000000000000000"])
def test_baskets_are_built_in_partitions_for_any_id_type(con, get_strategies, key):
    baskets = generate_baskets(random.Random(4), list(range(6)), 20, 0.5)[:40]
    create_transactions_table(con, baskets, item_type="integer", repeat=True)
    query = f"select {key} as transaction_id, item from transactions union all select null, 1"
    run = mine_with_tuning(Tuning(rows_per_partition=7), con, query=query, min_count=2)
    assert (run.transactions, fetch_results(run)) == (
        len(baskets),
        oracle.mine_itemsets_and_rules(baskets, min_count=2),
    )
    assert ("partitions by hash" if "varchar" in key else "partitions by range") in get_strategies()


@pytest.mark.parametrize("seed", range(6))
def test_rules_with_one_consequent_item(con, get_strategies, seed):
    rng = random.Random(seed)
    items, item_type = rng.choice([(list(range(7)), "integer"), (list("abcdefg"), "varchar")])
    baskets = generate_baskets(rng, items, 30, 0.5)
    create_transactions_table(con, baskets, item_type=item_type)
    options = {"min_count": 2, "max_consequent": 1, "keep": ["all", "closed", "generators"][seed % 3]}
    assert fetch_results(apriori_sql.mine(con, **options)) == oracle.mine_itemsets_and_rules(baskets, **options)
    assert "rules in one statement" in get_strategies()


def test_more_slices_than_baskets(con):
    baskets = [{1, 2, 3, 4}, {1, 2, 3}, {1, 2, 4}, {1, 3, 4}, {2, 3, 4}]
    create_transactions_table(con, baskets, item_type="integer")
    assert fetch_results(
        mine_with_tuning(replace(SPARSE, occurrences_per_slice=2), con, min_count=2)
    ) == oracle.mine_itemsets_and_rules(baskets, min_count=2)


@pytest.mark.parametrize("options", [{}, {"consequent_has": [1]}, {"keep": "closed"}, {"keep": "maximal"}])
def test_a_hash_collision_is_detected(con, get_strategies, options):
    # Under this seed the first item hashes to 0, so an itemset has the same key with it and without.
    tuning = Tuning(hash_seeds=(con.sql("select hash(1)").fetchall()[0][0], 1))
    baskets = generate_baskets(random.Random(3), list(range(6)), 30, 0.5)
    create_transactions_table(con, baskets, item_type="integer")
    assert fetch_results(mine_with_tuning(tuning, con, min_count=2, **options)) == oracle.mine_itemsets_and_rules(
        baskets, min_count=2, **options
    )
    assert "another seed" in get_strategies()


def test_postponed_batches_of_rules_are_all_stored(con, get_strategies):
    tuning = Tuning(rules_per_batch=200, max_buffered_rules=50)
    baskets = generate_baskets(random.Random(5), list(range(8)), 40, 0.5)
    create_transactions_table(con, baskets, item_type="integer")
    expected = oracle.mine_itemsets_and_rules(baskets, min_count=2)
    assert fetch_results(mine_with_tuning(tuning, con, min_count=2, max_rules=len(expected[1]))) == expected
    assert "postponed rules" in get_strategies()


@pytest.mark.parametrize("seed", range(30))
def test_limits_refuse_exactly_the_runs_that_exceed_them(con, seed):
    rng = random.Random(seed)
    tuning = choose_tuning(rng)
    baskets = [*generate_baskets(rng, list(range(7)), 30, 0.5), set(range(7))]
    create_transactions_table(con, baskets, item_type="integer")
    options = generate_options(rng, list(range(7)))
    sizes = dict(
        zip(("max_itemsets", "max_rules"), map(len, oracle.mine_itemsets_and_rules(baskets, **options)), strict=True)
    )
    run = mine_with_tuning(tuning, con, **options, **{name: max(size, 1) for name, size in sizes.items()})
    assert [run.itemset_count, run.rule_count] == list(sizes.values())
    for name, size in sizes.items():
        if size > 1:
            with pytest.raises(apriori_sql.LimitError, match=name.replace("_", "-")):
                mine_with_tuning(tuning, con, **options, **{name: size - 1})


@pytest.mark.parametrize("stored_chunks", [300, 600, 1200])
def test_a_saved_script_pauses_where_its_run_did_whatever_the_order_of_rows(con, tmp_path, stored_chunks):
    rng = random.Random(stored_chunks)
    # Baskets of one kind fill few chunks while they are together, and many once they are mixed.
    baskets = [{0, *rng.sample(range(kind, kind + 8), 6)} for kind in range(1, 40, 8) for _ in range(400)]
    baskets += [{item} for item in range(1, 41) for _ in range(1800)]
    rows = [(number, item) for number, basket in enumerate(baskets) for item in basket]
    con.execute("set threads = 1")
    con.execute("create table rows as select unnest(?) transaction_id, unnest(?) item", list(zip(*rows, strict=True)))
    tuning = replace(SPARSE, max_stored_chunks=stored_chunks, occurrences_per_slice=20_000)
    run = mine_with_tuning(tuning, con, "rows", min_count=5, rules=False, save_sql=tmp_path / "run.sql")
    expected = sorted(run.itemsets.fetchall())
    con.execute("create or replace table rows as from rows order by hash(transaction_id)")
    con.execute((tmp_path / "run.sql").read_text())
    assert sorted(con.table("apriori_itemsets").fetchall()) == expected
