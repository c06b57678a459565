"""The "frequently bought together" lists of a run with --related."""

import random

import pytest
from helpers import create_transactions_table, generate_baskets, parse_baskets
from report_helpers import (
    approx_rounded,
    click_item,
    expand_lists,
    has_horizontal_overflow,
    is_in_viewport,
    parametrize_width,
    read_numbers,
    read_rows,
    read_texts,
)

import apriori_sql
from apriori_sql.reporting import contents

pytestmark = pytest.mark.xdist_group("browser")

RELATED_LIST = "[data-row-type=related]"
# With a min_count of 10, the items x, y and z are infrequent. z and s have no list.
BASKETS = parse_baskets("pq*20 r*20 xp*3 xy*2 z s*10")


def search_and_select(page, text):
    page.fill("#search", text)
    page.press("#search", "Enter")
    expand_lists(page, "#item-panel")


def read_list(page):
    return read_texts(page, f"{RELATED_LIST} .chip")


@pytest.mark.parametrize("options", [{}, {"max_size": 1}, {"keep": "closed"}])
def test_lists_match_table_in_each_group(con, open_report, options):
    baskets = generate_baskets(random.Random(3), list("abcdefgh"), 60, 0.3)
    create_transactions_table(con, baskets, groups=[["north", None][index % 2] for index in range(len(baskets))])
    apriori_sql.mine(con, by="store", related=True, min_support=0.4, **options)
    stored_lists = con.sql("""
        select coalesce(store, '(no value)'), item, list(related_item order by rank),
            list([pair_count, 100 * confidence, 100 * confidence / lift] order by rank),
            round(any_value(pair_count / confidence))
        from apriori_related group by all order by all""").fetchall()
    assert len(stored_lists) > con.sql("from apriori_items").shape[0] > 0
    page = open_report(con)
    for group, item, expected_items, expected_numbers, expected_count in stored_lists:
        page.select_option("#group", group)
        search_and_select(page, item)
        assert read_list(page) == expected_items
        rows = read_rows(page, f"{RELATED_LIST} li")
        assert [numbers for _, numbers in rows] == [approx_rounded(*numbers) for numbers in expected_numbers]
        assert read_numbers(page, "#item-count")[0] == expected_count
        assert "This page holds" not in page.inner_text("body")


def test_infrequent_item_is_searchable_and_has_no_statement_about_rules_or_pairs(con, open_report):
    apriori_sql.mine(con, BASKETS, related=True, min_count=10)
    page = open_report(con)
    assert read_texts(page, "#items .chip") == ["p", "q", "r", "s"]
    search_and_select(page, "x")
    assert read_texts(page, "#item-panel h3") == ["Frequently bought together"]
    assert read_texts(page, "#item-panel .notice") == [
        "It is in fewer than 10 transactions, so only related items were looked for."
    ]
    search_and_select(page, "s")
    assert "No item shares 2 or more transactions with it" in page.inner_text(RELATED_LIST)
    assert "It is in no rule" in page.inner_text("#item-panel")
    page.fill("#search", "z")
    assert "10 transactions, or in one of this page" in page.inner_text("#matches")


@parametrize_width
def test_related_only_page_leads_with_search_and_lists(con, open_report, width):
    apriori_sql.mine(con, BASKETS, related=True, max_size=1, min_count=10)
    page = open_report(con, width)
    assert [section.get_attribute("id") for section in page.locator("section:visible").all()] == [
        "related",
        "items",
        "details",
    ]
    assert is_in_viewport(page, "#search")
    assert read_texts(page, "#related .list-owner") == ["p", "q", "x", "y"]
    click_item(page, "y", "#related")
    assert read_list(page) == ["x"]
    click_item(page, "x", "#item-panel")
    assert sorted(read_list(page)) == ["p", "y"]
    assert not any(word in page.inner_text("body").lower() for word in ("rule", "bundle"))
    assert not has_horizontal_overflow(page)


def test_run_without_frequent_items_shows_lists(con, open_in_each_browser):
    apriori_sql.mine(con, BASKETS, related=True, min_count=50)
    page = open_in_each_browser(con, fragment="item=y")
    assert read_list(page) == ["x"]
    assert read_texts(page, "main > section > h2")[:2] == ["Frequently bought together", "No bundles"]


def test_related_only_run_without_lists_explains_why(con, open_report):
    apriori_sql.mine(con, parse_baskets("pq r"), related=True, max_size=1)
    assert "No item shares 2 or more transactions with another" in open_report(con).inner_text("#related")


def test_infrequent_items_have_unique_labels_shown_as_text(con, open_report):
    con.execute("""
        create table transactions as
        select transaction_id, item, ['<b>mug', '<b>mug', null][item] as title
        from range(12) as ids (transaction_id), range(1, 4) as items (item) where item = 1 or transaction_id < 2""")
    apriori_sql.mine(con, label="title", related=True, min_count=10)
    page = open_report(con)
    search_and_select(page, "mug (2)")
    assert page.inner_text("#item-panel h2") == "<b>mug (2)"
    assert sorted(read_list(page)) == ["3", "<b>mug"]


def test_item_without_list_names_restricting_option(con, open_report):
    apriori_sql.mine(con, BASKETS, related=True, min_count=10, antecedent_from="x")
    page = open_report(con, fragment="item=p")
    assert "It has no list. The lists are restricted by --antecedent-from." in page.inner_text(RELATED_LIST)


def test_list_limit_keeps_most_frequent_items_of_each_group(con, open_report, monkeypatch):
    baskets = parse_baskets("abcdefgh*3 a*2 b pq*2 q")
    create_transactions_table(con, baskets, groups=["large"] * 6 + ["small"] * 3)
    apriori_sql.mine(con, by="store", related=True, max_size=1, min_count=5)
    monkeypatch.setattr(contents, "MAX_ROWS", 2)
    page = open_report(con, fragment="item=a")
    expand_lists(page, "#item-panel")
    assert read_texts(page, "#related .list-owner") == ["a"]
    assert "holds 1 of the 8 lists" in page.inner_text("#related")
    assert len(read_list(page)) == 7
    click_item(page, "c", "#item-panel")
    assert "Its list of 7 items was left out" in page.inner_text(RELATED_LIST)
    page.select_option("#group", "small")
    assert read_texts(page, "#related .list-owner") == ["q"]


def test_entry_limit_keeps_prefix_of_each_list(con, open_report, monkeypatch):
    apriori_sql.mine(con, parse_baskets("abcdefgh*3 gh*2"), related=True, max_size=1)
    monkeypatch.setattr(contents, "MAX_ROWS", 8)
    page = open_report(con)
    search_and_select(page, "h")
    expected_rows = con.sql("select related_item from apriori_related where item = 'h' order by rank limit 5")
    assert read_list(page) == [item for (item,) in expected_rows.fetchall()]
    assert "holds the first 5 of its 7 related items" in page.inner_text(RELATED_LIST)


def test_item_limit_bounds_items_in_lists(con, open_report, monkeypatch):
    apriori_sql.mine(con, parse_baskets("ab*5 cd*4 ef*3 gh*2"), related=True, max_size=1, min_count=5)
    monkeypatch.setattr(contents, "MAX_ITEMS", 5)
    page = open_report(con)
    assert read_texts(page, "#related .list-owner") == ["a", "b", "c", "d"]
    page.fill("#search", "e")
    assert "No item on this page matches. This page holds 4 of the 8 lists" in page.inner_text("#matches")
