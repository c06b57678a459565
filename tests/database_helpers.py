"""Create a database file with a stored run, and read its contents."""

import duckdb
from helpers import create_transactions_table, list_table_names, parse_baskets

from apriori_sql import mine


def create_mined_database(directory):
    """Create shop.duckdb in `directory`, with a transactions table and one run, and return its path."""
    path = directory / "shop.duckdb"
    with duckdb.connect(path) as con:
        create_transactions_table(con, parse_baskets("pq*3 pr"))
        mine(con)
    return path


def fetch_table_contents(con):
    return {name: con.sql(f'from "{name}" order by all').fetchall() for name in list_table_names(con)}


def read_table_contents(path):
    with duckdb.connect(path) as con:
        return fetch_table_contents(con)


def list_sibling_files(path):
    return sorted(sibling.name for sibling in path.parent.iterdir())
