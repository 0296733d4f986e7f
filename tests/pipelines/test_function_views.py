"""Temporary views that a query function registers."""

import pytest

from support.pipelines import RunFailed


def test_each_flow_has_its_own_and_keeps_its_edges(trips):
    project = trips(
        """
        def longest(df, ask):
            df.createOrReplaceTempView("argument")
            if ask:
                assert spark.table("argument").columns == ["id", "city", "km"]
            return spark.sql("SELECT max(km) AS km FROM Argument")

        for number, city in enumerate(["oslo", "rome"] * 2):
            @dp.materialized_view(name=f"{city}_{number}")
            def query():
                return longest(spark.table("trips").where(F.col("city") == city), number < 2)
        """
    )
    project.run()
    for name, km in {"oslo_0": 30, "rome_1": 12, "oslo_2": 30, "rome_3": 12}.items():
        assert project.rows(name) == [(km,)]
    assert not project.spark.catalog.tableExists("argument")


def test_a_name_means_what_it_meant_when_it_was_used(trips):
    project = trips(
        """
        @dp.materialized_view
        def steps():
            whole = spark.table("trips")
            for _ in range(25):
                step = spark.table("trips").withColumn("km", F.col("km") + 1)
                step.createOrReplaceTempView("trips")
            longer = spark.sql("SELECT trips.km FROM trips JOIN {whole} USING (id)", whole=whole)
            assert spark.catalog.dropTempView("trips")
            return longer.union(whole.select("km")).union(spark.table("trips").select("km"))

        @dp.materialized_view
        def ways():
            spark.table("trips").where("km > 10").select("id").createTempView("`far away`")
            assert spark.catalog.tableExists("`far away`")
            spark.range(2).createTempView("few")
            assert spark.table("few").count() == 2
            computed = spark.sql("FROM IDENTIFIER('f' || :rest)", {"rest": "ew"})
            return computed.where("id IN (SELECT id FROM `far away`)")
        """
    )
    project.run()
    assert sorted(km for (km,) in project.rows("steps")) == [8, 8, 12, 12, 30, 30, 33, 37, 55]
    assert project.rows("ways") == [(1,)]


def test_a_views_random_values_and_earlier_subqueries_stay(project):
    project.source("stored", "SELECT * FROM range(4)")
    project.add(
        "views.py",
        """
        @dp.materialized_view
        def rejoined():
            assert not spark.catalog.dropTempView("v")
            spark.range(2).withColumn("key", F.expr("uuid()")).createTempView("v")
            return spark.table("v").join(spark.sql("SELECT key FROM v"), "key").select("id")

        @dp.materialized_view
        def both():
            first = spark.range(10).where("id IN (SELECT id FROM stored)")
            spark.range(2, 8).createTempView("stored")
            return first.where("id IN (SELECT id FROM stored)")
        """,
    )
    project.run()
    assert project.rows("rejoined") == [(0,), (1,)]
    assert project.rows("both") == [(2,), (3,)]


def test_a_view_of_a_stream(project):
    project.source("raw", "SELECT * FROM range(3)")
    project.add(
        "doubled.py",
        """
        @dp.table
        def doubled():
            spark.readStream.table("raw").createOrReplaceTempView("v")
            return spark.sql("SELECT 2 * id AS id FROM v")
        """,
    )
    project.run()
    assert project.rows("doubled") == [(0,), (2,), (4,)]


@pytest.mark.parametrize(
    ("statement", "pattern"),
    [
        ("spark.table('theirs').columns", "TABLE_OR_VIEW_NOT_FOUND"),
        ("[spark.range(1).createTempView(name) for name in 'vV']", "'V' already exists"),
        ("spark.range(1).createTempView('a.b')", "'a.b' is no valid name"),
        ("own('trips'); spark.catalog.listColumns('trips')", "own temporary view 'trips'"),
        ("own('trips'); spark.catalog.getTable('trips')", "own temporary view 'trips'"),
        ("own('trips'); spark.sql('DESCRIBE trips').columns", "own temporary view 'trips'"),
        ("spark.range(1).createGlobalTempView('v')", "CREATE_GLOBAL_TEMP_VIEW"),
    ],
)
def test_what_is_refused(trips, statement, pattern):
    project = trips(
        f"""
        def own(name):
            spark.range(1).createTempView(name)

        @dp.materialized_view
        def first():
            own("theirs")
            return spark.table("theirs")

        @dp.materialized_view
        def second():
            {statement}
            return spark.range(1)
        """
    )
    with pytest.raises(RunFailed, match=pattern):
        project.run()


@pytest.mark.parametrize("query", ["spark.sql('SHOW COLUMNS IN stored')", "grouped('stored')"])
def test_a_table_is_never_read_in_place_of_the_view_that_hides_it(project, query):
    project.source("stored", "SELECT * FROM range(2)")
    code = """
        def grouped(table):
            key = F.expr(f"id < (SELECT count(*) FROM {table})")
            return spark.range(4).groupBy(key).applyInPandas(lambda rows: rows[:1], "id long")

        @dp.materialized_view
        def out():
            spark.range(1).createTempView("%s")
            return %s
    """
    project.add("out.py", code % ("other", query))
    project.run()
    project.add("out.py", code % ("stored", query))
    with pytest.raises(RunFailed, match="own temporary view 'stored'"):
        project.run()


def test_the_top_level_of_a_file_may_not_register_one(trips):
    with pytest.raises(RunFailed, match="CREATE_OR_REPLACE_TEMP_VIEW"):
        trips("spark.range(1).createOrReplaceTempView('v')").run()
