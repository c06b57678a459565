"""A long file is first judged by its early rows. Whatever comes later must still be read right."""

from datetime import datetime

import pytest
from helpers import list_table_names

import apriori_sql
from apriori_sql import AprioriError

COUNT = 5000


@pytest.fixture
def load(con, tmp_path):
    def save_and_load(last_lines, item="milk", value="2"):
        lines = ["order_id,item,value", *(f"{number},{item},{value}" for number in range(1, COUNT + 1)), *last_lines]
        (tmp_path / "data.csv").write_text("\n".join(lines) + "\n")
        return apriori_sql.load(con, tmp_path / "data.csv", replace=True)

    return save_and_load


@pytest.mark.parametrize(
    ("item", "value", "last_lines", "expected"),
    [
        ("milk", "2", ["9,tea,3"], [(9, "tea", 3)]),
        ("milk", "2", ["9,tea,", ",tea,3"], [(9, "tea", None), (None, "tea", 3)]),
        ("milk", "2", ["009,tea,3"], [("009", "tea", 3)]),
        ("milk", "2", ["9,tea,2.5"], [(9, "tea", 2.5)]),
        ("milk", "2", ["9,tea,1e2"], [(9, "tea", "1e2")]),
        ("milk", "2", [" 9\t, tea , 3"], [(9, "tea", 3)]),
        ("milk", "2", ["9,MILK,3", "9, milk,3"], [(9, "milk", 3)] * 2),
        ("milk", "2", ["9,,3", "9, ,3"], [(9, None, 3)] * 2),
        ("milk", "2", [",,", " , ,", "order_id,item,value", "9,tea,3"], [(9, "tea", 3)]),
        ("milk", "red", ["9,tea, blue "], [(9, "tea", "blue")]),
        ("7", "2", ["9,8,3"], [(9, 8, 3)]),
        ("7", "2", ["9,007,3"], [(9, "007", 3)]),
        ("7", "2", ["9, 8,3"], [(9, 8, 3)]),
        ("milk", "1.5", ["9,Milk, 2"], [(9, "milk", 2.0)]),
        ("milk", "1.5", ["9,tea,n/a"], [(9, "tea", "n/a")]),
        ("milk", "13/1/2024 8:26", ["9,tea,2/3/24 9:05:01"], [(9, "tea", datetime(2024, 3, 2, 9, 5, 1))]),
        ("milk", "13/1/2024 8:26", ["9,tea,2/3/24 9:05"], [(9, "tea", datetime(2024, 3, 2, 9, 5))]),
    ],
)
def test_late_rows_are_typed_and_cleaned_and_keep_their_order(con, load, item, value, last_lines, expected):
    load(last_lines, item, value)
    rows = con.table("transactions").fetchall()
    assert repr([row[:2] + row[-1:] for row in rows[COUNT:]]) == repr(expected)
    assert [int(row[0]) for row in rows[:COUNT]] == list(range(1, COUNT + 1))
    assert list_table_names(con) == {"transactions"}
    assert not con.sql("from duckdb_types() where type_name ^@ '_apriori'").fetchall()


def test_a_late_spelling_is_reported(load):
    assert "'MILK' into 'milk'" in str(load(["9,MILK,3"]))


@pytest.mark.parametrize("in_transaction", [False, True])
def test_a_late_malformed_row_leaves_the_earlier_table(con, load, in_transaction):
    load([], item="tea")
    if in_transaction:
        con.begin()
    with pytest.raises(AprioriError, match=f"line {COUNT + 2:,}"):
        load(["9,tea,3,4"])
    assert con.sql("select item, count(*) from transactions group by item").fetchall() == [("tea", COUNT)]


def test_a_collation_that_would_hide_spellings_is_refused(con, load):
    con.execute("set default_collation = nocase")
    with pytest.raises(AprioriError, match="RESET SESSION default_collation"):
        load(["9,MILK,3"])


def test_many_spellings_are_each_merged_into_their_own_item(con, load):
    numbers = range(5000)
    load([f"9,{name}{number},1.5" for name in ("tea", "tea", "TEA", " jam") for number in numbers], value="1.5")
    items = [item for (item,) in con.sql("select item from transactions").fetchall()[COUNT:]]
    assert items == [f"{name}{number}" for name in ("tea", "tea", "tea", "jam") for number in numbers]
