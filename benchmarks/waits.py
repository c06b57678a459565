"""Time the commands that are slowest relative to a baseline, with their peak memory."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import datasets
import duckdb
from harness import print_table_header, print_table_row, run_in_subprocess

from apriori_sql import mine, recommend

type Command = tuple[Callable[..., Any], dict[str, Any]]


def _build_query(dataset: str, item: str = "item") -> str:
    return f"select transaction_id, {item} as item from '{datasets.get_parquet_path(dataset)}'"


def _time_command(database: Path, command: Command) -> float:
    function, options = command
    start_time = time.perf_counter()
    function(database, **options)
    return time.perf_counter() - start_time


def _compare_commands(dataset: str, baseline_name: str, baseline: Command, cases: dict[str, Command]) -> None:
    """Run `baseline` and then each of `cases`, in a file that has `dataset` as the table `transactions`."""
    with tempfile.TemporaryDirectory() as directory:
        database = Path(directory, "shop.duckdb")
        with duckdb.connect(database) as con:
            con.execute(f"set enable_progress_bar = false; create table transactions as {_build_query(dataset)}")
        baseline_result = run_in_subprocess(_time_command, database, baseline)
        for name, command in cases.items():
            result = run_in_subprocess(_time_command, database, command) or ("failed", "")
            print_table_row([f"{name}, {dataset}", *result, baseline_name, *baseline_result])


def _build_long_name_command(name_length: int) -> Command:
    return mine, {"query": _build_query("chess", f"rpad(item::varchar, {name_length}, 'x')"), "min_support": 0.8}


def measure_slow_cases() -> None:
    print_table_header("Slow cases", "work", "seconds", "MB", "against", "seconds", "MB")
    _compare_commands(
        "mushroom",
        "mining the rules",
        (mine, {"min_support": 0.18, "max_consequent": 1}),
        {"recommend --baskets --limit 2": (recommend, {"baskets": "transactions", "limit": 2})},
    )
    _compare_commands(
        "blend_100M",
        "mining the rules of retail",
        (mine, {"query": _build_query("retail"), "top": 10_000}),
        {
            "recommend --baskets": (recommend, {"baskets": "transactions"}),
            "recommend --baskets --limit 5": (recommend, {"baskets": "transactions", "limit": 5}),
        },
    )
    _compare_commands(
        "BMS2",
        "all rules",
        (mine, {"min_count": 60}),
        {"--non-redundant": (mine, {"min_count": 60, "non_redundant": True})},
    )
    _compare_commands(
        "chess",
        "names of 5 characters",
        _build_long_name_command(5),
        {f"names of {length:,} characters": _build_long_name_command(length) for length in (500, 2000)},
    )
