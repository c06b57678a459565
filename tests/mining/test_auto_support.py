"""The minimum count that is chosen when neither --min-support nor --min-count is set."""

import random
from collections import Counter
from itertools import combinations

import pandas as pd
import pytest
from helpers import fetch_results
from mining_helpers import generate_independent_baskets

from apriori_sql import mine
from apriori_sql.mining import auto_support


@pytest.mark.parametrize(
    ("basket_count", "item_count", "mean_length", "options"),
    [
        (9000, 3000, 2, {}),
        (9000, 1500, 9, {}),
        (9000, 3000, 2, {"keep": "closed"}),
        (9000, 30, 2, {}),
        (1500, 3000, 2, {}),
    ],
)
def test_default_min_count_is_halved_until_enough_pairs_are_frequent(
    con, basket_count, item_count, mean_length, options
):
    baskets = [
        set(basket[:12])
        for basket in generate_independent_baskets(random.Random(1), basket_count, item_count, mean_length)
    ]
    item_supports = Counter(item for basket in baskets for item in basket)
    pair_supports = Counter(pair for basket in baskets for pair in combinations(sorted(basket), 2))

    def count_frequent(supports):
        return sum(support >= expected for support in supports.values())

    default_min_count = expected = basket_count // 100
    if 2 * count_frequent(item_supports) < len(item_supports) and count_frequent(pair_supports) < 100:
        while count_frequent(pair_supports) < 1000 and expected // 2 >= 10:
            expected //= 2
    run = mine(con, baskets, **options)
    assert run.groups.select("min_count").fetchall() == [(expected,)]
    assert any("lowered" in note for note in run.notes) == (expected < default_min_count)
    assert f"needed {expected} transactions" in run.summary()


def test_min_count_is_not_lowered_past_max_itemsets_or_with_explicit_min_support(con):
    baskets = [[item] for item in range(7000)] + [list(range(8))] * 12 + [[10, 11]] * 30 + [[-1]] * 958
    assert mine(con, baskets).groups.select("min_count").fetchall() == [(10,)]
    assert mine(con, baskets, max_itemsets=100).groups.select("min_count").fetchall() == [(20,)]
    assert mine(con, baskets, min_support="1%").groups.select("min_count").fetchall() == [(80,)]


@pytest.mark.parametrize("options", [{}, {"join": "kinds", "across": "kind"}, {"taxonomy": "kinds", "exclude": 1}])
def test_pairs_that_chose_the_count_give_the_result_of_a_run_at_that_count(con, get_strategies, options):
    con.execute("create table kinds as select range as item, range % 900 as kind from range(2500)")
    baskets = generate_independent_baskets(random.Random(2), 12_000, 3000, 1.5)
    frame = pd.DataFrame(
        [(index, item) for index, basket in enumerate(baskets) for item in basket or [None]], dtype=object
    )
    con.register("transactions", frame.set_axis(["transaction_id", "item"], axis=1).convert_dtypes())
    run = mine(con, **options)
    assert "pairs for a lower count" in get_strategies()
    ((min_count,),) = run.groups.select("min_count").fetchall()
    assert min_count < 120
    assert fetch_results(run) == fetch_results(mine(con, name="explicit", min_count=min_count, **options))


def test_a_halving_that_gives_too_many_pairs_is_undone(con, monkeypatch):
    baskets = [[item] for item in range(3990)] + [list(range(60))] * 12
    assert mine(con, baskets, max_size=2).groups.select("min_count").fetchall() == [(10,)]
    monkeypatch.setattr(auto_support, "MAX_PAIR_COUNT", 1500)
    assert mine(con, baskets, max_size=2).groups.select("min_count").fetchall() == [(20,)]
