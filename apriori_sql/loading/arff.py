"""Convert Weka's ARFF, dense or sparse, to CSV. Each row keeps its line number, so that errors can report it."""

import re
from collections.abc import Iterator

from apriori_sql.errors import AprioriError
from apriori_sql.loading.patterns import is_boolean, is_false_value
from apriori_sql.loading.text import TextFile, quote_cell

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
# As in Weka, commas and whitespace both separate tokens.
_TOKEN = re.compile(rf"""{_QUOTED}|%.*|[^,{{}}'"%\s][^,{{}}%\s]*|[^,\s]""")
# Some programs write dense rows with unquoted values that contain spaces.
_TOKEN_WITH_SPACES = re.compile(rf"""{_QUOTED}|%.*|[^,{{}}'"%\s][^,{{}}%\t]*|[^,\s]""")
_ATTRIBUTE = re.compile(
    rf"""@attribute\s+({_QUOTED}|[^\s{{'"]+?(?=[\s,{{]))[\s,]*+((?:\{{|numeric|real|integer|string|date).*)""",
    re.IGNORECASE,
)
_NUMERIC_TYPES = ("numeric", "real", "integer")


def is_arff(text: TextFile) -> bool:
    first_line = next((line for line in text.head_lines if line.strip() and line.lstrip()[0] != "%"), "")
    return first_line.lstrip().lower().startswith(("@relation", "@attribute"))


class ArffFile:
    """An ARFF file and its copy `csv_text`, in which the attribute names replace @data on line `header_line`.

    `types` has "NOMINAL" for each nominal attribute whose values are not boolean, and "" for any other.
    """

    def __init__(self, text: TextFile) -> None:
        self.types: list[str] = []
        self.header_line = 0
        self._text, self._line_number = text, 0
        self._names: list[str] = []
        self._defaults: list[str] = []
        self.csv_text = text.copy_with_lines(self._convert_lines())
        if not self.header_line:
            raise self._make_error("the file ends with no @data line", "Add it, and the rows below it.")

    def _make_error(self, cause: str, *remedy: str) -> AprioriError:
        return self._text.make_line_error(self._line_number, cause, *remedy)

    def _convert_lines(self) -> Iterator[str]:
        for line_number, raw_line in self._text.read_lines():
            self._line_number = line_number
            line, row = raw_line.strip(), []
            if not line or line[0] == "%":
                pass
            elif self.header_line:
                row = self._parse_sparse_row(line) if line[0] == "{" else self._parse_dense_row(line)
            elif line.lower().startswith("@data") and self._names:
                row, self.header_line = self._names, self._line_number
            elif not line.lower().startswith("@relation"):
                self._parse_attribute(line)
            yield ",".join(quote_cell(cell) if re.search('[",]', cell) else cell for cell in row)

    def _parse_attribute(self, line: str) -> None:
        match = _ATTRIBUTE.fullmatch(line)
        if not match:
            raise self._make_error("it is not a nominal, numeric, string or date @attribute")
        name, attribute_type = match.groups()
        tokens = self._split_tokens(attribute_type) if attribute_type[0] == "{" else []
        values = [unquote_token(token) for token in tokens if token not in ("{", "}")]
        is_binary = all(map(is_boolean, values)) and len(set(map(is_false_value, values))) == len(values)
        self._names.append(unquote_token(name))
        self.types.append("" if is_binary else "NOMINAL")
        # A nominal attribute that a sparse row omits has its first value. If that is its only value, as in {t},
        # the author means that it is missing.
        if len(values) > 1:
            self._defaults.append(values[0])
        else:
            self._defaults.append("0" if attribute_type.lower().startswith(_NUMERIC_TYPES) else "")

    def _split_tokens(self, line: str, pattern: re.Pattern[str] = _TOKEN) -> list[str]:
        tokens = [token.strip() for token in pattern.findall(line) if token[0] != "%"]
        if "'" in tokens or '"' in tokens:
            raise self._make_error("a quote does not close")
        return tokens

    def _parse_dense_row(self, line: str) -> list[str]:
        row = self._split_tokens(line, _TOKEN_WITH_SPACES)
        if "{" in row:
            raise self._make_error("it has an instance weight, which is not supported", "Remove the weights.")
        if len(row) < len(self._names):
            row = self._split_tokens(line)
        if len(row) != len(self._names):
            raise self._make_error(f"it has {len(row)} values, not {len(self._names)}")
        return list(map(unquote_token, row))

    def _parse_sparse_row(self, line: str) -> list[str]:
        tokens = self._split_tokens(line)
        row, indexes, values = self._defaults.copy(), tokens[1:-1:2], tokens[2:-1:2]
        is_in_range = all(re.fullmatch("[0-9]{1,9}", index) and int(index) < len(row) for index in indexes)
        if tokens[-1] != "}" or len(tokens) % 2 or tokens.count("{") > 1 or not is_in_range:
            raise self._make_error(f"it is not {{index value, ...}} with indexes below {len(row)}")
        for index, value in zip(indexes, values, strict=True):
            row[int(index)] = unquote_token(value)
        return row


def unquote_token(token: str) -> str:
    """Return the value of `token`. An unquoted ? is missing, and an escaped line break or tab becomes a space."""
    if token[0] not in "'\"":
        return "" if token == "?" else token
    return re.sub(r"\\(.)", lambda match: " " if match[1] in "nrt" else match[1], token[1:-1])
