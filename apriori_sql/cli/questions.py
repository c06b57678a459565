"""Asks at a terminal how to read an ambiguous file, and restarts the command with the options of the answer."""

import shlex
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from apriori_sql.cli.messages import format_command, print_stderr
from apriori_sql.errors import AprioriError


class RestartCommand(Exception):
    """Tells `run_command` to run again, with `arguments` as the command line after the program's name."""

    def __init__(self, arguments: list[str]) -> None:
        super().__init__()
        self.arguments = arguments


@contextmanager
def ask_if_ambiguous(files: Sequence[str]) -> Iterator[None]:
    """If the block raises an error with suggestions for `files`, ask the user for one and raise RestartCommand."""
    try:
        yield
    except AprioriError as error:
        is_interactive = all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))
        if not (error.suggestions and is_interactive and files and all(map(_can_read_again, files))):
            raise
        command_name, *arguments = sys.argv[1:]
        options = _read_choice(error)
        # Every argument after `--` is positional.
        index = 0 if "--" in arguments else len(arguments)
        arguments = [command_name, *arguments[:index], *options, *arguments[index:]]
        print_stderr(f"Running: {format_command(arguments)}")
        raise RestartCommand(arguments) from None


def _can_read_again(file: str) -> bool:
    """Return False for standard input, a pipe or a device. A path that does not exist is a glob."""
    path = Path(file)
    return file != "-" and (path.is_file() or path.is_dir() or not path.exists())


def _read_choice(error: AprioriError) -> Sequence[str]:
    """List the suggestions of `error`, and return the arguments of the one whose number the user enters."""
    print_stderr(f"{error.cause} Choose one:")
    arguments_by_number = {}
    for number, (description, arguments) in enumerate(error.suggestions, 1):
        print_stderr(f"  {number}. " + description.replace("\n", "\n   "), f"       {shlex.join(arguments)}")
        arguments_by_number[str(number).encode()] = arguments
    while True:
        print(f"Number (1-{len(arguments_by_number)}), or Enter to cancel: ", end="", file=sys.stderr, flush=True)
        # Read bytes, so that text in another encoding is only an invalid answer.
        answer = sys.stdin.buffer.readline().strip()
        if not answer:
            raise AprioriError("No number was entered. Nothing was loaded.")
        if answer in arguments_by_number:
            return arguments_by_number[answer]
        print_stderr("That is not one of the listed numbers.")
