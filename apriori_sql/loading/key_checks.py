"""Check an inferred transaction key on all rows of all files, and on the table that they are appended to."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from apriori_sql.db.quoting import normalize_identifier
from apriori_sql.db.session import Session
from apriori_sql.formatting import format_count
from apriori_sql.loading.cleaning import CombinedRows
from apriori_sql.loading.columns import Column
from apriori_sql.loading.detection.thresholds import HALF
from apriori_sql.loading.errors import AmbiguousError
from apriori_sql.loading.sources import ParsedFile
from apriori_sql.loading.staging import StagingTable
from apriori_sql.loading.suggestions import derive_options, format_arguments

# Each checked column adds two aggregates per id. A date, a store and a till are enough for any compound key.
_MAX_SCOPE_COLUMNS = 3
# The share of sampled ids that may be exceptions, such as a receipt that is printed across midnight.
_MAX_EXCEPTION_RATIO = 0.02
# A counter that restarts reuses most ids of a file. Fewer than this share of its sampled ids are late corrections,
# unless they are most of the ids of one day or store.
_MAX_REUSED_ID_RATIO = 0.1


def check_key(db: Session, combined: CombinedRows, rows: StagingTable) -> None:
    """Raise AmbiguousError if `rows` contradict the transaction key, unless the user has named it."""
    if combined.choices["is_key_named"]:
        return
    plans = [file.plan for file in combined.parsed_files]
    if all(plan.layout == "long" and plan.key_indexes and not plan.item_separator for plan in plans):
        _check_reused_ids(db, combined, rows)
    elif all(plan.layout != "long" or plan.item_separator for plan in plans):
        _check_row_ids(db, combined)


def _check_reused_ids(db: Session, combined: CombinedRows, rows: StagingTable) -> None:
    """Raise if ids of the long layout come again with another date, store or similar value."""
    files, target = combined.parsed_files, combined.target
    columns = _find_scope_columns(combined)
    if not columns:
        return
    stored_columns = [
        column for column in columns if target and normalize_identifier(column.name) in target.column_types
    ]
    reused_counts = db.fetch_one(
        "loading/reused_id_counts",
        rows=rows,
        id_type=combined.columns[0].type,
        columns=columns,
        target=target and target.name,
        stored_columns=stored_columns,
    )
    reused_count, column = max(zip(reused_counts, columns, strict=True), key=lambda pair: pair[0])
    tables = [rows, target.name] if target and column in stored_columns else [rows]
    are_few = reused_count <= _MAX_REUSED_ID_RATIO * min(len(set(_zip_key_cells(file))) for file in files)
    if are_few and not (
        reused_count and db.fetch_one("loading/max_reused_id_ratio", tables=tables, column=column)[0] > HALF
    ):
        return

    id_count, compound_count = db.fetch_one("loading/compound_key_counts", tables=tables, column=column)
    file, key_indexes = files[0], files[0].plan.key_indexes
    key_name = " + ".join(file.profile.names[index] for index in key_indexes)
    cause = f"The same {key_name} comes again with another {column.name}."
    keys = [(key_name + (", as stored" if target else ""), id_count, key_indexes)]
    if _is_constant_within_ids(files, column, by_day=False):
        label = f"{key_name} + {column.name}" + (", for the stored rows too" if target else "")
        keys.append((label, compound_count, [*key_indexes, column.profiles[file.display_name].index]))
    else:
        cause += f" {column.name} also changes within a transaction, so to separate the days, add a column of dates."
    raise _make_key_error(combined, cause, keys)


def _find_scope_columns(combined: CombinedRows) -> list[Column]:
    """Return the columns, such as a date or a store, that are constant within an id and shared by several ids."""
    files = combined.parsed_files
    run_count = _count_runs(map(_zip_key_cells, files))
    has_runs = run_count < sum(file.profile.row_count for file in files)
    sort_keys = {}
    for column in combined.passthrough_columns:
        profiles = [
            profile
            for file in files
            if (profile := column.profiles.get(file.display_name))
            and profile.index not in (*file.plan.key_indexes, *file.plan.item_indexes)
        ]
        if len(profiles) < len(files) or profiles[0].has_meaning("quantity"):
            continue
        value_count = sum(profile.distinct_count for profile in profiles)
        is_date = column.type == "DATE" or column.has_timestamps or profiles[0].has_meaning("date")
        is_shared = column.has_timestamps or 0 < value_count <= max(HALF * run_count, len(files))
        # If every id has one row, every column is constant within an id, so that is no evidence.
        if is_shared and (has_runs or is_date) and _is_constant_within_ids(files, column, by_day=True):
            sort_keys[column] = (not is_date, column.has_timestamps, value_count)
    return sorted(sort_keys, key=sort_keys.__getitem__)[:_MAX_SCOPE_COLUMNS]


def _zip_key_cells(file: ParsedFile, *other_cells: Iterable[str]) -> Iterator[tuple[str, ...]]:
    return zip(*(file.profile.fields[index].cells for index in file.plan.key_indexes), *other_cells, strict=True)


def _count_runs(sequences: Iterable[Iterable[object]]) -> int:
    return sum(1 for sequence in sequences for _ in groupby(sequence))


def _is_constant_within_ids(files: list[ParsedFile], column: Column, by_day: bool) -> bool:
    """Return True if `column` rarely changes within a sampled run of an id. `by_day` ignores the time of day."""
    cells = [column.profiles[file.display_name].cells for file in files]
    if by_day and column.has_timestamps:
        cells = [[re.split(r"[ T]\d+:", cell)[0] for cell in file_cells] for file_cells in cells]
    max_run_count = (1 + _MAX_EXCEPTION_RATIO) * _count_runs(map(_zip_key_cells, files))
    return _count_runs(map(_zip_key_cells, files, cells, strict=True)) <= max_run_count


def _check_row_ids(db: Session, combined: CombinedRows) -> None:
    """Raise if a column that identifies each sampled row repeats in later rows or files."""
    files = combined.parsed_files
    file, plan = files[0], files[0].plan
    if len(plan.key_indexes) > 1 or (len(files) == 1 and file.profile.sample.is_complete):
        return
    # A table with no key may start with an id, which is then a passthrough column.
    column = next(iter(combined.key_columns if plan.key_indexes else combined.passthrough_columns), None)
    profile = column and column.profiles.get(file.display_name)
    if not column or not profile or any(other.repeat_count for other in column.profiles.values()):
        return
    if plan.key_indexes:
        if profile.has_meaning("transaction"):
            return
    elif plan.layout != "table" or len(files) > 1 or not profile.matches("code"):
        return
    row_count, id_count = db.fetch_one("loading/row_id_counts", long_rows=combined.long_rows, alias=column.alias)
    if id_count >= row_count * (1 if plan.key_indexes else 1 - _MAX_EXCEPTION_RATIO):
        return
    keys = [(profile.name, id_count, [profile.index]), ("each row", row_count, [])]
    raise _make_key_error(combined, f"{profile.name} looks like the id of a row, but it repeats further down.", keys)


def _make_key_error(combined: CombinedRows, cause: str, keys: list[tuple[str, int, list[int]]]) -> AmbiguousError:
    """Return an error that suggests each of `keys`: a label, a transaction count and the key's column indexes."""
    file, suggestions = combined.parsed_files[0], []
    # Other options, such as a list of one-hot columns, may not apply to every file.
    names = {"layout", "transaction", "item", *["column"] * file.plan.is_open_ended}
    names -= combined.options.get_non_defaults().keys()
    plans = [replace(file.plan, key_indexes=indexes) for _, _, indexes in keys]
    for (label, count, _), plan in zip(keys, plans, strict=True):
        options = {name: value for name, value in derive_options(file.profile, plan, plans).items() if name in names}
        suggestions.append(
            (f"Transaction: {label}. {format_count(count, 'transaction')}:", [*format_arguments(options)])
        )
    display_names = ", ".join(file.display_name for file in combined.parsed_files)
    return AmbiguousError(f"{display_names}: {cause}", suggestions)
