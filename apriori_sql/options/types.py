"""Type aliases and protocols for the arguments of the public functions."""

import datetime
import os
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from typing import Any, Protocol
from uuid import UUID


class Frame(Protocol):
    """A DuckDB relation, or a pandas, Polars, Arrow or Spark table."""

    @property
    def columns(self) -> Any: ...


class Stream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


type AnyPath = str | os.PathLike[str]
type Number = float | str | Fraction | Decimal
type Item = str | float | Decimal | datetime.date | datetime.time | UUID
type Source = str | Frame | Stream | Iterable[Iterable[Any]]
