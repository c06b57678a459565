"""Measure time and peak memory for large inputs and outputs in a database file."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import datasets
import duckdb
from harness import print_table_header, print_table_row, run_in_subprocess

import apriori_sql


def _time_call(function: Callable[..., object], arguments: tuple, options: dict) -> tuple[float, str]:
    start_time = time.perf_counter()
    result = function(*arguments, **options)
    return time.perf_counter() - start_time, str(result)


def _measure_call(function: Callable[..., object], *arguments: object, **options: object) -> tuple[float, float]:
    (seconds, _), peak_megabytes = run_in_subprocess(_time_call, function, arguments, options)
    return seconds, peak_megabytes


def _execute_sql(database: Path, sql: str) -> None:
    with duckdb.connect(database) as con:
        con.execute(f"set enable_progress_bar = false; {sql}")


def _create_database(directory: str, name: str) -> Path:
    database = Path(directory, f"{name}.duckdb")
    _execute_sql(database, f"create table transactions as from '{datasets.get_parquet_path(name)}'")
    return database


def measure_memory_limits() -> None:
    print_table_header("Scale", "work", "--memory-limit", "seconds", "MB")
    options = {"min_support": "0.05%", "max_consequent": 1}
    with tempfile.TemporaryDirectory() as directory:
        database = _create_database(directory, "blend_33M")
        for limit in ("700MB", "3GB"):
            print_table_row(
                ["33 million rows", limit, *_measure_call(apriori_sql.mine, database, memory_limit=limit, **options)]
            )
        parquet_options = {"query": f"from '{datasets.get_parquet_path('blend_33M')}'", "memory_limit": "3GB"}
        measurement = _measure_call(apriori_sql.mine, Path(directory, "out.duckdb"), **parquet_options, **options)
        print_table_row(["33 million rows, from Parquet", "3GB", *measurement])
        database = _create_database(directory, "mushroom")
        many_rules_options = {"min_count": 407, "min_confidence": 0.5, "max_consequent": 1, "memory_limit": "1400MB"}
        measurement = _measure_call(apriori_sql.mine, database, **many_rules_options)
        print_table_row([f"{apriori_sql.open_run(database).rule_count:,} rules", "1400MB", *measurement])


def measure_billion_rows() -> None:
    """Mine 30 copies of blend_33M, each with distinct transaction ids."""
    print_table_header("From Parquet, at --memory-limit 4GB", "rows", "seconds", "MB")
    options = {"min_support": "0.05%", "max_consequent": 1, "memory_limit": "4GB"}
    with tempfile.TemporaryDirectory() as directory:
        blend_path = datasets.get_parquet_path("blend_33M")
        for copy_index in range(30):
            copy_query = f"select transaction_id + {copy_index << 22} as transaction_id, item from '{blend_path}'"
            _execute_sql(
                Path(directory, "scratch.duckdb"), f"copy ({copy_query}) to '{directory}/{copy_index}.parquet'"
            )
        for title, file_pattern in (("33 million", "0"), ("990 million", "*")):
            query = f"from '{directory}/{file_pattern}.parquet'"
            print_table_row(
                [title, *_measure_call(apriori_sql.mine, Path(directory, "out.duckdb"), query=query, **options)]
            )


def measure_thread_speedup() -> None:
    print_table_header("Threads", "data", "one", "two", "speed-up")
    with tempfile.TemporaryDirectory() as directory:
        for name, min_count, min_confidence in (
            ("blend_10M", 480, 0.5),
            ("random_dense", 2000, 0.5),
            ("mushroom", 813, 0.9),
        ):
            database = _create_database(directory, name)
            options = {"min_count": min_count, "min_confidence": min_confidence, "max_consequent": 1}
            one_thread_seconds, two_thread_seconds = (
                _measure_call(apriori_sql.mine, database, threads=thread_count, **options)[0] for thread_count in (1, 2)
            )
            print_table_row(
                [name, one_thread_seconds, two_thread_seconds, f"{one_thread_seconds / two_thread_seconds:.2f}x"]
            )


def _mine_and_describe(database: Path, **options: object) -> str:
    try:
        return f"{apriori_sql.mine(database, **options).rule_count:,} rules"
    except apriori_sql.LimitError:
        return "refused"


def _build_range_query(basket_length: int, item_count: int, row_count: int, where: str = "") -> str:
    query = f"select n // {basket_length} as transaction_id, n % {item_count} as item from range({row_count}) t (n)"
    return f"{query} where {where}" if where else query


def measure_limit_errors() -> None:
    """Measure runs whose memory use would be unbounded without the default limits."""
    print_table_header("Under the default limits", "data", "options", "outcome", "seconds", "MB")
    chess, retail = (f"from '{datasets.get_parquet_path(name)}'" for name in ("chess", "retail"))
    invoices = f"read_csv('{datasets.get_public_path('online_retail.csv.gz')}', all_varchar = true)"
    sources = {
        "chess": chess,
        **{name: f"from '{datasets.get_parquet_path(name)}'" for name in ("connect", "mushroom")},
        "retail and five long baskets": f"{retail} union all select -1 - n % 5, n // 5 from range(50000) t (n)",
        "online_retail": f"select InvoiceNo as transaction_id, StockCode as item, Country from {invoices}",
        "5,000 baskets of 150 line ids": _build_range_query(150, 750_000, 750_000),
        "300 baskets of an eighth of 10,000 items": _build_range_query(10_000, 10_000, 3_000_000, "hash(n) % 8 = 0"),
        "26 parts and glue": _build_range_query(27, 27, 76 * 27, "n < 50 * 27 or item not in (0, n // 27 - 49)"),
        "60 baskets of half of 6,000 items, and 50,000 of 5": (
            "select n // 5 as transaction_id, hash(n) % 6000 as item from range(250000) t (n) "
            "union all select -1 - n // 6000, n % 6000 from range(360000) t (n) where hash(n + 999999) % 2 = 0"
        ),
        "groceries": f"from '{datasets.get_parquet_path('groceries')}'",
    }
    # A binary tree of categories, whose last four levels are identical.
    level_columns = ", ".join(f"item // {2 ** min(level, 5)} as level_{level}" for level in range(1, 9))
    taxonomy_tables = f"""
        create table eight_levels as select distinct item, {level_columns} from transactions;
        create table glue_kind as select 26 as item, 'glue' as kind"""
    one_rule_options = {"keep": "maximal", "consequent_has": 0, "max_consequent": 1, "non_redundant": True}
    with tempfile.TemporaryDirectory() as directory:
        for index, (name, options) in enumerate([
            ("chess", {}),
            ("connect", {}),
            ("retail and five long baskets", {"min_count": 5}),
            ("mushroom", {"min_count": 813}),
            ("chess", {"min_count": 1918}),
            ("chess", {"max_size": 7}),
            ("chess", {"keep": "closed"}),
            ("chess", {"top": 100, "min_lift": 2}),
            ("online_retail", {"by": "Country", "top": 10}),
            ("5,000 baskets of 150 line ids", {}),
            ("300 baskets of an eighth of 10,000 items", {}),
            ("26 parts and glue", {"min_count": 50, **one_rule_options}),
            ("26 parts and glue", {"min_count": 50, "taxonomy": "glue_kind", **one_rule_options}),
            ("groceries", {"taxonomy": "eight_levels"}),
            ("60 baskets of half of 6,000 items, and 50,000 of 5", {}),
        ]):  # fmt: skip
            database = Path(directory, f"{index}.duckdb")
            _execute_sql(database, f"create table transactions as {sources[name]}")
            if "taxonomy" in options:
                _execute_sql(database, taxonomy_tables)
            (seconds, outcome), peak_megabytes = run_in_subprocess(_time_call, _mine_and_describe, (database,), options)
            print_table_row(
                [name, " ".join(f"{key}={value}" for key, value in options.items()), outcome, seconds, peak_megabytes]
            )
        database = _create_database(directory, "chess")
        outcome = _mine_and_describe(database, min_support=0.65, min_confidence=0.9, max_consequent=1)
        measurement = _measure_call(apriori_sql.recommend, database, baskets="transactions")
        print_table_row(["chess", "recommend --baskets", outcome, *measurement])
        measurement = _measure_call(apriori_sql.evaluate, database, "transactions", value="1")
        print_table_row(["chess", "evaluate --value", outcome, *measurement])


def _compare_load_with_read_csv(name: str, database: Path) -> None:
    """Print the fastest of three loads of the long CSV file `name`, and of three bare read_csv calls."""
    csv_path = datasets.get_csv_path(name)
    load_measurements, baseline_measurements = [], []
    for _ in range(3):
        load_measurements.append(_measure_call(apriori_sql.load, database, csv_path))
        database.unlink()
        baseline_sql = f"create table t as from read_csv('{csv_path}')"
        baseline_measurements.append(_measure_call(_execute_sql, database, baseline_sql))
        database.unlink()
    load, baseline = min(load_measurements), min(baseline_measurements)
    print_table_row([f"long, {name}", *load])
    print_table_row([f"the same, by a bare read_csv (load takes {load[0] / baseline[0]:.2f}x)", *baseline])


def measure_file_loading() -> None:
    print_table_header("Loading into a database file", "file", "seconds", "MB")
    with tempfile.TemporaryDirectory() as directory:
        csv_path, database = Path(directory, "rows.csv"), Path(directory, "out.duckdb")

        def measure_load(title: str, query: str, copy_options: str = "") -> None:
            _execute_sql(
                Path(directory, "scratch.duckdb"), f"copy ({query}) to '{csv_path}' (format csv {copy_options})"
            )
            print_table_row([title, *_measure_call(apriori_sql.load, database, csv_path)])
            database.unlink()

        for name in ("online_retail", "blend_10M"):
            _compare_load_with_read_csv(name, database)
        raw_line_options = ", header false, quote '', delimiter '|'"
        for millions in (1, 10):
            blend_path = datasets.get_parquet_path(f"blend_{millions}M")
            lines_query = f"select string_agg('p' || item, ',') from '{blend_path}' group by transaction_id"
            measure_load(f"baskets, {millions} million items", lines_query, raw_line_options)
        for row_count in (1000, 10_000):
            indicator = "(hash(line * 5000 + n) % 200 = 0)::integer::varchar"
            cell = f"case when line = 0 then 'product ' || n else {indicator} end"
            content = f"array_to_string(list_transform(range(5000), lambda n: {cell}), ',')"
            lines_query = f"select {content} from range({row_count + 1}) t (line)"
            measure_load(f"one-hot, 5,000 columns, {row_count:,} rows", lines_query, raw_line_options)
