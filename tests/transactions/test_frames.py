"""Data frames keep their values as typed."""

import datetime
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from helpers import fetch_itemset_strings
from scipy.sparse import csr_matrix

from apriori_sql import UsageError, mine

ROWS = pd.DataFrame({"transaction_id": [1, 1, 2, 2, 3], "item": list("pqpqr")})
ONEHOT = pd.DataFrame({"p": [True, True, False], "q": [True, True, False], "r": [False, False, True]})
EXPECTED = {"p": 2, "q": 2, "r": 1, "pq": 2}


def fetch_items(run):
    return {item for (item,) in run.items.select("item").fetchall()}


@pytest.mark.parametrize("dtype", [bool, int, float])
def test_a_numpy_onehot_matrix_is_refused_with_a_conversion(dtype):
    matrix = ONEHOT.to_numpy(dtype)
    with pytest.raises(UsageError, match=r"pandas.DataFrame\(matrix, columns=item_names\)"):
        mine(matrix)
    assert fetch_itemset_strings(mine(pd.DataFrame(matrix, columns=list("pqr")))) == EXPECTED


def test_a_scipy_matrix_is_refused_with_a_conversion():
    matrix = csr_matrix(ONEHOT.to_numpy())
    with pytest.raises(UsageError, match="from_spmatrix"):
        mine(matrix)
    assert fetch_itemset_strings(mine(pd.DataFrame.sparse.from_spmatrix(matrix, columns=list("pqr")))) == EXPECTED


@pytest.mark.parametrize("dtype", ["str", object, "category"])
def test_sets_and_arrays_are_read_as_lists(dtype):
    groups = ROWS.astype({"item": dtype}).groupby("transaction_id")["item"]
    for baskets in (groups.apply(set), groups.unique()):
        for source in (baskets, baskets.to_frame(), baskets.reset_index()):
            assert fetch_itemset_strings(mine(source)) == EXPECTED


@pytest.mark.parametrize(("sample_size", "as_lists"), [(1, False), (0, True)])
@pytest.mark.parametrize(
    ("common", "rare", "expected"),
    [
        (7, "007", {"7", "007"}),
        (2, 2.5, {2, 2.5}),
        (np.float32(0.1), np.int64(3), {float(np.float32(0.1)), 3}),
        (np.int64(1), 2**60 + 1, {1, 2**60 + 1}),
        (1, 2**70 + 1, {1, 2**70 + 1}),
        (2**60 + 1, 2.5, {str(2**60 + 1), "2.5"}),
        (Decimal("1.5"), Decimal("1.525"), {Decimal("1.5"), Decimal("1.525")}),
        (datetime.date(2024, 3, 7), "2024-3-7", {"2024-03-07", "2024-3-7"}),
        ('é"', True, {'é"', "True"}),
    ],
)
def test_no_value_of_an_object_column_is_altered(con, sample_size, as_lists, common, rare, expected):
    con.execute(f"set pandas_analyze_sample = {sample_size}")
    values = [common, np.nan, rare, pd.NA, common]
    items = pd.Series([[value] for value in values] if as_lists else values, dtype=object)
    frame = pd.DataFrame({"transaction_id": range(5), "item": items})
    original = frame.copy()
    assert fetch_items(mine(con, frame, min_count=1)) == expected
    pd.testing.assert_frame_equal(frame, original)


def test_a_sparse_frame_may_have_a_dense_column():
    frame = ONEHOT.astype({"p": "Sparse[bool]", "q": "Sparse[bool]"})
    assert fetch_itemset_strings(mine(frame)) == EXPECTED
    assert isinstance(frame["p"].dtype, pd.SparseDtype)


def test_interval_and_period_columns_are_text():
    frame = ROWS.assign(
        price=pd.cut([1, 1, 9, 9, np.nan], [0, 5, 10]), month=pd.PeriodIndex(["2024-03"] * 4 + [None], freq="M")
    ).set_axis([5, 5, 3, 2, 1])
    assert fetch_itemset_strings(mine(frame)) == EXPECTED
    assert fetch_items(mine(frame, item="price")) == {"(0, 5]", "(5, 10]"}
    assert set(mine(frame, by="month").groups.select("month").fetchall()) == {("2024-03",), (None,)}


class SingleUseStream:
    def __init__(self, table):
        self._reader = table.to_reader()

    def __arrow_c_stream__(self, requested_schema=None):
        return self._reader.__arrow_c_stream__(requested_schema)


@pytest.mark.parametrize("make_stream", [pa.Table.to_reader, SingleUseStream])
def test_a_onehot_arrow_stream_is_read_once(make_stream):
    assert fetch_itemset_strings(mine(make_stream(pa.table(ONEHOT)))) == EXPECTED


def test_joined_and_taxonomy_frames_are_converted_too(con):
    con.execute("set pandas_analyze_sample = 1")
    products = pd.DataFrame({"item": list("pqr"), "code": [7, "007", 7], "size": pd.cut([1, 1, 9], [0, 5, 10])})
    assert fetch_items(mine(con, ROWS, join=products, item="code")) == {"7", "007"}
    assert fetch_items(mine(con, ROWS, taxonomy=products)) == {
        *"pqr",
        "code=7",
        "code=007",
        "size=(0, 5]",
        "size=(5, 10]",
    }


def test_a_list_of_baskets_does_not_need_pandas_or_numpy():
    program = "import sys; sys.modules.update(pandas=None, numpy=None); import apriori_sql as a; print(a.mine([[1]]))"
    assert "1 itemsets" in subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout
