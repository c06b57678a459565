"""Random data for the mining tests."""


def generate_independent_baskets(rng, basket_count, item_count, mean_length):
    weights = [1 / (item + 5) for item in range(item_count)]
    return [
        rng.choices(range(item_count), weights, k=1 + int(rng.expovariate(1 / mean_length)))
        for _ in range(basket_count)
    ]
