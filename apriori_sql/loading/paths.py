"""Resolve file arguments (paths, directories, globs and pipes) to regular files."""

import os
import shutil
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from apriori_sql.db.files import is_database_file
from apriori_sql.errors import AprioriError, UsageError, suggest_names

# Hidden files, markers such as _SUCCESS, and Excel's lock files.
_IGNORED_PREFIXES = (".", "_", "~$")
# The logs of table formats whose directories also contain deleted rows.
_TABLE_LOGS = frozendict({"_delta_log": "Delta Lake", ".hoodie": "Hudi"})


def flatten_paths(files: Any) -> list[str]:
    if isinstance(files, str | os.PathLike):
        return [os.fspath(files)]
    if not isinstance(files, list | tuple):
        raise UsageError(f"A file is given by its path, not as a {type(files).__name__}. `mine` takes data frames.")
    return [path for element in files for path in flatten_paths(element)]


def resolve_files(argument: str, temp_path: Path) -> dict[Path, str]:
    """Return the display name of each regular file of `argument`, by path. A pipe is copied to `temp_path`."""
    path = Path(argument)
    if argument == "-" or (path.exists() and not path.is_file() and not path.is_dir()):
        # A pipe can be read only once.
        with (
            temp_path.open("wb") as temp_file,
            nullcontext(sys.stdin.buffer) if argument == "-" else path.open("rb") as pipe,
        ):
            shutil.copyfileobj(pipe, temp_file)
        return {temp_path: "standard input" if argument == "-" else argument}
    files = {path: argument} if path.is_file() else {file: str(file) for file in _expand_path(path)}
    for file, display_name in files.items():
        if is_database_file(file):
            raise AprioriError(f"{display_name} is a DuckDB database. Give it as DB, with its table as SOURCE.")
    return files


def _expand_path(path: Path) -> list[Path]:
    """Return the data files in the directory `path` or, if there is none, those that `path` matches as a glob."""
    root = next(directory for directory in (path, *path.parents) if directory.is_dir())
    matches = [root] if root == path else list(root.glob(str(path.relative_to(root))))
    if not matches:
        siblings = [sibling.name for sibling in path.parent.glob("*")]
        hint = suggest_names(path.name, siblings, max_listed=6) if siblings else ""
        raise AprioriError(f"There is no file {path}. {hint}".strip())
    descendants = {file for match in matches for file in _list_files(match)}
    files = sorted(file for file in descendants if not any(map(_is_ignored, file.relative_to(root).parts)))
    if not files:
        raise AprioriError(f"{path} has no data files. Names that start with . or _ are ignored.")
    for directory in {parent for file in files for parent in file.parents}:
        for log_name, format_name in _TABLE_LOGS.items():
            if (directory / log_name).is_dir():
                raise AprioriError(
                    f"{directory} is a {format_name} table, whose files can contain deleted rows. Export it as Parquet."
                )
    suffixes = sorted({Path(file.name.lower().removesuffix(".gz")).suffix for file in files})
    if len(suffixes) > 1:
        raise AprioriError(
            f"{path} has files of several types: {', '.join(suffix or 'no suffix' for suffix in suffixes)}. "
            f"Select one with a glob, as in '{root / '**' / f'*{suffixes[-1]}'}'."
        )
    return files


def _list_files(path: Path) -> list[Path]:
    """Return the regular files at or below `path`. Unlike rglob, raise OSError for a directory that is unreadable."""
    if not path.is_dir():
        return [path] if path.is_file() else []
    return [file for child in path.iterdir() if not _is_ignored(child.name) for file in _list_files(child)]


def _is_ignored(name: str) -> bool:
    # A partition column can start with an underscore, as in _year=2024.
    return name.startswith(_IGNORED_PREFIXES) and not (name[0] == "_" and "=" in name)
