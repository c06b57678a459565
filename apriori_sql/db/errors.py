"""Translates DuckDB's exceptions into AprioriError and its subclasses.

Exceptions are classified by type. A full disk and a locked file share their type with other errors, so they are
matched by the start or the end of the message, where no user-supplied name can appear.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from apriori_sql.errors import AprioriError, ConflictError, DatabaseLockedError, ResourceError

_WRITE_FAILURES = (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException)
_DISK_FULL_PATTERN = re.compile(
    r'": (No space left on device|File too large|Dis[ck] quota exceeded|There is not enough space on the disk\.)'
    r'["\s]*\Z'
)
_SPILL_FAILURE_PREFIX = "Out of Memory Error: failed to offload data block"
# The second alternative is the message on Windows.
_FILE_LOCKED_PATTERN = re.compile(
    r'IO Error: (Could not set lock on file |Cannot open file "[^"]*":[^"]*File is already open in)',
)


@contextmanager
def translate_errors(context: str = "") -> Iterator[None]:
    """Re-raise DuckDB's exceptions as ours. `context` prefixes an unclassified message: "Cannot read sales.csv"."""
    try:
        yield
    except duckdb.InterruptException:
        raise KeyboardInterrupt from None
    except RuntimeError as error:
        if str(error) == "Query interrupted":
            raise KeyboardInterrupt from None
        raise
    except duckdb.Error as error:
        raise _convert_error(error, context) from error


def _convert_error(error: duckdb.Error, context: str) -> AprioriError:
    message = str(error).split("\n\nLINE ")[0].strip()
    first_line = message.partition("\n")[0]
    is_out_of_memory = isinstance(error, duckdb.OutOfMemoryException)
    if (isinstance(error, _WRITE_FAILURES) and _DISK_FULL_PATTERN.search(message)) or (
        is_out_of_memory and message.startswith(_SPILL_FAILURE_PREFIX)
    ):
        return ResourceError(
            f"The disk is full; stored tables are unchanged. Free some space and retry. ({first_line})"
        )
    if is_out_of_memory:
        return ResourceError(
            "Out of memory; stored tables are unchanged. "
            f"Raise --memory-limit or --min-support, or lower --threads. ({first_line})"
        )
    if isinstance(error, duckdb.IOException) and _FILE_LOCKED_PATTERN.match(message):
        return DatabaseLockedError(f"Another process holds the database. Close it there and retry. ({first_line})")
    if isinstance(error, duckdb.TransactionException):
        return ConflictError(
            f"The transaction conflicts with another, or has failed earlier. Roll it back and retry. ({first_line})"
        )
    return AprioriError(f"{context}: {message}" if context else message)
