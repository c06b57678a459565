"""Brute force over Python sets and exact fractions: the definitions that the SQL must agree with."""

from collections import Counter, defaultdict
from fnmatch import fnmatchcase
from fractions import Fraction
from itertools import combinations, permutations
from math import ceil, comb, fsum, log


def iter_subsets(items):
    """Yield every non-empty subset of `items`."""
    for size in range(1, len(items) + 1):
        yield from map(frozenset, combinations(items, size))


def count_support(baskets, items):
    return sum(items <= basket for basket in baskets)


def find_frequent_itemsets(baskets, min_count, is_allowed):
    """Return {itemset: support count}. `is_allowed` must be true for every subset of an allowed itemset."""
    tidsets = defaultdict(set)
    for tid, basket in enumerate(baskets):
        for item in basket:
            tidsets[item].add(tid)
    frequent_items = [item for item, tids in tidsets.items() if len(tids) >= min_count]
    supports, candidates = {}, {frozenset([item]) for item in frequent_items}
    while candidates:
        counts = {items: len(set.intersection(*map(tidsets.get, items))) for items in filter(is_allowed, candidates)}
        level = {items: count for items, count in counts.items() if count >= min_count}
        supports |= level
        candidates = {items | {item} for items in level for item in frequent_items if item not in items}
    return supports


def compute_fisher_p_value(transaction_count, antecedent_count, consequent_count, support_count):
    """Return the one-sided p-value of Fisher's exact test: P(overlap >= support_count) under independence."""
    outcome_count = sum(
        comb(consequent_count, overlap) * comb(transaction_count - consequent_count, antecedent_count - overlap)
        for overlap in range(support_count, min(antecedent_count, consequent_count) + 1)
    )
    return Fraction(outcome_count, comb(transaction_count, antecedent_count))


def add_ancestors(baskets, taxonomy):
    """Return the baskets extended with their items' ancestors, and the pairs that no itemset may contain.

    Each row of `taxonomy` is (item, parent, grandparent, ...).
    """
    forbidden_pairs = {frozenset(pair) for row in taxonomy for pair in combinations(row, 2)}
    extended_baskets = [
        basket | {ancestor for row in taxonomy if row[0] in basket for ancestor in row} for basket in baskets
    ]
    return extended_baskets, forbidden_pairs


def mine_itemsets_and_rules(baskets, forbidden_pairs=(), **options):
    """Return the itemsets and rules that `apriori_sql.mine` must find with the same `options`.

    Itemsets are {itemset: support count}.
    Rules are {(antecedent, consequent): (support count, antecedent count, consequent count)}.
    """
    baskets = [frozenset(basket) for basket in baskets]
    if top := options.pop("top", None):
        lowest_min_count = max(options.pop("min_count", 2), 2)
        for min_count in range(max(len(baskets), lowest_min_count), lowest_min_count - 1, -1):
            itemsets, rules = mine_itemsets_and_rules(baskets, forbidden_pairs, min_count=min_count, **options)
            if len(rules) >= top:
                break
        return itemsets, rules
    min_support = Fraction(str(options.get("min_support", 0 if "min_count" in options else "0.01")))
    min_count = max(ceil(min_support * len(baskets)), options.get("min_count", 1))
    min_confidence = Fraction(str(options.get("min_confidence", "0.5")))
    min_lift = Fraction(str(options.get("min_lift", 0)))

    def can_contain(side, item):
        patterns = options.get(f"{side}_from")
        return not patterns or any(fnmatchcase(str(item), str(pattern)) for pattern in patterns)

    def is_allowed(items):
        return not any(pair <= items for pair in forbidden_pairs) and all(
            item not in options.get("exclude", ())
            and (can_contain("antecedent", item) or can_contain("consequent", item))
            for item in items
        )

    supports = find_frequent_itemsets(baskets, min_count, is_allowed)
    required_antecedent = set(options.get("antecedent_has", ()))
    required_consequent = set(options.get("consequent_has", ()))
    itemsets = {
        items: count
        for items, count in supports.items()
        if required_antecedent | required_consequent <= items
        and len(items) <= options.get("max_size", len(items))
        and _is_kept(items, supports, len(baskets), options.get("keep", "all"))
    }
    rules = {}
    for items, count in itemsets.items() if options.get("rules", True) else ():
        for consequent in iter_subsets(items):
            antecedent = items - consequent
            if (
                antecedent
                and len(consequent) <= options.get("max_consequent", len(items))
                and required_antecedent <= antecedent
                and required_consequent <= consequent
                and all(can_contain("antecedent", item) for item in antecedent)
                and all(can_contain("consequent", item) for item in consequent)
                and Fraction(count, supports[antecedent]) >= min_confidence
                and Fraction(count * len(baskets), supports[antecedent] * supports[consequent]) >= min_lift
            ):
                rules[antecedent, consequent] = count, supports[antecedent], supports[consequent]
    if "max_p_value" in options:
        alpha = Fraction(str(options["max_p_value"]))
        rules = _filter_significant_rules(rules, len(baskets), alpha, options.get("adjust"))
    if options.get("non_redundant"):
        rules = {rule: counts for rule, counts in rules.items() if not _is_redundant(*rule, supports)}
    return itemsets, rules


def _is_kept(items, supports, transaction_count, keep):
    if keep == "generators":
        return all(supports.get(items - {item}, transaction_count) > supports[items] for item in items)
    if keep == "all":
        return True
    superset_supports = [count for itemset, count in supports.items() if itemset > items]
    return not superset_supports if keep == "maximal" else supports[items] not in superset_supports


def _is_redundant(antecedent, consequent, supports):
    def compute_confidence(items):
        return Fraction(supports[items | consequent], supports[items])

    confidence = compute_confidence(antecedent)
    return any(compute_confidence(subset) >= confidence for subset in iter_subsets(antecedent) if subset != antecedent)


def _filter_significant_rules(rules, transaction_count, alpha, adjust):
    p_values = {
        rule: compute_fisher_p_value(transaction_count, antecedent_count, consequent_count, support_count)
        for rule, (support_count, antecedent_count, consequent_count) in rules.items()
    }
    if adjust == "bonferroni":
        alpha /= max(len(rules), 1)
    elif adjust == "fdr":
        ranked = enumerate(sorted(p_values.values()), 1)
        alpha = max((p_value for rank, p_value in ranked if p_value <= alpha * rank / len(rules)), default=-1)
    return {rule: counts for rule, counts in rules.items() if p_values[rule] <= alpha}


def find_same_category_pairs(categories):
    """Return the pairs that --across forbids. `categories` maps each item to its category, or to None."""
    return {
        frozenset((item_a, item_b))
        for item_a, item_b in combinations(categories, 2)
        if categories[item_a] is not None and categories[item_a] == categories[item_b]
    }


def score_pairs(baskets, row_counts, itemsets):
    """Return {pair: (expected count, strength, is_link)} for each pair in `itemsets`.

    `row_counts` has the number of source rows of each basket, including duplicate rows.
    """
    length_buckets = defaultdict(list)
    for basket, length in zip(baskets, row_counts, strict=True):
        length_buckets[length if length < 8 else 7 + (length * length).bit_length()].append((basket, length))
    length_buckets.pop(0, None)
    test_count = comb(sum(len(items) == 1 for items in itemsets), 2)
    scores = {}
    for pair, count in itemsets.items():
        if len(pair) != 2:
            continue
        bucket_expected_count = Fraction(0)
        for bucket in length_buckets.values():
            lengths = [length for _, length in bucket]
            weighted_mean_length = Fraction(sum(length * length for length in lengths), sum(lengths))
            count_a, count_b = (sum(item in basket for basket, _ in bucket) for item in pair)
            bucket_expected_count += Fraction(count_a * count_b, len(bucket)) * (1 - 1 / weighted_mean_length)
        lower_support, higher_support = sorted(count_support(baskets, {item}) for item in pair)
        expected_count = max(bucket_expected_count, Fraction(lower_support * higher_support, len(baskets)))
        # The strength is a signed G statistic over the transactions that contain the less frequent item.
        strength = 0
        if expected_count < lower_support:
            cells = ((count, expected_count), (lower_support - count, lower_support - expected_count))
            g_statistic = 2 * sum(observed * log(observed / expected) for observed, expected in cells if observed)
            strength = -g_statistic if count < expected_count else g_statistic
        is_link = 5 * count >= 6 * expected_count and strength >= 2 * log(test_count / 0.05)
        scores[pair] = float(expected_count), strength, is_link
    return scores


def compute_itemset_totals(items, transactions):
    """Return (customer count, top customer share, value) of the itemset `items`.

    A transaction is (customer or None, rows), and a row is (its item and that item's ancestors, value or None).
    """
    matches = [(customer, rows) for customer, rows in transactions if items <= {i for names, _ in rows for i in names}]
    counts = Counter(customer for customer, _ in matches if customer is not None)
    value = fsum(value or 0 for _, rows in matches for names, value in rows if not items.isdisjoint(names))
    return len(counts), Fraction(max(counts.values(), default=1), len(matches)), value


def find_related_items(baskets, is_allowed=lambda item, related_item: True):
    """Return {item: [(related item, pair count, score)]}, best first. `baskets` are sets, without excluded items."""
    item_weights, pair_weights, pair_counts = Counter(), Counter(), Counter()
    for basket in baskets:
        if len(basket) > 1:
            item_weights.update(dict.fromkeys(basket, Fraction(1, len(basket) - 1)))
            pair_weights.update(dict.fromkeys(permutations(basket, 2), Fraction(1, len(basket) - 1)))
            pair_counts.update(permutations(basket, 2))
    lists = defaultdict(list)
    for (item, related_item), count in pair_counts.items():
        if count >= 2 and is_allowed(item, related_item):
            prior = 60 * item_weights.total() / sum(map(len, baskets))
            ratio = pair_weights[item, related_item] / (item_weights[item] + prior)
            lists[item].append((related_item, count, (ratio / float(item_weights[related_item]) ** 0.2) ** 2))
    return {item: sorted(entries, key=lambda entry: (-entry[2], entry[0]))[:50] for item, entries in lists.items()}


def find_contrasts(transactions, min_support=0.01, max_size=3):
    """Return [(sorted items, target count, other count, strength, coverage)] for (items, is_target, weight) tuples."""

    def sum_weights(rows, items=frozenset()):
        return [
            sum(weight for basket, side, weight in rows if side == is_target and items <= basket)
            for is_target in (1, 0)
        ]

    rows = remaining_rows = [row for row in transactions if row[2]]
    distinct_items = {item for basket, _, _ in rows for item in basket}
    target_total, _ = sum_weights(rows)
    min_count = max(Fraction(str(min_support)) * target_total, 2)
    subsets = {
        frozenset(items)
        for basket, side, _ in rows
        if side
        for size in range(max_size)
        for items in combinations(basket, size + 1)
    }
    candidates = [items for items in subsets if sum_weights(rows, items)[0] >= min_count]
    contrasts = []
    while True:
        totals, passing = sum_weights(remaining_rows), []
        for items in candidates:
            inside = sum_weights(remaining_rows, items)
            outside = [total - count for total, count in zip(totals, inside, strict=True)]
            strength = 2 * fsum(
                count * log(Fraction(count * sum(totals), sum(counts) * total))
                for counts in (inside, outside)
                for count, total in zip(counts, totals, strict=True)
                if count
            )
            if (
                5 * inside[0] * totals[1] >= 6 * inside[1] * totals[0]
                and strength >= 2 * log(comb(len(distinct_items), len(items)) * max_size / 0.05)
                and (not contrasts or strength >= 0.02 * contrasts[0][3])
            ):
                passing.append((len(items), -strength, sorted(items)))
        if not passing:
            return contrasts
        max_strength = max(-negated for _, negated, _ in passing)
        _, negated_strength, items = min(entry for entry in passing if -entry[1] >= 0.97 * max_strength)
        remaining_rows = [row for row in remaining_rows if not set(items) <= row[0]]
        coverage = 1 - sum_weights(remaining_rows)[0] / target_total
        contrasts.append((items, *sum_weights(rows, frozenset(items)), -negated_strength, coverage))


def select_bundles(itemsets, pair_scores):
    """Return [(sorted items, support count, strength)] in rank order. `pair_scores` is the result of `score_pairs`."""
    cliques = []
    for items, count in itemsets.items():
        scores = [pair_scores[frozenset(pair)] for pair in combinations(items, 2)]
        if scores and all(is_link for _, _, is_link in scores):
            cliques.append((sorted(items), count, fsum(strength for _, strength, _ in scores)))
    bundles = []
    for items, count, strength in sorted(cliques, key=lambda clique: (-round(clique[2], 7), clique[0])):
        overlaps = [set(items) & set(bundle_items) for bundle_items, _, _ in bundles]
        if all(len(overlap) < 2 for overlap in overlaps) and 2 * len(set().union(*overlaps)) <= len(items):
            bundles.append((items, count, strength))
    return bundles[:100]
