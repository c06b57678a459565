"""DuckDB's exceptions are translated to the matching AprioriError subclass."""

import duckdb
import pytest

import apriori_sql
from apriori_sql import AprioriError, mine
from apriori_sql.db.errors import translate_errors


@pytest.mark.parametrize("name", ["quotations", "No space left on device", "Could not set lock on file x"])
def test_table_name_does_not_affect_error_classification(con, name):
    with pytest.raises(AprioriError, match="does not exist") as raised:
        mine(con, query=f'from "{name}"')
    assert type(raised.value) is AprioriError


def test_windows_lock_message_raises_database_locked_error():
    message = 'IO Error: Cannot open file "c:\\a.duckdb": The process cannot access it.\n\nFile is already open in \npy'
    with pytest.raises(apriori_sql.DatabaseLockedError), translate_errors():
        raise duckdb.IOException(message)
