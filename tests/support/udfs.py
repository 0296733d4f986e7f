"""Compares the columnar UDF operator with Spark's own, which runs when it is switched off."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from functools import partial
from typing import Any

import pandas as pd
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

from support.lines import at_least

ENABLED = "spark.sql.execution.pythonUDF.columnar.enabled"
MAX_RECORDS = "spark.sql.execution.arrow.maxRecordsPerBatch"
MAX_BYTES = "spark.sql.execution.arrow.maxBytesPerBatch"
SCAN_ROWS = "spark.sql.parquet.columnarReaderBatchSize"
OFF_HEAP = "spark.sql.columnVector.offheap.enabled"
OPERATOR = "ColumnarArrowEvalPython"

# Spark's row-based operator. 4.2 also has a columnar path of its own, with other batches.
STOCK = {ENABLED: False, "spark.sql.execution.arrow.pythonUDF.columnarInput.enabled": False}


def _row_by_row(function: Callable[..., Any], kind: Any) -> Any:
    return pandas_udf(lambda *batch: pd.Series([function(*row) for row in zip(*batch)]), kind)


# A pandas UDF stands in for a family that the line lacks.
pandas_udf: Any = F.pandas_udf
arrow_udf: Any = F.arrow_udf if at_least("4.1") else pandas_udf
plain_udf: Any = partial(F.udf, useArrow=True) if at_least("3.5") else _row_by_row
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


def same_rows(
    spark: SparkSession, build: Callable[[], DataFrame], replaced: str = "ArrowEvalPython"
) -> list[Any]:
    """Checks that the query gives the same rows with the operator as without, and returns them."""
    with settings(spark, STOCK):
        assert f"Columnar{replaced}" not in explained(build())
        expected = build().collect()
    query = build()
    plan = explained(query)
    assert plan.count(f"Columnar{replaced}") == plan.count(replaced) > 0, plan
    rows = query.collect()
    # As text, NaN equals itself and -0.0 differs from 0.0.
    assert sorted(ascii(tuple(r)) for r in rows) == sorted(ascii(tuple(r)) for r in expected)
    return rows


def same_error(spark: SparkSession, build: Callable[[], DataFrame], text: str) -> None:
    """Checks that the query fails with this text, and in the same class as without the operator."""
    classes = set()
    for options in (STOCK, {}):
        with settings(spark, options):
            try:
                build().collect()
            except Exception as error:
                assert text in str(error)
                classes.add(type(error))
            else:
                raise AssertionError(f"no error with the settings {options}")
    assert len(classes) == 1, classes


def echo(udf: Any, table: DataFrame, name: str) -> Column:
    """The column after a round trip through Python."""
    return udf(lambda value: value, table.schema[name].dataType)(name).alias(f"echo_{name}")


def batch_rows(*arguments: Column | str) -> Column:
    """The number of rows in the batch that each row was sent in."""
    return pandas_udf(lambda *batch: pd.Series([len(batch[0])] * len(batch[0])), "int")(*arguments)
