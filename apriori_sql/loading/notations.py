"""Rewrite other notations of baskets as delimited text, and reject those that would be misread."""

import re
from collections.abc import Callable

from apriori_sql.errors import AprioriError
from apriori_sql.loading.arff import unquote_token
from apriori_sql.loading.delimiters import MAX_PREAMBLE_LINES
from apriori_sql.loading.text import TextFile, quote_cell

# A label before a basket: "T1:", "Order 1:" or "1.". Without the colon, it could also be part of the first item.
_LABEL = re.compile(r"^([^\W\d]*(?: ?#?\d+))(: +|:(?=\D)|[.)]? +(?=\D))")
_UNQUOTED_LIST = r"(?:\[.*\]|\{'.*\}|\('.*\))"
# Weka's CSV has single quotes, with backslash escapes, around each cell that contains a space or a special character.
_SINGLE_QUOTED = r"'(?:[^'\\]|\\.)*+'"
_WEKA_CELL = rf"""(?:{_SINGLE_QUOTED}|[^\s,'"]*+)"""
_CODE_FENCE = re.compile(r"\s*(`{3,}) ?\w*\s*")
# Formats of other tools that would be misread as baskets: a pattern for the sampled lines, and the error text.
_UNSUPPORTED_FORMATS = (
    (r"(?m)^\d[\d ]*(:[\d.]+:[\d. ]+| -1 -2 *)$", "SPMF's sequences or utilities. Save only each line's items."),
    (
        r"\A.*\n(([dcs]|discrete|continuous|string|time)[\t\n]){2,}(\t|class|meta|ignore)+\n",
        "Orange's three header lines. Remove the second and the third, which contain types and roles.",
    ),
    (
        r"""\A\s*(\w+ *= *)?\[\s*(\(\s*['"\d]|[\[{]\s*')""",
        "all its baskets in one printed Python list. Save the list with json.dump, or print one basket on each line.",
    ),
)


def reject_unsupported_formats(text: TextFile) -> None:
    for pattern, description in _UNSUPPORTED_FORMATS:
        if re.search(pattern, "\n".join(text.head_lines[text.fence_line_count :] + text.later_lines)):
            raise AprioriError(f"{text.display_name} cannot be loaded, since it contains {description}")


def remove_code_fence(text: TextFile) -> TextFile:
    """Return `text`, or a copy without the Markdown code fence that it starts with. Line numbers are unchanged."""
    start, first_line = next(
        ((number, line) for number, line in enumerate(text.head_lines, 1) if line.strip()), (0, "")
    )
    if not (fence := _CODE_FENCE.fullmatch(first_line)):
        return text
    end, last_line = max((number, line.strip()) for number, line in text.read_lines() if line.strip())
    fence_lines = (start, end) if last_line == fence[1] else (start,)
    copy = text.copy_with_lines("" if number in fence_lines else line for number, line in text.read_lines())
    copy.fence_line_count, copy.digests = start, text.digests
    return copy


def normalize_notation(text: TextFile, delimiter: str) -> TextFile:
    """Return `text`, or a copy in which a notation such as `T1: {a, b}` is rewritten as delimited cells."""
    lines = [line for line in text.head_lines if line.strip()]
    # Ignore a possible header and, in a longer file, two possible title lines.
    data_lines = lines[MAX_PREAMBLE_LINES:] if len(lines) > 2 * MAX_PREAMBLE_LINES + 1 else lines[1:]

    def matches_all_data(pattern: str) -> bool:
        return bool(data_lines) and all(re.fullmatch(pattern, line) for line in data_lines)

    labels = [match for match in map(_LABEL.match, lines) if match]
    is_ragged = delimiter != " " and len({line.count(delimiter) for line in lines[1:]}) > 1
    are_labels_unique = len({label[1] for label in labels}) == len(labels)
    has_labels = all(":" in label[2] for label in labels) or (is_ragged and are_labels_unique)
    cell_start = f"(^|{re.escape(delimiter)})"

    substitutions: list[tuple[str, str | Callable[[re.Match[str]], str]]] = []
    if has_labels and matches_all_data(f"{_LABEL.pattern}.*"):
        # T1: a,b becomes T1,a,b
        substitutions.append((_LABEL.pattern, lambda match: match[1] + delimiter))
    if matches_all_data(r"""([\w:]+[ ,]+)?\{[^"'{}]*\} *"""):
        # {a,b} becomes a,b
        substitutions.append(("[{}]", ""))
    if matches_all_data(rf"""[^"\[{{]*{_UNQUOTED_LIST},? *"""):
        # 1,[a,b] becomes 1,"[a,b]"
        substitutions.append((f"({_UNQUOTED_LIST}),? *$", lambda match: quote_cell(match[1])))
    if delimiter == "," and _is_weka_csv(lines + text.later_lines):
        # 'a b',c becomes "a b",c. The pattern also matches double-quoted cells, to skip their content.
        substitutions.append((rf'"[^"]*"|(?<![^,])({_SINGLE_QUOTED})(?![^,])', _convert_single_quotes))
    elif delimiter == "," and matches_all_data("'.*'"):
        # 'a','b' becomes "['a','b']"
        substitutions.append(("^'.*", lambda match: quote_cell(f"[{match[0]}]")))
    # DuckDB's parser does not skip a run of spaces, so remove those between cells and before an opening quote.
    if delimiter == " " and text.has_quotes():
        substitutions.append((r'("[^"]*")|^\s+|\s+$|(\s)+', lambda match: match[1] or (" " if match[2] else "")))
    if re.search(f'(?m){cell_start}  +"', "\n".join(lines)):
        substitutions.append((f'({cell_start} *)("[^"]*")', r"\2\3"))
    if not substitutions:
        return text
    compiled = [(re.compile(pattern), replacement) for pattern, replacement in substitutions]

    def rewrite_line(line: str) -> str:
        for pattern, replacement in compiled:
            line = pattern.sub(replacement, line)
        return line

    return text.copy_with_lines(rewrite_line(line) for _, line in text.read_lines())


def _is_weka_csv(lines: list[str]) -> bool:
    """Return True if `lines` are rows of equal width in Weka's notation, and some cell needs its single quotes."""
    lines = [line for line in lines if line]
    if not all(re.fullmatch(f"{_WEKA_CELL}(?:,{_WEKA_CELL})*+", line) for line in lines):
        return False
    widths = {re.sub(_SINGLE_QUOTED, "", line).count(",") for line in lines}
    quoted_cells = (cell for line in lines for cell in re.findall(_SINGLE_QUOTED, line))
    return len(widths) == 1 and any(re.search(r"[\s,?%{}\\]", cell) for cell in quoted_cells)


def _convert_single_quotes(match: re.Match[str]) -> str:
    return quote_cell(unquote_token(match[1])) if match[1] else match[0]
