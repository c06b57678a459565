"""Seeded random combinations of the options of `mine`."""


def generate_options(rng, items):
    left, right, excluded, *others = rng.sample(items, len(items))
    possible = {
        "min_confidence": (0.8, rng.choice([0, 0.3, 0.6, 0.75, 1])),
        "min_lift": (0.2, rng.choice([1, 1.25])),
        "max_size": (0.3, rng.choice([2, 3, 4])),
        "max_consequent": (0.3, rng.choice([1, 2])),
        "keep": (0.5, rng.choice(["closed", "maximal", "generators"])),
        "exclude": (0.2, [excluded]),
        "antecedent_has": (0.2, [left]),
        "consequent_has": (0.2, [right]),
        "antecedent_from": (0.2, [left, *rng.sample(items, 3)]),
        "consequent_from": (0.2, [right, *others[: rng.randrange(3)]]),
        "non_redundant": (0.25, True),
        "max_p_value": (0.2, rng.choice([0.0513, 0.3127])),
    }
    options = {name: value for name, (chance, value) in possible.items() if rng.random() < chance}
    if rng.random() < 0.2 and options.get("keep") != "maximal":
        return options | {"top": rng.choice([1, 5, 30])} | rng.choice([{}, {}, {"min_count": 4}])
    if "max_p_value" in options:
        options["adjust"] = rng.choice(["none", "bonferroni", "fdr"])
    return options | rng.choice([{"min_support": 0.1}, {"min_count": 2}, {"min_support": 0.2, "min_count": 3}])
