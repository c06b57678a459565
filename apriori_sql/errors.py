"""The errors that the library raises. Each message names the cause and the remedy."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

_MAX_SUGGESTIONS = 4


class AprioriError(Exception):
    """The base class of all errors that this library raises."""

    exit_code = 1
    # If other options would resolve the error: its cause, and each choice as (description, command-line arguments).
    cause = ""
    suggestions: Sequence[tuple[str, Sequence[str]]] = ()

    def format_for_command(self, command: str) -> str:
        """Return the message to print when the shell command `command` caused this error."""
        return str(self)


class UsageError(AprioriError, ValueError):
    """An option has a bad value, or two options cannot be combined."""

    exit_code = 2


class DatabaseLockedError(AprioriError):
    """Another process has locked the database file."""

    exit_code = 3


class ConflictError(AprioriError):
    """Another connection changed the same run or table concurrently. Nothing was stored; a retry may succeed."""


class LimitError(AprioriError):
    """The result would exceed `max_itemsets` or `max_rules`."""

    # The ids of the groups that contribute most of the itemsets or rules.
    group_ids: tuple[int, ...] = ()


class ResourceError(AprioriError):
    """DuckDB ran out of memory or disk space."""


def suggest_names(name: str, known_names: Iterable[str], *, max_listed: int = 12) -> str:
    """Return a sentence that suggests close matches for `name`, or else lists the first `max_listed` known names."""
    names_by_key = {known_name.casefold(): known_name for known_name in known_names}
    folded_name = name.casefold()
    matches = get_close_matches(folded_name, names_by_key, n=_MAX_SUGGESTIONS, cutoff=0.7)
    if folded_name:
        matches += [key for key in names_by_key if folded_name in key and key not in matches]
    if matches:
        return f"Did you mean {' or '.join(repr(names_by_key[key]) for key in matches[:_MAX_SUGGESTIONS])}?"
    if not names_by_key:
        return "There are none."
    ending = ", ..." if len(names_by_key) > max_listed else "."
    return f"Choose from: {', '.join(map(repr, list(names_by_key.values())[:max_listed]))}{ending}"
