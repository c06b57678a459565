"""Selections, scroll position, ordering and layout. Tests that take `open_in_each_browser` also run in Firefox."""

from itertools import pairwise

import pytest
from helpers import create_transactions_table, parse_baskets
from report_helpers import (
    approx_rounded,
    expand_lists,
    get_rect,
    has_horizontal_overflow,
    is_unobscured,
    read_measures,
    read_numbers,
    read_rows,
    read_texts,
    scroll_to,
)

import apriori_sql

pytestmark = pytest.mark.xdist_group("browser")


def count_rules(con, condition):
    return len(con.sql(f"from small_rules where {condition}"))


def test_dragged_box_narrows_rule_table(shop_con, open_in_each_browser):
    page = open_in_each_browser(shop_con, name="small")
    scroll_to(page, "#scatter")
    plot_rect = get_rect(page, "#scatter svg")
    # Take the drag coordinates from the grid lines, so that the test also checks the positions of the points.
    pixel_by_tick = dict(
        page.eval_on_selector_all(
            "#scatter .grid-line",
            """lines => lines.map(line => {
                const { x, y, width, height } = line.getBoundingClientRect();
                return [line.nextSibling.textContent, height > 9 ? x + width / 2 : y + height / 2];
            })""",
        )
    )
    page.mouse.move(pixel_by_tick["10%"], pixel_by_tick["60%"] + 0.5)
    page.mouse.down()
    page.mouse.move(plot_rect["right"] - 2, plot_rect["top"] + 2)
    page.mouse.up()
    expected_count = count_rules(shop_con, "support >= 0.1 and confidence >= 0.6")
    assert read_numbers(page, "#rule-count")[0] == read_numbers(page, "#selection-status")[0] == expected_count > 0
    assert all(numbers[0] >= 60 and numbers[3] >= 10 for _, numbers in read_rows(page, "tbody tr"))
    assert get_rect(page, "#scatter svg")["top"] == pytest.approx(plot_rect["top"], abs=1)
    assert is_unobscured(page, "[data-filter=box]")
    page.click("[data-filter=box] button")
    assert read_numbers(page, "#rule-count")[0] == count_rules(shop_con, "true")


def test_item_selected_in_graph_narrows_rule_table(shop_con, open_in_each_browser):
    page = open_in_each_browser(shop_con, name="small")
    page.click("#network [data-code=pasta]")
    assert read_numbers(page, "#rule-count")[0] == count_rules(shop_con, "'pasta' in antecedent || consequent")
    assert all("pasta" in labels for labels, _ in read_rows(page, "tbody tr"))
    assert "Only rules with pasta" in page.inner_text("[data-filter=item]")
    page.click("[data-filter=item] button")
    assert read_numbers(page, "#rule-count")[0] == count_rules(shop_con, "true")


def test_typing_in_search_box_keeps_rule_table_in_position(shop_con, open_in_each_browser):
    page = open_in_each_browser(shop_con, name="small")
    page.click("#search")
    scroll_to(page, "#rules")
    initial_top = get_rect(page, "#rules")["top"]
    # The last key leaves no match, which hides the sections above the table.
    for key in "pastax":
        page.keyboard.type(key)
        assert get_rect(page, "#rules")["top"] == pytest.approx(initial_top, abs=2)
    assert "pastax" in page.inner_text("[data-filter=search]")


def test_sorting_keeps_rule_table_header_in_position(shop_con, open_report):
    page = open_report(shop_con)
    scroll_to(page, "#rules table")
    initial_top = get_rect(page, "#sort-lift")["top"]
    page.click("#sort-lift")
    assert get_rect(page, "#sort-lift")["top"] == pytest.approx(initial_top, abs=1)


def test_other_pair_shows_observed_and_expected_counts(shop_con, open_report):
    page = open_report(shop_con, fragment="item=pasta", name="small")
    row = "[data-row-type=pairs] li:has([data-code='carrier bag'])"
    assert "122 times (68.2% of its transactions), where 108.4 would be expected" in page.inner_text(row)
    assert "under 1.2 times" in page.inner_text(f"{row} .reason")
    bar_ratio = get_rect(page, f"{row} .bar")["width"] / get_rect(page, f"{row} .baseline")["width"]
    assert [bar_ratio] == approx_rounded(122 / 108.4)


def test_bundle_order_follows_visible_measure(shop_con, open_in_each_browser):
    page = open_in_each_browser(shop_con)
    strengths = [strength for (strength,) in shop_con.sql("select strength from apriori_bundles").fetchall()]
    assert read_measures(page, "#bundles", "strength") == pytest.approx(sorted(strengths, reverse=True), abs=0.5)
    for key, column in {"adjustedLift": "adjusted_lift", "count": "support_count"}.items():
        page.select_option("#bundle-order", key)
        expected_rows = shop_con.sql(f"select labels from apriori_bundles order by {column} desc, rank").fetchall()
        assert [(labels,) for labels, _ in read_rows(page, "#bundles li")] == expected_rows


def test_url_with_box_or_item_scrolls_to_selection(shop_con, open_in_each_browser):
    page = open_in_each_browser(shop_con, fragment="box=0.05_0.1_0.5_0.7", name="small")
    assert is_unobscured(page, "#scatter .selection-box")
    page = open_in_each_browser(shop_con, fragment="item=carrier+bag")
    assert is_unobscured(page, "#rules [aria-current=true]")
    page = open_in_each_browser(shop_con, fragment="item=eggs")
    expected_rows = shop_con.sql("select labels from apriori_bundles where 'eggs' in items order by rank").fetchall()
    assert [(labels,) for labels, _ in read_rows(page, "[data-row-type=bundles] li")] == expected_rows
    assert len(expected_rows) == 2


def test_search_closes_item_panel(shop_con, open_in_each_browser):
    page = open_in_each_browser(shop_con, name="small")
    page.click("#network [data-code=pasta]")
    page.click("#search")
    page.keyboard.type("jam")
    assert read_texts(page, "#item-panel h2") == []
    assert is_unobscured(page, "#items [data-code=jam]")
    assert "“jam”" in page.inner_text("[data-filter=search]")


def test_default_group_has_findings_and_picker_counts_them(con, open_report):
    large, medium, small = parse_baskets("a*50 b*50"), parse_baskets("ab*80"), parse_baskets("pq*30 rs*30")
    groups = ["large"] * 100 + ["medium"] * 80 + ["small"] * 60
    create_transactions_table(con, large + medium + small, groups=groups)
    apriori_sql.mine(con, by="store", min_count=5)
    page = open_report(con)
    assert page.input_value("#group") == "small"
    assert read_texts(page, "#group option") == [
        "large (0 bundles, 0 rules, 100 transactions)",
        "medium (0 bundles, 2 rules, 80 transactions)",
        "small (2 bundles, 4 rules, 60 transactions)",
    ]
    apriori_sql.mine(con, by="store", min_count=40)
    assert open_report(con).input_value("#group") == "medium"


@pytest.mark.parametrize(("width", "height"), [(320, 640), (1024, 700)])
def test_small_viewport_has_separate_headings_large_targets_and_visible_item(shop_con, open_report, width, height):
    page = open_report(shop_con, width=width, height=height, name="stores")
    chip = "#network [data-code=jam]"
    page.eval_on_selector(chip, "chip => chip.scrollIntoView({ block: 'end' })")
    page.click(chip)
    assert is_unobscured(page, chip)
    assert is_unobscured(page, "#item-panel h2")
    assert not has_horizontal_overflow(page)
    target_sizes = page.eval_on_selector_all(
        "button, select, #search, label:has([type=checkbox])",
        "targets => targets.filter(t => t.checkVisibility()).map(t => Math.min(t.offsetWidth, t.offsetHeight))",
    )
    assert min(target_sizes) >= 44
    headings = page.eval_on_selector_all("th button", "all => all.map(one => one.getBoundingClientRect().toJSON())")
    assert len(headings) == 4
    for first, second in pairwise(headings):
        assert first["right"] + 8 <= second["left"] or first["bottom"] <= second["top"]


@pytest.mark.parametrize("section", ["#bundles", "#items", "#rules"])
def test_double_click_opens_item_panel(shop_con, open_in_each_browser, section):
    page = open_in_each_browser(shop_con, name="small")
    scroll_to(page, section)
    label, rect = page.inner_text(f"{section} .chip"), get_rect(page, f"{section} .chip")
    page.mouse.dblclick(rect["left"] + 9, rect["top"] + 9)
    assert read_texts(page, "#item-panel h2") == [label]


def test_each_graph_color_identifies_one_bundle_in_legend(con, open_report):
    apriori_sql.mine(con, [[f"a{index}", f"b{index}"] for index in range(10) for _ in range(40 - index)], min_count=5)
    page = open_report(con)
    expand_lists(page, "#bundles")

    def read_colors(selector, expression):
        return page.eval_on_selector_all(selector, f"nodes => nodes.map(node => {expression})")

    legend_colors = read_colors("#network .legend-entry", "getComputedStyle(node, '::before').color")
    bundle_names = [f"Bundle {rank}" for rank in range(1, 9)]
    assert read_texts(page, "#network .legend-entry") == [*bundle_names, "In a later bundle, or in none"]
    assert read_texts(page, "#bundles li small")[:8] == bundle_names
    assert len(set(legend_colors)) == 9
    expected_colors = [*legend_colors, legend_colors[-1]]
    assert read_colors("#network path", "getComputedStyle(node).stroke") == expected_colors
    assert read_colors("#bundles li", "getComputedStyle(node).borderTopColor") == expected_colors
