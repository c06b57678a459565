"""Ids, spellings and appends."""

import gzip
import json
import subprocess
import sys

import duckdb
import pytest
from loading_helpers import WORDS, fetch_baskets, format_baskets

import apriori_sql
from apriori_sql import AprioriError


def test_two_spellings_of_a_date_are_one_transaction(con, load):
    key = {"transaction": ["member", "date"], "replace": True}
    load("member,date,item\n1,21.07.2015,a\n1,2015-07-21,b\n1,21 Jul 2015,c\n1,5.1.2015,d\n1,05.01.2015,e\n", **key)
    assert format_baskets(con) == "abc de"
    load("member,date,item\n1,3/4/2015,a\n1,03/04/2015,b\n1,04/03/2015,c\n", **key)
    assert format_baskets(con) == "ab c"
    ambiguous = "member,date,item\n1,03/04/2015,a\n1,2015-04-03,b\n"
    with pytest.raises(AprioriError, match="--date-order dmy"):
        load(ambiguous, **key)
    for order, expected in (("dmy", "ab"), ("mdy", "a b")):
        load(ambiguous, date_order=order, **key)
        assert format_baskets(con) == expected


def test_an_append_never_splits_a_day_in_two(con, load):
    key = {"transaction": ["member", "date"]}
    iso, ambiguous = "member,date,item\n1,2015-04-03,a\n", "member,date,item\n1,03/04/2015,b\n"
    for first, second in ((iso, ambiguous), (ambiguous, iso)):
        load(first, replace=True, **key)
        with pytest.raises(AprioriError, match="--date-order"):
            load(second, append=True)
    load(iso + "2,21/04/2015,c\n", replace=True, **key)
    load(ambiguous, append=True)
    assert (format_baskets(con), str(con.table("transactions").types[-1])) == ("ab c", "DATE")


def test_compound_keys_are_escaped(con, load):
    load("x,y,item\na|b,c,p\na,b|c,q\n", transaction=["x", "y"])
    assert format_baskets(con) == "p q"


def test_spellings_merge_under_the_commonest_and_persist_across_appends(con, load):
    assert "Merged 2 spellings" in str(load("order,item\n1,Thé\n2,Thé\n3,thé\n4,The\u0301\n"))
    load("order,item\n5,THÉ\n6,THÉ\n7,THÉ\n", append=True)
    assert set(format_baskets(con).split()) == {"Thé"}
    load("order,item\n1,a\n", replace=True, case="keep")
    load("order,item\n1,A\n", append=True)
    assert format_baskets(con) == "Aa"
    with pytest.raises(apriori_sql.UsageError, match="--case keep"):
        load("order,item\n2,A\n", append=True, case="merge")


def test_ids_are_numbers_until_an_append_breaks_that(con, load):
    load("order,item\n1,7\n")
    assert con.sql("select transaction_id, item from transactions").fetchall() == [(1, 7)]
    load("order,item,note\n01,007,x\n", append=True)
    assert con.sql("select transaction_id, item, note from transactions").fetchall() == [
        ("1", "7", None),
        ("01", "007", "x"),
    ]


def test_an_append_is_read_as_the_earlier_file_of_its_header_was(con, load):
    load("m,date,sku,name\n1,2024-01-13,10,a\n", transaction=["m", "date"], item="name")
    load("M,Date,SKU,Name\n1,2024-01-13,11,b\n1,2024-01-14,10,a\n", append=True)
    assert format_baskets(con) == "a ab"
    load("a,b,c\n1,0,1\n0,1,1\n", replace=True)
    load("a,b,c\n2,1,0\n1,0,0\n", append=True)
    assert format_baskets(con) == "a ab ac bc"


def test_a_row_that_resembles_the_header_is_data(con, load):
    load("A,B\nA,x\nB,B\nA,B\n", layout="table")
    assert format_baskets(con) == "A=AB=B A=AB=x A=BB=B"


def test_ids_saved_as_floats_stay_equal_to_whole_numbers(con, load, tmp_path):
    con.execute(f"copy (select 1::double as basket, 10::double as item) to '{tmp_path}/x.parquet'")
    apriori_sql.load(con, tmp_path / "x.parquet")
    load("order,item\n1,11\n", append=True)
    assert con.sql("select transaction_id, item from transactions").fetchall() == [(1, 10), (1, 11)]


def test_lists_are_baskets_whatever_the_layout_is_called(con, load):
    load('[["a", "b"], ["a"]]', layout="basket")
    assert format_baskets(con) == "a ab"
    with pytest.raises(AprioriError, match="nested values"):
        load('{"transactions": [["a", "b"], ["a"]]}', replace=True)


def test_generated_ids_never_collide(con, load, tmp_path):
    load("a,b\nb\n")
    apriori_sql.load(con, tmp_path / "data.csv", tmp_path / "data.csv", append=True, again=True)
    assert format_baskets(con) == "ab ab ab b b b"
    with pytest.raises(AprioriError, match="made up"):
        load("order,item\n1,z\n", append=True)


def test_an_existing_table_needs_a_choice_and_a_users_table_is_never_replaced(con, load):
    load("a,b\nb\n")
    with pytest.raises(AprioriError, match="--append or --replace"):
        load("a,b\nb\n")
    con.execute("create table theirs as select 1")
    with pytest.raises(AprioriError, match="left alone"):
        load("a,b\nb\n", table="theirs", replace=True)


def test_json_text_survives_as_typed(con, load):
    load(json.dumps([{"order": 1, "item": item} for item in WORDS]), "data.json")
    assert fetch_baskets(con) == [sorted(WORDS)]


def test_content_that_is_already_loaded_needs_the_again_option(con, load):
    content = "order,item\n1,a\n1,b\n"
    load(content)
    for same in (content, content.replace("\n", "\r\n"), gzip.compress(content.encode())):
        report = load(same, "retry.csv", append=True)
        assert "already holds" in str(report)
        assert (report.rows, len(con.table("transactions"))) == (2, 2)
    assert load(content, append=True, again=True).rows == 4
    assert load("order,item\n2,a\n", append=True).rows == 5
    assert load(content, append=True).rows == 5
    con.execute("delete from transactions")
    assert load(content, append=True).rows == 2
    with pytest.raises(apriori_sql.UsageError, match="--again is for --append"):
        load(content, again=True)


def test_of_several_files_only_the_new_are_appended(con, load, tmp_path):
    load("a,b\nb\n")
    (tmp_path / "new.csv").write_text("b,c\nc\n")
    apriori_sql.load(con, tmp_path / "data.csv", tmp_path / "new.csv", tmp_path / "new.csv", append=True)
    assert format_baskets(con) == "ab b bc c"


def test_a_table_of_the_first_release_takes_appends(con, load):
    choices = {"case": "merge", "key_length": 1, "has_made_up_ids": False, "date_orders": {}, "readings": {}}
    comment = f"Transactions loaded from files, with these choices: {json.dumps(choices)}"
    con.execute("create table transactions as select 1::bigint as transaction_id, 'a' as item")
    con.execute(f"comment on table transactions is '{comment} [apriori-sql: transactions, for load]'")
    for _ in range(2):
        load("order,item\n1,A\n1,b\n", append=True)
    assert con.sql("select item from transactions").fetchall() == [("a",), ("a",), ("b",)]


@pytest.mark.parametrize("header", ["order,item\n", ""])
def test_rows_keep_their_order_without_preserve_insertion_order(con, load, header):
    con.execute("set preserve_insertion_order = false; set threads = 4")
    for start, options in ((0, {}), (400_000, {"append": True})):
        load(
            header + "".join(f"{index},{'longname' * 12}{index % 7}\n" for index in range(start, start + 400_000)),
            layout="long" if header else "basket",
            **options,
        )
    assert con.sql("select count(*), count(*) filter (transaction_id != rowid) from transactions").fetchall() == [
        (800_000, 0)
    ]
    assert con.sql("select current_setting('preserve_insertion_order')").fetchall() == [(False,)]


@pytest.mark.parametrize("name", ["held.duckdb", "held.csv"])
def test_a_database_given_as_a_data_file_is_refused_and_stays_locked(con, tmp_path, name):
    with duckdb.connect(f"duckdb:{tmp_path / name}") as connection:
        connection.execute("create table kept as select 1; checkpoint")
        with pytest.raises(AprioriError, match="is a DuckDB database"):
            apriori_sql.load(con, tmp_path / name)
        opening = [sys.executable, "-c", f"import duckdb; duckdb.connect({f'duckdb:{tmp_path / name}'!r})"]
        assert b"lock" in subprocess.run(opening, capture_output=True, check=False).stderr


def test_resources_are_for_a_database_that_load_opens(con, load, tmp_path):
    with pytest.raises(apriori_sql.UsageError, match="only with a database path"):
        load("a,b\nb\n", threads=1)
    assert apriori_sql.load(tmp_path / "a.duckdb", tmp_path / "data.csv", threads=1, memory_limit="200MB").rows == 3
