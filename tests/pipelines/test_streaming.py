"""Streaming tables, append flows and sinks, and the runs that would lose their rows."""

import pytest

from support.pipelines import RunFailed


def event(n):
    return f"SELECT {n} AS id, TIMESTAMP '2024-01-01 00:00:0{n}' AS at, 'x' AS junk"


def test_streams_analyse_their_inputs_across_runs(project):
    out = project.folder / "out"
    flows = """
        @dp.materialized_view
        def total():
            df = spark.table("silver")
            return df.agg(F.sum(df.id).alias("total"))

        dp.create_streaming_table("silver")

        @dp.append_flow(target="silver")
        def into_silver():
            df = spark.readStream.table("tidy")
            return df.select(*df.columns[:1], F.lit(df.isStreaming).alias("streamed"))

        @dp.temporary_view
        def tidy():
            df = spark.readStream.table("bronze").withWatermark("at", "1 hour")
            return df.dropDuplicates(["id", "at"]).drop("junk")

        @dp.table
        def bronze():
            return spark.readStream.table("raw")
        """
    project.add("flows.py", flows)
    project.add(
        "sink.py",
        f"""
        dp.create_sink("export", "parquet", {{"path": "{out}"}})

        @dp.append_flow(target="export")
        def exported():
            df = spark.readStream.table("bronze")
            return df.select(df.id)
        """,
    )
    project.source("raw", event(1))
    project.run()
    project.source("raw", event(2), mode="append")
    project.run()
    assert project.rows("silver") == [(1, True), (2, True)]
    assert sorted(row.id for row in project.spark.read.parquet(str(out)).collect()) == [1, 2]

    project.source("raw", event(4))
    with pytest.raises(RunFailed, match=r"SINK_OUT_OF_STEP.*'export'"):
        project.run(full_refresh_all=True)
    assert project.rows("total") == [(3,)]
    project.run(full_refresh=["bronze", "silver", "total"])
    assert project.rows("total") == [(4,)]


@pytest.mark.parametrize(
    "destination",
    ['dp.create_streaming_table("both")', 'dp.create_sink("both", "json", {"path": "unused"})'],
)
def test_two_flows_into_plain_files_are_refused(project, destination):
    project.source("raw", event(1))
    project.add(
        "flows.py",
        f"""
        {destination}
        for name in ("north", "south"):
            dp.append_flow(target="both", name=name)(lambda: spark.readStream.table("raw"))
        """,
    )
    with pytest.raises(RunFailed, match=r"SEVERAL_FLOWS.*both.*north.*south.*unionByName"):
        project.run()
    assert project.tables() == set()


def test_a_table_out_of_step_with_its_checkpoint_needs_a_full_refresh(project):
    def define(flow):
        project.add(
            "flows.py",
            f"""
            dp.create_streaming_table("events")
            dp.append_flow(target="events", name="{flow}")(lambda: spark.readStream.table("raw"))
            """,
        )

    project.source("raw", "SELECT 1 AS id")
    define("first_name")
    project.run()
    project.source("raw", "SELECT 2 AS id", mode="append")
    define("second_name")
    with pytest.raises(RunFailed, match=r"TABLE_OUT_OF_STEP.*second_name"):
        project.run()
    project.run(full_refresh=["events"])
    assert project.rows("events") == [(1,), (2,)]

    project.spark.sql("DROP TABLE events")
    with pytest.raises(RunFailed, match="TABLE_OUT_OF_STEP"):
        project.run()
