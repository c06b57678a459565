"""Each recipe of docs/recipes.md runs unmodified. `.ci/dbt` runs the dbt project with dbt itself."""

import re
import shlex
from pathlib import Path
from types import SimpleNamespace

import duckdb
import pytest
from helpers import EXAMPLES, ROOT, fetch_results

import apriori_sql


def read_recipe(heading, language):
    page = (ROOT / "docs/recipes.md").read_text(encoding="utf-8")
    (section,) = (candidate for candidate in page.split("\n## ") if candidate.startswith(heading))
    (block,) = re.findall(rf"```{language}\n(.*?)```", section, re.DOTALL)
    return block


@pytest.fixture
def run_commands(cli):
    """Return a function that runs each line of a shell block and returns the list of their standard outputs."""
    Path("examples").symlink_to(EXAMPLES)
    return lambda block: [cli(*shlex.split(line)[1:]).stdout for line in block.splitlines()]


def test_star_schema_is_mined_by_sku_with_labels_and_across_aisles(run_commands):
    with duckdb.connect("warehouse.duckdb") as con:
        con.execute(read_recipe("A star schema", "sql"))
    _, bundles, _ = run_commands(read_recipe("A star schema", "sh"))
    assert "pasta" in bundles
    with duckdb.connect("warehouse.duckdb") as con:
        aisle_by_sku = dict(con.sql("select sku, aisle from products").fetchall())
        unconstrained_run = apriori_sql.mine(con, "sales", transaction="order_id", item="sku", name="plain")
        all_itemsets, _ = fetch_results(unconstrained_run)
        cross_aisle_itemsets = {
            items: count
            for items, count in all_itemsets.items()
            if len(set(map(aisle_by_sku.get, items))) == len(items)
        }
        assert fetch_results(apriori_sql.open_run(con))[0] == cross_aisle_itemsets != all_itemsets
        assert {item for (item,) in con.sql("select item from aisles_items").fetchall()} == set(aisle_by_sku.values())


def test_dbt_model_matches_the_example_and_accepts_a_wrapped_cursor(con):
    program = read_recipe("dbt", "python")
    assert program == (EXAMPLES / "dbt/models/product_rules.py").read_text(encoding="utf-8")
    con.execute(f"create table lines as select order_id as transaction_id, product as item from '{EXAMPLES}/shop.csv'")
    cursor, namespace = con.cursor(), {}
    exec(program, namespace)
    rules = namespace["model"](
        SimpleNamespace(ref=cursor.table), SimpleNamespace(execute=cursor.execute, cursor=con.cursor)
    )
    assert rules.order("all").fetchall() == apriori_sql.mine(con, "lines").rules.order("all").fetchall() != []


def test_notebook_recipe_gives_equal_results_for_long_and_one_hot_frames(run_commands):
    namespace = {}
    exec(read_recipe("A notebook", "python"), namespace)
    assert fetch_results(namespace["run"]) == fetch_results(namespace["same"])
    assert namespace["strong"]["lift"].min() > 5
    assert "pasta" in namespace["run"]._repr_html_()


def test_open_export_file_stays_readable_while_the_next_run_replaces_it(run_commands, con):
    commands, query = read_recipe("Dashboards", "sh"), read_recipe("Dashboards", "sql")
    run_commands(commands)
    assert len(con.sql(query).fetchall()) == 10
    before, keys = Path("rules.parquet").read_bytes(), set(con.sql("select rule_key from 'rules.parquet'").fetchall())
    with Path("rules.parquet").open("rb") as reader:
        run_commands(commands.replace("--name nightly", "--name nightly --min-support 3%"))
        assert reader.read() == before
    assert set() < set(con.sql("select rule_key from 'rules.parquet'").fetchall()) < keys
    assert ("basil", "pasta") in con.sql("select item_a, item_b from 'links.parquet'").fetchall()


def test_an_attached_database_is_only_read(run_commands):
    """Use a DuckDB file instead of SQLite, because the SQLite extension must be downloaded."""
    with duckdb.connect("shop.sqlite") as other:
        other.execute("create table order_lines as select order_id, product as sku from 'examples/shop.csv'")
    namespace = {}
    exec(read_recipe("A Postgres", "python").replace("type sqlite", "type duckdb"), namespace)
    with namespace["con"] as con:
        assert apriori_sql.open_run(con).transactions == 1500
