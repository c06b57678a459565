"""Several files, and appends, are one data set when the transaction key is checked."""

import duckdb
import pytest
from loading_helpers import load_each_suggestion, parse_cli_options

import apriori_sql
from apriori_sql import AprioriError
from apriori_sql.loading.errors import AmbiguousError

ITEMS = ["tea", "scone", "jam", "coffee", "bagel", "juice", "milk"]


def write_days(directory, date_format="2024-03-{:02}", id_name="receipt", restarts=True):
    """Write eight daily files of 25 receipts each, and return their paths."""
    paths = [directory / f"day{day}.csv" for day in range(8)]
    for day, path in enumerate(paths):
        rows = [
            f"{date_format.format(day + 9)},{receipt + (0 if restarts else 25 * day)},{ITEMS[(receipt + line) % 7]}\n"
            for receipt in range(1, 26)
            for line in range(2 + receipt % 2)
        ]
        path.write_text("".join([f"date,{id_name},product\n", *rows]))
    return paths


def get_suggestions(con, paths, **options):
    with pytest.raises(AmbiguousError, match=r"comes again|repeats further down") as error:
        apriori_sql.load(con, paths, **options)
    return [(description, parse_cli_options(arguments)) for description, arguments in error.value.suggestions]


def check_suggestions(con, paths, expected_counts):
    for (description, options), count in zip(get_suggestions(con, paths), expected_counts, strict=True):
        assert f" {count} transactions" in description
        assert apriori_sql.load(con, paths, replace=True, **options).transactions == count


def test_ids_that_restart_in_each_file_are_ambiguous(con, tmp_path):
    check_suggestions(con, write_days(tmp_path), [25, 200])


def test_ids_that_restart_in_each_parquet_file_are_ambiguous(con, tmp_path):
    paths = [tmp_path / "north.parquet", tmp_path / "south.parquet"]
    for path in paths:
        query = f"select '{path.stem}' as store, i // 3 as receipt, 'item' || i % 7 as product from range(90) as t (i)"
        con.execute(f"copy ({query}) to '{path}'")
    check_suggestions(con, paths, [30, 60])


def test_row_ids_that_repeat_in_another_file_are_ambiguous(con, tmp_path):
    paths = [tmp_path / "a.csv", tmp_path / "b.csv"]
    for path in paths:
        path.write_text("".join(f"T{index},{ITEMS[index % 7]},{ITEMS[index % 5]}s\n" for index in range(40)))
    check_suggestions(con, paths, [40, 80])


def test_ids_that_do_not_restart_are_loaded_and_appended(con, tmp_path):
    *paths, last_path = write_days(tmp_path, restarts=False)
    apriori_sql.load(con, paths)
    assert apriori_sql.load(con, last_path, append=True).transactions == 200


def test_an_append_can_keep_the_stored_key_for_later_appends_too(con, tmp_path):
    paths = write_days(tmp_path)
    row_count = apriori_sql.load(con, paths[0]).rows
    (_, options), _ = get_suggestions(con, paths[1], append=True)
    assert len(con.table("transactions")) == row_count
    apriori_sql.load(con, paths[1], append=True, **options)
    assert apriori_sql.load(con, paths[2], append=True).transactions == 25


@pytest.mark.parametrize(
    ("date_format", "id_name", "stored_count"),
    [
        ("2024-03-{:02}", "receipt", 1),
        ("2024-03-{:02}", "transaction_id", 1),
        ("{} Mar 2024", "receipt", 1),
        ("{:02}/03/2024", "receipt", 1),
        ("03/{:02}/2024", "receipt", 5),
    ],
)
def test_an_append_can_give_the_stored_rows_the_compound_key(con, tmp_path, date_format, id_name, stored_count):
    paths = write_days(tmp_path, date_format, id_name)
    # One load of 9 to 12 March could not show the date order either.
    paths = paths[:3] if date_format.endswith("/03/2024") else paths
    apriori_sql.load(con, paths[:stored_count], **({"transaction": id_name} if stored_count > 1 else {}))
    if stored_count == 1:
        _, (description, options) = get_suggestions(con, paths[1], append=True)
        assert "50 transactions" in description
    else:
        options = {"transaction": [id_name, "date"]}
    apriori_sql.load(con, paths[stored_count], append=True, **options)
    for path in paths[stored_count + 1 :]:
        apriori_sql.load(con, path, append=True)
    query = f"select transaction_id, item, {id_name.replace('_id', '_id_')} from transactions"
    with duckdb.connect() as expected_con:
        apriori_sql.load(expected_con, paths, **options)
        assert con.sql(query).fetchall() == expected_con.sql(query).fetchall()


def test_stored_rows_that_lack_a_key_column_keep_their_ids(con, load):
    load("receipt,product\n1,tea\n1,jam\n")
    with pytest.raises(AprioriError, match="--replace"):
        load("receipt,product,store\n1,tea,north\n1,jam,north\n", append=True, transaction=["receipt", "store"])
    assert con.sql("select distinct transaction_id from transactions").fetchall() == [(1,)]


def format_receipts(receipt_counts, format_scope):
    """Return a file in which receipt numbers restart for each of `receipt_counts`, with three rows per receipt."""
    rows = (
        f"{format_scope(scope, receipt, line)},{receipt},{'abcdefg'[(receipt + scope + 2 * line) % 7] * 2}"
        for scope, receipt_count in enumerate(receipt_counts, 1)
        for receipt in range(1, receipt_count + 1)
        for line in range(3)
    )
    return "\n".join(["scope,receipt_no,product", *rows])


@pytest.mark.parametrize(
    ("receipt_counts", "format_scope", "expected_counts"),
    [
        ([20, 22, 24], lambda day, receipt, line: f"2024-05-0{day} 10:{receipt:02}:00", [24, 66]),
        ([20, 22, 24], lambda day, receipt, line: f"0{day}/05/2024 10:{receipt:02}", [24, 66]),
        ([20, 22, 24], lambda day, receipt, line: f"2024-05-0{day} 10:{receipt:02}:0{line}", [24]),
        ([200, 15], lambda store, receipt, line: ["north", "south"][store - 1], [200, 215]),
    ],
    ids=["timestamps", "ambiguous timestamps", "a timestamp per row", "a small store"],
)
def test_restarts_are_found_by_timestamp_and_in_a_small_scope(
    con, tmp_path, receipt_counts, format_scope, expected_counts
):
    (tmp_path / "data.csv").write_text(format_receipts(receipt_counts, format_scope))
    assert list(map(len, load_each_suggestion(con, tmp_path / "data.csv"))) == expected_counts


def test_stores_that_share_less_than_half_of_their_ids_are_ambiguous(con, tmp_path):
    paths = [tmp_path / "north.csv", tmp_path / "south.csv"]
    for path, first_id in zip(paths, (0, 60), strict=True):
        rows = (f"{path.stem},{first_id + index // 3},{ITEMS[index % 7]}\n" for index in range(300))
        path.write_text("".join(["store,receipt,product\n", *rows]))
    check_suggestions(con, paths, [160, 200])
