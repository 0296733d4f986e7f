"""A table holds what its function gives where it is decorated, or the run is refused."""

import sys
import textwrap
import uuid

import pytest

from support.pipelines import RunFailed

HELPERS = """
import itertools

def ask():
    return spark.table("trips").columns

def table_of(*values):
    return spark.range(1).select(F.lit(" ".join(map(str, values))).alias("text"))
"""


@pytest.fixture
def define(trips, monkeypatch):
    """In the code, `ask()` waits for a dataset, and `table_of` makes one row of text."""

    def add(code):
        project = trips(code)
        file = project.folder / "reader.py"
        header, body = file.read_text().split("SparkSession.active()\n", 1)
        file.write_text(f"{header}SparkSession.active()\n{HELPERS}{body}")
        monkeypatch.syspath_prepend(project.folder)
        return project

    return add


def texts(project, *names):
    return [project.rows(name)[0][0] for name in names]


def test_objects_that_change_after_the_decorator(define):
    module = f"helper_{uuid.uuid4().hex}"
    project = define(
        f"""
        import os
        import {module} as helper

        class Builder:
            def add(self, region):
                self.region = region
                dp.materialized_view(name=region)(self.query)

            def query(self):
                ask()
                seen = [self.region, settings["inner"]["region"], *regions, helper.current()]
                shout = F.udf(lambda text: text + settings["inner"]["region"], "string")
                return table_of(*seen, os.getenv("REGION"), "").withColumn("text", shout("text"))

        settings, regions, builder = {{"inner": {{}}}}, [], Builder()
        for region in ("eu", "us"):
            settings["inner"]["region"] = os.environ["REGION"] = region
            regions.append(region)
            helper.choose(region)
            builder.add(region)
        del os.environ["REGION"]
        """
    )
    (project.folder / f"{module}.py").write_text(
        "chosen = []\ndef choose(region): chosen[:] = [region]\ndef current(): return chosen[0]"
    )
    project.run()
    assert texts(project, "eu", "us") == ["eu eu eu eu eu eu", "us us eu us us us us"]
    assert sys.modules.pop(module).chosen == ["us"]


def test_state_that_functions_use_up(define):
    project = define(
        """
        early, late, options = itertools.count(), iter("abc"), {}
        log = []

        def build():
            number = next(early)
            ask()
            log.append(number)
            return table_of(number, next(late), options.pop("where", "gone"))

        for name in ("one", "two"):
            options["where"] = name
            dp.materialized_view(name=name)(lambda: build())

        class Job:
            def query(self):
                self.inputs = ask()
                return table_of(*self.inputs)

        for name, job in {"three": Job(), "four": Job()}.items():
            dp.temporary_view(name=name)(job.query)
        """
    )
    project.run()
    assert texts(project, "one", "two") == ["0 a one", "1 b two"]


def test_large_and_uncopyable_objects_that_did_not_change(define):
    project = define(
        """
        import sqlite3, threading
        import numpy as np

        weights, lock = np.ones(5_000_000), threading.Lock()
        words = {str(n): [n] for n in range(100_000)}
        connection = sqlite3.connect(":memory:")

        for name in ("one", "two"):
            with open(__file__) as file:
                @dp.materialized_view(name=name)
                def query():
                    start = file.read(4)
                    with lock:
                        streams = spark.table("trips").isStreaming
                        (answer,) = connection.execute("SELECT 42").fetchone()
                    active = SparkSession.getActiveSession() is spark
                    return table_of(start, streams, answer, weights.sum(), words["7"], active)
        """
    )
    project.run()
    assert texts(project, "one", "two") == ["from False 42 5000000.0 [7] True"] * 2


def test_a_package_that_logs_frames_and_pickles_its_own_function(define):
    """Python holds a lock while it imports a module, and while it formats a log message."""
    package = f"shop_{uuid.uuid4().hex}"
    project = define(f"import {package}")
    source = """
        import io, logging
        from pyspark import cloudpickle, pipelines as dp
        from pyspark.sql import SparkSession, functions as F

        log = logging.Logger(__name__)
        log.addHandler(logging.StreamHandler(io.StringIO()))

        def shout(text):
            return text.upper()

        for name in ("one", "two"):
            @dp.materialized_view(name=name)
            def query():
                cloudpickle.dumps(shout)
                trips = SparkSession.active().table("trips")
                log.info("read %s", trips)
                return trips.limit(1).select(F.lit(name))
        """
    (project.folder / f"{package}.py").write_text(textwrap.dedent(source))
    project.run()
    assert texts(project, "one", "two") == ["one", "two"]


REFUSED = {
    "an iterator that later code uses up": (
        "STATE_IS_LOST",
        """
        shared = iter("ab")

        @dp.materialized_view
        def faulty():
            ask()
            return table_of(*shared)

        list(shared)
        """,
    ),
    "a large array that changes": (
        "STATE_IS_LOST",
        """
        import numpy as np
        shared = np.zeros(5_000_000)
        dp.materialized_view(name="faulty")(lambda: table_of(ask(), shared[0]))
        shared[0] = 1
        """,
    ),
    "a change that another function has missed": (
        "CHANGES_SHARED_STATE",
        """
        shared = []

        @dp.materialized_view
        def faulty():
            shared.extend(ask())
            return table_of()

        dp.materialized_view(name="other")(lambda: table_of(*shared))
        """,
    ),
    "a change that the file has missed": (
        "CHANGES_SHARED_STATE",
        """
        shared = 0

        @dp.materialized_view
        def faulty():
            global shared
            shared = len(ask())
            return table_of()

        dp.materialized_view(name=f"other_{shared}")(lambda: table_of())
        """,
    ),
    "a change for a function that had to go on first": (
        "CHANGES_SHARED_STATE",
        """
        shared = {"n": 0}

        def counted(upstream):
            spark.table(upstream).columns
            shared["n"] += 1
            return table_of(shared["n"])

        dp.materialized_view(name="faulty")(lambda: counted("other"))
        dp.materialized_view(name="other")(lambda: counted("trips"))
        """,
    ),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_refusal_names_the_flow_and_the_variable(define, case):
    condition, code = REFUSED[case]
    project = define(code)
    with pytest.raises(RunFailed, match=rf"{condition}.*flow 'faulty'.*`shared`"):
        project.run()
    assert project.tables() == set()


def test_names_that_are_registered_again(define):
    project = define(
        """
        from pyspark.sql.datasource import DataSource, DataSourceReader

        def register(region):
            class Api(DataSource, DataSourceReader):
                def schema(self):
                    return "text STRING"

                def reader(self, schema):
                    return self

                def read(self, partition):
                    yield (region,)

            @F.udtf(returnType="text STRING")
            class Rows:
                def eval(self):
                    yield (region,)

            spark.dataSource.register(Api)
            spark.udtf.register("api_rows", Rows)

        register("eu")
        dp.materialized_view(name="plain")(lambda: spark.read.format("Api").load())
        dp.materialized_view(name="typed")(lambda: spark.read.schema("t STRING").load(None, "api"))
        dp.materialized_view(name="late")(lambda: ask() and spark.read.format("Api").load())
        dp.materialized_view(name="called")(lambda: spark.sql("SELECT * FROM api_rows()"))
        register("us")
        dp.materialized_view(name="last")(lambda: spark.read.format("Api").load())
        """
    )
    project.run()
    assert texts(project, "plain", "typed", "late", "called", "last") == ["eu"] * 4 + ["us"]
    assert project.spark.sql("SELECT * FROM api_rows()").first().text == "us"


def test_a_mock_keeps_its_answers_and_may_record_its_calls(trips):
    project = trips(
        """
        from unittest import mock

        service = mock.MagicMock()
        for city in ("oslo", "rome"):
            service.city.return_value = city

            @dp.materialized_view(name=city)
            def query():
                df = spark.table("trips")
                service.log(df.columns).send()
                return df.where(df.city == service.city()).select("id")
        """
    )
    project.run()
    assert (project.rows("oslo"), project.rows("rome")) == ([(1,), (3,)], [(2,)])


def test_a_package_that_pip_put_beside_the_users_code_is_a_library(tmp_path):
    from pyspark.pipelines.query_function_code import _is_installed

    (tmp_path / "vendored-1.dist-info").mkdir()
    (tmp_path / "vendored-1.dist-info/RECORD").write_text("vendored/core.py,,\n")
    (tmp_path / "vendored").mkdir()
    (tmp_path / "vendored/core.py").touch()
    assert _is_installed(str(tmp_path / "vendored/core.py"))
    assert not _is_installed(str(tmp_path / "mine/core.py"))
