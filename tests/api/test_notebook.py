"""Output in an IPython notebook."""

import sys

from apriori_sql import mine


def test_notebook_shows_progress_and_summary_without_widgets(tmp_path, monkeypatch):
    progress_updates = []

    class IPython:
        kernel = None

        def get_ipython(self):
            return self

        def update(self, text, raw):
            progress_updates.append(text["text/plain"])

    ipython = IPython()
    ipython.display = type("Module", (), {"display": staticmethod(lambda *_, **__: ipython)})
    monkeypatch.setitem(sys.modules, "IPython", ipython)
    monkeypatch.setattr("apriori_sql.api.notebook._DISPLAY_DELAY_SECONDS", 0)
    run = mine(tmp_path / "shop.duckdb", [["<b>p</b>", "q"]])
    assert (progress_updates[0].startswith("Reading the transactions"), progress_updates[-1]) == (True, "")
    assert "&lt;b&gt;p&lt;/b&gt; =&gt; q" in run._repr_html_()
