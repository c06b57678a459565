"""Prints results to standard output, and notices and progress to standard error."""

import logging
import shlex
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager

lazy from rich.console import Console
lazy from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from apriori_sql.formatting import escape_control_characters
from apriori_sql.options.attachments import redact_arguments


def format_command(arguments: Sequence[str]) -> str:
    """Return the shell command that has `arguments`, without the target of any --attach."""
    return shlex.join(["apriori-sql", *redact_arguments(arguments)])


def print_stdout(text: object) -> None:
    print(escape_control_characters(str(text)), flush=True)


def print_stderr(*texts: object) -> None:
    for text in texts:
        print(escape_control_characters(str(text)), file=sys.stderr)


def show_notices() -> AbstractContextManager[None]:
    """Print the library's notices to standard error during the block."""
    return forward_logs("apriori_sql.notice", print_stderr)


@contextmanager
def show_progress() -> Iterator[None]:
    """Show the current stage and the elapsed time during the block, if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield
        return
    columns = SpinnerColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as display:
        task = display.add_task("Starting")
        with forward_logs(
            "apriori_sql.progress", lambda text: display.update(task, description=escape_control_characters(text))
        ):
            yield


class _CallbackHandler(logging.Handler):
    def __init__(self, callback: Callable[[str], None]) -> None:
        super().__init__()
        self._callback = callback

    def emit(self, record: logging.LogRecord) -> None:
        self._callback(record.getMessage())


@contextmanager
def forward_logs(logger_name: str, callback: Callable[[str], None]) -> Iterator[None]:
    """Call `callback` with each message of level INFO or higher that `logger_name` logs during the block."""
    logger, handler = logging.getLogger(logger_name), _CallbackHandler(callback)
    previous_level = logger.level
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(previous_level)
