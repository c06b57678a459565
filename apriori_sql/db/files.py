"""Writes output files atomically, and identifies database files without opening them as plain files.

On POSIX, closing any descriptor of a file releases all of the process's locks on that file, including DuckDB's.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from apriori_sql.errors import AprioriError
from apriori_sql.options.types import AnyPath

# The size of a database file is always a multiple of this.
_BLOCK_BYTES = 4096


def check_output_path(output: AnyPath, overwrite: bool) -> Path:
    """Return `output` as a Path, or raise AprioriError if it cannot or must not be written."""
    path = Path(output)
    if not path.parent.is_dir():
        raise AprioriError(f"The directory {path.parent} does not exist. Create it, or name another file.")
    if path.exists() and not path.is_file():
        raise AprioriError(f"{path} is not a regular file. Name a file to write.")
    if path.exists() and not overwrite:
        raise AprioriError(f"{path} exists. Add --overwrite to replace it, or name another file.")
    if path.exists() and is_database_file(path):
        raise AprioriError(f"{path} is a DuckDB database, and is never overwritten. Name another file.")
    if not os.access(path.parent, os.W_OK):
        raise AprioriError(f"The directory {path.parent} is read-only. Name a file somewhere else.")
    return path


@contextmanager
def write_atomically(output: AnyPath, overwrite: bool) -> Iterator[Path]:
    """Yield a temporary path to write, and rename it to `output` if the block succeeds."""
    path = check_output_path(output, overwrite).resolve()
    try:
        with TemporaryDirectory(dir=path.parent, prefix=".apriori-") as temp_directory:
            temp_path = Path(temp_directory, "output")
            yield temp_path
            if not overwrite:
                # Exclusive creation fails if another process has created the file since the check.
                path.touch(exist_ok=False)
            if path.exists():
                temp_path.chmod(path.stat().st_mode)
            temp_path.replace(path)
    except FileExistsError:
        raise AprioriError(
            f"{path} appeared while the output was being written. Add --overwrite, or name another file."
        ) from None
    except OSError as error:
        raise AprioriError(f"Cannot write {path}: {error.strerror}. Free some space, or name another file.") from error


def is_database_file(path: Path) -> bool:
    size = path.stat().st_size
    if not size or size % _BLOCK_BYTES:
        return False
    if (descriptor := _find_open_descriptor(path)) is not None:
        with suppress(OSError):
            return os.pread(descriptor, 4, 8) == b"DUCK"
    try:
        # With `duckdb:`, DuckDB neither detects other file formats nor shares the user's database instance.
        duckdb.connect(f"duckdb:{path.absolute()}", read_only=True).close()
    except duckdb.Error as error:
        return not str(error).endswith("is not a valid DuckDB database file!")
    return True


def check_not_attached(path: Path) -> None:
    """Raise AprioriError if this process has `path` open through ATTACH or under another name.

    Connecting to such a file a second time would release its lock.
    """
    if _find_open_descriptor(path) is None:
        return
    try:
        # DuckDB first looks for the path among its open instances, and raises ConnectionException if it is there.
        # Otherwise it rejects this impossible size before it opens the file.
        duckdb.connect(path.absolute(), config={"block_allocator_memory": "10000000TB"}).close()
    except duckdb.ConnectionException:
        return
    except duckdb.Error:
        if _find_open_descriptor(path) is not None:
            raise AprioriError(
                f"This process has {path} attached or open. Pass that connection instead, or close it first."
            ) from None


def _find_open_descriptor(path: Path) -> int | None:
    """Return a descriptor that this process has open on `path`, or None.

    Windows has no /dev/fd, so this returns None there. Its locks survive the closing of another handle.
    """
    file_status = path.stat()
    for entry in Path("/dev/fd").glob("*"):
        with suppress(OSError):
            if os.path.samestat(os.fstat(int(entry.name)), file_status):
                return int(entry.name)
    return None
