"""The numbers in each section of the report match the run's tables."""

import gzip
import re

import duckdb
import pytest
from helpers import EXAMPLES
from report_helpers import (
    approx_rounded,
    assert_bundles_match_table,
    assert_rules_match_table,
    click_item,
    expand_lists,
    has_horizontal_overflow,
    is_in_viewport,
    parametrize_width,
    read_numbers,
    read_rows,
)

import apriori_sql

pytestmark = pytest.mark.xdist_group("browser")


@parametrize_width
def test_first_screen_shows_totals_and_bundles(shop_con, open_report, width):
    page = open_report(shop_con, width)
    assert read_numbers(page, "#totals") == [1500, 31, 7, 4362]
    assert is_in_viewport(page, "#bundles li")
    assert not has_horizontal_overflow(page)
    assert "itemset" not in page.inner_text("body").lower()
    assert_bundles_match_table(page, shop_con, "apriori_bundles")


@parametrize_width
def test_item_panel_lists_links_pairs_and_rules(shop_con, open_report, width):
    page = open_report(shop_con, width, name="small")
    click_item(page, "pasta", "#network")
    assert is_in_viewport(page, "#item-panel h2")
    assert read_numbers(page, "#item-count") == approx_rounded(179, 1500, 11.93)
    expand_lists(page, "#item-panel")
    pairs_query = """
        select item, adjusted_lift, pairs.support_count, 100 * pairs.support_count / 179, expected_count
        from small_pairs as pairs join small_items as items on item in (item_a, item_b) and item != 'pasta'
        where 'pasta' in (item_a, item_b) and is_link = {} order by strength desc"""
    expected_links = [
        ([item], approx_rounded(*numbers)) for item, *numbers in shop_con.sql(pairs_query.format(True)).fetchall()
    ]
    assert read_rows(page, "[data-row-type=links] li") == expected_links
    expected_pairs = {
        item: approx_rounded(*numbers) for item, *numbers in shop_con.sql(pairs_query.format(False)).fetchall()
    }
    assert {item: numbers for (item,), numbers in read_rows(page, "[data-row-type=pairs] li")} == expected_pairs
    assert "carrier bag" in expected_pairs
    assert page.locator("#network path.selected").count() == len(expected_links)

    stored_rules = shop_con.sql("""
        select antecedent || consequent as items, 100 * confidence, consequent_count / 15, support_count
        from small_rules where 'pasta' in antecedent || consequent""").fetchall()
    assert read_numbers(page, "[data-row-type=rules] h3") == [len(stored_rules)]
    sentences = read_rows(page, "[data-row-type=rules] li")
    assert len(sentences) == len({frozenset(items) for items, *_ in stored_rules})
    for items, numbers in sentences:
        assert any(
            items == rule_items and numbers == approx_rounded(*measures) for rule_items, *measures in stored_rules
        )

    page.click("#item-panel >> text=Close")
    assert page.is_hidden("#item-panel")
    assert page.locator("#network path.selected, .chip[aria-current=true]").count() == 0


def test_graph_edges_match_stored_links(shop_con, open_report):
    page = open_report(shop_con)
    page.wait_for_selector("#network path[d]")
    edge_labels = page.eval_on_selector_all(
        "#network path",
        """edges => edges.map(edge => [0, edge.getTotalLength()].map(length => {
            const endpoint = edge.getPointAtLength(length).matrixTransform(edge.getScreenCTM());
            return [...document.querySelectorAll('.graph li')].find(row => {
                const marker = row.querySelector('i').getBoundingClientRect();
                return marker.left < endpoint.x && endpoint.x < marker.right
                    && marker.top < endpoint.y && endpoint.y < marker.bottom;
            }).textContent;
        }))""",
    )
    links = shop_con.sql("select item_a, item_b from apriori_pairs where is_link").fetchall()
    assert sorted(map(tuple, edge_labels)) == sorted(links)


@parametrize_width
def test_rule_table_deduplicates_sorts_and_fits_viewport(shop_con, open_report, width):
    page = open_report(shop_con, width, name="small")
    itemsets = [frozenset(items) for items, _ in read_rows(page, "tbody tr")]
    assert len(set(itemsets)) == len(itemsets) > 5
    for aggregate in ("max", "min"):
        page.click("#sort-lift")
        _labels, (_confidence, lift, *_) = read_rows(page, "tbody tr")[0]
        assert [lift] == approx_rounded(*shop_con.sql(f"select {aggregate}(lift) from small_rules").fetchall()[0])
    assert_rules_match_table(page, shop_con, "small_measures")
    assert not has_horizontal_overflow(page)


def test_all_numbers_belong_to_selected_group(shop_con, open_report):
    page = open_report(shop_con, name="stores")
    assert page.inner_text("#controls bdi") == "store"
    groups = shop_con.sql("select * exclude (itemsets) from stores_groups").fetchall()
    for name, transaction_count, min_count, rule_count in groups:
        page.select_option("#group", name)
        where = f"store = '{name}'"
        numbers = read_numbers(page, "#totals")
        assert (numbers[0], numbers[-1]) == (transaction_count, rule_count)
        assert read_numbers(page, "#thresholds")[:2] == [min_count, transaction_count]
        assert_bundles_match_table(page, shop_con, "stores_bundles", where)
        assert_rules_match_table(page, shop_con, "stores_measures", where)
        expand_lists(page, "#items")
        supports = shop_con.sql(
            f"select item, 100 * support from stores_items where {where} order by 2 desc, 1"
        ).fetchall()
        assert read_rows(page, ".item-supports li") == [([item], approx_rounded(percent)) for item, percent in supports]


def test_categories_are_not_counted_as_items(shop_con, open_report):
    shop_con.execute(f"create table aisles as from '{EXAMPLES / 'shop_taxonomy.csv'}'")
    apriori_sql.mine(shop_con, "apriori_transactions", name="levels", taxonomy="aisles", max_size=2)
    page = open_report(shop_con, name="levels")
    assert read_numbers(page, "#totals")[1:3] == [31, 7]
    assert not any("aisle=" in item for (item,), _ in read_rows(page, ".item-supports:first-of-type li"))


def test_run_without_rules_does_not_mention_rules(shop_con, open_report):
    apriori_sql.mine(shop_con, "apriori_transactions", name="sets", rules=False)
    page = open_report(shop_con, fragment="item=pasta", name="sets")
    assert not re.search("rule|confidence", page.inner_text("body").replace("--no-rules", ""), re.IGNORECASE)
    assert_bundles_match_table(page, shop_con, "sets_bundles")


def test_format_1_run_shows_rules_and_pairs(data, tmp_path, open_report):
    path = tmp_path / "old.duckdb"
    path.write_bytes(gzip.decompress((data.parent / "formats" / "format-1.duckdb.gz").read_bytes()))
    page = open_report(path, fragment="group=south&item=pasta", name="stores")
    assert "Mine it again" in page.inner_text("#bundles")
    assert read_rows(page, "[data-row-type=pairs] li")[0] == (["tomatoes"], approx_rounded(36, 100 * 36 / 81, 10.5))
    page.click("#item-panel >> text=Close")
    with duckdb.connect(path, read_only=True) as con:
        assert_rules_match_table(page, con, "stores_measures", "store = 'south'")
