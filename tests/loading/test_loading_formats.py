"""Every file format keeps its values as typed, and directories, globs and standard input work as files."""

import io
import json
import os
import sys
from datetime import date
from hashlib import sha256

import openpyxl
import pytest
from loading_helpers import WORDS, fetch_baskets, format_baskets, load_each_suggestion, parse_cli_options

import apriori_sql
from apriori_sql import AprioriError
from apriori_sql.loading.errors import AmbiguousError

LONG = {"transaction": "order", "item": "item"}
# JSON tokens that DuckDB's type inference would alter or merge.
JSON_TOKENS = {
    "numbers": ["1.10", "1.1", "1e3", "-0.50", "12345678901234567890123", "12345678901234567890124"],
    "dates": ['"12-3-4"', '"12-03-04"', '"2024-1-2"'],
    "times": ['"10:30"', '"10:30:00"'],
    "uuids": ['"550E8400-E29B-41D4-A716-446655440000"', '"550e8400e29b41d4a716446655440000"'],
    "mixed": ['"a \\"1\\" 2"', "7", '"007"', '"\\\\"', "2.50", "true", '"NaN"', '"é 5"'],
}


def fetch_table(con):
    rows = con.sql("from transactions")
    return rows.columns, list(map(str, rows.types)), rows.fetchall()


def write_parquet(con, path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    con.sql(f'from (values {rows}) t ("order", item)').write_parquet(str(path))


@pytest.mark.parametrize("kind", JSON_TOKENS)
@pytest.mark.parametrize("template", ['[{{"order": 1, "items": [{}]}}]', "[[{}]]", '{{"1": [{}], "2": [null]}}'])
def test_json_list_elements_survive_as_typed(con, load, kind, template):
    content = ", ".join(JSON_TOKENS[kind])
    load(template.format(content), "data.json")
    values = json.loads(f"[{content}]", parse_int=str, parse_float=str)
    assert fetch_baskets(con)[-1] == sorted("true" if value is True else value for value in values)


@pytest.mark.parametrize("kind", ["numbers", "dates", "times", "uuids"])
def test_json_ids_and_items_equal_those_of_csv(con, load, kind):
    rows = [(98765432109876543210 + index // 2, token) for index, token in enumerate(JSON_TOKENS[kind])]
    load("order,item\n" + "".join(f"{order},{item}\n" for order, item in rows), **LONG)
    expected = fetch_table(con)
    load("".join(f'{{"order": {order}, "item": {item}}}\n' for order, item in rows), "data.jsonl", replace=True, **LONG)
    assert fetch_table(con) == expected


def test_other_json_columns_are_typed_like_those_of_csv(con, load):
    record = {"order": 1, "item": "a", "quantity": 2, "price": 1.5, "day": "2024-01-31", "zip": "01234", "gift": True}
    load(json.dumps([record | {"customer": {"name": "x"}}]), "data.json", **LONG)
    rows = con.sql("select quantity, price, day, zip, gift, customer.name from transactions").fetchall()
    assert rows == [(2, 1.5, date(2024, 1, 31), "01234", True, "x")]


def test_json_nan_is_a_missing_value(con, load):
    load('[{"order": 1, "item": "a"}, {"order": 1, "item": NaN}, {"order": NaN, "item": "b"}]', "data.json", **LONG)
    assert con.sql("select transaction_id, item from transactions").fetchall() == [(1, "a"), (1, None), (None, "b")]


def test_an_object_of_unequal_lists_is_baskets(con, load):
    load(json.dumps({"Guest 1": WORDS, "guest 1": ["milk"], "007": []}, indent=1), "data.json")
    assert fetch_baskets(con) == [[], sorted(WORDS), ["milk"]]
    assert con.sql("select list(distinct transaction_id order by transaction_id) from transactions").fetchall() == [
        (["007", "Guest 1", "guest 1"],)
    ]


def test_an_object_of_equal_lists_is_a_question(con, load):
    content = '{"order": [1, 1, 2], "item": ["a", "b", "a"]}'
    with pytest.raises(AmbiguousError, match="baskets or columns") as question:
        load(content, "data.json")
    results = []
    for _, arguments in question.value.suggestions:
        load(content, "data.json", replace=True, **parse_cli_options(arguments))
        results.append(format_baskets(con))
    assert results == ["12 ab", "a ab"]


@pytest.mark.parametrize("pattern", ["", "*", "**", "*/*.parquet", "**/*"])
def test_partition_directories_are_columns(con, tmp_path, pattern):
    lake = tmp_path / "lake[1]"
    for order, value in enumerate(["007", "7", "a%2Fb's", "__HIVE_DEFAULT_PARTITION__"]):
        write_parquet(con, lake / f"store={value}" / "part.parquet", f"({order}, 'a')")
    write_parquet(con, lake / "_temporary" / "part.parquet", "(9, 'z')")
    (lake / "_SUCCESS").touch()
    (lake / "store=7" / ".part.parquet.crc").touch()
    apriori_sql.load(con, lake / pattern, **LONG)
    rows = con.sql("select transaction_id, store from transactions order by all").fetchall()
    assert rows == [(0, "007"), (1, "7"), (2, "a/b's"), (3, None)]


def test_partitions_of_separate_files_are_columns_and_part_of_the_digest(con, tmp_path):
    paths = [tmp_path / "year=2024" / f"store={store}" / "item=x" / "part.parquet" for store in ("007", "7")]
    for path in paths:
        write_parquet(con, path, "(1, 'a')")
    apriori_sql.load(con, paths, append=True, transaction=["store", "order"], item="item")
    rows = con.sql("select transaction_id, item, year, store from transactions").fetchall()
    assert rows == [("007|1", "a", 2024, "007"), ("7|1", "a", 2024, "7")]


def test_the_digest_of_a_directory_covers_every_part(con, tmp_path):
    def append_directory():
        return apriori_sql.load(con, tmp_path / "lake", append=True, **LONG).rows

    for store in "ab":
        write_parquet(con, tmp_path / f"lake/store={store}/part.parquet", "(1, 'a')")
    assert [append_directory(), append_directory()] == [2, 2]
    (tmp_path / "lake/store=b").rename(tmp_path / "lake/store=c")
    assert append_directory() == 3
    write_parquet(con, tmp_path / "lake/store=c/part.parquet", "(1, 'b')")
    assert append_directory() == 4


@pytest.mark.parametrize("has_directory_digest", [False, True])
def test_an_append_of_a_grown_directory_adds_only_its_new_files(con, tmp_path, has_directory_digest):
    def write_part(name, order):
        path = tmp_path / "lake" / f"{name}.parquet"
        write_parquet(con, path, f"({order}, 'a')")
        os.utime(path, (order, order))
        return sha256(path.read_bytes()).hexdigest()

    def append_directory(**options):
        return apriori_sql.load(con, tmp_path / "lake", append=True, **LONG, **options)

    digests = sorted([write_part("b", 1), write_part("d", 2)])
    append_directory()
    if has_directory_digest:
        ((comment,),) = con.sql("select comment from duckdb_tables() where table_name = 'transactions'").fetchall()
        file_digests = json.dumps([digest[:20] for digest in digests])
        assert file_digests in comment
        comment = comment.replace(file_digests, json.dumps([sha256("".join(digests).encode()).hexdigest()[:20]]))
        con.execute(f"comment on table transactions is $${comment}$$")
    assert append_directory().rows == 2
    write_part("c", 3)
    assert "already holds the content of 2 files of" in str(append_directory())
    write_part("a", 4)
    assert [append_directory().rows, append_directory().rows] == [4, 4]
    assert con.sql("select transaction_id from transactions").fetchall() == [(1,), (2,), (3,), (4,)]
    assert append_directory(again=True).rows == 8


@pytest.mark.parametrize("pattern", ["", "*.csv"])
def test_a_directory_of_text_files_expands_to_them(con, tmp_path, pattern):
    (tmp_path / "1.csv").write_text("order,item\n1,a\n1,b\n")
    (tmp_path / "2.csv").write_text("order;item\n2;a\n")
    apriori_sql.load(con, tmp_path / pattern)
    assert format_baskets(con) == "a ab"


@pytest.mark.parametrize(
    ("names", "expected_message"),
    [
        (["_SUCCESS"], "no data files"),
        (["a.csv", "README.md"], r"several types: \.csv, \.md.*glob"),
        (["a.parquet", "_delta_log/0.json"], "Delta Lake"),
    ],
)
def test_directories_that_are_refused(con, tmp_path, names, expected_message):
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("a,b\n")
    with pytest.raises(AprioriError, match=expected_message):
        apriori_sql.load(con, tmp_path)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("@attribute 'a', {'1'}\n@attribute b,{1}\n@attribute c , numeric\n@data\n'1',?,1,\n?,1,0\n", "ac b"),
        ("@attribute x {a b c}\n@attribute y {'u v' w, z}\n@data\n{1 w}\n{0 b}\n{0 c 1 z}\n", "x=ay=w x=by=u v x=cy=z"),
        ("@attribute x {a b}\n@attribute y {u v}\n@attribute z {p q}\n@data\na u, q % note\n", "x=ay=uz=q"),
        ("@attribute x {whole milk, tea}\n@attribute y {u, v}\n@data\nwhole milk, u\n", "x=whole milky=u"),
    ],
)
def test_commas_and_spaces_separate_arff_tokens(con, load, content, expected):
    load(f"@relation r\n{content}", "data.arff")
    assert format_baskets(con) == expected


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("'a b',c,'it\\'s, \\\"x\\\"'\n'?',t,t\nt,'?','?'\nt,t,?\n", [["a b"], ["a b", "c"], ["c", 'it\'s, "x"']]),
        ("order,item\n1,'whole milk'\n1,tea\n2,tea\n", [["tea"], ["tea", "whole milk"]]),
        ("order,item\n1,'n' roll\n1,it's\n2,'a b'\n", [["'a b'"], ["'n' roll", "it's"]]),
        ("order,item,note\n1,'tis,dogs'\n1,tea,x\n2,tea,y\n", [["'tis", "tea"], ["tea"]]),
        ("order,item\n1,'a'\n1,a\n2,a\n", [["'a'", "a"], ["a"]]),
    ],
)
def test_single_quotes_are_removed_only_from_weka_csv(con, load, content, expected):
    load(content)
    assert fetch_baskets(con) == expected


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_a_hidden_sheet_is_read_only_by_name(con, tmp_path, state):
    workbook = openpyxl.Workbook()
    workbook.create_sheet("Old").sheet_state = state
    for sheet, item in zip(workbook, "bc", strict=True):
        for row in (["order", "item"], [1, "a"], [1, item]):
            sheet.append(row)
    workbook.save(tmp_path / "x.xlsx")
    apriori_sql.load(con, tmp_path / "x.xlsx")
    assert format_baskets(con) == "ab"
    apriori_sql.load(con, tmp_path / "x.xlsx", sheet="Old", replace=True)
    assert format_baskets(con) == "ac"


@pytest.mark.parametrize("comments", ["# Baskets\n# One a line, with blanks\n\n", "# Baskets; March, April\n"])
def test_comments_do_not_affect_the_delimiter(con, tmp_path, comments):
    lines = ["tea   scone  jam", "tea   scone", "jam", "scone jam", "tea   jam"] * 2
    (tmp_path / "data.txt").write_text(comments + "\n".join(lines))
    assert sorted(sorted(line.split()) for line in lines) in load_each_suggestion(con, tmp_path / "data.txt")


@pytest.mark.parametrize(
    "content", ["[('a', 'b'), ('a',)]", "[['a', 'b'],\n ['a']]", "[{'a', 'b'}, {'a'}]", "baskets = [(1, 2), (1,)]"]
)
def test_a_printed_list_of_baskets_is_refused(load, content):
    with pytest.raises(AprioriError, match=r"one printed Python list.*json\.dump"):
        load(content, "data.txt")


def test_a_decoding_error_names_code_pages_by_region(con, load):
    content = "order,item\n1,茶\n".encode("gbk")
    with pytest.raises(AprioriError, match=r"line 2 .*cp1252 \(Western.*gbk \(mainland China\).*cp932 \(Japan\)"):
        load(content)
    load(content, encoding="gbk")
    assert format_baskets(con) == "茶"


def test_standard_input_with_a_joined_item_column(con, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"order,sku\n1,a\n1,b\n2,a\n2,b\n")))
    con.execute("create table products as from (values ('a', 'tea'), ('b', 'jam')) t (sku, category)")
    apriori_sql.mine(con, file="-", join="products", item="category", min_count=2)
    assert (["jam", "tea"],) in con.sql("select list_sort(items) from apriori_itemsets").fetchall()
    assert not sys.stdin.closed


@pytest.mark.parametrize(
    "content",
    ["# Sales, March\n\norder,item\n1,a\n1,b\n2,a\n", "# Sales\n# of units,order,item\n5,1,a\n3,1,b\n4,2,a\n"],
)
def test_leading_comments_are_skipped_but_a_header_is_not(con, load, content):
    assert "Skipped the # comments" in str(load(content, **LONG))
    assert format_baskets(con) == "a ab"


def test_json_keys_may_have_any_text(con, load):
    record = {"order": 1, "item": "a", "": "b", "x/~y": "c", "Item": "d", "nested": {"k": "e", "K": "f"}}
    load(json.dumps([record, None, {}]), "data.json", **LONG)
    assert fetch_table(con)[2] == [(1, "a", 1, "b", "c", "d", '{"k":"e","K":"f"}')]


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [('[{"order": 1, "item": "a", "item": "b"}]', "duplicate key"), ('[{"item": "a"}, ["b"]]', "differ in type")],
)
def test_json_records_that_are_refused(load, content, expected_message):
    with pytest.raises(AprioriError, match=expected_message):
        load(content, "data.json")
