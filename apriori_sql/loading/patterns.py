"""Patterns that recognize common column names and cell values."""

import re
from functools import lru_cache

from apriori_sql.loading.plan import MAX_COLUMNS
from apriori_sql.quantities import QUANTITY_PATTERN

MISSING_VALUES = ("NA", "nan", "NaN", "null", "NULL", "<NA>", "N/A", "None", "\\N")
MISSING_NUMBERS = ("", "?", "-", "na", "n/a", "<na>", "nan", "null", "none")
FALSE_VALUES = ("", "0", "false", "no", "n", "f", "?", "-", "na", "n/a", "nan", "null", "falsch", "faux", "falso")
TRUE_VALUES = ("1", "true", "yes", "y", "t", "x", "✓", "wahr", "vrai", "verdadero")
# A list as Python, NumPy, R, JSON or Postgres prints it. The pattern is valid in Python and in DuckDB.
LIST_PATTERN = (
    r"(?s)^(?:(?:frozenset|set|array|list)\()?(?:\[(.*)\]|\{(.*)\})(?:,\s*dtype=[^)]*)?\)?$"
    r"|^(?:c|list)?\((.*)\)$|^(?:character\(0\)|set\(\)|frozenset\(\))$"
)
# An item with a quantity: "2 x tea", "2x tea" or "tea x 2". The pattern is valid in Python and in DuckDB.
ITEM_WITH_QUANTITY_PATTERN = r"^\s*\d{1,3} ?[x\xd7] +([^\d\s].*)$|^(.*[^\d\s]) +[x\xd7] ?\d{1,3}\s*$"

_ID = "(?:id|no|nr|num|number|code|key|ref|kode|nomor)"
_NAME = "(?:name|names|description|desc|title|nama|list|purchased|bought)"
_ORDER = "transactions?|transaksi|trans|txn|tx|trx|order|salesorder|invoice|basket|receipt|cart|bon|beleg|bestellung"
_EVENT = "bill|ticket|session|sale|purchase|visit"
_ITEM = "(?:(?:line)?items?|products?|produ[ck]to?|produk|produit|articles?|artikel|sku|goods|barang)"

# The column names that have each meaning, in lower case and without spaces or punctuation.
_NAME_PATTERNS = frozendict(
    transaction=f"{_ID}?(?:{_ORDER}|{_EVENT}|commande|pedido|factura){_ID}?|tid",
    # Without an "id" prefix or suffix, a name such as "sale" can also be an amount or a category.
    event=_EVENT,
    customer=f"{_ID}?(?:member|customer|user|client|shopper|card|household){_ID}?",
    date=".*date|date.*|day|tanggal|datum|fecha|timestamp",
    id=f"{_ID}|.*id",
    index="|index|unnamed0|indexlevel0|rownames?",
    code=f"{_ID}{_ITEM}|{_ITEM}{_ID}|stockcode|sku|upc|ean|barcode",
    item=f"{_NAME}?{_ITEM}{_NAME}?",
    description="description|basket",
    label=f"{_ITEM}?(?:description|desc|title)|{_ITEM}name|nama{_ITEM}",
    quantity=QUANTITY_PATTERN,
    price=f"(?:unit|{_ITEM})?price|preis|prix|precio|harga",
    amount="line(?:total|amount|value)|sales(?:value|amount)|revenue",
    total="(?:grand|sub)?totals?|sum|summe|gesamt",
    numbered_item=rf"(?:{_ITEM}|col|column|v|x)\d+",
)


_NAME_MATCHERS = frozendict({meaning: re.compile(pattern).fullmatch for meaning, pattern in _NAME_PATTERNS.items()})


@lru_cache(2 * MAX_COLUMNS)
def _find_meanings(name: str) -> frozenset[str]:
    normalized_name = name if is_list(name) else re.sub(r"[\W_]", "", name.casefold())
    return frozenset(meaning for meaning, matches in _NAME_MATCHERS.items() if matches(normalized_name))


def has_meaning(name: str, *meanings: str) -> bool:
    """Return True if the column `name` matches the pattern of any of `meanings`, which are keys of _NAME_PATTERNS."""
    return not _find_meanings(name).isdisjoint(meanings)


def is_known_column_name(name: str) -> bool:
    return name.casefold() in ("id", "date") or has_meaning(name, "transaction", "customer", "code", "item", "quantity")


def _join_words(words: tuple[str, ...]) -> str:
    return f"(?i:{'|'.join(map(re.escape, words))})"


# Patterns for a whole cell, which are valid in Python and in DuckDB. DuckDB's \w is ASCII, so letters are spelled out.
_LETTER = r"[^\x00-@\[-^`{-\x7f]"
_NUMBER = r"\d+([.,]\d+)?([eE][-+]\d+)?"
_BOOLEAN = f"{_join_words(FALSE_VALUES + TRUE_VALUES)}|[01][.,]0"
_DATE = "|".join(rf"\d{{1,4}}{sign}\d\d?{sign}\d{{2,4}}\b|\d{{4}}{sign}\d\d?{sign}\d\b" for sign in ("-", r"\.", "/"))
VALUE_PATTERNS = frozendict(
    number=f"-?{_NUMBER}",
    integer=r"-?\d+(\.0+)?",
    digit=r"\d",
    long_number=r"\d{4,}",
    amount=r"[-(]?(?:[$€£¥₹]|Rp|R\$)? ?-?\d[\d.,' \xa0]*(?:[$€£¥₹₽%)]|[A-Z]{3})?",
    date=rf"(?s)({_DATE}|\d\d?:\d\d|\d\d?[- ]{_LETTER}{{3,9}}[- ]\d{{4}}|{_LETTER}{{3,9}} \d\d?, \d{{4}}).*",
    time=r"(?s)\d\d?:\d\d.*",
    has_time=r"(?s).*\d:\d\d.*",
    has_digit=r"(?s).*\d.*",
    # A serial number or a UUID: 17, T17, #17 or INV-2024-17.
    serial=rf"{_LETTER}{{0,12}}[-_# ]?\d[\d\-/]*(\.0)?|[\da-fA-F-]{{32,36}}",
    # One word that contains a digit.
    code=r"\S*\d\S*",
    boolean=_BOOLEAN,
    false=rf"{_join_words(FALSE_VALUES)}|0([.,]0+)?([eE][-+]0+)?",
    indicator=f"{_BOOLEAN}|{_NUMBER}",
    question_mark=r"\?",
    bracketed_list=r"(?s)((frozenset|set|array|list)\()?[\[{].*[\]})]|(c|list|character|set|frozenset)\(.*\)",
    tuple=r"""(?s)c?\((['"]|\d+,).*""",
)

is_number = re.compile(VALUE_PATTERNS["number"]).fullmatch
is_amount = re.compile(VALUE_PATTERNS["amount"]).fullmatch
is_serial = re.compile(VALUE_PATTERNS["serial"]).fullmatch
is_list = re.compile(LIST_PATTERN).match
# Matches "Tea (green", the result of splitting "Tea (green, loose)" at the comma.
has_unclosed_bracket = re.compile(r"[(\[{][^)\]}]*$").search
has_digit = re.compile(r"\d").search


@lru_cache(MAX_COLUMNS)
def is_boolean(cell: str) -> bool:
    return re.fullmatch(VALUE_PATTERNS["boolean"], cell) is not None


@lru_cache(MAX_COLUMNS)
def is_false_value(cell: str) -> bool:
    return re.fullmatch(VALUE_PATTERNS["false"], cell) is not None


def is_title_text(cell: str) -> bool:
    """Return True if `cell` is a comment, or a phrase such as "Sales report" that is unlikely to be an item."""
    words = r"\b(report|export(ed)?|generated|transactions|baskets|orders)\b"
    return cell.startswith("# ") or (" " in cell and re.search(words, cell, re.IGNORECASE) is not None)


def get_name_stem(name: str) -> str:
    """Return the casefolded text before the trailing digits: "Item2" gives "item". "Item" and "2" give no text."""
    return name.rstrip("0123456789").casefold() if name[-1:].isdigit() and any(map(str.isalpha, name)) else ""
