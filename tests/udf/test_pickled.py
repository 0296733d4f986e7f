"""A plain `udf()` sees the same objects in the same order as on stock, with the same results."""

import array
import datetime as dt
import os
import subprocess
import sys
import textwrap
import venv
from decimal import Decimal

import hypothesis
import pytest
from hypothesis import strategies as st
from pyspark.ml.linalg import Vectors, VectorUDT
from pyspark.sql import Row
from pyspark.sql import functions as F
from pyspark.sql import types as T

from support.lines import at_least, since
from support.types import expressions, speller
from support.udfs import (
    PICKLED,
    SCAN_ROWS,
    converted_one_by_one,
    echo,
    explained,
    pickled_udf,
    same_error,
    same_rows,
    settings,
)

show = pickled_udf(speller())


@pytest.mark.parametrize("source", ["parquet", "rows"])
def test_each_type_goes_there_and_back(spark, parquet, source):
    table = parquet if source == "parquet" else parquet.localCheckpoint()
    calls = [
        call for name in table.columns for call in (show(name), echo(pickled_udf, table, name))
    ]
    with settings(spark, {SCAN_ROWS: 64}):
        assert len(same_rows(spark, lambda: table.select("*", *calls), PICKLED)) == 300


def test_usual_results_are_read_in_bulk_and_others_by_spark(parquet):
    calls = [echo(pickled_udf, parquet, name) for name in parquet.columns if name != "lookup"]
    assert converted_one_by_one(parquet.select(*calls)) == 0
    assert converted_one_by_one(parquet.select(pickled_udf(lambda i: i, "string")("id"))) == 300


def test_awkward_arguments(spark, stored):
    awkward = [
        "CAST(unhex(array('EDA080', 'C3', 'F09F41', '00', 'EFBFBD')[id % 5]) AS string)",
        "CAST(id / 1e9 AS decimal(18,12))",
        "timestamp_micros((id - 20) * 300000000999999)",
        "timestamp_ntz'2106-02-07 06:28:15.999999' + make_dt_interval(0, 0, 0, id / 1e6)",
        "map_from_arrays(transform(sequence(0, id), i -> string(i * 7)), sequence(0, id))",
        "map(CAST(id AS decimal(5,1)), array(date'2020-02-29'), 0.5, NULL)",
        "array(named_struct('at', timestamp_micros(id), 'raw', binary('é')), NULL)",
        "repeat('x', int(id) * 9)",
    ]
    rows = spark.range(0, 40, 1, 1).selectExpr(*(f"{e} c{i}" for i, e in enumerate(awkward)))
    with settings(spark, {"spark.sql.parquet.int96RebaseModeInWrite": "CORRECTED"}):
        table = stored(rows)
    same_rows(spark, lambda: table.select(*map(show, table.columns)), PICKLED)


def test_user_defined_types(spark, stored):
    points = [(0, Vectors.dense(1, 2)), (1, None), (2, Vectors.sparse(3, {1: 4}))]
    table = stored(spark.createDataFrame(points, ["id", "point"]).coalesce(1))
    same_rows(
        spark, lambda: table.select(show("point"), echo(pickled_udf, table, "point")), PICKLED
    )
    doubled = pickled_udf(lambda v: v and Vectors.dense(v.toArray() * 2), VectorUDT())
    assert converted_one_by_one(table.select(doubled("point"))) == 0


@hypothesis.settings(max_examples=6)
@hypothesis.given(columns=st.lists(expressions(), min_size=2, max_size=5), scanned=st.booleans())
def test_random_arguments(spark, stored, columns, scanned):
    table = spark.range(0, 250, 1, 1).selectExpr(*(f"{e} c{i}" for i, e in enumerate(columns)))
    table = stored(table) if scanned else table.localCheckpoint()
    calls = [
        call for name in table.columns for call in (show(name), echo(pickled_udf, table, name))
    ]
    same_rows(spark, lambda: table.select("*", *calls), PICKLED)


def whole(bits):
    return st.integers(-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)


LEAVES = [
    (T.BooleanType(), st.booleans()),
    (T.ByteType(), whole(8)),
    (T.ShortType(), whole(16)),
    (T.IntegerType(), whole(32)),
    (T.LongType(), whole(64)),
    (T.FloatType(), st.floats()),
    (T.DoubleType(), st.floats()),
    (T.BinaryType(), st.binary() | st.binary().map(bytearray)),
    (T.DecimalType(12, 2), st.decimals(-(10**9), 10**9, places=3)),
    (T.DecimalType(30, 5), st.decimals(-(10**20), 10**20, places=2)),
    (T.StringType(), st.text(st.characters(exclude_categories=()))),
]
# Nothing that Java spells by its address.
WRONG = st.booleans() | st.integers() | st.floats() | st.text() | st.lists(whole(40), max_size=2)


@st.composite
def typed_values(draw, wrong, depth=2):
    """A type, and a strategy for its values."""
    shape = draw(st.sampled_from(["leaf", "leaf", "array", "struct", "map"][: 5 if depth else 1]))
    if shape == "leaf":
        kind, values = draw(st.sampled_from(LEAVES))
        return kind, (values | WRONG if wrong else values) | st.none()
    inner, values = draw(typed_values(wrong, depth - 1))
    if shape == "array":
        return T.ArrayType(inner), st.lists(values, max_size=3) | st.tuples(values) | st.none()
    if shape == "map":
        return T.MapType(T.StringType(), inner), st.dictionaries(st.text(), values, max_size=3)
    other, others = draw(typed_values(wrong, depth - 1))
    return T.StructType().add("a", inner).add("b", other), st.tuples(values, others) | st.none()


@pytest.mark.parametrize("wrong", [False, True], ids=["usual", "some wrong"])
@hypothesis.settings(max_examples=12)
@hypothesis.given(data=st.data())
def test_random_results(spark, numbers, wrong, data):
    calls = []
    for kind, values in data.draw(st.lists(typed_values(wrong), min_size=1, max_size=3)):
        results = data.draw(st.lists(values, min_size=4, max_size=12))
        calls.append(pickled_udf(lambda i, r=results: r[i % len(r)], kind)("id"))
    same_rows(spark, lambda: numbers.select(*calls), PICKLED)


@pytest.mark.parametrize(
    ("kind", "result"),
    [
        ("a int, b string", {"b": "x", "c": 1}),
        ("a int, b string", Row(b="x", a=1)),
        ("timestamp", dt.datetime(2024, 1, 1, tzinfo=dt.timezone(dt.timedelta(hours=9)))),
        ("array<int>", array.array("i", [1, 2])),
        ("array<long>", list(range(2**40, 2**40 + 2500))),
        ("decimal(4,2)", Decimal("NaN")),
        (T.ArrayType(T.IntegerType(), containsNull=False), [1, None]),
        ("string", "a long value that the pickle names again and again" * 400),
    ],
    ids=range(8),
)
def test_awkward_results(spark, numbers, kind, result):
    call = pickled_udf(
        lambda i: result if i < (3 if kind == "array<long>" else 300) else None, kind
    )
    same_rows(spark, lambda: numbers.select(call("id")), PICKLED)


def test_calls_take_turns_and_a_result_that_changes_is_read_as_late(spark, numbers):
    def noting(name):
        def note(i):
            # Each function is unpickled alone, so they meet in a module of the worker.
            log = vars(sys).setdefault("calls_in_test", [])
            log[:] = [name] if (i, name) == (0, "a") else [*log[-2:], name]
            return "".join(log)

        return pickled_udf(note)("id")

    kept = [0]
    reused = pickled_udf(lambda i: kept.__setitem__(0, i) or kept, "array<long>")
    found = same_rows(
        spark, lambda: numbers.select(noting("a"), noting("b"), reused("id")), PICKLED
    )
    assert found[1] == ("aba", "bab", [99])


def test_chains_filters_joins_and_sql(spark, numbers):
    as_text, odd = pickled_udf(lambda i: i, "string"), pickled_udf(lambda i: i % 2 == 1, "boolean")
    spark.udf.register("near", pickled_udf(lambda a, b: abs(a - b) < 2, "boolean"))
    left = numbers.where(odd("id")).select("id", show(as_text("id")), pickled_udf(lambda: 7)())
    right = F.broadcast(spark.range(0, 9, 1, 1).toDF("other"))
    assert len(same_rows(spark, lambda: left.join(right, F.expr("near(id, other)")), PICKLED)) == 13


@since("4.0", "named arguments")
def test_named_arguments(spark, numbers):
    call = pickled_udf(lambda a, b, c: f"{a} {b} {c}")("id", c=F.col("n"), b=F.col("id") + 1)
    assert same_rows(spark, lambda: numbers.select(call), PICKLED)[3][0] == "3 4 3"


@pytest.mark.parametrize(
    ("kind", "last", "text"),
    [
        ("long", lambda: 1 // 0, "ZeroDivisionError"),
        ("long", lambda: next(iter([])), "Caught StopIteration"),
        ("decimal(4,2)", lambda: Decimal(1000), "1000" if at_least("4.0") else "max precision 4"),
        ("a int, b int", lambda: (1,), "2"),
        ("double", lambda: range(3), "PickleException"),
    ],
    ids=["raised", "StopIteration", "overflow", "short struct", "unpicklable"],
)
def test_errors_come_after_the_rows_ahead_of_them(spark, numbers, kind, last, text):
    call = pickled_udf(lambda i: last() if i == 450 else None, kind)("id")
    same_error(spark, lambda: numbers.select(call), text, PICKLED)
    assert len(numbers.select(call).where(call.isNull()).take(3)) == 3


def test_accumulators_and_broadcasts(spark, numbers):
    count, offset = spark.sparkContext.accumulator(0), spark.sparkContext.broadcast(5)
    query = numbers.select(pickled_udf(lambda i: count.add(1) or i + offset.value, "long")("id"))
    assert f"Columnar{PICKLED}" in explained(query)
    assert (query.collect()[-1][0], count.value) == (1004, 1000)


@since("4.0", "this profiler")
def test_the_profiler_counts_each_call(spark, numbers):
    def profiled(i):
        return i

    with settings(spark, {"spark.sql.pyspark.udf.profiler": "perf"}):
        assert converted_one_by_one(numbers.select(pickled_udf(profiled, "long")("id"))) == 0
    (profile,) = spark._profiler_collector._perf_profile_results.values()
    assert [calls for key, (calls, *_) in profile.stats.items() if "profiled" in key] == [1000]
    spark.profile.clear()


def test_it_needs_no_library(tmp_path):
    venv.create(tmp_path / "bare")
    python = tmp_path / "bare/bin/python"
    job = """
        import importlib.util
        from pyspark.sql import SparkSession, functions as F
        assert not any(map(importlib.util.find_spec, ["numpy", "pandas", "pyarrow"]))
        spark = SparkSession.builder.config("spark.ui.enabled", False).getOrCreate()
        spark.conf.set("spark.sql.execution.pythonUDF.arrow.enabled", False)
        years = F.udf(lambda moment: [moment.year], "array<int>")
        query = spark.range(300).select(years(F.timestamp_seconds(F.col("id") + 10**9)))
        query.explain()
        print(query.collect()[-1][0])
        """
    (tmp_path / "job.py").write_text(textwrap.dedent(job))
    environment = {**os.environ, "PYSPARK_PYTHON": str(python)}
    done = subprocess.run(
        [python, "job.py"], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-3000:]
    assert f"Columnar{PICKLED}" in done.stdout
    assert done.stdout.endswith("[2001]\n")
