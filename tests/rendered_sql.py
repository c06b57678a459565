"""Record the SQL that the tests render, for SQLFluff. conftest.py enables this if APRIORI_SQL_RENDERED is a directory.

As a script, with that directory as its argument: delete all but the shortest and the longest rendering of each
template, and fail if a template was never rendered.
"""

import os
import re
import sys
from dataclasses import replace
from pathlib import Path

from apriori_sql.db import session, templates


def start_recording(directory):
    render_original, recorded_paths = templates.render_template, set()

    def alias_subquery(name, value):
        # Replace a subquery input with a table name: the subquery is linted under its own template.
        is_subquery = isinstance(value, session.SqlRelation) and value.sql.startswith("(")
        return replace(value, sql=f"given_{name}") if is_subquery else value

    def render_and_record(template, inputs):
        sql = render_original(template, {name: alias_subquery(name, value) for name, value in inputs.items()})
        # SQLFluff parses a two-parameter lambda only in the arrow syntax.
        sql = re.sub(r"lambda (\w+, \w+):", r"(\1) ->", sql)
        # The CTEs of apriori/levels are read by its subquery inputs, which were replaced above.
        if template == "apriori/levels":
            sql = "-- noqa: disable=structure.unused_cte\n" + sql
        # `long_rows`, and so a TransactionRows, has the user's expressions, whose column names may be in any case.
        if template == "transactions/long_rows" or hasattr(inputs.get("rows"), "mapping"):
            sql = "-- noqa: disable=capitalisation.identifiers\n" + sql
        path = Path(directory, template, f"{sql.count('\n'):06}.sql")
        if path not in recorded_paths and len(sql) < 20_000:
            recorded_paths.add(path)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(sql + "\n", encoding="utf-8", errors="replace")
        return render_original(template, inputs)

    templates.render_template = render_and_record


def prune_renderings(directory):
    unrendered_templates = []
    for template in sorted(templates.TEMPLATE_DIRECTORY.rglob("*.sql")):
        name = template.relative_to(templates.TEMPLATE_DIRECTORY).with_suffix("")
        renderings = sorted(Path(directory, name).glob("*.sql"))
        for rendering in renderings[1:-1]:
            rendering.unlink()
        if not renderings and name.parts[0] != "macros":
            unrendered_templates.append(str(name))
    # Without the public data, some tests are skipped.
    if unrendered_templates and os.environ.get("APRIORI_SQL_DATA"):
        sys.exit(f"No test renders: {', '.join(unrendered_templates)}")


if __name__ == "__main__":
    prune_renderings(sys.argv[1])
