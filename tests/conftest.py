import os
from pathlib import Path

import duckdb
import pytest
import rendered_sql
from typer.testing import CliRunner

from apriori_sql.cli.commands import create_app

if rendered_directory := os.environ.get("APRIORI_SQL_RENDERED"):
    rendered_sql.start_recording(rendered_directory)


@pytest.fixture
def con():
    with duckdb.connect() as connection:
        yield connection


@pytest.fixture(scope="session")
def data():
    directory = os.environ.get("APRIORI_SQL_DATA")
    if not directory:
        pytest.skip("APRIORI_SQL_DATA does not name the directory of public data")
    return Path(directory).resolve()


@pytest.fixture
def get_strategies(caplog):
    """A function that returns the names of the strategies that runs have logged."""
    caplog.set_level("DEBUG", "apriori_sql.strategies")
    return lambda: {record.getMessage() for record in caplog.records if record.name == "apriori_sql.strategies"}


@pytest.fixture(scope="session")
def app():
    return create_app()


@pytest.fixture
def cli(app, tmp_path, monkeypatch):
    """A function that runs the CLI in an empty directory, and asserts its exit code."""
    monkeypatch.chdir(tmp_path)

    def run_cli(*arguments, code=0, **kwargs):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False, **kwargs)
        assert result.exit_code == code, result.output
        return result

    return run_cli
