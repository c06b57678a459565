"""`recommend`, the NAME_recommend macro and `evaluate`, compared with the brute-force oracle."""

import random
from fractions import Fraction

import duckdb
import oracle
import pytest
from helpers import parse_baskets
from recommend_oracle import choose_held_out_item, create_random_carts, mine_random_groups

from apriori_sql import evaluate, mine, recommend
from apriori_sql.api import recommending
from apriori_sql.counting.tuning import Tuning


@pytest.fixture(scope="module", params=range(18))
def seed(request):
    return request.param


@pytest.fixture(scope="module")
def con(seed):
    with duckdb.connect() as connection:
        yield connection


@pytest.fixture(scope="module")
def oracles(con, seed):
    return mine_random_groups(con, random.Random(seed), seed)


@pytest.fixture
def rng(seed, monkeypatch):
    """For half of the seeds, force the code paths for large data: basket slices, and lists with or without masks."""
    if seed % 8 >= 4:
        tuning = Tuning(
            max_tidset_rows=400, max_slice_occurrences=60, max_dense_items=0, min_masked_occurrences=seed % 3 * 10**6
        )
        monkeypatch.setattr(recommending, "DEFAULT_TUNING", tuning)
    return random.Random(-seed - 100)


def test_recommendations_for_a_table_match_the_oracle(con, rng, oracles):
    carts = create_random_carts(con, rng, oracles)
    sort = rng.choice(["confidence", "lift"])
    for options in ({"limit": rng.choice([1, 3, 5]), "sort": sort}, rng.choice([{}, {"limit": 2, "fill": False}])):
        result = recommend(con, baskets="carts", **options)
        expected = [
            (tid, rank, *[group] * (len(oracles) > 1), *recommendation)
            for group, group_oracle in oracles.items()
            for tid, cart in enumerate(carts[group])
            for rank, recommendation in enumerate(group_oracle.recommend_items(cart, **options), 1)
        ]
        assert sorted(con.table(result.table).fetchall(), key=str) == sorted(expected, key=str)
        assert result.rows == len(expected)


def test_recommendations_for_one_basket_and_from_the_macro_match_the_oracle(con, rng, oracles):

    def compute_expected(cart, **options):
        return [
            (*[group] * (len(oracles) > 1), *recommendation)
            for group, group_oracle in oracles.items()
            for recommendation in group_oracle.recommend_items(cart, **options)
        ]

    for size in (0, 1, 3):
        cart = rng.sample("abcdefghz", size)
        options = {"limit": rng.choice([2, 6]), "sort": rng.choice(["confidence", "lift"]), "fill": rng.random() < 0.8}
        assert [tuple(row.values()) for row in recommend(con, basket=cart, **options)] == compute_expected(
            cart, **options
        )
        assert con.execute("from apriori_recommend(?)", [cart]).fetchall() == compute_expected(cart)
    assert [tuple(row.values()) for row in recommend(con, basket=cart)] == compute_expected(cart)


def compute_two_sided_p_value(support, antecedent_count, new_support, new_antecedent_count):
    total_antecedent_count, total_support = antecedent_count + new_antecedent_count, support + new_support
    return min(
        2 * oracle.compute_fisher_p_value(total_antecedent_count, antecedent_count, total_support, support),
        2 * oracle.compute_fisher_p_value(total_antecedent_count, new_antecedent_count, total_support, new_support),
        1,
    )


def test_evaluation_matches_the_oracle(con, rng, oracles):
    rule_count = sum(len(group_oracle.rules) for group_oracle in oracles.values())
    evaluate(con, "transactions")
    is_unchanged = (
        "held and (support_count, confidence, lift, 1) = (new_support_count, new_confidence, new_lift, change_p_value)"
    )
    assert con.sql(f"select count(*) filter ({is_unchanged}) from apriori_evaluation").fetchall() == [(rule_count,)]

    carts = create_random_carts(con, rng, oracles)
    distinct_rows_query = "from (select distinct * from carts)"
    assert evaluate(con, query=distinct_rows_query, value="ascii(item)").rows == rule_count
    new_columns = "new_support_count, new_antecedent_count, new_consequent_count, new_transactions, new_value, held"
    columns = f"{'store' if len(oracles) > 1 else 'null'}, antecedent, consequent, change_p_value, {new_columns}"
    for group, antecedent, consequent, p_value, *actual in con.sql(
        f"select {columns} from apriori_evaluation"
    ).fetchall():
        group_oracle, itemset = oracles[group], set(antecedent + consequent)
        new_baskets = list(map(group_oracle.add_ancestors, carts[group]))
        support, antecedent_count, consequent_count = (
            oracle.count_support(new_baskets, set(items)) for items in (itemset, antecedent, consequent)
        )
        containing_carts = [cart for cart in carts[group] if itemset <= group_oracle.add_ancestors(cart)]
        utility = sum(
            ord(item) * len(itemset & group_oracle.add_ancestors({item})) for cart in containing_carts for item in cart
        )
        meets_thresholds = (
            support * len(group_oracle.baskets) >= group_oracle.options["min_count"] * len(new_baskets)
            and support >= Fraction(str(group_oracle.options["min_confidence"])) * antecedent_count
            and support * len(new_baskets)
            >= Fraction(str(group_oracle.options.get("min_lift", 0))) * antecedent_count * consequent_count
        )
        assert actual == [support, antecedent_count, consequent_count, len(new_baskets), utility, meets_thresholds]
        old_counts = group_oracle.rules[frozenset(antecedent), frozenset(consequent)][:2]
        assert p_value == (
            pytest.approx(float(compute_two_sided_p_value(*old_counts, support, antecedent_count)))
            if antecedent_count
            else None
        )


def test_hit_rates_match_the_oracle(con, rng, oracles):
    limit, trials = rng.choice([1, 2, 4]), []
    for group, carts in create_random_carts(con, rng, oracles).items():
        for tid, cart in enumerate(carts):
            if len(cart) > 1:
                held_out, group_oracle = choose_held_out_item(tid, cart), oracles.get(group)
                recommended = (
                    [recommendation[0] for recommendation in group_oracle.recommend_items(cart - {held_out}, limit)]
                    if group_oracle
                    else []
                )
                trials.append(
                    (
                        held_out in recommended,
                        bool(group_oracle) and held_out in group_oracle.get_popular_items(cart - {held_out}, limit),
                    )
                )
    result = evaluate(con, "carts", offers=limit)
    assert [result.hit_rate, result.popular_hit_rate] == [sum(hits) / len(trials) for hits in zip(*trials, strict=True)]
    assert f"each of {len(trials)} baskets" in str(result)


def test_slice_with_too_many_matches_is_split_and_retried(monkeypatch, caplog):
    monkeypatch.setattr(recommending, "DEFAULT_TUNING", Tuning(max_tidset_rows=10))
    with duckdb.connect() as con, caplog.at_level("DEBUG", "apriori_sql.strategies"):
        mine(con, parse_baskets("abcdef"))
        assert recommend(con, baskets=parse_baskets("a abcde*2 b*9")).rows == 5 + 2 + 45
    assert "smaller slices" in caplog.messages


@pytest.mark.parametrize("limit", [1, 101])
def test_basket_that_contains_the_first_candidates_gets_later_ones(con, caplog, limit):
    # Item i is in 140 - i baskets, so popular items rank in ascending order.
    mine(con, [[item] for item in range(120) for _ in range(140 - item)], min_count=1)
    with caplog.at_level("DEBUG", "apriori_sql.strategies"):
        recommend(con, baskets=[list(range(15)), [119]], limit=limit)
    recommended = con.sql("select list(item order by rank) from apriori_recommendations group by transaction_id")
    assert sorted(recommended.fetchall()) == [(list(range(limit)),), (list(range(15, 15 + limit)),)]
    assert "more candidates per antecedent" in caplog.messages
