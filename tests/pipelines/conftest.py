import pytest
from pyspark.sql import SparkSession

from support.pipelines import Project
from support.servers import connect_server

TRIPS = "VALUES (1, 'oslo', 30), (2, 'rome', 12), (3, 'oslo', 8) AS t(id, city, km)"


@pytest.fixture(scope="session")
def server():
    # Every stream that lasts a second has to be attached again.
    conf = {"spark.connect.execute.reattachable.senderMaxStreamDuration": "1s"}
    with connect_server(conf) as running:
        yield running


@pytest.fixture(scope="session")
def spark(server):
    session = SparkSession.builder.remote(server.url).getOrCreate()
    session.conf.set("spark.sql.connect.serverStacktrace.enabled", "false")
    yield session
    session.stop()


@pytest.fixture
def project(spark, tmp_path):
    return Project(spark, tmp_path)


@pytest.fixture
def trips(project):
    """Adds a test's code to the project, and after it the view `trips` (id, city, km)."""

    def add(code):
        project.add("reader.py", code)
        project.add(
            "trips.py",
            f"""
            @dp.materialized_view
            def trips():
                return spark.sql("SELECT * FROM {TRIPS}")
            """,
        )
        return project

    return add
