"""Detect the delimiter of a text file from its sampled lines."""

import re
from collections import Counter
from collections.abc import Callable

from apriori_sql.errors import UsageError
from apriori_sql.loading.detection.thresholds import NEARLY_ALL
from apriori_sql.loading.plan import Cells

DELIMITER_NAMES = frozendict({",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "space"})
# A header and two title lines need not have the format of the data.
MAX_PREAMBLE_LINES = 3
# Even in a short file, a table has one width in clearly more than half of its rows.
_MIN_REGULAR_RATIO = 0.6
# Fewer quoted lines than this may be inch marks or stray quotes, and not R's format.
_MIN_QUOTED_RATIO = 0.25
_WORD = r'(?:"[^"]*"|[^\s",;|]+)'
is_comment = re.compile(r"#+(\s|$)").match


def parse_delimiter(value: str) -> str:
    aliases = {"\\t": "\t"} | {name: delimiter for delimiter, name in DELIMITER_NAMES.items()}
    delimiter = aliases.get(value, value)
    if len(delimiter.encode()) != 1 or delimiter in '"\r\n':
        names = ", ".join(DELIMITER_NAMES.values())
        raise UsageError(f"--delimiter must be one ASCII character, or {names}; not {value!r}.")
    return delimiter


def detect_delimiters(lines: list[str], parse_lines: Callable[[list[str], str], list[Cells]]) -> list[str]:
    """Return the best delimiter for `lines`, or several if they tie."""
    lines = [line for line in lines if line.strip()]
    lines = [line for line in lines if not is_comment(line)] or lines
    numeric_line_count = sum(bool(re.fullmatch(r"[\d \t]+", line)) for line in lines)
    is_numeric = numeric_line_count >= max(len(lines) - MAX_PREAMBLE_LINES, len(lines) / 2)
    if is_numeric and any(re.search(r"\d +\d", line) for line in lines):
        return [" "]
    # R separates values with spaces, and quotes those that contain a space.
    word_lines = [line for line in lines if re.fullmatch(rf"{_WORD}( {_WORD})*", line)]
    quoted_lines = [line for line in word_lines if '"' in line and not re.fullmatch(_WORD, line)]
    if len(word_lines) >= len(lines) - MAX_PREAMBLE_LINES and len(quoted_lines) > _MIN_QUOTED_RATIO * len(lines):
        return [" "]
    candidates = [delimiter for delimiter in ",;\t|" if any(delimiter in line for line in lines)]
    scores = {delimiter: _score_rows(parse_lines(lines, delimiter)) for delimiter in candidates}
    if best := [delimiter for delimiter in candidates if scores[delimiter] == max(scores.values()) > (0, 0, 0)]:
        return best
    has_spaces = sum(" " in line.strip() and line[0] not in '"[{' for line in lines) > len(lines) / 2
    return [" ", ","] if has_spaces else [","]


def _score_rows(rows: list[Cells]) -> tuple[int, int, int]:
    """Return a sort key of three counts.

    They are the rows of the most common width (0 unless nearly all have it), repeated cells, and rows that split.
    """
    rows = [row for row in rows if any(row)]
    widths = list(map(len, rows))
    cells = [cell.strip() for row in rows if len(row) > 1 for cell in row]
    common_width, regular_count = Counter(widths).most_common(1)[0] if widths else (0, 0)
    is_table = common_width > 1 and regular_count >= max(
        NEARLY_ALL * len(widths) - MAX_PREAMBLE_LINES - 1, _MIN_REGULAR_RATIO * len(widths)
    )
    return regular_count if is_table else 0, len(cells) - len(set(cells)), sum(width > 1 for width in widths)
