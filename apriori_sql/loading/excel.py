"""Convert one sheet of a workbook to CSV, so that it is parsed like any other text file."""

import csv
import shlex
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from apriori_sql.errors import AprioriError, suggest_names


def convert_sheet_to_csv(
    path: Path, display_name: str, sheet_name: str | None, csv_path: Path
) -> tuple[str, list[tuple[int, int, str]]]:
    """Write `csv_path`, in which error cells such as #N/A are blank.

    Return the sheet's name, and the row number, column index and text of each error cell.
    """
    try:
        with path.open("rb") as file:
            workbook = CalamineWorkbook.from_filelike(file)
        sheet_name = _select_sheet(workbook, display_name, sheet_name)
        sheet = workbook.get_sheet_by_name(sheet_name, load_merged_cells=False)
        rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    except BaseException as error:
        # A Rust panic, as for a date far out of range, raises a class that is not an Exception and cannot be imported.
        if not isinstance(error, CalamineError | OverflowError) and type(error).__name__ != "PanicException":
            raise
        raise AprioriError(
            f"Cannot read {display_name} as a workbook ({error}). Unzip it, fix any impossible date, or save it as CSV."
        ) from None
    with csv_path.open("w", encoding="utf-8", newline="") as csv_file:
        csv.writer(csv_file, lineterminator="\n").writerows(map(_convert_cell, row) for row in rows)
    error_cells = [
        (row_number, index, cell.value)
        for row_number, row in enumerate(rows, 1)
        for index, cell in enumerate(row)
        if isinstance(cell, CellError)
    ]
    return sheet_name, error_cells


def _select_sheet(workbook: CalamineWorkbook, display_name: str, sheet_name: str | None) -> str:
    names = workbook.sheet_names
    if sheet_name is not None:
        if matches := [name for name in names if name.casefold() == sheet_name.casefold()]:
            return matches[0]
        raise AprioriError(f"{display_name} has no sheet {sheet_name!r}. {suggest_names(sheet_name, names)}")
    # A hidden sheet is read only by name, or if no sheet is visible.
    names = [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible] or names
    if len(names) == 1:
        return names[0]
    sheets = [workbook.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    # Prefer a sheet that is large enough for a table to a title page or notes.
    table_names = [sheet.name for sheet in sheets if sheet.height > 2 and sheet.width > 1]
    candidates = table_names or [sheet.name for sheet in sheets if sheet.height] or names[:1]
    if len(candidates) > 1:
        choices = " or ".join(f"--sheet {shlex.quote(name)}" for name in candidates)
        raise AprioriError(f"{display_name} has data on several sheets. Add {choices}.")
    return candidates[0]


def _convert_cell(cell: Any) -> Any:
    if isinstance(cell, str):
        return cell.replace("\r\n", "\n").replace("\r", "\n")
    if isinstance(cell, CellError):
        return ""
    # A workbook stores every number as a float.
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell
