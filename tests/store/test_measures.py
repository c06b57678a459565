"""Rule measures. A contingency table is (transaction count, antecedent count, consequent count, support count)."""

import math
import random
from decimal import Decimal, localcontext

import oracle
import pytest
from helpers import parse_baskets

from apriori_sql import mine
from apriori_sql.db.session import Session
from apriori_sql.store import measures


def compute_measures(con, contingency_tables):
    rows = ", ".join(map(str, contingency_tables))
    names = "transactions, antecedent_count, consequent_count, support_count"
    counts = f"(select columns(*)::bigint from (values {rows}) t ({names}))"
    db = Session(con)
    relation = con.sql(f"from {measures.add_measures(db, measures.add_p_value(db, counts))}")
    return [dict(zip(relation.columns, row, strict=True)) for row in relation.fetchall()]


def test_p_value_matches_fishers_exact_test(con):
    contingency_tables = [
        (n, antecedent_count, consequent_count, support)
        for n in range(1, 9)
        for antecedent_count in range(1, n + 1)
        for consequent_count in range(1, n + 1)
        for support in range(
            max(1, antecedent_count + consequent_count - n), min(antecedent_count, consequent_count) + 1
        )
    ]
    rng = random.Random(0)
    for _ in range(150):
        antecedent_count, consequent_count = rng.randint(1, 900), rng.randint(1, 900)
        contingency_tables.append(
            (
                2000,
                antecedent_count,
                consequent_count,
                max(
                    1,
                    min(
                        antecedent_count,
                        consequent_count,
                        round(antecedent_count * consequent_count / 2000 + rng.gauss(0, 25)),
                    ),
                ),
            )
        )
    for table, row in zip(contingency_tables, compute_measures(con, contingency_tables), strict=True):
        assert row["p_value"] == pytest.approx(float(oracle.compute_fisher_p_value(*table)), rel=1e-10, abs=0), table
        assert not any(isinstance(value, float) and math.isnan(value) for value in row.values()), table


def compute_upper_tail(n, antecedent_count, consequent_count, support):
    """Return the hypergeometric P(X >= support), summing terms outwards from `support` with 50-digit precision."""
    # With a support of k, offset + k transactions contain neither side.
    offset = n - antecedent_count - consequent_count
    with localcontext(prec=50):
        upper_sum = lower_sum = Decimal(0)
        term, k = Decimal(1), support
        while term > Decimal("1e-30") * upper_sum:
            upper_sum += term
            term = term * (antecedent_count - k) * (consequent_count - k) / ((k + 1) * (offset + k + 1))
            k += 1
        term, k = Decimal(1), support
        while term > Decimal("1e-30") * lower_sum:
            term = term * k * (offset + k) / ((antecedent_count - k + 1) * (consequent_count - k + 1))
            k -= 1
            lower_sum += term
        return float(upper_sum / (upper_sum + lower_sum))


@pytest.mark.parametrize(
    "table",
    [
        (10**9, 1, 1, 1),
        (10**9, 1000, 5000, 3),
        (10**9, 10**6, 10**6, 1100),
        (10**9, 5 * 10**8, 4 * 10**8, 200_020_000),
        (10**9, 5 * 10**8, 4 * 10**8, 199_995_000),
    ],
)
def test_p_value_and_chi_squared_are_accurate_for_a_billion_transactions(con, table):
    (row,) = compute_measures(con, [table])
    n, antecedent_count, consequent_count, support = table
    assert row["p_value"] == pytest.approx(compute_upper_tail(*table), rel=1e-9, abs=0)
    assert row["chi_squared"] == pytest.approx(
        n
        * (n * support - antecedent_count * consequent_count) ** 2
        / (antecedent_count * consequent_count * (n - antecedent_count) * (n - consequent_count)),
        rel=1e-12,
    )


def test_division_by_zero_gives_infinity_or_null(con):
    run = mine(con, parse_baskets("pqz*2 z"), max_size=2)
    convictions = dict(run.measures.filter("antecedent = ['p']").select("consequent[1], conviction").fetchall())
    assert convictions == {"q": math.inf, "z": None}


def test_every_measure_of_the_view_is_declared(con):
    assert mine(con, [["p"]]).measures.columns[9:] == list(measures.DESCRIPTIONS)
