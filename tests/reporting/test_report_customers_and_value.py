"""Reports of runs that were mined with --customer or --value."""

import re

import pytest
from report_helpers import read_measures, read_rows

import apriori_sql
from apriori_sql.reporting import contents

pytestmark = pytest.mark.xdist_group("browser")

COLUMNS_BY_MEASURE = {
    "customerCount": "customer_count",
    "topCustomerShare": "100 * top_customer_share",
    "value": "value",
    "excessValue": "excess_value",
}


def mine_sales(con, **options):
    """Mine four pairs of items. (e, f) has a negative value, and one customer has every transaction of (x, y)."""
    con.execute("""
        create table sales as
        select items || index as transaction_id, unnest(split(items, '')) as item,
            index % customer_count as shopper, price::decimal(9, 2) as price
        from (values ('ab', 60, 5, 1.27), ('cd', 40, 20, 310.5), ('ef', 30, 30, -2.5), ('xy', 50, 1, 1))
            as pairs (items, transaction_count, customer_count, price), range(transaction_count) as indexes (index)""")
    apriori_sql.mine(con, "sales", min_count=10, **options)


def test_bundles_and_links_show_customers_and_value_in_selected_order(con, open_in_each_browser):
    mine_sales(con, customer="shopper", value="price")
    page = open_in_each_browser(con)
    for section, select, source, measures in [
        ("#bundles", "#bundle-order", "apriori_bundles", ["customerCount", "topCustomerShare", "value"]),
        ("#links", "#link-order", "apriori_pairs where is_link", list(COLUMNS_BY_MEASURE)),
    ]:
        for order in (measure for measure in measures if measure != "topCustomerShare"):
            page.select_option(select, order)
            for measure in measures:
                query = f"select {COLUMNS_BY_MEASURE[measure]} from {source} order by {COLUMNS_BY_MEASURE[order]} desc"
                expected = [float(number) for (number,) in con.sql(query).fetchall()]
                assert read_measures(page, section, measure) == pytest.approx(expected, rel=0.004)
    assert read_measures(page, "#bundles", "value") == [24840, 152.4, -150]


def test_pair_of_one_customer_gives_that_reason(con, open_report):
    mine_sales(con, customer="shopper")
    page = open_report(con, fragment="item=x")
    assert "because one customer has 25% or more" in page.inner_text("#item-panel .notice")
    assert "because one customer has 25% or more" in page.inner_text("#item-panel .reason")
    assert read_measures(page, "#item-panel", "topCustomerShare") == [100]
    assert "clearly" not in page.inner_text("#item-panel")


def test_run_whose_pairs_all_depend_on_one_customer_does_not_attribute_them_to_chance(con, open_report):
    mine_sales(con, customer="shopper", exclude=["a", "c", "e"])
    notice = open_report(con).inner_text("#bundles")
    assert "because one customer has 25% or more" in notice
    assert "chance" not in notice


@pytest.mark.parametrize(
    ("options", "expected_words"),
    [({}, set()), ({"customer": "shopper"}, {"customer"}), ({"value": "price"}, {"value"})],
)
def test_page_mentions_only_options_that_run_used(con, open_report, options, expected_words):
    mine_sales(con, **options)
    page = open_report(con, fragment="item=a&bundleOrder=value&linkOrder=customerCount")
    assert set(re.findall("customer|value", page.inner_text("body").lower())) == expected_words
    assert read_measures(page, "[data-row-type=links]", "value") == ([152.4] if "value" in options else [])
    assert read_measures(page, "[data-row-type=links]", "customerCount") == ([5] if "customer" in options else [])


def test_truncated_report_keeps_most_valuable_bundle_and_link(con, open_report, monkeypatch):
    mine_sales(con, value="price")
    monkeypatch.setattr(contents, "MAX_ROWS", 1)
    monkeypatch.setattr(contents, "MAX_ITEMS", 1)
    page = open_report(con, fragment="bundleOrder=value&linkOrder=value")
    for section in ("#bundles", "#links"):
        assert read_rows(page, f"{section} li")[0][0] == ["c", "d"]
        assert "of the 4" in page.inner_text(section)
