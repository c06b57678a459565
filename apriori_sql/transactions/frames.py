"""Makes a data frame readable in SQL, with every value unchanged.

DuckDB infers the type of a pandas object column from a sample, and casts the other values to it: "007" would become 7.
So such a column gets its type here, from all of its values. pandas and NumPy are never imported, only looked up in
`sys.modules`, where they are if the caller passed one of their objects.
"""

import json
import sys
from collections.abc import Collection, Mapping, Sequence, Sized
from decimal import Decimal
from itertools import chain
from numbers import Integral
from typing import Any

from apriori_sql.db.session import Session, SqlRelation
from apriori_sql.errors import UsageError

# The SQL types that a nullable pandas dtype represents. Values of any other type are passed as text, and cast in SQL.
_DTYPES_BY_SQL_TYPE = frozendict(BOOLEAN="boolean", BIGINT="Int64", DOUBLE="Float64")
_PYTHON_TYPES_BY_SQL_TYPE: Mapping[str, type] = frozendict(BOOLEAN=bool, BIGINT=int, DOUBLE=float)
# Each type represents every integer whose magnitude is below its limit.
_INTEGER_LIMITS = frozendict(DOUBLE=2**53, BIGINT=2**63, HUGEINT=2**127)
# DuckDB's widest DECIMAL.
_MAX_DECIMAL_DIGITS = 38


def is_data_frame(source: object) -> bool:
    is_tabular = hasattr(source, "__arrow_c_stream__") or _get_package_name(source) in ("pandas", "polars")
    return is_tabular and type(source).__name__ != "Series"


def read_data_frame(db: Session, frame: Any) -> SqlRelation:
    """Return a relation with the rows of a pandas, Polars or Arrow `frame`, which can be scanned repeatedly."""
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(frame, pandas.DataFrame):
        return _read_pandas_frame(db, pandas, frame)
    if isinstance(frame, Sized) or _get_package_name(frame) == "polars":
        return db.register_frame(frame)
    # An Arrow stream has no length, and may be readable only once.
    return db.copy_to_table("stream", db.register_frame(frame), "Cannot read the Arrow stream")


def reject_onehot_matrix(source: Any) -> None:
    """Raise UsageError for a SciPy matrix or a NumPy matrix of 0 and 1, whose cells would be read as the items."""
    numpy = sys.modules.get("numpy")
    if _get_package_name(source) == "scipy":
        conversion = "pandas.DataFrame.sparse.from_spmatrix(matrix, columns=item_names)"
    elif (
        numpy
        and isinstance(source, numpy.ndarray)
        and source.ndim == 2
        and source.dtype.kind in "biuf"
        and ((source == 0) | (source == 1) | numpy.isnan(source)).all()
    ):
        conversion = "pandas.DataFrame(matrix, columns=item_names)"
    else:
        return
    raise UsageError(
        f"A one-hot {type(source).__name__} has no item names. Pass {conversion} instead; "
        "for mlxtend's TransactionEncoder, item_names is encoder.columns_."
    )


def _get_package_name(value: object) -> str:
    return type(value).__module__.partition(".")[0]


def _read_pandas_frame(db: Session, pandas: Any, frame: Any) -> SqlRelation:
    # Columns are identified by index, since their labels may repeat or not be text.
    converted_frame, sql_types = frame.copy(deep=False), {}
    for index, dtype in enumerate(frame.dtypes):
        if _needs_conversion(pandas, dtype):
            column, sql_types[index] = _convert_column(pandas, frame.iloc[:, index])
            converted_frame.isetitem(index, column)
    table = db.register_frame(converted_frame)
    if not any(sql_types.values()):
        return table
    column_names = list(db.get_column_types(table, "Cannot read the data frame"))
    casts = {column_names[index]: sql_type for index, sql_type in sql_types.items() if sql_type}
    return db.render_subquery("transactions/typed_frame", frame=table, casts=casts)


def _needs_conversion(pandas: Any, dtype: Any) -> bool:
    """Return True if DuckDB cannot read a column of `dtype`, or would infer its type from a sample."""
    if isinstance(dtype, pandas.CategoricalDtype):
        return dtype.categories.inferred_type != "string" and _needs_conversion(pandas, dtype.categories.dtype)
    unsupported_dtypes = pandas.SparseDtype, pandas.PeriodDtype, pandas.IntervalDtype
    return isinstance(dtype, unsupported_dtypes) or dtype.name == "object" or dtype.kind == "c"


def _convert_column(pandas: Any, column: Any) -> tuple[Any, str | None]:
    """Return a replacement for the Series `column`, and the SQL type to cast it to, or None if it needs no cast."""
    if isinstance(column.dtype, pandas.SparseDtype):
        column = column.sparse.to_dense()
    if not _needs_conversion(pandas, column.dtype) or pandas.api.types.infer_dtype(column) == "string":
        return column, None
    values = _list_values(column)
    collection_types = set(filter(_is_collection_type, set(map(type, values))))
    if collection_types:
        values, sql_type = _encode_lists(pandas, values, collection_types)
    else:
        values, sql_type = _unify_values(pandas, values)
    if sql_type in _DTYPES_BY_SQL_TYPE:
        return pandas.array(values, dtype=_DTYPES_BY_SQL_TYPE[sql_type]), None
    return pandas.Series(values, index=column.index, dtype=object), sql_type


def _list_values(column: Any) -> list[Any]:
    """Return the values of a Series, with None for each kind of missing value."""
    values = column.astype(object).to_numpy(copy=True)
    values[column.isna().to_numpy()] = None
    return list(values)


def _is_collection_type(value_type: type) -> bool:
    return issubclass(value_type, Collection) and not issubclass(value_type, str | bytes | bytearray | Mapping)


def _encode_lists(pandas: Any, cells: list[Any], collection_types: set[type]) -> tuple[list[Any], str | None]:
    """Return each of `cells` as a JSON array, and their SQL list type; or as lists and None, if DuckDB must infer it.

    A cell whose type is not in `collection_types` is a list of one item.
    """
    lists = [list(cell) if type(cell) in collection_types else [] if cell is None else [cell] for cell in cells]
    items = _list_values(pandas.Series(list(chain.from_iterable(lists)), dtype=object))
    items, item_type = _unify_values(pandas, items)
    encode = json.JSONEncoder(ensure_ascii=False).encode if item_type else list
    encoded_cells, end = [], 0
    for cell, cell_items in zip(cells, lists, strict=True):
        start, end = end, end + len(cell_items)
        encoded_cells.append(None if cell is None else encode(items[start:end]))
    return encoded_cells, item_type and f"JSON::{item_type}[]"


def _unify_values(pandas: Any, values: list[Any]) -> tuple[list[Any], str | None]:
    """Return `values` converted to one built-in type, and their SQL type; or unchanged, if that is None."""
    sql_type = _infer_sql_type(pandas, values)
    if sql_type is None:
        return values, None
    convert = _PYTHON_TYPES_BY_SQL_TYPE.get(sql_type, str)
    return [None if value is None else convert(value) for value in values], sql_type


def _infer_sql_type(pandas: Any, values: Sequence[Any]) -> str | None:
    """Return a SQL type that represents all `values` exactly; VARCHAR if they have no other type in common.

    Return None if they all have one type that DuckDB converts by itself, such as `datetime.date` or `dict`.
    """
    numpy = sys.modules["numpy"]
    value_types = set(map(type, values)) - {type(None)}

    def are_all(*base_types: type) -> bool:
        return all(issubclass(value_type, base_types) for value_type in value_types)

    if are_all(str, pandas.Period, pandas.Interval, complex):
        return "VARCHAR"
    if are_all(bool, numpy.bool_):
        return "BOOLEAN"
    if are_all(Integral, float, numpy.floating):
        integer_types = {value_type for value_type in value_types if issubclass(value_type, Integral)}
        magnitude = max((abs(int(value)) for value in values if type(value) in integer_types), default=0)
        candidates = ("BIGINT", "HUGEINT") if are_all(Integral) else ("DOUBLE",)
        return next((candidate for candidate in candidates if magnitude < _INTEGER_LIMITS[candidate]), "VARCHAR")
    if are_all(Decimal, int):
        return _infer_decimal_type({Decimal(value) for value in values if value is not None})
    return None if len(value_types) == 1 else "VARCHAR"


def _infer_decimal_type(numbers: set[Decimal]) -> str:
    if not all(number.is_finite() for number in numbers):
        return "VARCHAR"
    scale = max(0, *(-int(number.as_tuple().exponent) for number in numbers))
    digit_count = scale + max(1, *(number.adjusted() + 1 for number in numbers))
    return f"DECIMAL({_MAX_DECIMAL_DIGITS}, {scale})" if digit_count <= _MAX_DECIMAL_DIGITS else "VARCHAR"
