"""The output file, and how names and paths appear in it."""

import pytest
from helpers import create_transactions_table
from report_helpers import click_item, has_horizontal_overflow, parametrize_width, read_rows

import apriori_sql

pytestmark = pytest.mark.xdist_group("browser")

MARKUP_NAME = "</script><img src=x onerror=alert(1)><!--{{ 1 }}"


def test_existing_file_requires_overwrite(shop_con, tmp_path):
    path = tmp_path / "report.html"
    path.write_text("original content")
    with pytest.raises(apriori_sql.AprioriError, match="--overwrite"):
        apriori_sql.report(shop_con, path)
    assert path.read_text() == "original content"
    written_path = apriori_sql.report(shop_con, str(path), overwrite=True)
    assert written_path.read_text(encoding="utf-8").startswith("<!doctype html>")


def test_report_contains_no_directory_names(con, tmp_path):
    (tmp_path / "categories.csv").write_text("item,category\np,x\n")
    apriori_sql.mine(
        con,
        query="select 1 as transaction_id, unnest(['p', 'q']) as item",
        join=tmp_path / "categories.csv",
        taxonomy=tmp_path / "categories.csv",
    )
    html = apriori_sql.report(con, tmp_path / "page.html").read_text(encoding="utf-8")
    assert "--join categories.csv" in html
    assert "--taxonomy categories.csv" in html
    assert tmp_path.name not in html


@parametrize_width
def test_markup_and_long_names_render_as_text_without_overflow(con, open_report, width):
    long_names = ["x" * 400 + suffix for suffix in "ab"]
    baskets = [[MARKUP_NAME, "salt + vinegar", *long_names]] * 30 + [["jam", "tea", "y", "z"]] * 70
    create_transactions_table(con, [*baskets, ["jam"], ["tea"]], groups=[MARKUP_NAME] * 100 + [None, "(no value)"])
    apriori_sql.mine(con, by="store")
    page = open_report(con, width)
    click_item(page, MARKUP_NAME)
    items, _ = read_rows(page, "#bundles li")[0]
    assert items[:2] == [MARKUP_NAME, "salt + vinegar"]
    assert len(set(items)) == 4
    assert page.input_value("#group") == page.inner_text("#item-panel h2") == MARKUP_NAME
    assert len(set(page.locator("#group option").all_inner_texts())) == 3
    assert page.locator("img").count() == 0
    assert not has_horizontal_overflow(page)
    page.select_option("#group", index=1)
    assert "no figures" in page.inner_text("#item-panel")


def test_right_to_left_name_keeps_its_direction(con, open_report):
    apriori_sql.mine(con, [["שמפו Dove לשיער יבש", "tea"]])
    page = open_report(con)
    click_item(page, "שמפו Dove לשיער יבש")
    directions_script = "elements => elements.map(element => getComputedStyle(element).direction)"
    assert page.eval_on_selector_all("#items .chip, #item-panel h2", directions_script) == ["ltr", "rtl", "rtl"]
