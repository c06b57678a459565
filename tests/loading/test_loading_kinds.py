"""The kinds of file that people publish, each holding the same baskets."""

import gzip
import random

import openpyxl
import pytest
from loading_helpers import fetch_baskets, format_baskets, load_each_suggestion

import apriori_sql
from apriori_sql import AprioriError
from apriori_sql.db.session import Session, SqlRelation
from apriori_sql.loading.errors import AmbiguousError
from apriori_sql.loading.relations import parse_relation, read_table, reshape_to_long
from apriori_sql.options.loading import LayoutOptions

ITEMS = ["ink", "pen", "pad", "glue", "tape", "clip", "card"]
BASKETS = [random.Random(seed).sample(ITEMS, 1 + seed * 7 % 4) for seed in range(40)]
EXPECTED = sorted(map(sorted, BASKETS))


def format_item_rows(header, format_row):
    """A file with a row for each item. `format_row` takes the basket's number, the item's index in it, and the item."""
    return header + "".join(
        f"\n{format_row(n, index, item)}" for n, basket in enumerate(BASKETS, 1) for index, item in enumerate(basket)
    )


def format_basket_rows(header, format_row):
    return header + "".join(f"\n{format_row(number, basket)}" for number, basket in enumerate(BASKETS, 1))


def pad_basket(basket, word):
    return ",".join(basket + [word] * (4 - len(basket)))


def format_indicators(basket, yes="1", no="0"):
    return ",".join(yes if item in basket else no for item in ITEMS)


UNAMBIGUOUS_FILES = {
    "quantities before items": format_basket_rows(
        "order,items",
        lambda n, item: f'{n},"{", ".join(f"{1 + (n + index) % 3} x {item}" for index, item in enumerate(item))}"',
    ),
    "quantities after some items": format_basket_rows(
        "order,items", lambda n, item: f"{n},{';'.join(item + ' x2' * (n % 3 == 0) for item in item)}"
    ),
    "shop export": format_item_rows(
        "Name,Email,Total,Created at,Lineitem quantity,Lineitem name,Lineitem sku,Tags,Id",
        lambda n, index, item: (
            f"#{n},u{n // 3}@x.org,{'' if index else n / 4},2024-01-01 10:{n:02},1,{item},{'K' * (item == 'ink')},"
            + ("," if index else f'"vip, new",{9000 + n}')
        ),
    ),
    "unknown names": format_item_rows(
        "день;чек;строка;цена;что", lambda n, index, item: f"{n // 9};{n};{index + 1};{len(item)},50;{item}"
    ),
    "category and code": format_item_rows(
        "k,a,b,c", lambda n, index, item: f"{n},{item[0] * 3},{100 + ITEMS.index(item)},{item}"
    ),
    "item is a line number": format_item_rows(
        "Order,Item,Material", lambda n, index, item: f"{n},{10 * index + 10},{item}"
    ),
    "blank below": format_item_rows(
        "Invoice,Day,Product", lambda n, index, item: f",,{item}" if index else f"{n},2024-01-0{n % 9 + 1},{item}"
    ),
    "no header": format_item_rows("", lambda n, index, item: f"{n},{item},{index % 2 + 1}"),
    "list": format_basket_rows("venda,lista", lambda n, basket: f"{n},{'|'.join(basket)}"),
    "list with no header": format_basket_rows("", lambda n, basket: f'{n},"{", ".join(basket)}"'),
    "bare lists": format_basket_rows("", lambda n, basket: repr(basket)),
    "row names": format_basket_rows(",daftar", lambda n, basket: f"{n},{','.join(basket)}"),
    "quoted row names": format_basket_rows('"","x"', lambda n, basket: f'"{n}","{",".join(basket)}"'),
    "R's own name": format_basket_rows('"x"', lambda n, basket: f'"{",".join(basket)}"'),
    "id and count first": format_basket_rows("", lambda n, basket: f"{n}\t{n}\t{len(basket)}\t" + "\t".join(basket)),
    "Chinese commas": format_basket_rows("单,货", lambda n, basket: f"{n},{'、'.join(basket)}"),
    "one name": format_basket_rows("itemList", lambda n, basket: ",".join(basket)),
    "write.table": format_basket_rows('"items"', lambda n, basket: f'"{n}" "{{{",".join(basket)}}}"'),
    "padded": format_basket_rows("", lambda n, basket: pad_basket(basket, "null")),
    "padded with row names": format_basket_rows(
        '"","V1","V2","V3","V4"', lambda n, basket: f"{n},{pad_basket(basket, 'NA')}"
    ),
    "count first": format_basket_rows("", lambda n, basket: f"{len(basket)},{','.join(basket)}"),
    "foreign slots": format_basket_rows(
        "日期,商品1,商品2,商品3,商品4", lambda n, basket: f"2024-01-0{n // 9 + 1},{pad_basket(basket, '')}"
    ),
    "a total in another language": format_item_rows("чек;товар;цена", lambda n, index, item: f"{n};{item};1,50")
    + "\n"
    + "Итого;;99,00",
    "a line's id named as an item": format_item_rows(
        "order_id,item_id,product", lambda n, index, item: f"{n},{9 * n + index},{item}"
    ),
    "a day and a time": format_item_rows(
        "Date,Time,Item", lambda n, index, item: f"2024-01-0{n // 9 + 1},10:0{n % 9},{item}"
    ),
    "blank below, unknown names": format_item_rows(
        "чек,товар,цена", lambda n, index, item: f"{'' if index else n},{item},{len(item)}.5"
    ),
    "sorted by category": format_item_rows(
        "order,size,product", lambda n, index, item: f"{n},{'s' * len(item)},{item}"
    ),
    "a ruled header": format_basket_rows(
        "| TID | Items |\n|---|---|", lambda n, basket: f"| {n} | {', '.join(basket)} |"
    ),
    "an id and a day": format_basket_rows("", lambda n, basket: f"{n},2024-01-0{n // 9 + 1},{','.join(basket)}"),
    "an id that is once missing": format_basket_rows("", lambda n, basket: f"{n if n != 7 else ''},{','.join(basket)}"),
    "numbered lines": format_basket_rows("", lambda n, basket: f"{n}. {', '.join(basket)}"),
    "labelled lines": format_basket_rows("", lambda n, basket: f"Transaction {n}: {', '.join(basket)}"),
    "a count on top": format_basket_rows("40", lambda n, basket: ",".join(basket)),
    "tuples": format_basket_rows("", lambda n, basket: f"{tuple(basket)},"),
    "a pandas series": format_basket_rows(",0", lambda n, basket: f'{n - 1},"{basket}"'),
    "arules baskets": format_basket_rows("", lambda n, basket: " ".join(f'"{item}"' for item in basket)),
    "any padding": format_basket_rows("", lambda n, basket: pad_basket(basket, "-")),
    "a padded header": format_basket_rows("单,货,,,", lambda n, basket: f"{n},{pad_basket(basket, '')}"),
    "names as marks": format_basket_rows(
        ",".join(ITEMS), lambda n, basket: ",".join(item * (item in basket) for item in ITEMS)
    ),
    "another yes": format_basket_rows(",".join(ITEMS), lambda n, basket: format_indicators(basket, "Sí", "No")),
    "merged cells start again": format_item_rows(
        "day,no,item",
        lambda n, index, item: (
            f"{f'2024-01-0{(n + 4) // 5}' * (n % 5 == 1 and not index)},{'' if index else n % 5 + 1},{item}"
        ),
    ),
    "a mark on each line": format_item_rows(
        f"单,{','.join(ITEMS)}", lambda n, index, item: f"{n},{format_indicators([item])}"
    ),
    "a pivot with margins": format_basket_rows(
        f",{','.join(ITEMS)}\n单,,,,,,,", lambda n, basket: f"{n},{format_indicators(basket)}"
    )
    + "\nAll"
    + ",14" * 7,
    "ampersands": format_basket_rows("nr,waren", lambda n, basket: f"{n},{' & '.join(basket)}"),
    "spaces before quotes": format_basket_rows("", lambda n, basket: ",   ".join(f'"{item}"' for item in basket)),
}
AMBIGUOUS_FILES = {
    "a day and a list": format_basket_rows(
        "hari,barang2", lambda n, basket: f'2024-01-0{n // 9 + 1},"{",".join(basket)}"'
    ),
    "a day and items": format_basket_rows("", lambda n, basket: f"2024-01-0{n // 9 + 1},{','.join(basket)}"),
    "an unknown name": format_basket_rows("produtos", lambda n, basket: ",".join(basket)),
    "facts": format_basket_rows(
        f"dow,hour,{','.join(ITEMS)}", lambda n, basket: f"{n % 7},{n % 24},{format_indicators(basket, '2')}"
    ),
    "facts last": format_basket_rows(
        f"{','.join(ITEMS)},children", lambda n, basket: f"{format_indicators(basket)},{n % 3}"
    ),
    "receipts start again": format_item_rows(
        "day,receipt,item", lambda n, index, item: f"2024-01-0{n // 9 + 1},{n % 9},{item}"
    ),
    "tills take turns": format_item_rows("till,receipt,item", lambda n, index, item: f"K{n % 3},{n // 3},{item}"),
    "another yes and no": format_basket_rows(
        ",".join(ITEMS), lambda n, basket: format_indicators(basket, "ja", "nein")
    ),
    "holes": format_basket_rows("", lambda n, basket: ",".join(item if item in basket else "NA" for item in ITEMS)),
    "spaces": format_basket_rows("", lambda n, basket: " ".join(basket)),
}


@pytest.mark.parametrize("case", UNAMBIGUOUS_FILES)
def test_files_that_are_read(con, load, case):
    load(UNAMBIGUOUS_FILES[case].lstrip("\n"))
    assert fetch_baskets(con) == EXPECTED


@pytest.mark.parametrize("case", AMBIGUOUS_FILES)
def test_files_that_are_asked_about(con, tmp_path, case):
    (tmp_path / "data.csv").write_text(AMBIGUOUS_FILES[case].lstrip("\n"))
    assert EXPECTED in load_each_suggestion(con, tmp_path / "data.csv")


def test_a_suggestion_has_its_counts_and_first_baskets(load):
    with pytest.raises(AmbiguousError) as question:
        load("day,things\n" + '1 May 2024,"a,b"\n1 May 2024,"b,c"\n2 May 2024,"c,a"\n')
    assert "3 transactions and 3 distinct items, starting with {a, b} and {b, c}" in str(question.value)
    assert "2 transactions and 3 distinct items, starting with {a, b, c} and {a, c}" in str(question.value)


def test_item_sorted_file_does_not_swap_tid_and_item(con, tmp_path):
    pairs = sorted((100 + ITEMS.index(item), number) for number, basket in enumerate(BASKETS) for item in basket)
    (tmp_path / "data.csv").write_text("was,wo\n" + "".join(f"{item},{number}\n" for item, number in pairs))
    expected = sorted(sorted(str(100 + ITEMS.index(item)) for item in basket) for basket in BASKETS)
    assert expected in load_each_suggestion(con, tmp_path / "data.csv")


def test_an_id_that_repeats_only_after_the_sample_is_asked_about(load):
    ids = [*range(4321), 5, *range(5000, 9000)]
    with pytest.raises(AmbiguousError, match="repeats further down"):
        load("".join(f"T{number},{ITEMS[number % 7]},{ITEMS[number % 5]}s\n" for number in ids))


@pytest.mark.parametrize("name", ["data.csv", "data.parquet"])
def test_an_id_that_starts_again_only_after_the_sample_is_asked_about(con, tmp_path, name):
    query = "select 'S' || i // 30000 as store, i // 3 % 10000 as receipt, i % 7 as item from range(90000) as t (i)"
    con.execute(f"copy ({query}) to '{tmp_path / name}'")
    assert {10_000, 30_000} <= set(map(len, load_each_suggestion(con, tmp_path / name)))


def test_one_order_is_read_by_its_names_or_asked_about(con, load, tmp_path):
    load("Name,Total,Lineitem quantity,Lineitem name\n#1001,9.5,1,a\n#1001,,2,b\n#1001,,1,c\n")
    assert format_baskets(con) == "abc"
    (tmp_path / "data.csv").write_text("Zettel;Ware;Anzahl\n1001;tee;1\n1001;ei;2\n1001;mus;1\n")
    assert [["ei", "mus", "tee"]] in load_each_suggestion(con, tmp_path / "data.csv")


def test_a_header_of_unknown_names_with_no_rows_replaces_nothing(con, load):
    load("a,b\nb\n")
    with pytest.raises(AmbiguousError):
        load("Zettel;Ware;Anzahl\n", replace=True)
    assert format_baskets(con) == "ab b"


def test_an_append_reuses_the_false_value(con, load):
    header = ",".join(ITEMS)
    load(format_basket_rows(header, lambda n, basket: format_indicators(basket, "ja", "nein")), layout="onehot")
    load("\n".join([header, *(format_indicators({*ITEMS} - {item}, "ja", "nein") for item in ITEMS)]), append=True)
    assert fetch_baskets(con) == sorted(EXPECTED + [sorted({*ITEMS} - {item}) for item in ITEMS])


def test_a_word_is_padding_only_if_it_does_nothing_but_end_rows(con, load):
    assert "--padding none keeps it" in str(load("a,b,c\na,NA,NA\nb,c,NA\n"))
    assert format_baskets(con) == "a abc bc"
    load("a,b,c\na,NA,NA\nb,c,NA\n", padding="none", replace=True)
    assert format_baskets(con) == "NAa NAbc abc"
    load("a,b,NA\nNA,c,a\nb,c,a\n", replace=True)
    assert format_baskets(con) == "NAab NAac abc"
    with pytest.raises(AprioriError, match=r"line 4,322.*--padding NA"):
        load("a,b,NA\nb,c,a\n" * 2160 + "b,a,c\na,NA,c\n" + "a,b,NA\n" * 4000, replace=True)


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        ("order,item\n1,a\n2,b\0\n", "line 3 .*zero byte"),
        ("order,item\n1,a\n2,th\xe9\n".encode("latin-1"), "line 3 .*--encoding"),
        (gzip.compress(b'x,"y\n' + b"1,a,b\n" * 5000, mtime=0), "line 1 .*quote.*--skip 1"),
        ('order,item,note\n1,a,"x\ny"\n\n1,b,\n2,a,,z\n', "line 6 "),
        ("order,item\n1,a\n1,b\n2,a\n2,c\n" + "3,a\n" * 9 + "4,nuts, salted\n", "line 15 "),
        ('"a",b\n' * 4321 + 'a,"b\n' + '"a",c\n' * 4000, "line 4,322 "),
        ("1 2:9:4 5\n1:3:3\n", "utilities"),
        ("items id\n[1] {a,b} 1\n[2] {b,c,a} 2\n[3] {c,a} 3\n[4] {c,b,d,e} 4\n", "start of a list"),
        ("a=2,b=1\nb=3\nc=1,a=1\n", "quantities"),
        ("a\tb\ndiscrete\td\n\tclass\n1\t0\n", "three header lines"),
    ],
    ids=lambda text: str(text)[:20],
)
def test_a_file_that_cannot_be_read_gets_its_cause_and_line(load, content, expected_message):
    with pytest.raises(AprioriError, match=expected_message):
        load(content)


def test_skipped_lines_may_contain_anything(con, load):
    load('x,f("y"), z = ",")\n1,"a",b\n2,a\n', skip=1)
    assert format_baskets(con) == "a ab"


def save_workbook(path, *table, merged=()):
    book = openpyxl.Workbook()
    for cells in table:
        book.active.append(cells)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(path)
    return path


def test_merged_cells_apply_to_each_of_their_rows(con, tmp_path):
    table = ["Bill", "Store", "Product"], [1, "north", "a"], [None, None, "b"], [2, None, "a"], [None, None, "c"]
    report = apriori_sql.load(con, save_workbook(tmp_path / "x.xlsx", *table, merged=["A2:A3", "B2:B3", "A4:A5"]))
    assert "rows below it share it" in str(report)
    expected = [(1, "a", "north"), (1, "b", "north"), (2, "a", None), (2, "c", None)]
    assert con.sql("select transaction_id, item, store from transactions").fetchall() == expected


def test_an_error_cell_matters_only_in_the_id_or_the_item(con, tmp_path):
    header = ["order", "item", "note"]
    apriori_sql.load(con, save_workbook(tmp_path / "x.xlsx", header, [1, "a", "#DIV/0!"], [1, "b", "x\ry"]))
    assert format_baskets(con) == "ab"
    with pytest.raises(AprioriError, match=r"row 3 .*'item'.*#N/A"):
        apriori_sql.load(con, save_workbook(tmp_path / "x.xlsx", header, [1, "a"], [1, "#N/A"]), replace=True)


def test_an_impossible_date_is_no_crash(con, tmp_path):
    book = openpyxl.load_workbook(save_workbook(tmp_path / "x.xlsx", ["order", "item", "day"], [1, "a", -1e15]))
    book.active["C2"].number_format = "yyyy-mm-dd"
    book.save(tmp_path / "x.xlsx")
    with pytest.raises(AprioriError, match="impossible date"):
        apriori_sql.load(con, tmp_path / "x.xlsx")


def test_bins_are_of_about_equal_size_and_never_split_a_value(con, load):
    ages = [*[22] * 5, 1, 2, 30, 40, 50, 60, 70, "", "NA"]
    load("sex,Age\n" + "".join(f"{'mw'[index % 2] * 2},{age}\n" for index, age in enumerate(ages)), bin="age=3")
    counts = "select item, count(*) from transactions where item ^@ 'Age' group by all"
    assert dict(con.sql(counts).fetchall()) == {"Age=under 22": 2, "Age=22 to <40": 6, "Age=40 or more": 4}
    load("sex,Age\nmm,3\nww,4\nww,5\n", append=True)
    assert dict(con.sql(counts).fetchall())["Age=under 22"] == 5


def test_cut_points_start_their_bins(con, load):
    load("Age;x\n12,9;p\n13;p\n59;q\n60;q\n;q\n", cut="Age=13,60", column="x")
    assert format_baskets(con) == "Age=13 to <60x=p Age=13 to <60x=q Age=60 or morex=q Age=under 13x=p x=q"
    with pytest.raises(AprioriError, match=r"line 3 .*'old' under 'Age' is not a number"):
        load("Age,x\n1,p\nold,q\n", cut="Age=13", replace=True)


@pytest.mark.parametrize(
    "options", [{"bin": "Age"}, {"bin": "Age=1"}, {"cut": "Age=6,5"}, {"cut": "Age=x"}, {"bin": "Age=2", "item": "x"}]
)
def test_bad_bins_are_refused(load, options):
    with pytest.raises(apriori_sql.UsageError, match=r"--bin|--cut"):
        load("Age,x\n1,p\n", **options)


def test_a_column_of_many_numbers_is_named_with_the_option_that_bins_it(load):
    report = load("sex,class,age\n" + "".join(f"{'mw'[age % 2] * 2},c{age % 3},{age}\n" for age in range(20, 60)))
    assert (report.distinct_items, "--bin age=4" in str(report)) == (5, True)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"layout": "onehot"}, [(1, "p"), (2, "p"), (2, "q")]),
        (
            {"layout": "table", "column": "q", "cut": "p=2"},
            [(1, "q=0"), (1, "p=under 2"), (2, "q=1"), (2, "p=2 or more")],
        ),
    ],
)
def test_a_relation_is_reshaped_and_keeps_its_groups(con, options, expected):
    with Session(con) as db:
        wide = SqlRelation("(from (values ('n', 1, 0), ('s', 3, 1)) as wide (store, p, q))")
        layout = LayoutOptions.parse(options)
        long = reshape_to_long(db, parse_relation(db, wide, "wide", layout, ["store"]), layout)
        assert db.fetch_sql(f"select transaction_id, item from {long}") == expected
        assert db.fetch_sql(f"select distinct store from {long} order by store") == [("n",), ("s",)]


def test_a_plain_table_keeps_its_names_and_codes(con, tmp_path):
    (tmp_path / "products.csv").write_text("item,name,price\n007,Tea,1.5\n8,tea,2\n,Jam,\n")
    with Session(con) as db:
        table = read_table(db, tmp_path / "products.csv")
        assert db.get_column_types(table) == {"item": "VARCHAR", "name": "VARCHAR", "price": "DOUBLE"}
        assert db.fetch_sql(f"from {table}") == [("007", "Tea", 1.5), ("8", "tea", 2.0), (None, "Jam", None)]


def test_sizes_in_the_names_of_listed_items_are_kept(con, load):
    item_names = dict(zip(ITEMS, ["2 x 4 stud", "board 10 x 20", "6 x nail", "saw", "axe", "box", "wax"], strict=True))
    load(format_basket_rows("order,items", lambda n, item: f"{n},{';'.join(map(item_names.get, item))}"))
    assert fetch_baskets(con) == sorted(sorted(map(item_names.get, basket)) for basket in BASKETS)


@pytest.mark.parametrize(("corner", "prefix"), [("product", ""), ("", "T"), ("name", "order_")])
def test_a_column_for_each_transaction_is_refused(con, load, corner, prefix):
    header = ",".join([corner, *(f"{prefix}{1001 + number}" for number in range(len(BASKETS)))])
    text = header + "".join(f"\n{item},{','.join(str(int(item in basket)) for basket in BASKETS)}" for item in ITEMS)
    with pytest.raises(AprioriError, match="a column for each transaction"):
        load(text)
    load(text, layout="onehot")
    assert len(fetch_baskets(con)) == len(ITEMS)


def test_a_sparse_column_of_a_large_table_gives_items(con, load):
    rng = random.Random(0)
    rows = (
        f"{rng.choice('pq') * 2},{rng.choice('uv') * 2},{f'c {rng.randrange(400)}' * (n % 20 == 0)}"
        for n in range(40_000)
    )
    load("\n".join(["sex,class,clinic", *rows]))
    clinic_count = con.sql("select count(distinct item) from transactions where item ^@ 'clinic='").fetchall()[0][0]
    assert clinic_count == con.sql("select count(distinct clinic) from transactions").fetchall()[0][0] > 390


def test_unknown_words_of_equal_frequency_are_asked_about_even_with_a_layout(con, load):
    text = "tea,jam,egg,pie\n" + "sim,sim,sim,nao\nnao,nao,sim,sim\nnao,sim,nao,nao\n" * 4
    with pytest.raises(AmbiguousError, match="--padding nao"):
        load(text, layout="onehot")
    load(text, layout="onehot", padding="nao")
    assert set(map(tuple, fetch_baskets(con))) == {("egg", "jam", "tea"), ("egg", "pie"), ("jam",)}


def test_an_id_with_one_item_each_is_asked_about_beside_other_categories(con, tmp_path):
    rng = random.Random(1)
    rows = [(rng.choice(["north", "south"]), rng.choice(ITEMS)) for _ in range(50)]
    lines = [f"{number},{store},{item}" for number, (store, item) in enumerate(rows, 1)]
    (tmp_path / "data.csv").write_text("\n".join(["order_id,store,item", *lines]))
    results = load_each_suggestion(con, tmp_path / "data.csv")
    assert sorted([item] for _, item in rows) in results
    assert sorted([f"item={item}", f"store={store}"] for store, item in rows) in results


def test_subtotal_rows_without_an_id_are_not_merged_cells(con, load):
    load(
        format_basket_rows(
            "order_id,item,qty", lambda n, basket: "".join(f"{n},{item},1\n" for item in basket) + ",Subtotal,4"
        )
    )
    con.execute("delete from transactions where transaction_id is null")
    assert fetch_baskets(con) == EXPECTED
