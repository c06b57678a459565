"""Builds Typer commands from option classes, and converts errors into messages and exit codes."""

import inspect
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import Field, fields
from functools import partial
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from apriori_sql.cli.messages import format_command, print_stderr, show_notices
from apriori_sql.errors import AprioriError
from apriori_sql.options import option_types
from apriori_sql.options.base import Options, ResourceOptions, format_flag, get_option_type

type Command = Callable[..., None]

_INTERRUPTED_EXIT_CODE = 130
HELP_SETTINGS: dict[Any, Any] = {"help_option_names": ["-h", "--help"], "max_content_width": 120}
# For each command, the function that adds it to an app.
COMMANDS: dict[str, Callable[[typer.Typer], None]] = {}


class _StrictCommand(TyperCommand):
    """Rejects a repeated option that takes one value. Typer would silently keep the last value."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        *_, occurrences = self.make_parser(ctx).parse_args(args=list(args))
        for option in occurrences:
            if occurrences.count(option) > 1 and not option.multiple:
                ctx.fail(f"{'/'.join(option.opts + option.secondary_opts)} takes one value. Give it once.")
        return super().parse_args(ctx, args)


def register_command(*option_classes: type[Options], examples: list[str]) -> Callable[[Command], Command]:
    """Return a decorator that registers a command whose `**options` are the fields of `option_classes`."""

    def register_function(function: Command) -> Command:
        COMMANDS[function.__name__] = partial(_add_command, function, option_classes, examples)
        return function

    return register_function


def _add_command(
    function: Command, option_classes: Iterable[type[Options]], examples: list[str], app: typer.Typer
) -> None:
    def invoke_command(**arguments: Any) -> None:
        with _exit_on_error(), show_notices():
            function(**arguments)

    parameters = [
        parameter
        for parameter in inspect.signature(function).parameters.values()
        if parameter.kind != parameter.VAR_KEYWORD
    ]
    option_fields = [field for option_class in option_classes for field in fields(option_class)]
    # The help lists DuckDB's settings last.
    option_fields.sort(key=lambda field: field in fields(ResourceOptions))
    parameters += map(_build_parameter, option_fields)
    # Typer reads a command's options from its signature.
    invoke_command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    invoke_command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    epilog = "\b\nExamples:\n" + "\n".join(f"  apriori-sql {function.__name__} {example}" for example in examples)
    app.command(
        function.__name__, help=function.__doc__, epilog=epilog, cls=_StrictCommand, context_settings=HELP_SETTINGS
    )(invoke_command)


def pop_options[T: Options](arguments: dict[str, Any], option_class: type[T]) -> T:
    """Remove the fields of `option_class` from `arguments`, and return them parsed."""
    return option_class.parse({field.name: arguments.pop(field.name) for field in fields(option_class)})


def _build_parameter(field: Field[Any]) -> inspect.Parameter:
    """Return the Typer parameter for an option. Its default is None, so that the library applies the real one."""
    flag = format_flag(field.name)
    help_text = field.metadata["help"]
    option_type = get_option_type(field)
    default: Any = field.default
    value_type: Any = str | None
    if option_type is option_types.FLAG:
        value_type = bool | None
        if default is not False:
            flag = f"{flag}/--no-{flag.removeprefix('--')}"
    elif option_type.is_repeatable:
        value_type = list[str] | None
        help_text += " Repeatable."
    elif default is not None:
        help_text += f" Default: {default if isinstance(default, str) else f'{float(default):.10g}'}."
    option = typer.Option(flag, help=help_text, metavar=option_type.metavar or None, show_default=False)
    return inspect.Parameter(
        field.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[value_type, option]
    )


@contextmanager
def _exit_on_error() -> Iterator[None]:
    try:
        yield
        sys.stdout.flush()
    except AprioriError as error:
        print_stderr(f"Error: {error.format_for_command(format_command(sys.argv[1:]))}")
        raise typer.Exit(error.exit_code) from None
    except KeyboardInterrupt:
        print_stderr("Interrupted. No table was left half written.")
        raise typer.Exit(_INTERRUPTED_EXIT_CODE) from None
    except BrokenPipeError:
        # The reader, such as `head`, closed the pipe. Redirect stdout, or the flush at exit would raise again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        print_stderr(f"Error: {error}. Check the path, its permissions and the free space.")
        raise typer.Exit(1) from None
