"""Each command or option that a message suggests works exactly as printed."""

import re
import shlex
from pathlib import Path

import duckdb
import pytest
from helpers import EXAMPLES, create_transactions_table, parse_baskets

import apriori_sql

OPTIONS_PATTERN = r"((?:--[a-z-]+ (?:'[^']*'|[\d.%]*[\d%]) ?)+)"


def find_suggested_arguments(text, prefix):
    return shlex.split(re.search(f"{prefix} {OPTIONS_PATTERN}", text)[1])


def merge_options(arguments, suggested_arguments):
    """Return `arguments`, with each option in `suggested_arguments` replaced or added."""
    merged = dict(zip(arguments[::2], arguments[1::2], strict=True)) | dict(
        zip(suggested_arguments[::2], suggested_arguments[1::2], strict=True)
    )
    return [argument for pair in merged.items() for argument in pair]


def create_shop_database(baskets, **options):
    with duckdb.connect("shop.duckdb") as con:
        create_transactions_table(con, baskets, **options)


def count_rules():
    return apriori_sql.runs("shop.duckdb")[0]["rules"]


@pytest.mark.parametrize(
    "arguments",
    [
        "--min-support 90%",
        "--min-count 20",
        "--min-support 90% --min-count 20",
        "--top 5 --min-count 20",
        "--min-support 10% --min-confidence 0.99",
        "--min-support 90% --consequent-has q",
        "--min-support 90% --by store",
    ],
)
def test_the_hint_of_an_empty_run_gives_a_rule(cli, arguments):
    create_shop_database(parse_baskets("pq*3 p*9 q*5"))
    stdout = cli("mine", "shop.duckdb", *arguments.split()).stdout
    assert count_rules() == 0
    cli("mine", "shop.duckdb", *merge_options(arguments.split(), find_suggested_arguments(stdout, "try")))
    assert count_rules() > 0


@pytest.mark.parametrize("arguments", ["", "--min-support 2%"])
def test_suggested_min_count_for_small_groups_keeps_the_threshold_of_large_ones(cli, arguments):
    baskets = [list(range(40))] + [[1, 2]] * 20 + [[3]] * 2980
    create_shop_database(baskets, item_type="integer", groups=["small"] + ["large"] * 3000)
    group_arguments = ["--by", "store", *arguments.split()]
    error = cli("mine", "shop.duckdb", *group_arguments, code=1).stderr
    cli("mine", "shop.duckdb", *merge_options(group_arguments, find_suggested_arguments(error, "Set")))
    with apriori_sql.open_run("shop.duckdb") as run:
        assert run.groups.select("store, min_count").fetchall() == [("large", 60 if arguments else 30), ("small", 15)]


@pytest.mark.parametrize(
    "arguments", ["", "--min-lift 0", "--top 99", "--consequent-has p --consequent-has q", "--max-consequent 1"]
)
def test_limit_error_suggests_no_conflicting_option(cli, arguments):
    create_shop_database(parse_baskets("pqrs*3"))
    command = ["mine", "shop.duckdb", *arguments.split()]
    error = cli(*command, "--max-rules", 1, code=1).stderr
    for remedy in re.findall(r"(?:use|set) (--no-rules|--max-consequent 1)", error):
        cli(*command, *remedy.split())
    assert ("--no-rules" in error) == (arguments[:7] not in ("--min-l", "--top 9"))


@pytest.mark.parametrize("arguments", [[], ["--where", "transaction_id = 1 or transaction_id = 2"]])
def test_suggested_where_excludes_rows_with_negative_quantity(cli, arguments):
    with duckdb.connect("shop.duckdb") as con:
        rows = "(1, 'p', 1), (2, 'p', -1), (3, 'p', 2)"
        con.execute(f'create table transactions as from (values {rows}) t (transaction_id, item, "Lineitem quantity")')
    note = cli("mine", "shop.duckdb", *arguments).stderr
    assert "is negative in 1 row" in note
    result = cli("mine", "shop.duckdb", *shlex.split(note.partition("mine with ")[2]))
    assert (f"Mined {1 if arguments else 2} transaction" in result.stdout, result.stderr) == (True, "")


@pytest.mark.parametrize("header", ["transaction_id,item,aisle", "sku,aisle,shelf"])
def test_suggested_join_key_works_for_a_file_in_another_directory(cli, header):
    create_shop_database(parse_baskets("pq"))
    Path("our data").mkdir()
    Path("our data/products.csv").write_text(f"{header}\n1,x,y\n2,z,y\n")
    error = cli("mine", "shop.duckdb", "--join", "our data/products.csv", code=2).stderr
    assert (
        "found no match in products.csv" in cli("mine", "shop.duckdb", *find_suggested_arguments(error, "as in")).stderr
    )


def test_a_label_in_the_summary_can_be_excluded(cli):
    query = "select n // 2 as transaction_id, n % 2 as item, 'shirt' as name from range(8) t (n)"
    command = ["mine", ":memory:", "--query", query, "--label", "name"]
    label = re.search(r"leaves one out\): (.*?) \(100%", cli(*command).stdout)[1]
    assert (label, "Found 1 itemset " in cli(*command, "--exclude", label).stdout) == ("shirt (0)", True)


def test_suggested_max_bundles_finds_the_remaining_bundles(cli):
    note = cli("mine", "shop.duckdb", "--file", EXAMPLES / "shop.csv", "--max-bundles", 2).stderr
    assert (
        "(7 of 7)"
        in cli("mine", "shop.duckdb", "apriori_transactions", *find_suggested_arguments(note, "mine with")).stdout
    )


def test_data_file_passed_as_database_or_table_gets_a_suggested_command(cli):
    Path("march sales.csv").write_text("order_id,item\n1,p\n1,q\n")
    error = cli("mine", "march sales.csv", code=1).stderr
    cli(*shlex.split(error.partition("run: apriori-sql ")[2].replace("DB", "shop.duckdb")))
    assert "`load` on it with --table NAME" in cli("evaluate", "shop.duckdb", "march sales.csv", code=1).stderr
    cli("load", "shop.duckdb", "march sales.csv", "--table", "march")
    assert "2 of 2 rules held" in cli("evaluate", "shop.duckdb", "march").stdout


@pytest.mark.parametrize(
    "arguments", ["--min-support 90%", "--min-count 9", "--min-confidence 1", "--min-lift 9", "--max-size 1"]
)
def test_remedies_of_explain_make_the_rule_appear(cli, arguments):
    create_shop_database(parse_baskets("pq*2 p r*4"))
    cli("mine", "shop.duckdb", *arguments.split())
    checks = apriori_sql.explain("shop.duckdb", antecedent="p", consequent="q").rows
    remedies = [argument for check in checks for argument in (check["remedy"] or "").split()]
    assert remedies
    cli("mine", "shop.duckdb", *merge_options(arguments.split(), remedies))
    assert apriori_sql.explain("shop.duckdb", antecedent="p", consequent="q").headline == "p => q is in the run."
