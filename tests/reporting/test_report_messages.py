"""Messages that explain an empty, filtered or limited result."""

import re

import pytest
from helpers import create_transactions_table, parse_baskets
from report_helpers import read_rows

import apriori_sql

pytestmark = pytest.mark.xdist_group("browser")


def test_confidence_below_one_is_not_rounded_up_and_independent_items_have_no_bundle(con, open_report):
    apriori_sql.mine(con, parse_baskets("pq*2999 p"), min_count=10)
    page = open_report(con, fragment="all=1&sort=confidence")
    assert [numbers[0] for _, numbers in read_rows(page, "tbody tr")] == [100, 99.97]
    assert "Nothing stands out from chance" in page.inner_text("#bundles")
    assert page.is_hidden("#network")


def test_empty_run_shows_hint_and_hides_other_sections(con, open_report):
    apriori_sql.mine(con, parse_baskets("pq r s t"), min_support=0.9)
    page = open_report(con)
    assert "--min-support 0.25" in page.inner_text("#bundles")
    assert page.locator("section:visible, #search:visible").count() == 2


def test_run_without_pairs_names_blocking_option(shop_con, open_report):
    apriori_sql.mine(shop_con, "apriori_transactions", name="closed", keep="closed", min_count=45)
    page = open_report(shop_con, fragment="item=pasta", name="closed")
    assert "--keep closed" in page.inner_text("#bundles")
    assert "only some pairs" in page.inner_text("#item-panel")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (
            {"join": "categories", "across": "category"},
            "Items of the same category were not paired. Of the rest, no item",
        ),
        ({"taxonomy": "categories"}, "Nothing was paired with a category that it belongs to. Of the rest, no item"),
        ({"exclude": "q"}, "left out on purpose, by --exclude. Of the rest, no item"),
        ({"antecedent_from": "p", "consequent_from": "r"}, "by --antecedent-from and --consequent-from. Of the rest"),
    ],
)
def test_item_without_pairs_explains_pair_filters(con, open_report, options, expected):
    create_transactions_table(con, parse_baskets("pq*5 r*5"))
    con.execute("create table categories as select unnest(['p', 'q']) as item, 'x' as category")
    apriori_sql.mine(con, **options)
    page = open_report(con, fragment="item=category=x" if "taxonomy" in options else "item=p")
    assert expected in page.inner_text("#item-panel")
    assert "No pair of items was found" not in page.inner_text("#bundles")


def test_search_for_excluded_item_reports_exclusion_instead_of_low_support(con, open_report):
    apriori_sql.mine(con, [["carrier bag", "tea"]], exclude="carrier bag")
    notice = open_report(con, fragment="search=bag").inner_text("#matches")
    assert "carrier bag was left out on purpose" in notice
    assert "at least" not in notice


def test_hint_is_shown_only_for_its_group(con, open_report):
    create_transactions_table(con, parse_baskets("pq r s t u pq*2 r"), groups=["north"] * 5 + ["south"] * 3)
    apriori_sql.mine(con, by="store", min_support=0.99)
    assert "2 of 3 transactions of the group south" in open_report(con, fragment="group=south").inner_text("#bundles")
    assert "2 of 3" not in open_report(con, fragment="group=north").inner_text("main")


def test_unknown_group_or_item_in_url_shows_warning(shop_con, open_report):
    notice = open_report(shop_con, fragment="group=france&item=caviar", name="stores").inner_text("#url-warnings")
    assert re.findall("“(.*?)”", notice) == ["france", "south", "caviar"]
    assert open_report(shop_con, fragment="group=south", name="stores").is_hidden("#url-warnings")


def test_bundle_count_at_max_bundles_is_shown_as_lower_bound(shop_con, open_report):
    apriori_sql.mine(shop_con, "apriori_transactions", name="limited", max_bundles=2, min_confidence="2/3")
    page = open_report(shop_con, name="limited")
    assert "2 bundles or more" in page.inner_text("#totals")
    assert "stopped at 2 bundles" in page.inner_text("#bundles")
    assert "at least 66.6%" in page.inner_text("#thresholds")
