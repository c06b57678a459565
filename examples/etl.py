"""A nightly job: load the day's export, mine, and rebuild a table for the web shop, in one transaction.

Usage: python etl.py DATABASE EXPORT.csv
"""

import sys

import duckdb

import apriori_sql


def main(database: str, export: str) -> None:
    with duckdb.connect(database) as con:
        # If any step fails, closing the connection rolls all of them back.
        con.begin()
        apriori_sql.load(con, export, table="order_lines", append=True)
        run = apriori_sql.mine(con, "order_lines", name="nightly", related=True, max_size=1)
        con.execute("""
            create or replace table bought_together as
            select item as product, list(related_item order by rank) as suggestions
            from nightly_related
            where rank <= 3
            group by product
        """)
        con.commit()
        print(f"{len(con.table('bought_together'))} lists from {run.transactions} orders")


if __name__ == "__main__":
    main(*sys.argv[1:])
