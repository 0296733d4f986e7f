"""A pipeline carries on after its catalog has forgotten it, in the folders that are its own."""

import json
import os
import shutil
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from pyspark.sql import SparkSession

from support.pipelines import Project, RunFailed
from support.servers import LOOPBACK, connect_server, environment_of
from support.sessions import make_active
from support.storage import (
    MARK,
    NO_RETRIES,
    database_folder,
    define_stalling_view,
    forget,
    land,
    stalled,
    stream,
)


def define(project, view="spark.table('days').groupBy('day').count()"):
    project.add(
        "tables.py",
        f"""
        dp.table(name="days", partition_cols=["day"])(lambda: {stream(project)}.select("id", "day"))
        dp.materialized_view(name="counts", partition_cols=["day"])(lambda: {view})
        """,
    )


def test_views_refresh_and_streams_read_only_what_is_new(project):
    define(project)
    land(project, 1)
    project.run()

    forget(project)
    project.run(dry=True)
    assert project.rows("counts") == [(1, "d1")]

    forget(project)
    land(project, 3)
    project.run(refresh=["days"])
    assert project.rows("days") == [(1, "d1"), (3, "d1")]
    assert project.rows("counts") == [(1, "d1")]

    forget(project)
    project.run(refresh=["counts"])
    assert project.rows("counts") == [(2, "d1")]


def test_a_mark_holds_the_options_but_no_secret(project):
    options = {"option.sep": ";", "option.header": "true", "option.token": "hunter2"}
    project.add(
        "view.py",
        f"""
        @dp.materialized_view(format="csv", table_properties={options})
        def view():
            return spark.sql("SELECT 1 AS n, 'a,b' AS words")
        """,
    )
    project.run()
    assert "hunter2" not in (database_folder(project) / "view" / MARK).read_text()
    forget(project)
    project.run(dry=True)
    assert project.rows("view") == [(1, "a,b")]


def test_a_folder_of_someone_else_is_never_taken_over(project):
    define(project)
    land(project, 1)
    project.run()
    forget(project)
    folder = database_folder(project)

    def refused(tables, **options):
        files = set(folder.rglob("*"))
        with pytest.raises(RunFailed, match=rf"FOLDER_NOT_OWNED.*write '{tables}'\."):
            project.run(**options)
        assert set(folder.rglob("*")) == files

    own, project.folder = project.folder, project.folder.with_name("another")
    shutil.copytree(own, project.folder, ignore=shutil.ignore_patterns("storage"))
    refused(r"\S+days', '\S+counts", full_refresh_all=True)

    project.folder = own
    project.spark.range(1).write.parquet(str(folder / "counts"), mode="overwrite")
    refused(r"\S+counts")


def test_a_declared_location_is_the_pipelines_only_if_it_was_empty(project):
    place = project.folder / "place"
    code = "dp.materialized_view(name='view', table_properties={{'location': '{}'}})(lambda: {})"
    project.spark.range(5, 6).write.parquet(str(place))
    project.add("view.py", code.format(place, "spark.range(1)"))
    with pytest.raises(RunFailed, match="FOLDER_NOT_OWNED"):
        project.run()
    project.spark.sql(f"CREATE TABLE view USING parquet LOCATION '{place}'")
    with pytest.raises(RunFailed, match="FOLDER_NOT_OWNED"):
        project.run()
    assert project.rows("view") == [(5,)]

    shutil.rmtree(place)
    project.run()
    forget(project)
    project.add("view.py", code.format(place, "spark.range(2)"))
    project.run()
    assert project.rows("view") == [(0,), (1,)]


def test_a_stream_neither_hides_nor_deletes_an_external_tables_files(project):
    place = project.folder / "place"
    place.mkdir()
    theirs = place / "theirs.json"
    theirs.write_text('{"id": 9}')
    project.spark.sql(f"CREATE TABLE days (day STRING, id INT) USING json LOCATION '{place}'")
    project.add("days.py", f"dp.table(name='days', format='json')(lambda: {stream(project)})")
    land(project, 1)
    with pytest.raises(RunFailed, match="FOLDER_NOT_OWNED"):
        project.run()

    # As stock Spark leaves it: a log beside their file, and no mark.
    theirs.unlink()
    project.run()
    (place / MARK).unlink()
    theirs.write_text('{"id": 9}')
    project.run()
    with pytest.raises(RunFailed, match="FOLDER_NOT_OWNED"):
        project.run(full_refresh_all=True)
    assert theirs.exists()


def test_nothing_of_the_pipelines_may_lie_in_a_tables_folder(project):
    def view(name, place):
        options = f"name='{name}', table_properties={{'location': '{project.folder / place}'}}"
        return f"dp.materialized_view({options})(lambda: spark.range(1))\n"

    sink = f"""dp.create_sink("b", "json", {{"path": "{project.folder}/a/out"}})
dp.append_flow(target="b", name="flow")(lambda: {stream(project)})"""
    for code, other in [
        (view("a", "a") + view("b", "a"), "b'"),
        (view("b", "a/inner") + view("a", "a"), "b'"),
        (view("a", "a") + sink, "b'"),
        (view("a", "storage"), "storage"),
    ]:
        project.add("tables.py", code)
        with pytest.raises(RunFailed, match=rf"FOLDERS_OVERLAP.*write '\S+a'.*also holds.*{other}"):
            project.run()
    assert not project.tables()


def test_a_stream_without_a_mark_is_known_by_its_checkpoint(project):
    code = "dp.table(name='days', partition_cols=['day'])(lambda: {})"
    project.add("days.py", code.format(f"{stream(project)}.withColumn('gone', F.lit(True))"))
    land(project, 1)
    project.run()
    folder = database_folder(project) / "days"
    mark = json.loads((folder / MARK).read_text())
    (folder / MARK).unlink()
    (folder / f".{MARK}.crc").unlink()
    forget(project)

    batch = folder / "_spark_metadata" / "0"
    written = batch.stat().st_mtime
    os.utime(batch, (written, written - 60))
    with pytest.raises(RunFailed, match="FOLDER_NOT_OWNED"):
        project.run()

    os.utime(batch, (written, written))
    commit = next((project.folder / "storage").rglob("commits/0"))
    aside = commit.rename(project.folder / "commit")
    with pytest.raises(RunFailed, match="FOLDER_NOT_OWNED"):
        project.run()

    aside.rename(commit)
    (folder / MARK).write_text(json.dumps({**mark, "storage": "file:/another"}))
    with pytest.raises(RunFailed, match="FOLDER_NOT_OWNED"):
        project.run()

    (folder / MARK).unlink()
    project.add("days.py", code.format(stream(project)))
    land(project, 2)
    project.run()
    assert project.rows("days") == [(1, True, "d1"), (2, None, "d0")]
    assert (folder / MARK).exists()


def test_a_swap_that_was_cut_off_is_undone(project):
    code = "dp.materialized_view(name='view', partition_cols=['part'])(lambda: spark.sql('{}'))"
    folder, copies = database_folder(project) / "view", {}
    for age, query in {
        "old": "SELECT id, id AS part FROM range(2)",
        "new": "SELECT 5 AS n, 6 AS part",
    }.items():
        project.add("view.py", code.format(query))
        project.run()
        copies[age] = Path(shutil.copytree(folder, project.folder / age))

    attempt = folder.with_name(".view.refresh") / json.loads((folder / MARK).read_text())["attempt"]
    # The journal's name, and where the old and the new files are. An object store moves each alone.
    for state, old, new, unmoved in [
        ("VACATING", folder, attempt / "new", None),
        ("VACATING", attempt / "old", attempt / "new", "part=1"),
        ("VACATED", attempt / "old", attempt / "new", None),
        ("VACATED", attempt / "old", folder, None),
    ]:
        for leftover in (folder, attempt):
            shutil.rmtree(leftover, ignore_errors=True)
        shutil.copytree(copies["old"], old)
        shutil.copytree(copies["new"], new)
        shutil.copy(copies["old"] / MARK, attempt / state)
        if unmoved:
            shutil.move(old / unmoved, folder / unmoved)
        project.run(dry=True)
        assert project.rows("view") == [(0, 0), (1, 1)], state
        forget(project)

    # Someone has used the place since.
    folder.rename(attempt / "old")
    shutil.copy(copies["old"] / MARK, attempt / "VACATED")
    folder.mkdir()
    (folder / "theirs.txt").touch()
    with pytest.raises(RunFailed, match="FOLDER_NOT_OWNED"):
        project.run(dry=True)
    (folder / "theirs.txt").unlink()

    project.run()
    assert project.rows("view") == [(5, 6)]
    assert not attempt.parent.exists()


@contextmanager
def restarted(folder, project, catalog, spark_home=None):
    """A new server over the same warehouse, and the project in a session of it."""
    conf = {
        "spark.sql.warehouse.dir": folder / "ware house",
        "spark.sql.catalogImplementation": catalog,
        "spark.hadoop.javax.jdo.option.ConnectionURL": f"jdbc:derby:{folder}/hive;create=true",
    }
    with (
        connect_server(conf, spark_home=spark_home) as server,
        pytest.MonkeyPatch.context() as patch,
    ):
        spark = SparkSession.builder.remote(server.url).create()
        # The project's files take the active session.
        make_active(spark, patch)
        spark.client.set_retry_policies([])
        if project is None:
            project = Project(spark, folder)
        project.spark = spark
        spark.sql(f"CREATE DATABASE IF NOT EXISTS {project.database}")
        yield server, project
        spark.stop()


@pytest.mark.slow
@pytest.mark.parametrize("catalog", ["in-memory", "hive"])
def test_a_killed_server_keeps_the_rows(tmp_path, spark_home, catalog):
    old = (
        "dp.materialized_view(name='view', {})(lambda: spark.sql(\"SELECT 'a' AS id, {} AS part\"))"
    )
    with restarted(tmp_path, None, catalog) as (server, project):
        project.add("view.py", old.format("partition_cols=['part']", 2))
        project.run()
        define_stalling_view(project, "partition_cols=['part']")
        client = project.launch(server.url, spark_home, "run")
        with stalled(project):
            os.killpg(server.pid, signal.SIGKILL)
        client.kill()
        client.communicate()

    with restarted(tmp_path, project, catalog):
        folder = database_folder(project)
        assert project.spark.read.parquet(str(folder / "view")).collect() == [("a", 2)]
        project.run(dry=True)
        assert project.rows("view") == [("a", 2)]
        project.run()
        assert project.rows("view") == [(n, 0, 7) for n in range(4)]
        assert [child.name for child in folder.iterdir()] == ["view"]

        project.add("view.py", old.format("format='json'", "'b'"))
        project.run()
        assert project.rows("view") == [("a", "b")]
        project.spark.sql("DROP TABLE view")
        assert not list(folder.iterdir())


@pytest.mark.slow
def test_stock_spark_and_firesteel_take_turns(tmp_path, stock_home):
    with restarted(tmp_path, None, "in-memory", stock_home) as (_, project):
        project.conf.update(NO_RETRIES)
        define(project, "spark.sql('SELECT count(*) AS n, day FROM days GROUP BY day')")
        land(project, 1)
        project.run()

    with restarted(tmp_path, project, "in-memory"):
        folder = database_folder(project)
        land(project, 3)
        # Nothing tells a view of stock Spark's from any other folder of Parquet files.
        with pytest.raises(RunFailed, match=r"FOLDER_NOT_OWNED.*write '\S+counts'"):
            project.run()
        shutil.rmtree(folder / "counts")
        project.run()

    with restarted(tmp_path, project, "in-memory", stock_home):
        read = project.spark.read.parquet
        assert sorted(read(str(folder / "days")).collect()) == [(1, "d1"), (3, "d1")]
        assert read(str(folder / "counts")).collect() == [(2, "d1")]


def run_spark_pipelines(project, spark_home, defaults, *options):
    conf = project.folder / "conf"
    conf.mkdir(exist_ok=True)
    settings = {
        "spark.connect.grpc.binding.address": LOOPBACK,
        "spark.ui.enabled": "false",
        # More than the ten that are handed on at a time.
        **{f"spark.filler.{n}": n for n in range(30)},
        **defaults,
    }
    lines = [f"{key} {value}\n" for key, value in settings.items()]
    (conf / "spark-defaults.conf").write_text("".join(lines))
    project._write_spec()
    done = subprocess.run(
        ["spark-pipelines", *options, "run"],
        cwd=project.folder,
        env={**environment_of(spark_home), "SPARK_CONF_DIR": str(conf)},
        capture_output=True,
        text=True,
    )
    assert "Run is COMPLETED" in done.stdout, done.stdout + done.stderr


@pytest.mark.slow
def test_spark_pipelines_runs_twice_on_the_default_master(project, server, spark_home):
    define(project)
    project.add(
        "master.py",
        """
        given = [spark.conf.get(f"spark.given.{n}", "") for n in "abc"]
        seen = [(spark.conf.get("spark.master"), *given)]
        dp.materialized_view(name="master")(lambda: spark.createDataFrame(seen))
        """,
    )
    given = [f"--conf=spark.given.{n}={n}" for n in "abc"]
    database, project.database = project.database, "default"
    folder = project.folder / "spark-warehouse"

    def read(table):
        return sorted(project.spark.read.parquet(str(folder / table)).collect())

    for number, master in {1: None, 3: "local[2]"}.items():
        land(project, number)
        defaults = {"spark.master": master, "spark.submit.deployMode": "client"} if master else {}
        run_spark_pipelines(project, spark_home, defaults, *given)
        assert read("master") == [(master or "local", "a", "b", "c")]
    assert read("days") == [(1, "d1"), (3, "d1")]
    assert read("counts") == [(2, "d1")]

    project.database = database
    shutil.rmtree(project.folder / "storage")
    run_spark_pipelines(project, spark_home, {"spark.master": "local[3]"}, "--remote", server.url)
    assert project.rows("counts") == [(2, "d1")]
