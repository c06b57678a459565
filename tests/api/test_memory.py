"""`mine` lowers DuckDB's memory limit only while it stores long item names in a file that it opened."""

import duckdb
import pytest

from apriori_sql import mine
from apriori_sql.mining import run


@pytest.fixture
def memory_limits(monkeypatch):
    """The memory limit during the search and during the write."""
    limits = []

    def record_limit(function):
        def call_function(context, *arguments):
            limits.append(context.db.fetch_scalar("select current_setting('memory_limit')"))
            return function(context, *arguments)

        return call_function

    for name in ("mine_bundles", "publish_results"):
        monkeypatch.setattr(run, name, record_limit(getattr(run, name)))
    return limits


def build_baskets(name_length):
    return [["p" * name_length, "q" * name_length]] * 3


@pytest.mark.parametrize(
    ("name_length", "options", "is_limited"), [(100, {}, True), (99, {}, False), (100, {"memory_limit": "3GiB"}, False)]
)
def test_write_is_limited_only_for_long_names_and_the_default_limit(
    tmp_path, memory_limits, name_length, options, is_limited
):
    assert mine(tmp_path / "shop.duckdb", build_baskets(name_length), **options).rule_count == 2
    search_limit, write_limit = memory_limits
    assert write_limit == ("581.7 MiB" if is_limited else search_limit)


def test_write_is_not_limited_if_another_connection_has_the_file_open(tmp_path, memory_limits):
    with duckdb.connect(tmp_path / "shop.duckdb") as con:
        ((default_limit,),) = con.sql("select current_setting('memory_limit')").fetchall()
        mine(tmp_path / "shop.duckdb", build_baskets(100))
        mine(con, build_baskets(100))
    assert memory_limits == [default_limit] * 4
