"""Textbook examples, and small cases on which other miners have gone wrong."""

import subprocess
import sys
from fractions import Fraction

import duckdb
import pytest
from helpers import EXAMPLES, fetch_itemset_strings, fetch_results, fetch_rule_strings, parse_baskets

import apriori_sql
from apriori_sql import mine


def parse_counts(text):
    """Parse "p:2 pq:1" as {"p": 2, "pq": 1}."""
    return {entry.split(":")[0]: int(entry.split(":")[1]) for entry in text.split()}


def test_the_numbers_example(con):
    run = mine(con, parse_baskets("134 235 1235 25"), min_support="50%", min_confidence="70%")
    assert fetch_itemset_strings(run) == parse_counts("1:2 2:3 3:3 5:3 13:2 23:2 25:3 35:2 235:2")
    assert fetch_rule_strings(run) == {"1>3", "2>5", "5>2", "23>5", "35>2"}
    assert run.levels.select("level, frequent").fetchall() == [(1, 4), (2, 4), (3, 1)]
    assert run.levels.filter("level = 2").select("candidates").fetchall() == [(6,)]


def test_the_pantry_example(con):
    run = mine(con, file=EXAMPLES / "pantry.csv", min_support=0.5, min_confidence=0.7)
    initials = {"".join(item[0] for item in sorted(items)): count for items, count in fetch_results(run)[0].items()}
    assert initials == parse_counts("R:4 P:5 O:4 M:4 A:3 PR:4 OR:3 OP:4 MP:3 OPR:3")
    assert run.rule_count == 12


def test_the_breakfast_example(con):
    run = mine(con, file=EXAMPLES / "breakfast.csv", min_support=0.4, min_confidence=0.7)
    expected = "bread>butter butter>bread milk>bread milk>butter beer>diapers"
    assert fetch_rule_strings(run) == {*expected.split(), "breadmilk>butter", "buttermilk>bread", "milk>breadbutter"}
    assert (run.itemset_count, run.rules.select("confidence").distinct().fetchall()) == (10, [(1,)])


def test_the_biscuits_example(con):
    run = mine(con, file=EXAMPLES / "biscuits.csv", min_support=0.05)
    assert run.items.filter("item = 'biscuits'").select("support").fetchall() == [(0.1,)]
    assert run.rules.select("antecedent, confidence, lift").fetchall() == [(["biscuits"], 0.5, 10 / 3)]


def test_the_numbers_file(con):
    run = mine(con, file=EXAMPLES / "numbers.dat", min_support=0.5, min_confidence=0.7)
    assert (run.itemset_count, run.rule_count) == (9, 5)


def test_the_etl_script(tmp_path):
    command = [sys.executable, EXAMPLES / "etl.py", tmp_path / "shop.duckdb", EXAMPLES / "shop.csv"]
    assert "from 1500 orders" in subprocess.run(command, check=True, capture_output=True, text=True).stdout
    with duckdb.connect(tmp_path / "shop.duckdb") as con:
        ((suggestions,),) = con.sql("select suggestions from bought_together where product = 'flour'").fetchall()
    assert "sugar" in suggestions


@pytest.mark.parametrize(
    ("baskets", "options", "itemsets"),
    [
        ("pq*7 r*43", {"min_support": 0.14}, "p:7 q:7 pq:7 r:43"),
        ("p*7 r*93", {"min_support": 0.07}, "p:7 r:93"),
        ("p*5 r", {"min_support": 5 / 6}, "p:5"),
        ("pq*2 rs*2", {"min_support": 0.5}, "p:2 q:2 pq:2 r:2 s:2 rs:2"),
        ("pqq ppq p q", {"min_support": 0.5}, "p:3 q:3 pq:2"),
        ("pqr*2 pq*2 ps*2 s", {"min_support": 0.25, "keep": "maximal"}, "pqr:2 ps:2"),
        ("pqr*2 pq*2 ps*2 s", {"min_support": 0.25, "keep": "closed"}, "pqr:2 ps:2 p:6 pq:4 s:3"),
    ],
)
def test_itemsets_match_known_answers(con, baskets, options, itemsets):
    assert fetch_itemset_strings(mine(con, parse_baskets(baskets), **options)) == parse_counts(itemsets)


@pytest.mark.parametrize(
    ("baskets", "support", "confidence", "options", "rules"),
    [
        ("pq*4 p r", 0.5, 0.8, {}, "q>p p>q"),
        ("pqq ppq p q", 0.5, "2/3", {}, "q>p p>q"),
        ("pqr*2 pr*2 q*2", 0.3, 0.6, {}, "p>r r>p pq>r qr>p"),
        ("pqr*2 pr*2 q*2", 0.3, 0.6, {"non_redundant": True}, "p>r r>p"),
        ("pqr*3 pq s", 0.4, 0.7, {"consequent_from": "r", "min_lift": 1.25}, "p>r q>r pq>r"),
        ("pqr*3 pq s", 0.4, 0.7, {"consequent_from": "r", "antecedent_from": "p"}, "p>r"),
        ("pqr*3 pq s", 0.4, 0.7, {"consequent_from": "r", "antecedent_has": "p"}, "p>r pq>r"),
    ],
)
def test_rules_match_known_answers(con, baskets, support, confidence, options, rules):
    run = mine(con, parse_baskets(baskets), min_support=support, min_confidence=confidence, **options)
    assert fetch_rule_strings(run) == set(rules.split())


@pytest.mark.parametrize("support", [0, 50, "-1%", "half", float("nan")])
def test_min_support_that_is_not_a_valid_fraction_is_rejected(con, support):
    with pytest.raises(apriori_sql.UsageError, match=r"1%|5%") as raised:
        mine(con, parse_baskets("pq r*3"), min_support=support)
    assert support not in (0, 50) or "--min-count" in str(raised.value)


@pytest.mark.parametrize(
    ("rows", "layout", "support", "expected"),
    [
        ("(values (3, 2), (1, 0), (0, 5)) t (p, q)", "onehot", 0.3, "p:2 q:2 pq:1"),
        ("(values (true, true), (false, null)) t (p, q)", "onehot", 0.5, "p:1 q:1 pq:1"),
        ("(values ('p', 'q', null), ('p', null, null), ('p', 'q', 'r')) t (a, b, c)", "basket", 0.6, "p:3 q:2 pq:2"),
        (
            "(values ('yes', 'no'), ('yes', 'no'), ('no', 'yes')) t (hot, wet)",
            "table",
            0.6,
            "hot=yes:2 wet=no:2 hot=yeswet=no:2",
        ),
    ],
)
def test_data_frames_in_other_layouts(con, rows, layout, support, expected):
    frame = con.sql(f"from {rows}").df()
    run = mine(con, frame, layout=layout, min_support=support)
    assert (fetch_itemset_strings(run), run.transactions) == (parse_counts(expected), len(frame))


def test_padding_is_not_an_item(con):
    run = mine(con, [["p", "q", None], ["p", float("nan"), None], ["p", "q", "r"]], min_support=0.6)
    assert fetch_itemset_strings(run) == parse_counts("p:3 q:2 pq:2")


def test_every_partition_of_an_itemset_is_a_candidate_rule(con):
    run = mine(con, parse_baskets("pqrs*2 t"), min_support=0.5, min_confidence=1)
    assert (run.itemset_count, run.rule_count) == (15, 50)


def test_one_long_basket_exceeds_the_limit_unless_max_size_is_set(con):
    baskets = [[f"i{index}" for index in range(30)], *parse_baskets("z*9")]
    with pytest.raises(apriori_sql.LimitError, match=r"2\^30"):
        mine(con, baskets, min_count=1)
    assert mine(con, baskets, min_count=1, max_size=2).itemset_count == 466


def test_the_measures_of_one_rule(con):
    run = mine(con, parse_baskets("pq*3 p q*2 r*4"), min_count=1)
    expected = {
        **{"confidence": "3/4", "lift": "3/2", "leverage": "1/10", "conviction": "2", "jaccard": "1/2"},
        **{"kulczynski": "27/40", "certainty": "1/2", "zhangs_metric": "5/9", "odds_ratio": "6"},
        **{"chi_squared": "5/3", "kappa": "2/5", "imbalance": "1/6", "p_value": "11/42"},
    }
    (actual,) = run.measures.filter("antecedent = ['p']").select(", ".join(expected)).fetchall()
    assert actual == pytest.approx([float(Fraction(value)) for value in expected.values()], rel=1e-12)


def test_transaction_ids_are_scoped_to_their_group(con):
    con.execute("create table transactions (store varchar, transaction_id integer, item varchar)")
    for store_name, text in {"north": "pq*2", "south": "pq r*3"}.items():
        rows = [(store_name, index, item) for index, basket in enumerate(parse_baskets(text)) for item in basket]
        con.executemany("insert into transactions values (?, ?, ?)", rows)
    run = mine(con, by="store", min_support=0.5)
    assert run.itemsets.select("store, items, support").order("all").fetchall() == [
        *[("north", items, 1) for items in (["p"], ["p", "q"], ["q"])],
        ("south", ["r"], 0.75),
    ]
    assert run.groups.fetchall() == [("north", 2, 1, 3, 2), ("south", 4, 2, 1, 0)]


@pytest.mark.parametrize(
    ("baskets", "options", "expected_hint"),
    [
        ("pq p*3 q*2", {}, "--min-confidence 0.333"),
        ("pq*2 pr p*20", {"min_support": 0.5}, "p + q, is in 2 of 23 transactions: try --min-support 0.0869"),
        ("p q r", {"min_support": 0.9}, "No transaction holds two items"),
        ("pq*2", {"min_lift": 2}, "--min-lift"),
    ],
)
def test_run_without_rules_has_a_hint(con, baskets, options, expected_hint):
    run = mine(con, parse_baskets(baskets), **options)
    assert run.rule_count == 0
    assert expected_hint in run.hint


def test_top_reports_its_min_count_or_too_few_rules(con):
    assert mine(con, parse_baskets("pq*5 rs*3 tu"), top=3).notes == ["--top 3 set the minimum support count to 3."]
    assert "only 4 rules" in mine(con, parse_baskets("pq*5 rs*3 tu"), top=5).notes[0]
