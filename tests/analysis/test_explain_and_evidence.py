"""`explain` and `evidence`, on known cases and compared with the brute-force oracle."""

import logging
import random
import shlex

import oracle
import pytest
from helpers import create_transactions_table, fetch_results, generate_baskets, parse_baskets
from random_options import generate_options

import apriori_sql
from apriori_sql import evidence, explain, mine

ITEMS = list("abcdef")


def mine_random_run(con, rng, **fixed_options):
    baskets = [*generate_baskets(rng, ITEMS, 25, 0.45), set(ITEMS)]
    create_transactions_table(con, baskets, repeat=True)
    options = fixed_options or generate_options(rng, ITEMS)
    return baskets, options, mine(con, **options)


def get_step_verdicts(explanation, step):
    return {
        "".join(row["items"]): (row["support_count"], row["verdict"]) for row in explanation.rows if row["step"] == step
    }


def test_explain_traces_the_textbook_example(con):
    mine(con, parse_baskets("134 235 1235 25"), min_support=0.5, min_confidence=0.7)
    explanation = explain(con, source=parse_baskets("134 235 1235 25"))
    assert (
        get_step_verdicts(explanation, "level 1")["4"]
        == get_step_verdicts(explanation, "level 2")["12"]
        == get_step_verdicts(explanation, "level 2")["15"]
        == (1, "infrequent")
    )
    assert (len(get_step_verdicts(explanation, "level 2")), get_step_verdicts(explanation, "level 3")) == (
        6,
        {"235": (2, "frequent")},
    )
    assert "| {2} => {3, 5} | 2/3 = 66.7% | not confident |" in explanation.markdown()


def test_explain_names_the_subset_that_prunes_a_candidate(con):
    create_transactions_table(con, parse_baskets("pq*2 pr*2"))
    mine(con, min_count=2)
    assert "| {p, q, r} | not counted | pruned: {q, r} is not frequent |" in explain(con).markdown()


@pytest.mark.parametrize("seed", range(20))
def test_explain_agrees_with_the_search(con, seed):
    baskets, _, run = mine_random_run(con, random.Random(seed))
    rows = explain(con, limit=1000).rows
    itemsets, rules = fetch_results(run)
    assert {frozenset(row["items"]): row["support_count"] for row in rows if row["verdict"] == "frequent"} == itemsets
    assert {(frozenset(row["items"]), frozenset(row["consequent"])) for row in rows if row["verdict"] == "rule"} == set(
        rules
    )
    for row in rows:
        items = {*row["items"], *(row["consequent"] or [])}
        assert row["support_count"] == (None if row["verdict"] == "pruned" else oracle.count_support(baskets, items))


def test_explain_limits_the_items_of_a_large_run_and_reports_it(con):
    create_transactions_table(con, [list("abcdefghijklm")] * 2)
    mine(con, rules=False)
    assert "only its 6 most frequent items" in explain(con).headline
    assert get_step_verdicts(explain(con, item=["l", "m"]), "level 2") == {"lm": (2, "frequent")}


@pytest.mark.parametrize("seed", range(25))
def test_diagnosis_has_a_failed_check_exactly_for_missing_rules(con, seed):
    rng = random.Random(seed)
    _, options, run = mine_random_run(con, rng)
    rules = fetch_results(run)[1]
    sampled_items = [rng.sample(ITEMS, 3) for _ in range(3)]
    for antecedent, consequent in [
        *list(rules)[:1],
        *((frozenset(items[1:][: rng.randint(1, 2)]), frozenset(items[:1])) for items in sampled_items),
    ]:
        failed_checks = [
            row for row in explain(con, antecedent=antecedent, consequent=consequent).rows if not row["passes"]
        ]
        assert bool(failed_checks) == ((antecedent, consequent) not in rules), (options, antecedent, consequent)


@pytest.mark.parametrize(
    "options", [{"min_support": 0.9}, {"min_count": 5}, {"min_confidence": 0.9}, {"min_lift": 3}, {"max_size": 1}]
)
def test_remedy_of_a_diagnosis_makes_the_rule_appear(con, options):
    create_transactions_table(con, parse_baskets("pq*2 p q r*3"))
    mine(con, **options)
    (remedy,) = (row["remedy"] for row in explain(con, antecedent="p", consequent="q").rows if not row["passes"])
    option, value = shlex.split(remedy)
    mine(con, **options | {option[2:].replace("-", "_"): value})
    assert explain(con, antecedent="p", consequent="q").headline == "p => q is in the run."


@pytest.mark.parametrize("seed", range(5))
def test_evidence_lists_supporting_and_contradicting_transactions(con, seed):
    baskets, _, run = mine_random_run(con, random.Random(seed), min_count=2, min_confidence=0)
    rule_id, antecedent, consequent = (
        run.measures.order("rule_id desc").limit(1).select("rule_id, antecedent, consequent").fetchall()[0]
    )
    expected = {
        tid: ("supports" if set(consequent) <= basket else "contradicts", sorted(basket))
        for tid, basket in enumerate(baskets)
        if set(antecedent) <= basket
    }
    for rule_options in ({"rule": rule_id}, {"antecedent": antecedent, "consequent": consequent}):
        assert {
            row["transaction_id"]: (row["verdict"], row["items"]) for row in evidence(con, **rule_options)
        } == expected
    assert len(evidence(con, item=antecedent)) == len(expected)


def test_changed_or_missing_source_is_reported(con):
    create_transactions_table(con, parse_baskets("pq*2 p"))
    mine(con)
    assert "changed" not in " ".join(evidence(con, item="p").notes)
    con.execute("update transactions set item = 'r' where transaction_id = 2")
    assert "has changed" in evidence(con, item="p").notes[0]
    con.execute("drop table transactions")
    with pytest.raises(apriori_sql.AprioriError, match="gone"):
        explain(con)
    mine(con, parse_baskets("pq"))
    with pytest.raises(apriori_sql.AprioriError, match="not stored in the database"):
        evidence(con, item="p")


def test_explain_and_evidence_work_per_group(con):
    create_transactions_table(con, parse_baskets("pq*2 pr*3"), groups=["north", "north", None, None, None])
    mine(con, by="store")
    assert len(evidence(con, item="p", group="north")) == 2
    assert get_step_verdicts(explain(con, group="north"), "level 2") == {"pq": (2, "frequent")}
    assert "largest group, NULL" in explain(con).notes[0]


def test_explain_and_evidence_use_ancestors_after_the_taxonomy_is_dropped(con):
    create_transactions_table(con, parse_baskets("ax bx cx y"))
    con.execute("create table kinds as from (values ('a', 'fruit'), ('b', 'fruit'), ('c', 'fruit')) t (item, kind)")
    mine(con, taxonomy="kinds", min_count=2)
    con.execute("drop table kinds")
    assert len(evidence(con, antecedent="kind=fruit", consequent="x")) == 3
    assert "--taxonomy" in explain(con, antecedent="a", consequent="kind=fruit").headline
    assert get_step_verdicts(explain(con), "level 2") == {"kind=fruitx": (3, "frequent")}
    assert evidence(con, item="kind=fruit", limit=1) == [
        {"transaction_id": 0, "verdict": "supports", "items": ["a", "x"]}
    ]


def create_transactions_and_products(con, baskets):
    """Create both tables. Items a and b have the same category (fruit) and the same name (Apple)."""
    create_transactions_table(con, parse_baskets(baskets))
    rows = "('a', 'Apple', 'fruit'), ('b', 'Apple', 'fruit'), ('c', 'Cream', 'dairy')"
    con.execute(f"create table products as from (values {rows}) t (item, name, category)")


def test_explain_joins_again_and_names_across_as_a_cause(con):
    create_transactions_and_products(con, "abc*3 c")
    mine(con, join="products", across="category", min_count=2)
    same_category_verdict = (3, "holds two items of one category")
    assert get_step_verdicts(explain(con), "level 2") == {
        "ab": same_category_verdict,
        "ac": (3, "frequent"),
        "bc": (3, "frequent"),
    }
    diagnosis = explain(con, antecedent=["a", "c"], consequent="b")
    assert diagnosis.headline == "a + c => b is missing because of --across."
    assert [row["finding"] for row in diagnosis.rows if not row["passes"]] == ["a and b are both fruit"]


def test_shared_label_is_rejected_as_ambiguous(con):
    create_transactions_and_products(con, "abc*2 ac c")
    mine(con, join="products", label="name", min_count=2)
    for command in (explain, evidence):
        with pytest.raises(apriori_sql.AprioriError, match="label of several items: a, b"):
            command(con, antecedent="Apple", consequent="Cream")
    assert explain(con, antecedent="Apple (b)", consequent="a").headline == "Apple (b) => Apple (a) is in the run."
    assert set(get_step_verdicts(explain(con), "level 1")) == {"Apple (a)", "Apple (b)", "Cream"}
    assert evidence(con, item="b")[0]["labels"] == ["Apple (a)", "Apple (b)", "Cream"]


def test_a_source_of_other_types_is_compared_by_value(con):
    rows = "(1, 1, date '2024-01-01'), (1, 2, '2024-01-01'), (2, 1, '2024-01-01'), (1, 1, '2024-01-02')"
    con.execute(f"create table transactions as from (values {rows}) t (transaction_id, item, day)")
    con.execute(
        "create view moved as select transaction_id, item::double as item, day::timestamp as day from transactions"
    )
    mine(con, by="day")
    ((rule_id,),) = con.sql("select rule_id from apriori_measures where antecedent = [1]").fetchall()
    assert [row["verdict"] for row in evidence(con, rule=rule_id, source="moved")] == ["supports", "contradicts"]
    assert explain(con, antecedent=1, consequent=2, source="moved").headline.endswith("is in the run.")
    assert get_step_verdicts(explain(con, source="moved"), "level 2") == {"1.02.0": (1, "frequent")}


def test_a_rule_whose_items_are_in_different_groups_has_no_transactions(con):
    create_transactions_table(con, parse_baskets("pq*2 r"), groups=["north", "north", "south"])
    mine(con, by="store")
    assert [row["verdict"] for row in evidence(con, antecedent="p", consequent="r")] == ["contradicts"] * 2
    assert evidence(con, item="r", group="north") == []
    (check,) = explain(con, antecedent="p", consequent="r").rows
    assert check["finding"].startswith("0 of 2 transactions")


def test_diagnosis_uses_the_automatically_lowered_min_count(con):
    con.execute(
        "create table transactions as select n as transaction_id, unnest(if(n < 25, [-1, -2], [n])) as item "
        "from range(4000) t (n)"
    )
    assert mine(con).rule_count == 2
    assert all(row["passes"] for row in explain(con, antecedent=-1, consequent=-2).rows)


def test_diagnosis_names_non_redundant_for_a_rule_with_too_many_generalizations(con):
    items = list("abcdefghijklmnop")
    con.execute("create table transactions (item varchar[])")
    con.executemany("insert into transactions values (?)", [[[*items, "z"]]] * 2 + [[items[:-1]]])
    mine(con, keep="maximal", consequent_has="z", max_consequent=1, non_redundant=True, min_count=2)
    assert explain(con, antecedent=items, consequent="z").headline.endswith("because of --non-redundant.")


def test_explain_stops_when_a_changed_source_has_far_more_itemsets(con):
    create_transactions_table(con, [[item] for item in "abcdefghijklmnopqrstuvwxyz"])
    mine(con, min_count=1)
    create_transactions_table(con, [list("abcdefghijklmnopqrstuvwxyz")])
    assert "too many itemsets to work past level 3" in " ".join(explain(con).notes)


@pytest.mark.parametrize("command", [explain, evidence])
def test_concurrent_writes_do_not_change_the_output(con, monkeypatch, command):
    create_transactions_table(con, parse_baskets("pq*2 p"))
    mine(con)
    expected = repr(command(con, antecedent="p", consequent="q"))
    writer, writes = con.cursor(), []

    def write_before_each_statement(record):
        if writes or "_apriori_item_counts" in record.getMessage():
            writes.append(writer.execute("insert into transactions values (?, 'p', null)", [10 + len(writes)]))
            writer.execute("delete from apriori_rules")

    logger = logging.getLogger("apriori_sql.sql")
    monkeypatch.setattr(logger, "isEnabledFor", lambda level: True)
    monkeypatch.setattr(logger, "filters", [write_before_each_statement])
    assert repr(command(con, antecedent="p", consequent="q")) == expected
    assert len(writes) > 10
