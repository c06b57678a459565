"""--non-redundant compares a rule with generalizations that lack several items."""

import pytest
from helpers import parse_baskets

from apriori_sql import mine
from apriori_sql.mining.context import MiningContext


@pytest.mark.parametrize("product_type", ["bigint", "hugeint"])
@pytest.mark.parametrize(("extra_baskets", "is_redundant"), [("ay*6", True), ("ay*5", False)])
def test_rule_is_redundant_if_only_an_indirect_generalization_ties(
    con, monkeypatch, product_type, extra_baskets, is_redundant
):
    monkeypatch.setattr(MiningContext, "choose_product_type", lambda *_: product_type)
    # abc => y has confidence 2/3, and each direct generalization at most 1/2. a => y has 8/12 or 7/11.
    baskets = parse_baskets(f"abcy*2 abc ab ac*2 bc {extra_baskets}")
    run = mine(con, baskets, min_count=1, min_confidence=0.1, non_redundant=True)
    rules = run.rules.select("antecedent, consequent").fetchall()
    assert ((["a", "b", "c"], ["y"]) not in rules) == is_redundant
