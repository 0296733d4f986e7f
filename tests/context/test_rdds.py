"""What random chains do not show: laziness, DataFrames, sizes, lifetimes and refusals."""

import gc
import gzip
from datetime import date, datetime
from decimal import Decimal
from functools import reduce
from operator import add

import pytest
from pyspark import RDD, StorageLevel, TaskContext
from pyspark.errors import PySparkException
from pyspark.sql import Row
from pyspark.sql import functions as F

from support.broadcasts import raises_condition, session, stored_files
from support.lines import since
from support.servers import wait_for

slow = pytest.mark.slow


def test_nothing_runs_before_an_action_and_first_runs_one_partition(sc):
    calls = sc.accumulator(0)
    noted = sc.range(8, numSlices=4).mapPartitions(lambda part: calls.add(1) or part)
    later = noted.keyBy(str).reduceByKey(add, 3).union(noted.keyBy(str)).cache()
    frame = later.toDF("k string, v long")
    assert isinstance(later, RDD)
    assert (later.getNumPartitions(), frame.columns, calls.value) == (7, ["k", "v"], 0)
    assert (noted.first(), calls.value) == (0, 1)


@slow
def test_a_job_on_some_partitions_keeps_their_ids(sc):
    ids = sc.range(4, numSlices=4).map(lambda _: TaskContext.get().partitionId())
    assert sc.runJob(ids, list, [3, 1]) == [3, 1]
    with pytest.raises(ValueError, match="has 4 partitions"):
        sc.runJob(ids, list, [4])


def test_indexes_of_a_sorted_frame_hold_under_a_union_and_a_coalesce(any_spark):
    ordered = any_spark.range(0, 3000, 1, 2).select(F.hash("id").alias("h"))
    indexed = ordered.repartitionByRange(3, "h").sortWithinPartitions("h").rdd.zipWithIndex()
    frame = indexed.map(lambda pair: (pair[0].h, pair[1])).toDF("h int, i long")
    rows = frame.union(frame).coalesce(1).collect()
    assert [row.i for row in rows] == 2 * list(range(3000))
    assert [row.h for row in rows[:3000]] == sorted(row.h for row in rows[:3000])


def test_a_function_keeps_its_variables_from_where_classic_would_pickle_it(sc):
    pairs = sc.parallelize([(0, 0)], 1)
    for step in (1, 10):
        pairs = pairs.mapValues(lambda value: value + step).partitionBy(step % 3 + step // 10)  # noqa: B023
    assert pairs.collect() == [(0, 11)]


def test_rows_go_out_and_come_back_with_their_types(spark, sc):
    row = Row(
        day=date(2013, 1, 1),
        at=datetime(2013, 1, 1, 5, 17),
        price=Decimal("1.5"),
        tags={"a": [1, None]},
        inner=Row(x=2.5),
        late=None,
    )
    rows = [row, Row(**{**row.asDict(), "late": True})]
    frame = spark.createDataFrame(sc.parallelize(rows, 1))
    assert frame.schema == spark.createDataFrame(rows).schema
    assert frame.rdd is frame.rdd
    assert frame.rdd.collect() == frame.collect() == rows


@slow
def test_each_kind_of_schema(spark, sc):
    pairs = sc.parallelize([(1, "a")], 1)
    assert pairs.toDF(["n", "s"]).dtypes == [("n", "bigint"), ("s", "string")]
    assert pairs.keys().toDF("int").collect() == [Row(value=1)]
    assert pairs.map(lambda p: {"n": p[0]}).toDF(sampleRatio=1.0).collect() == [Row(n=1)]
    assert spark.createDataFrame(sc.emptyRDD(), "n int").collect() == []
    with pytest.raises(PySparkException, match="can not accept object"):
        pairs.toDF("n int, s int").collect()
    with pytest.raises(ValueError, match="RDD is empty"):
        sc.emptyRDD().toDF()


def test_json_and_csv_are_inferred_once(spark, sc):
    reads = sc.accumulator(0)
    lines = sc.parallelize(['{"a": 1}', "{'b': '神戸'}"], 1).map(lambda line: reads.add(1) or line)
    frame = spark.read.json(lines, primitivesAsString=True)
    assert frame.select("*").where("true").columns == ["a", "b"]
    assert (frame.collect(), reads.value) == ([("1", None), (None, "神戸")], 4)
    assert spark.read.json(lines, "a int").collect() == [(1,), (None,)]
    table = spark.read.csv(sc.parallelize(["n", "7"], 1), header=True, inferSchema=True)
    assert table.collect() == [Row(n=7)]


@slow
def test_text_files_by_pattern_compressed_and_missing(sc, tmp_path):
    (tmp_path / "a.txt").write_bytes(b"\xef\xbb\xbfone\r\n\nbad \xff")
    (tmp_path / "b.gz").write_bytes(gzip.compress(b"two\n"))
    both = sc.textFile(f"{tmp_path}/*.txt,{tmp_path}/b.gz")
    assert both.collect() == ["one", "", "bad \ufffd", "two"]
    assert sc.textFile(f"{tmp_path}/b.gz", use_unicode=False).collect() == [b"two"]
    missing = sc.textFile(f"{tmp_path}/absent")
    with pytest.raises(PySparkException, match=r"does not exist.*absent"):
        missing.count()


@slow
@since("4.0", "DataFrames as arguments of sql() on Connect")
def test_a_broadcast_and_a_frame_outlast_the_objects_that_they_came_from(spark, sc):
    def make():
        names = sc.broadcast(["EWR"])
        frame = sc.range(1, numSlices=1).map(lambda n: names.value[n]).toDF("string")
        frame.createOrReplaceTempView("of_rdd")
        return spark.sql("SELECT * FROM {frame} UNION ALL SELECT * FROM of_rdd", frame=frame)

    query = make()
    gc.collect()
    assert (len(spark.listBroadcasts()), sc.defaultParallelism) == (1, 2)
    assert query.collect() == [("EWR",), ("EWR",)]


def test_a_long_traceback_ends_with_its_error(sc):
    failing = sc.range(1, numSlices=1).map(lambda n: 1 / n)
    for _ in range(20):
        failing = failing.mapPartitions(lambda part: (n + 1 for n in part)).map(abs)
        failing = failing.mapPartitions(lambda part: (n - 1 for n in part))
    with pytest.raises(PySparkException, match="ZeroDivisionError: division by zero"):
        failing.collect()


def test_rdds_of_two_sessions_do_not_mix(spark, sc, other):
    theirs = other.sparkContext.emptyRDD()
    with raises_condition("CONTEXT_OF_ANOTHER_SESSION"):
        sc.emptyRDD().union(theirs)
    with raises_condition("CONTEXT_OF_ANOTHER_SESSION"):
        spark.createDataFrame(theirs, "n int")


@pytest.mark.parametrize(
    ("name", "advice"),
    [("_jrdd", "no JVM"), ("saveAsTextFile", "write.text"), ("cartesian", "crossJoin")],
)
def test_any_other_call_fails_with_its_name_and_advice(sc, name, advice):
    with raises_condition("CONTEXT_CALL_NOT_SUPPORTED", f"RDD.{name}`.*{advice}"):
        getattr(sc.emptyRDD(), name)


@slow
def test_keys_meet_across_executors(cluster_spark):
    keys = cluster_spark.sparkContext.parallelize(["a", 1, 1.0, True, ("b", None)] * 40, 4)
    counts = keys.map(lambda key: (key, 1)).reduceByKey(add, 3)
    assert (counts.collectAsMap(), counts.count()) == ({"a": 40, 1: 120, ("b", None): 40}, 3)
    assert counts.lookup("a") == [40]


@slow
def test_elements_and_collections_larger_than_a_message(sc):
    size = 140 << 20
    assert len(sc.range(1, numSlices=1).map(lambda _: bytes(size)).first()) == size
    assert sc.parallelize([bytes([n]) * (1 << 20) for n in range(140)], 3).map(len).sum() == size


@slow
def test_long_loops(sc):
    assert reduce(RDD.__add__, (sc.range(n, n + 1, 1, 1) for n in range(120))).count() == 120
    pairs = sc.parallelize([(0, 0)], 1)
    for round in range(60):
        pairs = pairs.map(lambda pair: (pair[0], pair[1] + 1)).reduceByKey(add)
        pairs = pairs.cache() if round % 2 else pairs
    for _ in range(30):
        pairs = pairs.mapValues(lambda value: value + 1).cache()
    assert pairs.collect() == [(0, 90)]


@slow
@since("4.0", "a way to end a session")
def test_a_cache_ends_with_its_session(server):
    def blocks():
        return [path for path in stored_files(server) if path.name.startswith("rdd_")]

    with session(server.url) as spark:
        kept = spark.sparkContext.range(9, numSlices=2).persist(StorageLevel.DISK_ONLY)
        assert (kept.count(), len(blocks())) == (9, 2)
    wait_for(lambda: not blocks(), "the cache to go", seconds=20)


def test_to_json_gives_texts(spark):
    texts = spark.sql("SELECT 1 AS `a.b`, NULL AS none, DATE'2020-01-02' AS day").toJSON()
    assert texts.collect() == ['{"a.b":1,"day":"2020-01-02"}']


@since("4.0", "XML")
def test_xml_of_an_rdd_is_refused_by_name(spark, sc):
    with pytest.raises(PySparkException, match="from_xml"):
        spark.read.xml(sc.parallelize(["<a/>"]), rowTag="a")


@slow
def test_an_inner_union_can_be_cached_later(sc):
    calls = sc.accumulator(0)
    one = sc.parallelize([1], 1).map(lambda _: calls.add(1))
    inner = one.union(one)
    outer = inner.union(one)
    outer.count()
    inner.cache()
    assert (outer.count(), outer.count(), calls.value) == (3, 3, 7)
