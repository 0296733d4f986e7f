"""A short run of each feature that docs/lines.md promises, and the message of each other."""

import os
import socket
import subprocess
from datetime import date

import pytest
from pyspark.sql import functions as F

from support.lines import HAS_CONNECT, LINE, at_least, has, needs_connect, promises
from support.servers import LOOPBACK, listening_hosts
from support.transfers import ARROW, INFERRED, REMOTE_ROWS, ROWS, same
from support.udfs import OPERATOR, PICKLED, explained, pandas_udf, pickled_udf, settings

ADDRESS = "spark.connect.grpc.binding.address"


def columnar_operator(spark, tmp_path, **_):
    spark.range(0, 30_000, 1, 2).selectExpr("id", "string(id) AS word").write.parquet(
        f"{tmp_path}/t"
    )
    doubled = pandas_udf(lambda words: words + words, "string")
    query = spark.read.parquet(f"{tmp_path}/t").where("id % 3 = 0").select("id", doubled("word"))
    assert OPERATOR in explained(query)
    assert sorted(query.collect()) == [(i, f"{i}{i}") for i in range(0, 30_000, 3)]


def plain_udfs_and_groups(spark, **_):
    rows = spark.range(0, 300, 1, 2).select(
        "id", pickled_udf(lambda i: i // 3, "long")("id").alias("g")
    )
    query = rows.groupBy("g").applyInPandas(
        lambda group: group[:1].assign(id=len(group)), rows.schema
    )
    assert all(f"Columnar{name}" in explained(query) for name in (PICKLED, "FlatMapGroupsInPandas"))
    assert sorted(query.collect()) == [(3, g) for g in range(100)]


def transfers(spark, **_):
    data = [(i, None if i % 3 else f"é{i}", date(2020, 1, 1 + i % 28)) for i in range(3000)]
    table = same(spark, lambda: spark.createDataFrame(data), INFERRED, lambda made: made.schema)
    assert same(spark, table.collect, REMOTE_ROWS if HAS_CONNECT else ROWS) == data
    with settings(spark, {ARROW: True}):
        assert list(table.toPandas().itertuples(index=False)) == data


def worker(spark, **_):
    def shortcuts_are_on(ids):
        from pyspark.fast_worker import task

        return ids.map(lambda _: task.enabled)

    for setting in (False, True):
        spark.conf.set("spark.sql.execution.python.fastWorker.enabled", str(setting))
        assert (
            spark.range(1).select(pandas_udf(shortcuts_are_on, "boolean")("id")).first()[0]
            is setting
        )


def python_broadcast(spark, **_):
    if not HAS_CONNECT:
        from pyspark.sql.connect.session import SparkSession as Client

        with socket.create_server((LOOPBACK, 0)) as silent:
            Client(f"sc://{LOOPBACK}:{silent.getsockname()[1]}").broadcast(["EWR"])
    codes = spark.broadcast(["EWR"])
    assert spark.range(1).select(F.udf(lambda key: codes.value[key])("id")).first()[0] == "EWR"
    codes.destroy()
    assert spark.listBroadcasts() == []


def context(spark, **_):
    if not HAS_CONNECT:
        from pyspark.sql.connect.session import SparkSession as Client

        with socket.create_server((LOOPBACK, 0)) as silent:
            _ = Client(f"sc://{LOOPBACK}:{silent.getsockname()[1]}").sparkContext
    spark.conf.set("spark.connect.broadcast.viaSparkContext", "true")
    seen = spark.sparkContext.accumulator(0)
    pairs = spark.range(0, 5, 1, 2).rdd.map(lambda row: seen.add(1) or (row.id % 2, row.id))
    assert (pairs.reduceByKey(max).toDF().collect(), seen.value) == ([(0, 4), (1, 3)], 5)


def scala_broadcast(server, spark_home, tmp_path, **_):
    from support.programs import Programs

    outcomes = Programs(spark_home, tmp_path).run("ScalaCases", server.url, "udf")
    assert outcomes == {"udf": "50,120,180"}


def pipelines(spark, tmp_path, **_):
    import pyspark.pipelines  # noqa: F401

    from support.pipelines import Project

    project = Project(spark, tmp_path)
    project.add(
        "views.py",
        """
        @dp.materialized_view
        def names():
            return spark.range(1).select(F.lit(spark.table("numbers").columns[0]).alias("name"))

        @dp.materialized_view
        @dp.expect_or_drop("positive", "n > 0")
        def numbers():
            spark.range(3).toDF("n").createTempView("own")
            return spark.table("own")
        """,
    )
    project.run()
    assert project.rows("names") == [("n",)]
    assert project.counts()["numbers"] == (2, 1, {"positive": 1})


TRIALS = {
    "columnar UDF operator": columnar_operator,
    "plain UDFs and groups by columns": plain_udfs_and_groups,
    "transfers by columns": transfers,
    "worker": worker,
    "broadcast, Python": python_broadcast,
    "broadcast, Scala": scala_broadcast,
    "`sparkContext` and RDDs on Connect": context,
    "pipelines": pipelines,
}


def assert_names_the_lines(message, feature):
    *others, last = promises()[feature]
    assert f"line {', '.join(others)} or {last} of Firesteel" in message


@pytest.mark.parametrize("feature", promises())
def test_the_manual_is_right_about(feature, spark, server, spark_home, tmp_path):
    def trial():
        TRIALS[feature](spark=spark, server=server, spark_home=spark_home, tmp_path=tmp_path)

    if has(feature):
        trial()
    elif feature == "broadcast, Scala":
        assert not list(spark_home.glob("jars/**/spark-connect-client-*"))
    elif TRIALS[feature] is context:
        with pytest.raises(NotImplementedError, match="sparkContext"):
            trial()
    else:
        with pytest.raises((ImportError, NotImplementedError)) as refusal:
            trial()
        assert_names_the_lines(str(refusal.value), feature)


@pytest.mark.skipif(has("pipelines"), reason=f"Spark {LINE} has the command")
def test_the_pipelines_command_names_the_lines_that_have_it():
    result = subprocess.run(["spark-pipelines", "run"], capture_output=True, text=True)
    assert result.returncode == 1
    assert_names_the_lines(result.stderr, "pipelines")


@pytest.mark.skipif(HAS_CONNECT, reason=f"line {LINE} has a Connect server")
def test_a_line_without_a_connect_server_says_how_to_get_one(spark_home, tmp_path):
    assert not list(spark_home.glob("jars/spark-connect*"))
    server = "org.apache.spark.sql.connect.service.SparkConnectServer"
    command = ["spark-submit", "--class", server, "spark-internal"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode != 0
    assert "--packages" in result.stdout + result.stderr


@needs_connect
def test_a_server_with_no_address_listens_on_loopback_and_names_the_setting(server):
    assert listening_hosts(server.pid) == {LOOPBACK}
    assert f"set {ADDRESS}" in (server.folder / "server.log").read_text()


@pytest.mark.skipif(at_least("4.0"), reason="Spark 4 itself needs Java 17")
@pytest.mark.parametrize("version", ["1.8", "11"])
def test_an_old_java_is_refused(version, tmp_path):
    java = tmp_path / "bin/java"
    java.parent.mkdir()
    java.write_text(f"#!/bin/sh\necho '    java.specification.version = {version}' >&2\n")
    java.chmod(0o755)
    environment = {**os.environ, "JAVA_HOME": str(tmp_path)}
    result = subprocess.run(["spark-submit"], env=environment, capture_output=True, text=True)
    assert result.returncode == 1
    assert f"needs Java 17 or later, but {java} is Java {version}." in result.stderr
