"""--join, and options that use the joined columns."""

import pytest
from helpers import create_transactions_table, fetch_itemset_strings, parse_baskets

import apriori_sql
from apriori_sql import AprioriError, UsageError, mine

PRODUCTS_CSV = "sku,name,aisle\np,Pasta,dry\nq,Quinoa,dry\nr,Rum,drinks\n"


@pytest.fixture
def shop_con(con, tmp_path):
    (tmp_path / "products.csv").write_text(PRODUCTS_CSV)
    create_transactions_table(con, parse_baskets("pq*3 pr*2 qr s"))
    con.execute("create table lines as select transaction_id, item as sku from transactions")
    con.execute(f"create table products as from '{tmp_path / 'products.csv'}'")
    return con


@pytest.mark.parametrize("join", ["products", "products on sku", "products ON sku = sku", "FILE", "FRAME"])
def test_joined_columns_work_in_every_column_option(shop_con, tmp_path, join):
    join = {"FILE": tmp_path / "products.csv", "FRAME": shop_con.table("products").df()}.get(join, join)
    explicit_join = "select * from lines left join products using (sku)"
    for options in (
        {"item": "aisle"},
        {"item": "sku", "label": "name", "across": "aisle", "where": "aisle != 'x'"},
        {"item": "sku", "by": "aisle"},
    ):
        run, expected = (
            mine(shop_con, "lines", join=join, **options),
            mine(shop_con, query=explicit_join, name="hand", **options),
        )
        for table in ("items", "itemsets", "rules"):
            assert getattr(run, table).order("all").fetchall() == getattr(expected, table).order("all").fetchall()
    assert any("1 of 13 rows found no match" in note for note in run.notes)


def test_a_file_is_joined_on_the_column_that_became_its_item(shop_con, tmp_path):
    shop_con.execute(f"copy lines to '{tmp_path / 'lines.csv'}'")
    run = mine(shop_con, file=tmp_path / "lines.csv", join="products", label="name", across="aisle")
    assert run.pairs.order("all").select("label_a, label_b").fetchall() == [("Pasta", "Rum"), ("Quinoa", "Rum")]
    assert len(apriori_sql.evidence(shop_con, antecedent="Rum", consequent="Pasta")) == 3
    assert (
        fetch_itemset_strings(mine(shop_con, file=tmp_path / "lines.csv", join="products", item="aisle"))["drinksdry"]
        == 3
    )


def test_missing_or_duplicate_join_key_is_rejected(shop_con):
    with pytest.raises(UsageError, match="share no column"):
        mine(shop_con, join="products")
    shop_con.execute("insert into products values ('p', 'Penne', 'dry')")
    with pytest.raises(AprioriError, match="2 rows whose sku is 'p'"):
        mine(shop_con, "lines", item="sku", join="products")


def test_commands_that_reread_the_source_repeat_the_join(shop_con):
    mine(shop_con, "lines", join="products", item="aisle")
    assert len(apriori_sql.evidence(shop_con, antecedent="drinks", consequent="dry", only="supports")) == 3
    assert "drinks" in apriori_sql.explain(shop_con).markdown()
    apriori_sql.evaluate(shop_con, "lines")
    assert shop_con.sql("select bool_and(new_support_count = support_count) from apriori_evaluation").fetchall() == [
        (True,)
    ]
    assert apriori_sql.recommend(shop_con, baskets="lines").rows == 3


def test_across_uses_the_most_frequent_category_and_treats_nulls_as_distinct(con):
    con.execute("""create table transactions as from values
        (1, 'p', 'a'), (1, 'q', 'a'), (1, 'r', null), (1, 's', null), (2, 'p', 'b'), (3, 'p', 'b'), (3, 't', 'b')
        t (transaction_id, item, kind)""")
    itemsets = fetch_itemset_strings(mine(con, across="kind", min_count=1))
    assert ("pqrs" in itemsets, "pt" in itemsets) == (True, False)
