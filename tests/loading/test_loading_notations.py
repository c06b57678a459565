"""ARFF, lists in a cell and braces: the notations that have parsers of ours."""

import csv
import io
import json
import os
import random

import duckdb
import numpy as np
import pytest
from loading_helpers import fetch_baskets, format_baskets

import apriori_sql
from apriori_sql import AprioriError

SPECIAL_ITEMS = ["it's", '6" pan', "nuts, salted", "thé", "a\\b", "nan", "[x]", "no\xa0break", "'q\"", "🍵"]
DENSE = "% shop\n@RELATION r\n@attribute 'a' {t}\n@attribute b {no, yes}\n@attribute c {0,1}\n@data\nt,yes,0\n?,?,?\n"
SPARSE = "@relation r\n@attribute a {0,1}\n@attribute b {f,t}\n@attribute c {t}\n@data\n{0 1, 1 t}\n{}\n{2 't'} % c\n"
NOMINAL = (
    "@relation r\n@attribute 'the sky' {'sun, hot', \"it's wet\"}\n@attribute wind {weak,strong}\n"
    "@attribute play {yes,no}\n@data\n'sun, hot', weak, no\n'it\\'s wet',?,yes\n"
)


def format_list_column(*cells):
    text = io.StringIO()
    csv.writer(text).writerows([["id", "items"], *enumerate(cells, 1)])
    return text.getvalue()


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (DENSE, "- ab"),
        (SPARSE, "- ab c"),
        (NOMINAL, "play=nothe sky=sun, hotwind=weak play=yesthe sky=it's wet"),
        ("@relation r\n@attribute a {t}\n@attribute b {t}\n@attribute n {lo,hi}\n@data\nt,?,hi\n", "an=hi"),
        ("@relation r\n@attribute p {lo,hi}\n@attribute q {u,v}\n@data\n{1 v}\n", "p=loq=v"),
    ],
)
def test_arff(con, load, content, expected):
    load(content, "data.arff")
    assert format_baskets(con) == expected


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        (DENSE + "t,yes\n", "line 9 .*2 values, not 3"),
        (DENSE + "t,'yes,0\n", "line 9 .*quote"),
        (DENSE + "t,yes,0,{3}\n", "line 9 .*weight"),
        (DENSE + "t,no,1\n" * 9 + "t,maybe,0\n", "line 18 .*'maybe'"),
        (SPARSE + "{3 t}\n", "line 9 .*below 3"),
        (SPARSE + "{1\n", "line 9 "),
        ("@relation r\n@attribute bag relational\n", "line 2 "),
        ("@relation r\n@attribute a {t}\n", "no @data"),
    ],
    ids=lambda text: text[-12:],
)
def test_bad_arff_names_its_line(load, content, expected_message):
    with pytest.raises(AprioriError, match=expected_message):
        load(content, "data.arff")


@pytest.mark.parametrize(
    "save",
    [
        repr,
        json.dumps,
        lambda items: repr(tuple(items)),
        lambda items: repr(frozenset(items)),
        lambda items: str(np.array(items)),
        lambda items: repr(np.array(items, dtype=object)),
        lambda items: repr(list(np.array(items))),
        lambda items: f"c({json.dumps(items, ensure_ascii=False)[1:-1]})",
        lambda items: f"{{{json.dumps(items, ensure_ascii=False, separators=',:')[1:-1]}}}",
    ],
)
def test_lists_load_as_they_were_before_printing(con, load, save):
    baskets = [SPECIAL_ITEMS, SPECIAL_ITEMS[:2], SPECIAL_ITEMS[2:3], []]
    load(format_list_column(*map(save, baskets)))
    assert fetch_baskets(con) == sorted(map(sorted, baskets))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["['a' nan nan]", "['a', None, 'b']", "{a,NULL}", "[null]"], "- a a ab"),
        (["[1 2]", "[ 1  3]", "[np.int64(1), np.int64(4)]"], "12 13 14"),
        (["[green tea]", "[green tea, x]"], "green tea green teax"),
        (['c("a", "b")', "a", "character(0)", 'c("b", NA)'], "- a ab b"),
    ],
)
def test_bare_elements(con, load, cells, expected):
    load(format_list_column(*cells))
    assert format_baskets(con) == expected


@pytest.mark.parametrize("cell", ["['a', 'b", "['a', 'b]", "[['a'], ['b']]", "['a' ... 'z']"])
def test_a_broken_list_names_its_line(load, cell):
    with pytest.raises(AprioriError, match=r"line 12 .*not a whole, flat list"):
        load(format_list_column(*["['a', 'b']"] * 10, cell))


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        ('a,"b""\r\n2,[c]\r\n3,"d"\r\nb,c,d\r\n', "line 1 .*quote"),
        ("TID,Items\nT1,{a,b}\nT2\n,{a}\n", "line 2 |Say which"),
    ],
)
def test_inputs_found_by_fuzzing_get_clear_errors(load, content, expected_message):
    with pytest.raises(AprioriError, match=expected_message):
        load(content)


SEEDS = [
    DENSE,
    SPARSE,
    NOMINAL,
    format_list_column(repr(SPECIAL_ITEMS), "['a' 'b']", 'c("a")', "{a,b}"),
    "TID,Items\nT1,{a,b}\nT2,{a}\n",
]
SEEDS += ["T1: {a, b}\nT2: {a}\nT3: {b, c}\n", "['a', 'b']\n['a']\n['c']\n"]
SEEDS += [
    "@relation r\n@attribute 'a', {x y z}\n@attribute b, {1}\n@data\n{0 y 1 1}\nx 1\n",
    "'a b',c\n'?',t\nt,'it\\'s'\n",
    "# Baskets\n\n1  2\n1\n",
    '[{"order": 1.10, "items": ["a", 2]}, {"order": 2, "items": [], "x": {"y": 1}}]',
    '{"1": ["a", 1.10], "2": ["a"]}',
]
FUZZ_TOKENS = [
    *"{}[]()'\"\\,;%?@ \t\n\r:0é²\x1f",
    "\\u12",
    "\\ud800",
    "@data",
    "@attribute",
    "9" * 30,
    "'" * 999,
    "[" * 999,
]


@pytest.mark.parametrize("seed", range(int(os.environ.get("LOADING_FUZZ", "50"))))
def test_damaged_text_gives_a_result_or_an_error_of_ours(tmp_path, seed):
    rng = random.Random(seed)
    text = rng.choice(SEEDS)
    for _ in range(rng.randint(1, 4)):
        index = rng.randrange(len(text) + 1)
        text = text[:index] + rng.choice(FUZZ_TOKENS) * rng.randint(0, 1) + text[index + rng.choice([0, 0, 1, 5]) :]
    (tmp_path / "data.txt").write_bytes(text.encode())
    try:
        assert apriori_sql.load(":memory:", tmp_path / "data.txt").distinct_items > 0
    except AprioriError as error:
        assert "data.txt" in str(error)
        # DuckDB's own words are clear only for JSON.
        assert not isinstance(error.__cause__, duckdb.Error) or "JSON" in str(error)


@pytest.mark.parametrize("template", ["```\n{}```", "\n```csv\r\n{}```\n\n", "```csv\n{}"])
@pytest.mark.parametrize(
    "content",
    [
        "tea,jam\ntea\njam,milk,tea\n",
        "1 2 3\n2 3\n1\n",
        "T1: {tea, jam}\nT2: {tea}\nT3: {jam, milk, tea}\n",
        'order,item\n1,"tea, green"\n1,jam\n2,jam\n',
        "sep=;\norder;item\n1;tea\n1;jam\n",
        '["tea", "jam"]\n["tea"]\n',
        DENSE,
    ],
)
def test_a_code_fence_does_not_change_the_result(con, load, template, content):
    expected_report, expected_rows = load(content), con.table("transactions").fetchall()
    assert load(template.format(content), replace=True) == expected_report
    assert con.table("transactions").fetchall() == expected_rows


def test_line_numbers_count_the_code_fence(load):
    with pytest.raises(AprioriError, match="line 5 "):
        load("```csv\norder,item\n1,tea\n1,jam\n2,tea,3\n```\n", transaction="order", item="item")
