"""Small files in the forms that people have published. They are in `files`, beside the directory of public data."""

import csv

import pytest
from loading_helpers import fetch_baskets, load_each_suggestion, parse_cli_options

import apriori_sql
from apriori_sql.loading.errors import AmbiguousError

USUAL = (
    "tea scone jam|tea scone|coffee bagel|tea jam scone juice|coffee|coffee bagel juice|tea scone bagel|"
    "juice bagel|tea jam|coffee scone|tea scone jam|coffee bagel"
)
EXPECTED = sorted(sorted(basket.split()) for basket in USUAL.split("|"))
# expected.csv counts two rows of only commas in the first file, and two spellings of one item in the second.
DOCUMENTED_COUNTS = {"electronidex.csv.gz": ("9833", "125"), "vendas.csv.gz": ("4992", "3007")}


@pytest.fixture
def files(data):
    if not (data.parent / "files").is_dir():
        pytest.skip("there is no directory `files` beside the public data")
    return data.parent / "files"


def count_transactions_and_items(baskets):
    return len(baskets), len({item for basket in baskets for item in basket})


@pytest.mark.parametrize(
    "name",
    [
        *("shopify_orders.csv", "square_items.csv", "chinese_long.csv", "list_column_portuguese.csv"),
        *("numpy_array_cell.csv", "pylist_with_nan.csv", "r_rownames_itemlist.csv", "r_items_header.csv"),
        *("r_write_table.txt", "padded_NA_from_R.csv", "padded_nan.csv", "weka_dense.arff"),
        *("count_first_named_transaction.csv", "id_on_first_line_only.xlsx", "own_name_or_nao.csv"),
    ],
)
def test_files_that_are_read(con, files, name):
    apriori_sql.load(con, files / name)
    assert fetch_baskets(con) == EXPECTED


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("russian_long.csv", (12, 6)),
        ("ibm_quest.data", (12, 6)),
        ("receipt_quantity_item.csv", (12, 6)),
        ("list_column_mostly_unique.csv", (30, 10)),
        ("single_items_first.csv", (2412, 6)),
    ],
)
def test_files_of_other_items_that_are_read(con, files, name, expected):
    apriori_sql.load(con, files / name)
    assert count_transactions_and_items(fetch_baskets(con)) == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("list_column_indonesian.xlsx", (12, 6)),
        ("onehot_with_order_facts.csv", (12, 6)),
        ("basket_and_onehot.csv", (12, 6)),
        ("junk_line_then_records.csv", (30, 15)),
        ("row_per_unit_sold.csv", (120, 6)),
        ("row_id_unsorted_receipts.xlsx", (12, 6)),
        ("sorted_by_product.csv", (120, 6)),
        ("slash_date_split.csv", (480, 6)),
        ("item_slots_no_header.csv", (15, 6)),
        ("r_own_name_or_NA.csv", (120, 10)),
        ("onehot_sim_nao.csv", (12, 6)),
        ("table_with_NA.csv", (120, 6)),
    ],
)
def test_files_that_are_asked_about(con, files, name, expected):
    assert expected in map(count_transactions_and_items, load_each_suggestion(con, files / name))


@pytest.mark.parametrize(
    ("name", "expected_message"),
    [
        ("nul_byte.csv", "line 13 .*zero byte"),
        ("open_quote_in_header.csv.gz", "line 1 .*quote"),
        ("orange_three_headers.tab", "three header lines"),
        ("orange_quantities.basket", "quantities"),
        ("spmf_utility.txt", "utilities"),
        ("session_markers.txt", "more than one item"),
    ],
)
def test_files_that_are_refused(con, files, name, expected_message):
    with pytest.raises(apriori_sql.AprioriError, match=expected_message):
        apriori_sql.load(con, files / name)


def test_a_broken_header_can_be_skipped(con, files):
    report = apriori_sql.load(con, files / "open_quote_in_header.csv.gz", skip=1)
    assert (report.transactions, report.distinct_items) == (6000, 6)


def test_titanic_is_read_as_a_table(con, data):
    assert apriori_sql.load(con, data / "titanic.csv").layout == "table"


@pytest.mark.parametrize("shard", range(4))
def test_published_files_are_read_or_a_suggestion_reads_them(con, files, shard):
    with (files / "published/expected.csv").open(encoding="utf-8") as expected_file:
        rows = list(csv.DictReader(expected_file))[shard::4]
    wrong_files = []
    for row in rows:

        def load_counts(row=row, **options):
            path = files / "published" / row["file"]
            # This file's header has an unclosed quote, and the error advises --skip 1.
            options |= {"skip": 1} if row["file"] == "pizzas_list.csv.gz" else {}
            report = apriori_sql.load(con, path, replace=True, encoding=row["encoding"] or None, **options)
            return str(report.transactions), str(report.distinct_items)

        try:
            counts = [load_counts()]
        except AmbiguousError as question:
            # A file that needed no option in 0.2.0 must still need none.
            suggestions = [] if row["outcome_in_0.2.0"] == "read" else question.suggestions
            counts = (load_counts(**parse_cli_options(options)) for _, options in suggestions)
        if DOCUMENTED_COUNTS.get(row["file"], (row["transactions"], row["items"])) not in counts:
            wrong_files.append(row["file"])
    assert rows
    assert wrong_files == []
