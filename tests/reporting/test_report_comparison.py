"""The report of a comparison."""

import pytest
from report_helpers import (
    DESKTOP_WIDTH,
    approx_rounded,
    has_horizontal_overflow,
    parse_numbers,
    read_measures,
    read_numbers,
    read_texts,
)

import apriori_sql

pytestmark = pytest.mark.xdist_group("browser")

MARKUP_NAME = "</script><img src=x onerror=alert(1)>" + "x" * 100


@pytest.fixture
def requests_con(con):
    """Requests fail always on host 0, mostly with version 1 in zone 1, and rarely otherwise."""
    con.execute(
        """
        create table transactions as
        with requests as (
            select id, id % 10 as host, id // 10 % 3 as version, id // 30 % 2 as zone,
                host = 0 or (version = 1 and zone = 1 and id // 60 % 5 > 0) or id // 60 = 0 as failed
            from range(3000) as ids (id))
        select id as transaction_id, failed, 1_000_000_000 as request_count,
            unnest([if(host = 0, ?, 'host' || host), 'version' || version, 'zone' || zone]) as item
        from requests""",
        [MARKUP_NAME],
    )
    return con


def read_bar_fractions(page, side):
    return page.eval_on_selector_all(
        f"[data-side={side}] .bar",
        """bars => bars.map(bar => bar.checkVisibility({ visibilityProperty: true })
            ? bar.offsetWidth / document.querySelector('.bar-track').offsetWidth : 0)""",
    )


@pytest.mark.parametrize("width", [DESKTOP_WIDTH, 320])
def test_paired_bars_match_table(requests_con, open_report, width):
    apriori_sql.compare(requests_con, "transactions", target="failed")
    page = open_report(requests_con, width, name="comparison")
    target_size, other_size = requests_con.sql(
        "select count(*) filter (failed) // 3, count(*) filter (not failed) // 3 from transactions"
    ).fetchall()[0]
    assert read_numbers(page, "#totals") == [target_size, other_size, 2]
    assert read_texts(page, "#contrasts .chip") in (
        [MARKUP_NAME, "version1", "zone1"],
        ["version1", "zone1", MARKUP_NAME],
    )
    for side, size in (("target", target_size), ("other", other_size)):
        rows = requests_con.sql(f"select {side}_share, {side}_count from comparison_contrasts order by rank").fetchall()
        assert read_bar_fractions(page, side) == pytest.approx([share for share, _ in rows], abs=0.01)
        numbers = [parse_numbers(text) for text in read_texts(page, f"[data-side={side}]")]
        assert numbers == [approx_rounded(100 * share, count, size) for share, count in rows]
    rows = requests_con.sql("select ratio, 100 * cumulative_coverage from comparison_contrasts order by rank")
    ratios, coverages = zip(*rows.fetchall(), strict=True)
    assert read_measures(page, "#contrasts", "ratio") == approx_rounded(min(ratios))
    assert "the ratio is infinite" in read_texts(page, "[data-measure=ratio]")[ratios.index(float("inf"))]
    assert read_measures(page, "#contrasts", "coverage") == approx_rounded(*coverages)
    assert "an association, not a cause" in page.inner_text("#contrasts")
    assert "--max-contrasts" not in page.inner_text("#contrasts")
    assert not has_horizontal_overflow(page)


def test_bar_colors_differ_by_side_and_theme(requests_con, open_report):
    apriori_sql.compare(requests_con, "transactions", target="failed")
    page = open_report(requests_con, name="comparison")
    colors = set()
    for color_scheme in ("dark", "light"):
        page.emulate_media(color_scheme=color_scheme)
        colors.update(page.eval_on_selector_all(".bar", "bars => bars.map(bar => getComputedStyle(bar).background)"))
    assert len(colors) == 4


@pytest.mark.parametrize(("max_contrasts", "has_notice"), [(1, True), (2, False)])
def test_limit_notice_is_shown_only_if_contrasts_were_omitted(requests_con, open_report, max_contrasts, has_notice):
    apriori_sql.compare(requests_con, "transactions", target="failed", max_contrasts=max_contrasts)
    page = open_report(requests_con, name="comparison")
    assert page.locator("#contrasts li").count() == max_contrasts
    assert ("(--max-contrasts). There are more." in page.inner_text("#contrasts")) == has_notice


def test_comparison_without_contrasts_shows_target_as_text(requests_con, open_report):
    target = "transaction_id < 600 and '<b>' != ''"
    apriori_sql.compare(requests_con, "transactions", target=target)
    page = open_report(requests_con, name="comparison")
    assert page.inner_text("#target code") == target
    assert page.inner_text("#contrasts h2") == "No contrasts"
    assert read_numbers(page, "#totals") == [600, 2400, 0]


def test_weighted_sizes_are_sums_of_weights(requests_con, open_report):
    apriori_sql.compare(requests_con, "transactions", target="failed", weight="request_count")
    page = open_report(requests_con, name="comparison")
    assert sum(read_numbers(page, "#totals")[:2]) == 3000 * 10**9
    assert "sum of the weight request_count" in page.inner_text("#thresholds")


def test_report_contains_no_query_text(requests_con, tmp_path):
    apriori_sql.compare(requests_con, query="select * from transactions as private_alias", target="failed")
    html = apriori_sql.report(requests_con, tmp_path / "page.html", name="comparison").read_text(encoding="utf-8")
    assert "<code>failed</code>" in html
    assert "private_alias" not in html
