"""The types of database and source that the library accepts, and its type annotations."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, create_transactions_table, fetch_itemset_strings, fetch_results, parse_baskets

import apriori_sql
from apriori_sql import UsageError, mine


@pytest.mark.parametrize("dtype", [bool, int, float, pd.SparseDtype(bool)])
def test_a_one_hot_frame_needs_no_connection_and_no_layout(dtype):
    frame = pd.DataFrame({"p": [1, 1, 0, 0], "q": [1, 1, 1, 0]}).astype(dtype)
    run = mine(frame, min_support=0.5)
    assert (fetch_itemset_strings(run), run.transactions) == ({"p": 2, "q": 3, "pq": 2}, 4)
    assert apriori_sql.recommend(run.connection, basket=["p"])[0]["item"] == "q"


def test_baskets_or_long_rows_need_no_connection():
    frame = pd.DataFrame({"transaction_id": [0, 0, 1], "item": [0, 1, 1]})
    assert fetch_results(mine(frame)) == fetch_results(mine([[0, 1], [1]]))


def test_array_inside_a_basket_is_rejected(con):
    with pytest.raises(UsageError, match="array"):
        mine(con, [[np.array([1, 2])]])


def test_in_memory_database_may_be_a_path_object():
    assert len(mine(Path(":memory:"), [["p", "q"]]).rules) == 2


def test_mypy_checks_keywords_and_return_types_in_user_code(tmp_path):
    pytest.importorskip("mypy")
    valid_lines = [
        "import duckdb, apriori_sql",
        "con = duckdb.connect()",
        "rules: duckdb.DuckDBPyRelation = apriori_sql.mine(con, 'lines', min_support='1%', keep='closed').rules",
        "table: str = apriori_sql.recommend(con, baskets='lines').table",
        "recommendation: dict[str, object] = apriori_sql.recommend(con, basket=['p'])[0]",
        "count: int = apriori_sql.mine([['p']]).rule_count",
    ]
    invalid_lines = ["apriori_sql.mine(con, min_suport=0.1)", "apriori_sql.mine(con, keep=3)", "apriori_sql.minee"]
    (tmp_path / "user.py").write_text("\n".join(valid_lines + invalid_lines))
    process = subprocess.run(
        [sys.executable, "-m", "mypy", tmp_path / "user.py"], cwd=ROOT, capture_output=True, text=True
    )
    error_line_numbers = {
        int(line.split(":")[1]) for line in process.stdout.splitlines() if "user.py" in line and "error" in line
    }
    assert error_line_numbers == {7, 8, 9}, process.stdout


def test_cursor_proxy_is_accepted_as_a_connection(con):
    create_transactions_table(con, parse_baskets("pq*3 pr*2 qr s"))

    class CursorProxy:
        def __init__(self):
            self._cursor = con.cursor()

        def __getattr__(self, name):
            return getattr(self._cursor, name)

    proxy = CursorProxy()
    assert fetch_results(mine(proxy, proxy.table("transactions"), name="weekly")) == fetch_results(mine(con))
