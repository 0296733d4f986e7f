"""Each call on a group sees what it sees on stock, and its result is converted as if alone."""

import datetime as dt
import sys
import time
from collections.abc import Iterator
from decimal import Decimal

import hypothesis
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import strategies as st
from pyspark.sql import Window
from pyspark.sql import functions as F

from support.lines import at_least, since
from support.types import expressions, speller
from support.udfs import (
    AGGREGATE,
    MAX_BYTES,
    MAX_RECORDS,
    WINDOW,
    arrow_udf,
    pandas_udf,
    same_error,
    same_rows,
    settings,
)

spelt = speller()
FLAT = ["flag", "tiny", "large", "single", "cents", "text", "raw", "day", "instant", "lapse"]
APIS = ["Pandas", pytest.param("Arrow", marks=since("4.0", "applyInArrow"))]


def one_row(api):
    return (
        (lambda **row: pa.table({k: [v] for k, v in row.items()}))
        if api == "Arrow"
        else (lambda **row: pd.DataFrame([row]))
    )


def in_threes(table):
    return table.withColumn("g", F.expr("id DIV 3"))


def same_groups(spark, groups, function, schema, api="Pandas"):
    def build():
        return getattr(groups, f"applyIn{api}")(function, schema)

    return same_rows(spark, build, f"{kind_of(groups)}In{api}")


def kind_of(groups):
    return "FlatMapCoGroups" if "Cogroup" in type(groups).__name__ else "FlatMapGroups"


def showing(api):
    row = one_row(api)
    return lambda key, group: row(seen=spelt((key, group)))


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize("key", ["g", "tiny", "instant", "id % 40"])
def test_frames_and_keys(spark, parquet, api, key):
    table = in_threes(parquet.where("id < 150")).select("id", "g", *FLAT)
    same_groups(spark, table.groupBy(F.expr(key)), showing(api), "seen string", api)


@since("3.5", "nested values in groups")
@pytest.mark.parametrize("nested", ["list", "record", "lookup", "lists"])
def test_a_neighbours_null_changes_no_nested_value(spark, parquet, nested):
    table = in_threes(parquet).select("g", "flag", nested)
    same_groups(spark, table.groupBy("g"), showing("Pandas"), "seen string")


@hypothesis.settings(max_examples=8)
@hypothesis.given(
    columns=st.lists(expressions(2 if at_least("3.5") else 0), min_size=1, max_size=3),
    most=st.sampled_from([10_000, 40, 4]),
    api=st.sampled_from(["Pandas", "Arrow"][: 2 if at_least("4.0") else 1]),
)
def test_random_groups(spark, stored, columns, most, api):
    named = [f"{sql} c{i}" for i, sql in enumerate(columns)]
    table = stored(
        spark.range(0, 200, 1, 1).selectExpr("IF(id % 4 = 0, 9, hash(id) % 20) g", *named)
    )
    with settings(spark, {MAX_RECORDS: most}):
        same_groups(spark, table.groupBy("g"), showing(api), "seen string", api)


@pytest.mark.parametrize("api", APIS)
def test_most_small_groups_are_called_without_sparks_wrapper(numbers, api):
    row = one_row(api)

    def caller(_):
        return row(caller=sys._getframe(2).f_code.co_name)

    found = getattr(in_threes(numbers.select("id", "n")).groupBy("g"), f"applyIn{api}")(
        caller, "caller string"
    ).collect()
    assert found.count(("many",)) > 0.95 * len(found)


def test_large_ids_beside_a_null(spark):
    table = spark.range(0, 90, 1, 1).selectExpr(
        "id DIV 3 g", "IF(id % 6 = 0, NULL, id + IF(id % 12 < 6, 9007199254740993, 0)) big"
    )
    found = same_groups(spark, table.groupBy("g"), showing("Pandas"), "seen string")
    assert all(any(dtype in seen for (seen,) in found) for dtype in ("Int64", "float64"))


@pytest.mark.parametrize("run", [1, 7])
def test_results_of_every_make(spark, numbers, run):
    def varied(key, group):
        ids, big = group["id"], 2**53 + 1
        usual = {"id": ids, "v": big, "d": Decimal("1.5"), "t": dt.datetime(2020, 1, 1), "s": "a"}
        return [
            pd.DataFrame(usual),
            pd.DataFrame({**usual, "v": np.nan, "d": None, "s": None}),
            pd.DataFrame(usual).iloc[:, ::-1],
            pd.DataFrame(usual).set_axis(range(5), axis=1),
            pd.DataFrame({**usual, "v": pd.array([big, None, 1], dtype="Int64")}),
            pd.DataFrame(),
            pd.DataFrame(usual).iloc[:0],
        ][key[0] // run % 7]

    groups = in_threes(numbers.where("id < 300")).select("g", "id").groupBy("g")
    same_groups(spark, groups, varied, "id long, v long, d decimal(5,2), t timestamp, s string")


@since("4.1", "a cast of results")
def test_decimals_that_no_one_type_holds_are_rounded_alone(spark, numbers):
    def from_float(group):
        return pd.DataFrame({"d": [Decimal([1e-7, 12345.678][group["g"][0] % 2])]})

    groups = in_threes(numbers.where("id < 90")).select("g").groupBy("g")
    with settings(spark, {"spark.sql.execution.pandas.convertToArrowArraySafely": False}):
        same_groups(spark, groups, from_float, "d decimal(18,4)")


@pytest.mark.parametrize("api", APIS)
def test_a_function_may_change_its_frame_and_its_last_result(spark, numbers, api):
    buffer = np.zeros(1, "int64")

    def reusing(group):
        if api == "Pandas":
            group.loc[0, "id"] *= 2
        # Pickling gives a worker memory that it cannot write to.
        own = vars(sys).setdefault("buffer_in_test", buffer.copy())
        own[0] = np.sum(group["id"].to_numpy())
        return pd.DataFrame({"sum": own}, copy=False) if api == "Pandas" else pa.table({"sum": own})

    groups = in_threes(numbers.select("id")).groupBy("g")
    assert len(set(same_groups(spark, groups, reusing, "sum long", api))) > 330


@pytest.mark.parametrize(
    ("last", "text"),
    [
        (lambda group: 1 // 0, "ZeroDivisionError"),
        (lambda group: next(iter([])), "Caught StopIteration"),
        (lambda group: group["id"], "DataFrame"),
        (
            lambda group: group.rename(columns={"id": "other"}),
            "other" if at_least("3.5") else "'id'",
        ),
    ],
    ids=["raised", "StopIteration", "not a frame", "other names"],
)
def test_errors_come_after_the_rows_ahead_of_them(spark, numbers, last, text):
    def build():
        groups = in_threes(numbers.select("id")).coalesce(1).groupBy("g")
        return groups.applyInPandas(lambda g: last(g) if g["g"][0] == 40 else g, "id long, g long")

    same_error(spark, build, text, "FlatMapGroupsInPandas")
    assert len(build().take(120)) == 120


def test_a_limit_does_not_wait_for_a_batch_of_slow_calls(numbers, tmp_path):
    def slow(group):
        (tmp_path / str(group["g"][0])).touch()
        time.sleep(0.2)
        return group

    groups = in_threes(numbers.select("id")).coalesce(1).groupBy("g")
    assert len(groups.applyInPandas(slow, "id long, g long").take(30)) == 30
    assert len(list(tmp_path.iterdir())) < 300


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize("most", [10_000, 25])
def test_cogroups(spark, parquet, api, most):
    row = one_row(api)
    left = parquet.selectExpr("IF(id < 60, 7, id DIV 3) g", "id", "flag", "text").groupBy("g")
    right = spark.range(0, 150, 1, 1).selectExpr("IF(id < 40, 9, id DIV 2 + 60) g", "id")
    sides = left.cogroup(right.groupBy("g"))
    with settings(spark, {MAX_RECORDS: most}):
        same_groups(spark, sides, lambda k, a, b: row(seen=spelt((k, a, b))), "seen string", api)


@since("4.1", "functions of iterators")
@pytest.mark.parametrize("limits", [{MAX_RECORDS: 30}, {MAX_BYTES: 500}], ids=["rows", "bytes"])
def test_an_iterator_has_the_same_batches(spark, numbers, limits):
    def sizes(frames: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        for _, frame in zip(range(3), frames):
            yield pd.DataFrame({"rows": [len(frame)], "first": [frame["id"][0]]})

    def arrow_sizes(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        yield pa.record_batch({"rows": [sum(map(len, batches))], "first": [0]})

    groups = numbers.selectExpr("id", "IF(id % 3 = 0, id % 4, id DIV 10) g").groupBy("g")
    with settings(spark, limits):
        same_groups(spark, groups, sizes, "rows long, first long")
        same_groups(spark, groups, arrow_sizes, "rows long, first long", "Arrow")


def seen_by_aggregate():
    def show(values: pd.Series) -> str:
        return spelt(values)

    return pandas_udf(show, "string")


def test_aggregates(spark, parquet):
    def varied(values: pd.Series) -> float:
        return [2**53 + 1, None, np.nan, 2.0, np.int8(3)][int(values.min()) // 9 % 5]

    table, seen = in_threes(parquet), seen_by_aggregate()
    calls = [*map(seen, FLAT[:4]), seen("text"), (pandas_udf(varied, "long")("id") + 1)]
    for keys in (["g"], []):
        same_rows(spark, lambda keys=keys: table.groupBy(*keys).agg(*calls), AGGREGATE)
    same_rows(spark, lambda: table.groupBy("g").agg(calls[-1]), AGGREGATE)


@pytest.mark.parametrize("most", [10_000, 5])
def test_windows(spark, parquet, most):
    whole, seen = Window.partitionBy(F.expr("id DIV 9")), seen_by_aggregate()
    ordered = whole.orderBy("id")
    frames = [whole, ordered, ordered.rowsBetween(-1, 1), ordered.rangeBetween(5, 6)]
    calls = [
        seen(name).over(frame) for frame, name in zip(frames, ["large", "flag", "large", "text"])
    ]
    with settings(spark, {MAX_RECORDS: most}):
        same_rows(spark, lambda: parquet.where("id < 120").select("id", "list", *calls), WINDOW)


@since("4.1", "arrow_udf")
def test_arrow_aggregates_and_windows(spark, numbers):
    def total(values: pa.Array) -> int:
        return pa.compute.sum(values)

    table, call = in_threes(numbers.where("id < 90")), arrow_udf(total, "long")("n")
    same_rows(spark, lambda: table.groupBy("g").agg(call), AGGREGATE)
    same_rows(spark, lambda: table.select(call.over(Window.partitionBy("g").orderBy("id"))), WINDOW)


@pytest.mark.slow
def test_pandas_on_spark(spark, numbers):
    def build():
        # Stock 3.4 fails on the group of a null key.
        keyed = numbers if at_least("3.5") else numbers.where("n IS NOT NULL")
        frame = keyed.select("id", "n").pandas_api()
        return frame.groupby("n").apply(lambda group: group.cumsum()).sort_index().to_spark()

    options = {
        "spark.sql.ansi.enabled": False,
        "spark.sql.execution.pandas.convertToArrowArraySafely": False,
        # A frame of no more rows than this is collected, and the function runs on the driver.
        "pandas_on_Spark.compute.shortcut_limit": 100,
    }
    with settings(spark, options):
        same_rows(spark, build, "FlatMapGroupsInPandas")
