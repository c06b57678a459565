"""The SQL script that --save-sql writes."""

import duckdb
import pytest
from helpers import create_transactions_table, fetch_results, parse_baskets

import apriori_sql
from apriori_sql import mine


@pytest.mark.parametrize(
    "change", ["insert into transactions values (9, 'p', null)", "update transactions set item = 'p'"]
)
def test_saved_script_fails_if_its_source_has_changed(con, tmp_path, change):
    create_transactions_table(con, parse_baskets("pq*3 pr"))
    before = fetch_results(mine(con, save_sql=tmp_path / "run.sql"))
    con.execute(change)
    failures = []
    # Continue after an error, as DuckDB's shell does.
    for statement in con.extract_statements((tmp_path / "run.sql").read_text()):
        try:
            con.execute(statement)
        except duckdb.Error as error:
            failures.append(str(error))
    assert "not the one that this script recorded" in failures[0]
    assert fetch_results(apriori_sql.open_run(con)) == before


def test_saved_script_omits_the_statements_that_compute_the_hint(con, tmp_path):
    create_transactions_table(con, parse_baskets("pq r*9"))
    assert "most frequent pair" in mine(con, min_support=0.5, save_sql=tmp_path / "run.sql").hint
    script = (tmp_path / "run.sql").read_text()
    assert script.count("step 1:") == 1
    assert "create" not in script.rpartition("commit;")[2]
