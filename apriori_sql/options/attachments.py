"""The values of `--attach`. A target may contain a password, so no message or `repr` includes it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from apriori_sql.errors import UsageError

TARGET_PLACEHOLDER = "TARGET"
# DuckDB cannot take a NUL or a surrogate, and the TypeError for a surrogate would quote the target.
_ATTACHMENT_PATTERN = re.compile(r"(?i)([^\0\ud800-\udfff]+)\sas\s+([\w-]+)")


@dataclass(frozen=True)
class Attachment:
    """A database to attach as `name`. `target` is a path or a connection string."""

    target: str = field(repr=False)
    name: str


def parse_attachment(value: Any, option: str) -> Attachment:
    if isinstance(value, str) and (match := _ATTACHMENT_PATTERN.fullmatch(value.strip())):
        return Attachment(match[1].strip(), match[2])
    raise UsageError(
        f'{option} must be one quoted text, "TARGET as NAME", such as "erp.duckdb as erp". '
        "NAME may contain letters, digits, _ and -."
    )


def redact_arguments(arguments: Sequence[str]) -> Iterator[str]:
    """Yield the command-line `arguments`, with TARGET_PLACEHOLDER instead of the target of each --attach."""
    for previous_argument, argument in zip(["", *arguments], arguments, strict=False):
        prefix = "--attach=" if argument.startswith("--attach=") else ""
        if prefix or previous_argument == "--attach":
            match = _ATTACHMENT_PATTERN.fullmatch(argument.strip())
            yield f"{prefix}{TARGET_PLACEHOLDER} as {match[2] if match else 'NAME'}"
        else:
            yield argument
