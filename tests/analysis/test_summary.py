"""The summary recommends only rules that pass a significance test, and reports truncated lists."""

import random
import re

import pytest
from helpers import EXAMPLES, mine_with_tuning, parse_baskets

import apriori_sql
from apriori_sql import mine
from apriori_sql.analysis.summary import query_significant_rules
from apriori_sql.counting.tuning import Tuning
from apriori_sql.options.analysis import RunOptions
from apriori_sql.store.stored_run import open_stored_run


def fetch_recommended_rules(con):
    with open_stored_run(con, RunOptions()) as run:
        return run.db.fetch_sql(
            f"select antecedent, consequent from {query_significant_rules(run, run.get_table('rules'))} order by all"
        )


@pytest.mark.parametrize(("options", "expected_count"), [({}, 702), ({"by": "store", "min_count": 20}, None)])
def test_recommended_rule_links_every_antecedent_item_to_every_consequent_item(con, options, expected_count):
    run = mine(con, file=EXAMPLES / "shop.csv", **options)
    group_column = "store" if options else "0"
    links = {
        (group_value, *pair)
        for group_value, *pair in run.pairs.filter("is_link").select(f"{group_column}, item_a, item_b").fetchall()
    }
    expected = sorted(
        (antecedent, consequent)
        for group_value, antecedent, consequent in run.rules.select(
            f"{group_column}, antecedent, consequent"
        ).fetchall()
        if all(
            (group_value, *sorted((antecedent_item, consequent_item))) in links
            for antecedent_item in antecedent
            for consequent_item in consequent
        )
    )
    assert fetch_recommended_rules(con) == expected
    assert len(expected) == (expected_count or len(expected)) > 0


@pytest.mark.parametrize(("keep", "test_name"), [("all", "the link test"), ("closed", "Bonferroni's correction")])
def test_no_rule_of_random_baskets_is_recommended(con, keep, test_name):
    rng = random.Random(0)
    run = mine(con, [rng.sample(range(300), 6) for _ in range(2000)], min_count=2, keep=keep)
    assert run.rules.aggregate("count(*) > 20, max(lift) > 40").fetchall() == [(True, True)]
    assert re.search(f"No rule passes .*{test_name}", run.summary())
    assert "=>" not in run.summary()


def test_groups_too_small_for_a_link_recommend_nothing(con):
    assert "=>" not in mine(con, file=EXAMPLES / "shop.csv", by="date", max_size=2).summary()


def test_summary_of_a_run_without_pairs_names_its_significance_test(con):
    summary = mine(con, parse_baskets("pq*30 rs*30"), keep="closed").summary()
    assert "that pass Fisher's test with Bonferroni's correction" in summary
    assert summary.count("=>") == 2


def test_a_textbook_example_lists_all_its_rules(con):
    summary = mine(con, parse_baskets("134 235 1235 25"), min_support=0.5, min_confidence=0.7).summary()
    assert "No rule passes the link test" in summary
    assert sorted(re.findall(r"  (.* => .)  ", summary)) == ["1 => 3", "2 + 3 => 5", "2 => 5", "3 + 5 => 2", "5 => 2"]


def test_expected_count_of_the_table_layout_assumes_independence(con, data):
    run = mine(con, file=data / "titanic.csv", layout="table", column=["Survived", "Sex"])
    pair = run.pairs.filter("item_a = 'Sex=female' and item_b = 'Survived=1'")
    assert pair.select("expected_count, round(adjusted_lift, 2)").fetchall() == [(pytest.approx(314 * 342 / 891), 1.93)]
    assert "in 233 transactions; 1.9 times the 120.5 expected" in run.summary()


def test_a_bundle_shows_the_counts_of_its_weakest_pair(con):
    summary = mine(con, file=EXAMPLES / "shop.csv").summary()
    assert "at least 2.1 times as often as expected (basil + olive oil: 71 against 33.2)" in summary


@pytest.mark.parametrize("first_batch_size", [7, 20_000])
@pytest.mark.parametrize(("max_bundles", "expected_count"), [(3, 3), (None, 100), (200, 140)])
def test_reaching_max_bundles_is_reported(con, caplog, first_batch_size, max_bundles, expected_count):
    baskets = [[2 * index, 2 * index + 1] for index in range(140)] * 10
    run = mine_with_tuning(
        Tuning(first_bundle_candidates=first_batch_size), con, baskets, min_count=5, max_bundles=max_bundles
    )
    assert run.bundles.order("rank").select("items").fetchall() == [(items,) for items in baskets[:expected_count]]
    apriori_sql.bundles(con, item=279)
    for text in (run.summary(), " ".join(run.notes), caplog.text):
        assert ("--max-bundles" in text) == (expected_count < 140)


def test_recommendations_are_counted_by_reason(con):
    mine(con, parse_baskets("pq*3 r*4 s*2"), min_count=2)
    assert "By reason: rule 1, pair 0, popular 3." in str(apriori_sql.recommend(con, baskets=[["p"], ["z"]], limit=2))


def test_a_linked_rule_is_found_below_many_unlinked_rules_of_higher_lift(con, monkeypatch):
    monkeypatch.setattr("apriori_sql.analysis.summary._FIRST_TEST_BATCH_SIZE", 2)
    summary = mine(con, parse_baskets("pq*50 r*50 ab cd ef"), min_count=1).summary()
    assert re.findall(r"(. => .)  ", summary) == ["p => q"]
