"""Time `compare` beside DivExplorer and sliceline, and score it on labelled incidents.

Each tool starts from a DuckDB table of records with a boolean `is_target`, and looks at conjunctions of up to three
attributes with a support of 1%. DivExplorer has no limit on their length. A peer is stopped if it exceeds
PEER_TIMEOUT_SECONDS or PEER_MEMORY_GIGABYTES.
"""

import csv
import resource
import statistics
import tempfile
import time
from pathlib import Path

import datasets
import duckdb
from harness import measure_seconds, print_table_header, print_table_row, run_in_subprocess
lazy from divexplorer import DivergenceExplorer
lazy from sliceline import Slicefinder

from apriori_sql import compare

MIN_SUPPORT = 0.01
MAX_SIZE = 3
PEER_TIMEOUT_SECONDS = 120
PEER_MEMORY_GIGABYTES = 16
# Each attribute of the request log, with its number of values.
REQUEST_ATTRIBUTES = {
    "region": 8, "version": 12, "device": 4, "browser": 7, "endpoint": 30,
    "method": 4, "plan": 3, "host": 20, "language": 10, "cache": 2,
}  # fmt: skip


def _build_adult_query() -> str:
    path = datasets.get_public_path("adult_baskets.csv.gz")
    return f"""
        with lines as (from read_csv('{path}', columns = {{line: varchar}}, delim = '|', auto_detect = false)),
        cells as (
            select id, split_part(cell, '=', 1) as name, cell[len(name) + 2:] as value
            from (select row_number() over () as id, unnest(string_split(line, ',')) as cell from lines)
        )
        select * exclude (id, income), income = 'large' as is_target
        from (pivot cells on name using any_value(value) group by id) where income is not null order by id"""


def _build_requests_query(row_count: int) -> str:
    """Return a log with skewed, independent attributes. 2% of requests fail, and more with either planted cause."""
    columns = ", ".join(
        f"'{name[0]}' || floor({value_count} * pow(hash(hash(range) // 2 + {index}) / 2 ^ 64, 2))::integer as {name}"
        for index, (name, value_count) in enumerate(REQUEST_ATTRIBUTES.items())
    )
    return f"""
        select * exclude (draw), draw < case
            when region = 'r2' and version = 'v1' then 40 when host = 'h7' then 20 else 2
        end as is_target
        from (select {columns}, hash(range + {1 << 40}) % 100 as draw from range({row_count}))"""


def _run_compare(con: duckdb.DuckDBPyConnection) -> int:
    options = {"layout": "table", "min_support": MIN_SUPPORT, "max_size": MAX_SIZE}
    return len(compare(con, "records", target="is_target", **options).contrasts)


def _run_divexplorer(con: duckdb.DuckDBPyConnection) -> int:
    frame = con.sql("select * replace (is_target::integer as is_target) from records").df()
    attributes = list(frame.columns.drop("is_target"))
    return len(DivergenceExplorer(frame).get_pattern_divergence(MIN_SUPPORT, ["is_target"], attributes=attributes))


def _run_sliceline(con: duckdb.DuckDBPyConnection) -> int:
    frame = con.sql("select coalesce(columns(* exclude (is_target)), ''), is_target::double as error from records").df()
    finder = Slicefinder(alpha=0.95, k=20, max_l=MAX_SIZE, min_sup=MIN_SUPPORT, verbose=False)
    return len(finder.fit(frame.drop(columns="error"), frame["error"]).top_slices_)


def _time_tool(run_tool, database: Path) -> tuple[float, int]:
    if run_tool is not _run_compare:
        resource.setrlimit(resource.RLIMIT_DATA, (PEER_MEMORY_GIGABYTES * 10**9,) * 2)
    answer_counts = []
    with duckdb.connect(database) as con:
        con.execute("set enable_progress_bar = false")
        return measure_seconds(lambda: answer_counts.append(run_tool(con)), time_budget=8), answer_counts[0]


def _score_incidents() -> None:
    with datasets.get_public_path("incident_causes.csv").open(encoding="utf-8") as file:
        labels = [(int(row["incident"]), set(row["cause"].split(" & "))) for row in csv.DictReader(file)]
    con = duckdb.connect()
    con.execute(f"create table requests as from '{datasets.get_public_path('incidents.csv.gz')}'")
    first_count = top_three_count = 0
    contrast_counts, start_time = [], time.perf_counter()
    for incident in sorted({incident for incident, _ in labels}):
        options = {"layout": "table", "column": "cdn..gameid", "target": "failed", "weight": "weight"}
        contrasts = compare(con, query=f"from requests where incident = {incident}", **options).contrasts
        are_causes = [
            (incident, set(items)) in labels for (items,) in contrasts.order("rank").select("items").fetchall()
        ]
        first_count += any(are_causes[:1])
        top_three_count += any(are_causes[:3])
        contrast_counts.append(len(are_causes))
    columns = "incidents", "cause first", "in the first three", "median contrasts", "most", "seconds each"
    print_table_header("The labelled causes of real incidents", *columns)
    counts = [
        len(contrast_counts),
        first_count,
        top_three_count,
        statistics.median_low(contrast_counts),
        max(contrast_counts),
    ]
    print_table_row([*counts, (time.perf_counter() - start_time) / len(contrast_counts)])


def compare_contrast_miners() -> None:
    print_table_header("What distinguishes the target", "data", "tool", "seconds", "MB", "answers")
    tools = {"compare": _run_compare, "DivExplorer": _run_divexplorer, "sliceline": _run_sliceline}
    for name, query in (("Adult", _build_adult_query()), ("10 million requests", _build_requests_query(10**7))):
        with tempfile.TemporaryDirectory() as directory:
            database = Path(directory, "records.duckdb")
            with duckdb.connect(database) as con:
                con.execute(f"set enable_progress_bar = false; create table records as {query}")
            for tool, run_tool in tools.items():
                start_time = time.perf_counter()
                if result := run_in_subprocess(_time_tool, run_tool, database, timeout=PEER_TIMEOUT_SECONDS):
                    (seconds, answer_count), peak_megabytes = result
                    print_table_row([name, tool, seconds, peak_megabytes, f"{answer_count:,}"])
                else:
                    print_table_row([name, tool, f"stopped after {time.perf_counter() - start_time:.0f}", "-", "-"])
    _score_incidents()
