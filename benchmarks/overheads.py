"""Measure the time of each option and command, most of them relative to a baseline."""

import csv
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import datasets
import duckdb
from harness import measure_seconds, print_table_header, print_table_row, run_cli, run_in_subprocess
from miners import Workload, mine_with_pyfim

import apriori_sql
from apriori_sql import mine

COMPARISON_COLUMNS = "work", "seconds", "against", "seconds", "ratio"


def _compare_with_baseline(title: str, function, baseline_title: str, baseline) -> None:
    measured_seconds = measure_seconds(function, time_budget=2, max_repeats=5)
    baseline_seconds = measure_seconds(baseline, time_budget=2, max_repeats=5)
    print_table_row(
        [title, measured_seconds, baseline_title, baseline_seconds, f"{measured_seconds / baseline_seconds:.2f}x"]
    )


def measure_mining_options() -> None:
    print_table_header("Options of mine", *COMPARISON_COLUMNS)
    for name, min_count in (("retail", 45), ("chess", 2238)):
        _measure_item_constraints(name, min_count)
    for name, min_count in (("mushroom", 163), ("connect", 47290)):
        for keep in ("closed", "maximal"):
            _measure_condensed_itemsets(name, min_count, keep)
    for name, top in (("groceries", 100), ("retail", 1000), ("chess", 1000), ("blend_10M", 1000)):
        _measure_top_k(name, top)
    for name in ("online_retail", "retail", "fruithut", "blend_10M"):
        _measure_default_support(name)
    _measure_customers_and_value()
    con = datasets.open_dataset("chess")
    base_options = {"min_count": 1990, "min_confidence": 0.9, "max_consequent": 1}
    mine_baseline = partial(mine, con, **base_options)
    rule_count_text = f"{mine_baseline().rule_count:,} rules"
    all_measures_query = "select max(columns(* exclude (antecedent, consequent))) from apriori_measures"
    _compare_with_baseline(
        f"every measure, {rule_count_text}", lambda: con.sql(all_measures_query).fetchall(), "the run", mine_baseline
    )
    for filter_options in ({"non_redundant": True}, {"max_p_value": 0.01}):
        _compare_with_baseline(
            f"a run with {next(iter(filter_options))}, {rule_count_text}",
            partial(mine_baseline, **filter_options),
            "the run",
            mine_baseline,
        )
    # Few of these rules are redundant, so nearly every generalization of each rule is tested.
    mine_bms2 = partial(mine, datasets.open_dataset("BMS2"), min_count=60, min_confidence=0.5)
    _compare_with_baseline(
        "a run with non_redundant, BMS2 at 60", partial(mine_bms2, non_redundant=True), "the run", mine_bms2
    )


def _measure_customers_and_value() -> None:
    retail_path, blend_path = datasets.get_csv_path("online_retail"), datasets.get_parquet_path("blend_33M")
    queries = {
        "online_retail": "select InvoiceNo as transaction_id, StockCode as item, CustomerID as customer, "
        f"Quantity * UnitPrice as amount from read_csv('{retail_path}', types = {{InvoiceNo: varchar}})",
        "blend_33M": "select *, (hash(transaction_id) % 200000)::integer as customer, "
        f"hash(transaction_id, item) % 1000 / 100 as amount from '{blend_path}'",
    }
    for (name, query), min_count in zip(queries.items(), (130, 1600), strict=True):
        with duckdb.connect() as con:
            con.execute(f"set enable_progress_bar = false; create table transactions as {query}")
            mine_baseline = partial(mine, con, min_count=min_count)
            mine_totals = partial(mine_baseline, customer="customer", value="amount")
            _compare_with_baseline(f"customer and value, {name}", mine_totals, "the run", mine_baseline)


def _measure_item_constraints(name: str, min_count: int) -> None:
    con = datasets.open_dataset(name)
    base_options = {"min_count": min_count, "min_confidence": 0.9 if name == "chess" else 0.5}
    ((item,),) = mine(con, **base_options).items.limit(1, offset=3).select("item").fetchall()
    for option in ("exclude", "consequent_from", "consequent_has", "antecedent_has"):
        _compare_with_baseline(
            f"{option}, {name}",
            partial(mine, con, **base_options, **{option: item}),
            "no constraint",
            lambda: mine(con, **base_options),
        )


def _measure_condensed_itemsets(name: str, min_count: int, keep: str) -> None:
    con = datasets.open_dataset(name)

    def mine_condensed() -> None:
        mine(con, min_count=min_count, keep=keep, rules=False)

    peer_con = datasets.open_dataset(name)
    _compare_with_baseline(
        f"{keep}, {name} at {min_count}",
        mine_condensed,
        "PyFIM",
        lambda: mine_with_pyfim(peer_con, Workload(name, min_count, None), target=keep[0]),
    )


def _measure_default_support(name: str) -> None:
    con = datasets.open_dataset(name)
    ((min_count,),) = mine(con).groups.select("min_count").fetchall()
    _compare_with_baseline(
        f"the default support, {name}",
        partial(mine, con),
        f"a run at count {min_count}",
        partial(mine, con, min_count=min_count),
    )


def _measure_top_k(name: str, top: int) -> None:
    con = datasets.open_dataset(name)
    ((min_count,),) = mine(con, top=top).groups.select("min_count").fetchall()
    _compare_with_baseline(
        f"top {top}, {name}",
        lambda: mine(con, top=top),
        f"a run at count {min_count}",
        lambda: mine(con, min_count=min_count),
    )


def measure_cli_startup() -> None:
    """Measure the time that a new CLI process adds to a library call."""
    print_table_header("A cold command, in seconds", "data", "library", "command line", "added")
    with tempfile.TemporaryDirectory() as directory:
        for name, min_count in (("groceries", 10), ("retail", 45)):
            database = Path(directory, f"{name}.duckdb")
            with duckdb.connect(database) as con:
                con.execute(f"create table transactions as from '{datasets.get_parquet_path(name)}'")
            library_seconds = measure_seconds(partial(mine, database, min_count=min_count), time_budget=4)
            cli_seconds = measure_seconds(partial(run_cli, "mine", database, "--min-count", min_count), time_budget=6)
            print_table_row([name, library_seconds, cli_seconds, cli_seconds - library_seconds])


def measure_grouped_mining() -> None:
    print_table_header("Groups", *COMPARISON_COLUMNS)
    con = datasets.open_dataset("blend_10M")
    con.execute("create table stores as select transaction_id // 971 as store, * from transactions where store < 1000")

    def mine_each_store() -> None:
        for store in range(1000):
            mine(con, "stores", where=f"store = {store}", min_support=0.01)

    _compare_with_baseline(
        "by, 1,000 groups of 971 baskets",
        lambda: mine(con, "stores", by="store"),
        "a loop over the groups",
        mine_each_store,
    )


def verify_large_itemset_counts() -> None:
    """Check the published frequent itemset counts that are too large for the test suite."""
    print_table_header("The largest known counts", "data", "count", "itemsets", "seconds")
    with datasets.get_public_path("fimi_counts.csv").open() as file:
        for reference in (record for record in csv.DictReader(file) if int(record["frequent"]) >= 2e6):
            con = datasets.open_dataset(reference["file"].split(".")[0])
            run = mine(con, min_count=reference["min_count"], rules=False, max_itemsets=reference["frequent"])
            assert run.itemset_count == int(reference["frequent"]), reference
            print_table_row([reference["file"], reference["min_count"], f"{run.itemset_count:,}", run.record.seconds])


def _time_recommend(database: Path) -> float:
    return measure_seconds(lambda: apriori_sql.recommend(database, baskets="carts"), time_budget=0.001)


def measure_result_commands() -> None:
    with tempfile.TemporaryDirectory() as directory:
        print_table_header("Commands, from the command line", "command", "rules", "seconds")
        print_table_row(["--help", "", measure_seconds(lambda: run_cli("--help"))])
        for name, min_count in (("chess", 1990), ("connect", 52000)):
            _measure_read_commands(Path(directory), name, min_count)
        print_table_header("Exports and evaluate", *COMPARISON_COLUMNS)
        for name in ("chess", "connect"):
            _measure_exports(Path(directory), name)
        for name, min_count, min_confidence in (("retail", 45, 0.5), ("blend_10M", 480, 0.5), ("chess", 1990, 0.9)):
            _measure_evaluate(name, {"min_count": min_count, "min_confidence": min_confidence, "max_consequent": 1})
        print_table_header("recommend for a table of baskets", "baskets", "rules", "seconds", "MB")
        for dataset in ("blend_10M", "blend_100M"):
            database = Path(directory, f"{dataset}.duckdb")
            rule_count = mine(database, query=f"from '{datasets.get_parquet_path('retail')}'", top=10_000).rule_count
            with duckdb.connect(database) as con:
                con.execute("set enable_progress_bar = false")
                con.execute(f"create table carts as from '{datasets.get_parquet_path(dataset)}'")
                ((basket_count,),) = con.sql("select count(distinct transaction_id) from carts").fetchall()
            print_table_row([f"{basket_count:,}", f"{rule_count:,}", *run_in_subprocess(_time_recommend, database)])


def _measure_read_commands(directory: Path, name: str, min_count: int) -> None:
    database = directory / f"{name}.duckdb"
    query = f"from '{datasets.get_parquet_path(name)}'"
    with mine(database, query=query, min_count=min_count, min_confidence=0.9, max_consequent=1) as run:
        items = [item for (item,) in run.items.limit(4, offset=5).select("item").fetchall()]
    arguments_by_command = {
        "rules": [],
        "rules --sort kappa": [],
        "itemsets": [],
        "recommend": [argument for item in items for argument in ("--basket", item)],
        "explain": [],
        "evidence --rule 1": [],
        "report": ["--output", directory / "report.html", "--overwrite"],
    }
    for command, extra_arguments in arguments_by_command.items():
        arguments = [*command.split(), database, *extra_arguments]
        seconds = measure_seconds(partial(run_cli, *arguments), time_budget=2, max_repeats=3)
        print_table_row([command, f"{run.rule_count:,}", seconds])
    report_path = directory / "report.html"
    title = f"opening the {report_path.stat().st_size / 1e6:.1f} MB report in Chromium"
    print_table_row([title, f"{run.rule_count:,}", _measure_page_load(report_path)])


def _measure_page_load(report_path: Path) -> float:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))

        durations = []
        for _ in range(3):
            with browser.new_page(offline=True) as page:
                start_time = time.perf_counter()
                page.goto(report_path.as_uri())
                page.wait_for_selector("#scatter .points", state="attached")
                durations.append(time.perf_counter() - start_time)
        return statistics.median(durations)


def _measure_exports(directory: Path, name: str) -> None:
    database = directory / f"{name}.duckdb"
    for file_format in ("csv", "json", "parquet"):
        output = directory / f"rules.{file_format}"
        # Like the command, the baseline runs in a new process and writes the same rows in the same order.
        copy_sql = f"copy (from apriori_rules order by lift desc) to '{output}'"
        program = f"import duckdb; duckdb.connect('{database}', read_only=True).execute({copy_sql!r})"
        _compare_with_baseline(
            f"export to {file_format}, {name}",
            lambda output=output: run_cli("rules", database, "--output", output, "--overwrite"),
            "COPY, by lift",
            lambda program=program: subprocess.run([sys.executable, "-c", program], check=True, capture_output=True),
        )


def _measure_evaluate(name: str, options: dict) -> None:
    con = datasets.open_dataset(name)
    mine(con, **options)
    _compare_with_baseline(
        f"evaluate, {name}",
        lambda: apriori_sql.evaluate(con, "transactions"),
        "mining it",
        lambda: mine(con, **options),
    )
