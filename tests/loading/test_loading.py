"""Files as people save them."""

import csv
import gzip
import io
import random
import shlex
from datetime import date

import duckdb
import openpyxl
import pytest
from helpers import list_table_names
from loading_helpers import WORDS, fetch_baskets, format_baskets

import apriori_sql
from apriori_sql import AprioriError


def format_rows(rng, layout, baskets):
    """The rows of a file in this layout, and the baskets that they stand for."""
    if layout == "long":
        return [
            ["Order ID", "Product", "Qty"],
            *([number, item, 2] for number, basket in enumerate(baskets) for item in basket),
        ], baskets
    if layout == "basket":
        width = rng.choice([0, len(WORDS)])
        rows = [basket + [""] * (width - len(basket)) for basket in baskets]
        return ([[f"T{number}", *row] for number, row in enumerate(rows)] if rng.random() < 0.5 else rows), baskets
    if layout == "onehot":
        no, yes = rng.choice([(0, 1), ("FALSE", "TRUE"), ("no", "yes"), ("", "x"), (0, 3), ("0.0", "1.0")])
        baskets = [*baskets, []]
        return [
            ["id", *WORDS],
            *(
                [number + 10, *(yes if item in basket else no for item in WORDS)]
                for number, basket in enumerate(baskets)
            ),
        ], baskets
    records = [[rng.choice(WORDS[:4]), rng.choice(WORDS[4:8]), rng.choice(WORDS[8:])] for _ in baskets]
    return [["colour", "shape", "origin"], *records], [
        [f"colour={a}", f"shape={b}", f"origin={c}"] for a, b, c in records
    ]


@pytest.mark.parametrize("seed", range(24))
def test_random_baskets_load_back_the_same(con, load, seed):
    rng = random.Random(seed)
    layout = ["long", "basket", "onehot", "table"][seed % 4]
    rows, expected = format_rows(rng, layout, [rng.sample(WORDS, rng.randint(1, 6)) for _ in range(30)])
    rows.insert(rng.randrange(2, len(rows)), [])
    if layout != "basket" and rng.random() < 0.5:
        rows[:0] = [["Sales in March"], []]
    text = io.StringIO()
    style = {"delimiter": rng.choice(",;\t|"), "lineterminator": rng.choice(["\n", "\r\n", "\r"])}
    csv.writer(text, quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), **style).writerows(rows)
    content = text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig"]))
    # In a table, NA and null are values only if an option says so.
    options = {"padding": "none"} if layout == "table" else {}
    report = load(gzip.compress(content) if rng.random() < 0.3 else content, **options)
    assert (report.layout, fetch_baskets(con)) == (layout, sorted(map(sorted, expected)))


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("order,item\n1,a\n1,b\n2,a\n", "a ab"),
        ("ORDER_ID , Item \n 1, a\r\n\n1 ,b \n,\n   \n2,\ta\r", "a ab"),
        ("sep=;\norder;item;\n1;a;\n1;b;\n2;a;\n", "a ab"),
        ("Report,,\nPrinted:,today,\n,,\norder,item,qty\n1,a,1\n1,b,1\n2,a,1\nTotal,,3\n", "a ab"),
        ("order,item\n1,a\n1,b\norder,item\n2,a\n", "a ab"),
        ('order,item,note\n1,a,"two\nlines"\n1,b,\n2,a,\n', "a ab"),
        ("order,item,qty,price\n,,-,$\n1,a,1,2.5\n1,b,1,3\n2,a,2,2.5\n3,b,1,3\n", "a ab b"),
        ("1,a\n1,b\n2,a\n", "a ab"),
        ("nr,ding\n1,a\n1,b\n2,a\n", "a ab"),
        ('order,items\n1,"a, b"\n2,a\n', "a ab"),
        ("order,items\n1,\"['a', 'b']\"\n2,['a']\n3,[]\n", "- a ab"),
        ("order,item\n1,a\n1,b\n2,\n", "- ab"),
        ('"a,b"\n"a,c"\n"a"\n', "a ab ac"),
        ("item1,item2\na,b\na,\n", "a ab"),
        ("tid,item1,item2\n1,a,b\n2,a,\n", "a ab"),
        ("id,items\n1,a,b\n2,a\n", "a ab"),
        ("0,1,2\na,b,c\na,,\n", "a abc"),
        ("Baskets of March\n\na,b\na\n", "a ab"),
        ("a\n" * 3000 + "a,b,c,d,e\n", "a " * 3000 + "abcde"),
        ("sep=;\n# exported: today\na;b\na\n", "a ab"),
        ("date,a,b\na,b\nb\n", "ab abdate b"),
        ("a,,b\nTRUE,0,TRUE\nTRUE,1,FALSE\n", "a ab"),
        ('TID,Items\n1,"{a, b}"\n2,"{a}"\n', "a ab"),
        ("TID,Items\nT1,{a,b}\nT2,{a}\n", "a ab"),
        ("T1: a, b\nT2: a, c\nT3: a\n", "a ab ac"),
        ("TID,Items\n1,1 3 4\n2,2 3\n", "134 23"),
        ("order,item\n1,whole milk\n2,skimmed milk\n", "skimmed milk whole milk"),
        ("id,a,b\n1,a,\n2,a,b\n", "a ab"),
        ("1 2 \n1\n1  3\t4\n", "1 12 134"),
        ("@CONVERTED_FROM_TEXT\n@ITEM=1=a\n@ITEM=2= b\n1 2\n# note\n1 3\n", "3a ab"),
        (",a,b\n0,True,True\n1,True,False\n2,False,False\n", "- a ab"),
        ("id,a,b,c\n1,1E+00,1,0\n2,0E+00,0,1\n3,1E+00,0,0\n", "a ab c"),
        ("order,item\n1,a\n2,\uff41\n3,a\n", "a a a"),
        ('order,item,"unit\nprice"\n1,a,2\n1,b,3\n2,a,2\n', "a ab"),
        ('"Sales\nMarch",,\n\norder,item,"a\r\n\r\nb"\n1,a,2\n1,b,3\n2,a,2\n', "a ab"),
        ('\ufeff"order",item\n1,a\n1,b\n\ufeff"order",item\n2,a\n', "a ab"),
        ("order,item\n1,a\n1\u3000,b\u3000\n2,a\n", "a ab"),
        ("a,b\n3,2\n1,0\n0,5\n", "a ab b"),
        ("date,a,b,c\n2024-01-01,1,1,0\n2024-01-01,1,0,0\n", "a ab"),
        ('[["a", "b"], ["a"]]', "a ab"),
        ('["a", "b"]\n["a"]\n', "a ab"),
        ('[{"order": 1, "item": "a"}, {"order": 1, "item": 7}, {"order": 2, "item": " a"}]', "7a a"),
        ('{"id": 1, "items": ["a", "b"]}\n{"id": 2, "items": []}\n', "- ab"),
    ],
    ids=lambda text: text[:30],
)
def test_files_that_need_no_option(con, load, content, expected):
    load(content, "data.jsonl" if content.startswith('["') else "data[1].csv")
    assert format_baskets(con) == expected


@pytest.mark.parametrize(
    ("content", "expected_baskets"),
    [
        ("member,date,item\n1,2024-01-01,a\n1,2024-01-02,b\n", ["a b", "ab"]),
        ("order,invoice,item\n1,1,a\n1,2,b\n", ["ab", "a b"]),
        ("100,1,3\n200,2\n300,1\n400,2\n", ["1 13 2 2", "11003 1300 2200 2400"]),
        ("p,q\na,b\na,c\n", ["p=aq=b p=aq=c", "ab ac pq"]),
        ("p,a\np,b\nq,a\nq,c\n", ["ab ac", "ap aq bp cq"]),
        ("a b\na c\n", ["ab ac", "a b a c"]),
        ("1,7\n2,8\n3,7\n4,9\n", ["7 7 8 9", "17 28 37 49"]),
        ("order,item\n1,a|b\n1,a\n2,b\n", ["ab b", "aa|b b"]),
    ],
)
def test_each_plausible_reading_gets_a_command_that_works(cli, tmp_path, monkeypatch, content, expected_baskets):
    (tmp_path / "data.csv").write_text(content)
    monkeypatch.setattr("sys.argv", ["apriori-sql", "load", "shop.duckdb", "data.csv"])
    message = cli("load", "shop.duckdb", "data.csv", code=1).stderr
    assert not (tmp_path / "shop.duckdb").exists()
    with pytest.raises(AprioriError) as raised:
        apriori_sql.load(":memory:", "data.csv")
    loaded = []
    for _, options in raised.value.suggestions:
        assert f"apriori-sql load shop.duckdb data.csv {shlex.join(options)}" in message
        cli("mine", "shop.duckdb", "--file", "data.csv", *options)
        cli("load", "shop.duckdb", "data.csv", "--replace", *options)
        with duckdb.connect("shop.duckdb") as con:
            loaded.append(format_baskets(con))
    assert set(expected_baskets) <= set(loaded)


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        ("order,item,qty\n" + "1,a,1\n" * 3000 + "2,b,1,extra\n", "line 3,002"),
        ("order,item,qty\n1,a,1\n2\n3,b,1\n", "line 3"),
        ('order,item\n1,a\n2,"b\n3,c\n', "line 3"),
        ('a,b\na,"b\nc\n', "line 2"),
        ("a,b\n" + "1,0\n0,1\n" * 600 + "1,maybe\n", "line 1,202"),
        ("order,item\n1,thé\n".encode("cp1252"), "--encoding"),
        ("order,item\n1,a\n".encode("utf-16"), "--encoding"),
        (gzip.compress(b"order,item\n1,a\n" * 99, mtime=0)[:-9], "incomplete"),
        ("id,a,b,c\n1,1,0,1\n2,#DIV/0!,1,0\n3,0,1,1\n4,1,0,0\n", "line 3.*under 'a'"),
        ("order,item\n", "no rows"),
        ("", "no rows"),
        ("order,item\n1,\n1,\n", "no items"),
        ("a," * 3_000_000, "limit of 4,000,000"),
        (",".join(f"p{n}" for n in range(20_001)) + "\n" + "0," * 20_000 + "1\n", "limit is 20,000"),
    ],
    ids=lambda text: str(text)[:30],
)
def test_a_malformed_file_names_the_cause_and_changes_nothing(con, load, content, expected_message):
    load("order,item\n1,z\n")
    with pytest.raises(AprioriError, match=expected_message):
        load(content, replace=True)
    assert (format_baskets(con), list_table_names(con)) == ("z", {"transactions"})


def test_another_encoding_and_standard_input(con, load, cli):
    load("order;item\n1;thé\n".encode("cp1252"), encoding="cp1252")
    assert format_baskets(con) == "thé"
    assert "1: a, b" in cli("load", "shop.duckdb", "-", input="a,b\na\n").stdout


def test_parquet_and_a_workbook(con, load, tmp_path):
    con.execute(f"copy (from (values (1, 'a', 1.5), (1, 'b', 2)) t (basket, sku, price)) to '{tmp_path}/x.parquet'")
    apriori_sql.load(con, tmp_path / "x.parquet")
    assert format_baskets(con) == "ab"
    workbook = openpyxl.Workbook()
    workbook.active.append(["Read me"])
    for name, item in (("March", "007"), ("April", 5)):
        sheet = workbook.create_sheet(name)
        for row in (["Sales"], [], [None, "order", "day", "item"], [None, 1, date(2024, 3, 4), item]):
            sheet.append(row)
    workbook.save(tmp_path / "x.xlsx")
    with pytest.raises(AprioriError, match="--sheet March or --sheet April"):
        apriori_sql.load(con, tmp_path / "x.xlsx", replace=True)
    apriori_sql.load(con, tmp_path / "x.xlsx", replace=True, sheet="march")
    assert con.sql("select transaction_id, item, day from transactions").fetchall() == [(1, "007", date(2024, 3, 4))]


def test_a_wide_one_hot_file(con, load):
    rows = [
        [f"p{number}" for number in range(300)],
        *([str(int(number == row)) for number in range(300)] for row in (7, 299)),
    ]
    load("\n".join(map(",".join, rows)))
    assert format_baskets(con) == "p299 p7"


def test_the_files_own_columns_stay_typed(con, load):
    report = load(
        "order;item;Quantity;price;day;zip;gift\n1;a;-2;1,5;31.01.2024;01234;TRUE\n1;b;1;2;1.2.2024;99999;false\n"
    )
    assert con.sql("select * exclude (transaction_id, item) from transactions").fetchall() == [
        (1, -2, 1.5, date(2024, 1, 31), "01234", True),
        (1, 1, 2.0, date(2024, 2, 1), "99999", False),
    ]
    assert "--where 'Quantity > 0'" in str(report)
