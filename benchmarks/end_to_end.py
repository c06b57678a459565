"""Time `apriori-sql mine DB --file` beside the scripts of peer_script.py, each in a new process, from file to rules."""

import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import datasets
from harness import measure_seconds, print_table_header, print_table_row, run_cli

import apriori_sql

MIN_CONFIDENCE = 0.5
# These two limits keep the suite under two minutes.
MLXTEND_TIMEOUT_SECONDS = 15
REPEAT_BUDGET_SECONDS = 6


@dataclass(frozen=True)
class FileWorkload:
    """A long CSV file of `datasets.get_csv_path`. Only the scripts are given its columns; the command infers them."""

    dataset: str
    min_count: int
    transaction_column: str = "transaction_id"
    item_column: str = "item"
    # The options that make the command mine the same items as the scripts.
    options: tuple[str, ...] = ()


WORKLOADS = [
    FileWorkload("groceries", 10),
    FileWorkload("online_retail", 260, "InvoiceNo", "StockCode", ("--item", "StockCode", "--case", "keep")),
    FileWorkload("blend_17M", 900),
]


def _measure_command(workload: FileWorkload, csv_path: Path, directory: Path) -> tuple[float, int]:
    """Return the seconds that the command takes with a new database, and its itemset count."""
    database = directory / "results.duckdb"
    thresholds = "--min-count", workload.min_count, "--min-confidence", MIN_CONFIDENCE

    def run_command() -> None:
        database.unlink(missing_ok=True)
        run_cli("mine", database, "--file", csv_path, *thresholds, *workload.options)

    return measure_seconds(run_command, REPEAT_BUDGET_SECONDS), apriori_sql.open_run(database).itemset_count


def _measure_script(
    library: str, workload: FileWorkload, csv_path: Path, directory: Path, itemset_count: int, timeout: float | None
) -> float:
    """Return the seconds that the script takes, and assert that it finds `itemset_count` itemsets."""
    command = [
        *(sys.executable, Path(__file__).with_name("peer_script.py"), library, csv_path),
        *(workload.transaction_column, workload.item_column, str(workload.min_count), str(MIN_CONFIDENCE)),
        directory / "rules.csv",
    ]

    def run_script() -> None:
        actual_count = int(subprocess.run(command, check=True, stdout=subprocess.PIPE, timeout=timeout).stdout)
        assert actual_count == itemset_count, f"{library} has {actual_count} itemsets, not {itemset_count}: {workload}"

    return measure_seconds(run_script, REPEAT_BUDGET_SECONDS)


def compare_cold_commands(workloads: list[FileWorkload] = WORKLOADS) -> None:
    peer_columns = "pandas and rusket", "pandas and mlxtend"
    print_table_header(
        "From a CSV file to rules, in seconds", "data", "count", "itemsets", "mine --file", *peer_columns
    )
    for workload in workloads:
        with tempfile.TemporaryDirectory() as directory:
            inputs = workload, datasets.get_csv_path(workload.dataset), Path(directory)
            seconds, itemset_count = _measure_command(*inputs)
            row = [workload.dataset, workload.min_count, f"{itemset_count:,}", seconds]
            row.append(_measure_script("rusket", *inputs, itemset_count, timeout=None))
            try:
                row.append(_measure_script("mlxtend", *inputs, itemset_count, MLXTEND_TIMEOUT_SECONDS))
            except subprocess.TimeoutExpired:
                row.append(f"over {MLXTEND_TIMEOUT_SECONDS}")
        print_table_row(row)
