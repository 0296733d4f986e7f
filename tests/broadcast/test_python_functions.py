"""A handle works in every kind of Python function, in local mode and on real executors."""

import os
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyspark.sql import Window
from pyspark.sql import functions as F
from pyspark.sql.types import StructType

from support.broadcasts import AIRPORTS, CODES, codes_by_udf, column, keys
from support.lines import at_least, since
from support.sessions import make_active


@pytest.fixture(scope="module")
def airports(any_spark):
    return any_spark.broadcast(AIRPORTS)


@pytest.mark.parametrize("use_arrow", [False, True])
def test_scalar_udf(any_spark, airports, use_arrow):
    code = F.udf(lambda key: airports.value[key], "string", useArrow=use_arrow)
    assert column(keys(any_spark).select(code("id"))) == CODES


def test_pandas_udfs(any_spark, airports):
    @F.pandas_udf("string")
    def by_series(ids: pd.Series) -> pd.Series:
        return ids.map(airports.value)

    @F.pandas_udf("string")
    def by_iterator(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
        table = airports.value
        return (ids.map(table) for ids in batches)

    found = keys(any_spark).select(by_series("id"), by_iterator("id")).collect()
    assert [tuple(row) for row in found] == [(code,) * 2 for code in CODES]


@since("4.1", "arrow_udf")
def test_arrow_udf(any_spark):
    codes = any_spark.broadcast(pa.array(CODES))
    by_arrow = F.arrow_udf(lambda ids: codes.value.take(ids), "string")
    assert column(keys(any_spark).select(by_arrow("id"))) == CODES


def test_aggregate_and_window_udfs(any_spark):
    weights = any_spark.broadcast(np.array([1.0, 10.0, 100.0]))

    @F.pandas_udf("double")
    def weight(ids: pd.Series) -> float:
        return weights.value[ids].sum()

    assert column(keys(any_spark).agg(weight("id"))) == [111.0]
    so_far = Window.orderBy("id").rowsBetween(Window.unboundedPreceding, 0)
    assert column(keys(any_spark).select(weight("id").over(so_far))) == [1.0, 11.0, 111.0]


def test_map_in_pandas_and_arrow(any_spark, airports):
    def frames(batches):
        return (pd.DataFrame({"code": batch["id"].map(airports.value)}) for batch in batches)

    def record_batches(batches):
        for batch in batches:
            yield pa.RecordBatch.from_pydict(
                {"code": [airports.value[k] for k in batch["id"].to_pylist()]}
            )

    assert column(keys(any_spark).mapInPandas(frames, "code string")) == CODES
    assert column(keys(any_spark).mapInArrow(record_batches, "code string")) == CODES


def test_grouped_and_cogrouped_functions(any_spark, airports):
    def frame(key, _):
        return pd.DataFrame({"code": [airports.value[key[0]]]})

    def table(key, _):
        return pa.table({"code": [airports.value[key[0].as_py()]]})

    def both(key, left, right):
        return frame(key, left)

    groups, others = keys(any_spark).groupBy("id"), keys(any_spark).groupBy("id")
    assert column(groups.applyInPandas(frame, "code string")) == CODES
    if at_least("4.0"):
        assert column(groups.applyInArrow(table, "code string")) == CODES
    assert column(groups.cogroup(others).applyInPandas(both, "code string")) == CODES


@since("4.0", "analyze")
def test_table_function_and_its_analyze(any_spark, airports, monkeypatch):
    from pyspark.sql.udtf import AnalyzeResult

    # PySpark calls a table function in the active session.
    make_active(any_spark, monkeypatch)
    name = any_spark.broadcast("airport")

    @F.udtf
    class Airports:
        @staticmethod
        def analyze():
            return AnalyzeResult(StructType().add(name.value, "string"))

        def eval(self):
            return ((code,) for code in airports.value.values())

    assert [row.asDict() for row in Airports().collect()] == [{"airport": c} for c in CODES]


def test_registered_function(any_spark, airports):
    any_spark.udf.register("airport_code", lambda key: airports.value[key])
    assert column(any_spark.sql("SELECT airport_code(id) FROM range(3)")) == CODES


@since("4.0", "it on Connect")
def test_foreach_partition(any_spark, airports, tmp_path):
    def touch(rows):
        for row in rows:
            (tmp_path / airports.value[row.id]).touch()

    keys(any_spark).foreachPartition(touch)
    assert sorted(os.listdir(tmp_path)) == CODES


def test_columnar_operator(any_spark, airports, tmp_path):
    keys(any_spark).write.parquet(str(tmp_path / "keys"))
    code = F.udf(lambda key: airports.value[key], "string", useArrow=True)
    query = any_spark.read.parquet(str(tmp_path / "keys")).select(code("id"))
    assert "ColumnarArrowEvalPython" in query._explain_string()
    assert column(query) == CODES


def test_value_of_a_local_class_that_holds_another_handle(any_spark, airports):
    class Directory:
        def __init__(self, table):
            self.table = table

    directory = any_spark.broadcast(Directory(airports))
    code = F.udf(lambda key: directory.value.table.value[key], "string")
    assert column(keys(any_spark).select(code("id"))) == CODES
    assert directory.value.table is airports


def test_each_thread_gets_its_own_value(any_spark):
    def job(number):
        handle = any_spark.broadcast(dict.fromkeys(AIRPORTS, str(number % 3)))
        found = set(codes_by_udf(any_spark, handle))
        handle.destroy()
        return found

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(job, range(6))) == [{str(number % 3)} for number in range(6)]


def test_a_worker_unpickles_once(any_spark):
    class FreshToken:
        def __reduce__(self):
            return uuid.uuid4, ()

    token = any_spark.broadcast(FreshToken())
    probe = F.udf(lambda _: f"{os.getpid()} {token.value}", "string")
    seen = set(column(any_spark.range(0, 12, 1, 12).select(probe("id"))))
    assert len(seen) == len({entry.split()[0] for entry in seen}) < 12


def test_unpersist_then_first_read(any_spark):
    handle = any_spark.broadcast(AIRPORTS)
    holds_without_reading = F.udf(lambda _: handle is not None, "boolean")
    assert column(keys(any_spark).select(holds_without_reading("id"))) == [True] * 3
    handle.unpersist(blocking=True)
    assert codes_by_udf(any_spark, handle) == CODES


def test_cached_dataframe_is_found_again_and_can_be_freed_after_destroy(any_spark):
    airports = any_spark.broadcast(AIRPORTS)
    code = F.udf(lambda key: airports.value[key], "string")
    cached = keys(any_spark).select(code("id")).cache()
    assert keys(any_spark).select(code("id")).storageLevel.useMemory
    airports.destroy()
    assert not cached.unpersist().storageLevel.useMemory


def test_a_task_cannot_destroy(any_spark, airports):
    with pytest.raises(Exception, match="INVALID_BROADCAST_OPERATION"):
        any_spark.range(0, 1, 1, 1).select(F.udf(lambda _: airports.destroy())("id")).collect()


PLAIN_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text() | st.binary(),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(st.text(), inner),
    max_leaves=10,
)


@settings(max_examples=8)
@given(value=PLAIN_VALUES, padding=st.sampled_from([0, 32_700, 32_768, 65_536]))
def test_any_value_arrives_unchanged(spark, value, padding):
    handle = spark.broadcast((value, b"x" * padding))
    show = F.udf(lambda _: ascii(handle.value), "string")
    assert column(spark.range(0, 1, 1, 1).select(show("id"))) == [ascii((value, b"x" * padding))]
    assert handle.value == (value, b"x" * padding)
    handle.destroy()
