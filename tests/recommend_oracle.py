"""Brute-force recommendations, and seeded random runs to compare them with."""

import hashlib
from dataclasses import dataclass
from fractions import Fraction
from itertools import permutations

import oracle
from helpers import create_transactions_table, generate_baskets

from apriori_sql import mine

ITEMS = list("abcdefgh")
TAXONOMY = [("a", "kind=fruit", "aisle=fresh"), ("b", "kind=fruit", "aisle=fresh"), ("c", "kind=fish", "aisle=fresh")]
REASONS = ("rule", "pair", "popular")
CONSTRAINTS = [
    {},
    {},
    {"exclude": ["a", "e"]},
    {"consequent_from": ["b", "d", "e"]},
    {"consequent_has": ["d"]},
    {"antecedent_has": ["d"]},
    {"keep": "closed"},
    {"rules": False},
    {"max_consequent": 1, "min_lift": 1.1},
]


@dataclass
class GroupOracle:
    """The expected rules and recommendations for the `baskets` of one group, mined with `options`."""

    baskets: list
    options: dict
    taxonomy: list

    def __post_init__(self):
        self.baskets, forbidden_pairs = oracle.add_ancestors(self.baskets, self.taxonomy)
        _, self.rules = oracle.mine_itemsets_and_rules(self.baskets, forbidden_pairs, **self.options)
        pair_options = {name: self.options[name] for name in ("min_count", "exclude") if name in self.options}
        self.supports, _ = oracle.mine_itemsets_and_rules(
            self.baskets, forbidden_pairs, max_size=2, rules=False, **pair_options
        )
        self.items = sorted(item for items in self.supports if len(items) == 1 for item in items)

    def add_ancestors(self, basket):
        (extended_basket,), _ = oracle.add_ancestors([set(basket)], self.taxonomy)
        return extended_basket

    def get_support(self, *items):
        """Return the support count of one item or a pair, or 0 if it is not frequent."""
        return self.supports.get(frozenset(items), 0)

    def iter_candidates(self, fill):
        """Yield (reason, antecedent, item, support count, antecedent count, consequent count).

        Candidates come from rules and, if `fill` is true, also from frequent pairs and frequent items.
        """
        for (antecedent, consequent), counts in self.rules.items():
            yield from (("rule", antecedent, item, *counts) for item in consequent)
        if not fill:
            return
        options = self.options
        fallback_items = set(options.get("consequent_has") or options.get("consequent_from") or self.items)
        fallback_items = (fallback_items & set(self.items)) - set(options.get("antecedent_has", ()))
        has_pairs = not options.keys() & {"keep", "antecedent_has", "consequent_has"}
        for basket_item, item in permutations(self.items, 2) if has_pairs else ():
            counts = self.get_support(basket_item, item), self.get_support(basket_item), self.get_support(item)
            lift = Fraction(counts[0] * len(self.baskets), counts[1] * counts[2])
            if item in fallback_items and counts[0] and lift >= Fraction(str(options.get("min_lift", 0))):
                yield "pair", {basket_item}, item, *counts
        for item in fallback_items:
            yield "popular", set(), item, self.get_support(item), len(self.baskets), self.get_support(item)

    def recommend_items(self, basket, limit=None, fill=True, sort="confidence"):
        """Return [(item, confidence, lift, support, antecedent, reason)] in rank order."""
        basket, transaction_count, matches = self.add_ancestors(basket), len(self.baskets), []
        for reason, antecedent, item, count, antecedent_count, consequent_count in self.iter_candidates(fill and limit):
            if antecedent <= basket and item not in basket:
                confidence = Fraction(count, antecedent_count)
                lift = Fraction(count * transaction_count, antecedent_count * consequent_count)
                support = Fraction(count, transaction_count)
                measure_key = (-confidence, -lift, -support) if sort == "confidence" else (-lift, -confidence, -support)
                sort_key = REASONS.index(reason), measure_key, item, len(antecedent), sorted(antecedent)
                recommendation = item, float(confidence), float(lift), float(support), sorted(antecedent), reason
                matches.append((sort_key, recommendation))
        best_by_item = {}
        for _, recommendation in sorted(matches):
            best_by_item.setdefault(recommendation[0], recommendation)
        return list(best_by_item.values())[:limit]

    def get_popular_items(self, basket, limit):
        """Return the `limit` most frequent items that are not in `basket`, excluding taxonomy ancestors."""
        candidates = [item for item in self.items if item not in basket and "=" not in item]
        return sorted(candidates, key=lambda item: -self.get_support(item))[:limit]


def choose_held_out_item(transaction_id, basket):
    """Return the item that `evaluate` removes from `basket` to measure the hit rate."""
    return min(basket, key=lambda item: hashlib.md5(f"{transaction_id}:{item}".encode()).hexdigest())


def create_grouped_table(con, table_name, baskets_by_group):
    """Create a transactions table in which a basket's id is its index in its group."""
    groups = [group for group, baskets in baskets_by_group.items() for _ in baskets]
    all_baskets = [basket for baskets in baskets_by_group.values() for basket in baskets]
    create_transactions_table(con, all_baskets, table_name, groups=groups, repeat=True)


def mine_random_groups(con, rng, seed):
    """Mine random baskets and return {group: GroupOracle}. `seed` selects the constraints, grouping and taxonomy."""
    options = {"min_count": rng.choice([2, 4, 7]), "min_confidence": rng.choice([0.4, 0.7, 0.9])}
    options |= CONSTRAINTS[seed % len(CONSTRAINTS)]
    groups = ["north", None] if seed % 2 else [None]
    taxonomy = TAXONOMY if seed % 4 > 1 else []
    baskets_by_group = {group: [*generate_baskets(rng, ITEMS, 20, 0.35), set(ITEMS)] for group in groups}
    create_grouped_table(con, "transactions", baskets_by_group)
    con.execute("create table kinds (item varchar, kind varchar, aisle varchar)")
    con.executemany("insert into kinds values (?, ?, ?)", [[node.split("=")[-1] for node in row] for row in TAXONOMY])
    mine(con, by="store" if seed % 2 else None, taxonomy="kinds" if taxonomy else None, **options)
    return {group: GroupOracle(baskets, options, taxonomy) for group, baskets in baskets_by_group.items()}


def create_random_carts(con, rng, oracles):
    """Create the table `carts` of new random baskets, and return {group: baskets}.

    They include an item that is not in the run and, if the run is grouped, a group that is not in the run.
    """
    carts = {group: generate_baskets(rng, [*ITEMS[1:], rng.choice("aaz"), "y"], 8, 0.35) for group in oracles}
    if len(oracles) > 1:
        carts["west"] = [{"b", "d"}]
    create_grouped_table(con, "carts", carts)
    return carts
