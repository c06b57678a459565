"""Benchmark datasets: public files, deterministic variations of them, and synthetic data.

Each dataset is a query for (transaction_id, item), whose result is cached as a Parquet file in CACHE_DIRECTORY.
"""

import gzip
import os
import shutil
import tempfile
from pathlib import Path

import duckdb

CACHE_DIRECTORY = Path(os.environ.get("APRIORI_SQL_CACHE", Path(tempfile.gettempdir(), "apriori-sql-benchmarks")))
RETAIL_BASKET_COUNT, RETAIL_ROW_COUNT = 88162, 908576


def get_public_path(name: str) -> Path:
    if "APRIORI_SQL_DATA" not in os.environ:
        raise SystemExit("Set APRIORI_SQL_DATA to the directory of public data; docs/benchmarks.md lists its files.")
    return Path(os.environ["APRIORI_SQL_DATA"], name).resolve()


def _build_basket_file_query(name: str, separator: str, where: str = "true") -> str:
    path = get_public_path(name)
    file_lines = f"read_csv('{path}', columns = {{line: varchar}}, delim = '|', quote = '', auto_detect = false)"
    return f"""
        with split_lines as (
            select row_number() over () as id, string_split(line, '{separator}') as cells
            from {file_lines} where {where}
        ),
        item_names as (select id, trim(unnest(cells)) as name from split_lines)
        select id::integer as transaction_id, (dense_rank() over (order by name))::integer as item
        from item_names where name != '' order by id"""


def _build_online_retail_query() -> str:
    return f"""
        select (dense_rank() over (order by InvoiceNo))::integer as transaction_id,
            (dense_rank() over (order by StockCode))::integer as item
        from read_csv('{get_public_path("online_retail.csv.gz")}', all_varchar = true) order by transaction_id"""


def _build_blend_query(row_count: int, seed: int = 1, keep_condition: str = "% 2 = 0") -> str:
    """Build each basket from about half the items of each of two random retail baskets, so that few baskets repeat.

    An item is kept if its hash meets `keep_condition`. `row_count` assumes that half are kept.
    """
    retail_path = get_parquet_path("retail")
    return f"""
        with retail as (select transaction_id as id, list(item) as items from '{retail_path}' group by id),
        sampled_halves as (
            select (half // 2)::integer as transaction_id, half,
                1 + hash(half + {seed << 40}) % {RETAIL_BASKET_COUNT} as id
            from range({row_count * 2 * RETAIL_BASKET_COUNT // RETAIL_ROW_COUNT}) as halves (half)
        ),
        sampled_rows as (select transaction_id, half, unnest(items) as item from sampled_halves join retail using (id))
        select transaction_id, item from sampled_rows
        where hash(half * 20000 + item) {keep_condition} order by transaction_id"""


def _build_uniform_query(basket_count: int, item_count: int, density: float) -> str:
    return f"""
        select (cell // {item_count})::integer as transaction_id, (cell % {item_count})::integer as item
        from range({basket_count * item_count}) as cells (cell) where hash(cell + 1) % 10000 < {density * 10000}"""


def _build_skewed_query(basket_count: int, basket_length: int, item_count: int) -> str:
    """Sample items with a probability that decreases with the item id, like the skew of retail data."""
    return f"""
        select distinct (row_index // {basket_length})::integer as transaction_id,
            floor({item_count} * pow(hash(row_index + 1) / 1.8446744073709552e19, 2))::integer as item
        from range({basket_count * basket_length}) as row_indexes (row_index) order by transaction_id"""


def _build_retail_query(columns: str, trailing_sql: str = "") -> str:
    return f"select {columns} from '{get_parquet_path('retail')}' {trailing_sql}"


QUERY_BUILDERS = {
    "groceries": lambda: _build_basket_file_query("groceries.csv", ","),
    "adult_baskets": lambda: _build_basket_file_query("adult_baskets.csv.gz", ","),
    "online_retail": _build_online_retail_query,
    **{
        name: lambda name=name: _build_basket_file_query(f"{name}.dat.gz", " ")
        for name in ("retail", "T10I4D100K", "BMS2", "chess", "mushroom", "connect")
    },
    **{
        f"blend_{millions}M": lambda millions=millions: _build_blend_query(millions * 10**6)
        for millions in (1, 10, 33, 100)
    },
    "blend_17M": lambda: _build_blend_query(15_500_000, seed=2, keep_condition="% 100 < 55"),
    "fruithut": lambda: _build_basket_file_query("fruithut.txt.gz", " ", "line[1] not in ('@', '#')"),
    "text_ids": lambda: _build_retail_query("'order-' || transaction_id as transaction_id, 'product ' || item as item"),
    "uuid_ids": lambda: _build_retail_query(
        "md5(transaction_id::text)::uuid as transaction_id, md5(item::text)::uuid as item"
    ),
    "unsorted": lambda: _build_retail_query("*", "order by hash(transaction_id, item)"),
    "lists": lambda: _build_retail_query("transaction_id, list(item) as item", "group by transaction_id"),
    "long_baskets": lambda: _build_retail_query(
        "*",
        "union all select (-1 - n % 5)::integer, (n // 5)::integer from range(82000) as t (n) where hash(n) % 82 < 50",
    ),
    "many_items": lambda: _build_skewed_query(300_000, 10, 200_000),
    "million_items": lambda: _build_skewed_query(1_000_000, 10, 1_000_000),
    "wide_roots": lambda: _build_uniform_query(20_000, 700, 0.04),
    "baskets_of_40": lambda: _build_skewed_query(100_000, 40, 1000),
    "random_dense": lambda: _build_uniform_query(100_000, 60, 0.3),
}


def get_parquet_path(name: str) -> Path:
    """Return the path of the dataset `name`, and generate the file if it is not cached."""
    parquet_path = CACHE_DIRECTORY / f"{name}.parquet"
    if not parquet_path.exists():
        CACHE_DIRECTORY.mkdir(parents=True, exist_ok=True)
        query = QUERY_BUILDERS[name]()
        with duckdb.connect(config={"temp_directory": str(CACHE_DIRECTORY / "spill")}) as con:
            con.execute(f"set enable_progress_bar = false; copy ({query}) to '{parquet_path}.part' (format parquet)")
        Path(f"{parquet_path}.part").rename(parquet_path)
    return parquet_path


def get_csv_path(name: str) -> Path:
    """Return the path of an uncompressed long CSV file of the dataset `name`, and write it if it is not cached.

    online_retail is the published file. Any other has the columns transaction_id, item (as text) and quantity.
    """
    csv_path, partial_path = CACHE_DIRECTORY / f"{name}.csv", CACHE_DIRECTORY / f"{name}.csv.part"
    if not csv_path.exists():
        CACHE_DIRECTORY.mkdir(parents=True, exist_ok=True)
        if name == "online_retail":
            with gzip.open(get_public_path("online_retail.csv.gz")) as source, partial_path.open("wb") as output:
                shutil.copyfileobj(source, output)
        else:
            columns = "transaction_id, 'product ' || item as item, 1 + item % 3 as quantity"
            query = f"select {columns} from '{get_parquet_path(name)}'"
            with duckdb.connect() as con:
                con.execute(f"set enable_progress_bar = false; copy ({query}) to '{partial_path}' (format csv)")
        partial_path.rename(csv_path)
    return csv_path


def open_dataset(name: str) -> duckdb.DuckDBPyConnection:
    """Return an in-memory database with the dataset `name` in the table `transactions`."""
    con = duckdb.connect()
    con.execute(f"set enable_progress_bar = false; create table transactions as from '{get_parquet_path(name)}'")
    return con
