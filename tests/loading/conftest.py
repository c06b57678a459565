import pytest

import apriori_sql


@pytest.fixture
def load(con, tmp_path):
    """A function that saves `content` as a file and loads it."""

    def save_and_load(content, name="data.csv", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return apriori_sql.load(con, tmp_path / name, **options)

    return save_and_load
