"""Formats the command that repeats a run with the --label, --customer and --value that its source has columns for."""

import shlex
from collections.abc import Iterator, Mapping
from dataclasses import fields
from fractions import Fraction
from pathlib import Path
from typing import Any

from apriori_sql.db.quoting import quote_identifier, quote_literal
from apriori_sql.options.attachments import TARGET_PLACEHOLDER
from apriori_sql.options.base import DEFAULT_NAME, format_flag
from apriori_sql.options.loading import ReadOptions
from apriori_sql.store.stored_run import StoredRun
from apriori_sql.transactions.rows import DEFAULT_ITEM

_BENEFITS = frozendict(label="item names", customer="customer counts", value="values")


def format_next_command(run: StoredRun) -> list[str]:
    """Return the last lines of the summary, or none if there is nothing to suggest."""
    suggested_options = run.record.origin.get("suggested_options")
    if not suggested_options:
        return []
    *benefits, last_benefit = (_BENEFITS[name] for name in suggested_options)
    goal = f"For {', '.join(benefits)}{' and ' if benefits else ''}{last_benefit}"
    if arguments := _list_arguments(run):
        command = shlex.join(["apriori-sql", "mine", *arguments, *_format_flags(suggested_options)])
        return ["", f"{goal}, run:", f"  {command}"]
    keywords = ", ".join(f"{name}={value!r}" for name, value in suggested_options.items())
    return ["", f"{goal}, add to the call of mine: {keywords}"]


def _list_arguments(run: StoredRun) -> list[str] | None:
    """Return the arguments of `mine` that repeat the run, or None if it used an object of the Python process."""
    record, origin = run.record, run.record.origin
    path = run.db.fetch_scalar(
        f"select path from duckdb_databases() where database_name = {quote_literal(run.name.database)}"
    )
    options = {name: getattr(run.options, name) for name in record.options}
    has_python_table = len(options.get("join", ())) < len(origin["joins"]) or (
        record.has_taxonomy and "taxonomy" not in options
    )
    if not path or has_python_table:
        return None
    if origin["kind"] == "query":
        source = ["--query", record.source]
    elif origin["table"] and (len(origin["table"]) == 2 or origin["table"][0] in origin["attached"]):
        source = [_format_name(origin["table"])]
    else:
        return None
    if origin["kind"] == "file":
        # The command mines the stored rows, so it needs none of the options that say how to read the file.
        for field in fields(ReadOptions):
            options.pop(field.name, None)
        if origin["shape"]["item"] != DEFAULT_ITEM:
            options["item"] = origin["shape"]["item"]
    if (name := _format_name([run.name.schema, run.name.name])) != DEFAULT_NAME:
        options["name"] = name
    options["attach"] = [f"{TARGET_PLACEHOLDER} as {name}" for name in origin["attached"]]
    database = Path(path).relative_to(Path.cwd()) if Path(path).is_relative_to(Path.cwd()) else path
    return [str(database), *source, *_format_flags(options)]


def _format_name(parts: list[str]) -> str:
    """Return a qualified name as a user would type it: without the schema `main`, and quoted only where needed."""
    parts = parts[1:] if parts[:-1] == ["main"] else parts
    return ".".join(quote_identifier(part) if "." in part or '"' in part else part for part in parts)


def _format_flags(options: Mapping[str, Any]) -> Iterator[str]:
    for name, value in options.items():
        if isinstance(value, bool):
            yield format_flag(name if value else f"no_{name}")
            continue
        for element in value if isinstance(value, list | tuple) else [value]:
            is_short_decimal = isinstance(element, Fraction) and Fraction(str(float(element))) == element
            yield from (format_flag(name), str(float(element) if is_short_decimal else element))
