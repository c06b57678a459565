"""Writes shop.csv and shop_taxonomy.csv: an invented grocer whose customers shop for a few typical meals."""

import csv
import random
from datetime import date, timedelta
from pathlib import Path

AISLES = {
    "bakery": {"bread": 1.4, "croissants": 2.2, "burger buns": 1.3, "tortillas": 1.6},
    "dairy": {"milk": 1.1, "butter": 2.3, "eggs": 2.6, "cheddar": 3.1, "parmesan": 3.9, "yogurt": 1.2},
    "produce": {"bananas": 1.0, "tomatoes": 1.5, "onions": 0.8, "basil": 0.9, "avocados": 1.9, "limes": 0.7},
    "pantry": {"pasta": 1.2, "olive oil": 5.5, "flour": 1.0, "sugar": 1.1, "jam": 2.0, "cereal": 2.8, "salsa": 1.8},
    "meat": {"minced beef": 4.5, "chicken": 5.2, "bacon": 2.9},
    "drinks": {"coffee": 4.2, "orange juice": 2.1, "red wine": 7.5, "beer": 5.0},
    "till": {"carrier bag": 0.1},
}
MEALS = [
    (0.14, ["bread", "butter", "jam", "coffee", "orange juice", "croissants"]),
    (0.12, ["pasta", "tomatoes", "basil", "parmesan", "olive oil", "red wine"]),
    (0.07, ["tortillas", "chicken", "avocados", "limes", "salsa"]),
    (0.08, ["burger buns", "minced beef", "cheddar", "onions", "beer"]),
    (0.07, ["flour", "sugar", "eggs", "butter"]),
    (0.15, ["cereal", "milk", "bananas", "yogurt"]),
    (0.06, ["bacon", "eggs", "bread"]),
]
PRICES = {product: price for aisle in AISLES.values() for product, price in aisle.items()}


def generate_order_lines(rng: random.Random):
    for order in range(1001, 2501):
        products = {each for chance, meal in MEALS if rng.random() < chance for each in meal if rng.random() < 0.68}
        products |= set(rng.sample(list(PRICES), rng.randint(1, 2)))
        if rng.random() < 0.12 * len(products):
            products.add("carrier bag")
        day, store = date(2026, 3, 1) + timedelta((order - 1001) * 61 // 1500), rng.choice(["north", "south"])
        for product in sorted(products):
            yield order, day, store, product, rng.choice([1, 1, 1, 2, 3]), PRICES[product]


def write_csv(name: str, header: str, rows) -> None:
    with Path(__file__).with_name(name).open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header.split(), *rows])


if __name__ == "__main__":
    write_csv("shop.csv", "order_id date store product quantity price", generate_order_lines(random.Random(1)))
    write_csv("shop_taxonomy.csv", "product aisle", ((each, aisle) for aisle in AISLES for each in AISLES[aisle]))
