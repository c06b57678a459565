"""Every type of source, transaction id and item gives the same results."""

import datetime
import uuid
from decimal import Decimal

import duckdb
import oracle
import pandas as pd
import pytest
from helpers import create_transactions_table, fetch_itemset_strings, fetch_results, list_table_names, parse_baskets

import apriori_sql
from apriori_sql import UsageError, mine

BASKETS = [*parse_baskets("pqr*2 pq pr s"), []]
EXPECTED = oracle.mine_itemsets_and_rules(BASKETS, min_count=2)
SPECIAL_CHARACTER_TEXTS = [
    "it's",
    'say "hi"',
    "{{ 7 * 7 }}",
    "{% raw %}",
    "a; drop table x; --",
    "[bold]x[/]",
    "two\n    lines",
    "\\",
    "$1 ?",
]


@pytest.fixture
def shop_con(con):
    create_transactions_table(con, BASKETS, repeat=True)
    con.execute("create view as_view as from transactions")
    con.execute("create table as_lists as select list(item) as item from transactions group by transaction_id")
    return con


@pytest.mark.parametrize(
    "make_options",
    [
        lambda con: {},
        lambda con: {"source": "AS_VIEW"},
        lambda con: {"source": "memory.main.as_lists"},
        lambda con: {"query": "from transactions; -- all of it"},
        lambda con: {"source": con.sql("from transactions")},
        lambda con: {"source": con.sql("from transactions").df()},
        lambda con: {"source": con.sql("from as_lists").df()},
        lambda con: {"source": con.sql("from transactions").pl()},
        lambda con: {"source": con.sql("from transactions").to_arrow_table()},
        lambda con: {"source": con.sql("from transactions").to_arrow_table().to_reader()},
        lambda con: {"source": map(set, BASKETS)},
        lambda con: {
            "query": "select 'x' || transaction_id as a, item as b from transactions",
            "transaction": "A",
            "item": "B",
        },
        lambda con: {
            "query": "select transaction_id // 2 as a, transaction_id % 2 as b, item from transactions",
            "transaction": ["a", "b"],
        },
    ],
)
def test_every_source_type_gives_the_same_results(shop_con, make_options):
    run = mine(shop_con, min_count=2, **make_options(shop_con))
    assert (fetch_results(run), run.transactions) == (EXPECTED, 6)
    assert not any(name.startswith("_") for name in list_table_names(shop_con))


@pytest.mark.parametrize(
    ("sql_type", "items"),
    [
        ("tinyint", [0, -1]),
        ("hugeint", [2**100, 1]),
        ("double", [0.5, -2.0]),
        ("decimal(6, 2)", [Decimal("1.10"), Decimal("1.01")]),
        ("boolean", [True, False]),
        ("date", [datetime.date(2024, 1, 2), datetime.date(2023, 5, 6)]),
        ("uuid", [uuid.UUID(int=1), uuid.UUID(int=2**64)]),
        ("blob", [b"\x00", b"a"]),
        ("enum('a', 'b')", ["a", "b"]),
    ],
)
def test_items_keep_their_type_through_every_command(con, sql_type, items):
    con.execute(f"create table transactions (transaction_id integer, item {sql_type})")
    con.executemany("insert into transactions values (?, ?)", [(1, items[0]), (1, items[1]), (2, items[0])])
    run = mine(con)
    assert fetch_results(run) == oracle.mine_itemsets_and_rules([items, items[:1]])
    assert str(run.rules.types[0]) == f"{con.table('transactions').types[1]}[]"
    ((first, second),) = (
        run.rules.filter("confidence < 1").select("antecedent[1]::varchar, consequent[1]::varchar").fetchall()
    )
    assert [row["item"] for row in apriori_sql.recommend(con, basket=first)] == items[1:]
    assert len(apriori_sql.evidence(con, antecedent=first, consequent=second)) == 2
    assert "2 of 2 rules held" in str(apriori_sql.evaluate(con, "transactions"))
    assert len(apriori_sql.explain(con).rows) == 5


def test_values_are_compared_as_sql_compares_them(con):
    con.execute("create table transactions (transaction_id integer, item varchar, lax varchar collate nocase)")
    con.execute("insert into transactions values (1, 'a', 'a'), (2, 'A', 'A'), (3, 'a ', 'a')")
    assert fetch_itemset_strings(mine(con)) == {"a": 1, "A": 1, "a ": 1}
    assert list(fetch_itemset_strings(mine(con, item="lax")).values()) == [3]


def test_rows_with_no_id_are_skipped_and_reported(shop_con):
    shop_con.execute("insert into transactions values (null, 'p', null), (null, 'q', null)")
    run = mine(shop_con, min_count=2)
    assert (fetch_results(run), run.notes) == (EXPECTED, ["Left out 2 rows with no transaction id."])


def test_where_changes_the_transaction_count_and_an_empty_source_keeps_the_old_results(shop_con):
    run = mine(shop_con, where="transaction_id < 3 -- the first three")
    with pytest.raises(apriori_sql.AprioriError, match="no row meets --where"):
        mine(shop_con, where="false")
    assert apriori_sql.open_run(shop_con).transactions == run.transactions == 3


def test_item_gets_its_most_frequent_label_and_options_accept_it(con):
    con.execute(
        "create table transactions as from (values (1, 7, 'tea'), (2, 7, 'Tea!'), (3, 7, 'tea'), (3, 8, null))"
        " t (transaction_id, item, name)"
    )
    assert mine(con, label="name").items.select("item, label").fetchall() == [(7, "tea"), (8, "8")]
    assert mine(con, label="name", exclude="tea").itemsets.select("items").fetchall() == [([8],)]


@pytest.mark.parametrize("text", SPECIAL_CHARACTER_TEXTS)
def test_special_characters_in_identifiers_and_items_are_not_interpreted(con, text):
    quoted = '"' + text.replace('"', '""') + '{}"'
    table, key, item, group = (quoted.format(part) if "{" not in text else quoted[:-3] + part + '"' for part in "tkig")
    con.execute(f"create table {table} ({key} integer, {item} varchar, {group} varchar)")
    con.executemany(f"insert into {table} values (1, ?, ?)", [(text, text), ("plain", text)])
    columns = {"transaction": text + "k", "item": text + "i", "by": text + "g"}
    name = '"' + text.replace('"', '""') + '"'
    run = mine(con, text + "t", name=name, antecedent_has=text, **columns)
    assert con.execute(f"select antecedent from {run.record.name.with_suffix('measures')}").fetchall() == [([text],)]
    assert [row["item"] for row in apriori_sql.recommend(con, name=name, basket=text, group=text)] == ["plain"]
    assert "is in the run" in apriori_sql.explain(con, name=name, antecedent=text, consequent="plain").headline
    assert (
        len(apriori_sql.evidence(con, name=name, item=text))
        == apriori_sql.evaluate(con, text + "t", name=name).rows
        == 1
    )
    apriori_sql.drop(con, name)
    assert list_table_names(con) == {text + "t", "apriori_runs"}


def test_user_tables_may_have_the_names_of_our_ctes(con):
    for name in ("items", "baskets", "counts", "given", "nodes"):
        create_transactions_table(con, BASKETS, name)
        assert (
            fetch_results(
                mine(con, query=f"select list(item) as item from {name} group by transaction_id", min_count=2)
            )
            == EXPECTED
        )


def test_database_file_can_be_renamed_after_the_run_is_closed(tmp_path):
    run = mine(tmp_path / "a.duckdb", BASKETS, min_count=2, name="reports.weekly", threads=1, memory_limit="500MB")
    assert fetch_results(run) == EXPECTED
    run.close()
    (tmp_path / "a.duckdb").rename(tmp_path / "b.duckdb")
    with duckdb.connect() as con:
        con.execute(f"attach '{tmp_path / 'b.duckdb'}' as other (read_only)")
        for view in ("measures", "rule_items"):
            assert con.sql(f"select count(distinct rule_id) from other.reports.weekly_{view}").fetchall() == [
                (len(EXPECTED[1]),)
            ]
    assert [row["name"] for row in apriori_sql.runs(tmp_path / "b.duckdb")] == ["reports.weekly"]


@pytest.mark.parametrize("database", [":memory:", "a.duckdb"])
def test_a_relation_outlives_its_run(tmp_path, monkeypatch, database):
    monkeypatch.chdir(tmp_path)
    rules = mine(database, BASKETS, min_count=2).rules
    assert len(rules.fetchall()) == len(EXPECTED[1])


@pytest.mark.parametrize("options", [{}, {"consequent_from": "1*"}])
def test_many_groups_need_little_memory(con, options):
    con.execute("set memory_limit = '400MB'; set temp_directory = ''")
    rows = "select n // 50 as store, n // 2 as transaction_id, n % 50 as item from range(100000) as numbers (n)"
    assert mine(con, query=rows, by="store", **options).rule_count == 2000 * (11 if options else 50)


def test_pandas_and_numpy_values_are_accepted(con):
    expected = oracle.mine_itemsets_and_rules([[1, 2], [1, 2], [2]])
    padded = pd.DataFrame({"a": [1, 2, 2], "b": [2, 1, None]})
    for source in ([[1, 2], [1, 2], [2, pd.NA]], padded.fillna(2).to_numpy(int), pd.Series([[1, 2], [1, 2], [2]])):
        assert fetch_results(mine(con, source)) == expected
    assert fetch_itemset_strings(mine(con, padded, layout="basket")) == {"1": 2, "2": 3, "12": 2}
    onehot = pd.DataFrame({"p": [1, 0], "P": [1, 1]})
    assert fetch_itemset_strings(mine(con, onehot[["p"]].astype("Sparse[int]"), layout="onehot")) == {"p": 1}
    with pytest.raises(apriori_sql.UsageError, match="but for case"):
        mine(con, onehot, layout="onehot")


def test_every_table_and_column_has_a_comment(shop_con):
    mine(shop_con, by="store")
    assert not shop_con.sql("from duckdb_columns() where table_name like 'apriori%' and comment is null").fetchall()


@pytest.mark.parametrize(
    "options", [{}, {"by": "store", "keep": "closed", "consequent_has": "p"}, {"top": 3, "min_count": None}]
)
@pytest.mark.parametrize("is_first_run", [True, False])
def test_the_saved_script_gives_the_same_tables(shop_con, tmp_path, options, is_first_run):
    if not is_first_run:
        mine(shop_con)
    mine(shop_con, save_sql=tmp_path / "run.sql", **{"min_count": 2} | options)
    with duckdb.connect() as replay_con:
        create_transactions_table(replay_con, BASKETS, repeat=True)
        for _ in range(2):
            replay_con.execute((tmp_path / "run.sql").read_text())
        for table in ("itemsets", "rules", "items", "groups", "levels", "runs"):
            assert (
                replay_con.sql(f"from apriori_{table} order by all").fetchall()
                == shop_con.sql(f"from apriori_{table} order by all").fetchall()
            )
        assert not any(name.startswith("_") for name in list_table_names(replay_con))


def test_the_saved_script_replays_in_a_database_of_another_name(tmp_path):
    (tmp_path / "b.csv").write_text("p,q\np,q,r\np\n")
    expected = fetch_results(mine(tmp_path / "first.duckdb", file=tmp_path / "b.csv", save_sql=tmp_path / "run.sql"))
    with duckdb.connect(tmp_path / "second.duckdb") as replay_con:
        replay_con.execute((tmp_path / "run.sql").read_text())
        assert fetch_results(apriori_sql.open_run(replay_con)) == expected


def test_pivot_without_an_in_list_is_accepted_as_a_query(con):
    create_transactions_table(con, parse_baskets("pq*2 p"))
    pivot = "pivot (select transaction_id, item from transactions) on item using count(*)"
    run = mine(con, query=pivot, layout="onehot", transaction="transaction_id")
    assert fetch_itemset_strings(run) == {"p": 3, "q": 2, "pq": 2}
    with pytest.raises(UsageError, match="single SELECT"):
        mine(con, query=f"create table copied as {pivot}")


def test_load_report_mentions_a_renamed_item_column(con, tmp_path):
    (tmp_path / "rows.csv").write_text("order_id,sku,item\n1,p,Pasta\n1,q,Quinoa\n")
    run = mine(con, file=tmp_path / "rows.csv", transaction="order_id", item="sku", label="item_")
    assert "own item is stored as item_" in str(run.loaded)
    assert "Pasta => Quinoa" in run.summary()
