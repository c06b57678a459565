"""No setting or macro of the caller's connection changes a result: each has no effect, or an error names it."""

import re

import duckdb
import pytest
from helpers import EXAMPLES, fetch_results, parse_baskets

import apriori_sql
from apriori_sql import AprioriError, mine
from apriori_sql.db.compatibility import ACCEPTED_SETTINGS

REJECTED_SETTINGS = {
    "default_collation": "nocase",
    "default_null_order": "nulls_first",
    "default_order": "desc",
    "dialect_compatibility_mode": "spark",
    "ieee_floating_point_ops": False,
    "integer_division": True,
    "preserve_identifier_case": "uppercase",
}
# A non-default value for each setting that is not a boolean. Booleans are negated.
RESULT_NEUTRAL_SETTINGS = {
    **dict.fromkeys(
        """approximate_join_order_threshold asof_loop_join_threshold auto_checkpoint_skip_wal_threshold
        catalog_error_max_schemas dynamic_or_filter_threshold geometry_minimum_shredding_size index_scan_max_count
        index_scan_percentage late_materialization_max_rows max_vacuum_tasks merge_join_threshold
        nested_loop_join_threshold ordered_aggregate_threshold parquet_prefetch_column_gap perfect_ht_threshold
        partitioned_write_flush_threshold partitioned_write_max_open_files pivot_filter_threshold pivot_limit
        read_ahead_depth variant_minimum_shredding_size wal_autocheckpoint_entries write_buffer_row_group_count
        zstd_min_string_length async_threads""".split(),  # noqa: SIM905
        1,
    ),
    "Calendar": "japanese",
    "TimeZone": "Asia/Tokyo",
    "arrow_output_version": "1.4",
    "checkpoint_on_detach": "disabled",
    "checkpoint_threshold": "1KB",
    "default_transaction_invalidation_policy": "syntactic_errors_do_not_invalidate",
    "disabled_compression_methods": "rle,bitpacking",
    "disabled_optimizers": "filter_pushdown,statistics_propagation",
    "explain_output": "all",
    "file_search_path": "elsewhere",
    "force_compression": "uncompressed",
    "fsync_mode": "none",
    "initial_column_segment_size": 1024,
    "json_geometry_format": "geojson",
    "max_memory": "2GB",
    "max_streaming_buffer_size": "1KB",
    "operator_memory_limit": "200MB",
    "pandas_analyze_sample": 1,
    "show_behavior": "setting",
    "storage_compatibility_version": "v1.5.0",
    "threads": 5,
    "write_buffer_row_group_memory_limit": "10MB",
    # duckdb_settings() does not list these deprecated ones.
    "delim_join_as_cte": False,
    "error_on_division_by_zero": False,
    "lambda_syntax": "enable_single_arrow",
    "legacy_disable_null_type": True,
    "old_implicit_casting": True,
    "regex_match_operator_semantics": "full",
    "table_function_identifier_conversion": "disable_implicit_string",
}
# These do not take part in evaluating a query. Some can make a statement fail, with DuckDB's message that names them.
NON_QUERY_SETTING_PATTERN = re.compile(
    "allocator|^allow|extension|http|secret|log|profil|progress|cache|temp_|_directory|user|password|^debug_|tracked"
    "|access|dialect$|duckdb_api|disabled_filesystems|block_(size|prefetch)|(external|pin)_threads|lock_configuration"
    "|^max_(execution_time|expression_depth)|standard_vector_size|^current_transaction|database_invalidation"
)
# Tests of where results are stored cover these.
SEARCH_PATH_SETTINGS = {"schema", "search_path"}


def list_settings():
    with duckdb.connect() as con:
        rows = con.sql("select name, input_type, value, aliases from duckdb_settings()").fetchall()
    aliases = {alias for *_, setting_aliases in rows for alias in setting_aliases}
    return {name: (sql_type, value) for name, sql_type, value, _ in rows if name not in aliases}


def list_setting_changes():
    negated = {name: value != "true" for name, (sql_type, value) in list_settings().items() if sql_type == "BOOLEAN"}
    negated = {
        name: value
        for name, value in negated.items()
        if name not in REJECTED_SETTINGS and not NON_QUERY_SETTING_PATTERN.search(name)
    }
    # warnings_as_errors needs the logger, and rejects the deprecated settings that are set after it.
    return {"enable_logging": True} | RESULT_NEUTRAL_SETTINGS | negated


def run_every_command(con, directory):
    """Return the output of each library function. Each `mine` call replaces the previous run."""
    apriori_sql.load(con, EXAMPLES / "shop.csv", table="lines")
    options = {"label": "product", "by": "store", "min_support": 0.05, "max_p_value": 0.5, "non_redundant": True}
    outputs = [fetch_results(mine(con, "lines", taxonomy=EXAMPLES / "shop_taxonomy.csv", top=5, max_size=2))]
    outputs.append(fetch_results(mine(con, parse_baskets("pqr*2 pq*2 ps*2 s"), keep="closed")))
    run = mine(con, query="select * replace (nullif(store, 'south') as store) from lines", **options)
    outputs += [
        re.sub(r"in [\d.]+ s", "", run.summary()),
        apriori_sql.rules(con, measure="all").select("* exclude (rule_id)").fetchall(),
        apriori_sql.pairs(con).fetchall(),
        apriori_sql.bundles(con).fetchall(),
        apriori_sql.recommend(con, basket="pasta", limit=4),
        con.sql("from apriori_recommend(['pasta'])").fetchall(),
        apriori_sql.evidence(con, antecedent="pasta", consequent="basil"),
        apriori_sql.explain(con, item=["pasta", "basil"]).markdown(),
        str(apriori_sql.recommend(con, baskets="lines", limit=2)),
        str(apriori_sql.evaluate(con, "lines", value="price", offers=2)),
        len(apriori_sql.report(con, directory / "report.html", overwrite=True).read_text(encoding="utf-8")),
    ]
    return outputs


def test_every_setting_is_classified():
    classified = REJECTED_SETTINGS.keys() | list_setting_changes().keys() | SEARCH_PATH_SETTINGS
    assert [
        name for name in list_settings() if name not in classified and not NON_QUERY_SETTING_PATTERN.search(name)
    ] == []
    assert REJECTED_SETTINGS.keys() == ACCEPTED_SETTINGS.keys()


def test_the_other_settings_change_no_result(con, tmp_path):
    expected, changes = run_every_command(con, tmp_path), list_setting_changes()
    # Without the optimizer, the settings that configure it would have no effect.
    for batch in ({"enable_optimizer": changes.pop("enable_optimizer")}, changes):
        with duckdb.connect() as changed_con:
            for name, value in batch.items():
                changed_con.execute(f"set {name} = ?", [value])
            assert run_every_command(changed_con, tmp_path) == expected


@pytest.mark.parametrize("scope", ["session", "global"])
@pytest.mark.parametrize("name", REJECTED_SETTINGS)
def test_rejected_setting_is_named_and_the_suggested_reset_works(con, name, scope):
    expected = fetch_results(mine(con, parse_baskets("pq*3 r")))
    con.execute(f"set {scope} {name} = ?", [REJECTED_SETTINGS[name]])
    for call in (lambda: mine(con, parse_baskets("pq")), lambda: apriori_sql.recommend(con, basket="p")):
        with pytest.raises(AprioriError, match=name) as raised:
            call()
    con.execute(str(raised.value).partition("First run: ")[2])
    assert fetch_results(apriori_sql.open_run(con)) == expected


@pytest.mark.parametrize("definition", ["macro len(x) as 1", "temp macro least(a, b) as a", 'macro "+"(a, b) as 0'])
def test_macro_that_shadows_a_required_function_is_rejected(con, definition):
    con.execute(f"create {definition}")
    with pytest.raises(AprioriError, match=r"The macro (len|least|\+) shadows"):
        mine(con, parse_baskets("pq"))


def test_other_macros_are_allowed(con):
    con.execute("create schema tools; create macro tools.len(x) as 1; create macro twice(x) as 2 * x")
    assert mine(con, parse_baskets("pq"), where="twice(1) = 2").rule_count == 2


def test_mining_does_not_depend_on_the_if_macro(con, monkeypatch):
    """With a PostgreSQL database attached, DuckDB's if() fails on lists. This macro fails on every call."""
    monkeypatch.setattr("apriori_sql.db.compatibility.check_macros", lambda catalog: None)
    con.execute("""create macro "if"(unused) as 0""")
    assert mine(con, parse_baskets("pqr*2 pq")).rule_count == 12
