"""Records the statements of a run, for `--save-sql`."""

from collections.abc import Iterator
from contextlib import contextmanager


class ScriptRecorder:
    """The statements that replay a run in plain DuckDB. It records nothing unless `is_enabled`.

    `Session.execute` adds each statement that it runs. Where a replay needs different SQL, the caller runs its own
    statement inside `suspend` and calls `add` with the other.
    """

    def __init__(self, is_enabled: bool) -> None:
        self.is_enabled = is_enabled
        self._statements: list[str] = []

    @property
    def position(self) -> int:
        """The number of statements so far, to pass to `rewind` or `contains_text` later."""
        return len(self._statements)

    def add(self, sql: str) -> None:
        if self.is_enabled:
            self._statements.append(sql)

    def rewind(self, position: int) -> None:
        """Discard the statements that were added since `position`."""
        del self._statements[position:]

    def contains_text(self, text: str, position: int) -> bool:
        """Return True if a statement that was added since `position` contains `text`."""
        return any(text in statement for statement in self._statements[position:])

    @contextmanager
    def suspend(self) -> Iterator[None]:
        """Leave the statements that run inside the block out of the script."""
        was_enabled, self.is_enabled = self.is_enabled, False
        try:
            yield
        finally:
            self.is_enabled = was_enabled

    def render(self) -> str:
        return "".join(f"{statement};\n\n" for statement in self._statements)
