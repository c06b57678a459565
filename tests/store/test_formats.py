"""Runs stored by every released version remain fully readable."""

import gzip

import duckdb
import pytest
from helpers import list_table_names

import apriori_sql

RUN_NAMES_BY_VERSION = {
    1: ["apriori", "stores", "levels", "filed"],
    2: ["apriori", "stores", "levels", "joined", "filed"],
}
STORED_RUNS = [(version, name) for version, names in RUN_NAMES_BY_VERSION.items() for name in names]


@pytest.fixture
def database(data, tmp_path, version):
    path = tmp_path / "stored.duckdb"
    path.write_bytes(gzip.decompress((data.parent / f"formats/format-{version}.duckdb.gz").read_bytes()))
    return path


def read_table_contents(path):
    with duckdb.connect(path) as con:
        return {
            name: con.sql(f'select columns(*)::varchar from "{name}" order by all').fetchall()
            for name in list_table_names(con)
        }


@pytest.mark.parametrize("version", RUN_NAMES_BY_VERSION)
def test_every_stored_row_is_readable_and_survives_a_new_run(database, version):
    before = read_table_contents(database)
    assert {run["name"]: run["format_version"] for run in apriori_sql.runs(database)} == dict.fromkeys(
        RUN_NAMES_BY_VERSION[version], version
    )
    added_suffixes = ("pairs", "bundles", "readable") if version > 1 else ()
    for name in RUN_NAMES_BY_VERSION[version]:
        with apriori_sql.open_run(database, name) as run:
            assert (len(run.itemsets), len(run.rules)) == (run.itemset_count, run.rule_count)
            for suffix in ("itemsets", "rules", "measures", "rule_items", "items", "groups", "levels", *added_suffixes):
                assert (
                    getattr(run, suffix).select("columns(*)::varchar").order("all").fetchall()
                    == before[f"{name}_{suffix}"]
                )
    apriori_sql.mine(database, name="new")
    after = read_table_contents(database)
    assert all(after[name] == rows for name, rows in before.items() if name != "apriori_runs")
    assert all(row in after["apriori_runs"] for row in before["apriori_runs"])


@pytest.mark.parametrize(("version", "name"), STORED_RUNS)
def test_every_command_works_on_a_stored_run(database, cli, version, name):
    with apriori_sql.open_run(database, name) as run:
        rule = dict(zip(run.measures.columns, run.measures.filter("rule_id = 1").fetchall()[0], strict=True))
        group_arguments = [argument for column in run.record.by for argument in ("--group", rule[column])]
        assert f"{run.rule_count:,} rules" in run.summary()
    rule_arguments = [
        argument for side in ("antecedent", "consequent") for item in rule[side] for argument in (f"--{side}", item)
    ]
    basket_arguments = [argument for item in rule["antecedent"] for argument in ("--basket", item)]
    source = "filed_transactions" if name == "filed" else "transactions"

    def run_command(command, *arguments, code=0):
        return cli(command, database, "--name", name, *arguments, code=code)

    for listing in ("rules", "itemsets"):
        assert run_command(listing, "--format", "csv", "--limit", 3).stdout.count("\n") == 4
    evidence = run_command("evidence", "--rule", 1, "--only", "supports", "--format", "csv")
    assert (evidence.stdout.count("\n") - 1, "has changed" in evidence.stderr) == (rule["support_count"], False)
    assert str(rule["support_count"]) in run_command("explain", *rule_arguments, *group_arguments).stdout
    assert run_command("explain", *group_arguments).stdout
    assert (
        rule["consequent"][0]
        in run_command("recommend", *basket_arguments, *group_arguments, "--limit", 99, "--format", "csv").stdout
    )
    run_command("recommend", "--baskets", source)
    run_command("evaluate", source, "--where", run.record.options.get("where", "true"))
    with duckdb.connect(database) as con:
        select_clause = "select count(*), bool_and(new_support_count = support_count)"
        assert con.sql(f"{select_clause} from {name}_evaluation").fetchall() == [(run.rule_count, True)]
    run_command("report", "--output", "page.html")
    for added_command in ("bundles", "pairs"):
        if version == 1 or name == "levels":
            assert ("Mine it again" if version == 1 else "--keep closed") in run_command(added_command, code=1).stderr
        else:
            assert run_command(added_command, "--format", "csv").stdout.count("\n") - 1 == len(
                read_table_contents(database)[f"{name}_{added_command}"]
            )
    if version > 1:
        query = f"select item from {name}_recommend({rule['antecedent']})"
        assert rule["consequent"][0] in cli("query", database, query, "--limit", 99).stdout
    run_command("drop")
    assert not [
        table for table in read_table_contents(database) if table.startswith(f"{name}_") and table != "apriori_runs"
    ]


@pytest.mark.parametrize(("version", "name"), [run for run in STORED_RUNS if run[1] != "filed"])
def test_mining_again_gives_the_same_results_in_the_current_format(database, name):
    with duckdb.connect(database) as con:
        old_run = apriori_sql.open_run(con, name)
        before = [
            table.order("all").fetchall() for table in (old_run.itemsets, old_run.rules, old_run.items, old_run.groups)
        ]
        new_run = apriori_sql.mine(con, name=name, **old_run.record.options)
        assert [
            table.order("all").fetchall() for table in (new_run.itemsets, new_run.rules, new_run.items, new_run.groups)
        ] == before
        assert new_run.record.format_version == 2
