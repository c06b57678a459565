"""Lists a function's options in its docstring. Type checkers read them from `options/keywords.py`."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any

from apriori_sql.options.base import Options, get_option_type


def document_options[F: Callable[..., Any]](options_class: type[Options]) -> Callable[[F], F]:
    """Return a decorator that appends each option of `options_class` to a docstring, with its type and meaning."""

    def append_options(function: F) -> F:
        lines = [
            f"    {option.name} ({get_option_type(option).annotation}): {option.metadata['help']}"
            for option in fields(options_class)
        ]
        function.__doc__ = "\n".join([function.__doc__ or "", "Options:", *lines])
        return function

    return append_options
