"""A variable whose handle was dropped is freed when nothing can use it, and never before."""

import gc
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from pyspark import StorageLevel
from pyspark.sql import functions as F

from support.broadcasts import (
    AIRPORTS,
    CODES,
    MIB,
    codes_by_udf,
    column,
    keys,
    large_files,
    raises_condition,
    session,
)
from support.lines import has, since
from support.servers import connect_server, jcmd, wait_for
from support.sessions import make_active


@pytest.fixture
def spark(server):
    with session(server.url) as own:
        yield own


def code_udf(spark):
    """Only the function holds its handle."""
    handle = spark.broadcast(AIRPORTS)
    return F.udf(lambda key: handle.value[key])


def codes(spark):
    return keys(spark).select(code_udf(spark)("id").alias("code"))


def count_after_collections(server, spark):
    """Gives both sides every chance to free too much."""
    gc.collect()
    spark.listBroadcasts()
    jcmd(server.pid, "GC.run")
    unused = spark.broadcast(None).id  # Its release makes the server look at every variable.
    return len([info for info in spark.listBroadcasts() if info.id != unused])


def wait_until_all_are_freed(spark):
    gc.collect()
    wait_for(lambda: not spark.listBroadcasts(), "the variables to be freed")


def test_a_loop_leaves_no_file_though_the_client_makes_no_further_call(server, spark):
    before = large_files(server)

    def one_round():
        handle = spark.broadcast({**AIRPORTS, "padding": os.urandom(2 * MIB)})
        assert codes_by_udf(spark, handle) == CODES

    for _ in range(3):
        one_round()
    wait_for(lambda: large_files(server) <= before, "the values' files to go")


def test_what_the_client_holds_keeps_its_variable(server, spark):
    frame, applied, function = codes(spark), code_udf(spark)("id"), code_udf(spark)
    outer = spark.broadcast([spark.broadcast(AIRPORTS)])
    assert count_after_collections(server, spark) == 5
    nested = F.udf(lambda key, outer=outer: outer.value[0].value[key])
    found = keys(spark).select(applied, function("id"), nested("id")).collect()
    assert [tuple(row) for row in found] == [(code,) * 3 for code in CODES]
    assert column(frame) == CODES
    del frame, applied, function, outer, nested
    wait_until_all_are_freed(spark)


def test_what_the_server_holds_keeps_its_variable(server, spark):
    codes(spark).createTempView("plain")
    codes(spark).persist(StorageLevel.MEMORY_ONLY)
    spark.udf.register("code", code_udf(spark))
    assert count_after_collections(server, spark) == 3
    assert column(spark.table("plain")) == CODES
    assert column(spark.sql("SELECT code(id) FROM range(3)")) == CODES
    spark.catalog.dropTempView("plain")
    spark.catalog.clearCache()
    spark.sql("DROP TEMPORARY FUNCTION code")
    wait_until_all_are_freed(spark)


@since("4.0", "DataFrames as arguments of sql(), and checkpoints, on Connect")
def test_a_dataframe_that_the_server_made_keeps_its_variable(server, spark, monkeypatch):
    # PySpark gives a checkpoint to the active session.
    make_active(spark, monkeypatch)
    by_sql = spark.sql("SELECT * FROM {codes}", codes=codes(spark))
    checkpointed = codes(spark).localCheckpoint(eager=False)
    assert count_after_collections(server, spark) == 2
    assert column(by_sql) == column(checkpointed) == CODES


@since("4.0", "mergeInto")
def test_a_merge_keeps_the_variables_of_its_actions(server, spark):
    merge = keys(spark).mergeInto("absent", F.lit(True))
    merge.whenMatched(code_udf(spark)("id") == "EWR").delete()
    merge.whenNotMatched().insert({"code": code_udf(spark)("id")})
    merge.whenNotMatchedBySource().update({"code": code_udf(spark)("id")})
    assert count_after_collections(server, spark) == 3
    del merge
    wait_until_all_are_freed(spark)


@pytest.mark.slow
def test_a_stream_keeps_its_variables_from_before_its_start(server, spark, tmp_path):
    def writer():
        handle = spark.broadcast(AIRPORTS)

        def each_batch(batch, _):
            for row in batch.select("code", F.udf(lambda key: handle.value[key])("id")).collect():
                (tmp_path / "-".join(row)).touch()

        stream = spark.readStream.schema("id long").parquet(str(tmp_path / "source"))
        return stream.withColumn("code", code_udf(spark)("id")).writeStream.foreachBatch(each_batch)

    (tmp_path / "source").mkdir()
    unstarted = writer()
    assert count_after_collections(server, spark) == 2
    query = unstarted.start()
    del unstarted
    try:
        assert count_after_collections(server, spark) == 2
        keys(spark).write.mode("append").parquet(str(tmp_path / "source"))
        query.processAllAvailable()
    finally:
        query.stop()
    assert {f"{code}-{code}" for code in CODES} < set(os.listdir(tmp_path))


@pytest.mark.slow
def test_a_running_query_keeps_its_variable(server, spark, tmp_path):
    started, go_on = tmp_path / "started", tmp_path / "go on"

    def make_view():
        handle = spark.broadcast(AIRPORTS)

        def late(key):
            started.touch()
            while not go_on.exists():
                threading.Event().wait(0.1)
            return handle.value[key]

        spark.range(0, 3, 1, 3).select(F.udf(late)("id")).createTempView("late")

    make_view()
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(column, spark.table("late"))
        try:
            wait_for(started.exists, "a task to start")
            spark.catalog.dropTempView("late")
            assert count_after_collections(server, spark) == 1
        finally:
            go_on.touch()
        assert running.result() == CODES
    wait_until_all_are_freed(spark)


@pytest.mark.slow
@since("4.1", "cloneSession")
def test_a_clones_view_keeps_its_variable(server, spark):
    codes(spark).createTempView("codes")
    clone = spark.cloneSession()
    assert clone.catalog.tableExists("codes")  # A clone copies the views when it first looks.
    spark.catalog.dropTempView("codes")
    assert count_after_collections(server, spark) == 1
    assert column(clone.table("codes")) == CODES
    clone.catalog.dropTempView("codes")
    wait_until_all_are_freed(clone)
    clone.stop()


@pytest.mark.slow
@pytest.mark.skipif(not has("pipelines"), reason="this line has no pipelines")
def test_a_flow_keeps_its_variable_until_it_runs(server, spark):
    from pyspark.pipelines.spark_connect_pipeline import create_dataflow_graph
    from pyspark.sql.connect import proto

    graph = create_dataflow_graph(spark, None, None, {})
    define, drop = proto.Command(), proto.Command()
    flow = define.pipeline_command.define_flow
    flow.dataflow_graph_id, flow.flow_name, flow.target_dataset_name = graph, "codes", "codes"
    frame = codes(spark)
    flow.relation_flow_details.relation.CopyFrom(frame._plan.plan(spark.client))
    spark.client.execute_command(define)
    del frame
    assert count_after_collections(server, spark) == 1
    drop.pipeline_command.drop_dataflow_graph.dataflow_graph_id = graph
    spark.client.execute_command(drop)
    wait_until_all_are_freed(spark)


def test_a_handle_that_is_collected_inside_the_releaser_does_not_deadlock(spark):
    from pyspark.sql.connect.broadcast_remote import releaser

    cycle = [spark.broadcast(AIRPORTS)]
    cycle.append(cycle)
    with releaser._lock:
        del cycle
        gc.collect()
    assert spark.listBroadcasts() == []


@pytest.mark.slow
def test_the_total_of_a_session_is_bounded_and_dropped_values_make_room():
    conf = {"spark.connect.broadcast.maxSessionSize": "5m"}
    with connect_server(conf) as server, session(server.url) as spark:

        def padded():
            return spark.broadcast({**AIRPORTS, "padding": os.urandom(2 * MIB)})

        kept = [padded(), padded()]
        with raises_condition("BROADCAST_TOTAL_TOO_LARGE", f"of the {5 * MIB} .*maxSessionSize"):
            padded()
        with session(server.url) as other:
            other.broadcast(os.urandom(4 * MIB)).destroy()
        kept.pop().destroy()
        for _ in range(6):
            cycle = [padded()]
            cycle.append(cycle)
            assert codes_by_udf(spark, cycle[0]) == CODES
            del cycle
        assert codes_by_udf(spark, kept[0]) == CODES
