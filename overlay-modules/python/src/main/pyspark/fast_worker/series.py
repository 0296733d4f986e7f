"""Converts between Arrow and pandas directly where Spark's general conversion would change nothing.

Each function returns None for a column that needs the general conversion, with its coercions and
its errors.
"""

from __future__ import annotations

import weakref
from collections import deque
from functools import cache
from typing import TYPE_CHECKING, Any

from pyspark.fast_worker import task
from pyspark.sql.types import ArrayType, DataType, NumericType, UserDefinedType

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

# Sharing equal strings costs a hash of each. It pays for a large group, or if many are equal.
_MOST_ROWS_UNSHARED = 1 << 15
_SAMPLE_ROWS = 256

_recent_strings: deque[weakref.ref[pd.Series]] = deque(maxlen=16)


def from_arrow(column: pa.Array | pa.ChunkedArray) -> pd.Series | None:
    if not task.enabled:
        return None
    import pandas as pd
    import pyarrow as pa

    kind = column.type
    if pa.types.is_string(kind) and len(column) <= _MOST_ROWS_UNSHARED and _rarely_repeats(column):
        return _strings(column)
    is_one_chunk = isinstance(column, pa.ChunkedArray) and column.num_chunks == 1
    if is_one_chunk and kind.id in _number_dtypes() and column.null_count == 0 < len(column):
        return pd.Series(column.chunk(0).to_numpy(), name=column._name, copy=False)
    return None


def copy_of_numbers(
    column: pa.Array | pa.ChunkedArray, spark_type: DataType, name: str | None
) -> pd.Series | None:
    """A series that the function may write to, as it may from Spark 4.2 on."""
    if not task.enabled or name is None or not isinstance(spark_type, NumericType):
        return None
    import pandas as pd

    if column.type.id in _number_dtypes() and column.null_count == 0:
        return pd.Series(column.to_numpy().copy(), name=name, copy=False)
    return None


def _strings(column: pa.Array | pa.ChunkedArray) -> pd.Series:
    _release_earlier_strings()
    series = column.to_pandas(deduplicate_objects=False)
    _recent_strings.append(weakref.ref(series))
    return series


def _release_earlier_strings() -> None:
    """Lets this batch reuse the memory of the last, which is still in the processor's cache.

    Before version 3, pandas keeps a series' `.str` accessor in the series. That cycle holds every
    string until the next collection. The accessor is made again if it is asked for.
    """
    for reference in _recent_strings:
        if (series := reference()) is not None:
            vars(series).pop("str", None)


def _rarely_repeats(column: pa.Array | pa.ChunkedArray) -> bool:
    import numpy as np

    sample = np.asarray(column.slice(0, _SAMPLE_ROWS))
    return len(set(sample)) >= 0.9 * len(sample)


def to_arrow(
    series: Any, kind: pa.DataType | None, spark_type: DataType | None = None
) -> pa.Array | None:
    if not task.enabled or kind is None or _has_own_serializer(spark_type):
        return None
    import numpy as np
    import pandas as pd
    import pyarrow as pa

    if type(series) is not pd.Series or not isinstance(series.dtype, np.dtype):
        return None
    values = series.values
    if values.dtype == object:
        return _from_objects(values, kind)
    if _has_numbers_of(values, kind) and not _may_have_nulls(values):
        return pa.array(values, type=kind)
    if values.dtype == np.int64 and pa.types.is_signed_integer(kind):
        narrowed = values.astype(_number_dtypes()[kind.id])
        return pa.array(narrowed, type=kind) if (narrowed == values).all() else None
    return None


def _has_own_serializer(spark_type: DataType | None) -> bool:
    inner = spark_type.elementType if isinstance(spark_type, ArrayType) else spark_type
    return isinstance(inner, UserDefinedType)


def _from_objects(values: Any, kind: pa.DataType) -> pa.Array | None:
    import numpy as np
    import pyarrow as pa

    if pa.types.is_string(kind):
        try:
            # pandas' other marks for a missing value, such as NaN, are errors here.
            return pa.array(values, type=kind, from_pandas=False)
        except (TypeError, ValueError):
            return None
    if not pa.types.is_list(kind) or set(map(type, values)) != {np.ndarray}:
        return None
    if not all(row.ndim == 1 and _has_numbers_of(row, kind.value_type) for row in values):
        return None
    lists = pa.array(values, type=kind, from_pandas=False)
    # Whether a NaN inside a list stays, or becomes null, depends on its width.
    plain = isinstance(lists, pa.Array) and not _may_have_nulls(lists.values.to_numpy())
    return lists if plain else None


def _has_numbers_of(values: Any, kind: pa.DataType) -> bool:
    return values.dtype is _number_dtypes().get(kind.id)


def _may_have_nulls(values: Any) -> bool:
    import numpy as np

    # NaN is null to pandas, and so is infinity under one of its options.
    return values.dtype.kind == "f" and not np.isfinite(values).all()


@cache
def _number_dtypes() -> dict[int, Any]:
    """NumPy's dtype for each Arrow type, by id, that has the same bytes."""
    import numpy as np
    import pyarrow as pa

    dtypes = map(np.dtype, ["int8", "int16", "int32", "int64", "float32", "float64"])
    return {pa.from_numpy_dtype(dtype).id: dtype for dtype in dtypes}
