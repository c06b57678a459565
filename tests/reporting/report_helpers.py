"""Helpers that read a report in the browser and compare it with the run's tables."""

import re

import pytest

DESKTOP_WIDTH, PHONE_WIDTH = 1280, 390
parametrize_width = pytest.mark.parametrize("width", [DESKTOP_WIDTH, PHONE_WIDTH])


def read_rows(page, selector):
    """Return, for each element that matches `selector`, its item labels and the numbers in the rest of its text."""
    rows = page.eval_on_selector_all(
        selector,
        """rows => rows.map(row => {
            const copy = row.cloneNode(true), chips = [...copy.querySelectorAll('.chip')];
            chips.forEach(chip => chip.remove());
            copy.querySelectorAll('.measures, .reason, li small').forEach(element => element.remove());
            copy.querySelectorAll('*').forEach(element => element.append(' '));
            return [chips.map(chip => chip.textContent), copy.textContent];
        })""",
    )
    return [(labels, parse_numbers(text)) for labels, text in rows]


def read_numbers(page, selector):
    return parse_numbers(page.inner_text(selector))


def read_texts(page, selector):
    return page.eval_on_selector_all(selector, "elements => elements.map(element => element.textContent)")


def read_measures(page, container_selector, key):
    """Return the measure `key` of each bundle or pair in the container."""
    return parse_numbers(" ".join(read_texts(page, f"{container_selector} [data-measure={key}]")))


def parse_numbers(text):
    return [float(number.replace(",", "")) for number in re.findall(r"-?\d[\d,]*(?:\.\d+)?", text)]


def approx_rounded(*values):
    """Like `pytest.approx`, with a tolerance for the page's rounding to three significant digits."""
    return pytest.approx(list(values), rel=0.006)


def expand_lists(page, section_selector):
    """Click each "Show more" button in the section until all rows are rendered."""
    page.eval_on_selector_all(
        f"{section_selector} :is(ul, table) + button",
        "buttons => buttons.forEach(button => { while (!button.hidden) button.click() })",
    )


def click_item(page, label, container_selector="main"):
    page.locator(f"{container_selector} .chip").get_by_text(label, exact=True).first.click()


def is_in_viewport(page, selector):
    bounding_box = page.locator(selector).first.bounding_box()
    return 0 <= bounding_box["y"] < page.viewport_size["height"] - 20


def get_rect(page, selector):
    return page.evaluate("selector => document.querySelector(selector).getBoundingClientRect().toJSON()", selector)


def scroll_to(page, selector):
    page.evaluate("selector => document.querySelector(selector).scrollIntoView()", selector)


def is_unobscured(page, selector):
    """Return whether the element's center is in the viewport, with no other element on top of it."""
    return page.evaluate(
        """selector => {
            const element = document.querySelector(selector), { x, y, width, height } = element.getBoundingClientRect();
            return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
        }""",
        selector,
    )


def has_horizontal_overflow(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


def assert_rules_match_table(page, con, measures_table, where="true"):
    page.uncheck("#one-per-itemset")
    expand_lists(page, "#rules")
    antecedent_sizes = page.eval_on_selector_all(
        "tbody td:first-child", "cells => cells.map(cell => cell.children.length)"
    )
    rows = zip(read_rows(page, "tbody tr"), antecedent_sizes, strict=True)
    numbers_by_rule = {(*labels, antecedent_size): numbers for (labels, numbers), antecedent_size in rows}
    stored_rules = con.sql(f"""
        select antecedent, consequent, 100 * confidence, lift, support_count, 100 * support,
            leverage * support_count / support
        from {measures_table} where {where}""").fetchall()
    assert len(numbers_by_rule) == len(stored_rules) > 0
    for antecedent, consequent, *expected_measures, expected_leverage_count in stored_rules:
        *measures, leverage_count = numbers_by_rule[*antecedent, *consequent, len(antecedent)]
        assert measures == approx_rounded(*expected_measures)
        assert leverage_count == pytest.approx(expected_leverage_count, abs=0.501)


def assert_bundles_match_table(page, con, bundles_table, where="true"):
    expand_lists(page, "#bundles")
    stored_bundles = con.sql(f"""
        select labels, support_count, 100 * support, adjusted_lift
        from {bundles_table} where {where} order by rank""").fetchall()
    assert len(stored_bundles) > 0
    for (labels, numbers), stored_bundle in zip(read_rows(page, "#bundles li"), stored_bundles, strict=True):
        stored_labels, stored_count, stored_percent, stored_lift = stored_bundle
        if len(labels) > 2:
            _size, support_count, percent, lift, pair_count, expected_count = numbers
            # The lift follows "at least", so it is rounded down to one decimal.
            assert 0 <= stored_lift - lift < 0.1
        else:
            support_count, percent, lift, expected_count = numbers
            pair_count = support_count
            assert abs(stored_lift - lift) < 0.006
        assert labels == stored_labels
        assert [support_count, percent] == approx_rounded(stored_count, stored_percent)
        assert [pair_count / expected_count] == approx_rounded(stored_lift)
