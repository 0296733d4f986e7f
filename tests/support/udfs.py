"""Compares the columnar UDF operator with Spark's own, which runs when it is switched off."""

from __future__ import annotations

import io
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from functools import partial
from typing import Any

import pandas as pd
import pytest
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

from support.lines import at_least

ENABLED = "spark.sql.execution.pythonUDF.columnar.enabled"
MAX_RECORDS = "spark.sql.execution.arrow.maxRecordsPerBatch"
MAX_BYTES = "spark.sql.execution.arrow.maxBytesPerBatch"
SCAN_ROWS = "spark.sql.parquet.columnarReaderBatchSize"
OFF_HEAP = "spark.sql.columnVector.offheap.enabled"
OPERATOR = "ColumnarArrowEvalPython"
PICKLED = "BatchEvalPython"
AGGREGATE = "ArrowAggregatePython" if at_least("4.1") else "AggregateInPandas"
WINDOW = "ArrowWindowPython" if at_least("4.1") else "WindowInPandas"

# Spark's row-based operator. 4.2 also has a columnar path of its own, with other batches.
STOCK = {ENABLED: False, "spark.sql.execution.arrow.pythonUDF.columnarInput.enabled": False}
if at_least("4.2"):
    # Over a cache's vectors it takes that path whatever the setting says.
    STOCK["spark.sql.inMemoryColumnarStorage.enableVectorizedReader"] = False


def _row_by_row(function: Callable[..., Any], kind: Any) -> Any:
    return pandas_udf(lambda *batch: pd.Series([function(*row) for row in zip(*batch)]), kind)


# A pandas UDF stands in for a family that the line lacks.
pandas_udf: Any = F.pandas_udf
arrow_udf: Any = F.arrow_udf if at_least("4.1") else pandas_udf
plain_udf: Any = partial(F.udf, useArrow=True) if at_least("3.5") else _row_by_row
pickled_udf: Any = partial(F.udf, useArrow=False) if at_least("3.5") else F.udf
FAMILIES = {"pandas": pandas_udf, "arrow": arrow_udf, "plain": plain_udf}


@contextmanager
def settings(spark: SparkSession, values: Mapping[str, object]) -> Iterator[None]:
    """Sets these keys, which must have been unset, for a while."""
    try:
        for key, value in values.items():
            spark.conf.set(key, str(value))
        yield
    finally:
        for key in values:
            spark.conf.unset(key)


def explained(query: DataFrame, mode: str = "simple") -> str:
    with redirect_stdout(io.StringIO()) as printed:
        query.explain(mode=mode)
    return printed.getvalue()


def _assert_replaced(query: DataFrame, replaced: str) -> None:
    plan = explained(query)
    assert plan.count(f"Columnar{replaced}") == plan.count(replaced) > 0, plan


def _rows_of_both(
    spark: SparkSession, build: Callable[[], DataFrame], replaced: str
) -> tuple[list[Any], list[Any]]:
    with settings(spark, STOCK):
        stock = build()
        assert f"Columnar{replaced}" not in explained(stock)
        expected = stock.collect()
    query = build()
    _assert_replaced(query, replaced)
    return query.collect(), expected


def _as_text(rows: list[Any]) -> list[str]:
    """As text, NaN equals itself and -0.0 differs from 0.0."""
    return [ascii(tuple(row)) for row in rows]


def same_rows(
    spark: SparkSession, build: Callable[[], DataFrame], replaced: str = "ArrowEvalPython"
) -> list[Any]:
    """Checks that the operator changes neither the rows nor their order, and returns them."""
    rows, expected = _rows_of_both(spark, build, replaced)
    assert _as_text(rows) == _as_text(expected)
    return rows


def same_rows_in_any_order(
    spark: SparkSession, build: Callable[[], DataFrame], replaced: str = "ArrowEvalPython"
) -> None:
    """For a query whose order Spark leaves open."""
    rows, expected = _rows_of_both(spark, build, replaced)
    assert sorted(_as_text(rows)) == sorted(_as_text(expected))


def same_error(
    spark: SparkSession,
    build: Callable[[], DataFrame],
    text: str,
    replaced: str = "ArrowEvalPython",
) -> None:
    """Checks that the operator's job fails with this text, and in the same class as Spark's."""

    def fail(query: DataFrame) -> type[Exception]:
        with pytest.raises(Exception, match=re.escape(text)) as failure:
            query.collect()
        return failure.type

    with settings(spark, STOCK):
        stock = build()
        expected = fail(stock)
        assert f"Columnar{replaced}" not in explained(stock)
    query = build()
    assert fail(query) is expected
    _assert_replaced(query, replaced)


def converted_one_by_one(query: DataFrame) -> int:
    """Runs a query without a shuffle, and counts the results that took Spark's own conversion."""
    query.collect()
    plan: Any = query._jdf.queryExecution().executedPlan()
    while PICKLED not in plan.nodeName():
        plan = plan.children().head()
    return plan.metrics().apply("pythonNumResultsReadBySpark").value()


def echo(udf: Any, table: DataFrame, name: str) -> Column:
    """The column after a round trip through Python."""
    return udf(lambda value: value, table.schema[name].dataType)(name).alias(f"echo_{name}")


def batch_rows(*arguments: Column | str) -> Column:
    """The number of rows in the batch that each row was sent in."""
    return pandas_udf(lambda *batch: pd.Series([len(batch[0])] * len(batch[0])), "int")(*arguments)
