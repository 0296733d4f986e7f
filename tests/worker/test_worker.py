"""Real workers, beside those of stock Spark."""

import zipfile
from contextlib import contextmanager

import pytest
from pyspark.errors import IllegalArgumentException, PythonException
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from support.servers import connect_server

CONF = "spark.sql.execution.python.fastWorker.enabled"
ONE_WORKER = "local[1]"
COLUMNS = {
    "tiny": "tinyint(id)",
    "big": "9007199254740993 + id",
    "ratio": "float(id / 10)",
    "odd": "IF(id = 4, double('NaN'), id / 8)",
    "flag": "id % 2 = 0",
    "word": "concat('é', id)",
    "blob": "binary(string(id))",
    "day": "date_add(DATE'2024-02-27', int(id))",
    "moment": "timestamp_seconds(1636270000 + id * 1800)",
    "local": "CAST(timestamp_seconds(id * 86400) AS timestamp_ntz)",
    "items": "array(float(id), NULL)",
    "pair": "named_struct('n', nullif(id, 8), 'words', IF(id = 8, NULL, array(string(id))))",
}


@contextmanager
def connected(**options):
    conf = {"spark.sql.session.timeZone": "America/Los_Angeles"}
    with connect_server(conf, ONE_WORKER, **options) as server:
        session = SparkSession.builder.remote(server.url).create()
        try:
            yield session
        finally:
            session.stop()


@pytest.fixture(scope="module")
def spark():
    with connected() as session:
        yield session


def what_udfs_see_and_return(spark):
    def describe_batch(batch):
        import pandas as pd

        return pd.Series([f"{batch.dtypes} {type(v)} {v!r}" for v in batch.values])

    # The first batch has no nulls, and the second has some.
    spark.conf.set("spark.sql.execution.arrow.maxRecordsPerBatch", "6")
    table = spark.range(0, 12, 1, 1).selectExpr(
        *(f"IF(id IN (7, 9), NULL, {value}) AS {name}" for name, value in COLUMNS.items())
    )
    describe_value = F.udf(lambda value: f"{type(value)} {value!r}", "string", useArrow=True)
    plain, batched = [], []
    for field in table.schema:
        plain.append(describe_value(field.name))
        plain.append(F.udf(lambda value: value, field.dataType, useArrow=True)(field.name))
        batched.append(F.pandas_udf(describe_batch, "string")(field.name))
        batched.append(F.pandas_udf(lambda batch: batch, field.dataType)(field.name))
    return [[repr(tuple(row)) for row in table.select(*c).collect()] for c in (plain, batched)]


def test_values_and_types_are_those_of_stock_spark(spark, stock_home):
    with connected(spark_home=stock_home) as stock:
        assert what_udfs_see_and_return(spark) == what_udfs_see_and_return(stock)


def test_the_conf_reaches_a_reused_worker(spark):
    @F.udf("boolean", useArrow=True)
    def shortcuts_are_on(_):
        from pyspark.fast_worker import task

        return task.enabled

    assert spark.conf.get(CONF) == "true"
    for setting in (False, True):
        spark.conf.set(CONF, setting)
        assert spark.range(1).select(shortcuts_are_on("id")).first()[0] is setting
    with pytest.raises(IllegalArgumentException, match=CONF):
        spark.conf.set(CONF, "flase")


def test_stop_iteration_is_an_error_and_not_the_end_of_the_batch(spark):
    stops = F.udf(lambda i: next(iter([i] if i < 2 else [])), "long", useArrow=True)
    with pytest.raises(PythonException, match="STOP_ITERATION_OCCURRED"):
        spark.range(4).select(stops("id")).collect()


def assert_added_files_are_found(spark, add, folder):
    def look_for(module):
        import importlib.util
        import os

        return os.getpid(), importlib.util.find_spec(module) is not None

    def in_worker(module):
        udf = F.udf(look_for, "struct<pid:int, found:boolean>", useArrow=True)
        return spark.range(0, 1, 1, 1).select(udf(F.lit(module))).collect()[0][0]

    (folder / "first.py").touch()
    add(str(folder / "first.py"))
    (folder / "loose.py").touch()
    with zipfile.ZipFile(folder / "archive.zip", "w") as archive:
        archive.writestr("zipped.py", "")
    for module, file in {"loose": "loose.py", "zipped": "archive.zip"}.items():
        before = in_worker(module)
        add(str(folder / file))
        after = in_worker(module)
        assert (before.found, after.found) == (False, True)
        assert before.pid == after.pid


def test_artifacts_added_between_tasks_are_found(spark, tmp_path):
    assert_added_files_are_found(spark, lambda f: spark.addArtifact(f, pyfile=True), tmp_path)


def test_py_files_added_between_tasks_are_found(tmp_path, monkeypatch):
    monkeypatch.delenv("SPARK_CONNECT_MODE_ENABLED", raising=False)  # Left by a Connect session.
    builder = SparkSession.Builder().master(ONE_WORKER).config("spark.ui.enabled", "false")
    with builder.getOrCreate() as classic:
        assert_added_files_are_found(classic, classic.sparkContext.addPyFile, tmp_path)
