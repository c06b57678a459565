"""The lifetime and the locking of the relations that the library returns."""

import subprocess
import sys

import duckdb
import pytest
from helpers import parse_baskets

import apriori_sql
from apriori_sql import mine


@pytest.mark.parametrize("later_baskets", ["rs", "r"])
def test_a_relation_of_a_replaced_run_fails(con, later_baskets):
    relations = [mine(con, parse_baskets("pq")).rules, apriori_sql.rules(con, limit=1), apriori_sql.pairs(con)]
    mine(con, parse_baskets(later_baskets))
    for relation in relations:
        with pytest.raises(duckdb.Error, match="has been replaced"):
            relation.fetchall()


def test_relations_work_while_another_process_reads_the_file(tmp_path):
    path = tmp_path / "shop.duckdb"
    mine(path, parse_baskets("pq"))
    program = f"import duckdb; con = duckdb.connect({str(path)!r}, read_only=True); print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", program], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as reader:
        reader.stdout.readline()
        with apriori_sql.open_run(path) as run:
            assert len(run.rules) == 2
        reader.communicate(b"\n")
