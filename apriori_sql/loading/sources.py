"""Open a file of any format, or a relation, as a `Source`.

A source provides samples for layout detection (`read_samples`), then a query for all its rows (`parse_rows`).
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from apriori_sql.db.quoting import normalize_identifier
from apriori_sql.db.session import Session, SqlRelation, progress_logger
from apriori_sql.errors import AprioriError, UsageError
from apriori_sql.loading.arff import ArffFile, is_arff
from apriori_sql.loading.delimited import DelimitedFile
from apriori_sql.loading.delimiters import DELIMITER_NAMES
from apriori_sql.loading.detection.profile import SampleProfile
from apriori_sql.loading.digests import FileDigests
from apriori_sql.loading.errors import make_parse_error
from apriori_sql.loading.json_files import build_json_rows, get_json_format, is_json
from apriori_sql.loading.notations import remove_code_fence
from apriori_sql.loading.parquet import build_parquet_rows, compute_parquet_digest
from apriori_sql.loading.paths import flatten_paths, resolve_files
from apriori_sql.loading.plan import LayoutPlan, Sample
from apriori_sql.loading.text import SAMPLE_ROWS, TextFile, make_temp_path
from apriori_sql.options.loading import ReadOptions
lazy from apriori_sql.loading.excel import convert_sheet_to_csv

# The magic numbers of ZIP (xlsx, ods) and OLE2 (xls).
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PARQUET_SIGNATURE = b"PAR1"
# Bounds the time of detection on a wide table.
_SAMPLE_CELLS = 300_000

type Source = TextSource | TypedSource


@dataclass(frozen=True)
class ParsedFile:
    """A source and its plan. The query `rows` has columns c0, c1, ... and, for a text file, their list `cells`."""

    display_name: str
    format_name: str
    profile: SampleProfile
    plan: LayoutPlan
    rows: SqlRelation
    text: TextFile | None = None
    # Raises for a malformed row. Call it after `rows` has been read in full.
    check_rows: Callable[[], None] = lambda: None

    @property
    def has_untyped_text(self) -> bool:
        """True if the format declares no column types, so those of VARCHAR columns are inferred from their values."""
        return self.text is not None or self.format_name == "JSON"

    def select_item_columns(self, reserved_names: Iterable[str]) -> None:
        """Make the columns called `reserved_names` passthrough columns. Raise if an item column has nested values."""
        plan, profile = self.plan, self.profile
        if plan.layout != "long":
            self._reserve_columns(reserved_names)
        for column in (profile.fields[index] for index in plan.item_indexes):
            has_nested_json = (
                column.type == "JSON" and not plan.item_separator and any(value[0] in "[{" for value in column.counts)
            )
            if has_nested_json or column.type.startswith(("STRUCT", "MAP")) or column.type.endswith("[][]"):
                raise AprioriError(
                    f"{column.name} of {self.display_name} contains nested values, not items. "
                    "Unnest them in the --query of `mine` or `compare`, as in: "
                    "select order_id as transaction_id, unnest(items).sku as item from 'orders.json'"
                )

    def _reserve_columns(self, reserved_names: Iterable[str]) -> None:
        plan, names = self.plan, self.profile.names
        normalized_names = set(map(normalize_identifier, reserved_names))
        indexes = {index for index, name in enumerate(names) if normalize_identifier(name) in normalized_names}
        plan.item_indexes = [index for index in plan.item_indexes if index not in indexes]
        plan.categorical_indexes = [index for index in plan.categorical_indexes if index not in indexes]
        plan.passthrough_indexes = sorted({*plan.passthrough_indexes, *indexes})
        plan.notes = [note for note in plan.notes if not any(note.startswith(f"{names[index]} ") for index in indexes)]
        if not plan.item_indexes:
            raise AprioriError(f"No column of {self.display_name} holds items. Give --column, or another --layout.")

    def make_cell_error(self, row_number: int, cell: str, cause: str, remedy: str) -> AprioriError:
        """Return the error for `cell` in data row `row_number`."""
        row_number += self.profile.sample.skipped_lines
        if self.text is None or self.format_name.startswith("sheet"):
            return make_parse_error(self.display_name, f"row {row_number:,}", cause, remedy)
        # Empty lines are not counted as rows, so search from `row_number` for the line that contains the cell.
        prefix = re.split('["\n]', cell)[0]
        return self.text.make_line_error(self.text.find_line(lambda line: prefix in line, row_number), cause, remedy)


class TypedSource:
    """A relation with column names and types: a Parquet or JSON file, or a table."""

    def __init__(
        self, db: Session, relation: object, display_name: str, format_name: str = "", cleans_values: bool = True
    ) -> None:
        self.display_name, self._format_name = display_name, format_name
        self.digests: FileDigests = {}
        error_context = f"Cannot read {display_name}"
        column_types = db.get_column_types(relation, error_context)
        self._rows = db.render_subquery(
            "loading/typed_rows", relation=relation, column_types=column_types, cleans_values=cleans_values
        )
        max_rows = min(SAMPLE_ROWS, _SAMPLE_CELLS // len(column_types) + 10)
        rows = db.fetch_sql(
            db.render_sql("loading/sample_rows", parsed_rows=self._rows, max_rows=max_rows), error_context
        )
        names, types = [name.strip() for name in column_types], list(column_types.values())
        self._sample = Sample(list(map(list, rows)), names, types, is_complete=len(rows) < max_rows)

    def read_samples(self, options: ReadOptions) -> list[Sample]:
        return [self._sample]

    def parse_rows(self, profile: SampleProfile, plan: LayoutPlan) -> ParsedFile:
        return ParsedFile(self.display_name, self._format_name, profile, plan, self._rows)


class TextSource:
    """Delimited text, or a workbook or ARFF file that is converted to CSV."""

    def __init__(self, db: Session, text: TextFile, format_name: str = "") -> None:
        self.display_name, self.digests = text.display_name, text.digests
        self._arff = ArffFile(text) if not format_name and is_arff(text) else None
        self._format_name = "ARFF" if self._arff else format_name
        csv_text = self._arff.csv_text if self._arff else text
        self._file = DelimitedFile(db, csv_text, is_converted=bool(self._format_name))
        # The row number, column index and text of each workbook cell with an error such as #N/A.
        self.error_cells: list[tuple[int, int, str]] = []

    def read_samples(self, options: ReadOptions) -> list[Sample]:
        if not (arff := self._arff):
            return self._file.read_samples(options)
        (sample,) = self._file.read_samples(replace(options, skip=arff.header_line - 1))
        header, *rows = sample.rows or [[]]
        return [replace(sample, header=header, rows=rows, types=arff.types, skipped_lines=arff.header_line, notes=())]

    def parse_rows(self, profile: SampleProfile, plan: LayoutPlan) -> ParsedFile:
        sample = profile.sample
        for row_number, index, value in self.error_cells:
            if row_number > sample.skipped_lines and index in (*plan.key_indexes, *plan.item_indexes):
                cause = f"the cell under {profile.names[index]!r} contains the error {value}"
                raise make_parse_error(self.display_name, f"row {row_number:,}", cause, "Fix or clear it.")
        width = len(profile.names) if plan.layout == "basket" else profile.get_row_width(plan)
        text, rows, check_rows = self._file.parse_rows(sample, plan, width)
        delimiter_name = DELIMITER_NAMES.get(sample.delimiter, sample.delimiter)
        format_name = self._format_name or ("SPMF" if self._file.is_spmf else f"{delimiter_name}-separated text")
        return ParsedFile(self.display_name, format_name, profile, plan, rows, text, check_rows)


class OpenedFiles(NamedTuple):
    """The sources of file arguments, and the directory for temporary copies, which the session deletes on exit."""

    sources: list[Source]
    temp_directory: Path


def open_files(db: Session, files: Any, options: ReadOptions) -> OpenedFiles:
    """Open each path, directory or glob in `files`."""
    arguments = flatten_paths(files)
    if not arguments:
        raise UsageError("Name at least one file to load.")
    temp_directory = Path(db.cleanup.enter_context(TemporaryDirectory(prefix="apriori-sql-")))
    sources = []
    for argument in arguments:
        progress_logger.info("Reading %s", argument)
        try:
            sources += _open_argument(db, argument, options, temp_directory)
        except OSError as error:
            raise AprioriError(f"Cannot read {error.filename or argument}: {error.strerror}.") from error
    return OpenedFiles(sources, temp_directory)


def _open_argument(db: Session, argument: str, options: ReadOptions, temp_directory: Path) -> list[Source]:
    """Return one source for all the Parquet files of `argument`, or one for each file of another format."""
    display_names = resolve_files(argument, make_temp_path(temp_directory))
    paths = list(display_names)
    if options.sheet or all(_read_signature(path) != _PARQUET_SIGNATURE for path in paths):
        return [_open_file(db, path, display_names[path], options, temp_directory) for path in paths]
    display_name = argument if len(paths) > 1 else display_names[paths[0]]
    return [open_parquet_files(db, {path: compute_parquet_digest(path) for path in paths}, display_name)]


def open_parquet_files(db: Session, digests: FileDigests, display_name: str) -> TypedSource:
    source = TypedSource(db, build_parquet_rows(db, list(digests), display_name), display_name, "Parquet")
    source.digests = digests
    return source


def _read_signature(path: Path) -> bytes:
    with path.open("rb") as binary_file:
        return binary_file.read(4)


def _open_file(db: Session, path: Path, display_name: str, options: ReadOptions, temp_directory: Path) -> Source:
    """Detect whether `path` is a workbook, JSON or other text from its content and suffix, and open it."""
    if _read_signature(path) in _WORKBOOK_SIGNATURES:
        csv_path = make_temp_path(temp_directory)
        sheet_name, error_cells = convert_sheet_to_csv(path, display_name, options.sheet, csv_path)
        text = TextFile(csv_path, display_name, temp_directory)
        sheet_source = TextSource(db, text, f"sheet {sheet_name!r}")
        sheet_source.error_cells = error_cells
        return sheet_source
    if options.sheet:
        raise UsageError(f"--sheet is for workbooks, and {display_name} is not one.")

    json_format = get_json_format(path)
    text = TextFile(path, display_name, temp_directory, options.encoding, is_json=json_format is not None)
    if json_format is None and not is_json(text := remove_code_fence(text)):
        return TextSource(db, text)
    json_source = TypedSource(db, build_json_rows(db, text, json_format or "auto", options), display_name, "JSON")
    json_source.digests = text.digests
    return json_source
