"""Browser history, search, the scatter plot, keyboard control and the color scheme."""

import pytest
from helpers import create_transactions_table
from report_helpers import (
    PHONE_WIDTH,
    approx_rounded,
    click_item,
    is_in_viewport,
    parse_numbers,
    read_numbers,
    read_rows,
)

import apriori_sql

pytestmark = pytest.mark.xdist_group("browser")


def test_back_button_and_url_fragment_restore_view_state(shop_con, open_report):
    page = open_report(shop_con, name="stores")

    def read_state():
        return page.input_value("#group"), page.input_value("#search"), page.inner_text("main")

    states = [read_state()]
    for action in (
        lambda: page.select_option("#group", "north"),
        lambda: page.locator("#search").press_sequentially("jam"),
        lambda: click_item(page, "butter"),
        lambda: page.click("#sort-confidence"),
    ):
        action()
        assert read_state() not in states
        states.append(read_state())
    fragment = page.url.partition("#")[2]
    for expected_state in reversed(states[:-1]):
        page.go_back()
        assert read_state() == expected_state
    page = open_report(shop_con, fragment=fragment, name="stores")
    assert read_state() == states[-1]
    page = open_report(shop_con, fragment="group=unknown&item=unknown&sort=unknown&box=1_x", name="stores")
    assert read_state() == states[0]


def test_search_matches_label_or_code_ignoring_case_and_accents(con, open_report):
    labels_by_code = {
        1: "Crème Fraîche",
        2: "Baker's red mug",
        3: "red mug",
        4: "mug, red",
        5: "T-shirt",
        55: "T-shirt",
        9: "Straße",
    }
    create_transactions_table(con, [[code, 100 + code] for code in labels_by_code], item_type="integer")
    con.execute(
        "create table labeled_rows as select *, map(?, ?)[item] as name from transactions",
        [[*labels_by_code], [*labels_by_code.values()]],
    )
    apriori_sql.mine(con, "labeled_rows", label="name", min_count=1)
    page = open_report(con)
    for search_text, expected_labels in {
        "CREME fraiche": ["Crème Fraîche"],
        "baker\N{RIGHT SINGLE QUOTATION MARK}s": ["Baker's red mug"],
        " red  mug": ["red mug"],
        "d mu": ["Baker's red mug", "red mug", "mug, red"],
        "5": ["T-shirt (5)"],
        "t-shirt": ["T-shirt (5)", "T-shirt (55)"],
        "strasse": ["Straße"],
        "mug shirt": [],
        "mug baker": ["Baker's red mug"],
    }.items():
        page.fill("#search", search_text)
        assert page.locator("#matches .chip").all_inner_texts() == expected_labels
        assert read_numbers(page, "#rule-count")[0] == 2 * len(expected_labels)


def test_arrow_key_and_click_select_scatter_point(shop_con, open_report):
    page = open_report(shop_con, name="small")
    page.focus("#scatter svg")
    page.keyboard.press("ArrowDown")
    max_confidence = shop_con.sql("select 100 * max(confidence) from small_rules").fetchall()[0]
    assert read_rows(page, "tbody tr")[0][1][:1] == approx_rounded(*max_confidence)
    point_box = page.locator("#scatter .selection-box").bounding_box()
    page.keyboard.press("Escape")
    assert page.is_hidden("#scatter .selection-box")
    page.mouse.click(point_box["x"] + point_box["width"] / 2, point_box["y"] + point_box["height"] / 2)
    assert read_rows(page, "tbody tr")[0][1][:1] == approx_rounded(*max_confidence)


def test_swipe_on_scatter_plot_scrolls_and_tap_selects(shop_con, open_report):
    page = open_report(shop_con, PHONE_WIDTH)
    page.locator("#scatter svg").scroll_into_view_if_needed()
    plot_box = page.locator("#scatter svg").bounding_box()
    initial_scroll_y = page.evaluate("scrollY")
    cdp_session = page.context.new_cdp_session(page)
    moves = [("touchMove", offset) for offset in (30, 60, 90, 90)]
    for event_type, offset in [("touchStart", 0), *moves, ("touchEnd", None)]:
        points = [] if offset is None else [{"x": plot_box["x"] + 90, "y": plot_box["y"] + 60 + offset}]
        cdp_session.send("Input.dispatchTouchEvent", {"type": event_type, "touchPoints": points})
    assert page.evaluate("scrollY") < initial_scroll_y
    assert "box" not in page.url
    # A swipe can end in a fling, and a tap during a fling only stops it. Wait until the scroll position is stable.
    page.wait_for_function(
        "() => { const previous = window.previousY; window.previousY = scrollY; return previous === scrollY; }",
        polling=300,
    )
    page.tap("#scatter svg", position={"x": 75, "y": 100})
    assert is_in_viewport(page, "#selection-status b")


def test_keyboard_selects_items_and_sorts_rules(shop_con, open_report):
    page = open_report(shop_con, name="small")
    for key in ("Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    first_label = page.inner_text("#bundles .chip")
    assert page.inner_text("#item-panel:focus h2") == first_label
    page.keyboard.press("Escape")
    assert page.inner_text("#bundles .chip:focus") == first_label
    page.press("#sort-count", "Enter")
    assert page.is_visible("[aria-sort] #sort-count:focus")
    page.fill("#search", "sals")
    page.keyboard.press("Enter")
    assert page.inner_text("#item-panel h2") == "salsa"


def test_colors_follow_preferred_color_scheme(shop_con, open_report):
    page = open_report(shop_con, name="small")
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        colors = page.evaluate(
            "(({ color, backgroundColor }) => [color, backgroundColor])(getComputedStyle(document.body))"
        )
        text_brightness, background_brightness = (sum(parse_numbers(color)) for color in colors)
        difference = text_brightness - background_brightness
        assert (difference if scheme == "dark" else -difference) > 500
