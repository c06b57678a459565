"""--attach reads another database for one command, and never shows its target."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb
import pytest
from helpers import COMMAND, create_transactions_table, fetch_itemset_strings, parse_baskets

import apriori_sql
from apriori_sql import AprioriError, UsageError, mine

SECRET = "hunter2"
TARGET = f"it's as {SECRET}.duckdb"
ATTACH = f"{TARGET} as erp"


def create_source_database(path, baskets):
    with duckdb.connect(path) as con:
        create_transactions_table(con, parse_baskets(baskets), "lines", item_type="enum('p', 'q', 'r')")
        con.execute("create table products as from (values ('p', 'P'), ('q', 'Q'), ('r', 'R')) products (item, title)")


@pytest.fixture(autouse=True)
def source_database(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    create_source_database(TARGET, "pq*3 r")


def list_databases(con):
    return [name for (name,) in con.execute("show databases").fetchall()]


def format_exception_chain(error):
    return f"{error!r} {format_exception_chain(error.__cause__ or error.__context__)}" if error else ""


@pytest.mark.parametrize(
    "arguments",
    [
        "explain",
        "evidence --item p",
        "evaluate erp.lines",
        "recommend --baskets erp.lines --limit 1 --format csv",
        "query from/**/erp.lines",
    ],
)
def test_each_command_reads_an_attached_source(cli, arguments):
    cli("mine", "out.duckdb", "erp.lines", "--attach", ATTACH)
    command, *options = arguments.split()
    cli(command, "out.duckdb", *options, code=1)
    result = cli(command, "out.duckdb", *options, "--attach", ATTACH)
    assert result.stdout
    assert SECRET not in result.output


def test_the_target_is_not_stored_logged_or_saved(caplog):
    caplog.set_level("DEBUG", "apriori_sql")
    with mine("out.duckdb", "erp.lines", attach=ATTACH, save_sql="run.sql") as run:
        assert fetch_itemset_strings(run) == {"p": 3, "q": 3, "r": 1, "pq": 3}
        stored_text = str(run.connection.execute("from apriori_runs").fetchall())
    script = Path("run.sql").read_text()
    assert "attach the source database read-only as erp" in script
    assert SECRET not in script + caplog.text + stored_text
    with duckdb.connect() as con:
        con.execute(f"attach $${TARGET}$$ as erp (read_only); {script}")
        assert con.execute("select count(*) from apriori_itemsets").fetchall() == [(4,)]


@pytest.mark.parametrize(
    "options",
    [
        {"source": "erp.lines"},
        {"query": "from erp.lines"},
        {"source": "transactions", "join": "erp.products", "label": "title"},
    ],
)
def test_a_later_command_asks_for_the_attachment(con, options):
    create_transactions_table(con, parse_baskets("pq*3 r"))
    mine(con, attach=ATTACH, **options)
    with pytest.raises(AprioriError, match='Give --attach "TARGET as erp" again'):
        apriori_sql.evidence(con, item="p")
    assert len(apriori_sql.evidence(con, item="p", attach=ATTACH)) == 3
    assert list_databases(con) == ["memory"]


@pytest.mark.parametrize("ending", ["commit", "rollback"])
def test_the_database_is_detached_in_the_callers_transaction(con, ending):
    con.execute("begin")
    mine(con, "erp.lines", attach=ATTACH)
    assert len(apriori_sql.evidence(con, item="p", attach=ATTACH)) == 3
    if ending == "rollback":
        with pytest.raises(AprioriError, match="Conversion"):
            mine(con, "erp.lines", attach=ATTACH, where="item::varchar::integer > 0")
    con.execute(ending)
    assert list_databases(con) == ["memory"]


@pytest.mark.parametrize(
    ("attach", "message"),
    [
        (f"missing/{SECRET}.duckdb as other", "Cannot attach other: the target does not exist"),
        (f"duckdb:{SECRET}.txt as other", "not a DuckDB database"),
        (f"{SECRET}.duckdb", "TARGET as NAME"),
        (f"{SECRET}\udcff as other", "TARGET as NAME"),
        (f"{SECRET}.duckdb as ERP", "already open"),
        (f"{TARGET} as main", "reserves"),
    ],
)
def test_a_failed_attachment_names_the_cause_but_not_the_target(con, attach, message):
    Path(f"{SECRET}.txt").write_text("text\n" * 5000)
    with pytest.raises(AprioriError, match=message) as caught:
        mine(con, "erp.lines", attach=[ATTACH, attach])
    assert SECRET not in format_exception_chain(caught.value)
    assert list_databases(con) == ["memory"]


def test_the_target_is_redacted_from_a_later_duckdb_error(con):
    with pytest.raises(AprioriError, match="TARGET") as caught:
        mine(con, query="select error(path) as item, 1 as transaction_id from duckdb_databases()", attach=ATTACH)
    assert SECRET not in format_exception_chain(caught.value)


def test_the_callers_attachment_of_the_same_name_is_kept(con):
    con.execute("attach ':memory:' as erp")
    with pytest.raises(UsageError, match="already open"):
        mine(con, "erp.lines", attach=ATTACH)
    assert list_databases(con) == ["erp", "memory"]


def test_the_attachment_is_read_only(cli):
    mine("out.duckdb", [["p"]])
    assert "read-only" in cli("query", "out.duckdb", "delete from erp.lines", "--attach", ATTACH, code=1).stderr


def test_a_target_that_this_process_has_open_keeps_its_lock(con):
    with duckdb.connect(TARGET):
        with pytest.raises(AprioriError, match="already has the target open"):
            mine(con, "erp.lines", attach=ATTACH)
        arguments = ["mine", "out.duckdb", "erp.lines", "--attach", ATTACH]
        process = subprocess.run([*COMMAND, *arguments], capture_output=True, text=True)
    assert process.returncode == 3
    assert SECRET not in process.stderr


def test_concurrent_commands_read_their_own_targets(con):
    create_source_database("other.duckdb", "pq*7")
    mine(con, [["p"]])

    def count_transactions(index):
        with con.cursor() as cursor:
            name = f"erp{index // 4}"
            attach = f"{[TARGET, 'other.duckdb'][index % 2]} as {name}"
            return mine(cursor, f"{name}.lines", attach=attach, name=f"run_{index}").transactions

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(count_transactions, range(8))) == [4, 7] * 4
    assert list_databases(con) == ["memory"]


@pytest.mark.parametrize("attach_arguments", [["--attach", ATTACH], [f"--attach={ATTACH}"]])
def test_a_suggested_command_omits_the_target(cli, monkeypatch, attach_arguments):
    Path("sales.csv").write_text("order_id,item,date\n1,p,03/04/2024\n1,q,03/04/2024\n1,p,05-04-2024\n")
    arguments = ["mine", "out.duckdb", "--file", "sales.csv", *attach_arguments]
    arguments += ["--transaction", "order_id", "--transaction", "date", "--item", "item"]
    monkeypatch.setattr(sys, "argv", ["apriori-sql", *arguments])
    stderr = cli(*arguments, code=1).stderr
    assert "TARGET as erp" in stderr
    assert SECRET not in stderr
