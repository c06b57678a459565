"""Renders the templates in `sql/`."""

import re
from collections.abc import Mapping, MutableMapping
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from jinja2 import BytecodeCache, Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined
from jinja2.bccache import Bucket

from apriori_sql.db.quoting import quote_identifier, quote_literal

_PACKAGE_DIRECTORY = Path(__file__).parent.parent
# `sql/` is inside the package in a wheel, and next to it in a checkout.
TEMPLATE_DIRECTORY = (
    _PACKAGE_DIRECTORY / "sql" if (_PACKAGE_DIRECTORY / "sql").is_dir() else _PACKAGE_DIRECTORY.parent / "sql"
)

# Matches a line that leaves no quote or block comment open. If every line matches, none starts inside a literal.
_BALANCED_LINE = re.compile(r"""(?:[^'"$/\\-]|/(?!\*)|-(?!-)|'[^'\\]*'|"[^"]*")*+(?:--.*)?""")


class _BytecodeCache(FileSystemBytecodeCache):
    """Caches compiled templates in Jinja's temporary directory. A cache failure never fails a command."""

    def load_bytecode(self, bucket: Bucket) -> None:
        try:
            super().load_bytecode(bucket)
        except Exception:
            # A damaged cache file can raise any of pickle's errors. An empty bucket makes Jinja compile again.
            bucket.reset()

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


def _create_bytecode_cache() -> BytecodeCache | None:
    with suppress(OSError, RuntimeError):
        return _BytecodeCache(pattern="apriori-sql-%s.cache")
    return None


class _Environment(Environment):
    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        # Jinja's default is a ChainMap, which is slow to copy, and it is copied for every statement.
        return self.globals


_ENVIRONMENT = _Environment(
    loader=FileSystemLoader(TEMPLATE_DIRECTORY),
    bytecode_cache=_create_bytecode_cache(),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
    optimized=False,
    cache_size=-1,
)
_ENVIRONMENT.filters.update(identifier=quote_identifier, literal=quote_literal)


@cache
def _load_macros(file: str) -> dict[str, Any]:
    return vars(_ENVIRONMENT.get_template(f"macros/{file}").module)


def _call_macro(file: str, name: str, *arguments: Any) -> Any:
    return _load_macros(file)[name](*arguments)


# Every template can call the macros. A macro file is loaded when one of its macros is first called.
_ENVIRONMENT.globals.update(
    (name, partial(_call_macro, file.name, name))
    for file in (TEMPLATE_DIRECTORY / "macros").glob("*.sql")
    for name in re.findall(r"{% macro (\w+)", file.read_text(encoding="utf-8"))
)


def render_template(template: str, inputs: Mapping[str, Any]) -> str:
    """Render `sql/<template>.sql`. Values in `inputs` are substituted once, and never parsed as template text."""
    return _ENVIRONMENT.get_template(f"{template}.sql").render(inputs).strip()


def wrap_in_parentheses(sql: str) -> str:
    """Return `sql` as a subquery. Indent it, unless that could alter a multi-line string or identifier."""
    lines = sql.split("\n")
    if all(map(_BALANCED_LINE.fullmatch, lines)):
        lines = [line and f"    {line}" for line in lines]
    return "\n".join(["(", *lines, ")"])
