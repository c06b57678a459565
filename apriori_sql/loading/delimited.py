"""Sample the rows of a delimited text file, and build the query that parses all of them."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

from apriori_sql.db.session import Session, SqlRelation
from apriori_sql.loading.delimiters import DELIMITER_NAMES, detect_delimiters, is_comment, parse_delimiter
from apriori_sql.loading.notations import normalize_notation, reject_unsupported_formats
from apriori_sql.loading.plan import MAX_COLUMNS, Cells, LayoutPlan, Sample
from apriori_sql.loading.text import TextFile, escape_glob
from apriori_sql.options.loading import ReadOptions

# Above this many columns, string_split is much faster than the CSV parser for lines without quotes.
_MAX_PARSER_WIDTH = 256
# A quoted cell that spans more lines than this at the end of a sample is taken as an unclosed quote.
_MAX_CELL_LINES = 100
# A line that is appended to the sample. If it is not parsed as the last row, a quote is unclosed.
_SENTINEL = "\x02end"
_SPMF_HEADER = re.compile(r"^@(ITEM=|CONVERTED_FROM)", re.MULTILINE)


class DelimitedFile:
    """`is_converted` is True for a CSV copy of a workbook or ARFF file, which has commas and rows of equal length."""

    def __init__(self, db: Session, text: TextFile, is_converted: bool = False) -> None:
        self._db, self._text, self._is_converted = db, text, is_converted
        self.is_spmf = not is_converted and _SPMF_HEADER.search("\n".join(text.head_lines)) is not None
        self._get_normalized_text = cache(
            lambda delimiter: text if self.is_spmf or is_converted else normalize_notation(text, delimiter)
        )
        self._get_sample = cache(self._read_sample)

    def read_samples(self, options: ReadOptions) -> list[Sample]:
        """Return one sample for each candidate delimiter."""
        text, skip = self._text, max(options.skip or 0, self._text.fence_line_count)
        if not (self._is_converted or options.skip):
            reject_unsupported_formats(text)
        if self.is_spmf:
            # SPMF has a fixed format, so return a constant sample that is always detected as baskets.
            return [Sample([["1", "2"], ["2"]], delimiter=" ", row_end_lines=[1, 2])]
        # Excel declares the delimiter in a first line such as "sep=;".
        first_line = "".join(text.head_lines[text.fence_line_count :][:1])
        if declaration := re.fullmatch(r'"?sep=(.)"?[,;\t]*', first_line, re.IGNORECASE):
            skip = max(skip, text.fence_line_count + 1)
        if explicit := "," if self._is_converted else options.delimiter or (declaration and declaration[1]):
            return [self._sample_below_comments(parse_delimiter(explicit), skip, options)]
        lines = text.head_lines[skip:][:200] + text.later_lines[::5] + text.head_lines[200:][-50:]
        delimiters = detect_delimiters(lines, self._parse_lines)
        samples = [self._sample_below_comments(delimiter, skip, options) for delimiter in delimiters]
        if len(samples) == 1:
            return samples
        return [replace(sample, options=frozendict(delimiter=DELIMITER_NAMES[sample.delimiter])) for sample in samples]

    def _sample_below_comments(self, delimiter: str, skip: int, options: ReadOptions) -> Sample:
        """Return the sample after the first `skip` lines and, unless --skip is given, the comments that follow them."""
        lines = self._text.head_lines[skip:]
        line_count = next((index for index, line in enumerate(lines) if line and not is_comment(line)), 0)
        # A line with the width of the first row can be its header, as in "# of units,order,item".
        if (
            line_count
            and delimiter != " "
            and lines[line_count - 1].count(delimiter) == lines[line_count].count(delimiter) > 0
        ):
            line_count -= 1
        if options.skip is not None or self._is_converted or not any(lines[:line_count]):
            return self._get_sample(delimiter, skip)
        sample = self._get_sample(delimiter, skip + line_count)
        return replace(sample, notes=("Skipped the # comments above the data. --skip 0 keeps them.", *sample.notes))

    def _parse_lines(self, lines: list[str], delimiter: str) -> list[Cells]:
        """Return the cells of each row, skipping empty lines. Use DuckDB's parser if there are quotes."""
        if not any('"' in line for line in lines):
            return [line.split(None if delimiter == " " else delimiter) for line in lines if line]
        path = self._text.temp_directory / "sample"
        path.write_text("\n".join([*lines, ""]), encoding="utf-8", newline="\n")
        width = min(max(line.count(delimiter) for line in lines) + 2, MAX_COLUMNS + 1)
        rows = self._db.fetch_all("loading/csv_sample", path=escape_glob(path), delimiter=delimiter, width=width)
        return [[cell for cell in cells if cell is not None] for (cells,) in rows]

    def _read_sample(self, delimiter: str, skip: int) -> Sample:
        text = self._get_normalized_text(delimiter)
        head_lines = text.head_lines[skip:] or [
            line for line_number, line in text.read_lines() if skip < line_number <= skip + len(text.head_lines)
        ]
        rows = self._parse_lines([*head_lines, _SENTINEL], delimiter)
        row_end_lines, parsed_count = [], 0
        for row in rows[:-1]:
            parsed_count += 1 + sum(cell.count("\n") for cell in row) + _count_empty_lines(head_lines, parsed_count)
            row_end_lines.append(skip + parsed_count)
        has_unclosed_quote = not rows or rows.pop() != [_SENTINEL]
        # An incomplete sample can end inside a valid multi-line cell, so allow for that cell.
        if has_unclosed_quote and (text.is_sample_complete or len(head_lines) - parsed_count > _MAX_CELL_LINES):
            line_number = skip + parsed_count + 1 + _count_empty_lines(head_lines, parsed_count)
            remedy = f"Fix it or, if it is above the data, add --skip {line_number}."
            raise text.make_line_error(line_number, "a quote does not close", remedy)
        # A later segment can start inside a multi-line cell. If there are such cells, use only the last line.
        later_lines = [line for line in text.later_lines if line.count('"') % 2 == 0]
        has_multiline_cells = any("\n" in cell for row in rows[1:] for cell in row)
        if skip < len(text.head_lines):
            rows += self._parse_lines(later_lines[-1:] if has_multiline_cells else later_lines, delimiter)
        has_empty_rows = "" in head_lines or not all(map(any, rows))
        return Sample(
            [[cell.strip() for cell in row] for row in rows],
            delimiter=delimiter,
            row_end_lines=row_end_lines,
            skipped_lines=skip,
            is_complete=text.is_sample_complete,
            notes=("Skipped empty rows.",) if has_empty_rows else (),
        )

    def parse_rows(
        self, sample: Sample, plan: LayoutPlan, width: int
    ) -> tuple[TextFile, SqlRelation, Callable[[], None]]:
        """Return the file that DuckDB reads, a query for its rows, and a function that raises for a malformed row.

        Call that function only after the query has been read in full.
        """
        db, skip, delimiter = self._db, sample.skipped_lines, sample.delimiter
        text = self._get_normalized_text(delimiter)
        # DuckDB skips rows, not lines. The two can differ if a skipped line has a stray quote, so blank those lines.
        inner_quote = f'[^"{re.escape(delimiter)}]"[^"{re.escape(delimiter)}]'
        if any(line.count('"') % 2 or re.search(inner_quote, line) for line in text.head_lines[:skip]):
            text = text.copy_with_lines(line if line_number > skip else "" for line_number, line in text.read_lines())
        is_ragged = plan.layout == "basket" and not self._is_converted
        inputs = {"delimiter": delimiter, "is_ragged": is_ragged, "footer": sample.footer and sample.footer[1]}
        lines = db.render_subquery("loading/text_lines", file=text.reader_settings, skip=skip, is_spmf=self.is_spmf)

        has_quotes = not self.is_spmf and text.has_quotes(skip)
        if not has_quotes and (is_ragged or width > _MAX_PARSER_WIDTH or delimiter == " "):
            indexes = {*plan.key_indexes, *plan.passthrough_indexes, *plan.item_indexes[:_MAX_PARSER_WIDTH]}
            if sample.footer:
                indexes.add(sample.footer[0])
            rows = db.render_subquery("loading/split_lines", lines=lines, column_indexes=sorted(indexes), **inputs)
            if plan.is_open_ended:
                return text, rows, lambda: None
            check_query = db.render_sql("loading/first_malformed_line", parsed_rows=rows, width=width, **inputs)
            return text, rows, partial(self._check_rows, text, check_query)

        if is_ragged:
            max_width, unclosed_quote_line = db.fetch_one("loading/max_line_width", lines=lines, **inputs)
            if unclosed_quote_line:
                cause = "a quote does not close, and a basket must be on one line"
                raise text.make_line_error(unclosed_quote_line, cause)
            if plan.is_open_ended:
                width = max(width, max_width)
        if width > MAX_COLUMNS:
            cause = f"it has more cells than the limit of {MAX_COLUMNS:,} for a file with quotes"
            raise text.make_line_error(text.find_line(lambda line: line.count(delimiter) >= MAX_COLUMNS), cause)
        inputs |= {"rejects": str(db.reserve_name("rejects")), "scans": str(db.reserve_name("scans"))}
        rows = db.render_subquery("loading/csv_rows", file=text.reader_settings, skip=skip, width=width, **inputs)
        return text, rows, partial(self._check_rows, text, db.render_sql("loading/first_rejected_line", **inputs))

    def _check_rows(self, text: TextFile, check_query: str) -> None:
        """Raise for the malformed row that `check_query` returns, if any."""
        if malformed_rows := self._db.fetch_sql(check_query):
            ((row_number, content, cause),) = malformed_rows
            prefix = content.strip().partition("\n")[0].strip()
            # DuckDB numbers rows, and a row can span lines, so search from there for the line number.
            line_number = text.find_line(lambda line: line.strip().startswith(prefix), row_number)
            raise text.make_line_error(
                line_number, f"{cause}, in {prefix[:80]!r}", "Fix or remove it, or check --delimiter and --layout."
            )


def _count_empty_lines(lines: list[str], start: int) -> int:
    """Return the number of empty lines from index `start` to the next line with text, or 0 if there is no such line."""
    return next((index - start for index in range(start, len(lines)) if lines[index]), 0)
