"""`mine --customer` and `--value`, compared with the brute-force oracle, and the command that suggests them."""

import json
import random
import shlex

import duckdb
import oracle
import pandas as pd
import pytest
from helpers import EXAMPLES, fetch_results, mine_with_tuning
from mining_helpers import generate_independent_baskets

from apriori_sql import AprioriError, UsageError, evaluate, evidence, mine, pairs, runs
from apriori_sql.counting.tuning import Tuning

TAXONOMY = [("i0", "x"), ("i1", "x"), ("i1", "y"), ("i2", "y"), ("i3", "z")]


def generate_sales(rng):
    """Return rows with repeated items, missing items, customers and prices, and two planted bundles."""
    baskets = [(None, [f"i{n}" for n in basket]) for basket in generate_independent_baskets(rng, 300, 14, 1.5)]
    baskets += [(None, ["i1", "i4", "i5", "i6"])] * 40 + [("regular", ["i7", "i8", "i9"])] * 40
    rows = []
    for transaction_id, (customer, items) in enumerate(baskets):
        customer = customer or rng.choice([None, " ", *(f"c{index}" for index in range(12))])
        store = rng.choice(["north", "north", None])
        for item in [*items, *rng.sample([*items, None], rng.choice([0, 0, 1]))] or [None]:
            price = rng.choice([None, -2.5, 0.1, 3, 10.25])
            row_customer = customer if item in items[:1] or rng.random() < 0.8 else None
            rows.append(
                {"transaction_id": transaction_id, "item": item, "store": store, "buyer": row_customer, "price": price}
            )
    return rows


def create_sales_table(con, rows):
    row_type = "struct(transaction_id integer, item varchar, store varchar, buyer varchar, price double)[]"
    con.execute(
        f"create table transactions as select unnest(?::json::{row_type}, recursive := true)", [json.dumps(rows)]
    )


def group_transactions(rows, taxonomy):
    """Return the transactions in the format of `oracle.compute_itemset_totals`."""
    customers, item_rows = {}, {}
    for row in rows:
        item_rows.setdefault(row["transaction_id"], [])
        if row["buyer"] not in (None, " "):
            customers[row["transaction_id"]] = row["buyer"]
        if row["item"]:
            names = {row["item"], *(f"kind={kind}" for item, kind in taxonomy if item == row["item"])}
            item_rows[row["transaction_id"]].append((names, row["price"]))
    return [(customers.get(transaction_id), entries) for transaction_id, entries in item_rows.items()]


@pytest.mark.parametrize("seed", range(12))
def test_totals_links_and_bundles_match_the_oracle(con, get_strategies, seed):
    rows = generate_sales(random.Random(seed))
    create_sales_table(con, rows)
    con.execute(f"create table kinds as from (values {', '.join(map(repr, TAXONOMY))}) t (item, kind)")
    has_groups, has_taxonomy, has_batches = seed % 2, seed % 3 == 0, seed % 4 > 1
    options = (
        {"customer": "buyer"}
        if seed == 10
        else {"value": "price"}
        if seed == 11
        else {"customer": "buyer", "value": "price"}
    )
    run = mine_with_tuning(
        Tuning(max_tidset_rows=200) if has_batches else Tuning(),
        con,
        min_count=6,
        by="store" if has_groups else None,
        taxonomy="kinds" if has_taxonomy else None,
        **options,
    )
    assert ("batches of itemset totals" in get_strategies()) == has_batches
    assert len(run.bundles) > 0
    removed_link_count = 0
    for store in ["north", None] if has_groups else [...]:
        where = "true" if store is ... else "store is null" if store is None else "store = 'north'"
        transactions = group_transactions(
            [row for row in rows if store in (..., row["store"])], TAXONOMY * has_taxonomy
        )
        baskets = [{name for names, _ in entries for name in names} for _, entries in transactions]
        itemsets, _ = fetch_results(run, where)
        scores = oracle.score_pairs(baskets, [len(entries) for _, entries in transactions], itemsets)
        for pair, (expected_count, strength, is_link) in scores.items():
            if is_link and "customer" in options and oracle.compute_itemset_totals(pair, transactions)[1] >= 0.25:
                scores[pair] = expected_count, strength, False
                removed_link_count += 1
        pair_rows = run.pairs.filter(where).select("*, [item_a, item_b] as items").to_arrow_table().to_pylist()
        bundle_rows = run.bundles.filter(where).order("rank").to_arrow_table().to_pylist()
        assert {frozenset(row["items"]): row["is_link"] for row in pair_rows} == {
            pair: s[2] for pair, s in scores.items()
        }
        assert [row["items"] for row in bundle_rows] == [items for items, *_ in oracle.select_bundles(itemsets, scores)]
        for row in pair_rows + bundle_rows:
            customer_count, top_share, value = oracle.compute_itemset_totals(set(row["items"]), transactions)
            expected = (
                {"customer_count": customer_count, "top_customer_share": float(top_share)}
                if "customer" in options
                else {}
            )
            if "value" in options:
                expected["value"] = value
                if "is_link" in row:
                    expected["excess_value"] = value * (1 - row["expected_count"] / row["support_count"])
            optional_names = ("customer_count", "top_customer_share", "value", "excess_value")
            assert {name: row[name] for name in optional_names if name in row} == pytest.approx(expected, abs=1e-9)
    if "customer" in options:
        assert f"--customer removed {removed_link_count} links" in run.summary()


def test_one_customers_repeated_basket_is_a_bundle_only_without_customer(con):
    baskets = generate_independent_baskets(random.Random(1), 3000, 40, 4)
    rows = [(index, str(item), index % 500) for index, basket in enumerate(baskets) for item in basket]
    rows += [(-1 - index, item, 7) for index in range(60) for item in ("30", "31", "32")]
    frame = pd.DataFrame(rows, columns=["transaction_id", "item", "household"])
    assert mine(con, frame, min_count=20).bundles.select("items").fetchall() == [(["30", "31", "32"],)]
    run = mine(con, frame, min_count=20, customer="household")
    assert not run.bundles.fetchall()
    assert "--customer removed 3 links" in run.summary()


@pytest.mark.parametrize(("own_count", "is_link"), [(9, True), (10, False)])
def test_a_share_of_exactly_a_quarter_is_no_link(con, own_count, is_link):
    frame = pd.DataFrame(
        {"item": [["p", "q"]] * 40 + [["r"]] * 400, "buyer": [0] * own_count + [None] * (440 - own_count)}
    )
    run = mine(con, frame, customer="buyer")
    assert run.pairs.select("is_link, customer_count").fetchall() == [(is_link, 1)]
    assert run.notes == [f"There is no customer in {440 - own_count} transactions."]


def test_online_retail_gives_its_known_link(con, data):
    options = {"where": "Quantity > 0", "exclude": "DOT", "customer": "CustomerID", "value": "Quantity * UnitPrice"}
    run = mine(con, file=data / "online_retail.csv.gz", **options)
    columns = "item_a, item_b, support_count, customer_count, round(top_customer_share, 4), round(columns('value'), 2)"
    assert pairs(con, sort="excess_value", limit=1).select(columns).fetchall() == [
        ("22086", "22910", 552, 313, 0.0181, 59998.23, 46130.86)
    ]
    assert "22086 + 22910\n      excess 46,130.86; in 552 transactions of 313 known customers" in run.summary()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"customer": "buyr"}, "no column 'buyr' for --customer. Did you mean 'buyer'"),
        ({"customer": "item"}, "The transaction 1 has two values of --customer item: 'p' and 'q'"),
        ({"value": "buyer"}, "with --value 'buyer'.*ann"),
        ({"value": "prize"}, "with --value 'prize'"),
        ({"value": "price / 0"}, "is infinite in a row of the item 'p'"),
        ({"value": "price", "keep": "closed"}, "--keep closed has no pairs or bundles, so leave out --value"),
        ({"customer": "buyer", "max_size": 1}, "leave out --customer"),
        ({"value": "price", "by": "value"}, "--by value would clash"),
    ],
)
def test_bad_options_are_named_and_the_last_results_stay(con, options, message):
    con.execute(
        "create table transactions as from (values (1, 'p', 'ann', 1.5::double, 0), (1, 'q', 'ann', 2, 0)) "
        "t (transaction_id, item, buyer, price, value)"
    )
    run = mine(con, by="value")
    with pytest.raises(AprioriError, match=f"(?s){message}"):
        mine(con, **options)
    assert len(run.pairs) == 1


def test_only_a_run_with_the_options_has_their_columns_and_format_3(con):
    plain_run = mine(con, file=EXAMPLES / "shop.csv", name="plain")
    run = mine(con, "plain_transactions", value="price", customer="store")
    assert run.pairs.columns == [
        *plain_run.pairs.columns,
        "customer_count",
        "top_customer_share",
        "value",
        "excess_value",
    ]
    assert run.bundles.columns == [*plain_run.bundles.columns, "customer_count", "top_customer_share", "value"]
    assert {row["name"]: row["format_version"] for row in runs(con)} == {"plain": 2, "apriori": 3}
    assert "customer" not in plain_run.record.origin["shape"]
    assert not con.sql("from duckdb_columns() where table_name = 'apriori_pairs' and comment is null").fetchall()
    with pytest.raises(UsageError, match="--sort value needs a run that was mined with --value"):
        pairs(con, name="plain", sort="value")


def test_customer_of_a_onehot_frame_gives_no_item_and_is_shown_as_evidence(con):
    frame = pd.DataFrame({"p": [1, 1, 0], "q": [1, 1, 1], "member": [1, 0, 1]})
    run = mine(con, frame, customer="member")
    assert run.pairs.select("item_a, item_b, customer_count").fetchall() == [("p", "q", 2)]
    assert [row["member"] for row in evidence(con, item=["p", "q"], source=frame)] == [1, 0]
    assert evaluate(con, frame).rows == run.rule_count


def test_joined_prices_and_a_saved_script_give_the_same_totals(con, tmp_path):
    create_sales_table(con, generate_sales(random.Random(0)))
    con.execute("create table products as select distinct item, len(item) as cost, item[-1] as shelf from transactions")
    options = {"join": "products", "across": "shelf", "customer": "buyer", "value": "cost", "min_count": 6}
    run = mine(con, save_sql=tmp_path / "run.sql", **options)
    assert run.pairs.aggregate("bool_and(value >= support_count * (len(item_a) + len(item_b)))").fetchall() == [(True,)]
    expected = run.pairs.order("item_a, item_b").select("is_link, customer_count, value").fetchall()
    con.execute("delete from apriori_pairs")
    script = (tmp_path / "run.sql").read_text()
    con.execute(script)
    assert (
        con.sql("select is_link, customer_count, value from apriori_pairs order by item_a, item_b").fetchall()
        == expected
    )
    con.execute("update transactions set buyer = 'one'")
    with pytest.raises(duckdb.Error, match="not the one that this script recorded"):
        con.execute(script)


SALES_CSV = "Order ID,SKU,Product Name,Qty,Unit Price,Customer ID\n" + "".join(
    f"{order},A{item},thing {item},2,1.5,c{order % 7}\n" for order in range(60) for item in {order % 4, order % 5}
)


@pytest.mark.parametrize(
    "arguments",
    [
        ["--file", "sales.csv", "--item", "SKU", "--min-support", "1/30", "--exclude", "A0", "--name", "my.run"],
        ["transactions", "--no-rules", "--where", "Qty > 0"],
        ["--query", "select * exclude (item) from transactions", "--item", "SKU"],
    ],
)
def test_summary_ends_with_a_command_that_adds_the_likely_columns(cli, tmp_path, arguments):
    (tmp_path / "sales.csv").write_text(SALES_CSV)
    cli("load", "my shop.duckdb", "sales.csv", "--item", "SKU")
    first_summary = cli("mine", "my shop.duckdb", *arguments).stdout
    program, *command = shlex.split(first_summary.splitlines()[-1])
    assert program == "apriori-sql"
    assert command[-6:] == ["--label", "Product Name", "--customer", "Customer ID", "--value", 'Qty * "Unit Price"']
    summary = cli(*command).stdout
    assert summary.splitlines()[1] == first_summary.splitlines()[1]
    assert summary.splitlines()[-1] == first_summary.splitlines()[-4]


def test_a_frame_gets_keywords_and_a_copy_of_the_item_is_no_label(con, tmp_path):
    frame = pd.DataFrame({"transaction_id": [1, 1], "item": ["p", "q"], "revenue": [1, 2]})
    assert mine(frame).summary().endswith("For values, add to the call of mine: value='revenue'")
    (tmp_path / "sales.csv").write_text("order_id,description\n1,p\n1,q\n2,p\n")
    mine(con, file=tmp_path / "sales.csv", item="description")
    assert mine(con, "apriori_transactions").summary().splitlines()[-1].startswith("Tables:")


@pytest.mark.parametrize("uses_file", [False, True])
def test_value_of_a_row_with_several_items_comes_only_from_a_join(con, tmp_path, uses_file):
    con.execute("create table people as select 'f' as sex, 'a' as deck, 7 as fare from range(3)")
    con.execute("create table prices as from (values ('sex=f', 1), ('deck=a', 2)) t (item, price)")
    con.table("people").write_csv(str(tmp_path / "people.csv"))
    source = {"file": tmp_path / "people.csv"} if uses_file else {"source": "people"}
    options = source | {"layout": "table", "column": ["sex", "deck"]}
    with pytest.raises(AprioriError, match="fare has one for all the items of a row"):
        mine(con, value="FARE * 2", **options)
    assert mine(con, value="price", join="prices", **options).pairs.select("value").fetchall() == [(9,)]
