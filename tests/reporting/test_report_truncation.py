"""Reports of runs that exceed MAX_ROWS, MAX_ITEMS or MAX_GROUPS."""

import random

import pytest
from helpers import create_transactions_table, parse_baskets
from report_helpers import approx_rounded, expand_lists, read_numbers, read_rows

import apriori_sql
from apriori_sql.reporting import contents

pytestmark = pytest.mark.xdist_group("browser")


def test_truncated_report_keeps_top_rules_of_each_item_and_group(con, open_report, monkeypatch):
    rng = random.Random(1)
    dense = [[item for item in "abcdefg" if rng.random() < 0.8] for _ in range(200)] + [[]] * 400
    sparse = parse_baskets("pq*7 p*2 q*3 rp*4")
    create_transactions_table(con, dense + sparse, groups=["dense"] * len(dense) + ["sparse"] * len(sparse))
    apriori_sql.mine(con, by="store", min_count=4)
    monkeypatch.setattr(contents, "MAX_ROWS", 2)
    page = open_report(con)
    for group, rule_count in con.sql("select store, rules from apriori_groups order by 1").fetchall():
        page.select_option("#group", group)
        included_count = read_numbers(page, "#rule-count")[0]
        assert (
            included_count == rule_count
            or f"holds {included_count:.0f} of the {rule_count:,} rules" in page.inner_text("#rules")
        )
        assert 0 < included_count < 20
        page.uncheck("#one-per-itemset")
        expand_lists(page, "#rules")
        rule_rows = read_rows(page, "tbody tr")
        for item, item_rule_count, max_lift in con.sql(f"""
            select item, count(*), max(lift) from apriori_rules, unnest(antecedent || consequent) as rule_items (item)
            where store = '{group}' group by item""").fetchall():
            assert [max(numbers[1] for items, numbers in rule_rows if item in items)] == approx_rounded(max_lift)
            page.dispatch_event(f"#items [data-code={item}]", "click")
            assert read_numbers(page, "[data-row-type=rules] h3") == [item_rule_count]
        page.keyboard.press("Escape")


def test_report_states_group_and_item_truncation(con, open_report, monkeypatch):
    create_transactions_table(
        con, parse_baskets("a*5 b*4 c*3 yz*2 a*3 a"), groups=["large"] * 14 + ["medium"] * 3 + ["small"]
    )
    apriori_sql.mine(con, by="store", min_count=1)
    monkeypatch.setattr(contents, "MAX_GROUPS", 2)
    monkeypatch.setattr(contents, "MAX_ITEMS", 3)
    page = open_report(con)
    assert page.locator("#items .chip").all_inner_texts() == ["a", "b", "y", "z"]
    assert "holds 4 of the 5 frequent items" in page.inner_text("#items")
    assert "the largest 2 of the 3 groups" in page.inner_text("#details")
