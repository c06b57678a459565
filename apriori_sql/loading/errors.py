"""Errors that loading raises."""

import shlex
from collections.abc import Sequence

from apriori_sql.errors import AprioriError

# The description of one way to parse a file, and the command-line arguments that select it.
type Suggestion = tuple[str, Sequence[str]]


class AmbiguousError(AprioriError):
    """A file can be parsed in several ways. The message lists each suggestion's arguments after `command`."""

    def __init__(self, cause: str, suggestions: Sequence[Suggestion], command: str = "") -> None:
        self.cause = cause
        self.suggestions = suggestions
        lines = [f"{cause} Say which is meant:"]
        for description, arguments in suggestions:
            command_line = f"{command} {shlex.join(arguments)}".strip()
            lines += [f"  {description}", f"    {command_line}"]
        super().__init__("\n".join(lines))

    def format_for_command(self, command: str) -> str:
        return str(AmbiguousError(self.cause, self.suggestions, command))


def make_parse_error(display_name: str, location: str, cause: str, remedy: str) -> AprioriError:
    """Return the error for invalid input at `location`, such as "line 12" or "row 3"."""
    return AprioriError(f"Cannot read {location} of {display_name}: {cause}. {remedy} Nothing was loaded.")


def make_no_items_error(display_name: str) -> AprioriError:
    return AprioriError(f"{display_name} has no items. Check --item, --column and --layout.")
