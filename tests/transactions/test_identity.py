"""Transaction ids, items, join keys and taxonomy keys are compared consistently by every command."""

import random
from collections import defaultdict

import oracle
import polars as pl
import pytest
from helpers import create_transactions_table, fetch_itemset_strings, fetch_results, mine_with_tuning, parse_baskets

import apriori_sql
from apriori_sql import AprioriError, mine
from apriori_sql.counting.tuning import Tuning

NO_ID_NOTE = "Left out {} with no transaction id."


@pytest.mark.parametrize(
    ("sql_type", "invalid_id"),
    [("varchar", ""), ("varchar", " \t\xa0"), ("double", "nan"), ("float", "nan"), ("enum('', '1', '2')", "")],
)
@pytest.mark.parametrize("transaction", ["id", ["till", "id"]])
def test_rows_with_a_blank_or_nan_id_are_skipped_and_counted(con, sql_type, invalid_id, transaction):
    con.execute(f"create table transactions (till integer, id {sql_type}, item varchar)")
    rows = [("1", "a"), ("1", "b"), ("2", "a"), (invalid_id, "x"), (invalid_id, "y"), (None, "z")]
    con.executemany("insert into transactions values (0, ?, ?)", rows)
    run = mine(con, transaction=transaction)
    assert (run.transactions, fetch_itemset_strings(run)) == (2, {"a": 2, "b": 1, "ab": 1})
    assert NO_ID_NOTE.format("3 rows") in run.notes
    assert "on 2 transactions" in str(apriori_sql.evaluate(con, "transactions"))


def test_nan_ids_are_skipped_in_long_and_one_hot_frames(con):
    ids = [1.0, 2.0, float("nan"), float("nan")]
    long_run = mine(con, pl.DataFrame({"transaction_id": ids, "item": list("aaxy")}))
    assert (long_run.transactions, fetch_itemset_strings(long_run)) == (2, {"a": 2})
    frame = pl.DataFrame({"id": ids, "a": [1, 1, 0, 0], "x": [0, 0, 1, 1]})
    onehot_run = mine(con, frame, layout="onehot", transaction="id")
    assert (onehot_run.transactions, fetch_itemset_strings(onehot_run)) == (2, {"a": 2})


@pytest.mark.parametrize("seed", range(4))
def test_lists_that_share_an_id_are_one_transaction(con, seed):
    rng = random.Random(seed)
    rows = [(rng.choice([None, *range(9)]), rng.sample("abcde", rng.randrange(4))) for _ in range(30)]
    con.execute("create table lists (id integer, item varchar[])")
    con.executemany("insert into lists values (?, ?)", rows)
    baskets = defaultdict(set)
    for tid, items in rows:
        baskets[tid].update(items)
    del baskets[None]
    run = mine(con, "lists", transaction="id", min_count=2)
    assert fetch_results(run) == oracle.mine_itemsets_and_rules(baskets.values(), min_count=2)
    assert NO_ID_NOTE.format(f"{sum(tid is None for tid, _ in rows)} row") in " ".join(run.notes).replace("rows", "row")
    expected_tids = sorted(tid for tid, items in baskets.items() if "a" in items)
    assert [row["id"] for row in apriori_sql.evidence(con, item="a")] == expected_tids
    assert fetch_results(mine(con, "lists", min_count=2)) == oracle.mine_itemsets_and_rules(
        [items for _, items in rows], min_count=2
    )


def test_nocase_ids_and_items_give_the_same_result_as_lowercase_ones(con):
    con.execute("create table collated (transaction_id text collate nocase, item text collate nocase)")
    rng = random.Random(0)
    rows = [(f"{rng.choice('tT')}{rng.randrange(25)}", rng.choice("abcdABCD")) for _ in range(90)]
    con.executemany("insert into collated values (?, ?)", rows)
    baskets = defaultdict(set)
    for tid, item in rows:
        baskets[tid.lower()].add(item.lower())
    run = mine_with_tuning(Tuning(rows_per_partition=5), con, "collated", min_count=2)
    actual = {
        frozenset(map(str.lower, items)): count
        for items, count in run.itemsets.select("items, support_count").fetchall()
    }
    assert actual == oracle.mine_itemsets_and_rules(baskets.values(), min_count=2)[0]


@pytest.fixture
def mixed_case_con(con, tmp_path):
    """Load two tables. The merged spelling of milk is `Milk` in `march` and `MILK` in `april`."""
    for table, spellings in (("march", ["Milk", "Milk", "MILK"]), ("april", ["MILK", "MILK", "Milk"])):
        lines = [f"{tid},{item}" for tid, milk in enumerate(spellings) for item in (milk, "tea")]
        (tmp_path / f"{table}.csv").write_text("\n".join(["order_id,product", *lines]))
        apriori_sql.load(con, tmp_path / f"{table}.csv", table=table)
    return con


@pytest.mark.parametrize("is_file", [False, True])
@pytest.mark.parametrize("other_table", ["april", "copied"])
def test_merged_spellings_match_across_tables(mixed_case_con, tmp_path, is_file, other_table):
    con = mixed_case_con
    con.execute("create table copied as from april")
    mine(con, **({"file": tmp_path / "march.csv"} if is_file else {"source": "march"}))
    assert "2 of 2 rules held" in str(apriori_sql.evaluate(con, other_table))
    assert apriori_sql.recommend(con, baskets=other_table, limit=2).rows == 0
    assert [row["item"] for row in apriori_sql.recommend(con, basket="MILK", limit=2)] == ["tea"]
    assert con.sql("select item from apriori_recommend(['milk'])").fetchall() == [("tea",)]
    assert len(apriori_sql.evidence(con, item="MILK")) == 3


def test_spellings_are_distinct_if_the_source_was_not_case_folded(con):
    mine(con, [["Milk", "tea"]] * 3)
    assert "0 of 2 rules held" in str(apriori_sql.evaluate(con, [["MILK", "tea"]]))


@pytest.mark.parametrize(("keys", "aisle"), [(["milk"], "milk"), (["milk", "Milk", "MILK"], "Milk")])
def test_join_and_taxonomy_keys_match_merged_spellings(mixed_case_con, keys, aisle):
    con = mixed_case_con
    con.execute("create table aisles as select unnest(?) as item, item as aisle", [keys])
    assert (
        mine(con, "march", join="aisles", label="aisle").items.filter(f"label = '{aisle}'").fetchall()[0][0] == "Milk"
    )
    assert set(fetch_itemset_strings(mine(con, "march", taxonomy="aisles", max_size=1))) == {
        "Milk",
        "tea",
        f"aisle={aisle}",
    }


@pytest.mark.parametrize(
    ("source_type", "key_type", "keys"),
    [
        ("varchar collate nocase", "varchar", ["a1", "A1"]),
        ("varchar", "varchar collate nocase", ["a1", "A1"]),
        ("float", "integer", [20000000, 20000001]),
        ("double", "bigint", [2**53, 2**53 + 1]),
        ("integer", "varchar", ["7", "007"]),
    ],
)
def test_join_keys_that_compare_equal_are_rejected_as_duplicates(con, source_type, key_type, keys):
    con.execute(f"create table transactions (transaction_id integer, sku {source_type})")
    con.execute("insert into transactions values (1, ?)", keys[:1])
    con.execute(f"create table products (sku {key_type}, name varchar)")
    con.executemany("insert into products values (?, ?)", list(zip(keys, "pq", strict=True)))
    with pytest.raises(AprioriError, match="2 rows whose sku"):
        mine(con, join="products", item="name")


@pytest.mark.parametrize(
    ("item_type", "key_type"), [("double", "integer"), ("integer", "double"), ("decimal(4, 2)", "varchar")]
)
def test_taxonomy_keys_are_compared_as_sql_compares_them(con, item_type, key_type):
    create_transactions_table(con, [[1, 2], [1], [2]], item_type=item_type)
    con.execute(f"create table kinds as select unnest([1, 2])::{key_type} as item, 'x' as kind")
    run = mine(con, taxonomy="kinds", min_confidence=0)
    assert (fetch_itemset_strings(run)["kind=x"], run.itemset_count, run.notes) == (3, 4, [])
    assert len(apriori_sql.evidence(con, item="kind=x")) == 3
    assert "2 of 2 rules held" in str(apriori_sql.evaluate(con, "transactions"))


def test_a_taxonomy_may_be_a_file(cli, tmp_path):
    (tmp_path / "aisles.csv").write_text("Product;Aisle\np;dry\nq;dry\n")
    mine("shop.duckdb", parse_baskets("pr q"), taxonomy=tmp_path / "aisles.csv", name="library")
    cli("mine", "shop.duckdb", "--query", "select 1 as transaction_id, 'p' as item", "--taxonomy", "aisles.csv")
    with apriori_sql.open_run("shop.duckdb", "library") as first, apriori_sql.open_run("shop.duckdb") as second:
        assert (fetch_itemset_strings(first)["Aisle=dry"], fetch_itemset_strings(second)["Aisle=dry"]) == (2, 1)


@pytest.mark.parametrize("seed", range(3))
def test_a_row_counts_once_in_the_value_of_an_itemset(con, seed):
    rng = random.Random(seed)
    parents = {item: {f"kind={category}" for category in rng.sample("xyz", 2)} for item in "abcd"}
    rows = [(rng.randrange(8), rng.choice("abcd"), rng.choice([None, 1, 10, 100])) for _ in range(30)]
    con.execute(
        "create table transactions (transaction_id int, item text, price int); create table kinds (i text, kind text)"
    )
    con.executemany("insert into transactions values (?, ?, ?)", rows)
    con.executemany(
        "insert into kinds values (?, ?)", [(item, parent[5:]) for item in parents for parent in parents[item]]
    )
    mine(con, taxonomy="kinds", min_count=2, max_size=3)
    apriori_sql.evaluate(con, "transactions", value="price")
    baskets = defaultdict(set)
    for tid, item, _ in rows:
        baskets[tid] |= {item, *parents[item]}
    evaluated = con.sql("select antecedent || consequent, new_value from apriori_evaluation").fetchall()
    assert evaluated
    for items, value in evaluated:
        covered_rows = [
            row for row in rows if set(items) <= baskets[row[0]] and {row[1], *parents[row[1]]} & set(items)
        ]
        assert value == sum(price or 0 for *_, price in covered_rows)


def test_shared_label_is_disambiguated_with_the_item(con):
    con.execute(
        "create table transactions as select n // 2 transaction_id, n % 2 item, 'shirt' as name from range(8) t (n)"
    )
    run = mine(con, label="name")
    assert "shirt (0) => shirt (1)" in run.summary()
    assert run.items.select("label").fetchall() == [("shirt",)] * 2
    assert run.pairs.select("label_a, label_b").fetchall() == [("shirt (0)", "shirt (1)")]
    with pytest.raises(AprioriError, match="several items: 0, 1"):
        mine(con, label="name", consequent_has="shirt")
    assert mine(con, label="name", exclude="shirt").itemset_count == 0
