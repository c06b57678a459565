"""The template environment."""

import pytest
from jinja2 import DictLoader, Environment

from apriori_sql.db import templates


@pytest.mark.parametrize("truncated_size", [16, 30, 200])
def test_template_is_recompiled_if_its_bytecode_cache_is_truncated(tmp_path, truncated_size):
    def render_template():
        environment = Environment(
            loader=DictLoader({"a": "{{ 6 * 7 }}"}), bytecode_cache=templates._BytecodeCache(tmp_path)
        )
        return environment.get_template("a").render()

    render_template()
    (cache_path,) = tmp_path.iterdir()
    cache_path.write_bytes(cache_path.read_bytes()[:truncated_size])
    assert render_template() == "42"
