"""Measure the hit rate and the running time of recommendations."""

import tempfile
from pathlib import Path

import datasets
import duckdb
from harness import measure_seconds, print_table_header, print_table_row, run_in_subprocess
from related_items import RECOMMENDATION_COUNT, compare_hit_rates, measure_related_table

from apriori_sql import mine, recommend


def measure_recommendations() -> None:
    compare_hit_rates()
    measure_related_table()
    with tempfile.TemporaryDirectory() as directory:
        _measure_batch_recommendations(Path(directory, "shop.duckdb"))
    _measure_macro_latency()


def _time_recommend(database: Path, fill: bool) -> tuple[float, int]:
    results = []
    seconds = measure_seconds(
        lambda: results.append(recommend(database, baskets="carts", limit=RECOMMENDATION_COUNT, fill=fill)),
        time_budget=0.001,
    )
    return seconds, results[0].rows


def _measure_batch_recommendations(database: Path) -> None:
    print_table_header(
        f"recommend --baskets --limit {RECOMMENDATION_COUNT}", "baskets", "rules", "fill", "offers", "seconds", "MB"
    )
    for dataset, options in (
        ("blend_10M", {"related": True}),
        ("blend_10M", {}),
        ("blend_10M", {"top": 10_000}),
    ):
        with duckdb.connect(database) as con:
            con.execute("set enable_progress_bar = false")
            con.execute(f"create or replace table carts as from '{datasets.get_parquet_path(dataset)}'")
            rule_count = mine(con, query=f"from '{datasets.get_parquet_path('retail')}'", **options).rule_count
            ((basket_count,),) = con.sql("select count(distinct transaction_id) from carts").fetchall()
        for fill in [True] if "related" in options else [False, True]:
            (seconds, row_count), peak_megabytes = run_in_subprocess(_time_recommend, database, fill)
            print_table_row(
                [
                    f"{basket_count:,}",
                    f"{rule_count:,}",
                    "--related" if "related" in options else "yes" if fill else "no",
                    f"{row_count:,}",
                    seconds,
                    peak_megabytes,
                ]
            )


def _measure_macro_latency() -> None:
    print_table_header(
        "The macro, for a basket of common items that lacks the five commonest",
        "data",
        "rules",
        "items",
        "offers",
        "milliseconds",
    )
    for name in ("retail", "text_ids"):
        con = datasets.open_dataset(name)
        run = mine(con, top=100_000)
        for basket_size in (3, 20):
            basket = [
                item for (item,) in run.items.order("support desc").limit(basket_size, 5).select("item").fetchall()
            ]

            def call_macro(con=con, basket=basket) -> list:
                return con.execute("from apriori_recommend(?)", [basket]).fetchall()

            print_table_row(
                [name, f"{run.rule_count:,}", basket_size, len(call_macro()), 1000 * measure_seconds(call_macro)]
            )
