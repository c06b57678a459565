"""Time every command and option, in the library and the CLI, on online_retail with its original text columns."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import datasets
import duckdb
from harness import measure_seconds, print_table_header, print_table_row, run_cli

import apriori_sql

ITEM, OTHER_ITEM = "85123A", "21733"
MINING_OPTION_SETS = [
    {},
    {"label": "Description"},
    {"where": "Quantity > 0"},
    {"customer": "CustomerID"},
    {"value": "Quantity * UnitPrice"},
    {"by": "Country", "min_count": 50},
    {"transaction": ["CustomerID", "InvoiceDate"]},
    {"taxonomy": "ranges", "max_size": 3},
    {"join": "ranges", "across": "range"},
    {"related": True},
    {"top": 1000},
    {"min_lift": 5},
    {"keep": "closed"},
    {"keep": "maximal"},
    {"keep": "generators"},
    {"exclude": ITEM},
    {"antecedent_has": ITEM},
    {"consequent_from": "22*"},
    {"non_redundant": True},
    {"max_p_value": 0.01, "adjust": "fdr"},
]


def _create_shop_database(directory: Path, name: str, copy_count: int, max_rows: int) -> tuple[Path, Path]:
    """Return a CSV file and its database. Each copy of the source rows has distinct ids and omits a tenth of them."""
    csv_path, database = directory / f"{name}.csv", directory / f"{name}.duckdb"
    source_query = (
        f"from read_csv('{datasets.get_public_path('online_retail.csv.gz')}', all_varchar = true) limit {max_rows}"
    )
    duckdb.sql(f"""
        set enable_progress_bar = false;
        copy (
            select source_rows.* replace (copy || InvoiceNo as InvoiceNo)
            from range({copy_count}) as copies (copy), ({source_query}) as source_rows
            where hash(copy, InvoiceNo, StockCode) % 10 > 0
        ) to '{csv_path}'""")
    apriori_sql.load(database, csv_path)
    with duckdb.connect(database) as con:
        con.execute("create table ranges as select distinct item, item[:4] as range from transactions")
    return csv_path, database


def _format_flags(options: dict) -> Iterator[object]:
    for name, value in options.items():
        for element in value if isinstance(value, list) else [value]:
            yield f"--{name.replace('_', '-')}"
            if element is not True:
                yield element


def _list_invocations(csv_path: Path, min_support: float) -> list[tuple[str, list, dict]]:
    """Return (command, arguments, options) tuples. The default `mine` runs last, and later commands use its run."""
    option_sets = [
        options if "top" in options else options | {"min_support": min_support}
        for options in reversed(MINING_OPTION_SETS)
    ]
    return [
        ("load", [csv_path], {"table": "again", "replace": True}),
        ("mine", [], {"file": csv_path, "name": "from_file", "min_support": min_support}),
        ("mine", [], {"save_sql": csv_path.with_suffix(".sql"), "overwrite": True, "min_support": min_support}),
        *(("mine", [], options) for options in option_sets),
        *((command, [], {}) for command in ("rules", "itemsets", "pairs", "bundles", "runs", "explain")),
        ("query", ["select count(*) from apriori_readable"], {}),
        ("explain", [], {"antecedent": ITEM, "consequent": OTHER_ITEM}),
        ("evidence", [], {"rule": 1}),
        ("recommend", [], {"basket": [ITEM, OTHER_ITEM]}),
        ("recommend", [], {"baskets": "transactions"}),
        ("recommend", [], {"limit": 5, "baskets": "transactions"}),
        ("evaluate", ["transactions"], {}),
        ("evaluate", ["transactions"], {"offers": 5}),
        ("evaluate", ["transactions"], {"value": "Quantity * UnitPrice"}),
        ("report", [], {"output": csv_path.with_suffix(".html"), "overwrite": True}),
        ("drop", [], {"name": "run_to_drop"}),
    ]


def _call_library(database: Path, command: str, arguments: list, options: dict) -> None:
    if command == "query":
        with duckdb.connect(database) as con:
            con.sql(*arguments).fetchall()
        return
    result = getattr(apriori_sql, command)(database, *arguments, **options)
    if isinstance(result, duckdb.DuckDBPyRelation):
        result.limit(20).fetchall()


def _measure_library_and_cli(database: Path, command: str, arguments: list, options: dict) -> list[float]:
    durations = []
    for invoke in (
        partial(_call_library, database, command, arguments, options),
        partial(run_cli, command, database, *arguments, *_format_flags(options)),
    ):
        if command == "drop":
            apriori_sql.mine(database, **options)
        # A run can be dropped only once.
        durations.append(measure_seconds(invoke, time_budget=1, max_repeats=0 if command == "drop" else 3))
    return durations


def measure_all_commands() -> None:
    print_table_header("Commands and options, in seconds", "work", "small: library", "CLI", "large: library", "CLI")
    with tempfile.TemporaryDirectory() as directory:
        small_csv, small_database = _create_shop_database(Path(directory), "small", 1, 20_000)
        large_csv, large_database = _create_shop_database(Path(directory), "large", 5, 10**6)
        invocations = zip(_list_invocations(small_csv, 0.02), _list_invocations(large_csv, 0.005), strict=True)
        for small_invocation, large_invocation in invocations:
            command, _, options = large_invocation
            flags = [flag for flag in _format_flags(options) if str(flag).startswith("--") and flag != "--min-support"]
            title = " ".join([command, *flags[:1], options.get("keep", "")])
            small_durations = _measure_library_and_cli(small_database, *small_invocation)
            large_durations = _measure_library_and_cli(large_database, *large_invocation)
            print_table_row([title.strip(), *small_durations, *large_durations])
