"""Detect the header of a text file, and separate the data from the rows above and below it."""

import re
from collections import Counter
from dataclasses import replace
from functools import lru_cache
from string import digits

from apriori_sql.loading.detection.columns import (
    count_nonblank_cells,
    drop_blank_cells,
    get_column_cells,
    has_shared_values,
)
from apriori_sql.loading.detection.thresholds import (
    MANY,
    MAX_BODY_ROWS,
    MIN_BODY_ROWS,
    MIN_PATTERN_LENGTH,
    MIN_ROWS,
    MOST,
    RARE,
    SOME,
)
from apriori_sql.loading.patterns import (
    get_name_stem,
    has_digit,
    has_meaning,
    is_amount,
    is_boolean,
    is_known_column_name,
    is_number,
    is_serial,
)
from apriori_sql.loading.plan import NONE_OPTION, Cells, Sample
from apriori_sql.loading.titles_and_totals import are_title_rows, count_title_rows, remove_footer
from apriori_sql.options.loading import ReadOptions

# Report exports put up to a page of titles and parameters above the header.
HEADER_SEARCH_ROWS = 25
# The rows that are compared with each candidate header, to bound the time.
_SCORED_ROWS = 100
# The score of two known names, which outweighs an earlier row of full width.
_STRONG_SCORE = 4
# A row that is narrower than this fraction of the usual row is a title, unless it has known names.
_MIN_HEADER_WIDTH_RATIO = 0.6
# A first row is asked about if a basket would have only new values with less than this probability.
_MAX_CHANCE = 0.002
# The number of leading columns that header detection examines.
_SEARCH_COLUMNS = 60
_is_unit = re.compile(r"[-$€£¥₹%#]|\(\D+\)|\[\D+\]").fullmatch


def detect_header(sample: Sample, options: ReadOptions) -> list[Sample]:
    """Return `sample` with only data in `rows`. If the header is ambiguous, return one with it and one without."""
    if sample.header is not None:
        return [sample]
    rows = [row for row in sample.rows if any(row)]
    end_lines = [end for row, end in zip(sample.rows, sample.row_end_lines, strict=False) if any(row)]
    if not end_lines:
        return [replace(sample, rows=[])]

    def split_sample(title_count: int, has_header: bool, **implied_options: object) -> Sample:
        data_start = title_count + has_header
        if has_header and data_start < len(end_lines) and _is_subheader(rows[data_start], rows[data_start + 1 :]):
            data_start += 1
        header, body = rows[title_count] if has_header else None, rows[data_start:]
        # Concatenated files repeat the header.
        if header and len(header) > 1 and not has_names_as_values(header, body):
            body = [row for row in body if row != header] or body
        # R writes no header cell for its column of row names.
        if header and set(map(len, body)) == {len(header) + 1} and get_column_cells(body[:3], 0) == ["1", "2", "3"]:
            header = ["", *header]
        notes = sample.notes
        if title_count:
            title = " ".join(drop_blank_cells(rows[0]))[:60]
            notes += (f"Skipped {title_count} title row{'s' * (title_count > 1)}, from {title!r}.",)
            if not has_header:
                implied_options["skip"] = end_lines[title_count - 1]
        return remove_footer(
            replace(
                sample,
                rows=body,
                header=header,
                skipped_lines=end_lines[data_start - 1] if data_start else sample.skipped_lines,
                notes=notes,
                options=sample.options | implied_options,
            )
        )

    search_count = min(1 if options.skip is not None else HEADER_SEARCH_ROWS, len(end_lines))
    header_index = None if options.header is False else _find_header_row(rows, search_count, options)
    if header_index is not None:
        header, body = rows[header_index], rows[header_index + 1 :]
        # If each cell is its column's name, a header cannot be told from a basket that contains every item.
        could_be_basket = options.header is None and options.layout in (None, "basket")
        if could_be_basket and header in body and has_names_as_values(header, body):
            return [split_sample(header_index, False, header=False), split_sample(header_index, True, header=True)]
        return [split_sample(header_index, True)]
    title_count = 0 if options.skip is not None else count_title_rows(rows, end_lines, sample.delimiter == " ")
    has_column_options = {*options.transaction} - {NONE_OPTION} or options.column or options.item
    if options.header is not None or has_column_options:
        return [split_sample(title_count, False)]
    is_header = _is_header_by_uniqueness(rows[title_count], rows[title_count + 1 :], options)
    if is_header is None:
        return [split_sample(title_count, True, header=True), split_sample(title_count, False, header=False)]
    return [split_sample(title_count, True, header=True) if is_header else split_sample(title_count, False)]


def has_names_as_values(header: Cells, body: list[Cells]) -> bool:
    """Return True if rows other than copies of `header` contain most of its names, each in its own column."""
    names = header[:_SEARCH_COLUMNS]
    repeated = {name for row in body if row != header for name, cell in zip(names, row, strict=False) if name == cell}
    return len(repeated - {""}) > len(names) / 2


def _is_subheader(row: Cells, rows_below: list[Cells]) -> bool:
    """Return True for a rule such as Markdown's `---|---`, a row of units, or the index name that pandas writes."""
    if re.fullmatch(r"[-+: ]*---[-+: ]*", "".join(row)):
        return True
    # Units, such as $ or (kg), stand above columns of amounts.
    cells_below = [
        (cell, get_column_cells(rows_below, index)) for index, cell in enumerate(row[:_SEARCH_COLUMNS]) if cell
    ]
    if (
        len(rows_below) >= MIN_PATTERN_LENGTH
        and cells_below
        and all(_is_unit(cell) and all(map(is_amount, below)) for cell, below in cells_below)
    ):
        return True
    is_single_name = (
        drop_blank_cells(row) == row[:1]
        and len(row) > 2
        and not has_digit(row[0])
        and len(rows_below) >= MIN_PATTERN_LENGTH
    )
    return is_single_name and all(map(has_digit, drop_blank_cells(get_column_cells(rows_below[:-1], 0)) or [""]))


def _find_header_row(rows: list[Cells], search_count: int, options: ReadOptions) -> int | None:
    """Return the index of the header among the first `search_count` rows, or None.

    Prefer the row that contains every column name in `options`, then the row with the best header score.
    """
    searched_rows = rows[:search_count]
    references = {name.casefold() for name in (*options.transaction, *options.column, options.item or "")}
    # Positions, "none" and ranges are not names.
    option_names = {name for name in references if not re.fullmatch(r"\d*|none|.*\.\..*", name)}
    for index, row in enumerate(searched_rows):
        if option_names and option_names <= {cell.casefold() for cell in row}:
            return index

    widths = list(map(count_nonblank_cells, rows))
    median_width = sorted(widths)[len(rows) // 2]
    cell_counts = Counter(cell.casefold() for row in rows[:MAX_BODY_ROWS] for cell in row[:_SEARCH_COLUMNS])
    stem_counts = Counter(map(get_name_stem, cell_counts))
    scores = [
        _score_header(row, rows[index + 1 : index + _SCORED_ROWS], stem_counts, median_width)
        for index, row in enumerate(searched_rows)
    ]
    first_full_index = next(
        (index for index, width in enumerate(widths[:search_count]) if width >= max(median_width, 2)), 0
    )
    best_index = scores.index(max(scores))
    needs_header = options.header or options.bin or options.cut or options.layout in ("onehot", "table")
    is_weak = (
        best_index > first_full_index and max(scores) < _STRONG_SCORE and widths[first_full_index] >= widths[best_index]
    )
    if max(scores) > 0 and are_title_rows(rows[:best_index], rows[best_index]) and not (is_weak and needs_header):
        return best_index
    if needs_header:
        # A short first row is the header if the first full row is clearly data: all its values occur again.
        cells = drop_blank_cells(rows[first_full_index][:_SEARCH_COLUMNS])
        is_data = all(cell_counts[cell.casefold()] > 1 for cell in cells)
        return 0 if is_data and has_shared_values(rows) else first_full_index

    # A header can be a single name. R calls an unnamed column x or V1.
    first_cell = rows[0][0]
    is_default_x = first_cell == "x" and all(len(cell) != 1 for cell in cell_counts.keys() - {"x"})
    is_numbered = has_meaning(first_cell, "numbered_item") and stem_counts[get_name_stem(first_cell)] == 1
    is_column_name = is_default_x or is_numbered or has_meaning(first_cell, "item", "transaction")
    return 0 if widths[0] == 1 and cell_counts[first_cell.casefold()] == 1 and is_column_name else None


def _score_header(row: Cells, rows_below: list[Cells], stem_counts: Counter[str], median_width: int) -> int:
    """Return 2 for each known or numbered name in `row`, plus 1 for each name that is unlike the cells below it."""
    searched_cells = row[:_SEARCH_COLUMNS]
    names = drop_blank_cells(searched_cells)
    body = [other[:_SEARCH_COLUMNS] for other in rows_below if other != row]
    columns = [(name, set(get_column_cells(body, index)) - {""}) for index, name in enumerate(searched_cells)]
    if body and _is_column_numbering(searched_cells, body):
        return 1
    if len(body) >= MIN_BODY_ROWS and len(body[0]) == len(searched_cells) and _names_recur_as_values(columns):
        return 1

    body_values = {part for cell in set().union(*body) for part in _split_cell(cell)}
    boolean_column_names = [
        name for name, values in columns if name and values and all(map(is_boolean, values)) and not is_boolean(name)
    ]
    distinctive_names = [name for name in names if not _split_cell(name) <= body_values or name in boolean_column_names]
    has_id_column = bool(body) and all(map(is_serial, get_column_cells(body, 0)))
    starts_with_id = has_id_column and is_serial(row[0]) and row[0].rstrip(digits) == body[0][0].rstrip(digits)
    if starts_with_id and not boolean_column_names:
        return 0

    has_longer_rows = len({len(other) for other in body[:-1]}) > 1 and any(len(other) > len(row) for other in body)
    starts_with_word = (
        len(body) >= MIN_BODY_ROWS
        and len(names) > 1
        and not has_digit(row[0])
        and (has_longer_rows or len(row) >= median_width)
    )
    names_id_column = has_id_column and (
        is_known_column_name(row[0]) or (distinctive_names == names and (starts_with_word or not row[0]))
    )
    is_short = len(names) < min(median_width, 2) or (
        len(names) < median_width and any(name.endswith(":") for name in names)
    )
    if (len(distinctive_names) <= MOST * len(names) or is_short) and not (names_id_column and len(row) > 1):
        return 0

    # "Item 1" and "Item 2" are numbered names, unless other rows have more values with that stem.
    name_stems = Counter(map(get_name_stem, distinctive_names))
    numbered_count = sum(count for stem, count in name_stems.items() if stem and 1 < count >= stem_counts[stem])
    score = 2 * (sum(map(is_known_column_name, distinctive_names)) + numbered_count) + names_id_column
    if has_longer_rows and not score:
        return 0
    is_narrow = len(names) < min(_MIN_HEADER_WIDTH_RATIO * median_width, _SEARCH_COLUMNS / 2) or len(row) < min(
        median_width, 3
    )
    if is_narrow or len(set(names)) <= len(names) / 2:
        return score
    for name, values in columns:
        has_codes = sum(bool(has_digit(value)) or is_boolean(value) for value in values) > (1 - SOME) * len(values)
        # A name can have a digit, as in addr1, if it lacks a format that all of its values have.
        has_other_format = len(values) >= MIN_PATTERN_LENGTH and any(
            all(map(has_format, values)) and not has_format(name) for has_format in (is_amount, is_serial)
        )
        is_word = (has_other_format or not has_digit(name)) and not (is_boolean(name) and len(name) > 1)
        score += (has_codes and is_word and name in distinctive_names) or name in boolean_column_names
    return score


def _names_recur_as_values(columns: list[tuple[str, set[str]]]) -> bool:
    """Return True for a variant of one-hot, in which a cell is its column's name, or else blank or a word such as NA.

    `columns` has the name and the values of each column. A few of them may be ordinary columns.
    """
    fillers = Counter(value for name, values in columns for value in values - {name})
    filler = {value for value, count in fillers.most_common(1) if count > len(columns) / 2}
    onehot_names = {name for name, values in columns if name and values <= {name} | filler}
    other_names = {name for name, _ in columns if name} - onehot_names
    has_own_values = any(name in values for name, values in columns)
    is_mostly_onehot = len(onehot_names) >= max(MIN_PATTERN_LENGTH, len(other_names))
    return has_own_values and is_mostly_onehot and not any(values & other_names for _, values in columns)


def _is_column_numbering(row: Cells, body: list[Cells]) -> bool:
    """Return True if `row` is a header of column numbers, 0, 1, ... (as pandas writes) or 1, 2, ...

    If `body` is numeric too, require an index column or padded rows, since `row` could otherwise be a basket.
    """
    names = drop_blank_cells(row)
    if not names or names not in ([str(start + index) for index in range(len(names))] for start in (0, 1)):
        return False
    if names[0] == "0" and set(map(len, body)) == {len(row)}:
        is_padded = len(names) > 2 and any(not other[-1] for other in body)
        has_index_column = not row[0] and all(get_column_cells(body, 0))
        if is_padded or has_index_column:
            return True
    return len(names) > 2 and not any(is_number(cell) for other in body for cell in other[1:])


@lru_cache(16384)
def _split_cell(cell: str) -> set[str]:
    """Return the casefolded values that `cell` would contain if it were a list."""
    return {part.strip(" '[]{}\"") for part in re.split("[,;|]", cell.casefold())}


def _is_header_by_uniqueness(row: Cells, body: list[Cells], options: ReadOptions) -> bool | None:
    """Return True if `row` is a header because none of its values occurs in `body`, or None if that may be chance."""
    value_counts = Counter(
        part for other in body for cell in drop_blank_cells(other[:_SEARCH_COLUMNS]) for part in _split_cell(cell)
    )
    names = drop_blank_cells(row)
    # A first row of numbers is data, unless the other rows have only a yes and a no.
    has_ids = len(value_counts) > 2 and any(map(is_serial, names))
    if not value_counts or has_ids or any(_split_cell(name) & value_counts.keys() for name in names):
        return False
    singleton_count = sum(count == 1 for count in value_counts.values())
    is_rectangular = len(set(map(len, body))) == 1 and len(row) > 1
    if is_rectangular and all(count_nonblank_cells(other) <= len(names) for other in body):
        has_disjoint_columns = (
            not has_shared_values(body) and options.layout != "basket" and max(value_counts.values()) > 1
        )
        has_repeated_values = len(body) >= MIN_PATTERN_LENGTH and singleton_count < MANY * len(value_counts)
        if has_repeated_values and (has_disjoint_columns or len(value_counts) < len(names) / 2):
            return True
        if has_disjoint_columns or has_repeated_values:
            return None
    # Good-Turing estimate: the fraction of cells that occur once is the probability that another cell is new.
    probability = (singleton_count / value_counts.total()) ** len(names)
    is_unlikely_data = len(body) >= MIN_ROWS and probability < (_MAX_CHANCE if len(names) > 1 else RARE)
    return None if is_unlikely_data and not options.layout else False
