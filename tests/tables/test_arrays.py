import array
from collections import deque

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

from frontier.base.errors import InputError
from frontier.population.distribution import Distribution
from frontier.population.records import records_from_data
from frontier.tables.arrays import table_from_data
from frontier.tables.options import TableOptions

P = [0.1, 0.7, 0.7, 0.3]


class Tensor:
    """All that NumPy knows of another library's array."""

    def __init__(self, values):
        self.values = np.asarray(values)

    def __array__(self, dtype=None, copy=None):
        return self.values


def records(forecasts):
    given = {"sensitive_features": [*"aabb"], "forecasts": forecasts}
    return records_from_data(forecasts, **given, options=TableOptions())


COLUMNS = {
    "tensor": (Tensor(P), 8),
    "tensor of one column": (Tensor(np.float32(P)[:, None]), 4),
    "matrix": (np.array([P]).view(np.matrix).T, 8),
    "arrays with no axis": ([np.array(p) for p in P], 8),
    "tensors with no axis": ([Tensor(np.float32(p)) for p in P], 4),
    "rows of one value": ([Tensor([p]) for p in P], 8),
    "big-endian": (np.array(P, ">f8"), 8),
    "big-endian Series": (pd.Series(np.array(P, ">f4")), 4),
    "big-endian records": (np.array([(p,) for p in P], [("p", ">f8")]), 8),
    "float16": (np.float16(P), 2),
    "float16 frame": (pd.DataFrame({"p": np.float16(P)}), 2),
    "float16 list": (list(np.float16(P)), 2),
    "Arrow table": (pa.table({"p": P}), 8),
    "Arrow batch": (pa.record_batch({"p": P}), 8),
    "Arrow array": (pa.array(P, pa.float32()), 4),
    "Arrow chunks": (pa.chunked_array([P[:1], P[1:]]), 8),
    "Polars": (pl.DataFrame({"p": P}, schema={"p": pl.Float32}), 4),
    "sparse": (sparse.csr_array(np.array(P)[:, None]), 8),
    "array module": (array.array("d", P), 8),
    "deque": (deque(P), 8),
}


@pytest.mark.parametrize("kind", COLUMNS)
def test_whatever_numpy_or_a_dataframe_library_reads_is_read(kind):
    column, size = COLUMNS[kind]
    read = records(column)
    assert read.forecast.tolist() == P
    table = table_from_data(None, [0] * len(P), None, column, None, None)
    assert table.forecast.precision.itemsize == size
    assert read.distribution.contexts == (0.1, 0.3, 0.7)


def test_masked_values_are_missing():
    masked = np.ma.array(P, mask=[0, 0, 1, 0])
    assert Distribution.from_data(masked, sensitive_features=[*"aabb"]).contexts[-1] is None


def test_predict_probas_two_columns_get_the_remedy():
    with pytest.raises(InputError, match=r"predict_proba.*\[:, 1\]"):
        records(np.column_stack([P, P]))


@pytest.mark.parametrize("column", [{1, 2, 3, 4}, iter(P), 0.5, np.zeros((4, 1, 1))])
def test_what_has_no_rows_in_order_is_refused(column):
    with pytest.raises(InputError, match="a value for each row"):
        records(column)
