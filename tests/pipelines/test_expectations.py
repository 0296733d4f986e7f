"""What expectations do to a flow's rows, and which rules are refused."""

import re

import pytest

from support.lines import since
from support.pipelines import RunFailed
from support.storage import land, stream

ORDERS = "VALUES (1, 'ann', 10), (2, 'bob', -5), (3, NULL, 7), (4, 'cy', NULL) t(id, who, amount)"
GOOD, NEGATIVE, NAMELESS, UNKNOWN = (1, "ann", 10), (2, "bob", -5), (3, None, 7), (4, "cy", None)
INTERPRETED = {"spark.sql.codegen.wholeStage": "false"}


@pytest.fixture
def orders(project):
    project.source("orders", f"SELECT * FROM {ORDERS}")
    return project


def failure_of(project, **options):
    with pytest.raises(RunFailed) as raised:
        project.run(**options)
    return str(raised.value)


@pytest.mark.parametrize("conf", [{}, INTERPRETED])
def test_every_rule_counts_every_row(orders, conf):
    orders.conf.update(conf)
    orders.add(
        "clean.py",
        r"""
        @dp.expect("named", "who IS NOT NULL")
        @dp.expect_or_drop("positive", F.col("amount") > 0)
        @dp.materialized_view
        @dp.expect_all_or_drop({"it's `${x}` */ %s\n9 failed": "id < 4"})
        @dp.expect_all_or_fail({"has an id": "id IS NOT NULL"})
        def clean():
            df = spark.table("orders")
            return df.select(df.columns)

        @dp.materialized_view
        def copy():
            return spark.table("clean")
        """,
    )
    orders.run()
    assert orders.rows("clean") == [GOOD, NAMELESS]
    odd = "it's `${x}` */ %s\n9 failed"
    assert orders.counts() == {
        "clean": (2, 2, {"named": 1, "positive": 2, odd: 1, "has an id": 0}),
        "copy": (2, 0, {}),
    }
    printed = next(event.message for event in orders.events if event.HasField("flow_counts"))
    assert printed.splitlines() == [
        f"Flow spark_catalog.{orders.database}.clean: 2 rows written, 2 dropped.",
        "  named (keep): 1 failed",
        "  positive (drop): 2 failed",
        r"  it's `${x}` */ %s\n9 failed (drop): 1 failed",
        "  has an id (fail): 0 failed",
    ]


def test_a_pipeline_without_rules_is_not_counted(trips):
    project = trips("")
    project.run()
    assert project.counts() == {}


def test_conditions_with_functions_windows_and_other_datasets(orders):
    orders.add(
        "clean.py",
        """
        @dp.materialized_view
        @dp.expect("udf", F.udf(lambda who: who == "ann", "boolean")("who"))
        @dp.expect("window", "count(*) OVER (PARTITION BY id < 4) = 1")
        @dp.expect("column", F.col("id") < spark.table("known").drop("x").agg(F.max("id")).scalar())
        @dp.expect_or_drop("text", "id IN (SELECT id FROM known)")
        def clean():
            return spark.table("orders")

        @dp.materialized_view
        def known():
            return spark.range(1, 4).withColumn("x", F.lit(0))
        """,
    )
    orders.run()
    assert orders.counts()["clean"] == (3, 1, {"udf": 3, "window": 3, "column": 2, "text": 1})
    assert orders.rows("clean") == [GOOD, NEGATIVE, NAMELESS]


@pytest.mark.parametrize("conf", [{}, INTERPRETED])
def test_a_violation_stops_the_flow_once_and_keeps_its_table(orders, conf):
    orders.conf.update(conf)
    code = """
        @dp.materialized_view
        @dp.expect_or_drop("dropped too", "amount > 0")
        @dp.expect_or_fail("positive", "amount > 0")
        def checked():
            return spark.table("orders").where("id <= %d").withColumn("all", F.array("who"))

        @dp.materialized_view
        def later():
            return spark.table("checked").select("id")
    """
    orders.add("checked.py", code % 1)
    orders.run()
    orders.add("checked.py", code % 2)
    failure = failure_of(orders)
    assert re.search(
        r"SparkRuntimeException: \[PIPELINE_EXPECTATION_VIOLATED\] The expectation 'positive' of "
        r"flow '\S+checked' failed for the row \(id = 2, who = bob, amount = -5, all = \[bob\]\)",
        failure,
    )
    assert failure.count("checked is STARTING") == 1
    assert "later' SKIPPED" in failure
    assert orders.rows("checked") == [(*GOOD, ["ann"])]
    assert orders.rows("later") == [(1,)]


@pytest.mark.parametrize("options", ["", "partition_cols=['day']"])
def test_a_stream_counts_this_runs_batches_and_keeps_those_before_a_violation(project, options):
    source = stream(project, maxFilesPerTrigger=1)
    project.add(
        "days.py",
        f"""
        @dp.table({options})
        @dp.expect_or_drop("odd", "id % 2 = 1")
        @dp.expect_or_fail("small", "id < 9")
        def days():
            return {source}
        """,
    )
    for number in (1, 2, 4):
        land(project, number)
    project.run()
    assert project.counts() == {"days": (1, 2, {"odd": 2, "small": 0})}
    project.run()
    assert project.counts() == {"days": (0, 0, {"odd": 0, "small": 0})}
    land(project, 3)
    land(project, 9, later=True)
    failure = failure_of(project)
    assert "'small'" in failure and failure.count("days is STARTING") == 1
    assert project.counts() == {"days": (1, 0, {"odd": 0, "small": 0})}
    assert sorted(row.id for row in project.spark.table("days").collect()) == [1, 3]


def test_a_tables_rules_hold_for_its_flows_in_python_and_in_sql(orders):
    orders.add("early.sql", "CREATE FLOW early AS INSERT INTO two BY NAME FROM STREAM orders")
    orders.add(
        "tables.py",
        f"""
        @dp.append_flow(target="one")
        @dp.expect("named", "who IS NOT NULL")
        def late():
            return spark.readStream.table("orders")

        for name in ("one", "two"):
            dp.create_streaming_table(
                name,
                expect_all={{"first": "id = 1"}},
                expect_all_or_drop={{"positive": "amount > 0"}},
                expect_all_or_fail={{"has an id": "id IS NOT NULL"}},
            )

        dp.create_sink("out", "json", {{"path": "{orders.folder}/out"}})

        @dp.expect_or_drop("first", "id = 1")
        @dp.append_flow(target="out")
        def exported():
            return spark.readStream.table("orders")
        """,
    )
    orders.run()
    of_table = {"first": 3, "positive": 2, "has an id": 0}
    assert orders.counts() == {
        "early": (2, 2, of_table),
        "late": (2, 2, {**of_table, "named": 1}),
        "exported": (1, 3, {"first": 3}),
    }
    assert orders.rows("one") == orders.rows("two") == [GOOD, NAMELESS]


def test_rules_stay_with_their_own_dataset_and_its_state(orders):
    orders.add(
        "views.py",
        """
        import functools

        def logged(function):
            return functools.wraps(function)(lambda: function())

        def query():
            df = spark.table("orders")
            return df.where(df.id <= settings["most"])

        positive = dp.expect_or_drop("positive", "amount > 0")
        settings = {"most": 2}
        first = dp.materialized_view(name="first")(logged(positive(query)))
        settings["most"] = 4
        dp.materialized_view(name="second")(query)
        dp.expect("named", "who IS NOT NULL")(first)
        """,
    )
    orders.run()
    assert orders.counts() == {"first": (1, 1, {"named": 0, "positive": 1}), "second": (4, 0, {})}


@pytest.mark.parametrize(
    ("rule", "pattern"),
    [
        ("'amout > 0'", r"INVALID.UNRESOLVED\] The expectation 'bad'.*amout"),
        ("'amount >'", r"(?s)INVALID.UNRESOLVED\] The expectation 'bad'.*Syntax error"),
        ("'id IN (FROM nowhere)'", r"INVALID.UNRESOLVED\] The expectation 'bad'.*nowhere"),
        ("F.col('amount')", r"NOT_BOOLEAN\] The expectation 'bad'.* INT"),
        ("'max(amount) > 0'", r"NOT_ONE_VALUE_A_ROW\] The expectation 'bad'"),
        ("'explode(array(true, true))'", r"NOT_ONE_VALUE_A_ROW\] The expectation 'bad'"),
        (
            "'window(now(), \\'1 hour\\').end > now()'",
            r"NOT_ONE_VALUE_A_ROW\] The expectation 'bad'",
        ),
        ("True", r"WRONG_TYPE.*condition of 'bad' should be SQL text or a Column, got bool"),
        ("'true') \n@dp.expect('bad', 'true'", r"REPEATED_NAME\] The expectation 'bad'"),
    ],
)
def test_a_rule_is_refused_by_its_name(orders, rule, pattern):
    orders.add(
        "clean.py",
        "@dp.materialized_view\n@dp.expect('good', 'id > 0')\n"
        f"@dp.expect('bad', {rule})\ndef clean(): return spark.table('orders')",
    )
    for dry in (True, False):
        assert re.search(pattern, failure_of(orders, dry=dry))
    assert orders.tables() == set()


def test_a_window_function_over_a_stream_is_refused(orders):
    rule = "dp.expect('unique', 'count(*) OVER (PARTITION BY id) = 1')"
    orders.add("clean.py", f"{rule}(dp.table(name='t')(lambda: spark.readStream.table('orders')))")
    assert "WINDOW_OVER_STREAM] The expectation 'unique'" in failure_of(orders, dry=True)


def test_the_rules_at_a_tables_decorator_hold_for_its_other_flows(orders):
    orders.add(
        "clean.py",
        """
        @dp.table(format="other")
        @dp.expect("positive", "amount > 0")
        def clean():
            return spark.readStream.table("orders")

        dp.append_flow(target="clean", name="ids")(lambda: spark.readStream.table("orders")[["id"]])
        """,
    )
    assert re.search(r"'positive' of flow '\S+\.ids'.*amount", failure_of(orders, dry=True))


@since("4.2", "Auto CDC flows")
def test_a_tables_rules_hold_for_its_changes(orders):
    code = """
        dp.create_streaming_table("latest", expect_all_or_drop={"positive": "%s > 0"})
        dp.create_auto_cdc_flow("latest", "orders", keys=["id"], sequence_by="amount")
    """
    orders.add("latest.py", code % "amount")
    orders.run(dry=True)
    orders.add("latest.py", code % "amout")
    assert "UNRESOLVED] The expectation 'positive'" in failure_of(orders, dry=True)


def test_a_refresh_of_some_tables_counts_those(orders):
    orders.add(
        "views.py",
        """
        for name in ("one", "two"):
            @dp.expect_or_drop("positive", "amount > 0")
            @dp.materialized_view(name=name)
            def query():
                return spark.table("orders")
        """,
    )
    orders.run(refresh=["two"])
    assert orders.counts() == {"two": (2, 2, {"positive": 2})}


@pytest.mark.parametrize(
    "use",
    [
        "dp.materialized_view(name='t')(lambda: helper())",
        "dp.materialized_view(name='t')(lambda: ThreadPoolExecutor().submit(helper).result())",
        "helper()",
    ],
)
def test_a_rule_on_a_helper_is_refused(orders, use):
    orders.add(
        "clean.py",
        f"""
        from concurrent.futures import ThreadPoolExecutor

        @dp.expect_or_drop("positive", "amount > 0")
        def helper():
            return spark.table("orders")

        {use}
        """,
    )
    assert "'positive' would not be checked" in failure_of(orders)


def test_a_decorator_may_run_a_function_with_rules_on_another_thread(orders):
    orders.add(
        "clean.py",
        """
        import functools
        from concurrent.futures import ThreadPoolExecutor

        def threaded(function):
            return functools.wraps(function)(lambda: ThreadPoolExecutor().submit(function).result())

        @dp.materialized_view
        @threaded
        @dp.expect_or_drop("positive", "amount > 0")
        def clean():
            return spark.table("orders")
        """,
    )
    orders.run()
    assert orders.rows("clean") == [GOOD, NAMELESS]
