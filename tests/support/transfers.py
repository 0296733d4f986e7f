"""Compares a transfer by columns with Spark's own, which runs when it is switched off."""

from __future__ import annotations

import os
import pkgutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from unittest import mock

from py4j.protocol import Py4JJavaError
from pyspark.sql import SparkSession

from support.types import speller
from support.udfs import settings

ENABLED = "spark.sql.execution.python.columnarTransfer.enabled"
ARROW = "spark.sql.execution.arrow.pyspark.enabled"

# A call of one of these shows that a fast path ran.
_PACKAGE = "pyspark.sql.columnar.transfer"
ROWS = f"{_PACKAGE}.rows._counted"
FRAME = f"{_PACKAGE}.frames._series"
INFERRED = f"{_PACKAGE}.inference.witnesses"
CREATED = f"{_PACKAGE}.creation._distributed"
REMOTE_ROWS = f"{_PACKAGE}.remote.by_columns"

spelt = speller()


def outcome(action: Callable[[], Any], show: Callable[[Any], Any] = spelt) -> tuple[Any, Any]:
    """The result and how it looks, or the error and how that does."""
    try:
        result = action()
        return result, show(result)
    except Py4JJavaError as error:
        # Its first line names the JVM's method, which the manual says is another.
        failure = cause = error.java_exception
        while cause.getCause():
            cause = cause.getCause()
        return error, (failure.getClass().getName(), cause.toString().partition("\n")[0])
    except Exception as error:
        return error, (type(error), str(error).partition("\n")[0])


def same(
    spark: SparkSession,
    action: Callable[[], Any],
    sign: str | None,
    show: Callable[[Any], Any] = spelt,
) -> Any:
    """Returns the result or the error. With a sign, it must be a result of that fast path."""
    with mock.patch(sign or ROWS, wraps=pkgutil.resolve_name(sign or ROWS)) as watched:
        with settings(spark, {ENABLED: False}):
            _, expected = outcome(action, show)
        assert not watched.called
        result, found = outcome(action, show)
    assert found == expected
    if sign:
        assert watched.called
        assert not isinstance(result, Exception), result
    return result


@contextmanager
def local_zone(name: str) -> Iterator[None]:
    try:
        with mock.patch.dict(os.environ, TZ=name):
            time.tzset()
            yield
    finally:
        time.tzset()
