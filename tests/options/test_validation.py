"""Invalid option names, values and combinations raise UsageError."""

import pytest
from helpers import create_transactions_table, parse_baskets

import apriori_sql
from apriori_sql import UsageError, mine


@pytest.mark.parametrize(
    "options",
    [
        {"overwrite": "false"},
        {"rules": "false"},
        {"non_redundant": 1},
        {"name": 5},
        {"keep": 3},
        {"where": True},
        {"min_count": True},
        {"min_support": [0.1]},
        {"exclude": [["p"]]},
        {"save_sql": 3},
    ],
)
def test_option_value_of_the_wrong_type_is_rejected(con, options):
    with pytest.raises(UsageError, match=next(iter(options)).replace("_", "-")):
        mine(con, [["p"]], **options)


@pytest.mark.parametrize("sql", ["lift > 1000) or (true", "true, false", "true) then 1 when (true", "1); select (1"])
def test_where_and_value_must_be_a_single_sql_expression(con, sql):
    create_transactions_table(con, parse_baskets("pq"))
    mine(con)
    for call in (
        lambda: apriori_sql.rules(con, item="p", where=sql),
        lambda: mine(con, where=sql),
        lambda: apriori_sql.evaluate(con, "transactions", value=sql),
    ):
        with pytest.raises(UsageError, match="SQL"):
            call()
    assert len(apriori_sql.rules(con, where="')' != '(' -- )")) == 2


@pytest.mark.parametrize("option", ["max_p_value", "min_lift"])
def test_a_zero_threshold_conflicts_with_no_rules(con, option):
    with pytest.raises(UsageError, match="leave out --no-rules"):
        mine(con, [["p"]], rules=False, **{option: 0})


@pytest.mark.parametrize(
    ("keyword", "expected_message"),
    [
        *[("use_colnames", "Leave it out"), ("max_len", "max_size"), ("min_threshold", "min_confidence")],
        *[("supp", "min_support"), ("conf", "min_confidence")],
    ],
)
def test_keyword_of_another_library_is_rejected_with_its_equivalent(keyword, expected_message):
    with pytest.raises(UsageError, match=expected_message):
        mine([["p"]], **{keyword: 1})
