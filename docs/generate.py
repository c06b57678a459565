"""Generates the reference docs and options/keywords.py from the code. With --check, fails if one is out of date."""

import sys
from dataclasses import fields
from pathlib import Path

from generate_keywords import render_keywords
from typer.main import get_command

from apriori_sql.cli.commands import create_app
from apriori_sql.loading.detection.conditions import DECISION_TABLE
from apriori_sql.store import measures

NOTICE = "<!-- Written by docs/generate.py. -->"
TABLE_MARKER = "<!-- docs/generate.py writes the decision table. -->"


def render_cli_reference() -> str:
    lines = [
        NOTICE,
        "# Command line",
        "",
        "Results go to standard output; progress and notices go to standard error. The exit code is 0 on success,",
        "even for an empty result; 2 for a usage error; 3 when another process has locked the database;",
        "130 after Ctrl-C; and 1 for any other error.",
    ]
    for name, command in get_command(create_app()).commands.items():
        arguments = [parameter for parameter in command.params if parameter.param_type_name == "argument"]
        usage = " ".join(["apriori-sql", name, *(parameter.metavar for parameter in arguments), "[OPTIONS]"])
        examples = [line.strip() for line in command.epilog.splitlines()[2:]]
        lines += ["", f"## {name}", "", command.help, "", "```sh", usage, *examples, "```", ""]
        lines += ["| option | meaning |", "|---|---|"]
        for parameter in command.params:
            flags = "" if parameter in arguments else "/".join(parameter.opts + parameter.secondary_opts)
            syntax = " ".join(filter(None, [flags, parameter.metavar])).replace("|", r"\|")
            meaning = parameter.help.replace("*", r"\*")
            lines.append(f"| `{syntax}` | {meaning} |")
    return "\n".join(lines) + "\n"


def render_measure_reference() -> str:
    lines = [
        NOTICE,
        "# Measures",
        "",
        "`NAME_measures` has these beside `support`, `confidence` and `lift`. `rules --sort`, `--measure` and",
        "`--where` take any of them. Of `n` transactions, `a` contain the antecedent, `c` the consequent and `ac`",
        "both; `excess` is `n * ac - a * c`, computed exactly. A measure of the form x/0 is infinity, and one of the",
        "form 0/0 is NULL.",
        "",
        "| measure | formula | meaning |",
        "|---|---|---|",
    ]
    for name, meaning in measures.DESCRIPTIONS.items():
        formula = measures.FORMULAS[name].removeprefix("nullif(").removesuffix(", 'nan')").replace("_", "")
        formula_text = "the hypergeometric tail from `ac` up" if name == "p_value" else f"`{formula}`"
        lines.append(f"| `{name}` | {formula_text} | {meaning} |")
    return "\n".join(lines) + "\n"


def render_loading_page() -> str:
    """Return docs/loading.md with a current decision table between its two markers."""
    before, _, after = (Path(__file__).resolve().parent / "loading.md").read_text(encoding="utf-8").split(TABLE_MARKER)
    lines = ["| layout | requires that |", "|---|---|"]
    for conditions in DECISION_TABLE:
        for index, condition in enumerate(fields(conditions)):
            lines.append(f"| {'' if index else conditions.title} | {condition.doc} |")
    return TABLE_MARKER.join([before, "\n\n" + "\n".join(lines) + "\n\n", after])


RENDERERS = {
    "docs/loading.md": render_loading_page,
    "docs/cli.md": render_cli_reference,
    "docs/measures.md": render_measure_reference,
    "apriori_sql/options/keywords.py": render_keywords,
}

if __name__ == "__main__":
    for file, render_text in RENDERERS.items():
        path = Path(__file__).resolve().parent.parent / file
        if "--check" not in sys.argv:
            path.write_text(render_text(), encoding="utf-8")
        elif path.read_text(encoding="utf-8") != render_text():
            sys.exit(f"{file} is out of date. Run: python docs/generate.py")
