"""Random baskets, saved in a random way, load as those baskets or raise a question that offers them."""

import csv
import io
import json
import os
import random
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta

import duckdb
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st
from loading_helpers import fetch_baskets, parse_cli_options

import apriori_sql
from apriori_sql.loading.errors import AmbiguousError

EXAMPLES = int(os.environ.get("LOADING_EXAMPLES", "40"))
ROLES = ["id", "item", "items", "slot", "quantity", "price", "date", "customer", "store", "line", "category"]
HEADERS = {
    "English": "Order ID|Product|Items|Item |Qty|Price|Date|Customer|Store|Line|Category",
    "jargon": "ref_doc|what|contents|pos|n|gross|when|who|where|seq|family",
    "opaque": "k1x|w_7|zq|s|amt|p0|dt_|c9|lc|ln_|grp",
    "Russian": "Чек|Товар|Покупки|Товар |Количество|Цена|Дата|Клиент|Магазин|Строка|Группа",
    "Chinese": "订单号|商品名称|清单|商品|数量|单价|日期|顾客|门店|行号|类别",
    "Turkish": "Fiş|Ürün|Sepet|Ürün_|Adet|Fiyat|Tarih|Müşteri|Mağaza|Sira|Reyon",
}
ITEM_WORDS = "tea jam scone coffee bagel juice milk bread soup pie rice oil salt ham egg cod figs nuts thé crème чай 茶"
SAVED_LISTS = {
    "python": repr,
    "json": json.dumps,
    "numpy": lambda items: f"[{' '.join(map(repr, items))}]",
    "r": lambda items: f"c({json.dumps(items, ensure_ascii=False)[1:-1]})",
    "postgres": lambda items: "{" + ",".join(f'"{item}"' if " " in item else item for item in items) + "}",
    **{sign: sign.join for sign in (",", ", ", ";", "|")},
}


@dataclass
class FileSpec:
    layout: str
    language: str
    names: str
    ids: str
    extras: list[str]
    count: int
    delimiter: str
    quoting: int
    line_end: str
    # The long layout: whether an item has one row per unit sold, and the order of the rows.
    repeats_items: bool
    row_order: str
    missing_word: str
    seed: int


FILE_SPECS = st.builds(
    FileSpec,
    layout=st.sampled_from(["long", "long", "list", "basket", "slots", "onehot", "table"]),
    language=st.sampled_from(list(HEADERS)),
    names=st.sampled_from(["words", "words", "phrases", "codes", "numbers"]),
    ids=st.sampled_from(["{}", "T{}", "#{}", "INV-2024-{:05}"]),
    extras=st.lists(st.sampled_from(ROLES[4:]), unique=True, max_size=5),
    count=st.sampled_from([12, 30, 100, 150, 400, 1500]),
    delimiter=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    line_end=st.sampled_from(["\n", "\r\n"]),
    repeats_items=st.sampled_from([False, False, False, True]),
    row_order=st.sampled_from(["by transaction"] * 4 + ["shuffled", "by item"]),
    missing_word=st.sampled_from(["", "", "", "NA", "nan", "NULL", "\\N"]),
    seed=st.integers(0, 2**32),
)


def generate_items(spec, rng):
    names = rng.sample(ITEM_WORDS.split(), rng.randint(6, 20))
    if spec.names == "phrases":
        return [f"{size} {word}" for word in names for size in rng.sample(["big", "small", "fresh", "old"], 2)]
    numbers = rng.sample(range(100, 90_000), rng.randint(8, 60))
    return names if spec.names == "words" else [f"{'SKU-' * (spec.names == 'codes')}{number}" for number in numbers]


def generate_orders(spec, rng, item_names):
    """For each transaction, its items and its facts."""
    weights, number, moment = (
        [1 / (rank + 2) for rank in range(len(item_names))],
        rng.choice([0, 1000]),
        datetime(2024, 3, 1),
    )
    for _ in range(spec.count):
        number += rng.choice([1, 1, 1, 2])
        moment += timedelta(minutes=rng.randint(1, 300))
        metadata = {
            "id": spec.ids.format(number),
            "date": f"{moment:%Y-%m-%d}" if spec.seed % 2 else f"{moment:%d.%m.%Y %H:%M}",
            "customer": f"C{rng.randrange(spec.count // 2)}",
            "store": rng.choice(["north", "south", "airport"]),
        }
        yield list(dict.fromkeys(rng.choices(item_names, weights, k=rng.randint(1, 6)))), metadata


def add_duplicates(spec, rng, items):
    return [item for item in items for _ in range(rng.choice([1, 1, 2, 4]) if spec.repeats_items else 1)]


def generate_file_rows(spec):
    """The rows of a file, and the baskets that they stand for."""
    rng = random.Random(spec.seed)
    item_names, names = generate_items(spec, rng), dict(zip(ROLES, HEADERS[spec.language].split("|"), strict=True))
    given = list(generate_orders(spec, rng, item_names))
    expected = [items for items, _ in given]
    metadata = [role for role in spec.extras if role in ("date", "customer", "store")]
    id_roles = ["id"] * (rng.random() < 0.6)
    if spec.layout == "long":
        roles = rng.sample(["id", "item", *spec.extras], 2 + len(spec.extras))
        item_metadata = {
            item: {"price": f"{rng.randint(50, 900) / 100:.2f}", "category": rng.choice("ABC") + "isle"}
            for item in item_names
        }
        lines = [
            order | item_metadata[item] | {"item": item, "line": line, "quantity": rng.choice([1, 1, 1, 2, 3])}
            for items, order in given
            for line, item in enumerate(add_duplicates(spec, rng, items), 1)
        ]
        if spec.names == "numbers" and spec.missing_word:
            lines.insert(1, lines[0] | {"item": spec.missing_word})
        if spec.row_order == "shuffled":
            rng.shuffle(lines)
        elif spec.row_order == "by item":
            lines.sort(key=lambda line: line["item"])
        return [[names[role] for role in roles], *([line[role] for role in roles] for line in lines)], expected
    if spec.layout == "list":
        roles, save = rng.sample(["id", "items", *metadata], 2 + len(metadata)), rng.choice(list(SAVED_LISTS.values()))
        rows = [[(order | {"items": save(items)})[role] for role in roles] for items, order in given]
        return [[names[role] for role in roles], *rows], expected
    if spec.layout == "basket":
        width = rng.choice([0, max(map(len, expected))])
        return [
            [order[item] for item in id_roles] + items + [""] * (width - len(items)) for items, order in given
        ], expected
    if spec.layout == "slots":
        width, padding = max(map(len, expected)), spec.missing_word
        header = [f"{names['slot']}{index + 1}" for index in range(width)]
        cells = [items + [padding] * (width - len(items)) for items in expected]
    elif spec.layout == "onehot":
        no, *yes = rng.choice([(0, 1), ("False", "True"), ("no", "yes"), ("", "x"), (0, 1, 1, 2, 3), ("nao", "sim")])
        header, cells = (
            item_names,
            [[rng.choice(yes) if item in items else no for item in item_names] for items in expected],
        )
    else:
        header, metadata = [names[role] for role in ("store", "category", "items")], []
        cells = [[rng.choice(item_names[index::3][:5]) for index in range(3)] for _ in given]
        for row in cells[1::7]:
            row[rng.randrange(3)] = spec.missing_word
        expected = [
            [f"{name}={cell}" for name, cell in zip(header, row, strict=True) if cell != spec.missing_word]
            for row in cells
        ]
    roles = id_roles + rng.sample(metadata, len(metadata))
    rows = [[order[role] for role in roles] + row for (_, order), row in zip(given, cells, strict=True)]
    return [[names[role] for role in roles] + header, *rows], expected


def has_clear_evidence(spec):
    """Return True for a file of 100 transactions or more that has none of the traits that justify a question."""
    is_unusual_long = spec.layout == "long" and (spec.repeats_items or spec.row_order != "by transaction")
    return spec.count >= 100 and not is_unusual_long and not (spec.layout == "table" and spec.missing_word)


def test_random_files_give_their_baskets_or_suggest_them(tmp_path):
    path, outcomes = tmp_path / "data.csv", Counter()

    @seed(int(os.environ.get("LOADING_SEED", "13")))
    @settings(max_examples=EXAMPLES, deadline=None, database=None, suppress_health_check=list(HealthCheck))
    @given(FILE_SPECS)
    def check_file(spec):
        rows, expected = generate_file_rows(spec)
        text = io.StringIO()
        csv.writer(text, delimiter=spec.delimiter, quoting=spec.quoting, lineterminator=spec.line_end).writerows(rows)
        path.write_bytes(text.getvalue().encode())

        def loads_expected_baskets(**options):
            with duckdb.connect() as con:
                apriori_sql.load(con, path, **options)
                return fetch_baskets(con) == sorted(map(sorted, expected))

        try:
            assert loads_expected_baskets(), "It was misread."
            outcomes[has_clear_evidence(spec), "read"] += 1
        except AmbiguousError as question:
            assert any(loads_expected_baskets(**parse_cli_options(options)) for _, options in question.suggestions), (
                str(question)
            )
            outcomes[has_clear_evidence(spec), "asked"] += 1

    check_file()
    for is_clear, description in ((True, "With clear evidence"), (False, "Other files")):
        print(f"{description}: {outcomes[is_clear, 'read']} read, {outcomes[is_clear, 'asked']} asked")
    assert outcomes[True, "read"] > 4 * outcomes[True, "asked"]
