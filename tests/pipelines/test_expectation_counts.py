"""A row is computed once for its rules, and counted once however often Spark computes it."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from support.broadcasts import session
from support.pipelines import Project, RunFailed
from support.servers import connect_server
from support.storage import land, stream

VIEW = """
    @dp.temporary_view
    @dp.expect_or_drop("no third", "id % 3 > 0")
    @dp.expect("small", "id < 100")
    def numbers():
        return spark.range(0, 3000, 1, 3)
"""
READERS = {
    "filtered": ("numbers.where('id < 3')", 2),
    "limited": ("numbers.limit(5)", 5),
    "ordered": ("numbers.orderBy(F.desc('id'))", 2000),
    "doubled": ("numbers.union(numbers)", 4000),
    "joined": ("numbers.join(numbers.hint('merge'), 'id')", 2000),
    "crossed": ("numbers.crossJoin(spark.range(0, 2, 1, 2).toDF('n').hint(CARTESIAN))", 4000),
    "counted": ("numbers.agg(F.count('*').alias('n'))", 1),
    "asked": ("spark.sql('SELECT * FROM range(9) WHERE id IN (FROM numbers)')", 6),
}
EARLY_ENDS = {
    "limit": "numbers.select(F.udf(abs, 'long')('id').alias('id')).limit(1)",
    "exists": "spark.sql('SELECT * FROM range(1) WHERE EXISTS (FROM numbers)')",
    "pruned": "numbers.where('false')",
    "emptied": "numbers.repartition(2).join(nothing, 'id')",
    "wide": "numbers.selectExpr('*', *(f'id + {n} AS c{n}' for n in range(120)))"
    ".join(nothing.hint('broadcast'), 'id')",
    "semi": "spark.range(1).join(numbers, how='semi')",
    "mapped": "numbers.mapInArrow(lambda batches: iter([]), 'id LONG')",
}
STREAMS_EARLY_ENDS = {
    "limit": "numbers.select(F.udf(abs, 'long')('id').alias('id')).limit(1)",
    "generated": "numbers.limit(1)",
    "zero": "numbers.limit(0)",
    "joined_zero": "spark.sql('FROM STREAM numbers JOIN range(40000) USING (id) LIMIT 1 - 1')",
    "named_zero": "spark.sql('WITH named AS (FROM STREAM numbers) FROM named LIMIT 0')",
    "wide": EARLY_ENDS["wide"],
    "semi": "numbers.join(nothing, how='semi')",
    "mapped": EARLY_ENDS["mapped"],
}
CONDITIONS = ["a > 0", "b", "NOT b", "a % 2 = 0", "a IS NULL OR b", "true", "CAST(NULL AS BOOLEAN)"]


def test_a_views_rows_count_once_in_each_reader(project):
    project.add("numbers.py", VIEW)
    for name, (query, _) in READERS.items():
        project.add(
            f"{name}.py",
            f"""
            CARTESIAN, numbers = "shuffle_replicate_nl", spark.table("numbers")
            dp.materialized_view(name="{name}")(lambda: {query})
            """,
        )
    project.run()
    for name, (_, rows) in READERS.items():
        assert project.counts()[name, "numbers"] == (2000, 1000, {"no third": 1000, "small": 2900})
        assert project.counts()[name] == (rows, 0, {})
        assert len(project.rows(name)) == rows


@pytest.mark.parametrize(
    ("kind", "reader"),
    [("materialized_view", "{query}"), ("table", "{stream}.join({query}, 'id', 'left')")],
    ids=["batch", "stream"],
)
def test_a_views_rows_all_count_though_its_reader_ends_early(project, kind, reader):
    project.add("numbers.py", VIEW)
    land(project, 1)
    for name, query in EARLY_ENDS.items():
        project.add(
            f"{name}.py",
            f"""
            numbers, nothing = spark.table("numbers"), spark.range(9).where("id % 9 > 9")
            dp.{kind}(name="{name}")(lambda: {reader.format(stream=stream(project), query=query)})
            """,
        )
    project.run()
    found = {name: project.counts()[name, "numbers"] for name in EARLY_ENDS}
    assert found == dict.fromkeys(EARLY_ENDS, (2000, 1000, {"no third": 1000, "small": 2900}))


def test_a_row_that_no_reader_needs_still_stops_the_flow(project):
    code = """
        @dp.temporary_view
        @dp.expect_or_fail("small", "id < 2999")
        def numbers():
            return spark.range(0, %d, 1, 3)

        @dp.materialized_view
        def found():
            return spark.sql("SELECT %d AS n WHERE EXISTS (FROM numbers)")
    """
    project.add("found.py", code % (9, 1))
    project.run()
    project.add("found.py", code % (3000, 2))
    with pytest.raises(RunFailed, match=r"VIOLATED.*'small'.*\(id = 2999\)"):
        project.run()
    assert project.rows("found") == [(1,)]


def test_a_joined_view_is_computed_once(project):
    calls = project.folder / "calls"
    project.add(
        "joined.py",
        f"""
        @F.udf("boolean")
        def noted(n):
            with open("{calls}", "a") as log:
                print(n, file=log)
            return True

        dp.expect("noted", noted("id"))(dp.temporary_view(name="v")(lambda: spark.range(50)))
        dp.materialized_view(name="joined")(lambda: spark.table("v").join(spark.range(9), "id"))
        """,
    )
    project.run()
    assert project.counts()["joined", "v"] == (50, 0, {"noted": 0})
    assert len(calls.read_text().split()) == 50


def test_a_reader_that_needs_few_of_a_views_rows(project):
    project.add(
        "views.py",
        """
        rule = dp.expect("small", "id < 500")
        merged = spark.range(1000).join(spark.range(1000).hint("merge"), "id")
        rule(dp.temporary_view(name="merged")(lambda: merged))
        ranked = spark.range(1000).selectExpr("id", "-id AS rank").orderBy("rank").select("id")
        rule(dp.temporary_view(name="ranked")(lambda: ranked))

        few = spark.range(2).hint("merge")
        dp.materialized_view(name="joined")(lambda: spark.table("merged").join(few, "id"))
        dp.materialized_view(name="best")(lambda: spark.table("ranked").limit(2))
        """,
    )
    project.conf["spark.sql.adaptive.enabled"] = "false"
    project.run()
    for reader in [("joined", "merged"), ("best", "ranked")]:
        assert project.counts()[reader] == (1000, 0, {"small": 500})
    assert project.rows("best") == [(998,), (999,)]


def test_a_stream_counts_each_batch_of_a_streaming_view_and_a_joined_view_once(project):
    source = stream(project, maxFilesPerTrigger=1)
    project.add("numbers.py", VIEW)
    project.add(
        "days.py",
        f"""
        @dp.temporary_view
        @dp.expect("odd", "id % 2 = 1")
        def landed():
            return {source}

        @dp.table
        def days():
            return spark.readStream.table("landed").join(spark.table("numbers"), "id")
        """,
    )
    for number in (1, 2, 3):
        land(project, number)
    project.run()
    assert project.counts() == {
        ("days", "landed"): (3, 0, {"odd": 1}),
        ("days", "numbers"): (2000, 1000, {"no third": 1000, "small": 2900}),
        "days": (2, 0, {}),
    }


@pytest.mark.parametrize("state", ["", ".dropDuplicates()"])
def test_a_streaming_views_rows_all_count_though_its_reader_ends_early(project, state):
    project.add(
        "numbers.py",
        f"""
        @dp.temporary_view
        @dp.expect_or_drop("no third", "id % 3 > 0")
        def numbers():
            many = F.explode(F.sequence(F.col("id") * 30000, F.col("id") * 30000 + 29999))
            return {stream(project, maxFilesPerTrigger=1)}.select(many.alias("id")){state}
        """,
    )
    for name, query in STREAMS_EARLY_ENDS.items():
        project.add(
            f"{name}.py",
            f"""
            numbers = spark.readStream.table("numbers")
            nothing = spark.range(9).where("id % 9 > 9")
            dp.table(name="{name}")(lambda: {query})
            """,
        )
    land(project, 1)
    land(project, 2)
    project.run()
    found = {name: project.counts()[name, "numbers"] for name in STREAMS_EARLY_ENDS}
    assert found == dict.fromkeys(STREAMS_EARLY_ENDS, (40000, 20000, {"no third": 20000}))
    limited = ("limit", "generated", "zero", "joined_zero", "named_zero")
    assert [len(project.rows(name)) for name in limited] == [1, 1, 0, 0, 0]


@pytest.mark.parametrize(
    ("view", "reader"),
    [
        ("spark.range(3)", "{}.join(spark.table('numbers').where('false'), 'id', 'left')"),
        ("{}", "spark.readStream.table('numbers').join(spark.range(0), how='semi')"),
        ("{}", "spark.readStream.table('numbers').limit(0)"),
    ],
)
def test_a_row_that_no_stream_needs_still_stops_it(project, view, reader):
    project.add(
        "found.py",
        f"""
        rule = dp.expect_or_fail("small", "id < 2")
        rule(dp.temporary_view(name="numbers")(lambda: {view.format(stream(project))}))
        dp.table(name="found")(lambda: {reader.format(stream(project))})
        """,
    )
    land(project, 2)
    with pytest.raises(RunFailed, match=r"VIOLATED.*'small'.*id = 2\)"):
        project.run()
    assert project.rows("found") == []


def test_a_new_rule_leaves_the_state_of_a_streams_other_branch(project):
    code = """
        {rule}(dp.temporary_view(name="numbers")(lambda: {source}))
        unread = {source}.dropDuplicates().limit(0)
        dp.table(name="both")(lambda: unread.union(spark.readStream.table("numbers")))
    """
    for number, rule in enumerate(["", "dp.expect('odd', 'id % 2 = 1')"], start=1):
        project.add("both.py", code.format(rule=rule, source=stream(project)))
        land(project, number)
        project.run()
    assert project.rows("both") == [("d0", 2), ("d1", 1)]
    assert project.counts()["both", "numbers"] == (1, 0, {"odd": 1})


def test_retried_tasks_and_flows_and_no_second_pass(tmp_path):
    with connect_server(master="local[2,2]") as server, session(server.url) as spark:
        project = Project(spark, tmp_path)
        project.conf["spark.sql.pipelines.execution.watchdog.minRetryTime"] = "1"
        source = stream(project, maxFilesPerTrigger=1)
        project.add(
            "flaky.py",
            f"""
            import pathlib

            def failing(name, at, times):
                log = pathlib.Path("{project.folder}", name)
                def call(n):
                    with log.open("a") as calls:
                        print(n, file=calls)
                    assert n != at or log.read_text().split().count(str(at)) > times
                    return n
                return F.udf(call, "long")("id").alias("id")

            rules = dp.expect_all_or_drop({{"odd": "id % 2 = 1", "positive": "id > 0"}})
            for name, times in {{"sound": 0, "task": 1, "flow": 2}}.items():
                @rules
                @dp.materialized_view(name=name)
                def query():
                    return spark.range(0, 1000, 1, 2).select(failing(name, 999, times))

            @rules
            @dp.table
            def streamed():
                return {source}.select(failing("streamed", 3, 2))
            """,
        )
        land(project, 1)
        land(project, 2)
        land(project, 3, later=True)
        project.run()
    batch = (500, 500, {"odd": 500, "positive": 1})
    assert project.counts() == {
        **dict.fromkeys(("sound", "task", "flow"), batch),
        "streamed": (2, 1, {"odd": 1, "positive": 0}),
    }
    assert len((project.folder / "sound").read_text().split()) == 1000
    started = [event.message.split()[1] for event in project.events if "STARTING" in event.message]
    assert sorted(name.split(".")[-1] for name in started) == [
        *("flow", "flow", "sound", "streamed", "streamed", "task")
    ]


@settings(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    rules=st.lists(st.tuples(st.sampled_from(CONDITIONS), st.booleans()), min_size=1, max_size=4),
    copies=st.sampled_from([1, 40]),
    rows=st.sampled_from([0, 1, 500]),
    ending=st.sampled_from(["", "ORDER BY a", "DISTRIBUTE BY b", "GROUP BY ALL"]),
)
def test_random_rules_agree_with_filters(spark, tmp_path, rules, copies, rows, ending):
    project = Project(spark, tmp_path)
    columns = "nullif(id % 7 - 3, 2) AS a, if(id % 5 = 0, NULL, id % 3 = 0) AS b"
    query = f"SELECT {columns} FROM range(0, {rows}, 1, 3) {ending}"
    named = {f"rule {number}": rule for number, rule in enumerate(rules * copies)}
    kept, dropping = ({n: c for n, (c, drops) in named.items() if drops == d} for d in (0, 1))
    project.add(
        "checked.py",
        f"""
        @dp.materialized_view
        @dp.expect_all({kept})
        @dp.expect_all_or_drop({dropping})
        def checked():
            return spark.sql("{query}")
        """,
    )
    project.run()
    every = spark.sql(query)
    total = every.count()
    failed = {condition: total - every.where(condition).count() for condition, _ in rules}
    left = every.where(
        " AND ".join(["true", *(f"({c})" for c in set(dropping.values()))])
    ).collect()
    assert project.rows("checked") == sorted(map(tuple, left), key=repr)
    assert project.counts()["checked"] == (
        len(left),
        total - len(left),
        {name: failed[condition] for name, (condition, _) in named.items()},
    )
