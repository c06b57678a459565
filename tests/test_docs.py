"""The commands and queries in the docs work, and give the figures that the docs state."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
from helpers import EXAMPLES, ROOT

import apriori_sql


def find_code_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/narrowing.md",
        "docs/using-results.md",
        "docs/findings.md",
        "docs/related.md",
        "examples/README.md",
    ],
)
def test_documented_commands_and_programs_run(cli, page):
    Path("examples").symlink_to(EXAMPLES)
    commands = re.findall(r"apriori-sql (.*?)(?: +# (.*))?$", "".join(find_code_blocks(page, "sh")), re.MULTILINE)
    assert commands
    for command, comment in commands:
        stdout = cli(*shlex.split(command)).stdout
        assert f"and {comment}." in stdout or not comment.endswith(" rules")
    for program in find_code_blocks(page, "python"):
        exec(program, {})


def test_the_readme_query_returns_the_readme_table(con):
    apriori_sql.mine(con, file=EXAMPLES / "shop.csv")
    (query,) = find_code_blocks("README.md", "sql")
    rows = con.sql(query).select("columns(*)::varchar").fetchall()
    assert len(rows) == 3
    assert "".join(f"| {' | '.join(row)} |\n" for row in rows) in (ROOT / "README.md").read_text(encoding="utf-8")


def test_documented_queries_return_rows():
    with duckdb.connect() as con:
        apriori_sql.mine(con, file=EXAMPLES / "shop.csv", min_confidence=0.3)
        assert [bool(con.sql(recipe).fetchall()) for recipe in find_code_blocks("docs/tables.md", "sql")] == [True] * 5


def test_the_cart_query_gives_the_recommended_items(con):
    apriori_sql.mine(con, file=EXAMPLES / "shop.csv", related=True, max_size=1)
    (query,) = find_code_blocks("docs/related.md", "sql")
    expected = [row["item"] for row in apriori_sql.recommend(con, basket=["pasta", "milk"], limit=5)]
    assert [item for item, _ in con.sql(query).fetchall()] == expected


def test_relative_links_resolve():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), EXAMPLES / "README.md"]:
        for target in re.findall(r"\]\(([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), (page.name, target)


def test_documented_recommendation_commands_and_queries_run(cli):
    Path("examples").symlink_to(EXAMPLES)
    page = (ROOT / "docs/offers.md").read_text(encoding="utf-8")
    for command in re.findall(r"^apriori-sql (.*)", page, re.MULTILINE):
        assert cli(*shlex.split(command)).stdout
    with duckdb.connect("shop.duckdb") as con:
        queries = re.findall(r"```sql\n(.*?);\n```", page, re.DOTALL)[0].split(";")
        assert [bool(con.sql(query).fetchall()) for query in queries] == [True, True]


def test_the_generated_docs_are_current():
    process = subprocess.run([sys.executable, ROOT / "docs/generate.py", "--check"], capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
