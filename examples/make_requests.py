"""Write requests.csv: a log of web requests, in which 2% fail at random and two planted causes fail more often."""

import csv
import random
from pathlib import Path

ATTRIBUTES = {
    "region": ["europe", "america", "asia", "africa"],
    "version": ["4.1", "4.2", "4.3"],
    "device": ["phone", "desktop", "tablet"],
    "endpoint": ["search", "product", "cart", "login", "checkout", "profile"],
}


def generate_request(rng: random.Random) -> dict[str, object]:
    request: dict[str, object] = {name: rng.choice(values) for name, values in ATTRIBUTES.items()}
    failure_rate = 0.02
    if request["version"] == "4.3" and request["device"] == "tablet":
        failure_rate = 0.5
    elif request["endpoint"] == "checkout":
        failure_rate = 0.15
    return request | {"status": 503 if rng.random() < failure_rate else 200}


if __name__ == "__main__":
    rng = random.Random(1)
    with Path(__file__).with_name("requests.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, [*ATTRIBUTES, "status"], lineterminator="\n")
        writer.writeheader()
        writer.writerows(generate_request(rng) for _ in range(3000))
