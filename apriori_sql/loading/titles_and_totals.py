"""Detect title rows above the data, and a row of totals below it."""

from dataclasses import replace

from apriori_sql.loading.detection.columns import (
    count_nonblank_cells,
    drop_blank_cells,
    get_column_cells,
    has_shared_values,
)
from apriori_sql.loading.detection.thresholds import MAX_BODY_ROWS, MIN_BODY_ROWS, MIN_PATTERN_LENGTH
from apriori_sql.loading.patterns import (
    has_digit,
    has_meaning,
    is_amount,
    is_boolean,
    is_number,
    is_serial,
    is_title_text,
)
from apriori_sql.loading.plan import Cells, Sample

# Without a header to end them, more rows than this are too likely to be data.
_MAX_TITLE_ROWS = 5


def are_title_rows(rows: list[Cells], header: Cells) -> bool:
    """Return True if `rows` are not data: few have over two cells, and no full-width row starts with an id."""
    full_width = max(count_nonblank_cells(header), 2)
    full_rows = [cells for cells in map(drop_blank_cells, rows) if len(cells) >= full_width]
    return sum(count_nonblank_cells(row) > 2 for row in rows) < 3 and not any(is_serial(row[0]) for row in full_rows)


def count_title_rows(rows: list[Cells], end_lines: list[int], is_space_delimited: bool) -> int:
    """Return the number of title rows in a file for which no header was found."""
    for count in range(1, min(_MAX_TITLE_ROWS + 1, len(end_lines))):
        titles, body = [drop_blank_cells(row) for row in rows[:count]], rows[count : count + MAX_BODY_ROWS]
        body_values = {cell for row in body for cell in row if cell}
        if is_space_delimited and all(map(is_number, body_values)):
            # Rows with words above a body of numbers are titles.
            return 0 if any(all(map(is_number, row)) for row in titles) else count
        if any(len(row) > 2 or body_values & set(row) for row in titles):
            break
        first_row = titles[0]
        is_phrase = first_row[0].endswith(":") or (len(first_row) == 1 and " " in first_row[0])
        has_empty_line_below = end_lines[count] > end_lines[count - 1] + 1
        has_title_text = all(is_title_text(row[0]) for row in titles) and not is_title_text(
            drop_blank_cells(body[0])[0]
        )
        is_row_count = (
            len(body) >= MIN_BODY_ROWS and all(map(is_number, first_row)) and not any(map(has_digit, body_values))
        )
        has_wider_records = (
            len(body) >= MIN_BODY_ROWS
            and len(set(map(len, body))) == 1
            and min(map(count_nonblank_cells, body)) > max(map(len, titles))
        )
        if (
            (is_phrase and has_empty_line_below)
            or has_title_text
            or is_row_count
            or (has_wider_records and (is_phrase or not has_shared_values(body)))
        ):
            return count
    return 0


def remove_footer(sample: Sample) -> Sample:
    """Return `sample` without its last row, if that is a row of totals: a label followed only by amounts."""
    last_row, body = sample.rows[-1] if sample.rows else [], sample.rows[:-1]
    label, *amounts = drop_blank_cells(last_row) or [""]
    # In a file without a header, a last row of one word is a basket.
    could_be_basket = not sample.header and not amounts
    if not label or could_be_basket or not all(map(is_amount, amounts)):
        return sample
    label_index = last_row.index(label)
    cells_above = drop_blank_cells(get_column_cells(body, label_index))
    is_total = has_meaning(label, "total") or (sample.header and _is_foreign_total(label, amounts, cells_above, body))
    if label in cells_above or not is_total:
        return sample
    notes = (*sample.notes, f"Skipped the last row, {label!r}.")
    return replace(sample, rows=body, footer=(label_index, label), notes=notes)


def _is_foreign_total(label: str, amounts: Cells, cells_above: Cells, body: list[Cells]) -> bool:
    """Return True if a last row has the shape of a total, although `label` is not a word for "total" that we know.

    `label` must be a word below ids or dates, and the row must be shorter than every row of `body` or have several
    amounts. 0 and 1 do not count as amounts, because they also fill a row of one-hot data.
    """
    is_word_below_ids = (
        not has_digit(label) and len(cells_above) >= MIN_PATTERN_LENGTH and all(map(has_digit, cells_above))
    )
    is_shortest_row = bool(amounts) and all(count_nonblank_cells(row) > len(amounts) + 1 for row in body)
    has_several_amounts = sum(not is_boolean(cell) for cell in amounts) >= MIN_PATTERN_LENGTH
    return is_word_below_ids and (is_shortest_row or has_several_amounts)
