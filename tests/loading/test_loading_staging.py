"""Types come from the sample and are verified on all rows, in a staging table that only a successful load keeps."""

import logging
from datetime import date, datetime, time

import duckdb
import pytest
from helpers import list_table_names

import apriori_sql
from apriori_sql import AprioriError
from apriori_sql.errors import ConflictError

ROW_COUNT = 30_000
COLUMNS = {"transaction": "order_id", "item": "item"}


def format_rows(late_row, item="7", value="2"):
    """Return a long file with `late_row` at index 1,100, which is between two sampled segments."""
    rows = [f"{index // 2},{item},{value}" for index in range(ROW_COUNT)]
    rows[1100] = late_row
    return "\n".join(["order_id,item,value", *rows, ""])


def fetch_late_row(con):
    return con.sql("select item, value from transactions limit 1 offset 1100").fetchall()[0]


@pytest.mark.parametrize(
    ("value", "late_value", "expected", "parse_count"),
    [
        ("2", "3", 3, 1),
        ("2", "03", "03", 2),
        ("2.5", "3", 3.0, 1),
        ('"2,5"', "1.5", "1.5", 2),
        ("true", "yes", "yes", 2),
        ("10:00:00", "9:00:00", time(9), 1),
        ("10:00:00", "25:00:00", "25:00:00", 2),
        ("2024-01-02", "2024-02-30", "2024-02-30", 2),
        ("2024-01-02", "2024-01-02 10:00:00", datetime(2024, 1, 2, 10), 2),
        ("2024-01-02 10:00:00", "2024-01-02 10:00:00+02", "2024-01-02 10:00:00+02", 2),
        ("03/04/2024", "13/04/2024", date(2024, 4, 13), 2),
        ("13/04/2024", "04/13/2024", "04/13/2024", 2),
    ],
)
def test_a_file_is_parsed_again_only_if_a_type_changes(con, load, caplog, value, late_value, expected, parse_count):
    with caplog.at_level(logging.DEBUG, "apriori_sql.sql"):
        load(format_rows(f"550,7,{late_value}", value=value), **COLUMNS)
    assert repr(fetch_late_row(con)) == repr((7, expected))
    assert con.table("transactions").columns == ["transaction_id", "item", "order_id", "value"]
    assert sum("data.csv" in sql and not sql.startswith("describe") for sql in caplog.messages) == parse_count


@pytest.mark.parametrize("word", ["NULL", "\\N", "NA", "nan"])
def test_a_late_missing_word_among_integer_items_is_no_item(con, load, word):
    report = load(format_rows(f"550,{word},2"), **COLUMNS)
    assert fetch_late_row(con) == (None, 2)
    assert con.table("transactions").types[1] == "BIGINT"
    assert f"{word!r} is a missing value" in str(report)


def test_missing_words_are_kept_by_padding_none_and_among_text(con, load):
    load(format_rows("550,NULL,2"), padding="none", **COLUMNS)
    assert fetch_late_row(con) == ("NULL", 2)
    load(format_rows("550,NULL,2") + "99999,tea,2\n", replace=True, **COLUMNS)
    assert fetch_late_row(con) == ("NULL", 2)


@pytest.mark.parametrize(("stored_item", "expected"), [("7", [7, 8, None]), ("tea", ["tea", "8", "NULL"])])
def test_an_appended_missing_word_follows_the_stored_items(con, load, stored_item, expected):
    load(f"order_id,item\n1,{stored_item}\n1,8\n", **COLUMNS)
    load("order_id,item\n2,NULL\n", append=True)
    assert [item for (item,) in con.sql("select item from transactions").fetchall()] == expected


def test_a_failed_load_leaves_the_callers_transaction_committable(con, load):
    load("order_id,item\n1,tea\n1,jam\n")
    con.begin()
    con.execute("create table notes as select 1")
    with pytest.raises(AprioriError, match="line 1,102"):
        load(format_rows("550,7,2,9"), replace=True, **COLUMNS)
    con.commit()
    assert list_table_names(con) == {"transactions", "notes"}
    assert con.sql("select item from transactions").fetchall() == [("tea",), ("jam",)]


def test_a_replaced_table_with_merged_spellings_survives_without_a_checkpoint(tmp_path):
    (tmp_path / "data.csv").write_text(format_rows("550,TEA,3", item="tea"))
    with duckdb.connect(tmp_path / "shop.duckdb") as con:
        con.execute("pragma disable_checkpoint_on_shutdown")
        for _ in range(2):
            apriori_sql.load(con, tmp_path / "data.csv", replace=True, **COLUMNS)
    with duckdb.connect(tmp_path / "shop.duckdb") as con:
        assert fetch_late_row(con) == ("tea", 3)
        assert list_table_names(con) == {"transactions"}


def test_a_saved_script_replays_a_second_pass_and_merged_spellings(con, tmp_path):
    (tmp_path / "data.csv").write_text(format_rows("550,TEA,x", item="tea"))
    apriori_sql.mine(con, file=tmp_path / "data.csv", save_sql=tmp_path / "run.sql", **COLUMNS)
    with duckdb.connect() as replay_con:
        replay_con.execute((tmp_path / "run.sql").read_text())
        rows = replay_con.table("apriori_transactions").fetchall()
    assert rows[1100] == (550, "tea", 550, "x")
    assert rows == con.table("apriori_transactions").fetchall()


@pytest.mark.parametrize("has_table", [False, True])
def test_a_load_conflicts_with_another_connections_uncommitted_load(con, load, tmp_path, has_table):
    (tmp_path / "other.csv").write_text("order_id,item\n1,tea\n1,jam\n")
    if has_table:
        load("order_id,item\n1,milk\n1,bagel\n")
    with con.cursor() as other_con:
        other_con.begin()
        apriori_sql.load(other_con, tmp_path / "other.csv", replace=True)
        con.begin()
        with pytest.raises(ConflictError):
            load("order_id,item\n2,juice\n2,scone\n", replace=True)
        con.rollback()
        other_con.commit()
    assert con.sql("select item from transactions").fetchall() == [("tea",), ("jam",)]
